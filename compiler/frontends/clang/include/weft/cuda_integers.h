// CUDA's functions of integers.
#pragma once
#pragma clang attribute push(__device__, apply_to = function)

// ---- Bits ----

inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __clz(int x) { return __builtin_clzg(unsigned(x), 32); }
inline int __clzll(long long x) { return __builtin_clzg((unsigned long long)x, 64); }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __ffsll(long long x) { return __builtin_ffsll(x); }
inline unsigned __brev(unsigned x) { return __builtin_bitreverse32(x); }
inline unsigned long long __brevll(unsigned long long x) { return __builtin_bitreverse64(x); }

// The position of set bit number `offset` from `base`, upwards or downwards by its sign.
inline unsigned __fns(unsigned mask, unsigned base, int offset) {
    if (offset == 0) {
        return mask >> base & 1 ? base : ~0U;
    }
    for (int left = abs(offset); base < 32; base += offset > 0 ? 1 : -1) {
        if (mask >> base & 1 && --left == 0) {
            return base;
        }
    }
    return ~0U;
}

inline unsigned __byte_perm(unsigned x, unsigned y, unsigned selector) {
    unsigned result = 0;
#pragma unroll
    for (int n = 0; n < 4; n++, selector >>= 4) {
        result |= ((selector & 4 ? y : x) >> 8 * (selector & 3) & 0xFF) << 8 * n;
    }
    return result;
}

inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned count) {
    return high << (count & 31) | low >> 1 >> (~count & 31);
}
inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned count) {
    return low >> (count & 31) | high << 1 << (~count & 31);
}
inline unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned count) {
    return count < 32 ? __funnelshift_l(low, high, count) : low;
}
inline unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned count) {
    return count < 32 ? __funnelshift_r(low, high, count) : high;
}

// ---- Arithmetic ----

inline unsigned __umul24(unsigned a, unsigned b) { return (a & 0xFFFFFF) * (b & 0xFFFFFF); }
inline int __mul24(int a, int b) {
    return unsigned(int(unsigned(a) << 8) >> 8) * unsigned(int(unsigned(b) << 8) >> 8);
}
inline unsigned __umulhi(unsigned a, unsigned b) { return (unsigned long long)a * b >> 32; }
inline int __mulhi(int a, int b) { return (long long)a * b >> 32; }

inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
    unsigned long long a0 = unsigned(a), a1 = a >> 32, b0 = unsigned(b), b1 = b >> 32;
    unsigned long long middle = a1 * b0 + (a0 * b0 >> 32), other = a0 * b1 + unsigned(middle);
    return a1 * b1 + (middle >> 32) + (other >> 32);
}
inline long long __mul64hi(long long a, long long b) {
    return __umul64hi(a, b) - (a < 0 ? b : 0) - (b < 0 ? a : 0);
}

inline int __hadd(int a, int b) { return (a & b) + ((a ^ b) >> 1); }
inline int __rhadd(int a, int b) { return (a | b) - ((a ^ b) >> 1); }
inline unsigned __uhadd(unsigned a, unsigned b) { return (a & b) + ((a ^ b) >> 1); }
inline unsigned __urhadd(unsigned a, unsigned b) { return (a | b) - ((a ^ b) >> 1); }
inline unsigned __sad(int a, int b, unsigned sum) { return sum + max(a, b) - min(a, b); }
inline unsigned __usad(unsigned a, unsigned b, unsigned sum) { return sum + max(a, b) - min(a, b); }

// ---- Words that hold four bytes or two shorts ----

#define WEFT_DOTS(T, Bytes, Shorts, opcode)                                                        \
    template <class = void> T __dp4a(T a, T b, T sum) {                                            \
        return __weft_pure<unsigned>(opcode, a, b, 0) + sum;                                       \
    }                                                                                              \
    template <class = void> T __dp4a(Bytes a, Bytes b, T sum) {                                    \
        return __dp4a(__builtin_bit_cast(T, a), __builtin_bit_cast(T, b), sum);                    \
    }                                                                                              \
    template <class = void> T __dp2a_lo(Shorts a, Bytes b, T sum) {                                \
        return unsigned(a.x * b.x + a.y * b.y) + sum;                                              \
    }                                                                                              \
    template <class = void> T __dp2a_hi(Shorts a, Bytes b, T sum) {                                \
        return unsigned(a.x * b.z + a.y * b.w) + sum;                                              \
    }                                                                                              \
    template <class = void> T __dp2a_lo(T a, T b, T sum) {                                         \
        return __dp2a_lo(__builtin_bit_cast(Shorts, a), __builtin_bit_cast(Bytes, b), sum);        \
    }                                                                                              \
    template <class = void> T __dp2a_hi(T a, T b, T sum) { return __dp2a_lo(a, b >> 16, sum); }
WEFT_DOTS(int, char4, short2, 4450)        // OpSDot
WEFT_DOTS(unsigned, uchar4, ushort2, 4451) // OpUDot
#undef WEFT_DOTS

namespace __weft {

enum class Lanes { add, sub, absdiff, avg, hadd, max, min, eq, ne, ge, gt, le, lt };
// How the results of the lanes make a word: cut, saturated, as masks, or added up.
enum class Packing { wrap, saturate, mask, sum };

template <Lanes op> int lane_result(int a, int b) {
    int sum = a + b;
    const int results[] = {sum,       a - b,     abs(a - b), (sum + (sum >= 0)) >> 1,
                           sum >> 1,  max(a, b), min(a, b),  a == b,
                           a != b,    a >= b,    a > b,      a <= b,
                           a < b};
    return results[int(op)];
}

template <class T, Lanes op, Packing packing> unsigned each_lane(unsigned a, unsigned b) {
    constexpr int bits = 8 * sizeof(T), ones = (1 << bits) - 1, least = T(-1) < 0 ? ~(ones / 2) : 0;
    unsigned word = 0;
#pragma unroll
    for (int at = 0; at < 32; at += bits) {
        int lane = lane_result<op>(T(a >> at), T(b >> at));
        lane = packing == Packing::saturate ? min(max(lane, least), least + ones)
               : packing == Packing::mask   ? -lane
                                            : lane;
        word += packing == Packing::sum ? lane : unsigned(lane & ones) << at;
    }
    return word;
}

} // namespace __weft

#define WEFT_LANES(name, sign, op, packing, a, ...)                                                \
    template <class = void> unsigned name##2(__VA_ARGS__) {                                        \
        return __weft::each_lane<sign short, __weft::Lanes::op, __weft::Packing::packing>(a, b);   \
    }                                                                                              \
    template <class = void> unsigned name##4(__VA_ARGS__) {                                        \
        return __weft::each_lane<sign char, __weft::Lanes::op, __weft::Packing::packing>(a, b);    \
    }
#define WEFT_UNARY(name, op, packing) WEFT_LANES(name, signed, op, packing, 0, unsigned b)
#define WEFT_BINARY(name, sign, op, packing)                                                       \
    WEFT_LANES(name, sign, op, packing, a, unsigned a, unsigned b)
#define WEFT_BOTH_SIGNS(name, op, packing)                                                         \
    WEFT_BINARY(name##s, signed, op, packing) WEFT_BINARY(name##u, unsigned, op, packing)
#define WEFT_COMPARISON(op)                                                                        \
    WEFT_BOTH_SIGNS(__vcmp##op, op, mask) WEFT_BOTH_SIGNS(__vset##op, op, wrap)

WEFT_UNARY(__vabs, absdiff, wrap)
WEFT_UNARY(__vabsss, absdiff, saturate)
WEFT_UNARY(__vneg, sub, wrap)
WEFT_UNARY(__vnegss, sub, saturate)
WEFT_BINARY(__vadd, unsigned, add, wrap)
WEFT_BINARY(__vaddss, signed, add, saturate)
WEFT_BINARY(__vaddus, unsigned, add, saturate)
WEFT_BINARY(__vsub, unsigned, sub, wrap)
WEFT_BINARY(__vsubss, signed, sub, saturate)
WEFT_BINARY(__vsubus, unsigned, sub, saturate)
WEFT_BINARY(__vhaddu, unsigned, hadd, wrap)
WEFT_BINARY(__vcmpeq, unsigned, eq, mask)
WEFT_BINARY(__vcmpne, unsigned, ne, mask)
WEFT_BINARY(__vseteq, unsigned, eq, wrap)
WEFT_BINARY(__vsetne, unsigned, ne, wrap)
WEFT_BOTH_SIGNS(__vabsdiff, absdiff, wrap)
WEFT_BOTH_SIGNS(__vsad, absdiff, sum)
WEFT_BOTH_SIGNS(__vavg, avg, wrap)
WEFT_BOTH_SIGNS(__vmax, max, wrap)
WEFT_BOTH_SIGNS(__vmin, min, wrap)
WEFT_COMPARISON(ge)
WEFT_COMPARISON(gt)
WEFT_COMPARISON(le)
WEFT_COMPARISON(lt)

#undef WEFT_COMPARISON
#undef WEFT_BOTH_SIGNS
#undef WEFT_BINARY
#undef WEFT_UNARY
#undef WEFT_LANES
#pragma clang attribute pop
