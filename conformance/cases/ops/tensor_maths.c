/* Expressions with C's maths, with complex numbers, and with integers of every width. */
#include "conformance/cases/ops/layouts.h"

#include <math.h>

enum { COUNT = 64 };

/* A kernel is compiled for each expression, so one takes several functions, by an index. */
static weft_tensor select_among(wf_test *t, weft_type type, const char *const *expressions,
                                size_t count, weft_tensor x, weft_tensor y) {
    const char *text = expressions[0];
    for (size_t i = 1; i < count; i++) {
        text = wf_text(t, "i == %zu ? %s : %s", i, expressions[i], text);
    }
    const weft_tensor out = wf_arranged(t, type, WF_DENSE, NULL, WEFT_SHAPE(count, x.shape[0]));
    const weft_tensor_operand operands[] = {weft_tensor_input("x", x), weft_tensor_input("y", y),
                                            weft_tensor_index("i", 0)};
    WF_OK(t, weft_tensor_map(t->queue, &out, 1, text, operands, 3));
    return out;
}

/* ---- Real numbers ---- */

#define sinpi(x) sin(M_PI *(x))
#define cospi(x) cos(M_PI *(x))
/* clang-format off */
#define REAL_FUNCTIONS(X) \
    X(tan(x)) X(asin(x)) X(acos(x)) X(atan(y)) X(atan2(y, -x)) X(sinh(y)) X(cosh(y)) X(asinh(y)) \
    X(acosh(x + 2)) X(atanh(x)) X(sinpi(x / 2)) X(cospi(x / 4)) X(exp2(y)) X(expm1(x)) X(log2(x)) \
    X(log10(x)) X(log1p(x)) X(logb(y)) X(cbrt(y)) X(hypot(x, y)) X(erfc(y)) X(tgamma(x)) \
    X(lgamma(x / 2)) X(fmod(y, x)) X(remainder(y, x)) X(copysign(x, y)) X(fmin(x, y)) X(fmax(x, y)) \
    X(fdim(y, x)) X(fma(x, x, 1)) X(rint(y)) X(fabs(y)) X(ldexp(y, -3)) X(!!signbit(y)) X(!!isfinite(y))
/* clang-format on */
#define AS_TEXT(call) #call,
#define AS_VALUE(call) call,

/* The maths library has cases of its own: these show that each name reaches its function. */
static void real_functions(wf_test *t) {
    static const char *const calls[] = {REAL_FUNCTIONS(AS_TEXT)};
    const weft_type type = WEFT_TYPE_F32;
    const weft_tensor xs = wf_arranged_random(t, type, WF_BACKWARDS, 0.1, 0.9, WEFT_SHAPE(COUNT));
    const weft_tensor ys = wf_arranged_random(t, type, WF_DENSE, -3, 3, WEFT_SHAPE(COUNT));
    const float *got = wf_elements_of(t, select_among(t, type, calls, WF_LENGTH(calls), xs, ys));
    const double *firsts = wf_values_of(t, xs), *seconds = wf_values_of(t, ys);
    for (size_t at = 0; at < COUNT; at++) {
        const double x = firsts[at], y = seconds[at], want[] = {REAL_FUNCTIONS(AS_VALUE)};
        for (size_t i = 0; i < WF_LENGTH(calls); i++) {
            wf_context(t, "x = %g, y = %g", x, y);
            wf_compare_near(t, calls[i], type, &got[i * COUNT + at], &want[i], 1,
                            (wf_tolerance){.relative = 2e-6});
        }
    }
}

static void edges_of_reals(wf_test *t) {
    static const char *const calls[] = {"nextafter(x, y)", "fmin(x, y)", "f16(x + 0.0004)"};
    const weft_type type = WEFT_TYPE_F32;
    const weft_tensor x = wf_arranged(t, type, WF_DENSE, (double[]){1, -1, 2, 1}, WEFT_SHAPE(4));
    const weft_tensor y = wf_arranged(t, type, WF_DENSE, (double[]){3, 0, 2, NAN}, WEFT_SHAPE(4));
    const double want[] = {1 + 0x1p-23, -1 + 0x1p-24, 2, NAN, 1, -1, 2, 1, 1, -1 + 0x1p-11, 2, 1};
    wf_expect_tensor(t, "the results", select_among(t, type, calls, 3, x, y), want,
                     (wf_tolerance){0});
}

/* ---- Complex numbers ---- */

static void check_complex(wf_test *t, weft_type type, weft_type part, size_t count) {
    static const char *const calls[] = {
        "x * y",  "x / y",   "conj(x) - 2i", "abs(x) + complex(imag(y), real(y))",
        "exp(y)", "sqrt(x)", "log(x)",       "pow(y, 2)",
        "sin(y)", "cos(y)",  "arg(x)",       "(x == y) + 2 * (x != y)"};
    const double c = cos(1), s = sin(1), angle = atan2(4, -3);
    const double want[][2] = {{-7, 1},
                              {0.5, 3.5},
                              {-3, -6},
                              {6, 1},
                              {M_E * c, M_E * s},
                              {1, 2},
                              {log(5), angle},
                              {0, 2},
                              {s * cosh(1), c * sinh(1)},
                              {c * cosh(1), -s * sinh(1)},
                              {angle, 0},
                              {2, 0}};
    const weft_tensor x = wf_arranged(t, part, WF_DENSE, (double[]){-3, 4}, WEFT_SHAPE(2));
    const weft_tensor y = wf_arranged(t, part, WF_DENSE, (double[]){1, 1}, WEFT_SHAPE(2));
    const weft_tensor got =
        select_among(t, type, calls, count, weft_tensor_as(x, type), weft_tensor_as(y, type));
    wf_expect_tensor(t, "the parts",
                     weft_tensor_of(weft_tensor_view(got), part, WEFT_SHAPE(count, 2)), *want,
                     (wf_tolerance){.absolute = 32 * wf_epsilon(part)});
}

static void complex_numbers(wf_test *t) {
    check_complex(t, WEFT_TYPE_C64, WEFT_TYPE_F32, 12);
}

static void complex_doubles(wf_test *t) {
    check_complex(t, WEFT_TYPE_C128, WEFT_TYPE_F64, 4);
}

/* ---- Integers ---- */

static void wide_integers(wf_test *t) {
    static const char *const calls[] = {
        "x * y",       "x / y",    "x % y",     "x >> 33",
        "u64(x) >> 1", "1l << 40", "min(x, y)", "x + 9007199254740993"};
    const int64_t xs[] = {-0x123456789abcdefLL, INT64_MIN, 77}, ys[] = {1000003, -1, 0};
    const int64_t want[][3] = {
        {(int64_t)((uint64_t)xs[0] * 1000003), INT64_MIN, 0},
        {xs[0] / ys[0], INT64_MIN, 0},
        {xs[0] % ys[0], 0, 77},
        {xs[0] >> 33, INT64_MIN >> 33, 0},
        {(int64_t)((uint64_t)xs[0] >> 1), 1LL << 62, 38},
        {1LL << 40, 1LL << 40, 1LL << 40},
        {xs[0], INT64_MIN, 0},
        {xs[0] + 9007199254740993, INT64_MIN + 9007199254740993, 9007199254741070}};
    const weft_type type = WEFT_TYPE_I64;
    const weft_tensor got =
        select_among(t, type, calls, WF_LENGTH(calls),
                     weft_tensor_of(wf_input(t, xs, sizeof xs), type, WEFT_SHAPE(3)),
                     weft_tensor_of(wf_input(t, ys, sizeof ys), type, WEFT_SHAPE(3)));
    wf_expect_exact(t, "the results", type, weft_tensor_view(got), want);
}

static void scalars(wf_test *t) {
    const weft_tensor_operand operands[] = {
        {"n", WEFT_OPERAND_SCALAR, .tensor.type = WEFT_TYPE_I64, .integer = INT64_MAX - 2},
        {"z", WEFT_OPERAND_SCALAR, .tensor.type = WEFT_TYPE_C64, .value = 3, .imaginary = -4}};
    const weft_tensor out = wf_arranged(t, WEFT_TYPE_I64, WF_DENSE, NULL, 0, NULL);
    WF_OK(t, weft_tensor_map(t->queue, &out, 1, "n + i32(real(z) + imag(z))", operands, 2));
    wf_expect_exact(t, "the sum", out.type, weft_tensor_view(out), &(int64_t){INT64_MAX - 3});
    weft_type types[WEFT_MAX_RESULTS];
    size_t count = 0;
    WF_OK(t, weft_tensor_map_types("n + 1, z * 2, abs(z), u8(n)", operands, 2, types, &count));
    WF_EQUAL(t, count, 4);
    WF_EXPECT(t, types[0] == WEFT_TYPE_I64 && types[1] == WEFT_TYPE_C64);
    WF_EXPECT(t, types[2] == WEFT_TYPE_F32 && types[3] == WEFT_TYPE_I32);
}

/* Floats saturate, integers wrap, and any value but 0 is true. */
static void check_narrow(wf_test *t, weft_ops_settings settings) {
    static const weft_type types[] = {WEFT_TYPE_I8, WEFT_TYPE_U8, WEFT_TYPE_U16, WEFT_TYPE_BOOL8};
    static const double want[][5] = {
        {127, -128, -1, 0, 0}, {44, 212, 255, 0, 0}, {300, 0, 0, 0, 0}, {1, 1, 1, 1, 0}};
    const weft_tensor_operand x =
        weft_tensor_input("x", wf_arranged(t, WEFT_TYPE_F32, WF_DENSE,
                                           (double[]){300, -300, -1.5, 0.5, 0}, WEFT_SHAPE(5)));
    weft_tensor outs[WF_LENGTH(types)];
    for (size_t i = 0; i < WF_LENGTH(types); i++) {
        outs[i] = wf_arranged(t, types[i], WF_DENSE, NULL, WEFT_SHAPE(5));
    }
    wf_configure(t, settings);
    WF_OK(t, weft_tensor_map(t->queue, outs, 4, "x, i32(x), x, x", &x, 1));
    for (size_t i = 0; i < WF_LENGTH(types); i++) {
        wf_expect_tensor(t, weft_type_name(types[i]), outs[i], want[i], (wf_tolerance){0});
    }
}

static void narrow_integers(wf_test *t) {
    check_narrow(t, (weft_ops_settings){0});
    check_narrow(t, (weft_ops_settings){.without = WEFT_FEATURE_STORAGE16});
}

const wf_case wf_ops_tensor_maths_cases[] = {
    WF_CASE(real_functions),  WF_CASE(edges_of_reals),
    WF_CASE(complex_numbers), WF_CASE(complex_doubles, .needs = WEFT_FEATURE_FLOAT64),
    WF_CASE(wide_integers),   WF_CASE(scalars),
    WF_CASE(narrow_integers), {0},
};
