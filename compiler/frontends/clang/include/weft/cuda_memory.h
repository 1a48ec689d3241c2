// Copies, and accesses with hints for the cache.
#pragma once

#pragma clang force_cuda_host_device begin
inline void *memcpy(void *to, const void *from, size_t size) {
    return __builtin_memcpy(to, from, size);
}
inline void *memset(void *to, int byte, size_t size) { return __builtin_memset(to, byte, size); }
inline void *operator new(size_t, void *place) noexcept { return place; }
inline void *operator new[](size_t, void *place) noexcept { return place; }
#pragma clang force_cuda_host_device end

namespace __weft {

// A copy that is volatile where `To` or `From` is, which a struct's own assignment cannot be.
template <class To, class From, class T> __device__ void copy_as(T *to, const T *from) {
    for (size_t n = 0; n < sizeof(T) / sizeof(To); n++) {
        ((To *)to)[n] = ((const From *)from)[n];
    }
}

template <int size> struct unit { using type = vector<unsigned, size / 4>; };
template <> struct unit<1> { using type = char; };
template <> struct unit<2> { using type = short; };
template <> struct unit<4> { using type = unsigned; };
template <class T> using unit_of = typename unit<alignof(T) < 16 ? alignof(T) : 16>::type;

} // namespace __weft

template <class T> __device__ T __ldg(const T *p) { return *p; }
template <class T> __device__ T __ldca(const T *p) { return *p; }
template <class T> __device__ void __stwb(T *p, typename __weft::identity<T>::type x) { *p = x; }

// These are for data that is used once, and should leave the cache first.
template <class T> __device__ T __ldcs(const T *p) {
    using Unit = __weft::unit_of<T>;
    T x;
    for (size_t n = 0; n < sizeof(T) / sizeof(Unit); n++) {
        ((Unit *)&x)[n] = __builtin_nontemporal_load((const Unit *)p + n);
    }
    return x;
}
template <class T> __device__ T __ldlu(const T *p) { return __ldcs(p); }
template <class T> __device__ void __stcs(T *p, typename __weft::identity<T>::type x) {
    using Unit = __weft::unit_of<T>;
    for (size_t n = 0; n < sizeof(T) / sizeof(Unit); n++) {
        __builtin_nontemporal_store(((const Unit *)&x)[n], (Unit *)p + n);
    }
}

// These pass by the cache of a block, so kernels use them for what other blocks access.
template <class T> __device__ T __ldcv(const T *p) {
    T x;
    __weft::copy_as<__weft::unit_of<T>, volatile __weft::unit_of<T>>(&x, p);
    return x;
}
template <class T> __device__ void __stwt(T *p, typename __weft::identity<T>::type x) {
    __weft::copy_as<volatile __weft::unit_of<T>, __weft::unit_of<T>>(p, &x);
}
template <class T> __device__ T __ldcg(const T *p) { return __ldcv(p); }
template <class T> __device__ void __stcg(T *p, typename __weft::identity<T>::type x) {
    __stwt(p, x);
}
