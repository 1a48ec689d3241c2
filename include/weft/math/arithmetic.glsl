// Part of weft/math.glsl: the fields of a number, arithmetic in twice the precision, roots and
// remainders.

#define WEFT_DIGITS WEFT_PICK(24, 53)
#define WEFT_BIAS WEFT_PICK(127, 1023)
#define WEFT_EXPONENT_AT WEFT_PICK(23, 20) // in the top word
#define WEFT_LEAST_NORMAL WEFT_PICK(1.17549435e-38f, 2.2250738585072014e-308lf)
#define WEFT_POWER_OF_TWO(n) weft_with_top(weft_real(0), uint((n) + WEFT_BIAS) << WEFT_EXPONENT_AT)
#define WEFT_INFINITY WEFT_POWER_OF_TWO(WEFT_BIAS + 1)
#define WEFT_NAN weft_with_top(weft_real(0), 0x7ff80000u)
#define WEFT_TWO_TO_64 weft_real(18446744073709551616.0lf)
// Adding this rounds a small number to an integer, and leaves that in the last digits.
#define WEFT_ROUNDER WEFT_PICK(12582912.0f, 6755399441055744.0lf)

// ---- Fields ----

bool weft_signbit(weft_real x) {
    return int(weft_top(x)) < 0;
}

weft_real weft_copysign(weft_real x, weft_real y) {
    return weft_with_top(x, (weft_top(x) & 0x7fffffffu) | (weft_top(y) & 0x80000000u));
}

// Whether x is other than zero, infinity and NaN.
bool weft_is_ordinary(weft_real x) {
    return abs(x) > 0 && abs(x) < WEFT_INFINITY;
}

// An ordinary |x| is weft_significand(x) * 2^weft_exponent(x), with a significand from 1 to 2.
int weft_exponent(weft_real x) {
    bool subnormal = abs(x) < WEFT_LEAST_NORMAL;
    int field = int(weft_top(subnormal ? x * WEFT_TWO_TO_64 : x) << 1 >> (WEFT_EXPONENT_AT + 1));
    return field - (subnormal ? WEFT_BIAS + 64 : WEFT_BIAS);
}

weft_real weft_significand(weft_real x) {
    x = abs(x) < WEFT_LEAST_NORMAL ? x * WEFT_TWO_TO_64 : x;
    uint fraction = weft_top(x) & ((1u << WEFT_EXPONENT_AT) - 1u);
    return weft_with_top(x, fraction | uint(WEFT_BIAS) << WEFT_EXPONENT_AT);
}

// Gives x * 2^n, for an n of less than twice the range of exponents.
weft_real weft_scale(weft_real x, int n) {
    return weft_multiply(weft_multiply(x, WEFT_POWER_OF_TWO(n >> 1)), WEFT_POWER_OF_TWO(n - (n >> 1)));
}

// These round and convert numbers under 2^21, faster than GPUs' instructions for that.
weft_real weft_round_product(weft_real a, weft_real b) {
    return weft_add(weft_mad(a, b, WEFT_ROUNDER), -WEFT_ROUNDER);
}

int weft_integer(weft_real whole) {
    return int(weft_bottom(weft_add(whole, WEFT_ROUNDER)) - WEFT_PICK(0x4b400000u, 0u));
}

// Halves go away from zero.
weft_real weft_round(weft_real x) {
    return trunc(weft_add(x, weft_copysign(WEFT_PICK(0.49999997f, 0.49999999999999994lf), x)));
}

weft_real weft_horner(weft_real p, weft_real x, weft_real a, weft_real b, weft_real c) {
    return fma(fma(fma(p, x, a), x, b), x, c);
}

// ---- Pairs: x + y, where y is a small correction ----

weft_real weft_total(weft_pair a) {
    return weft_add(a.x, a.y);
}

weft_pair weft_negated(weft_pair a) {
    return weft_pair(-a.x, -a.y);
}

// An exact sum, if |large| >= |small|.
weft_pair weft_ordered_sum(weft_real large, weft_real small) {
    weft_real sum = weft_add(large, small);
    return weft_pair(sum, weft_add(weft_add(large, -sum), small));
}

weft_pair weft_exact_sum(weft_real a, weft_real b) {
    weft_real sum = weft_add(a, b), from_b = weft_add(sum, -a);
    return weft_pair(sum, weft_add(weft_add(a, weft_add(from_b, -sum)), weft_add(b, -from_b)));
}

// The first and the second half of the digits.
weft_pair weft_split(weft_real x) {
    weft_real high = weft_with_bottom(x, weft_bottom(x) & WEFT_PICK(0xfffff000u, 0xf8000000u));
    return weft_pair(high, weft_add(x, -high));
}

// In GLSL, fma() need not be fused. Dekker's method does without, and for doubles keeps some 77 bits.
weft_pair weft_exact_product(weft_real a, weft_real b) {
    weft_real product = weft_multiply(a, b);
#ifdef __cplusplus
    return weft_pair(product, math::fma(a, b, -product));
#else
    weft_pair u = weft_split(a), v = weft_split(b);
    weft_real rest = weft_mad(u.x, v.y, weft_mad(u.x, v.x, -product));
    return weft_pair(product, weft_mad(u.y, v.y, weft_mad(u.y, v.x, rest)));
#endif
}

weft_pair weft_exact_integer(int n, weft_real unit) {
    return weft_ordered_sum(weft_real(n & ~255) * unit, weft_real(n & 255) * unit);
}

weft_pair weft_sum(weft_pair a, weft_pair b) {
    weft_pair sum = weft_exact_sum(a.x, b.x);
    return weft_ordered_sum(sum.x, sum.y + (a.y + b.y));
}

weft_pair weft_product(weft_pair a, weft_pair b) {
    weft_pair product = weft_exact_product(a.x, b.x);
    return weft_pair(product.x, fma(a.x, b.y, fma(a.y, b.x, product.y)));
}

weft_pair weft_product(weft_pair a, weft_real b) {
    weft_pair product = weft_exact_product(a.x, b);
    return weft_pair(product.x, fma(a.y, b, product.y));
}

weft_pair weft_quotient(weft_pair a, weft_pair b) {
    weft_real inverse = weft_divide(weft_real(1), b.x), quotient = weft_multiply(a.x, inverse);
    weft_pair back = weft_product(b, quotient);
    return weft_pair(quotient, weft_add(weft_add(a.x, -back.x), a.y - back.y) * inverse);
}

// ---- Roots ----

// The square root of zero or of a normal number, within an ulp.
weft_pair weft_root(weft_real x) {
    weft_real inverse = inversesqrt(max(x, WEFT_LEAST_NORMAL)), root = weft_multiply(x, inverse);
    return weft_pair(root, weft_mad(-root, root, x) * (0.5f * inverse));
}

weft_real weft_rsqrt(weft_real x) {
    bool subnormal = abs(x) < WEFT_LEAST_NORMAL;
    x = subnormal ? x * WEFT_TWO_TO_64 : x;
    weft_real y = inversesqrt(x);
#if WEFT_BITS == 64
    double error = weft_mad(weft_multiply(x, y), -y, 1.0lf);
    y = isnan(error) ? y : fma(0.5lf * y, error, y);
#endif
    return subnormal ? y * 4294967296.0f : y;
}

// A power of two near a >= 0, which is normal and has a normal reciprocal.
weft_real weft_unit_near(weft_real a) {
    return WEFT_POWER_OF_TWO(clamp(int(weft_top(a) >> WEFT_EXPONENT_AT) - WEFT_BIAS, 1 - WEFT_BIAS, WEFT_BIAS - 1));
}

weft_real weft_reciprocal_of_unit(weft_real unit) {
    return weft_with_top(unit, (uint(2 * WEFT_BIAS) << WEFT_EXPONENT_AT) - weft_top(unit));
}

weft_real weft_hypot(weft_real x, weft_real y) {
    weft_real unit = weft_unit_near(max(abs(x), abs(y))), inverse = weft_reciprocal_of_unit(unit);
    weft_real a = weft_multiply(x, inverse), b = weft_multiply(y, inverse);
    return isinf(x) || isinf(y) ? WEFT_INFINITY : sqrt(fma(a, a, b * b)) * unit;
}

// Gives the cube root of an ordinary x, or its reciprocal.
weft_real weft_cube_root(weft_real x, bool reciprocal) {
    int exponent = weft_exponent(x), n = (exponent + 1200) / 3 - 400;
    weft_real a = weft_significand(x) * WEFT_POWER_OF_TWO(exponent - 3 * n);
    const weft_real third = weft_real(0.33333333333333333lf);
    weft_real y = weft_real(exp2(log2(float(a)) * -0.333333333f));
#if WEFT_BITS == 64
    y = fma(y * third, weft_mad(a * y, -y * y, 1.0lf), y);
#endif
    weft_real square = weft_multiply(y, y), root = weft_multiply(a, square);
    y = reciprocal ? weft_mad(y * third, weft_mad(root, -y, weft_real(1)), y)
                   : weft_mad(square * third, weft_mad(weft_multiply(root, root), -root, a), root);
    return weft_copysign(y * WEFT_POWER_OF_TWO(reciprocal ? -n : n), x);
}

weft_real weft_cbrt(weft_real x) {
    return weft_is_ordinary(x) ? weft_cube_root(x, false) : x;
}

weft_real weft_rcbrt(weft_real x) {
    return weft_is_ordinary(x) ? weft_cube_root(x, true) : weft_divide(weft_real(1), x);
}

// ---- Remainders ----

// Long division of a >= 0 by b >= 0. Gives the exact remainder, and the last 7 bits of the quotient.
weft_pair weft_long_division(weft_real a, weft_real b) {
    if (!(a < WEFT_INFINITY && b > 0)) {
        return weft_pair(WEFT_NAN, 0);
    }
    if (a < b) {
        return weft_pair(a, 0);
    }
    weft_real rest = weft_significand(a), divisor = weft_significand(b);
    weft_real inverse = weft_divide(weft_real(1), divisor);
    weft_pair halves = weft_split(divisor);
    int left = weft_exponent(a) - weft_exponent(b);
    uint quotient = 0u;
    do {
        // A digit is short enough for its products with the halves to be exact.
        int bits = min(left, WEFT_PICK(10, 20));
        rest = rest * WEFT_POWER_OF_TWO(bits);
        weft_real digit = weft_round_product(rest, inverse);
        rest = weft_mad(-digit, halves.y, weft_mad(-digit, halves.x, rest));
        quotient = (quotient << bits) + uint(weft_integer(digit));
        left -= bits;
    } while (left > 0);
    return weft_pair(weft_scale(rest < 0 ? rest + divisor : rest, weft_exponent(b)),
                     weft_real((quotient - uint(rest < 0)) & 127u));
}

weft_real weft_fmod(weft_real x, weft_real y) {
    return weft_copysign(weft_long_division(abs(x), abs(y)).x, x);
}

// Gives the remainder for the nearest quotient, and that quotient's sign and last 7 bits.
weft_pair weft_remquo(weft_real x, weft_real y) {
    weft_pair below = weft_long_division(abs(x), abs(y));
    weft_real above = weft_add(abs(y), -below.x);
    int quotient = int(below.y);
    bool up = above < below.x || (above == below.x && (quotient & 1) != 0);
    weft_real rest = up ? -above : below.x;
    quotient = (quotient + int(up)) & 127;
    return weft_pair(weft_with_top(rest, weft_top(rest) ^ (weft_top(x) & 0x80000000u)),
                     weft_real(weft_signbit(x) != weft_signbit(y) ? -quotient : quotient));
}

weft_real weft_logb(weft_real x) {
    return weft_is_ordinary(x) ? weft_real(weft_exponent(x)) : x == 0 ? -WEFT_INFINITY : abs(x);
}

weft_real weft_ldexp(weft_real x, int n) {
    int exponent = clamp(weft_exponent(x) + clamp(n, -9999, 9999), -WEFT_PICK(200, 2000), WEFT_PICK(200, 2000));
    return weft_is_ordinary(x) ? weft_copysign(weft_scale(weft_significand(x), exponent), x) : x;
}

weft_real weft_remainder(weft_real x, weft_real y) {
    return weft_remquo(x, y).x;
}
