// OpenCL C's types in C++, and what extends a built-in function from scalars to vectors.
//
// ../../../opencl_builtins.c writes a caller for each overload that a kernel uses. It includes the
// headers of this folder that have the function's name in the head of a definition.
#pragma once

#include <weft/primitives.h>

using uchar = unsigned char;
using ushort = unsigned short;
using uint = unsigned int;
using ulong = unsigned long;
using half = _Float16;

#define VECTORS(T)                                                                                 \
    using T##2 = __weft::vector<T, 2>;                                                             \
    using T##3 = __weft::vector<T, 3>;                                                             \
    using T##4 = __weft::vector<T, 4>;                                                             \
    using T##8 = __weft::vector<T, 8>;                                                             \
    using T##16 = __weft::vector<T, 16>;
VECTORS(char) VECTORS(uchar) VECTORS(short) VECTORS(ushort) VECTORS(int) VECTORS(uint)
VECTORS(long) VECTORS(ulong) VECTORS(half) VECTORS(float) VECTORS(double)

namespace cl {

using __weft::bit_cast;
using __weft::vector;

template <class T> struct shape {
    using element = T;
    static constexpr int width = 1;
};
template <class T, int N> struct shape<vector<T, N>> {
    using element = T;
    static constexpr int width = N;
};
template <class T> using element = typename shape<T>::element;
template <class T> constexpr int width = shape<T>::width;

template <class T> concept Integer = __is_integral(T);
template <class T> concept Real = __is_floating_point(T);
template <class T> concept Scalar = Integer<T> || Real<T>;

template <bool first, class A, class B> using either = __type_pack_element<first, B, A>;
template <class T> constexpr int bit_count = 8 * sizeof(T);
// The unsigned integer of a scalar's size.
template <class T>
using bits = __type_pack_element<__builtin_ctz(sizeof(T)), uchar, ushort, uint, ulong>;
template <class T> using promoted = either<sizeof(T) == 8, double, float>;
template <class T> constexpr T highest = bits<T>(-1) >> __is_signed(T);
template <class T> constexpr T lowest = ~highest<T>;

template <class T> bool top_bit(T x) { return bit_cast<bits<T>>(x) >> (bit_count<T> - 1); }

// The suffixes of a conversion's name.
enum Mode { mode, mode_rte, mode_rtz, mode_rtp, mode_rtn };
enum { mode_sat = 8, mode_sat_rte, mode_sat_rtz, mode_sat_rtp, mode_sat_rtn };

// ---- Vectors ----

template <class T, int N> using packed = either<N == 1, T, vector<T, N>>;

template <class, int... n> struct indices {
    template <class V> static V generate(auto f) { return V{element<V>(f(n))...}; }
    static auto sum(auto f) { return (... + f(n)); }
    static void each(auto f) { (f(n), ...); }
};
template <class V> using components = __make_integer_seq<indices, int, width<V>>;

// The scalar or vector whose component n is f(n).
template <class V> V generate(auto f) { return components<V>::template generate<V>(f); }

// A scalar stands for each component.
template <class T> T component(T x, int) { return x; }
template <class T, int N> T component(vector<T, N> x, int n) { return x[n]; }
template <class T, int N> T *component(vector<T, N> *p, int n) { return (T *)p + n; }

// Widens halves to floats.
template <class V> auto promote(V x) {
    if constexpr (__is_same(element<V>, half)) {
        return generate<packed<float, width<V>>>([=](int n) { return component(x, n); });
    } else {
        return x;
    }
}

// A function that takes only scalars is called for each component, and then true is -1.
template <class R> R call(auto f, auto... arguments) {
    if constexpr (requires { f(arguments...); }) {
        return (R)f(arguments...);
    } else {
        return generate<R>([=](int n) {
            auto result = f(component(arguments, n)...);
            return __is_same(decltype(result), bool) ? -result : result;
        });
    }
}

#define CALLABLE(...)                                                                              \
    [](auto... a) -> decltype(cl::__VA_ARGS__(a...)) { return cl::__VA_ARGS__(a...); }

} // namespace cl
