/* Calls of OpenCL C's built-in functions, each beside C that gives the right result.
 *
 * GIVEN(T, N, inputs) makes x, y and z, of N components of type T, for the checks up to END. The
 * inputs are SMALL, from -4 to 4, or ANY, with the edges of the type.
 *
 * In CHECK(R, M, ulps, call, reference), `call` gives M values of type R. `reference` is evaluated
 * for each component n, with that component of the operands as x, y and z, and all of them as X, Y
 * and Z. */
/* clang-format off */
enum { THREADS = 128 };

#define NEAR(ulps, call, reference) CHECK(given, WIDTH, ulps, call, reference)
#define EXACT(call, reference) NEAR(0, call, reference)
#define TO(R, M, call, reference) CHECK(R, M, 0, call, reference)

#define INTEGERS(T, U, N) GIVEN(T, N, ANY) \
    TO(U, N, (U##N)(abs(x) + abs_diff(y, z)), (x < 0 ? -x : x) + (y < z ? z - y : y - z)) \
    EXACT(add_sat(x, y) ^ sub_sat(y, x), (integer)saturated(x + y) ^ (integer)saturated(y - x)) \
    EXACT(hadd(x, y) ^ rhadd(x, z), (x + y) >> 1 ^ (x + z + 1) >> 1) \
    EXACT(clamp(x, min(y, z), max(y, z)), fminl(fmaxl(X[n], fminl(Y[n], Z[n])), fmaxl(Y[n], Z[n]))) \
    EXACT(clz(x) - popcount(y), \
          (x ? __builtin_clzll(BITS_OF(x)) + BITS - 64 : BITS) - __builtin_popcountll(BITS_OF(y))) \
    EXACT(rotate(x, y), (((word)BITS_OF(x) << BITS | BITS_OF(x)) << (y & (BITS - 1))) >> BITS) \
    EXACT(mad_hi(x, y, z), ((word)x * (word)y >> BITS) + (word)z) \
    EXACT(mad_sat(x, y, z), saturated(X[n] * Y[n] > 0x1p100L ? (integer)1 << 100 : x * y + z))

#define INTEGER_CHECKS \
    INTEGERS(char, uchar, 1) \
        TO(short, 1, upsample(x, as_uchar(y)), x * 256 + BITS_OF(y)) \
        TO(ulong, 1, convert_ulong_sat_rte(x), saturated(x)) END \
    INTEGERS(ushort, ushort, 2) \
        EXACT(shuffle2(x, y, z), (z & 2 ? Y : X)[z % 2]) \
        EXACT(select(x, y, z), z >> 15 ? y : x) END \
    INTEGERS(int, uint, 1) \
        EXACT(select(x, y, z), z ? y : x) \
        EXACT(mul_hi(x, y), x * y >> 32) \
        EXACT(mad24(x >> 8, y >> 8, z), (x >> 8) * (y >> 8) + z) \
        TO(long, 1, upsample(x, as_uint(y)), x * 0x100000000 + BITS_OF(y)) END \
    INTEGERS(uint, uint, 1) \
        EXACT(mul24(x >> 8, y >> 8), (x >> 8) * (y >> 8)) \
        TO(int, 1, convert_int_sat(x), saturated(x)) END \
    INTEGERS(long, ulong, 1) \
        TO(short, 1, convert_short(x), x) END \
    INTEGERS(ulong, ulong, 1) \
        TO(char, 1, convert_char_sat(x), saturated(x)) END \
    GIVEN(short, 3, ANY) \
        EXACT(bitselect(x, y, z), (x & ~z) | (y & z)) \
        TO(uchar, 3, convert_uchar3_sat(x), saturated(x)) \
        TO(int, 1, any(x) + 2 * all(y), \
           (X[0] < 0 || X[1] < 0 || X[2] < 0) + 2 * (Y[0] < 0 && Y[1] < 0 && Y[2] < 0)) END \
    GIVEN(uchar, 16, ANY) \
        TO(uchar, 2, shuffle(max(x, (uchar)100), y.s01), fmaxl(X[y % 16], 100)) END

#define ROUNDINGS(R, name) \
    TO(R, 1, name##_rte(x), rounded(x, rintl)) \
    TO(R, 1, name##_rtz(x), rounded(x, truncl)) \
    TO(R, 1, name##_rtp(x), rounded(x, ceill)) \
    TO(R, 1, name##_rtn(x), rounded(x, floorl))

/* I is the type of a comparison's result, in which true is 1 for scalars and -1 for vectors. */
#define BIT(I, n, condition) ((I)(1 << (n)) * (condition))
#define RELATIONS(I, N) \
    TO(I, N, isequal(x, y) + BIT(I, 1, isnotequal(x, z)) + BIT(I, 2, islessgreater(y, z)) + \
             BIT(I, 3, isless(x, y)) + BIT(I, 4, islessequal(x, y)) + BIT(I, 5, isgreater(x, z)) + \
             BIT(I, 6, isgreaterequal(x, z)) + BIT(I, 7, isordered(x, y)) + \
             BIT(I, 8, isunordered(x, z)) + BIT(I, 9, isnan(y)) + BIT(I, 10, signbit(z)) + \
             BIT(I, 11, isfinite(x)) + BIT(I, 12, isinf(y)) + BIT(I, 13, isnormal(z)), \
       ((N) > 1 ? -1 : 1) * ((x == y) | (x != z) << 1 | (y < z || y > z) << 2 | (x < y) << 3 | \
             (x <= y) << 4 | (x > z) << 5 | (x >= z) << 6 | !isunordered(x, y) << 7 | \
             isunordered(x, z) << 8 | !!isnan(y) << 9 | !!signbit(z) << 10 | !!isfinite(x) << 11 | \
             !!isinf(y) << 12 | !!isnormal(z) << 13))

#define CROSS(a, b) (floorl(X[(n + (a)) % 3]) * floorl(Y[(n + (b)) % 3]))
#define REALS(T, I) \
    GIVEN(T, 2, ANY) \
        RELATIONS(I, 2) END \
    GIVEN(T, 3, SMALL) \
        EXACT(cross(floor(x), floor(y)) + 64, CROSS(1, 2) - CROSS(2, 1) + 64) \
        NEAR(8, normalize(x), x / hypotl(X[0], hypotl(X[1], X[2]))) \
        CHECK(T, 1, 4, dot(x, x), X[0] * X[0] + X[1] * X[1] + X[2] * X[2]) \
        CHECK(T, 1, 6, distance(x.xy, y.xy), hypotl(X[0] - Y[0], X[1] - Y[1])) END \
    GIVEN(T, 1, SMALL) \
        EXACT(999 + ceil(x) + 9 * trunc(y) + 81 * step(y, z), 999 + ceil(x) + 9 * trunc(y) + 81 * (z >= y)) \
        EXACT(copysign(fmin(x, y), fmax(y, z)), copysign(fmin(x, y), fmax(y, z))) \
        EXACT(minmag(x, y), fabs(x) < fabs(y) ? x : fabs(y) < fabs(x) ? y : fmin(x, y)) \
        EXACT(maxmag(x, y), fabs(x) > fabs(y) ? x : fabs(y) > fabs(x) ? y : fmax(x, y)) \
        EXACT(clamp(x, min(y, (T)0), max(z, (T)1)), fmin(fmax(x, fmin(y, 0)), fmax(z, 1))) \
        NEAR(3, fma(x, x, mad(y, y, (T)1)), x * x + y * y + 1) \
        NEAR(3, sqrt(fabs(x)), sqrt(fabs(x))) \
        NEAR(1, fract(x, &y), x - floor(x)) \
        NEAR(2, degrees(x), x * 180 / M_PI) \
        NEAR(2, radians(x), x * M_PI / 180) \
        NEAR(4, mix(x + 16, y + 16, (T)0.25), 16 + 0.75 * x + 0.25 * y) \
        NEAR(8, smoothstep((T)0, (T)2, x), x < 0 ? 0 : x > 2 ? 1 : x * x / 4 * (3 - x)) END \
    GIVEN(T, 1, ANY) \
        EXACT(sign(x), isnan(x) ? 0 : x == 0 ? x : copysign(1, x)) \
        EXACT(rint(x), rint(x)) \
        EXACT((fract(x, &y), y), floor(x))

#define FLOAT_CHECKS \
    REALS(float, int) \
        RELATIONS(int, 1) \
        EXACT(bitselect(x, y, -0.0f), copysign(x, y)) \
        ROUNDINGS(int, convert_int_sat) \
        TO(ulong, 1, convert_ulong_sat(x), rounded(x, truncl)) END \
    GIVEN(float, 2, SMALL) \
        CHECK(float, 1, 4, length(x * 0x1p100f), hypotl(X[0], X[1]) * 0x1p100) \
        CHECK(float, 1, 4, length(x * 0x1p-100f), hypotl(X[0], X[1]) * 0x1p-100) \
        CHECK(float, 1, 8192, fast_distance(x, y), hypotl(X[0] - Y[0], X[1] - Y[1])) \
        NEAR(8192, fast_normalize(x), x / hypotl(X[0], X[1])) \
        TO(short, 2, convert_short2_rtn(x), floor(x)) END \
    GIVEN(int, 1, ANY) \
        ROUNDINGS(float, convert_float) END \
    GIVEN(ulong, 1, ANY) \
        ROUNDINGS(float, convert_float) END

#define DOUBLE_CHECKS \
    REALS(double, long) \
        ROUNDINGS(long, convert_long_sat) \
        ROUNDINGS(float, convert_float) END \
    GIVEN(long, 1, ANY) \
        ROUNDINGS(double, convert_double) END

#define HALF_CHECKS \
    REALS(half, short) \
        ROUNDINGS(uchar, convert_uchar_sat) END \
    GIVEN(float, 1, ANY) \
        ROUNDINGS(half, convert_half) END \
    GIVEN(int, 1, ANY) \
        ROUNDINGS(half, convert_half) END

#define END }

#ifdef __OPENCL_VERSION__
#define TYPES(T, Bits) typedef T T##1; typedef Bits T##_bits;
TYPES(char, uchar) TYPES(uchar, uchar) TYPES(short, ushort) TYPES(ushort, ushort)
TYPES(int, uint) TYPES(uint, uint) TYPES(long, ulong) TYPES(ulong, ulong) TYPES(float, uint)

/* Each scalar has a row of `in` or `out`, with a column for each work-item. */
#define GIVEN(T, N, inputs) { \
    enum { WIDTH = N }; \
    typedef T##N givenWIDTH; \
    typedef T##_bits given_bits; \
    union { givenWIDTH whole; given_bits parts[N]; } operands[3]; \
    for (int n = 0; n < 3 * N; n++, in += THREADS) operands[n / N].parts[n % N] = (given_bits)*in;
#define CHECK(R, M, ulps, call, reference) { \
    givenWIDTH x = operands[0].whole, y = operands[1].whole, z = operands[2].whole; \
    union { R##M whole; R##_bits parts[M]; } result = {call}; \
    for (int n = 0; n < M; n++, out += THREADS) *out = result.parts[n]; \
}
#define KERNEL(checks) \
    kernel void builtins(global ulong *out, global const ulong *in) { \
        out += get_global_id(0); \
        in += get_global_id(0); \
        checks \
    }
#endif
