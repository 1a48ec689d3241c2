/* The longer formulas of the ALU tables. They follow the pseudocode in AMD's ISA documents. */
#ifndef HIP_EMULATOR_ISA_ARITHMETIC_H
#define HIP_EMULATOR_ISA_ARITHMETIC_H

#include "isa/numbers.h"

#include <float.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CLAMP(value, low, high) MIN(MAX(value, low), high)
#define MEDIAN(a, b, c) MAX(MIN(a, b), MIN(MAX(a, b), c))

/* A comparison's condition is the set of these outcomes for which it holds. */
enum { LESS = 1, EQUAL = 2, GREATER = 4, UNORDERED = 8 };
#define OUTCOME(a, b) ((a) < (b) ? LESS : (a) == (b) ? EQUAL : (a) > (b) ? GREATER : UNORDERED)

/* ---- Integers ---- */

static inline u32 reverse_bits(u32 x) {
    x = (x & 0x55555555) << 1 | (x >> 1 & 0x55555555);
    x = (x & 0x33333333) << 2 | (x >> 2 & 0x33333333);
    x = (x & 0x0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f);
    return __builtin_bswap32(x);
}

/* These three give -1 where there is no such bit. */
static inline i32 leading_zeros(u64 x, int width) {
    return x ? __builtin_clzll(x) - (64 - width) : -1;
}

static inline i32 leading_signs(i64 x, int width) {
    return leading_zeros((u64)(x < 0 ? ~x : x), width);
}

static inline i32 trailing_zeros(u64 x) {
    return x ? __builtin_ctzll(x) : -1;
}

static inline u32 unsigned_24(u32 x) {
    return x & 0xffffff;
}

static inline i32 signed_24(u32 x) {
    return (i32)(x << 8) >> 8;
}

/* Selectors 0 to 7 pick a byte, 8 to 11 repeat the sign of a 16-bit part, 12 is 0, and 13 on 255.
 */
static inline u32 permute_bytes(u32 high, u32 low, u32 selectors) {
    u32 result = 0;
    for (unsigned shift = 0; shift < 32; shift += 8) {
        u32 selector = selectors >> shift & 0xff;
        u32 byte = (selector & 4 ? high : low) >> (selector & 3) * 8;
        u32 sign = 0 - ((selector & 2 ? high : low) >> ((selector & 1) * 16 + 15) & 1);
        u32 chosen = selector < 8 ? byte : selector < 12 ? sign : selector == 12 ? 0 : 0xff;
        result |= (chosen & 0xff) << shift;
    }
    return result;
}

static inline i32 dot_of_bytes(u32 a, bool a_signed, u32 b, bool b_signed) {
    i32 sum = 0;
    for (unsigned shift = 0; shift < 32; shift += 8) {
        i32 x = a_signed ? (i32)(a << shift) >> 24 : (i32)(a << shift >> 24);
        i32 y = b_signed ? (i32)(b << shift) >> 24 : (i32)(b << shift >> 24);
        sum += x * y;
    }
    return sum;
}

static inline u32 pack(u32 low, u32 high) {
    return (low & 0xffff) | high << 16;
}

/* ---- Floats. A double holds each narrower value exactly, so most serve all three widths. ---- */

/* What a conversion to an integer truncates. */
static inline double saturate(double x, double low, double high) {
    return isnan(x) ? 0 : CLAMP(x, low, high);
}

/* A number wins over a NaN, and -0 is below +0. The product makes a signalling NaN quiet. */
static inline double min_number(double a, double b) {
    double of_equals = double_from_bits(double_bits(a) | double_bits(b));
    return isnan(a) ? (isnan(b) ? a * b : b) : a == b ? of_equals : b < a ? b : a;
}

static inline double max_number(double a, double b) {
    double of_equals = double_from_bits(double_bits(a) & double_bits(b));
    return isnan(a) ? (isnan(b) ? a * b : b) : a == b ? of_equals : b > a ? b : a;
}

static inline double median_number(double a, double b, double c) {
    double low = min_number(a, b);
    return isnan(a) || isnan(b) || isnan(c) ? min_number(low, c)
                                            : max_number(low, min_number(max_number(a, b), c));
}

/* The product is rounded, and subnormals are flushed in every mode. */
static inline float unfused_multiply_add(float a, float b, float c) {
    return flush_float(flush_float(flush_float(a) * flush_float(b)) + flush_float(c));
}

/* `below_one` is the largest such value of the result's type. */
static inline double fraction(double x, double below_one) {
    double rest = x - floor(x);
    return rest > below_one ? below_one : rest;
}

static inline double significand_of(double x) {
    int exponent;
    return frexp(x, &exponent);
}

static inline int exponent_of(double x) {
    int exponent = 0;
    return isfinite(x) && frexp(x, &exponent) != 0 ? exponent : 0;
}

/* The hardware's angles are in whole turns, so its zeros are exact. */
static inline double sine_of_turns(double x) {
    double turn = x - rint(x);
    return x == 0 ? x : sin(2 * M_PI * (fabs(turn) > 0.25 ? copysign(0.5, turn) - turn : turn));
}

static inline double cosine_of_turns(double x) {
    return sin(2 * M_PI * (0.25 - fabs(x - rint(x))));
}

static inline u32 half_toward_zero(float x) {
    u32 nearest = half_bits(x);
    return nearest - (fabsf(half_from_bits(nearest)) > fabsf(x));
}

static inline float dot_of_halves(u32 a, u32 b, float sum, bool flush) {
    double exact = sum;
    for (unsigned shift = 0; shift < 32; shift += 16) {
        float x = half_from_bits(a >> shift), y = half_from_bits(b >> shift);
        exact += flush ? (double)flush_half(x) * flush_half(y) : (double)x * y;
    }
    return (float)exact;
}

/* One of ten bits: signalling NaN, quiet NaN, and then the classes from -infinity to +infinity. */
static inline u32 class_of(u64 bits, unsigned width, unsigned fraction_bits) {
    u64 magnitude = bits & low_bits(width - 1), least_normal = (u64)1 << fraction_bits;
    u64 infinity = low_bits(width - 1) & ~(least_normal - 1);
    u32 rank = (magnitude != 0) + (magnitude >= least_normal) + (magnitude >= infinity);
    u32 of_number = bits >> (width - 1) ? 0x20U >> rank : 0x40U << rank;
    return magnitude <= infinity ? of_number : magnitude & least_normal / 2 ? 2 : 1;
}

/* ---- Division is v_div_scale of both operands, Newton's steps, v_div_fmas and v_div_fixup ---- */

typedef struct division_format {
    int scale;       /* the power of two by which an operand is moved away from the range's ends */
    int largest_gap; /* between the operands' exponents, from which the quotient may overflow */
    int precision;
    double least_normal;
} division_format;

static const division_format single_division = {64, 96, FLT_MANT_DIG, FLT_MIN};
static const division_format double_division = {128, 768, DBL_MANT_DIG, DBL_MIN};

/* The powers of two for the two operands. If they differ, v_div_fmas must scale the quotient. */
typedef struct division_scales {
    int denominator, numerator;
} division_scales;

static inline division_scales scales_of(double denominator, double numerator, division_format f) {
    bool tiny_quotient = fabs(numerator / denominator) < f.least_normal;
    if (exponent_of(numerator) - exponent_of(denominator) >= f.largest_gap) {
        return (division_scales){f.scale, 0};
    }
    if (fabs(denominator) < f.least_normal) {
        return (division_scales){f.scale, f.scale};
    }
    if (fabs(denominator) > 1 / f.least_normal) {
        return (division_scales){-f.scale, tiny_quotient ? 0 : -f.scale};
    }
    if (tiny_quotient) {
        return (division_scales){0, f.scale};
    }
    int both = fabs(numerator) < ldexp(f.least_normal, f.precision) ? f.scale : 0;
    return (division_scales){both, both};
}

/* `x` is one of the two operands. */
static inline double scale_operand(double x, double denominator, double numerator,
                                   division_format format) {
    division_scales scales = scales_of(denominator, numerator, format);
    int scale = x == denominator ? scales.denominator : scales.numerator;
    return denominator == 0 || numerator == 0 ? NAN : scale ? ldexp(x, scale) : x;
}

static inline bool scales_differ(double denominator, double numerator, division_format format) {
    division_scales scales = scales_of(denominator, numerator, format);
    return scales.denominator != scales.numerator;
}

/* The last step, with the scale undone before it is rounded. `c` is the quotient so far: a large
 * one was scaled down, and a small one up. */
static inline long double unscaled_fma(double a, double b, double c, division_format format) {
    return ldexpl((long double)a * b + c, fabs(c) >= 1 ? format.scale : -format.scale);
}

static inline double fix_quotient(double quotient, double denominator, double numerator) {
    double plain = numerator / denominator;
    bool special = !isfinite(denominator) || !isfinite(numerator) || denominator == 0 || plain == 0;
    return special ? plain : copysign(isfinite(quotient) ? quotient : INFINITY, plain);
}

/* The 53 bits of 2/pi that are the `segment`th to matter in reducing the angle `x`. */
double two_over_pi_segment(double x, unsigned segment);

#endif
