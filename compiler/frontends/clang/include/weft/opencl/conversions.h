// Conversions, and the loads and stores of vectors and of halves.
#pragma once

#include <weft/opencl/types.h>

namespace cl {

// One more than an integer type's highest value.
template <class T, class F> constexpr F past_highest = F(highest<T> / 2 + 1) * 2;

template <Integer To, Integer From> To saturate(From x) {
    return x < 0 ? (long(x) < long(lowest<To>) ? lowest<To> : To(x))
                 : (ulong(x) > ulong(highest<To>) ? highest<To> : To(x));
}

template <Integer To, Real From> To saturate(From x) {
    return x >= past_highest<To, From> ? highest<To>
           : x > From(lowest<To>)      ? To(x)
           : x == x                    ? lowest<To>
                                       : 0;
}

// -1, 0 or 1 as a conversion's result is below, at or above its operand.
template <class To, Real From> int error_sign(To result, From x) {
    return (From(result) > x) - (From(result) < x);
}

template <class To, Integer From> int error_sign(To result, From x) {
    promoted<To> wide = result;
    From back = saturate<From>(wide);
    return (back > x || wide >= past_highest<From, promoted<To>>) -
           (back < x || wide < promoted<To>(lowest<From>));
}

// Takes the nearest value, and then its neighbour if the mode rounds the other way.
template <Real To, int rounding, class From> To round_to(From x) {
    if constexpr (Real<From> && sizeof(From) <= sizeof(To)) {
        return x;
    } else if constexpr (rounding > mode_rte) {
        To nearest = round_to<To, mode_rte>(x);
        int error = error_sign(nearest, x), outward = top_bit(nearest) ? -error : error;
        bool wrong = rounding == mode_rtz ? outward > 0 : error == (rounding == mode_rtp ? -1 : 1);
        return bit_cast<To>(bits<To>(bit_cast<bits<To>>(nearest) - (wrong ? outward : 0)));
    } else if constexpr (sizeof(To) == 2 && Integer<From>) {
        return float(x); // which is exact for all that do not overflow
    } else {
        return To(x);
    }
}

template <class Result, int suffix, Scalar From> auto convert(From x) {
    using To = element<Result>;
    constexpr int rounding = suffix % mode_sat;
    if constexpr (Real<To>) {
        return round_to<To, rounding>(x);
    } else if constexpr (Real<From>) {
        promoted<From> wide = x;
        wide = rounding == mode_rte   ? __builtin_elementwise_roundeven(wide)
               : rounding == mode_rtp ? __builtin_elementwise_ceil(wide)
               : rounding == mode_rtn ? __builtin_elementwise_floor(wide)
                                      : wide;
        return suffix & mode_sat ? saturate<To>(wide) : To(wide);
    } else {
        return suffix & mode_sat ? saturate<To>(x) : To(x);
    }
}

// ---- Loads and stores ----

template <int N, int, class T> auto vload(ulong offset, T *p) {
    return generate<packed<T, N>>([=](int n) { return p[offset * N + n]; });
}

template <int N, int, class V> void vstore(V data, ulong offset, element<V> *p) {
    components<V>::each([=](int n) { p[offset * N + n] = component(data, n); });
}

template <int N, int> auto vload_half(ulong offset, half *p) {
    return generate<packed<float, N>>([=](int n) { return p[offset * N + n]; });
}

template <int N, int rounding, class V> void vstore_half(V data, ulong offset, half *p) {
    components<V>::each(
        [=](int n) { p[offset * N + n] = round_to<half, rounding>(component(data, n)); });
}

// An aligned vector of three has the size of four.
template <int N, int> auto vloada_half(ulong offset, half *p) {
    packed<half, N> loaded = ((packed<half, N> *)p)[offset];
    return generate<packed<float, N>>([=](int n) { return component(loaded, n); });
}

template <int N, int rounding, class V> void vstorea_half(V data, ulong offset, half *p) {
    if constexpr (N == 3) {
        vstore_half<N, rounding>(data, 0, p + 4 * offset);
    } else {
        ((packed<half, N> *)p)[offset] = generate<packed<half, N>>(
            [=](int n) { return round_to<half, rounding>(component(data, n)); });
    }
}

} // namespace cl
