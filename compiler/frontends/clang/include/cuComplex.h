// Complex numbers as pairs of floats or doubles, by CUDA's names or HIP's.
#pragma once
#pragma clang force_cuda_host_device begin

#define WEFT_COMPLEX(api, f, Precision, T)                                                         \
    typedef T##2 api##Precision##Complex;                                                          \
    inline T##2 make_##api##Precision##Complex(T x, T y) { return {x, y}; }                        \
    inline T api##Creal##f(T##2 a) { return a.x; }                                                 \
    inline T api##Cimag##f(T##2 a) { return a.y; }                                                 \
    inline T api##Cabs##f(T##2 a) { return hypot##f(a.x, a.y); }                                   \
    inline T##2 api##Conj##f(T##2 a) { return {a.x, -a.y}; }                                       \
    inline T##2 api##Cadd##f(T##2 a, T##2 b) { return {a.x + b.x, a.y + b.y}; }                    \
    inline T##2 api##Csub##f(T##2 a, T##2 b) { return {a.x - b.x, a.y - b.y}; }                    \
    inline T##2 api##Cmul##f(T##2 a, T##2 b) {                                                     \
        return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};                                     \
    }                                                                                              \
    inline T##2 api##Cfma##f(T##2 a, T##2 b, T##2 c) {                                             \
        return {a.x * b.x + c.x - a.y * b.y, a.x * b.y + c.y + a.y * b.x};                         \
    }                                                                                              \
    /* Scaling keeps the divisor's square in range. */                                             \
    inline T##2 api##Cdiv##f(T##2 a, T##2 b) {                                                     \
        T scale = 1 / (fabs##f(b.x) + fabs##f(b.y)), x = b.x * scale, y = b.y * scale;             \
        T##2 product = api##Cmul##f({a.x * scale, a.y * scale}, {x, -y});                          \
        return {product.x / (x * x + y * y), product.y / (x * x + y * y)};                         \
    }
#define WEFT_COMPLEX_API(api)                                                                      \
    WEFT_COMPLEX(api, f, Float, float)                                                             \
    WEFT_COMPLEX(api, , Double, double)                                                            \
    typedef float2 api##Complex;                                                                   \
    inline float2 make_##api##Complex(float x, float y) { return {x, y}; }                         \
    inline double2 api##ComplexFloatToDouble(float2 a) { return {a.x, a.y}; }                      \
    inline float2 api##ComplexDoubleToFloat(double2 a) { return {float(a.x), float(a.y)}; }

#ifdef __HIPCC__
WEFT_COMPLEX_API(hip)
#else
WEFT_COMPLEX_API(cu)
#endif

#undef WEFT_COMPLEX_API
#undef WEFT_COMPLEX
#pragma clang force_cuda_host_device end
