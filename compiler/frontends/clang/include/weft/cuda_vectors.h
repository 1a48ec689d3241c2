// CUDA's vector types.
#pragma once

#ifdef __HIPCC__
#include <weft/hip_vectors.h>
#define WEFT_TYPES(name, T)                                                                        \
    typedef HIP_vector_type<T, 1> name##1;                                                         \
    typedef HIP_vector_type<T, 2> name##2;                                                         \
    typedef HIP_vector_type<T, 3> name##3;                                                         \
    typedef HIP_vector_type<T, 4> name##4;
#else
#define WEFT_TYPES(name, T)                                                                        \
    struct name##1 { T x; };                                                                       \
    struct __align__(2 * sizeof(T)) name##2 { T x, y; };                                           \
    struct name##3 { T x, y, z; };                                                                 \
    struct __align__(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; };
#endif

#define WEFT_VECTORS(name, T)                                                                      \
    WEFT_TYPES(name, T)                                                                            \
    constexpr name##1 make_##name##1(T x) { return {x}; }                                          \
    constexpr name##2 make_##name##2(T x, T y) { return {x, y}; }                                  \
    constexpr name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }                          \
    constexpr name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }

WEFT_VECTORS(char, signed char)
WEFT_VECTORS(uchar, unsigned char)
WEFT_VECTORS(short, short)
WEFT_VECTORS(ushort, unsigned short)
WEFT_VECTORS(int, int)
WEFT_VECTORS(uint, unsigned int)
WEFT_VECTORS(long, long)
WEFT_VECTORS(ulong, unsigned long)
WEFT_VECTORS(longlong, long long)
WEFT_VECTORS(ulonglong, unsigned long long)
WEFT_VECTORS(float, float)
WEFT_VECTORS(double, double)
#undef WEFT_VECTORS
#undef WEFT_TYPES

struct dim3 {
    unsigned x, y, z;
    constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
    constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
    constexpr operator uint3() const { return {x, y, z}; }
};
