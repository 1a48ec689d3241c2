/* Softmax, layer norm and RMS norm. */
#include "conformance/cases/ops/support.h"

#include <float.h>
#include <math.h>

/* A variant is one of these kinds, plus any of the flags. */
enum { SOFTMAX, LAYER, RMS, KINDS = 4, WITH_OPTIONS = 4, IN_PLACE = 8 };

#define SCALE 0.375
#define EPSILON 1e-3

static void softmax_row(const double *x, size_t count, double scale, double *want, double *bounds) {
    long double peak = -DBL_MAX;
    long double sum = 0;
    for (size_t i = 0; i < count; i++) {
        peak = fmaxl(peak, x[i]);
    }
    for (size_t i = 0; i < count; i++) {
        sum += expl((x[i] - peak) * scale);
    }
    for (size_t i = 0; i < count; i++) {
        want[i] = sum == 0 ? 0 : (double)(expl((x[i] - peak) * scale) / sum);
        bounds[i] = want[i] > 0 ? want[i] * (32 + 3 * (double)(peak - x[i]) * scale) : 0;
    }
}

static void norm_row(const double *x, size_t count, bool centered, double epsilon, double *want,
                     double *bounds) {
    long double shift = 0;
    long double squares = 0;
    long double first = centered ? x[0] : 0;
    for (size_t i = 0; centered && i < count; i++) {
        shift += (x[i] - first) / count;
    }
    for (size_t i = 0; i < count; i++) {
        squares += (x[i] - first - shift) * (x[i] - first - shift) / count;
    }
    for (size_t i = 0; i < count; i++) {
        want[i] = (double)((x[i] - first - shift) / sqrtl(squares + epsilon));
        bounds[i] = 16 * (fabs(want[i]) + 1);
    }
}

static void check_sample(wf_test *t, int variant, wf_sample x, size_t rows, uint32_t skew) {
    weft_type type = x.array.type;
    size_t columns = x.count / rows;
    int kind = variant % KINDS;
    bool options = variant & WITH_OPTIONS;
    weft_array out = variant & IN_PLACE ? x.array : wf_poisoned(t, type, x.count, skew);
    wf_sample weight = wf_random_sample(t, type, columns, -1, 1, 0);
    wf_sample bias = wf_random_sample(t, WEFT_TYPE_F32, columns, -1, 1, 0);
    weft_norm_options norm = {.row_length = rows > 1 ? columns : 0};
    if (options) {
        norm = (weft_norm_options){columns, weight.array, bias.array, EPSILON, {0}};
    }
    weft_softmax_options softmax = {.row_length = norm.row_length, .scale = options ? SCALE : 0};
    WF_OK(t, kind == SOFTMAX ? weft_softmax(t->queue, out, x.array, &softmax)
             : kind == LAYER ? weft_layer_norm(t->queue, out, x.array, &norm)
                             : weft_rms_norm(t->queue, out, x.array, &norm));
    double *want = wf_doubles(t, x.count);
    double *bounds = wf_doubles(t, x.count);
    for (size_t at = 0; at < x.count; at += columns) {
        if (kind == SOFTMAX) {
            softmax_row(x.values + at, columns, options ? SCALE : 1, want + at, bounds + at);
        } else {
            norm_row(x.values + at, columns, kind == LAYER, options ? EPSILON : 1e-5, want + at,
                     bounds + at);
        }
    }
    for (size_t i = 0; i < x.count; i++) {
        bounds[i] *= wf_epsilon(type);
        if (options && kind != SOFTMAX) {
            want[i] = want[i] * weight.values[i % columns] + bias.values[i % columns];
        }
    }
    wf_expect_near(t, "out", type, out.view, want,
                   (wf_tolerance){.absolute = 1e-37, .ulps = 0.5, .each = bounds});
}

/* The values drift along a row, so that its tiles and chunks have unlike summaries. */
static void check(wf_test *t, const wf_shape *shape) {
    size_t count = shape->rows * shape->columns;
    double *values = wf_doubles(t, count);
    for (size_t i = 0; i < count; i++) {
        double place = (double)(i % shape->columns) / (double)shape->columns;
        values[i] =
            wf_random_real(t, -4, 4) + 5 * sin(7 * place) + (double)(i / shape->columns % 9);
    }
    check_sample(t, shape->variant, wf_sample_of(t, shape->type, values, count, shape->skew),
                 shape->rows, shape->skew);
}

static void softmax(wf_test *t) {
    WF_CHECK_SHAPES(t, check, {WEFT_TYPE_F32, 5, 1, .skew = 0},
                    {WEFT_TYPE_F32, 37, 1001, .skew = 1, .variant = WITH_OPTIONS},
                    {WEFT_TYPE_F16, 37, 128, .variant = IN_PLACE, WF_AS_GPU},
                    {WEFT_TYPE_F32, 1, 1000003, .skew = 0});
}

static void norms(wf_test *t) {
    WF_CHECK_SHAPES(t, check, {WEFT_TYPE_F32, 5, 1, .variant = LAYER},
                    {WEFT_TYPE_BF16, 37, 1001, .skew = 1, .variant = LAYER | WITH_OPTIONS},
                    {WEFT_TYPE_F32, 37, 768, .variant = RMS | WITH_OPTIONS | IN_PLACE});
}

static void f64(wf_test *t) {
    WF_CHECK_SHAPES(t, check, {WEFT_TYPE_F64, 9, 300, .variant = SOFTMAX},
                    {WEFT_TYPE_F64, 9, 300, .variant = LAYER | WITH_OPTIONS});
}

static void pieces(wf_test *t) {
    WF_CHECK_SHAPES(t, check,
                    {WEFT_TYPE_F32, 2, 50000, .variant = LAYER | WITH_OPTIONS, WF_IN_PIECES},
                    {WEFT_TYPE_F32, 37, 1001, .skew = 1, WF_IN_PIECES});
}

/* Rows at every offset from a quad: in one tile, and with no subgroups in several. */
static void ragged_rows(wf_test *t) {
    WF_CHECK_SHAPES(t, check, {WEFT_TYPE_F16, 37, 65, .variant = IN_PLACE, WF_AS_GPU},
                    {WEFT_TYPE_F32, 9, 1023, .variant = LAYER | WITH_OPTIONS, WF_AS_GPU},
                    {WEFT_TYPE_BF16, 9, 770, .variant = RMS | WITH_OPTIONS, WF_IN_WORDS},
                    {WEFT_TYPE_F32, 5, 4099, .variant = LAYER});
}

/* A GPU stores rows of these lengths through shared memory. */
static void short_rows(wf_test *t) {
    WF_CHECK_SHAPES(t, check, {WEFT_TYPE_F16, 1001, 7, .variant = IN_PLACE, WF_AS_GPU},
                    {WEFT_TYPE_F32, 101, 127, .variant = LAYER | WITH_OPTIONS, WF_AS_GPU});
}

static void subgroup_widths(wf_test *t) {
    wf_check_widths(t, check, (wf_shape){WEFT_TYPE_F32, 5, 2000, .variant = SOFTMAX});
    wf_check_widths(t, check, (wf_shape){WEFT_TYPE_F32, 9, 500, .variant = LAYER});
}

static void random_shapes(wf_test *t) {
    wf_check_random(t, check, false);
}

enum { HARD_ROWS = 8 };

static double hard_for_softmax(size_t row, size_t column, double noise) {
    const double values[HARD_ROWS] = {
        1e4 + noise,
        -1e30,
        noise * 6e37,
        column < 900 ? -INFINITY : noise,
        -INFINITY,
        column % 2 ? -FLT_MAX : -INFINITY,
        column == 500 ? NAN : noise,
        column == 500 ? NAN : -INFINITY,
    };
    return values[row];
}

static double hard_for_norms(size_t row, size_t column, double noise) {
    const double values[HARD_ROWS] = {
        1e6 + noise,
        1.2345e10,
        1.2345e30,
        noise * 1e30,
        1e25 + noise * 1e21,
        noise * 1e-20,
        column == 0 ? 1e7 : noise,
        column == 500 ? NAN : noise,
    };
    return values[row];
}

static void check_hard(wf_test *t, const wf_shape *shape) {
    size_t count = HARD_ROWS * shape->columns;
    double *values = wf_doubles(t, count);
    for (size_t i = 0; i < count; i++) {
        values[i] = (shape->variant == SOFTMAX ? hard_for_softmax : hard_for_norms)(
            i / shape->columns, i % shape->columns, wf_random_real(t, -4, 4));
    }
    uint32_t skew = shape->settings.schedule == WEFT_SCHEDULE_GPU ? 0 : 1;
    check_sample(t, shape->variant, wf_sample_of(t, shape->type, values, count, skew), HARD_ROWS,
                 skew);
}

/* Large values, masks, constant rows, outliers and NaN. */
static void hard_values(wf_test *t) {
    WF_CHECK_SHAPES(t, check_hard, {WEFT_TYPE_F32, HARD_ROWS, 1001, .variant = SOFTMAX},
                    {WEFT_TYPE_F32, HARD_ROWS, 1001, .variant = LAYER},
                    {WEFT_TYPE_F32, HARD_ROWS, 1001, .variant = RMS},
                    {WEFT_TYPE_F32, HARD_ROWS, 40001, .variant = SOFTMAX},
                    {WEFT_TYPE_F32, HARD_ROWS, 40001, .variant = LAYER},
                    {WEFT_TYPE_F32, HARD_ROWS, 40001, .variant = LAYER, WF_AS_GPU});
}

/* The squares overflow, and the reciprocal of the deviation is subnormal. */
static void check_largest(wf_test *t, const wf_shape *shape) {
    const double sizes[] = {1e36, 1e37, 5e37, 1e38, 2e38, 3e38};
    size_t count = WF_LENGTH(sizes) * shape->columns;
    double *values = wf_doubles(t, count);
    for (size_t i = 0; i < count; i++) {
        values[i] = shape->variant == LAYER && i % 2 ? 0 : sizes[i / shape->columns];
    }
    check_sample(t, shape->variant, wf_sample_of(t, shape->type, values, count, 0),
                 WF_LENGTH(sizes), 0);
}

static void largest_values(wf_test *t) {
    WF_CHECK_SHAPES(t, check_largest, {WEFT_TYPE_F32, 6, 4, .variant = LAYER},
                    {WEFT_TYPE_F32, 6, 4, .variant = RMS},
                    {WEFT_TYPE_F32, 6, 768, .variant = LAYER},
                    {WEFT_TYPE_F32, 6, 4096, .variant = LAYER, WF_AS_GPU});
}

/* A GPU shares each among groups that wait for each other, if there are enough to leave its cache.
 * On a CPU driver, most give up and try again. */
static void long_rows(wf_test *t) {
    size_t rows = t->info->type == WEFT_DEVICE_CPU ? 17 : t->info->compute_units + 1;
    WF_CHECK_SHAPES(
        t, check, {WEFT_TYPE_F32, rows, 50257, .variant = IN_PLACE, WF_AS_GPU},
        {WEFT_TYPE_F32, rows, 32769, .variant = LAYER | WITH_OPTIONS | IN_PLACE, WF_AS_GPU},
        {WEFT_TYPE_F32, rows / 4 + 1, 131072, .variant = RMS, WF_AS_GPU});
    WF_CHECK_SHAPES(t, check_hard, {WEFT_TYPE_F32, HARD_ROWS, 4096 * rows + 1, WF_AS_GPU});
}

static void refusals(wf_test *t) {
    weft_array in = wf_poisoned(t, WEFT_TYPE_F32, 12, 0);
    weft_array out = wf_poisoned(t, WEFT_TYPE_F32, 12, 0);
    weft_array nothing = wf_poisoned(t, WEFT_TYPE_F32, 0, 0);
    WF_OK(t, weft_softmax(t->queue, nothing, nothing, NULL));
    WF_OK(t, weft_layer_norm(t->queue, nothing, nothing, &(weft_norm_options){.row_length = 3}));
    WF_REFUSED(t, weft_softmax(t->queue, out, weft_array_of(in.view, WEFT_TYPE_I32), NULL),
               WEFT_ERROR_INVALID, "softmax: the input is i32, but must be f32, f16, bf16 or f64");
    WF_REFUSED(t, weft_softmax(t->queue, out, in, &(weft_softmax_options){.scale = -1}),
               WEFT_ERROR_INVALID, "the scale is -1");
    WF_REFUSED(t, weft_softmax(t->queue, out, nothing, NULL), WEFT_ERROR_INVALID, "must have 0");
    WF_REFUSED(t, weft_rms_norm(t->queue, out, in, &(weft_norm_options){.epsilon = NAN}),
               WEFT_ERROR_INVALID, "epsilon");
    WF_REFUSED(t,
               weft_rms_norm(t->queue, out, in, &(weft_norm_options){.row_length = 4, .bias = in}),
               WEFT_ERROR_INVALID, "the bias has 12 elements, but must have 4");
    WF_REFUSED(t, weft_rms_norm(t->queue, out, in, &(weft_norm_options){.reserved = {1}}),
               WEFT_ERROR_UNSUPPORTED, "reserved");
    wf_expect_filled(t, "out", out.view, WF_POISON);
}

const wf_case wf_ops_normalize_cases[] = {
    WF_CASE(softmax),
    WF_CASE(norms),
    WF_CASE(f64, .needs = WEFT_FEATURE_FLOAT64),
    WF_CASE(pieces),
    WF_CASE(subgroup_widths),
    WF_CASE(random_shapes),
    WF_CASE(ragged_rows),
    WF_CASE(short_rows),
    WF_CASE(long_rows, .needs = WEFT_FEATURE_SUBGROUP_ARITHMETIC),
    WF_CASE(hard_values),
    WF_CASE(largest_values),
    WF_CASE(refusals),
    {0},
};
