/* The language of weft_map(). Many expressions share one kernel, in which `which` picks one. */
#include "conformance/cases/ops/support.h"

#include <float.h>
#include <math.h>
#include <string.h>

static const char *add_choice(wf_test *t, const char *earlier, size_t index, const char *text) {
    return wf_text(t, "which == %zu ? (%s) : %s", index, text, earlier);
}

static weft_operand which(size_t index) {
    return (weft_operand){
        "which", WEFT_OPERAND_SCALAR, {.type = WEFT_TYPE_I32}, (double)index, {0}};
}

static long double sigmoid(long double x) {
    return 1 / (1 + expl(-x));
}

static long double silu(long double x) {
    return x == -INFINITY ? 0 : x * sigmoid(x);
}

static long double gelu(long double x) {
    return x == -INFINITY ? 0 : x * erfcl(-x / sqrtl(2)) / 2;
}

static long double gelu_tanh(long double x) {
    return x == -INFINITY ? 0 : x * sigmoid(2 * sqrtl(2 / acosl(-1)) * (x + 0.044715L * x * x * x));
}

static long double rsqrt(long double x) {
    return 1 / sqrtl(x);
}

static long double cube(long double x) {
    return powl(x, 3);
}

static long double odd_power(long double x) {
    return powl(x, -17);
}

static long double root(long double x) {
    return powl(x, 0.75L);
}

static long double clamped(long double x) {
    return x < -1 ? -1 : x > 2 ? 2 : x;
}

static long double rectified(long double x) {
    return x < 0 ? 0 : x;
}

/* Errors in epsilons. An exponential's grows with its argument, which the last term stands for. */
static const struct function {
    const char *text;
    long double (*reference)(long double);
    double relative, absolute, relative_to_logarithm;
} functions[] = {
    {"abs(x)", fabsl, 0, 0, 0},
    {"clamp(x, -1, 2)", clamped, 0, 0, 0},
    {"relu(x)", rectified, 0, 0, 0},
    {"floor(x)", floorl, 0, 0, 0},
    {"ceil(x)", ceill, 0, 0, 0},
    {"round(x)", rintl, 0, 0, 0},
    {"trunc(x)", truncl, 0, 0, 0},
    {"sqrt(x)", sqrtl, 4, 0, 0},
    {"rsqrt(x)", rsqrt, 4, 0, 0},
    {"exp(x)", expl, 4, 0, 2},
    {"log(x)", logl, 4, 4, 0},
    {"pow(x, 3)", cube, 2, 0, 0},
    {"pow(x, -17)", odd_power, 80, 0, 6},
    {"pow(x, 0.75)", root, 8, 0, 6},
    {"sin(x)", sinl, 0, 2, 0},
    {"cos(x)", cosl, 0, 2, 0},
    {"tanh(x)", tanhl, 12, 0, 0},
    {"erf(x)", erfl, 12, 0, 0},
    {"sigmoid(x)", sigmoid, 8, 0, 2},
    {"silu(x)", silu, 8, 0, 2},
    {"gelu(x)", gelu, 16, 0, 5},
    {"gelu_tanh(x)", gelu_tanh, 16, 0, 5},
};

static wf_sample arguments(wf_test *t, weft_type type) {
    enum { COUNT = 3000 };
    const double special[] = {0, 1, -1, 0.5, 2.5, -3.5, INFINITY, -INFINITY, NAN, 1e30, -1e30};
    double *values = wf_doubles(t, COUNT);
    double widest = type == WEFT_TYPE_F64 ? 600 : 80;
    for (size_t i = 0; i < COUNT; i++) {
        values[i] = i % 3 ? wf_random_real(t, -6, 6)
                          : exp(wf_random_real(t, -widest, widest) / (i % 2 ? 1 : 10));
        values[i] *= wf_random_below(t, 2) ? 1 : -1;
    }
    memcpy(values, special, sizeof special);
    return wf_sample_of(t, type, values, COUNT, 0);
}

static void check_functions(wf_test *t, weft_type type) {
    const char *text = "0";
    for (size_t f = 0; f < WF_LENGTH(functions); f++) {
        text = add_choice(t, text, f, functions[f].text);
    }
    wf_sample x = arguments(t, type);
    double *want = wf_doubles(t, x.count);
    double *bounds = wf_doubles(t, x.count);
    bool single = type == WEFT_TYPE_F32;
    for (size_t f = 0; f < WF_LENGTH(functions); f++) {
        const struct function *function = &functions[f];
        weft_array out = wf_poisoned(t, type, x.count, 0);
        const weft_operand operands[] = {weft_input("x", x.array), which(f)};
        WF_OK(t, weft_map(t->queue, out, text, operands, 2));
        for (size_t i = 0; i < x.count; i++) {
            want[i] = (double)function->reference(x.values[i]);
            want[i] = single && fabs(want[i]) > FLT_MAX ? want[i] * INFINITY : want[i];
            double size = fabs(want[i]);
            double growth = size > 0 ? function->relative_to_logarithm * fabs(log(size)) : 0;
            bounds[i] =
                wf_epsilon(type) * (function->absolute + size * (function->relative + growth));
        }
        /* Devices may flush subnormal values, intermediate ones too. */
        wf_tolerance tolerance = {.absolute = 1000 * (single ? FLT_MIN : DBL_MIN), .each = bounds};
        wf_expect_near(t, function->text, type, out.view, want, tolerance);
    }
}

static void functions_f32(wf_test *t) {
    check_functions(t, WEFT_TYPE_F32);
}

static void functions_f64(wf_test *t) {
    check_functions(t, WEFT_TYPE_F64);
}

/* With i = -7 as i32, u = 5 as u32, x = 2.5 and zero = 0 as i32. */
static void operators(wf_test *t) {
    static const struct {
        const char *text;
        double want;
    } rules[] = {
        {"1 + 2 * 3 - 4 / 2 % 3", 5},
        {"10 - 3 - 2", 5},
        {"1 | 6 ^ 3 & 5 << 1", 5},
        {"1 < 2 == 3 > 2", 1},
        {"zero || x && !zero", 1},
        {"zero ? 1 : x >= 2.5 ? 2 : 3", 2},
        {"i / 2 * 10 + i % 2", -31},
        {"i / zero + u / zero + u % zero", 5},
        {"-2147483648 / (i + 6) < 0", 1},
        {"i >> 1", -4},
        {"u << 33", 10},
        {"i < u", 0},
        {"~i + abs(i) + min(i, 3) + max(u, 2u)", 11},
        {"u * 2654435761 >> 28", 1},
        {"x * -3000000000 < 0", 1},
        {"0x10 + 1e1 + .5f + 2.", 28.5},
        {"f32(i) / 2 + i32(-x) + u32(x)", -3.5},
        {"pow(3, 2) + round(pi * 100)", 323},
        {"isnan(nan) + 2 * isinf(-inf) + 4 * isnan(x) + 8 * isnan(min(x, nan))", 11},
        {"\t- -x\r\n+ +1 ", 3.5},
        {"main * gl_Position", 6},
    };
    const char *text = "0";
    for (size_t r = 0; r < WF_LENGTH(rules); r++) {
        text = add_choice(t, text, r, wf_text(t, "f32(%s)", rules[r].text));
    }
    for (size_t r = 0; r < WF_LENGTH(rules); r++) {
        const weft_operand operands[] = {
            {"i", WEFT_OPERAND_SCALAR, {.type = WEFT_TYPE_I32}, -7, {0}},
            {"u", WEFT_OPERAND_SCALAR, {.type = WEFT_TYPE_U32}, 5, {0}},
            {"zero", WEFT_OPERAND_SCALAR, {.type = WEFT_TYPE_I32}, 0, {0}},
            weft_scalar("x", 2.5),
            weft_scalar("main", 2),
            weft_scalar("gl_Position", 3),
            which(r),
        };
        weft_array out = wf_poisoned(t, WEFT_TYPE_F32, 1, 0);
        WF_OK(t, weft_map(t->queue, out, text, operands, WF_LENGTH(operands)));
        wf_expect_near(t, rules[r].text, out.type, out.view, &rules[r].want, (wf_tolerance){0});
    }
}

/* Algebra that holds for real numbers and not for floats. No row can differ by fusing. */
// clang-format off
#define IDENTITIES(X) \
    X(x * 0) X(0 * x + y) X(x - x) X(x + -x) X(x * 1 - x) X((x + y) - (x + y)) X((x + y) - y) \
    X((x + y) - x) X((x + 12582912.0F) - 12582912.0F) X((x + 1e30F) + -1e30F + 1) \
    X(x * 0x1p100F * 0x1p100F * 0x1p-100F * 0x1p-100F) X((x > 2) * y) X(x == x) X(x != x) \
    X(!(x < y)) X(!(x >= y)) X(x < y ? x : y) X(x > y ? x : y) X(x - y >= 0) X(x * x >= 0) \
    X(x / x > 0.5F) X(0 / x) X((x + y) + (x - y)) X(x * x > -1) X(abs(x) >= 0) \
    X(abs(x) + 1 > 0) X(-abs(x) < 1)
// clang-format on

static void check_identities(wf_test *t, weft_type type) {
    enum { KINDS = 8, COUNT = KINDS * KINDS };
    const double kinds[KINDS] = {NAN, INFINITY, -INFINITY, 0, 1.25, -3, 0x1p60, 0x1p-60};
    double xs[COUNT], ys[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        xs[i] = kinds[i % KINDS];
        ys[i] = kinds[i / KINDS];
    }
#define TEXT(expression) #expression,
    const char *const texts[] = {IDENTITIES(TEXT)};
    const char *text = "0";
    for (size_t r = 0; r < WF_LENGTH(texts); r++) {
        text = add_choice(t, text, r, texts[r]);
    }
    weft_operand operands[] = {weft_input("x", wf_sample_of(t, type, xs, COUNT, 0).array),
                               weft_input("y", wf_sample_of(t, type, ys, COUNT, 0).array),
                               {0}};
    for (size_t r = 0; r < WF_LENGTH(texts); r++) {
        double want[COUNT];
        for (size_t i = 0; i < COUNT; i++) {
            // NOLINTBEGIN(misc-redundant-expression)
#define VALUE(expression) (double)(expression),
#define abs(x) fabs((double)(x))
            if (type == WEFT_TYPE_F32) {
                volatile float x = (float)xs[i], y = (float)ys[i];
                want[i] = ((const double[]){IDENTITIES(VALUE)})[r];
            } else {
                volatile double x = xs[i], y = ys[i];
                want[i] = ((const double[]){IDENTITIES(VALUE)})[r];
            }
#undef abs
            // NOLINTEND(misc-redundant-expression)
        }
        weft_array out = wf_poisoned(t, type, COUNT, 0);
        operands[2] = which(r);
        WF_OK(t, weft_map(t->queue, out, text, operands, WF_LENGTH(operands)));
        wf_expect_near(t, texts[r], type, out.view, want, (wf_tolerance){0});
    }
}

static void ieee_f32(wf_test *t) {
    check_identities(t, WEFT_TYPE_F32);
}

static void ieee_f64(wf_test *t) {
    check_identities(t, WEFT_TYPE_F64);
}

static void faults(wf_test *t) {
    static const char *const texts[][2] = {
        {"", "expected a value, but the expression ends"},
        {"a + bias", "no operand 'bias', at character 5"},
        {"softplus(a)", "no function 'softplus'"},
        {"min(a)", "min takes 2 arguments, not 1"},
        {"abs(a, a, a, a, a)", "abs takes 1 argument, not 5"},
        {"(a + 1", "expected ')'"},
        {"a ? 1", "expected ':'"},
        {"a a", "expected an operator, but found 'a'"},
        {"a ^ 2", "use pow"},
        {"1.2.3", "'1.2.3' is no number"},
        {"2a", "'2a' is no number"},
        {"a \xc3\x97 2", "not plain ASCII"},
        {"a; } void f() {", "found ';'"},
        {"a\n#define X", "found '#'"},
        {"a /* text */", "found '*'"},
    };
    weft_array out = wf_poisoned(t, WEFT_TYPE_F32, 4, 0);
    weft_operand a = weft_scalar("a", 1);
    for (size_t i = 0; i < WF_LENGTH(texts); i++) {
        WF_REFUSED(t, weft_map(t->queue, out, texts[i][0], &a, 1), WEFT_ERROR_COMPILE, texts[i][1]);
    }
    char *text = wf_scratch(t, WEFT_MAX_EXPRESSION_SIZE + 2);
    for (const char *opener = "(-"; *opener; opener++) {
        memset(text, *opener, WEFT_MAX_EXPRESSION_SIZE);
        WF_REFUSED(t, weft_map(t->queue, out, text, &a, 1), WEFT_ERROR_COMPILE, "nested");
    }
    text[WEFT_MAX_EXPRESSION_SIZE] = 'a';
    WF_REFUSED(t, weft_map(t->queue, out, text, &a, 1), WEFT_ERROR_INVALID, "longer than");
    WF_REFUSED(t, weft_map(t->queue, out, NULL, &a, 1), WEFT_ERROR_INVALID, "null");
    WF_REFUSED(t, weft_map(t->queue, wf_poisoned(t, WEFT_TYPE_F32, 0, 0), "b", &a, 1),
               WEFT_ERROR_COMPILE, "no operand 'b'");
    wf_expect_filled(t, "out", out.view, WF_POISON);
}

const wf_case wf_ops_expression_cases[] = {
    WF_CASE(functions_f32),
    WF_CASE(functions_f64, .needs = WEFT_FEATURE_FLOAT64),
    WF_CASE(operators),
    WF_CASE(ieee_f32),
    WF_CASE(ieee_f64, .needs = WEFT_FEATURE_FLOAT64),
    WF_CASE(faults),
    {0},
};
