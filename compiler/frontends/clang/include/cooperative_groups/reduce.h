// Reductions over tiles and coalesced groups.
#pragma once
#include <cooperative_groups.h>
#pragma clang force_cuda_host_device begin

namespace cooperative_groups {

#define WEFT_OPERATOR(name, result)                                                                \
    template <class T> struct name {                                                               \
        T operator()(T a, T b) const { return result; }                                            \
    };
WEFT_OPERATOR(plus, a + b)
WEFT_OPERATOR(less, b < a ? b : a)
WEFT_OPERATOR(greater, a < b ? b : a)
WEFT_OPERATOR(bit_and, a & b)
WEFT_OPERATOR(bit_or, a | b)
WEFT_OPERATOR(bit_xor, a ^ b)
#undef WEFT_OPERATOR

// The instruction that reduces a whole warp by an operator, or 0.
template <class T, class Operator> constexpr int __instruction = 0;
template <> constexpr int __instruction<float, plus<float>> = __weft::OpWarpFAdd;
#define WEFT_INSTRUCTION(name, for_int, for_unsigned)                                              \
    template <> constexpr int __instruction<int, name<int>> = __weft::for_int;                     \
    template <> constexpr int __instruction<unsigned, name<unsigned>> = __weft::for_unsigned;
WEFT_INSTRUCTION(plus, OpWarpIAdd, OpWarpIAdd)
WEFT_INSTRUCTION(less, OpWarpSMin, OpWarpUMin)
WEFT_INSTRUCTION(greater, OpWarpSMax, OpWarpUMax)
WEFT_INSTRUCTION(bit_and, OpWarpAnd, OpWarpAnd)
WEFT_INSTRUCTION(bit_or, OpWarpOr, OpWarpOr)
WEFT_INSTRUCTION(bit_xor, OpWarpXor, OpWarpXor)
#undef WEFT_INSTRUCTION

template <unsigned width, class T, class Operator>
inline auto reduce(const thread_block_tile<width> &tile, T value, Operator combine) {
    if constexpr (width == 32 && __instruction<T, Operator>) {
        return __weft::reduce_lanes<__instruction<T, Operator>>(~0U, value, combine);
    } else {
        decltype(combine(value, value)) total = value;
#pragma unroll
        for (unsigned bit = width / 2; bit; bit /= 2) {
            total = combine(total, tile.shfl_xor(total, bit));
        }
        return total;
    }
}

template <class T, class Operator>
inline auto reduce(const coalesced_group &group, T value, Operator combine) {
    if constexpr (__instruction<T, Operator> != 0) {
        return __weft::reduce_lanes<__instruction<T, Operator>>(group._mask, value, combine);
    } else {
        return __weft::fold_lanes<decltype(combine(value, value))>(group._mask, value, combine);
    }
}

} // namespace cooperative_groups

#pragma clang force_cuda_host_device end
