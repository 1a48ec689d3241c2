// Part of weft/math.glsl: trigonometric functions and their inverses.

#define WEFT_HALF_PI weft_pair(0.5f * WEFT_PI_1, 0.5f * WEFT_PI_2)
#define WEFT_INVERSE_PI weft_real(0.31830988618379067lf)

// ---- Reducing an angle ----

// A number of right angles, modulo 4, and a rest of at most half of one.
struct weft_angle {
    uint quadrant;
    weft_pair rest;
};

// Payne and Hanek's method: multiplies the digits of a > 0 by those of 1 / (2 pi) that matter, from
// the last word up. Each word of the product is taken as signed, so their sum has no cancellation.
weft_angle weft_reduce_large(weft_real a) {
    int place = int(weft_top(a) >> WEFT_EXPONENT_AT) - WEFT_BIAS - (WEFT_DIGITS - 1);
#if WEFT_BITS == 32
    uint digits = (weft_top(a) & 0x7fffffu) | 0x800000u;
#else
    uint digits = weft_bottom(a) & 0x7ffffffu;
    uint upper_digits = ((weft_top(a) & 0xfffffu) | 0x100000u) << 5 | weft_bottom(a) >> 27;
#endif
    const weft_real per_word = weft_real(2.3283064365386963e-10lf);
    weft_angle angle;
    weft_pair turns = weft_pair(0, 0);
    uint carry = 0u;
    for (int n = WEFT_PICK(2, 4); n >= 0; n--) {
        uint bits = WEFT_TURN_BITS(place + 32 * n), word = carry + digits * bits;
        carry = weft_multiply_high(digits, bits) + uint(word < carry);
#if WEFT_BITS == 64
        bits = WEFT_TURN_BITS(place + 32 * n + 27);
        word += upper_digits * bits;
        carry += weft_multiply_high(upper_digits, bits) + uint(word < upper_digits * bits);
#endif
        carry += word >> 31;
        angle.quadrant = n == 0 ? (word + 0x20000000u) >> 30 : 0u;
        turns = weft_sum(weft_exact_integer(int(word - (angle.quadrant << 30)), per_word),
                         weft_pair(turns.x * per_word, turns.y * per_word));
    }
    angle.rest = weft_product(turns, weft_pair(2 * WEFT_PI_1, 2 * WEFT_PI_2));
    return angle;
}

// Reduces a >= 0. For a small one, Cody and Waite's method: the first two differences are exact.
weft_angle weft_reduce(weft_real a) {
    if (a > WEFT_PICK(6400, 1600000) && a < WEFT_INFINITY) {
        return weft_reduce_large(a);
    }
    weft_real k = weft_round_product(a, 2 * WEFT_INVERSE_PI);
    weft_real exact = weft_mad(k, -WEFT_RIGHT_ANGLE_2, weft_mad(k, -WEFT_RIGHT_ANGLE_1, a));
    weft_real high = weft_mad(k, -WEFT_RIGHT_ANGLE_3, exact);
    weft_real lost = weft_mad(k, -WEFT_RIGHT_ANGLE_3, weft_add(exact, -high));
    weft_angle angle;
    angle.quadrant = uint(weft_integer(k));
    angle.rest = weft_pair(high, weft_mad(k, -WEFT_RIGHT_ANGLE_4, lost));
    return angle;
}

// Reduces pi a.
weft_angle weft_reduce_half_turns(weft_real a) {
    a = weft_mad(roundEven(0.5f * a), weft_real(-2), a);
    weft_real k = weft_round_product(a, weft_real(2));
    weft_angle angle;
    angle.quadrant = uint(weft_integer(k));
    angle.rest = weft_product(weft_pair(WEFT_PI_1, WEFT_PI_2), weft_mad(k, weft_real(-0.5f), a));
    // The correction of a tiny product is wrong if some of its terms were flushed to zero.
    angle.rest.y = abs(angle.rest.x) < WEFT_TWO_TO_64 * WEFT_LEAST_NORMAL ? weft_real(0) : angle.rest.y;
    return angle;
}

// ---- Sine, cosine and tangent ----

// The sine or the cosine of a rest, as a leading term and the sum of the others.
weft_pair weft_series(weft_pair rest, bool cosine) {
    weft_real z = rest.x * rest.x;
    weft_real of_sine = fma(rest.x * z, weft_sin_fit(z), rest.y);
    weft_real of_cosine = fma(z, fma(z, weft_cos_fit(z), weft_real(-0.5f)), -rest.x * rest.y);
    return weft_pair(cosine ? weft_real(1) : rest.x, cosine ? of_cosine : of_sine);
}

// Negates x if the top bit of `word` is set.
weft_real weft_flip(weft_real x, uint word) {
    return weft_with_top(x, weft_top(x) ^ (word & 0x80000000u));
}

// The sine of the angle, and that of the next quadrant, which is its cosine.
weft_real weft_sine(weft_angle angle, uint more_quadrants) {
    uint quadrant = angle.quadrant + more_quadrants;
    return weft_flip(weft_total(weft_series(angle.rest, (quadrant & 1u) != 0u)), quadrant << 30);
}

// Gives the sine and the cosine.
weft_pair weft_sincos(weft_real x) {
    weft_angle angle = weft_reduce(abs(x));
    return weft_pair(weft_flip(weft_sine(angle, 0u), weft_top(x)), weft_sine(angle, 1u));
}

weft_real weft_sin(weft_real x) {
    return weft_flip(weft_sine(weft_reduce(abs(x)), 0u), weft_top(x));
}

weft_real weft_cos(weft_real x) {
    return weft_sine(weft_reduce(abs(x)), 1u);
}

weft_real weft_tan(weft_real x) {
    weft_angle angle = weft_reduce(abs(x));
    bool odd = (angle.quadrant & 1u) != 0u;
    weft_pair above = weft_series(angle.rest, odd), below = weft_series(angle.rest, !odd);
    weft_pair ratio = weft_quotient(weft_ordered_sum(above.x, above.y), weft_ordered_sum(below.x, below.y));
    return weft_flip(weft_total(ratio), weft_top(x) ^ angle.quadrant << 31);
}

// A sine of zero has the sign of x, and a cosine of zero is positive.
weft_pair weft_sincospi(weft_real x) {
    weft_angle angle = weft_reduce_half_turns(abs(x));
    weft_real sine = weft_sine(angle, 0u), cosine = weft_sine(angle, 1u);
    return weft_pair(weft_flip(sine == 0 ? abs(sine) : sine, weft_top(x)), cosine == 0 ? abs(cosine) : cosine);
}

weft_real weft_sinpi(weft_real x) {
    return weft_sincospi(x).x;
}

weft_real weft_cospi(weft_real x) {
    return weft_sincospi(x).y;
}

weft_real weft_tanpi(weft_real x) {
    weft_pair both = weft_sincospi(x);
    return weft_divide(both.x, both.y);
}

// ---- Inverses ----

// Gives quadrants * pi / 2 + a.
weft_real weft_turned(weft_pair a, weft_real quadrants) {
    return weft_add(weft_mad(quadrants, WEFT_HALF_PI.x, a.x), fma(quadrants, WEFT_HALF_PI.y, a.y));
}

// Gives asin(a) for a up to 1/2, and acos(a) beyond: that is 2 asin(sqrt((1 - a) / 2)).
weft_pair weft_arc(weft_real a) {
    bool far = a > 0.5f;
    weft_real z = far ? fma(a, weft_real(-0.5f), weft_real(0.5f)) : a * a;
    weft_pair root = weft_root(z);
    weft_real lead = a > 1 ? WEFT_NAN : far ? 2 * root.x : a;
    return weft_pair(lead, fma(lead * z, weft_asin_fit(z), far ? 2 * root.y : weft_real(0)));
}

weft_real weft_asin(weft_real x) {
    weft_pair arc = weft_arc(abs(x));
    return weft_copysign(abs(x) > 0.5f ? weft_turned(weft_negated(arc), weft_real(1)) : weft_total(arc), x);
}

weft_real weft_acos(weft_real x) {
    weft_pair arc = weft_arc(abs(x));
    bool far = abs(x) > 0.5f;
    return weft_turned(far == (x < 0) ? weft_negated(arc) : arc, weft_real(!far ? 1 : x < 0 ? 2 : 0));
}

// For a up to 1.
weft_pair weft_small_atan(weft_pair a) {
    weft_real z = a.x * a.x;
    return weft_pair(a.x, fma(a.x * z, weft_atan_fit(z), fma(z, weft_real(-0.5f), weft_real(1)) * a.y));
}

weft_real weft_atan(weft_real x) {
    bool steep = abs(x) > 1;
    weft_pair arc = weft_small_atan(weft_pair(steep ? weft_divide(weft_real(1), abs(x)) : abs(x), 0));
    return weft_copysign(steep ? weft_turned(weft_negated(arc), weft_real(1)) : weft_total(arc), x);
}

weft_real weft_atan2(weft_real y, weft_real x) {
    bool steep = abs(y) > abs(x), left = weft_signbit(x);
    weft_real large = steep ? abs(y) : abs(x), small = steep ? abs(x) : abs(y);
    // The scale keeps the divisor's reciprocal and the quotient's residual normal.
    weft_real scale = large > 1e9f ? weft_real(0.25f) : WEFT_TWO_TO_64;
    weft_pair ratio = weft_quotient(weft_pair(small * scale, 0), weft_pair(large * scale, 0));
    ratio = weft_is_ordinary(large) ? ratio : weft_pair(isinf(small) ? 1 : 0, 0);
    weft_pair arc = weft_small_atan(ratio);
    weft_real result = weft_turned(steep != left ? weft_negated(arc) : arc, weft_real(steep ? 1 : left ? 2 : 0));
    return isnan(x) || isnan(y) ? WEFT_NAN : weft_copysign(result, y);
}

weft_real weft_asinpi(weft_real x) { return weft_asin(x) * WEFT_INVERSE_PI; }
weft_real weft_acospi(weft_real x) { return weft_acos(x) * WEFT_INVERSE_PI; }
weft_real weft_atanpi(weft_real x) { return weft_atan(x) * WEFT_INVERSE_PI; }
weft_real weft_atan2pi(weft_real y, weft_real x) { return weft_atan2(y, x) * WEFT_INVERSE_PI; }
