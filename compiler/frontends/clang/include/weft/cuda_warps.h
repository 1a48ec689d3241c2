// Shuffles, votes and reductions within a warp of 32.
//
// SPIR-V's subgroup instructions involve all lanes that reach them together, and those include the
// lanes of CUDA's mask. So a mask only selects among the results.
#pragma once
#pragma clang force_cuda_host_device begin

namespace __weft {

enum WarpOp {
    OpBallot = 339,
    OpShuffle = 345,
    OpShuffleXor = 346,
    // In a module with warps, these two give a lane its own value if the source is out of range.
    OpShuffleUp = 347,
    OpShuffleDown = 348,
    OpWarpIAdd = 349,
    OpWarpFAdd = 350,
    OpWarpSMin = 353,
    OpWarpUMin = 354,
    OpWarpSMax = 356,
    OpWarpUMax = 357,
    OpWarpAnd = 359,
    OpWarpOr = 360,
    OpWarpXor = 361,
};

#ifdef __HIPCC__
typedef unsigned long long lane_mask;
#else
typedef unsigned lane_mask;
#endif

inline unsigned lane() { return __weft_builtin(SubgroupLocalInvocationId, 0); }

inline unsigned ballot(bool vote) {
    return __weft_effect<vector<unsigned, 4>>(OpBallot, Subgroup, vote).x;
}

template <class T> struct words_of {
    static constexpr unsigned count = (sizeof(T) + 3) / 4;
    unsigned at[count] = {};
    words_of(const T &value) { __builtin_memcpy(at, &value, sizeof value); }
};

// Shuffles any type word by word. A lane keeps its own value unless it `takes` the other.
template <int op, class T> inline T shuffle(T value, unsigned operand, bool takes = true) {
    words_of<T> words(value);
#pragma unroll
    for (unsigned n = 0; n < words.count; n++) {
        unsigned other = __weft_effect<unsigned>(op, Subgroup, words.at[n], operand % 32);
        words.at[n] = takes ? other : words.at[n];
    }
    __builtin_memcpy(&value, words.at, sizeof value);
    return value;
}

// The lanes that have the same bits as lane `other`.
template <class T> inline unsigned lanes_like(const T &value, unsigned other) {
    const words_of<T> own(value), theirs = shuffle<OpShuffle>(own, other);
    bool same = true;
#pragma unroll
    for (unsigned n = 0; n < own.count; n++) {
        same &= own.at[n] == theirs.at[n];
    }
    return ballot(same);
}

// Combines the values of the lanes in `members`, from the lowest up.
template <class T, class F> inline T fold_lanes(unsigned members, T value, F &&combine) {
    T total = shuffle<OpShuffle>(value, __builtin_ctz(members));
    while (members &= members - 1) {
        total = combine(total, shuffle<OpShuffle>(value, __builtin_ctz(members)));
    }
    return total;
}

// `combine` does what the instruction `op` does, for masks that divide the warp.
template <int op, class T, class F> inline T reduce_lanes(unsigned mask, T value, F &&combine) {
    const unsigned active = ballot(true);
    return active & ~mask ? fold_lanes(active & mask, value, combine)
                          : __weft_effect<T>(op, Subgroup, 0, value);
}

} // namespace __weft

// ---- Shuffles ----

template <class T> inline T __shfl_sync(unsigned, T value, int source, int width = 32) {
    const unsigned first = width < 32 ? __weft::lane() & -width : 0;
    return __weft::shuffle<__weft::OpShuffle>(value, first | source & width - 1);
}

template <class T> inline T __shfl_up_sync(unsigned, T value, unsigned delta, int width = 32) {
    const bool inside = width >= 32 || (__weft::lane() & width - 1) >= delta % 32;
    return __weft::shuffle<__weft::OpShuffleUp>(value, delta, inside);
}

template <class T> inline T __shfl_down_sync(unsigned, T value, unsigned delta, int width = 32) {
    const bool inside = width >= 32 || (__weft::lane() & width - 1) + delta % 32 < width;
    return __weft::shuffle<__weft::OpShuffleDown>(value, delta, inside);
}

// A lane can read from an earlier section of the warp, but not from a later one.
template <class T> inline T __shfl_xor_sync(unsigned, T value, int bits, int width = 32) {
    const unsigned lane = __weft::lane();
    const bool inside = (bits & 31) < width || (lane ^ bits & 31) < lane;
    return __weft::shuffle<__weft::OpShuffleXor>(value, bits, inside);
}

// ---- Votes ----

inline __weft::lane_mask __activemask() { return __weft::ballot(true); }

inline void __syncwarp(unsigned = ~0U) { __weft::barrier<__weft::Subgroup>(); }

inline __weft::lane_mask __ballot_sync(unsigned mask, int vote) {
    return __weft::ballot(vote) & mask;
}

inline int __any_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote) != 0; }
inline int __all_sync(unsigned mask, int vote) { return !__any_sync(mask, !vote); }

inline int __uni_sync(unsigned mask, int vote) {
    return __all_sync(mask, vote) | __all_sync(mask, !vote);
}

template <class T> inline __weft::lane_mask __match_any_sync(unsigned mask, T value) {
    unsigned peers = 0;
    for (unsigned left = __ballot_sync(mask, true); left;) {
        const unsigned same = __weft::lanes_like(value, __builtin_ctz(left)) & mask;
        peers = same >> __weft::lane() & 1 ? same : peers;
        left &= ~same;
    }
    return peers;
}

template <class T> inline __weft::lane_mask __match_all_sync(unsigned mask, T value, int *same) {
    const unsigned members = __ballot_sync(mask, true);
    *same = !(members & ~__weft::lanes_like(value, __builtin_ctz(members)));
    return *same ? mask : 0;
}

// ---- Reductions ----

#define WEFT_REDUCE(name, T, op, result)                                                           \
    template <class = void> inline T __reduce_##name##_sync(unsigned mask, T value) {              \
        return __weft::reduce_lanes<__weft::op>(mask, value, [](T a, T b) { return result; });     \
    }
WEFT_REDUCE(add, int, OpWarpIAdd, int(unsigned(a) + b))
WEFT_REDUCE(add, unsigned, OpWarpIAdd, a + b)
WEFT_REDUCE(min, int, OpWarpSMin, a < b ? a : b)
WEFT_REDUCE(min, unsigned, OpWarpUMin, a < b ? a : b)
WEFT_REDUCE(max, int, OpWarpSMax, a > b ? a : b)
WEFT_REDUCE(max, unsigned, OpWarpUMax, a > b ? a : b)
WEFT_REDUCE(and, unsigned, OpWarpAnd, a & b)
WEFT_REDUCE(or, unsigned, OpWarpOr, a | b)
WEFT_REDUCE(xor, unsigned, OpWarpXor, a ^ b)
#undef WEFT_REDUCE

// ---- The forms without masks, of HIP and of old CUDA ----
// All are templates, so that source can define its own.

#define WEFT_SHUFFLE(name)                                                                         \
    template <class T> inline T name(T value, int operand, int width = 32) {                       \
        return name##_sync(~0U, value, operand, width);                                            \
    }
WEFT_SHUFFLE(__shfl)
WEFT_SHUFFLE(__shfl_up)
WEFT_SHUFFLE(__shfl_down)
WEFT_SHUFFLE(__shfl_xor)
#undef WEFT_SHUFFLE

template <class = void> inline __weft::lane_mask __ballot(int vote) { return __weft::ballot(vote); }
template <class = void> inline int __any(int vote) { return __any_sync(~0U, vote); }
template <class = void> inline int __all(int vote) { return __all_sync(~0U, vote); }
template <class = void> inline unsigned __lane_id() { return __weft::lane(); }
template <class T> inline __weft::lane_mask __match_any(T value) { return __match_any_sync(~0U, value); }

template <class T> inline __weft::lane_mask __match_all(T value, int *same) {
    return __match_all_sync(__activemask(), value, same);
}

#pragma clang force_cuda_host_device end
