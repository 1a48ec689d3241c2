// Part of weft/math.glsl: exponentials, logarithms, powers and hyperbolic functions.

#define WEFT_LN2 weft_real(0.69314718055994531lf)
#define WEFT_LOG2_E weft_real(1.4426950408889634lf)
// Past this in either direction, exp() and half of it are out of range.
#define WEFT_EXP_LIMIT WEFT_PICK(105.0f, 750.0lf)

// ---- Exponentials ----

// Gives exp(a - k log(2)) - 1, for the k that is nearest to a / log(2).
weft_pair weft_exp_rest(weft_pair a, weft_real k) {
    weft_real high = weft_mad(k, -WEFT_LN2_1, a.x), low = weft_mad(k, -WEFT_LN2_2, a.y);
    weft_real rest = weft_add(high, low);
    return weft_pair(high, fma(rest * rest, weft_exp_fit(rest), low));
}

// Gives exp(a) * 2^n, for a small n.
weft_real weft_scaled_exp(weft_pair a, int n) {
    weft_real k = weft_round_product(a.x, WEFT_LOG2_E);
    weft_real factor = weft_add(weft_real(1), weft_total(weft_exp_rest(a, k)));
    weft_real result = weft_scale(factor, weft_integer(k) + n);
    return abs(a.x) < WEFT_EXP_LIMIT ? result : a.x < 0 ? weft_real(0) : a.x * WEFT_INFINITY;
}

#if WEFT_BITS == 32 && defined(__cplusplus)
// C source can ask for a precise exp2(), which is one instruction on most GPUs. That is at its best
// from 0 to 1, so k is rounded down. Where k is clamped, it takes the rest of the exponent too.
float weft_exp(float x) {
    float shifted = weft_add(clamp(fma(x, WEFT_LOG2_E, -0.4999f), -126.0f, 127.0f), WEFT_ROUNDER + 127);
    float k = weft_add(shifted, -(WEFT_ROUNDER + 127));
    float rest = weft_mad(weft_mad(k, -WEFT_LN2_1, x), WEFT_LOG2_E, k * (-WEFT_LN2_2 * WEFT_LOG2_E));
    return weft_multiply(weft_precise_exp2(rest), weft_with_top(x, weft_top(shifted) << 23));
}
#else
weft_real weft_exp(weft_real x) {
    return weft_scaled_exp(weft_pair(x, -0.0f), 0);
}
#endif

weft_real weft_exp2(weft_real x) {
    weft_real k = roundEven(x), rest = weft_multiply(weft_add(x, -k), WEFT_LN2);
    weft_real factor = weft_add(weft_real(1), fma(rest * rest, weft_exp_fit(rest), rest));
    return abs(x) < WEFT_PICK(200, 1100) ? weft_scale(factor, weft_integer(k))
           : x < 0                       ? weft_real(0)
                                         : x * WEFT_INFINITY;
}

// This is for results whose last few digits do not count.
weft_real weft_rough_exp(weft_real x) {
    return WEFT_PICK(exp2(x * WEFT_LOG2_E), weft_exp(x));
}

weft_real weft_exp10(weft_real x) {
    return weft_scaled_exp(weft_product(weft_pair(WEFT_LN10_1, WEFT_LN10_2), x), 0);
}

// This is 2^k (1 - 2^-k + rest).
weft_real weft_expm1(weft_real x) {
    weft_real k = weft_round_product(x, WEFT_LOG2_E);
    weft_pair rest = weft_exp_rest(weft_pair(x, 0), k);
    int n = weft_integer(k);
    weft_pair sum = weft_ordered_sum(weft_add(weft_real(1), -WEFT_POWER_OF_TWO(-min(n, 99))), rest.x);
    weft_real result = weft_scale(weft_add(sum.x, sum.y + rest.y), n);
    return x < -40 ? weft_real(-1) : x > WEFT_EXP_LIMIT ? WEFT_INFINITY : x == 0 ? x : result;
}

// ---- Logarithms ----

// Gives e and f, where x = 2^e (1 + f) and 1 + f is from sqrt(1/2) to sqrt(2).
weft_pair weft_log_reduce(weft_real x) {
    bool subnormal = x < WEFT_LEAST_NORMAL;
    x = subnormal ? x * WEFT_TWO_TO_64 : x;
    int e = int(weft_top(x) - WEFT_PICK(0x3f3504f3u, 0x3fe6a09eu)) >> WEFT_EXPONENT_AT;
    weft_real factor = weft_with_top(x, weft_top(x) - (uint(e) << WEFT_EXPONENT_AT));
    return weft_pair(weft_real(subnormal ? e - 64 : e), weft_add(factor, weft_real(-1)));
}

// Gives log(1 + f) - f + more.
weft_real weft_log_tail(weft_real f, weft_real more) {
#if WEFT_BITS == 32
    return fma(f * f, weft_log1p_fit(f), more);
#else
    double s = weft_divide(f, 2 + f), z = s * s;
    return fma(s, fma(z, fma(z, weft_atanh_fit(z), WEFT_TWO_THIRDS_1), -f), more);
#endif
}

// Gives `logarithm` if x is ordinary and positive, and otherwise the logarithm of x.
weft_real weft_log_or_special(weft_real x, weft_real logarithm) {
    return x > 0 && x < WEFT_INFINITY ? logarithm : x == 0 ? -WEFT_INFINITY : x < 0 ? WEFT_NAN : x;
}

weft_real weft_log_of_reduced(weft_pair reduced, weft_real more) {
    weft_real tail = weft_log_tail(reduced.y, fma(reduced.x, WEFT_LN2_2, more));
    return weft_mad(reduced.x, WEFT_LN2_1, weft_add(reduced.y, tail));
}

weft_real weft_log(weft_real x) {
    return weft_log_or_special(x, weft_log_of_reduced(weft_log_reduce(x), weft_real(0)));
}

weft_real weft_log1p(weft_real x) {
    weft_pair sum = weft_exact_sum(weft_real(1), x), reduced = weft_log_reduce(sum.x);
    bool near = reduced.x == 0;
    weft_real result = weft_log_of_reduced(weft_pair(reduced.x, near ? x : reduced.y),
                                           near ? weft_real(0) : weft_divide(sum.y, sum.x));
    return x == 0 ? x : weft_log_or_special(sum.x, result);
}

// The logarithm to the base in which e and 2 have these, each with a short first part.
weft_real weft_log_in_base(weft_real x, weft_pair of_e, weft_pair of_two) {
    weft_pair reduced = weft_log_reduce(x), f = weft_split(reduced.y);
    weft_real small = fma(weft_log_tail(reduced.y, f.y), of_e.x + of_e.y,
                          fma(f.x, of_e.y, reduced.x * of_two.y));
    return weft_log_or_special(x, weft_mad(reduced.x, of_two.x, weft_mad(f.x, of_e.x, small)));
}

weft_real weft_log2(weft_real x) {
    return weft_log_in_base(x, weft_pair(WEFT_LOG2_E_1, WEFT_LOG2_E_2), weft_pair(1, 0));
}

weft_real weft_log10(weft_real x) {
    return weft_log_in_base(x, weft_pair(WEFT_LOG10_E_1, WEFT_LOG10_E_2),
                            weft_pair(WEFT_LOG10_2_1, WEFT_LOG10_2_2));
}

// The logarithm of an ordinary x, with enough digits to spare for exp() of its multiples.
// It uses log(1 + f) = 2 atanh(f / (2 + f)).
weft_pair weft_long_log(weft_real x) {
    weft_pair reduced = weft_log_reduce(x);
    weft_pair s = weft_quotient(weft_pair(reduced.y, 0), weft_ordered_sum(weft_real(2), reduced.y));
    weft_pair sum = weft_ordered_sum(weft_multiply(reduced.x, WEFT_LN2_1), 2 * s.x);
#if WEFT_BITS == 32
    float z = s.x * s.x, small = fma(fma(z, 2.0f, 2.0f), s.y, fma(reduced.x, WEFT_LN2_2, sum.y));
    return weft_ordered_sum(sum.x, fma(s.x * z, fma(z, weft_atanh_fit(z), WEFT_TWO_THIRDS_1), small));
#else
    dvec2 z = weft_product(s, s);
    dvec2 factor = weft_ordered_sum(WEFT_TWO_THIRDS_1, fma(z.x, weft_atanh_fit(z.x), WEFT_TWO_THIRDS_2));
    sum.y += fma(reduced.x, WEFT_LN2_2, 2 * s.y);
    return weft_sum(sum, weft_product(weft_product(s, z), factor));
#endif
}

// ---- Powers ----

// Gives |x|^y, with the sign of x if `odd`. A constant y of 2 or 3 leaves only its products.
weft_real weft_power(weft_real x, weft_pair y, bool odd) {
    if (y.x == 2 || y.x == 3) {
        return y.x == 2 ? x * x : x * x * x;
    }
    weft_real a = abs(x);
    weft_pair logarithm = weft_long_log(a);
    logarithm.x = weft_log_or_special(a, logarithm.x);
    weft_real size = a == 1 || y.x == 0 ? weft_real(1) : weft_scaled_exp(weft_product(logarithm, y), 0);
    return odd ? weft_copysign(size, x) : size;
}

weft_real weft_pow(weft_real x, weft_real y) {
    bool whole = y == trunc(y);
    weft_real result = weft_power(x, weft_pair(y, 0), whole && 0.5f * y != trunc(0.5f * y));
    return !whole && x < 0 && !isinf(x) ? WEFT_NAN : result;
}

weft_real weft_pown(weft_real x, int n) {
    return weft_power(x, weft_exact_integer(n, weft_real(1)), (n & 1) != 0);
}

weft_real weft_rootn(weft_real x, int n) {
    weft_pair y = weft_quotient(weft_pair(1, 0), weft_exact_integer(n, weft_real(1)));
    bool odd = (n & 1) != 0;
    return n == 0 || (x < 0 && !odd) ? WEFT_NAN : weft_power(x, y, odd);
}

// This is exp(y log(x)), with the special values of that.
weft_real weft_powr(weft_real x, weft_real y) {
    bool undefined = !(x >= 0) || isnan(y) || (y == 0 && !weft_is_ordinary(x)) || (x == 1 && isinf(y));
    return undefined ? WEFT_NAN : weft_power(abs(x), weft_pair(y, 0), false);
}

// ---- Hyperbolic functions ----

weft_real weft_sinh(weft_real x) {
    weft_real a = abs(x), z = a * a, rise = weft_scaled_exp(weft_pair(a, 0), -1);
    return weft_copysign(a < 1 ? fma(a * z, weft_sinh_fit(z), a)
                               : rise - weft_divide(weft_real(0.25f), rise), x);
}

weft_real weft_cosh(weft_real x) {
    weft_real rise = weft_scaled_exp(weft_pair(abs(x), 0), -1);
    return rise + weft_divide(weft_real(0.25f), rise);
}

weft_real weft_tanh(weft_real x) {
    weft_real a = abs(x), z = a * a;
    return weft_copysign(a < 1 ? fma(a * z, weft_tanh_fit(z), a)
                               : 1 - weft_divide(weft_real(2), weft_rough_exp(2 * a) + 1), x);
}

// Past this, asinh(x) and acosh(x) are log(2 x).
#define WEFT_HYPERBOLIC_LIMIT WEFT_PICK(1e8f, 1e17lf)

weft_real weft_asinh(weft_real x) {
    weft_real a = abs(x);
    bool large = a > WEFT_HYPERBOLIC_LIMIT;
    weft_real result = weft_log1p(large ? a : a + weft_divide(a * a, 1 + sqrt(fma(a, a, weft_real(1)))));
    return weft_copysign(large ? result + WEFT_LN2 : result, x);
}

weft_real weft_acosh(weft_real x) {
    weft_real t = weft_add(x, weft_real(-1));
    bool large = x > WEFT_HYPERBOLIC_LIMIT;
    weft_real result = weft_log1p(large ? x : t + weft_total(weft_root(fma(t, t, 2 * t))));
    return large ? result + WEFT_LN2 : x < 1 ? WEFT_NAN : result;
}

weft_real weft_atanh(weft_real x) {
    weft_real a = abs(x), result = 0.5f * weft_log1p(2 * (a + weft_divide(a * a, 1 - a)));
    return a > 1 ? WEFT_NAN : weft_copysign(result, x);
}
