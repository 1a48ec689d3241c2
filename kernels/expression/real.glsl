// The functions of math.glsl for REAL, a float type of BITS bits. For f32 they are cheaper than those
// of weft/math.glsl, with which an element-wise kernel stays bound by memory.

REAL quotient(REAL a, REAL b) { return a / b; }
REAL magnitude(REAL x) { return abs(x); }
REAL least(REAL a, REAL b) { return a < b || isnan(a) ? a : b; }
REAL greatest(REAL a, REAL b) { return a > b || isnan(a) ? a : b; }
REAL relu(REAL x) { return x > 0 || isnan(x) ? x : REAL(0); }
bool is_nan(REAL x) { return isnan(x); }
bool is_infinite(REAL x) { return isinf(x); }
bool is_finite(REAL x) { return !isnan(x) && !isinf(x); }
REAL least_number(REAL a, REAL b) { return a < b || isnan(b) ? a : b; }
REAL greatest_number(REAL a, REAL b) { return a > b || isnan(b) ? a : b; }
REAL imaginary_part(REAL x) { return REAL(0); }

#if BITS == 32
#define BITS_OF floatBitsToInt
#define FROM_BITS intBitsToFloat
#else
#define BITS_OF doubleBitsToInt64
#define FROM_BITS int64BitsToDouble
#endif

bool is_negative(REAL x) { return BITS_OF(x) < 0; }

REAL next_after(REAL x, REAL y) {
    REAL start = BITS_OF(x) << 1 == 0 ? FROM_BITS(BITS_OF(y) >> (BITS - 1) << (BITS - 1)) : x;
    REAL next = FROM_BITS(BITS_OF(start) + ((x < y) == is_negative(start) ? -1 : 1));
    return isnan(x) ? x : x < y || x > y ? next : y;
}

#undef BITS_OF
#undef FROM_BITS

#if BITS == 32
float real_exp(float x) { return exp(x); }

// GLSL leaves log() undefined at its edges.
float real_log(float x) {
    return isnan(x) || x < 0 ? NAN : x == 0 ? -INFINITY : isinf(x) ? x : log(x);
}

// For z >= 0 and t = 2 / (2 + z), the sum is a Chebyshev fit of erfc(z) * exp(z * z) / t.
float positive_erfc(float z) {
    const float c[] = {4.36801674e-5,  -3.7473144e-5, -3.02666063e-4, 4.32317575e-4,
                       1.53163774e-3,  -3.24448097e-3, -1.07523894e-2, 1.82219049e-2,
                       1.39735815e-1,  3.43580304e-1,  5.10791356e-1};
    float t = 2 / (2 + min(z, 30)), sum = c[0];
    UNROLLED(i, c.length() - 1) {
        sum = fma(sum, 2 * t - 1, c[i + 1]);
    }
    return t * sum * exp(-z * z);
}
#else
double real_exp(double x) { return weft_exp(x); }
double real_log(double x) { return weft_log(x); }
double positive_erfc(double z) { return weft_erfc(z); }
#endif

REAL real_pow(REAL x, REAL y) {
    bool whole = y == trunc(y);
    if (whole && abs(y) < 16) { // by squaring, so that pow(3, 2) is 9 exactly
        REAL result = 1;
        REAL power = y < 0 ? 1 / x : x;
        UNROLLED(bit, 4) {
            result = (uint(abs(y)) >> bit & 1) != 0 ? result * power : result;
            power *= power;
        }
        return result;
    }
    REAL size = x == 1 || (x == -1 && whole) ? REAL(1) : real_exp(y * real_log(abs(x)));
    if (x < 0 && !whole && !isinf(x)) {
        return NAN;
    }
    return x < 0 && whole && y * 0.5 != trunc(y * 0.5) ? -size : size;
}

REAL sigmoid(REAL x) {
    REAL fall = real_exp(-abs(x));
    return isnan(x) ? x : (x < 0 ? fall : 1) / (1 + fall);
}

// Returns x * gate, except that it is 0 and not NaN for x = -inf.
REAL gated(REAL x, REAL gate) {
    return x < -1000 ? REAL(0) : x * gate;
}

REAL silu(REAL x) {
    return gated(x, sigmoid(x));
}

REAL gelu(REAL x) {
    REAL tail = 0.5 * positive_erfc(abs(x) * REAL(0.7071067811865476lf));
    return gated(x, x < 0 ? tail : 1 - tail);
}

REAL gelu_tanh(REAL x) {
    return gated(x, sigmoid(REAL(1.5957691216057308lf) * x * (1 + REAL(0.044715lf) * x * x)));
}

#undef REAL
#undef BITS
