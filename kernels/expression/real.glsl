// The functions of math.glsl for REAL, a float type of BITS bits. GLSL has no transcendental
// functions of doubles, and leaves those of floats loose or undefined at their edges.

// How many terms of a series reach full precision.
#define TERMS(in_f32, in_f64) (BITS == 32 ? in_f32 : in_f64)

REAL quotient(REAL a, REAL b) { return a / b; }
REAL magnitude(REAL x) { return abs(x); }
REAL least(REAL a, REAL b) { return a < b || isnan(a) ? a : b; }
REAL greatest(REAL a, REAL b) { return a > b || isnan(a) ? a : b; }
REAL relu(REAL x) { return x > 0 || isnan(x) ? x : REAL(0); }
bool is_nan(REAL x) { return isnan(x); }
bool is_infinite(REAL x) { return isinf(x); }

// exp(x) - 1, for |x| up to 0.5.
REAL expm1_series(REAL x) {
    REAL sum = 1;
    [[unroll]] for (int k = TERMS(9, 15); k >= 2; k--) {
        sum = sum * (x * (1 / REAL(k))) + 1;
    }
    return sum * x;
}

#if BITS == 32
float real_exp(float x) { return exp(x); }
float finite_log(float x) { return log(x); }
#else
#define LN2_HIGH 0.6931471805592082lf
#define LN2_LOW 7.371002565167799e-13lf

double power_of_two(int exponent) {
    return packDouble2x32(uvec2(0, exponent + 1023 << 20));
}

double real_exp(double x) {
    double bounded = clamp(x, -750.0, 710.0);
    double k = roundEven(bounded * 1.4426950408889634lf);
    precise double rest = bounded - k * LN2_HIGH - k * LN2_LOW;
    int part = int(k) >> 1;
    precise double result = (expm1_series(rest) + 1) * power_of_two(part) * power_of_two(int(k) - part);
    return isnan(x) ? x : result;
}

double finite_log(double x) {
    int boost = x < 1e-300lf ? 64 : 0;
    uvec2 bits = unpackDouble2x32(x * power_of_two(boost));
    int exponent = int(bits.y - 0x3fe6a09eu) >> 20; // leaves a factor from sqrt(1/2) to sqrt(2)
    double factor = packDouble2x32(uvec2(bits.x, bits.y - (exponent << 20)));
    double s = (factor - 1) / (factor + 1);
    double sum = 0;
    [[unroll]] for (int k = 21; k >= 1; k -= 2) {
        sum = sum * (s * s) + 2 / double(k);
    }
    return (exponent - boost) * LN2_HIGH + ((exponent - boost) * LN2_LOW + s * sum);
}
#endif

REAL real_log(REAL x) {
    return isnan(x) || x < 0 ? NAN : x == 0 ? -INFINITY : isinf(x) ? x : finite_log(x);
}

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

// sin(x + quarters * pi / 2), for any x.
REAL real_sin(REAL x, uint quarters) {
    precise REAL rest;
    if (abs(x) < 4096) {
        // Each product but the last is exact.
        REAL k = roundEven(x * REAL(0.6366197723675814lf));
#if BITS == 32
        rest = x - k * 1.5703125 - k * 4.837512969970703e-4 - k * 7.549789954891882e-8;
#else
        rest = x - k * 1.5707963267941523lf - k * 7.443547480486623e-13lf;
#endif
        quarters += uint(int(k));
    } else {
        uvec2 turns = turns_of(abs(x));
        uint k = turns.y + 0x20000000u >> 30;
        rest = REAL(int(turns.y - (k << 30))) + REAL(turns.x) * REAL(1.0lf / 4294967296.0lf);
        rest *= sign(x) * REAL(6.283185307179586lf / 4294967296.0lf);
        quarters += x < 0 ? -k : k;
    }
    bool cosine = (quarters & 1) != 0;
    REAL sum = 1;
    [[unroll]] for (int k = TERMS(10, 18); k >= 2; k -= 2) {
        sum = 1 - sum * (rest * rest * (cosine ? 1 / REAL(k * (k - 1)) : 1 / REAL(k * (k + 1))));
    }
    sum = cosine ? sum : sum * rest;
    return isnan(x) || isinf(x) ? NAN : (quarters & 2) != 0 ? -sum : sum;
}

REAL real_tanh(REAL x) {
    REAL twice = 2 * min(abs(x), 20);
    REAL rise = twice < 0.5 ? expm1_series(twice) : real_exp(twice) - 1;
    return isnan(x) ? x : sign(x) * (twice < 40 ? rise / (rise + 2) : 1);
}

// This needs z >= 0.
REAL erfc(REAL z) {
    REAL t = 2 / (2 + min(z, 30));
    return t * erfc_fit(2 * t - 1) * real_exp(-z * z);
}

REAL erf(REAL x) {
    REAL sum = 1;
    [[unroll]] for (int k = TERMS(6, 12); k >= 1; k--) {
        sum = 1 - sum * (x * x * (REAL(2 * k - 1) / REAL(k * (2 * k + 1))));
    }
    return abs(x) < 0.5 ? sum * x * REAL(1.1283791670955126lf)
           : isnan(x)   ? x
                        : sign(x) * (1 - erfc(abs(x)));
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
    REAL tail = 0.5 * erfc(abs(x) * REAL(0.7071067811865476lf));
    return gated(x, x < 0 ? tail : 1 - tail);
}

REAL gelu_tanh(REAL x) {
    return gated(x, sigmoid(REAL(1.5957691216057308lf) * x * (1 + REAL(0.044715lf) * x * x)));
}

#undef REAL
#undef BITS
#undef TERMS
