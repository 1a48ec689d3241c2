/* Packed weights, against a plain reading of each format on the host. */
#include "conformance/cases/ops/support.h"

#include <math.h>
#include <string.h>
#include <weft/tensor.h>

#define F32 WEFT_TYPE_F32
#define F16 WEFT_TYPE_F16
#define BF16 WEFT_TYPE_BF16

typedef struct layer {
    weft_weights *weights;
    size_t rows, columns;
    double *values;
    double *sizes; /* of the terms that each value is the sum of */
} layer;

static double half_at(const uint8_t *bytes) {
    return wf_load_real(F16, bytes, 0);
}

static double e4m3(uint8_t code) {
    int exponent = code >> 3 & 15, fraction = code & 7;
    double size = exponent ? ldexp(8 + fraction, exponent - 10) : ldexp(fraction, -9);
    return (code & 127) == 127 ? NAN : code & 128 ? -size : size;
}

static double q4_k(const uint8_t *block, size_t k, double *offset) {
    const uint8_t *packed = block + 4;
    size_t j = k / 32;
    int scale = j < 4 ? packed[j] & 63 : (packed[j + 4] & 15) | packed[j - 4] >> 6 << 4;
    int least = j < 4 ? packed[j + 4] & 63 : packed[j + 4] >> 4 | packed[j] >> 6 << 4;
    *offset = -half_at(block + 2) * least;
    return half_at(block) * scale * (block[16 + j / 2 * 32 + k % 32] >> j % 2 * 4 & 15);
}

static double q6_k(const uint8_t *block, size_t k) {
    size_t half = k / 128, quarter = k % 128 / 32, l = k % 32;
    int low = block[64 * half + 32 * (quarter % 2) + l] >> quarter / 2 * 4 & 15;
    int high = block[128 + 32 * half + l] >> 2 * quarter & 3;
    return half_at(block + 208) * (int8_t)block[192 + k / 16] * ((low | high << 4) - 32);
}

static double decode(weft_weight_format format, const uint8_t *row, size_t k, double *offset) {
    *offset = 0;
    switch (format) {
    case WEFT_WEIGHTS_F16:
    case WEFT_WEIGHTS_BF16:
        return wf_load_real(format == WEFT_WEIGHTS_F16 ? F16 : BF16, row, k);
    case WEFT_WEIGHTS_F8_E4M3:
        return e4m3(row[k]);
    case WEFT_WEIGHTS_F8_E5M2:
        return half_at((uint8_t[]){0, row[k]});
    case WEFT_WEIGHTS_Q8_0:
        return half_at(row + k / 32 * 34) * (int8_t)row[k / 32 * 34 + 2 + k % 32];
    case WEFT_WEIGHTS_Q4_0:
        return half_at(row + k / 32 * 18) *
               ((row[k / 32 * 18 + 2 + k % 16] >> (k & 16) / 4 & 15) - 8);
    case WEFT_WEIGHTS_Q4_K:
        return q4_k(row + k / 256 * 144, k % 256, offset);
    default:
        return q6_k(row + k / 256 * 210, k % 256);
    }
}

/* Random bytes, but for the floats among them, which get moderate values. */
static uint8_t *random_rows(wf_test *t, weft_weight_format format, size_t size) {
    static const struct {
        size_t period, first, count;
        double least;
    } floats[] = {
        [WEFT_WEIGHTS_F16] = {2, 0, 1, 0.01},      [WEFT_WEIGHTS_BF16] = {2, 0, 1, 0.01},
        [WEFT_WEIGHTS_Q8_0] = {34, 0, 1, 0.001},   [WEFT_WEIGHTS_Q4_0] = {18, 0, 1, 0.01},
        [WEFT_WEIGHTS_Q4_K] = {144, 0, 2, 0.0002}, [WEFT_WEIGHTS_Q6_K] = {210, 208, 1, 0.0001}};
    uint8_t *bytes = wf_random_bytes(t, size);
    for (size_t at = floats[format].first; at < size;
         at += floats[format].period ? floats[format].period : 1) {
        bytes[at] &= format == WEFT_WEIGHTS_F8_E5M2                               ? 0xbf
                     : format == WEFT_WEIGHTS_F8_E4M3 && (bytes[at] & 127) == 127 ? 0xfe
                                                                                  : 0xff;
        for (size_t i = 0; i < floats[format].count; i++) {
            double value =
                wf_random_real(t, 1, 9) * floats[format].least * (wf_random_below(t, 2) ? 1 : -1);
            wf_store_real(format == WEFT_WEIGHTS_BF16 ? BF16 : F16, bytes + at, i, value);
        }
    }
    return bytes;
}

static void release_weights(void *weights) {
    weft_weights_release(weights);
}

static weft_tensor vector_of(weft_array array, size_t length) {
    return weft_tensor_of(array.view, array.type, WEFT_SHAPE(length));
}

static layer make_layer(wf_test *t, weft_weight_format format, size_t rows, size_t columns) {
    const size_t row_size = weft_weight_row_size(format, columns);
    uint8_t *bytes = random_rows(t, format, rows * row_size);
    for (size_t i = 0; format == WEFT_WEIGHTS_BF16 && i < rows * columns;
         i++) { /* far outside f16 */
        wf_store_real(BF16, bytes, i,
                      ldexp(wf_load_real(BF16, bytes, i), 40 * (int)(i / columns % 3) - 40));
    }
    const bool scaled = format == WEFT_WEIGHTS_F8_E4M3;
    wf_sample scales = wf_random_sample(t, F32, rows, 0.001, 0.002, 0);
    weft_weights_options options = {
        format, rows, columns, .scales = scaled ? vector_of(scales.array, rows) : (weft_tensor){0}};
    layer l = {NULL, rows, columns, wf_doubles(t, rows * columns), wf_doubles(t, rows * columns)};
    WF_OK(t, weft_weights_create(t->queue, wf_guarded(t, bytes, rows * row_size, 2), &options,
                                 &l.weights));
    wf_defer(t, release_weights, l.weights);
    for (size_t i = 0; i < rows * columns; i++) {
        double offset, value = decode(format, bytes + i / columns * row_size, i % columns, &offset);
        value *= scaled ? scales.values[i / columns] : 1;
        l.values[i] = value + offset;
        l.sizes[i] = fabs(value) + fabs(offset);
    }
    return l;
}

typedef struct problem {
    weft_weight_format format;
    size_t tokens, rows, columns;
    weft_type in_type, out_type;
    bool normed, biased, accumulates, gated;
    double magnitude; /* of the inputs; 0 for 1 */
    uint32_t skew;
    weft_ops_settings settings;
} problem;

/* The sums of one token, and for each the most that rounding may change it by. */
static void multiply_token(const problem *p, const layer *l, const double *x,
                           const double *norm_weight, double *sums, double *bounds) {
    double squares = 0;
    for (size_t k = 0; k < p->columns; k++) {
        squares += x[k] * x[k];
    }
    for (size_t row = 0; row < p->rows; row++) {
        double terms = sums[row] = 0;
        for (size_t k = 0; k < p->columns; k++) {
            double input = p->normed
                               ? x[k] * norm_weight[k] / sqrt(squares / (double)p->columns + 1e-5)
                               : x[k];
            sums[row] += input * l->values[row * p->columns + k];
            terms += pow(input * l->sizes[row * p->columns + k], 2);
        }
        /* Up to two tokens never reach matrix units, which round each term a few times to 11 bits.
         */
        bounds[row] = sqrt(terms) * (p->tokens > 2 ? 0x1p-8 : 0x1p-11);
    }
}

static void check(wf_test *t, problem p) {
    size_t mark = wf_mark(t), outputs = p.rows >> p.gated;
    wf_context(t, "%s, %zu tokens of %s, %zu rows of %zu, schedule %d",
               weft_weight_format_name(p.format), p.tokens, weft_type_name(p.in_type), p.rows,
               p.columns, (int)p.settings.schedule);
    wf_configure(t, p.settings);
    const layer l = make_layer(t, p.format, p.rows, p.columns);
    const double magnitude = p.magnitude != 0 ? p.magnitude : 1;
    wf_sample in =
        wf_random_sample(t, p.in_type, p.tokens * p.columns, -magnitude, magnitude, p.skew);
    wf_sample out = wf_random_sample(t, p.out_type, p.tokens * outputs, -1, 1, p.skew);
    wf_sample norm_weight = wf_random_sample(t, F32, p.columns, 0.5, 2, 0);
    wf_sample bias = wf_random_sample(t, F16, p.rows, -1, 1, p.skew);
    const weft_linear_options options = {
        .norm_weight = p.normed ? vector_of(norm_weight.array, p.columns) : (weft_tensor){0},
        .bias = p.biased ? vector_of(bias.array, p.rows) : (weft_tensor){0},
        .accumulate = p.accumulates,
        .activation = p.gated ? "relu(x) - 2 * y" : NULL,
        .gated = p.gated};
    WF_OK(t, weft_linear(t->queue,
                         weft_tensor_of(out.array.view, p.out_type, WEFT_SHAPE(p.tokens, outputs)),
                         weft_tensor_of(in.array.view, p.in_type, WEFT_SHAPE(p.tokens, p.columns)),
                         l.weights, &options));
    double *want = wf_doubles(t, out.count), *each = wf_doubles(t, out.count);
    double *sums = wf_doubles(t, p.rows), *bounds = wf_doubles(t, p.rows);
    for (size_t token = 0, i = 0; token < p.tokens; token++) {
        multiply_token(&p, &l, in.values + token * p.columns, norm_weight.values, sums, bounds);
        for (size_t row = 0; p.biased && row < p.rows; row++) {
            sums[row] += bias.values[row];
        }
        for (size_t j = 0; j < outputs; j++, i++) {
            want[i] = (p.gated ? fmax(sums[2 * j], 0) - 2 * sums[2 * j + 1] : sums[j]) +
                      p.accumulates * out.values[i];
            each[i] = p.gated ? bounds[2 * j] + 2 * bounds[2 * j + 1] : bounds[j];
        }
    }
    wf_expect_near(t, "the result", p.out_type, out.array.view, want,
                   (wf_tolerance){.ulps = 1, .each = each});
    wf_release_since(t, mark);
}

/* Each format is looked up and multiplied. `data` is the format. */
static void one_format(wf_test *t) {
    const weft_weight_format format = *(const weft_weight_format *)t->data;
    enum { ROWS = 37, COUNT = 5 };
    const size_t columns = format >= WEFT_WEIGHTS_Q4_K   ? 512
                           : format >= WEFT_WEIGHTS_Q8_0 ? 352
                                                         : 332;
    wf_configure(t, (weft_ops_settings){0});
    const layer l = make_layer(t, format, ROWS, columns);
    const int32_t indices[COUNT] = {36, 0, -1, 17, ROWS};
    weft_array out = wf_poisoned(t, F32, COUNT * columns, 0);
    WF_OK(t, weft_embedding(t->queue, weft_tensor_of(out.view, F32, WEFT_SHAPE(COUNT, columns)),
                            weft_tensor_of(wf_input(t, indices, sizeof indices), WEFT_TYPE_I32,
                                           WEFT_SHAPE(COUNT)),
                            l.weights));
    double *want = wf_doubles(t, COUNT * columns), *each = wf_doubles(t, COUNT * columns);
    for (size_t i = 0; i < COUNT * columns; i++) {
        size_t row = (size_t)indices[i / columns];
        want[i] = row < ROWS ? l.values[row * columns + i % columns] : 0;
        each[i] = row < ROWS ? l.sizes[row * columns + i % columns] * 0x1p-22 : 0;
    }
    wf_expect_near(t, "the rows", F32, out.view, want, (wf_tolerance){.each = each});
    check(t, (problem){format, 1, ROWS, columns, F32, .out_type = F32});
    /* Matrix units are slow to imitate, so a CPU driver takes only the formats that differ most. */
    if (t->info->type != WEFT_DEVICE_CPU || format == WEFT_WEIGHTS_Q4_K ||
        format == WEFT_WEIGHTS_BF16) {
        check(t, (problem){format, 5, ROWS, columns, F32, F32, WF_AS_GPU});
    }
}

static void few_tokens(wf_test *t) {
    check(t, (problem){WEFT_WEIGHTS_Q4_0, 1, 48, 9248, F32, F32, .normed = true, .gated = true,
                       WF_AS_GPU});
    check(t, (problem){WEFT_WEIGHTS_Q4_0, 2, 70, 1056, BF16, F16, .biased = true,
                       .accumulates = true, .skew = 1, WF_AS_GPU});
    check(t, (problem){WEFT_WEIGHTS_Q4_0, 11, 70, 96, F16, F32, .normed = true,
                       .settings.schedule = WEFT_SCHEDULE_CPU});
}

/* These inputs are far outside f16, and there are so few tiles that the depth is sliced. */
static void many_tokens(wf_test *t) {
    check(t, (problem){WEFT_WEIGHTS_Q4_0, 19, 66, 1056, F32, F32, .biased = true, .gated = true,
                       .magnitude = 1e9, WF_AS_GPU});
    if (t->info->type != WEFT_DEVICE_CPU) {
        check(t, (problem){WEFT_WEIGHTS_Q4_0, 50, 300, 288, F16, F16, .normed = true,
                           .accumulates = true});
        check(t, (problem){WEFT_WEIGHTS_Q4_0, 200, 10000, 288, BF16, F32, .magnitude = 1e-9});
        check(t, (problem){WEFT_WEIGHTS_Q6_K, 130, 16600, 256, F32, F32, .gated = true});
        check(t, (problem){WEFT_WEIGHTS_F16, 300, 500, 1100, F32, BF16, .skew = 1});
    }
}

static void pieces(wf_test *t) {
    check(t, (problem){WEFT_WEIGHTS_Q4_0, 60, 300, 512, F16, F32, .normed = true, WF_IN_PIECES,
                       WF_IN_WORDS});
}

static void refusals(wf_test *t) {
    weft_weights *none = NULL;
    weft_view data = wf_output(t, 36);
    weft_queue *q = t->queue;
    weft_weights_options o = {WEFT_WEIGHTS_Q4_0, 2, .columns = 48};
    WF_REFUSED(t, weft_weights_create(q, data, &o, &none), WEFT_ERROR_INVALID, "blocks of 32");
    o.columns = 64;
    WF_REFUSED(t, weft_weights_create(q, data, &o, &none), WEFT_ERROR_INVALID, "take 72");
    o.format = (weft_weight_format)99;
    WF_REFUSED(t, weft_weights_create(q, data, &o, &none), WEFT_ERROR_INVALID, "no format");
    const layer l = make_layer(t, WEFT_WEIGHTS_Q4_0, 3, 32);
    weft_tensor in = vector_of(wf_poisoned(t, F32, 32, 0), 32),
                out = vector_of(wf_poisoned(t, F32, 3, 0), 3);
    WF_REFUSED(t, weft_linear(q, in, in, l.weights, NULL), WEFT_ERROR_INVALID, "give 3 columns");
    WF_REFUSED(t, weft_linear(q, out, out, l.weights, NULL), WEFT_ERROR_INVALID, "[32]");
    WF_REFUSED(t, weft_linear(q, out, in, l.weights, &(weft_linear_options){.gated = true}),
               WEFT_ERROR_INVALID, "even");
    WF_REFUSED(t, weft_linear(q, out, in, l.weights, &(weft_linear_options){.activation = "y"}),
               WEFT_ERROR_COMPILE, "no operand 'y'");
    WF_REFUSED(t, weft_linear(q, out, in, none, NULL), WEFT_ERROR_INVALID, "null");
    wf_expect_filled(t, "the output", weft_tensor_view(out), WF_POISON);
}

#define FORMAT(text, format)                                                                       \
    {                                                                                              \
        text, one_format, .data = &(const weft_weight_format) {                                    \
            WEFT_WEIGHTS_##format                                                                  \
        }                                                                                          \
    }

const wf_case wf_ops_weights_cases[] = {
    FORMAT("f16", F16),
    FORMAT("bf16", BF16),
    FORMAT("f8_e4m3", F8_E4M3),
    FORMAT("f8_e5m2", F8_E5M2),
    FORMAT("q8_0", Q8_0),
    FORMAT("q4_0", Q4_0),
    FORMAT("q4_k", Q4_K),
    FORMAT("q6_k", Q6_K),
    WF_CASE(few_tokens),
    WF_CASE(many_tokens),
    WF_CASE(pieces),
    WF_CASE(refusals),
    {0},
};
