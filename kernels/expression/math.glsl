// The functions that users' expressions are translated to. Each means the same on every device.
#ifndef MATH_GLSL
#define MATH_GLSL

#include <weft/math.glsl>

// Division by zero gives 0, and the one overflow wraps.
uint quotient(uint a, uint b) { return b == 0 ? 0 : a / max(b, 1); }
int quotient(int a, int b) {
    int size = int(quotient(uint(abs(a)), uint(abs(b))));
    return (a < 0) != (b < 0) ? -size : size;
}

#define INTEGER_FUNCTIONS(T)                                                                       \
    T remainder_of(T a, T b) { return a - quotient(a, b) * b; }                                    \
    T magnitude(T x) { return x < T(0) ? -x : x; }                                                 \
    T least(T a, T b) { return min(a, b); }                                                        \
    T greatest(T a, T b) { return max(a, b); }                                                     \
    T relu(T x) { return max(x, T(0)); }                                                           \
    bool is_nan(T x) { return false; }                                                             \
    bool is_infinite(T x) { return false; }
INTEGER_FUNCTIONS(int)
INTEGER_FUNCTIONS(uint)

#define INFINITY uintBitsToFloat(0x7f800000u)
#define NAN uintBitsToFloat(0x7fc00000u)

#define REAL float
#define BITS 32
#include "real.glsl"
#define REAL double
#define BITS 64
#include "real.glsl"

#endif
