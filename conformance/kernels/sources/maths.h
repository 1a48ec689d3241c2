/* The functions that the cases of conformance/cases/sources/maths.c check, as rows of
 *
 *     ROW(name, value, exact value, ulps in float, ulps in double, kind of arguments, limit)
 *
 * The arguments are x, y, z and n, which is y as an integer. Most are from -limit to limit. */
#ifndef WEFT_CONFORMANCE_MATHS_H
#define WEFT_CONFORMANCE_MATHS_H

/* clang-format off */

/* With CUDA's bounds. Those of OpenCL C are never tighter, but for rsqrt. */
#define CUDA_FUNCTIONS(ROW) \
    ROW(exp, exp(x), expl(x), 2, 1, EXPONENT, 1) \
    ROW(exp2, exp2(x), exp2l(x), 2, 1, EXPONENT, 1.45) \
    ROW(exp10, F(exp10)(x), powl(10, x), 2, 1, EXPONENT, 0.44) \
    ROW(expm1, expm1(x), expm1l(x), 1, 1, EXPONENT, 1) \
    ROW(log, log(x), logl(x), 1, 1, POSITIVE, 4) \
    ROW(log2, log2(x), log2l(x), 1, 1, POSITIVE, 4) \
    ROW(log10, log10(x), log10l(x), 2, 1, POSITIVE, 4) \
    ROW(log1p, log1p(x), log1pl(x), 1, 1, ANY, 2) \
    ROW(pow, pow(x, y), powl(x, y), 4, 2, POWER, 4) \
    ROW(sinh, sinh(x), sinhl(x), 3, 2, EXPONENT, 1) \
    ROW(cosh, cosh(x), coshl(x), 2, 1, EXPONENT, 1) \
    ROW(tanh, tanh(x), tanhl(x), 2, 1, ANY, 4) \
    ROW(asinh, asinh(x), asinhl(x), 3, 3, ANY, 4) \
    ROW(acosh, acosh(x), acoshl(x), 4, 3, POSITIVE, 4) \
    ROW(atanh, atanh(x), atanhl(x), 3, 2, ANY, 1) \
    ROW(sin, sin(x), sinl(x), 2, 2, ANGLE, 8) \
    ROW(cos, cos(x), cosl(x), 2, 2, ANGLE, 8) \
    ROW(tan, tan(x), tanl(x), 4, 2, ANGLE, 8) \
    ROW(sinpi, F(sinpi)(x), sine_of_half_turns(x), 1, 2, ANY, 4) \
    ROW(cospi, F(cospi)(x), cosine_of_half_turns(x), 1, 2, ANY, 4) \
    ROW(asin, asin(x), asinl(x), 2, 2, ANY, 1) \
    ROW(acos, acos(x), acosl(x), 2, 2, ANY, 1) \
    ROW(atan, atan(x), atanl(x), 2, 2, ANY, 4) \
    ROW(atan2, atan2(x, y), atan2l(x, y), 3, 2, ANY, 4) \
    ROW(erf, erf(x), erfl(x), 2, 2, ANY, 4) \
    ROW(erfc, erfc(x), erfcl(x), 4, 5, ANY, 28) \
    ROW(erfcx, F(erfcx)(x), scaled_erfc(x), 4, 4, ANY, 28) \
    ROW(erfinv, F(erfinv)(x), inverse_erf(x, 1 - fabsl(x)), 2, 5, ANY, 1) \
    ROW(erfcinv, F(erfcinv)(x), inverse_erf(1 - x, fminl(x, 2 - x)), 4, 6, POSITIVE, 2) \
    ROW(normcdf, F(normcdf)(x), erfcl(-x / sqrtl(2)) / 2, 5, 5, ANY, 16) \
    ROW(normcdfinv, F(normcdfinv)(x), sqrtl(2) * inverse_erf(2 * x - 1, 2 * fminl(x, 1 - x)), 5, 8, POSITIVE, 1) \
    ROW(lgamma, lgamma(x), lgammal(x), 6, 4, GAMMA, 40) \
    ROW(tgamma, tgamma(x), tgammal(x), 5, 10, EXPONENT, 0.36) \
    ROW(rsqrt, F(rsqrt)(x), 1 / sqrtl(x), 2, 1, POSITIVE, 4) \
    ROW(cbrt, cbrt(x), cbrtl(x), 1, 1, ANY, 8) \
    ROW(rcbrt, F(rcbrt)(x), 1 / cbrtl(x), 1, 1, ANY, 8) \
    ROW(hypot, hypot(x, y), hypotl(x, y), 3, 2, ANY, 4) \
    ROW(rhypot, F(rhypot)(x, y), 1 / hypotl(x, y), 2, 1, ANY, 4) \
    ROW(norm3d, F(norm3d)(x, y, z), hypotl(hypotl(x, y), z), 3, 2, ANY, 4) \
    ROW(fmod, fmod(x, y), fmodl(x, y), 0, 0, ANY, 4) \
    ROW(remainder, remainder(x, y), remainderl(x, y), 0, 0, ANY, 4) \
    ROW(round, round(x), roundl(x), 0, 0, ANY, 4) \
    ROW(ldexp, ldexp(x, n), ldexpl(x, (int)y), 0, 0, WHOLE_Y, 4) \
    ROW(logb, logb(x), logbl(x), 0, 0, ANY, 4) \
    ROW(nextafter, nextafter(x, y), IN_TYPE(nextafter, x, y), 0, 0, ANY, 4) \
    ROW(divide, x / y, rounded(FE_TONEAREST, '/', a), 0, 0, QUOTIENT, 4) \
    ROW(sqrt, sqrt(x), rounded(FE_TONEAREST, 'r', a), 0, 0, ROOT, 4) \
    ROW(fma, fma(x, y, z), rounded(FE_TONEAREST, 'f', a), 0, 0, CANCELLING, 4) \
    ROW(add_rd, INTRINSIC(add_rd)(x, y), rounded(FE_DOWNWARD, '+', a), 0, 0, ORDINARY, 4) \
    ROW(mul_rz, INTRINSIC(mul_rz)(x, y), rounded(FE_TOWARDZERO, '*', a), 0, 0, ANY, 4) \
    ROW(div_rz, INTRINSIC(div_rz)(x, y), rounded(FE_TOWARDZERO, '/', a), 0, 0, ANY, 4) \
    ROW(sqrt_ru, INTRINSIC(sqrt_ru)(x), rounded(FE_UPWARD, 'r', a), 0, 0, ROOT, 4) \
    ROW(fma_ru, FMA_RU(x, y, z), rounded(FE_UPWARD, 'f', a), 0, 0, CANCELLING, 4)

/* A row in a kernel. Each row has `count` triples of arguments, and a result for each. */
#define EVALUATE(name, value, exact, in_float, in_double, kind, limit) { \
        REAL x = arguments[3 * at], y = arguments[3 * at + 1], z = arguments[3 * at + 2]; \
        int n = int(y); \
        results[at] = value; \
        at += count; \
    }

/* clang-format on */

#endif
