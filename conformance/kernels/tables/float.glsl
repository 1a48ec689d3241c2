// Floats of every width, to the precision that Vulkan asks. It leaves the direction of rounding
// open, hence one ULP. a, b and c lie within 8 of 0; p is positive; u lies between -1 and 1.
V a = OPERAND(0), b = OPERAND(1), c = OPERAND(2), p = OPERAND(3), u = OPERAND(4);
V whole = V(0);
INT exponent = INT(0);

NEAR(a + b, a + b, 1, 0);
NEAR(a - b, a - b, 1, 0);
NEAR(a * b, a * b, 1, 0);
NEAR(a * T(3), a * 3, 1, 0);
NEAR(a / p, a / p, 2.5, 0);
NEAR(V(1) / p, 1 / p, 2.5, 0);
NEAR(fma(a, b, c), fma(a, b, c), 1, ULP(a * b));
NEAR(a * b + c, a * b + c, 1, ULP(a * b));
NEAR(c + a * T(3), c + a * 3, 1, ULP(a * 3));
NEAR(sqrt(p), sqrt(p), 4.5, 0);
NEAR(inversesqrt(p), (double)(1 / sqrtl(p)), 2, 0);

EXACT(-a, -a);
EXACT(abs(a), fabs(a));
EXACT(sign(a), (a > 0) - (a < 0));
EXACT(floor(a), floor(a));
EXACT(ceil(a), ceil(a));
EXACT(trunc(a), trunc(a));
EXACT(roundEven(a), nearbyint(a));
EXACT(roundEven(floor(a) + V(0.5)), nearbyint(floor(a) + 0.5));
NEAR(round(a), is_tie(a) ? a : round(a), 0, is_tie(a) ? 0.5 : 0);
NEAR(fract(a), a - floor(a), 1, 0);
// The product rounds to 1 or lies just beside it. Fused into fract(), it could give less than 0.
EXACT(COMPARE(fract(p * (V(1) / p)), <, lessThan, V(0)), 0);
EXACT(modf(a, whole), a - trunc(a));
EXACT(whole, trunc(a));
EXACT(frexp(a, exponent), a == 0 ? 0 : ldexp(a, -1 - ilogb(a)));
EXACT(exponent, a == 0 ? 0 : 1 + ilogb(a));
EXACT(ldexp(p, INT(a)), ldexp(p, (int)a));

// mod floors, so its result has the divisor's sign. The quotients here are never whole.
NEAR(mod(floor(a) + T(0.25), V(1.5)), floored_mod(floor(a) + 0.25, 1.5), 0, ULP(16));
NEAR(mod(floor(a) + T(0.25), T(-3)), floored_mod(floor(a) + 0.25, -3), 0, ULP(16));

EXACT(min(a, b), fmin(a, b));
EXACT(max(a, b), fmax(a, b));
EXACT(clamp(a, min(b, c), c), fmin(fmax(a, b), c));
EXACT(clamp(a, T(0), T(1)), fmin(fmax(a, 0), 1));
EXACT(step(a, b), b >= a);
NEAR(mix(a, b, u), a * (1 - u) + b * u, 0, 4 * ULP(16));
EXACT(mix(a, b, COMPARE(u, >, greaterThan, V(0))), u > 0 ? b : a);
NEAR(smoothstep(V(-2), V(2) + p, a), smooth((a + 2) / (4 + p)), 0, 12 * ULP(1));

EXACT(COMPARE(a, ==, equal, b), a == b);
EXACT(COMPARE(a, !=, notEqual, b), a != b);
EXACT(COMPARE(a, <, lessThan, b), a < b);
EXACT(COMPARE(a, <=, lessThanEqual, b), a <= b);
EXACT(COMPARE(a, >, greaterThan, b), a > b);
EXACT(COMPARE(a, >=, greaterThanEqual, b), a >= b);
EXACT(BOOL(a), a != 0);
EXACT(isinf(c * u), 0);
EXACT(isnan(c * u), 0);

EXACT(INT(a), trunc(a));
EXACT(UINT(p), trunc(p));
EXACT(mix(V(UINT(a)), p, COMPARE(a, <, lessThan, V(0))), a < 0 ? p : trunc(a));
NEAR(FLOAT(a), a, 0, BITS == 64 ? wf_ulp(WEFT_TYPE_F32, a) : 0);
NEAR(FLOAT(p) * 0.3, p * 0.3, 1, 3 * wf_ulp(WEFT_TYPE_F32, p * 0.3));
NEAR(p * V(0.1lf), p * 0.1, 3, 0);
