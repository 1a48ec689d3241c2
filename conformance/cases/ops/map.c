/* weft_map(): shapes, types and operands. Its language is in expression.c. */
#include "conformance/cases/ops/support.h"

#include <math.h>
#include <pthread.h>

static void check_fused(wf_test *t, const wf_shape *shape) {
    size_t count = shape->rows * shape->columns;
    wf_sample a = wf_random_sample(t, shape->type, count, -9, 9, shape->skew);
    wf_sample b = wf_random_sample(t, shape->type, count, -9, 9, 0);
    wf_sample bias = wf_random_sample(t, shape->type, shape->columns, -9, 9, 0);
    wf_sample gain = wf_random_sample(t, shape->type, shape->rows, -9, 9, shape->skew);
    bool in_place = shape->variant % 2;
    weft_array out = in_place ? a.array : wf_poisoned(t, shape->type, count, shape->skew);
    double scale = 1 + wf_random_below(t, 8);
    const weft_operand operands[] = {
        weft_input("a", a.array),
        weft_input("b", b.array),
        {.name = "bias", .kind = WEFT_OPERAND_REPEATED, .array = bias.array},
        {.name = "gain", .kind = WEFT_OPERAND_STRETCHED, .array = gain.array},
        weft_scalar("scale", scale),
    };
    WF_OK(t, weft_map(t->queue, out, "relu(a*b + bias) * scale + gain", operands, 5));
    double *want = wf_doubles(t, count);
    for (size_t i = 0; i < count; i++) {
        want[i] = fmax(a.values[i] * b.values[i] + bias.values[i % shape->columns], 0) * scale +
                  gain.values[i / shape->columns];
    }
    bool real = wf_is_float(shape->type);
    wf_expect_near(t, "out", shape->type, out.view, want,
                   (wf_tolerance){.absolute = 1500 * wf_epsilon(shape->type), .ulps = 0.5 * real});
}

static void sizes(wf_test *t) {
    WF_CHECK_SHAPES(t, check_fused, {WEFT_TYPE_F32, 3, 341, .skew = 0},
                    {WEFT_TYPE_F32, 5, 205, .skew = 0}, {WEFT_TYPE_F32, 2, 3, .skew = 0},
                    {WEFT_TYPE_F32, 37, 1028, .variant = 1}, {WEFT_TYPE_F32, 7, 1171, .skew = 3},
                    {WEFT_TYPE_F32, 1, 1, .skew = 0}, {WEFT_TYPE_F32, 0, 0, .skew = 0});
}

static void types(wf_test *t) {
    WF_CHECK_SHAPES(t, check_fused, {WEFT_TYPE_F16, 33, 100, WF_AS_GPU},
                    {WEFT_TYPE_BF16, 9, 333, .skew = 1}, {WEFT_TYPE_I32, 9, 333, .skew = 0},
                    {WEFT_TYPE_F16, 9, 333, .skew = 1, WF_IN_WORDS});
}

static void f64(wf_test *t) {
    WF_CHECK_SHAPES(t, check_fused, {WEFT_TYPE_F64, 9, 333, .skew = 0});
}

static void pieces(wf_test *t) {
    WF_CHECK_SHAPES(t, check_fused, {WEFT_TYPE_F32, 333, 101, WF_IN_PIECES},
                    {WEFT_TYPE_F32, 3, 20000, WF_IN_PIECES});
}

static void random_shapes(wf_test *t) {
    wf_check_random(t, check_fused, true);
}

static void check_cast(wf_test *t, weft_type to, const double *values, const double *want,
                       size_t count) {
    weft_operand x = weft_input("x", wf_sample_of(t, WEFT_TYPE_F32, values, count, 0).array);
    weft_array out = wf_poisoned(t, to, count, 0);
    WF_OK(t, weft_map(t->queue, out, "x", &x, 1));
    wf_expect_near(t, weft_type_name(to), to, out.view, wf_sample_of(t, to, want, count, 0).values,
                   (wf_tolerance){0});
}

/* Every 16-bit value, the ties between neighbours, and the floats next to those ties. */
static void rounding(wf_test *t) {
    static const weft_type halves[] = {WEFT_TYPE_F16, WEFT_TYPE_BF16};
    for (size_t h = 0; h < WF_LENGTH(halves); h++) {
        double *values = wf_doubles(t, 4 << 16);
        size_t count = 0;
        for (uint32_t bits = 0; bits < 1 << 16; bits++) {
            uint16_t stored = (uint16_t)bits;
            double value = wf_load_real(halves[h], &stored, 0);
            if (isfinite(value) && fabs(value) > 1e-37) {
                float tie = (float)(value + copysign(wf_ulp(halves[h], value) / 2, value));
                values[count++] = tie;
                values[count++] = nextafterf(tie, 0);
                values[count++] = nextafterf(tie, 2 * tie);
            }
            values[count++] = fabs(value) < 1e-37 ? 0 : value; /* f32 subnormals may be flushed */
        }
        check_cast(t, halves[h], values, values, count);
    }
}

static void saturation(wf_test *t) {
    const double values[] = {-1.9, 2.9, 3e9, -3e9, 5e9, NAN, INFINITY, -INFINITY};
    const double signed_[] = {-1, 2, INT32_MAX, INT32_MIN, INT32_MAX, 0, INT32_MAX, INT32_MIN};
    const double unsigned_[] = {0, 2, 3e9, 0, UINT32_MAX, 0, UINT32_MAX, 0};
    check_cast(t, WEFT_TYPE_I32, values, signed_, WF_LENGTH(values));
    check_cast(t, WEFT_TYPE_U32, values, unsigned_, WF_LENGTH(values));
}

static void most_operands(wf_test *t) {
    enum { COUNT = 77, ARRAYS = 12 };
    weft_operand operands[WEFT_MAX_OPERANDS];
    double *want = wf_doubles(t, COUNT);
    const char *text = "0";
    for (size_t k = 0; k < WEFT_MAX_OPERANDS; k++) {
        wf_sample x = wf_random_sample(t, WEFT_TYPE_I32, COUNT, -99, 99, 0);
        const char *name = wf_text(t, "x%zu", k);
        bool array = k % (WEFT_MAX_OPERANDS / ARRAYS) == 0;
        operands[k] = array ? weft_input(name, x.array) : weft_scalar(name, x.values[0]);
        text = wf_text(t, "%s+%s*%zu", text, name, k + 1);
        for (size_t i = 0; i < COUNT; i++) {
            want[i] += x.values[array ? i : 0] * (double)(k + 1);
        }
    }
    weft_array out = wf_poisoned(t, WEFT_TYPE_I32, COUNT, 0);
    WF_OK(t, weft_map(t->queue, out, text, operands, WEFT_MAX_OPERANDS));
    wf_expect_near(t, "out", out.type, out.view, want, (wf_tolerance){0});
}

typedef struct adder {
    weft_queue *queue;
    weft_array array;
    weft_status status;
} adder;

static void *add_often(void *argument) {
    adder *a = argument;
    for (int i = 0; i < 50 && a->status == WEFT_OK; i++) {
        const weft_operand operands[] = {weft_input("sum", a->array), weft_scalar("step", i)};
        a->status = weft_map(a->queue, a->array, "sum + step", operands, 2);
    }
    return NULL;
}

/* On a device of its own, so that the threads race to set it up and to compile. Its queue outlives
 * it, which the kernels that it keeps must allow. */
static void threads(wf_test *t) {
    enum { THREADS = 3 };
    weft_device *device = NULL;
    weft_queue *queue = NULL;
    weft_buffer *buffer = NULL;
    WF_OK(t, weft_device_open(t->selector, &device));
    WF_OK(t, weft_queue_create(device, &queue));
    weft_device_release(device);
    WF_OK(t, weft_buffer_create(queue, sizeof(float), NULL, &buffer));
    adder adders[THREADS];
    pthread_t ids[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        adders[i] = (adder){queue, weft_array_of(weft_whole(buffer), WEFT_TYPE_F32), WEFT_OK};
        WF_EQUAL(t, pthread_create(&ids[i], NULL, add_often, &adders[i]), 0);
    }
    for (size_t i = 0; i < THREADS; i++) {
        pthread_join(ids[i], NULL);
    }
    float sum = 0;
    WF_OK(t, weft_read(queue, weft_whole(buffer), &sum));
    weft_buffer_release(buffer);
    weft_queue_release(queue);
    WF_EQUAL(t, (uint64_t)sum, THREADS * 49 * 50 / 2);
}

static void refusals(wf_test *t) {
    weft_array out = wf_poisoned(t, WEFT_TYPE_F32, 8, 0);
    weft_buffer *buffer = out.view.buffer;
    weft_operand good = weft_input("a", wf_poisoned(t, WEFT_TYPE_F32, 8, 0));
    const struct {
        weft_operand operand;
        const char *words;
    } faults[] = {
        {weft_input("a", good.array), "two operands are named 'a'"},
        {weft_input("b;", good.array), "needs a name"},
        {weft_input(NULL, good.array), "needs a name"},
        {weft_input("b", (weft_array){.type = WEFT_TYPE_F32}), "operand 'b': it has no buffer"},
        {weft_input("b", weft_elements(buffer, WEFT_TYPE_F32, 0, 7)),
         "7 elements, but must have 8"},
        {weft_input("b", weft_elements(buffer, WEFT_TYPE_F32, 65, 8)), "overlaps the output"},
        {weft_input("b", weft_elements(buffer, WEFT_TYPE_F32, 999, 8)), "passes the end"},
        {weft_input("b", weft_array_of(weft_slice(buffer, 2, 32), WEFT_TYPE_F32)),
         "multiples of 4"},
        {weft_input("b", weft_array_of(good.array.view, (weft_type)99)), "operand 'b': it"},
        {{"b", WEFT_OPERAND_REPEATED, weft_elements(buffer, WEFT_TYPE_F32, 0, 3), 0, {0}},
         "divide"},
        {{"b", WEFT_OPERAND_SCALAR, {.type = WEFT_TYPE_U32}, -1, {0}}, "no value of u32"},
    };
    for (size_t i = 0; i < WF_LENGTH(faults); i++) {
        const weft_operand operands[] = {good, faults[i].operand};
        WF_REFUSED(t, weft_map(t->queue, out, "a", operands, 2), WEFT_ERROR_INVALID,
                   faults[i].words);
    }
    WF_REFUSED(t, weft_map(NULL, out, "1", NULL, 0), WEFT_ERROR_INVALID, "queue");
    WF_REFUSED(t, weft_map(t->queue, out, "1", NULL, 1), WEFT_ERROR_INVALID, "operands");
    wf_configure(t, (weft_ops_settings){.without = WEFT_FEATURE_FLOAT64});
    WF_REFUSED(t, weft_map(t->queue, wf_poisoned(t, WEFT_TYPE_F64, 1, 0), "1", NULL, 0),
               WEFT_ERROR_UNSUPPORTED, "float64");
    wf_expect_filled(t, "out", out.view, WF_POISON);
}

static void type_of_expression(wf_test *t) {
    const weft_operand operands[] = {{"i", .array.type = WEFT_TYPE_I32},
                                     {"u", .array.type = WEFT_TYPE_U32},
                                     {"h", .array.type = WEFT_TYPE_F16}};
    static const struct {
        const char *expression;
        weft_type type;
    } want[] = {{"i / 2", WEFT_TYPE_I32},   {"i + u", WEFT_TYPE_U32},   {"i + h", WEFT_TYPE_F32},
                {"i * 0.5", WEFT_TYPE_F32}, {"sqrt(u)", WEFT_TYPE_F32}, {"h > 0", WEFT_TYPE_I32},
                {"f64(i)", WEFT_TYPE_F64}};
    weft_type type;
    for (size_t i = 0; i < WF_LENGTH(want); i++) {
        wf_context(t, "%s", want[i].expression);
        WF_OK(t, weft_map_type(want[i].expression, operands, WF_LENGTH(operands), &type));
        WF_EQUAL(t, type, want[i].type);
    }
    WF_REFUSED(t, weft_map_type("i + j", operands, 1, &type), WEFT_ERROR_COMPILE, "operand 'j'");
}

const wf_case wf_ops_map_cases[] = {
    WF_CASE(sizes),
    WF_CASE(types),
    WF_CASE(type_of_expression),
    WF_CASE(f64, .needs = WEFT_FEATURE_FLOAT64),
    WF_CASE(pieces),
    WF_CASE(random_shapes),
    WF_CASE(rounding),
    WF_CASE(saturation),
    WF_CASE(most_operands),
    WF_CASE(threads),
    WF_CASE(refusals),
    {0},
};
