// CUDA's conversions between numbers, in each direction of rounding.
#pragma once
#pragma clang force_cuda_host_device begin

namespace __weft {

// Rounding to odd keeps enough to round the result again, to a narrower type.
enum class Round { rn, rz, ru, rd, odd };

// Takes the bits of the float nearest to a number, which is `above` or `below` that or equals it.
template <Round mode, class Bits> Bits redirect(Bits nearest, bool above, bool below) {
    bool negative = nearest >> (8 * sizeof nearest - 1);
    bool inward = negative ? below : above, outward = negative ? above : below;
    bool moves = mode == Round::rz   ? inward
                 : mode == Round::ru ? below
                 : mode == Round::rd ? above
                                     : mode == Round::odd && !(nearest & 1);
    return nearest + (moves && outward) - (moves && inward);
}

template <class I> constexpr I most = I(-1) < 0 ? I(~0ULL >> (65 - 8 * sizeof(I))) : I(-1);
// The power of two just above it.
template <class F, class I> constexpr F beyond = F(most<I> / 2 + 1) * 2;

template <Round mode, class F, class T> F to_real(T x) {
    F nearest = F(x);
    bool above, below;
    if constexpr (mode == Round::rn || (__is_floating_point(T) && sizeof(T) <= sizeof(F))) {
        return nearest;
    } else if constexpr (__is_floating_point(T)) {
        above = nearest > x, below = nearest < x;
    } else {
        above = nearest >= beyond<F, T> || T(nearest) > x, below = !above && T(nearest) < x;
    }
    if constexpr (sizeof(F) == 4) {
        return bit_cast<F>(redirect<mode>(bit_cast<unsigned>(nearest), above, below));
    } else {
        return bit_cast<F>(redirect<mode>(bit_cast<unsigned long long>(nearest), above, below));
    }
}

// Saturates. NaN gives 0, or the top bit alone if either type has 64 bits.
template <Round mode, class I, class F> I to_integer(F x) {
    constexpr I least = ~most<I>;
    constexpr I nan = sizeof(F) == 8 || sizeof(I) == 8 ? I(1ULL << (8 * sizeof(I) - 1)) : 0;
    x = mode == Round::rn   ? __builtin_elementwise_roundeven(x)
        : mode == Round::ru ? __builtin_elementwise_ceil(x)
        : mode == Round::rd ? __builtin_elementwise_floor(x)
                            : x;
    return x != x ? nan : x >= beyond<F, I> ? most<I> : x <= F(least) ? least : I(x);
}

// The same for half and bfloat16.
template <Round mode, class Small, class T> Small to_small(T x) {
    float wide = to_real<Round::odd, float>(x);
    Small nearest = wide;
    return bit_cast<Small>(redirect<mode>(bit_cast<unsigned short>(nearest), float(nearest) > wide,
                                          float(nearest) < wide));
}
template <Round mode, class I, class Small> I small_to_integer(Small x) {
    return to_integer<mode, I>(float(x));
}

} // namespace __weft

#define __weft_rounded(name, mode, convert, To, From)                                                \
    template <class = void> To name##_##mode(From x) {                                             \
        return __weft::convert<__weft::Round::mode, To>(x);                                        \
    }
// Defines name_rn, name_rz, name_ru and name_rd.
#define __weft_conversion(name, ...) __weft_conversion_named(name, __VA_ARGS__)
#define __weft_conversion_named(name, ...)                                                         \
    __weft_rounded(name, rn, __VA_ARGS__) __weft_rounded(name, rz, __VA_ARGS__)                        \
    __weft_rounded(name, ru, __VA_ARGS__) __weft_rounded(name, rd, __VA_ARGS__)
#define WEFT_BOTH_WAYS(name, I)                                                                    \
    __weft_conversion(__float2##name, to_integer, I, float)                                        \
    __weft_conversion(__double2##name, to_integer, I, double)                                      \
    __weft_conversion(__##name##2float, to_real, float, I)                                         \
    __weft_conversion(__##name##2double, to_real, double, I)

WEFT_BOTH_WAYS(int, int)
WEFT_BOTH_WAYS(uint, unsigned)
WEFT_BOTH_WAYS(ll, long long)
WEFT_BOTH_WAYS(ull, unsigned long long)
__weft_conversion(__double2float, to_real, float, double)
#undef WEFT_BOTH_WAYS

inline int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
inline unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
inline float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
inline float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }
inline long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
inline double __longlong_as_double(long long x) { return __builtin_bit_cast(double, x); }
inline int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
inline int __double2loint(double x) { return __double_as_longlong(x); }
inline double __hiloint2double(int high, int low) {
    return __longlong_as_double((unsigned long long)high << 32 | unsigned(low));
}

#pragma clang force_cuda_host_device end
