// The functions that users' expressions are translated to. Each means the same on every device.
#ifndef MATH_GLSL
#define MATH_GLSL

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

// sin() and cos() reduce a large angle to a fraction of a turn by Payne and Hanek's method. These are
// the binary digits of 1 / (2 pi) for that.
const uint TURN_BITS[36] = {
    0x28be60dbu, 0x9391054au, 0x7f09d5f4u, 0x7d4d3770u, 0x36d8a566u, 0x4f10e410u,
    0x7f9458eau, 0xf7aef158u, 0x6dc91b8eu, 0x909374b8u, 0x01924bbau, 0x82746487u,
    0x3f877ac7u, 0x2c4a69cfu, 0xba208d7du, 0x4baed121u, 0x3a671c09u, 0xad17df90u,
    0x4e64758eu, 0x60d4ce7du, 0x272117e2u, 0xef7e4a0eu, 0xc7fe25ffu, 0xf7816603u,
    0xfbcbc462u, 0xd6829b47u, 0xdb4d9fb3u, 0xc9f2c26du, 0xd3d18fd9u, 0xa797fa8bu,
    0x5d49eeb1u, 0xfaf97c5eu, 0xcf41ce7du, 0xe294a4bau, 0x9afed7ecu, 0x47e35742u};

// Returns the 32 bits of that table that follow the first `skipped`, which may be negative.
uint turn_bits(int skipped) {
    int word = skipped >> 5;
    uint high = word >= 0 ? TURN_BITS[max(word, 0)] : 0;
    uint low = word >= -1 ? TURN_BITS[max(word + 1, 0)] : 0;
    return high << (skipped & 31) | low >> 1 >> (~skipped & 31);
}

// Adds the angle digits * 2^exponent to `turns`, a fraction of a turn in 64 bits, low word first.
uvec2 add_turns(uvec2 turns, uint digits, int exponent) {
    uvec2 high, low;
    umulExtended(uvec2(digits), uvec2(turn_bits(exponent + 32), turn_bits(exponent + 64)), high, low);
    uvec2 carries;
    turns.x = uaddCarry(uaddCarry(turns.x, low.x, carries.x), high.y, carries.y);
    turns.y += digits * turn_bits(exponent) + high.x + carries.x + carries.y;
    return turns;
}

// These reduce a positive, normal angle to such a fraction.
uvec2 turns_of(float x) {
    uint bits = floatBitsToUint(x);
    return add_turns(uvec2(0), bits & 0x7fffffu | 0x800000u, int(bits >> 23) - 150);
}

uvec2 turns_of(double x) {
    uvec2 bits = unpackDouble2x32(x);
    int exponent = int(bits.y >> 20) - 1075;
    uvec2 turns = add_turns(uvec2(0), bits.x, exponent);
    return add_turns(turns, bits.y & 0xfffffu | 0x100000u, exponent + 32);
}

// For z >= 0 and t = 2 / (2 + z): Chebyshev fits of erfc(z) * exp(z * z) / t, in u = 2 * t - 1.
float erfc_fit(float u) {
    const float c[] = {4.36801674e-5,  -3.7473144e-5, -3.02666063e-4, 4.32317575e-4,
                       1.53163774e-3,  -3.24448097e-3, -1.07523894e-2, 1.82219049e-2,
                       1.39735815e-1,  3.43580304e-1,  5.10791356e-1};
    float sum = c[0];
    UNROLLED(i, c.length() - 1) {
        sum = fma(sum, u, c[i + 1]);
    }
    return sum;
}

double erfc_fit(double u) {
    const double c[] = {
        8.1086496174683194e-10lf, -4.155683124878537e-9lf,  3.8667631992328777e-9lf,
        1.7781271854439121e-8lf,  -4.9025733759687781e-8lf, 1.1187738604595218e-8lf,
        1.5224543664826028e-7lf,  -2.9472089065306662e-7lf, 7.9749462301604782e-9lf,
        1.0050819224541806e-6lf,  -1.8270136083834044e-6lf, -5.6398862074901415e-7lf,
        8.0623633572594057e-6lf,  -1.0847877996519162e-5lf, -1.707491503723505e-5lf,
        7.2235345041467318e-5lf,  -1.7185644066603851e-5lf, -3.3153675035769129e-4lf,
        4.186480239887581e-4lf,   1.5453060295014538e-3lf,  -3.2395925334693751e-3lf,
        -1.0755330944742271e-2lf, 1.8221115753429202e-2lf,  1.3973604627802741e-1lf,
        3.4358034220690537e-1lf,  5.1079135262101149e-1lf};
    double sum = c[0];
    UNROLLED(i, c.length() - 1) {
        sum = fma(sum, u, c[i + 1]);
    }
    return sum;
}

#define REAL float
#define BITS 32
#include "real.glsl"
#define REAL double
#define BITS 64
#include "real.glsl"

#endif
