// Part of weft/math.glsl: the error function and its kin, and the gamma function.

#define WEFT_SQRT2 weft_real(1.4142135623730950lf)

// ---- The error function ----

// Below this, erf and its inverse are linear. A single product then has no small part that a device
// could flush to zero.
#define WEFT_LINEAR_LIMIT 1e-20f

weft_real weft_erf(weft_real x) {
    weft_real a = abs(x), last = WEFT_PICK(4.0f, 6.0lf); // from there on, the result is 1
    weft_real small = a < WEFT_LINEAR_LIMIT ? a * weft_real(1.1283791670955126lf) : fma(a, weft_erf_fit(a * a), a);
    return weft_copysign(a >= 1 ? 1 - weft_rough_exp(weft_log_erfc_fit(min(a, last) - 1)) : small, x);
}

// Gives exp(a^2) erfc(a), for a moderate a >= 0.
weft_real weft_positive_erfcx(weft_real a) {
    weft_real fit = weft_erfcx_fit(weft_mad(weft_divide(a, a + 3), weft_real(2), weft_real(-1)));
    return weft_total(weft_quotient(weft_ordered_sum(weft_real(1), fit), weft_exact_sum(weft_real(1), 2 * a)));
}

weft_real weft_erfcx(weft_real x) {
    if (x > 1e9f) {
        return weft_divide(weft_real(0.14104739588693907lf), 0.25f * x); // 1 / (sqrt(pi) x)
    }
    weft_real result = weft_positive_erfcx(x < -30 ? weft_real(30) : abs(x));
    return x < 0 ? weft_scaled_exp(weft_exact_product(x, x), 1) - result : result;
}

// Gives erfc(x), or if `normal` is set, erfc(x / sqrt(2)) / 2.
weft_real weft_upper_tail(weft_real x, bool normal) {
    weft_real a = abs(x) > 40 ? weft_real(40) : abs(x);
    weft_real fall = weft_scaled_exp(weft_exact_product(normal ? -0.5f * a : -a, a), normal ? -1 : 0);
    weft_real tail = fall * weft_positive_erfcx(normal ? a * (0.5f * WEFT_SQRT2) : a);
    return x < 0 ? (normal ? 1 : 2) - tail : tail;
}

weft_real weft_erfc(weft_real x) {
    return weft_upper_tail(x, false);
}

weft_real weft_normcdf(weft_real x) {
    return weft_upper_tail(-x, true);
}

// Gives erfinv(x). The caller supplies `gap`, which is 1 - |x| with all its digits.
weft_real weft_inverse_of_erf(weft_real x, weft_real gap) {
    if (!(gap < 0.25f)) {
        return abs(x) < WEFT_LINEAR_LIMIT ? x * weft_real(0.88622692545275801lf) : fma(x, weft_erfinv_fit(x * x), x);
    }
    weft_real level = -weft_log(gap);
    weft_real size = weft_total(weft_root(level + weft_erfcinv_fit(weft_log(level * weft_real(0.36787944117144232lf)))));
    return weft_copysign(gap > 0 ? size : level, x);
}

weft_real weft_erfinv(weft_real x) {
    return weft_inverse_of_erf(x, 1 - abs(x));
}

weft_real weft_erfcinv(weft_real x) {
    return weft_inverse_of_erf(1 - x, x > 1 ? 2 - x : x);
}

weft_real weft_normcdfinv(weft_real x) {
    return WEFT_SQRT2 * weft_inverse_of_erf(2 * x - 1, x > 0.5f ? 2 - 2 * x : 2 * x);
}

// ---- The gamma function ----

weft_pair weft_long_log(weft_pair a) {
    weft_pair logarithm = weft_long_log(a.x);
    return weft_pair(logarithm.x, logarithm.y + (a.y == 0 ? a.y : weft_divide(a.y, a.x)));
}

// Gives lgamma(a), for a moderate a > 0. Under 8, gamma(a + 1) = a gamma(a) takes it to near 2.
weft_pair weft_positive_lgamma(weft_real a) {
    weft_real n = roundEven(a), x = weft_add(a, -n);
    weft_pair factors = n == 0 ? weft_product(weft_ordered_sum(weft_real(1), a), a)
                               : weft_pair(n == 1 || a >= 8 ? a : weft_real(1), 0);
    for (weft_real i = 1; i < n - 1 && a < 8; i++) {
        factors = weft_product(factors, a - i);
    }
    weft_pair logarithm = weft_long_log(factors);
    if (a >= 8) {
        weft_real inverse = weft_divide(weft_real(1), a);
        weft_real tail = fma(weft_stirling_fit(inverse * inverse), inverse, weft_real(0.41893853320467274lf));
        logarithm = weft_sum(logarithm, weft_pair(-1, 0));
        return weft_sum(weft_product(logarithm, weft_ordered_sum(a, weft_real(-0.5f))), weft_pair(tail, 0));
    }
    weft_pair slope = weft_ordered_sum(WEFT_LGAMMA_SLOPE_1, fma(x, weft_lgamma_fit(x), WEFT_LGAMMA_SLOPE_2));
    return weft_sum(weft_product(slope, x), n < 2 ? weft_negated(logarithm) : logarithm);
}

// Gives log(|gamma(x)|), with infinity at the poles. A negative x is reflected: gamma(x) gamma(-x) is
// -pi / (x sin(pi x)).
weft_pair weft_long_lgamma(weft_real x) {
    weft_real a = abs(x);
    if (x <= 0 && x == trunc(x)) {
        return weft_pair(WEFT_INFINITY, 0);
    }
    if (!(a < 1e20f)) {
        return weft_pair(a * (weft_log(a) - 1), 0);
    }
    weft_pair result = weft_positive_lgamma(a);
    if (x < WEFT_PICK(-1e-9f, -1e-18lf)) {
        weft_pair product = weft_product(weft_pair(abs(weft_sinpi(a)), 0), a);
        result = weft_sum(weft_long_log(weft_quotient(weft_pair(WEFT_PI_1, WEFT_PI_2), product)), weft_negated(result));
    }
    return result;
}

bool weft_gamma_is_negative(weft_real x) {
    weft_real whole = floor(x);
    return weft_signbit(x) && (x == 0 || (x != whole && 0.5f * whole != floor(0.5f * whole)));
}

weft_real weft_lgamma(weft_real x) {
    return x == 1 || x == 2 ? weft_real(0) : weft_total(weft_long_lgamma(x));
}

weft_real weft_tgamma(weft_real x) {
    weft_real size = weft_scaled_exp(weft_long_lgamma(x), 0);
    return x < 0 && x == trunc(x) ? WEFT_NAN : weft_gamma_is_negative(x) ? -size : size;
}
