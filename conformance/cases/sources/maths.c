/* The maths library's bounds and special values, against the host's functions of long doubles. */
#include "conformance/cases/sources/support.h"

#include "conformance/kernels/language/maths.glsl"
#include "conformance/kernels/sources/maths.h"

#include <fenv.h>
#include <math.h>
#include <string.h>

#ifndef WF_MATHS_SAMPLES /* for each function; docs/maths.md has a sweep with more */
#define WF_MATHS_SAMPLES 384
#endif
#define GROUP_SIZE 32
#define PI 3.141592653589793238462643383279502884L

typedef struct arguments {
    weft_type type;
    long double x, y, z;
} arguments;

/* ---- Exact values that C's library lacks ---- */

static long double sine_of_half_turns(long double x) {
    long double whole = rintl(x), sine = sinl(PI * (x - whole));
    return sine == 0 ? copysignl(0, x) : fmodl(whole, 2) == 0 ? sine : -sine;
}

static long double cosine_of_half_turns(long double x) {
    long double cosine = sine_of_half_turns(0.5L - fabsl(remainderl(x, 2)));
    return cosine == 0 ? 0 : cosine;
}

static long double scaled_erfc(long double x) {
    if (x > 100) {
        long double t = 0.5L / x / x;
        return (1 - t * (1 - 3 * t * (1 - 5 * t * (1 - 7 * t)))) / (x * sqrtl(PI));
    }
    return x < -100 ? INFINITY : erfcl(x) * expl(x * x) * (1 + fmal(x, x, -(x * x)));
}

/* Newton's method. `gap` is 1 - |x|. */
static long double inverse_erf(long double x, long double gap) {
    long double z = sqrtl(-logl(gap));
    z = gap > 0.5L ? fabsl(x) : z;
    for (int step = 0; step < 8 && gap > 0; step++) {
        long double error = gap > 0.5L ? fabsl(x) - erfl(z) : logl(erfcl(z) / gap) * erfcl(z);
        z += error * expl(z * z) * sqrtl(PI) / 2;
    }
    return copysignl(z, x);
}

static long double nth_root(long double x, long double n) {
    bool odd = fmodl(n, 2) != 0;
    long double size = powl(fabsl(x), 1 / n);
    return n == 0 || (x < 0 && !odd) ? NAN : odd ? copysignl(size, x) : size;
}

#define IN_TYPE(name, x, y)                                                                        \
    (a.type == WEFT_TYPE_F32 ? name##f((float)(x), (float)(y)) : name((double)(x), (double)(y)))

#define OPERATE(T, F)                                                                              \
    volatile T x = (T)a.x, y = (T)a.y, z = (T)a.z;                                                 \
    result = op == '+'   ? x + y                                                                   \
             : op == '*' ? x * y                                                                   \
             : op == '/' ? x / y                                                                   \
             : op == 'r' ? sqrt##F(x)                                                              \
                         : fma##F(x, y, z)

/* One of IEEE 754's operations, in the arguments' own type. */
static long double rounded(int mode, char op, arguments a) {
    volatile long double result;
    (void)fesetround(mode);
    if (a.type == WEFT_TYPE_F32) {
        OPERATE(float, f);
    } else {
        OPERATE(double, );
    }
    (void)fesetround(FE_TONEAREST);
    return result;
}

/* ---- The tables ---- */

typedef enum kind {
    ANY,
    POSITIVE,
    ORDINARY,   /* far from overflow and underflow, unless special */
    CANCELLING, /* the same, and z is often near -x y */
    EXPONENT,   /* the limit is in units of the range of exp() */
    POWER,      /* x^y covers the range */
    WHOLE_Y,
    ANGLE,    /* often near a multiple of pi / 2 */
    GAMMA,    /* not among the zeros of lgamma(), where no relative error is promised */
    QUOTIENT, /* x / y is often almost halfway between two numbers */
    ROOT,     /* and so is sqrt(x) */
} kind;

typedef struct row {
    const char *name;
    long double (*exact)(arguments a, long double x, long double y, long double z);
    int ulps[2];
    kind kind;
    double limit;
} row;

#define DEFINE(name, value, exact, in_float, in_double, kind, limit)                               \
    static long double exact_##name(arguments a, long double x, long double y, long double z) {    \
        (void)a, (void)x, (void)y, (void)z;                                                        \
        return exact;                                                                              \
    }
#define LIST(name, value, exact, in_float, in_double, kind, limit)                                 \
    {#name, exact_##name, {in_float, in_double}, kind, limit},

CUDA_FUNCTIONS(DEFINE)
GLSL_FUNCTIONS(DEFINE)
static const row cuda_rows[] = {CUDA_FUNCTIONS(LIST){0}}, glsl_rows[] = {GLSL_FUNCTIONS(LIST){0}};

/* ---- Arguments ---- */

static int digits_of(weft_type type) {
    return type == WEFT_TYPE_F32 ? 24 : 53;
}

static int range_of(weft_type type) {
    return type == WEFT_TYPE_F32 ? 128 : 1024;
}

static long double nearest(weft_type type, long double x) {
    return type == WEFT_TYPE_F32 ? (float)x : (double)x;
}

static long double fraction(wf_test *t) {
    long double high = wf_random(t);
    return ldexpl(high + ldexpl(wf_random(t), -32), -32);
}

/* From -limit to limit, or of any size, or small, or near 1. */
static long double draw(wf_test *t, weft_type type, double limit, int range) {
    long double unit = 2 * fraction(t) - 1;
    int lost = (int)wf_random_below(t, (uint32_t)digits_of(type));
    switch (wf_random_below(t, 8)) {
    case 0:
    case 1:
        return ldexpl(unit, range - (int)wf_random_below(t, 2 * (uint32_t)range) - lost);
    case 2:
        return ldexpl(unit, -lost);
    case 3:
        return 1 + ldexpl(unit, -lost);
    case 4:
        return 2 * unit;
    default:
        return limit * unit;
    }
}

/* An odd number of `digits` bits, and the inverse of one modulo 2^64. */
static uint64_t odd_number(wf_test *t, int digits) {
    return (uint64_t)ldexpl(1 + fraction(t), digits - 1) | 1;
}

static uint64_t inverse_of(uint64_t odd) {
    uint64_t inverse = odd;
    for (int step = 0; step < 5; step++) {
        inverse *= 2 - odd * inverse;
    }
    return inverse;
}

/* An x for which x / y is as near as can be to halfway: y m is 1 from a multiple of 2^(digits + 1).
 */
static long double hard_dividend(uint64_t y, int digits) {
    uint64_t m = inverse_of(y) % (2ULL << digits);
    m = m >> digits ? m : (2ULL << digits) - m;
    return rintl(ldexpl((long double)y * m, -digits - 1));
}

/* The same for a root: m^2 is `offset` from such a multiple, for an offset of 1 modulo 8. */
static long double hard_square(int64_t offset, int digits) {
    uint64_t m = 1;
    for (int bit = 3; bit <= digits + 1; bit++) {
        m += (m * m - (uint64_t)offset) >> bit & 1 ? 1ULL << (bit - 1) : 0;
    }
    m = (2ULL << digits) - m % (1ULL << digits);
    return (long double)m * m;
}

static arguments random_arguments(wf_test *t, weft_type type, const row *r) {
    int digits = digits_of(type), range = range_of(type);
    double span = (range + digits) * M_LN2, limit = r->limit * (r->kind == EXPONENT ? span : 1);
    range /= r->kind == ORDINARY || r->kind == CANCELLING ? 8 : 1;
    arguments a = {.type = type};
    a.x = nearest(type, draw(t, type, limit, range));
    a.y = nearest(type, draw(t, type, limit, range));
    a.z = draw(t, type, limit, range);
    bool hard = wf_random_below(t, 2);
    int exponent = range - digits - (int)wf_random_below(t, 2 * (uint32_t)range);
    if (r->kind == POSITIVE || r->kind == ROOT) {
        a.x = r->kind == ROOT && hard
                  ? ldexpl(hard_square(8 * (int64_t)wf_random_below(t, 8) - 31, digits),
                           (exponent - digits) & ~1)
                  : fabsl(a.x);
    } else if (r->kind == CANCELLING && hard) {
        a.z = -a.x * a.y * (1 + ldexpl(a.z, -digits / 2));
    } else if (r->kind == POWER) {
        a.y = hard ? span * (2 * fraction(t) - 1) / logl(fabsl(a.x)) : a.y;
        a.y = a.x < 0 ? rintl(a.y) : a.y;
    } else if (r->kind == ANGLE && hard) {
        a.x = PI / 2 * (wf_random(t) >> wf_random_below(t, 32));
    } else if (r->kind == QUOTIENT && hard) {
        uint64_t y = odd_number(t, digits);
        a.x = ldexpl(hard_dividend(y, digits), exponent);
        a.y = ldexpl(y, exponent / (1 + (int)wf_random_below(t, 4)));
    } else if (r->kind == WHOLE_Y) {
        a.y = rintl(ldexpl(2 * fraction(t) - 1, (int)wf_random_below(t, 12)));
    } else if (r->kind == GAMMA && a.x > (digits == 24 ? -10.001 : -23.001) && a.x < -2.26) {
        a.x = -a.x;
    }
    return a;
}

/* The first samples are each pair of special values. The rest are random. */
static arguments sample(wf_test *t, weft_type type, const row *r, size_t n) {
    const long double under_one = 1 - ldexpl(1, -digits_of(type));
    const long double special[] = {0, -0.0, 1, -1, 2, -3, 0.5, under_one, INFINITY, -INFINITY, NAN};
    const size_t count = WF_LENGTH(special);
    if (n >= count * count) {
        return random_arguments(t, type, r);
    }
    arguments a = {type, special[n % count], special[n / count], special[(n + n / count) % count]};
    a.y = r->kind == WHOLE_Y ? (long double)n / count - 5 : a.y;
    a.y = r->kind == WHOLE_Y ? floorl(a.y) : a.y;
    return a;
}

/* ---- Checking ---- */

static bool is_subnormal(weft_type type, long double x) {
    return x != 0 && fabsl(x) < ldexpl(1, 2 - range_of(type));
}

/* The distance from the exact value in ulps, or infinity for a wrong NaN or zero. */
static double error_of(weft_type type, long double got, long double exact) {
    long double want = nearest(type, exact), overflow = ldexpl(1, range_of(type));
    if (isnan(want) || isnan(got)) {
        return isnan(want) && isnan(got) ? 0 : INFINITY;
    }
    if (exact == 0 || isinf(exact) || (isinf(want) && got == want)) {
        return got == want && !signbit(got) == !signbit(want) ? 0 : INFINITY;
    }
    got = isinf(got) ? copysignl(overflow, got) : got;
    return (double)(fabsl(got - exact) / wf_ulp(type, (double)fminl(fabsl(exact), 0x1p1023L)));
}

static void check_row(wf_test *t, weft_type type, const row *r, const void *given, const void *got,
                      size_t first) {
    /* Shader APIs may flush subnormal numbers to zero. */
    weft_language native = t->info->native_language;
    bool may_flush = native != WEFT_LANGUAGE_CUDA && native != WEFT_LANGUAGE_HIP &&
                     native != WEFT_LANGUAGE_OPENCL;
    int bound = r->ulps[type == WEFT_TYPE_F64];
    for (size_t at = first; at < first + WF_MATHS_SAMPLES; at++) {
        const arguments a = {type, wf_load_real(type, given, 3 * at),
                             wf_load_real(type, given, 3 * at + 1),
                             wf_load_real(type, given, 3 * at + 2)};
        long double result = wf_load_real(type, got, at), exact = r->exact(a, a.x, a.y, a.z);
        if (may_flush && (is_subnormal(type, a.x) || is_subnormal(type, a.y) ||
                          is_subnormal(type, a.z) || is_subnormal(type, exact))) {
            continue;
        }
        /* A bound counts from the correctly rounded result, as CUDA's do. */
        double error = error_of(type, result, exact);
        if (bound ? error > bound + 0.5 : error_of(type, result, nearest(type, exact)) != 0) {
            wf_test_fail(t, "%s of %a, %a, %a is %a, and %.2f ulp from %a; its bound is %d",
                         r->name, (double)a.x, (double)a.y, (double)a.z, (double)result, error,
                         (double)exact, bound);
        }
    }
}

static void check_rows(wf_test *t, weft_kernel *kernel, weft_type type, const row *rows) {
    size_t count = 0, size = weft_type_size(type);
    while (rows[count / WF_MATHS_SAMPLES].name) {
        count += WF_MATHS_SAMPLES;
    }
    void *given = wf_scratch(t, 3 * count * size);
    for (size_t at = 0; at < count; at++) {
        arguments a = sample(t, type, &rows[at / WF_MATHS_SAMPLES], at % WF_MATHS_SAMPLES);
        wf_store_real(type, given, 3 * at, (double)a.x);
        wf_store_real(type, given, 3 * at + 1, (double)a.y);
        wf_store_real(type, given, 3 * at + 2, (double)a.z);
    }
    weft_view results = wf_output(t, count * size), inputs = wf_input(t, given, 3 * count * size);
    if (rows == glsl_rows) {
        WF_RUN(t, kernel, WF_MATHS_SAMPLES / GROUP_SIZE, results, inputs);
    } else {
        WF_CALL(t, kernel, weft_grid1(WF_MATHS_SAMPLES / GROUP_SIZE), WF_POINTER(results),
                WF_POINTER(inputs), WF_VALUE(int, WF_MATHS_SAMPLES));
    }
    const void *got = wf_fetch(t, results);
    for (size_t at = 0; at < count; at += WF_MATHS_SAMPLES) {
        check_row(t, type, &rows[at / WF_MATHS_SAMPLES], given, got, at);
    }
}

static void check_cuda(wf_test *t, weft_type type, const char *file) {
    WF_EACH_BUILD(kernel, t, file, .group_size = {GROUP_SIZE}) {
        check_rows(t, kernel, type, cuda_rows);
    }
}

static void check_glsl(wf_test *t, weft_type type, const char *file) {
    weft_kernel_options options = wf_kernel_options(t, file);
    options.strict_math = true;
    check_rows(t, wf_kernel_from(t, &options), type, glsl_rows);
}

static void cuda_float(wf_test *t) {
    check_cuda(t, WEFT_TYPE_F32, "maths_float.cu");
}

static void cuda_double(wf_test *t) {
    check_cuda(t, WEFT_TYPE_F64, "maths_double.cu");
}

static void glsl_float(wf_test *t) {
    check_glsl(t, WEFT_TYPE_F32, "language/maths.comp REAL=float");
}

static void glsl_double(wf_test *t) {
    check_glsl(t, WEFT_TYPE_F64, "language/maths.comp REAL=double");
}

/* What hlsl/doubles.hlsl computes. Seven digits, as in a float, are far outside the tolerance. */
static void hlsl_double(wf_test *t) {
    enum { THREADS = 64, COLUMNS = 54 };
    weft_kernel *kernel = wf_kernel(t, "hlsl/doubles.hlsl");
    if (strstr(weft_last_warnings(), "DXC")) {
        wf_test_skip(t, "DXC computes these intrinsics in floats, and warns of that");
    }
    double *want = wf_scratch(t, sizeof *want * THREADS * COLUMNS);
    double *given = wf_scratch(t, sizeof *given * THREADS * COLUMNS);
    for (size_t id = 0; id < THREADS; id++) {
        double x = given[id * COLUMNS] = wf_random_real(t, -3, 3);
        double y = given[id * COLUMNS + 1] = wf_random_real(t, 0.1, 5);
        double length = sqrt(x * x + y * y + x * y * x * y), degree = (double)(PI / 180);
        int exponent = 0;
        double significand = frexp(y, &exponent), whole = trunc(1e3 * x);
        // clang-format off
        const double results[COLUMNS] = {
            x, y, acos(x / 4), asin(x / 4), atan(x), atan2(y, x), cos(1e6 * x), sin(1e6 * x), tan(x),
            cosh(x), sinh(x), tanh(x), exp(x) * 3, exp2(x * y), log(y), log2(y), log10(y), pow(y, x),
            pow(x * y, 3), pow(2, y), sqrt(y), 1 / sqrt(y), ceil(1e9 * x), floor(1e9 * x),
            trunc(1e9 * x), rint(1e9 * x), y - floor(y), length, hypot(x - y, y - x * y), y / length,
            x * degree, x / degree, x * exp2(y), sin(x), cos(x), 1, 1.0 / 3, exp(1), (double)id + 7, 0,
            x + (y - x) / 4, 1 + x * (y - 1), y * y / 25 * (3 - 0.4 * y), y, -y, x * y / 20, -x * y,
            x - whole / 1e3, whole, significand, exponent, y, 4.5, (double)id};
        // clang-format on
        memcpy(want + id * COLUMNS, results, sizeof results);
    }
    weft_view rows = wf_input(t, given, sizeof *given * THREADS * COLUMNS);
    WF_RUN(t, kernel, 1, rows);
    wf_expect_near(t, "results", WEFT_TYPE_F64, rows, want,
                   (wf_tolerance){.absolute = 1e-14, .ulps = 8});
}

const wf_case wf_maths_cases[] = {
    WF_CASE(cuda_float),
    WF_CASE(cuda_double, .needs = WEFT_FEATURE_FLOAT64),
    WF_CASE(glsl_float),
    WF_CASE(glsl_double, .needs = WEFT_FEATURE_FLOAT64),
    WF_CASE(hlsl_double, .needs = WEFT_FEATURE_FLOAT64),
    {0},
};
