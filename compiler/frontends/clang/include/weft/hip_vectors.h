// HIP's vector types, which unlike CUDA's have constructors and operators.
#pragma once
#pragma clang force_cuda_host_device begin

template <class T, unsigned N> struct __weft_components;
template <class T> struct __weft_components<T, 1> { T x; };
template <class T> struct __align__(2 * sizeof(T)) __weft_components<T, 2> { T x, y; };
template <class T> struct __weft_components<T, 3> { T x, y, z; };
template <class T> struct __align__(4 * sizeof(T)) __weft_components<T, 4> { T x, y, z, w; };

template <class T, unsigned N> struct HIP_vector_type : __weft_components<T, N> {
    using value_type = T;

    HIP_vector_type() = default;
    template <class... A, __weft::only_if<sizeof...(A) == N> = 0>
    constexpr HIP_vector_type(A... parts) : __weft_components<T, N>{T(parts)...} {}
    template <class A, __weft::only_if<(N > 1) && __is_arithmetic(A)> = 0>
    explicit HIP_vector_type(A each) {
        for (unsigned n = 0; n < N; n++) {
            (*this)[n] = each;
        }
    }
    T &operator[](size_t n) { return (&this->x)[n]; }
    const T &operator[](size_t n) const { return (&this->x)[n]; }
};

#define WEFT_V HIP_vector_type<T, N>
#define WEFT_WITH_SCALAR template <class T, unsigned N, class S, __weft::only_if<__is_arithmetic(S)> = 0>
#define WEFT_OPERATOR(op)                                                                          \
    template <class T, unsigned N> WEFT_V &operator op##=(WEFT_V &a, WEFT_V b) {                   \
        for (unsigned n = 0; n < N; n++) {                                                         \
            a[n] op##= b[n];                                                                       \
        }                                                                                          \
        return a;                                                                                  \
    }                                                                                              \
    template <class T, unsigned N> WEFT_V operator op(WEFT_V a, WEFT_V b) { return a op##= b; }    \
    WEFT_WITH_SCALAR WEFT_V &operator op##=(WEFT_V &a, S b) { return a op##= WEFT_V(b); }          \
    WEFT_WITH_SCALAR WEFT_V operator op(WEFT_V a, S b) { return a op WEFT_V(b); }                  \
    WEFT_WITH_SCALAR WEFT_V operator op(S a, WEFT_V b) { return WEFT_V(a) op b; }

WEFT_OPERATOR(+) WEFT_OPERATOR(-) WEFT_OPERATOR(*) WEFT_OPERATOR(/) WEFT_OPERATOR(%)
WEFT_OPERATOR(&) WEFT_OPERATOR(|) WEFT_OPERATOR(^) WEFT_OPERATOR(<<) WEFT_OPERATOR(>>)

template <class T, unsigned N> WEFT_V operator-(WEFT_V a) { return a * -1; }
template <class T, unsigned N> WEFT_V operator~(WEFT_V a) { return a ^ -1; }
template <class T, unsigned N> bool operator==(WEFT_V a, WEFT_V b) {
    bool same = true;
    for (unsigned n = 0; n < N; n++) {
        same &= a[n] == b[n];
    }
    return same;
}
template <class T, unsigned N> bool operator!=(WEFT_V a, WEFT_V b) { return !(a == b); }

#undef WEFT_OPERATOR
#undef WEFT_WITH_SCALAR
#undef WEFT_V
#pragma clang force_cuda_host_device end
