// GLSL.std.450's transcendental functions, with the bounds that Vulkan gives for 32 and for 16
// bits. Where it derives a bound from a formula, the bound here follows that formula's steps.
V a = OPERAND(0), b = OPERAND(1), p = OPERAND(3), u = OPERAND(4);

NEAR(radians(a), a * M_PI / 180, 3, 0);
NEAR(degrees(a), a * 180 / M_PI, 3, 0);
NEAR(sin(a * T(0.25)), sin(a / 4), 0, SINE_ERROR);
NEAR(cos(a * T(0.25)), cos(a / 4), 0, SINE_ERROR);
NEAR(tan(u), tan(u), 2.5, SINE_ERROR * (1 + fabs(tan(u))) / (cos(u) - SINE_ERROR));
NEAR(asin(u), asin(u), ARC_ULPS + 6, 2 * ULP(1) / sqrt(1 - u * u));
NEAR(acos(u), acos(u), ARC_ULPS + 6, 2 * ULP(1) / sqrt(1 - u * u));
NEAR(atan(a), atan(a), ARC_ULPS, 0);
NEAR(atan(u, p), atan2(u, p), ARC_ULPS, 0);
NEAR(atan(p, b), atan2(p, b), ARC_ULPS, 0);
NEAR(atan(-p, b), atan2(-p, b), ARC_ULPS, 0);

NEAR(exp(a), exp(a), EXP_ULPS(a), 0);
NEAR(exp2(a), exp2(a), EXP_ULPS(a), 0);
NEAR(log(p), log(p), 0, LOG_ERROR(log, p));
NEAR(log2(p), log2(p), 0, LOG_ERROR(log2, p));
NEAR(pow(p, u), pow(p, u), EXP_ULPS(u * log2(p)), pow(p, u) * (LOG_ERROR(log2, p) + ULP(log2(p))));

NEAR(sinh(a), sinh(a), 1, EXP_ULPS(a) * ULP(1) * cosh(a));
NEAR(cosh(a), cosh(a), 1, EXP_ULPS(a) * ULP(1) * cosh(a));
NEAR(tanh(a), tanh(a), 4.5, 2 * EXP_ULPS(a) * ULP(1));
NEAR(asinh(p), asinh(p), 0, LOG_ERROR(log, exp(asinh(p))) + 7 * ULP(1));
NEAR(asinh(u), asinh(u), 0, LOG_ERROR(log, exp(asinh(u))) + 20 * ULP(1));
NEAR(acosh(p + T(2)), acosh(p + 2), 0, LOG_ERROR(log, 2 * p + 4) + 8 * ULP(1));
NEAR(atanh(u), atanh(u), 0, LOG_ERROR(log, (1 + u) / (1 - u)) + 5 * ULP(1));
