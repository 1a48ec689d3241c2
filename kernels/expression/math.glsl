// The functions that users' expressions are translated to. Each means the same on every device.
// Those on doubles and complex numbers are in math_full.glsl, which takes longer to compile.
#ifndef MATH_GLSL
#define MATH_GLSL

// Division by zero gives 0, and the one overflow wraps.
#define QUOTIENTS(T, U)                                                                            \
    U quotient(U a, U b) { return b == 0 ? U(0) : a / max(b, U(1)); }                              \
    T quotient(T a, T b) {                                                                         \
        T size = T(quotient(U(abs(a)), U(abs(b))));                                                \
        return (a < 0) != (b < 0) ? -size : size;                                                  \
    }
QUOTIENTS(int, uint)
QUOTIENTS(int64_t, uint64_t)

#define INTEGER_FUNCTIONS(T, bits)                                                                 \
    T remainder_of(T a, T b) { return a - quotient(a, b) * b; }                                    \
    T shift_left(T a, T b) { return a << (uint(b) & bits - 1); }                                   \
    T shift_right(T a, T b) { return a >> (uint(b) & bits - 1); }                                  \
    T magnitude(T x) { return x < T(0) ? -x : x; }                                                 \
    T least(T a, T b) { return min(a, b); }                                                        \
    T greatest(T a, T b) { return max(a, b); }                                                     \
    T relu(T x) { return max(x, T(0)); }                                                           \
    bool is_nan(T x) { return false; }                                                             \
    bool is_infinite(T x) { return false; }                                                        \
    bool is_finite(T x) { return true; }                                                           \
    bool is_negative(T x) { return x < T(0); }
INTEGER_FUNCTIONS(int, 32)
INTEGER_FUNCTIONS(uint, 32)
INTEGER_FUNCTIONS(int64_t, 64)
INTEGER_FUNCTIONS(uint64_t, 64)

#define INFINITY uintBitsToFloat(0x7f800000u)
#define NAN uintBitsToFloat(0x7fc00000u)

// The sign goes another way, because NVIDIA's Vulkan compiler drops a conversion that is at once undone.
float as_half(float x) {
    return unpack_f16(pack_f16(vec2(abs(x))) | floatBitsToUint(x) >> 16 & 0x8000u).x;
}

#define REAL float
#define BITS 32
#include "real.glsl"

#endif
