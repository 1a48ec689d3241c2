#include "conformance/cases/ops/support.h"

#include <math.h>

/* A shape's variant encodes these settings, and every number decodes to a valid set. */
#define FILTER(rows, columns, border, flip, images)                                                \
    ((rows)-1 + 31 * ((columns)-1 + 31 * (WEFT_BORDER_##border + 3 * ((flip) + 2 * ((images)-1)))))

static weft_convolve_options options_of(const wf_shape *shape, size_t *images) {
    uint32_t variant = (uint32_t)shape->variant;
    uint32_t rest = variant / 31 / 31;
    *images = 1 + rest / 6 % 2;
    return (weft_convolve_options){shape->rows,
                                   shape->columns,
                                   1 + variant % 31,
                                   1 + variant / 31 % 31,
                                   rest % 3,
                                   rest / 3 % 2,
                                   {0}};
}

static size_t out_extent(size_t extent, uint32_t taps, weft_border border) {
    return border != WEFT_BORDER_VALID ? extent : extent < taps ? 0 : extent - taps + 1;
}

/* Where a tap reads, or -1 for a zero. */
static int64_t source_of(size_t at, uint32_t tap, uint32_t taps, size_t extent,
                         weft_border border) {
    int64_t place = (int64_t)(at + tap) - (border == WEFT_BORDER_VALID ? 0 : (taps - 1) / 2);
    int64_t near = place < 0 ? 0 : place >= (int64_t)extent ? (int64_t)extent - 1 : place;
    return near == place || border == WEFT_BORDER_CLAMP ? near : -1;
}

static double reference(const weft_convolve_options *o, const double *image, const double *filter,
                        size_t y, size_t x, double *weight) {
    long double sum = 0;
    uint32_t taps = o->filter_rows * o->filter_columns;
    for (uint32_t k = 0; k < taps; k++) {
        int64_t row = source_of(y, k / o->filter_columns, o->filter_rows, o->rows, o->border);
        int64_t column =
            source_of(x, k % o->filter_columns, o->filter_columns, o->columns, o->border);
        if (row >= 0 && column >= 0) {
            long double term =
                (long double)image[row * o->columns + column] * filter[o->flip ? taps - 1 - k : k];
            sum += term;
            *weight += (double)fabsl(term);
        }
    }
    return (double)sum;
}

static void check(wf_test *t, const wf_shape *shape) {
    size_t images = 0;
    weft_convolve_options o = options_of(shape, &images);
    size_t rows = out_extent(o.rows, o.filter_rows, o.border);
    size_t columns = out_extent(o.columns, o.filter_columns, o.border);
    size_t count = images * rows * columns;
    wf_sample in =
        wf_random_sample(t, shape->type, images * o.rows * o.columns, -1, 1, shape->skew);
    wf_sample filter = wf_random_sample(t, shape->type, o.filter_rows * o.filter_columns, -1, 1, 1);
    weft_array out = wf_poisoned(t, shape->type, count, shape->skew);
    weft_status status = weft_convolve(t->queue, out, in.array, filter.array, &o);
    double band = fmin(o.filter_rows, (double)o.rows) * (double)o.columns;
    double limit =
        (double)shape->settings.max_binding_size / (shape->type == WEFT_TYPE_F64 ? 8 : 4);
    if (count != 0 && limit != 0 && band > limit) {
        WF_REFUSED(t, status, WEFT_ERROR_UNSUPPORTED, "size of a binding");
        return;
    }
    WF_OK(t, status);
    double *want = wf_doubles(t, count);
    double *bounds = wf_doubles(t, count);
    for (size_t i = 0; i < count; i++) {
        const double *image = in.values + i / columns / rows * o.rows * o.columns;
        want[i] = reference(&o, image, filter.values, i / columns % rows, i % columns, &bounds[i]);
        bounds[i] *= 4 * wf_epsilon(shape->type);
    }
    wf_expect_near(t, "out", shape->type, out.view, want,
                   (wf_tolerance){.ulps = 0.5, .each = bounds});
}

static void borders(wf_test *t) {
    WF_CHECK_SHAPES(t, check,
                    {WEFT_TYPE_F32, 37, 132, .variant = FILTER(3, 3, ZERO, 0, 2), WF_AS_GPU},
                    {WEFT_TYPE_F16, 21, 68, .variant = FILTER(2, 6, CLAMP, 1, 1)},
                    {WEFT_TYPE_BF16, 45, 71, .skew = 1, .variant = FILTER(5, 4, VALID, 0, 2)},
                    {WEFT_TYPE_F32, 3, 9, .variant = FILTER(4, 4, VALID, 0, 1)});
}

static void largest_filter(wf_test *t) {
    WF_CHECK_SHAPES(t, check, {WEFT_TYPE_F32, 19, 45, .variant = FILTER(31, 31, ZERO, 1, 1)});
}

static void f64(wf_test *t) {
    WF_CHECK_SHAPES(t, check, {WEFT_TYPE_F64, 19, 45, .variant = FILTER(3, 5, CLAMP, 0, 1)});
}

static void pieces(wf_test *t) {
    WF_CHECK_SHAPES(t, check,
                    {WEFT_TYPE_F32, 90, 501, .variant = FILTER(5, 2, CLAMP, 0, 2), WF_IN_PIECES},
                    {WEFT_TYPE_F32, 9, 9000, .variant = FILTER(3, 3, ZERO, 0, 1), WF_IN_PIECES});
}

static void random_shapes(wf_test *t) {
    wf_check_random(t, check, false);
}

static void refusals(wf_test *t) {
    weft_array in = wf_poisoned(t, WEFT_TYPE_F32, 12, 0);
    weft_array out = wf_poisoned(t, WEFT_TYPE_F32, 12, 0);
    weft_array filter = wf_poisoned(t, WEFT_TYPE_F32, 4, 0);
    const struct {
        weft_convolve_options options;
        const char *words;
    } faults[] = {
        {{3, 4, 32, 1, .flip = false}, "each side must be 1 to 31"},
        {{3, 4, 0, 0, .flip = false}, "each side must be 1 to 31"},
        {{3, 4, 3, 3, .flip = false}, "the filter has 4 elements, but must have 9"},
        {{3, 5, 2, 2, .flip = false}, "matrices of 3 by 5"},
        {{3, 4, 2, 2, .border = WEFT_BORDER_VALID}, "the output has 12 elements, but must have 6"},
    };
    for (size_t i = 0; i < WF_LENGTH(faults); i++) {
        WF_REFUSED(t, weft_convolve(t->queue, out, in, filter, &faults[i].options),
                   WEFT_ERROR_INVALID, faults[i].words);
    }
    wf_expect_filled(t, "out", out.view, WF_POISON);
}

const wf_case wf_ops_convolve_cases[] = {
    WF_CASE(borders),
    WF_CASE(largest_filter),
    WF_CASE(f64, .needs = WEFT_FEATURE_FLOAT64),
    WF_CASE(pieces),
    WF_CASE(random_shapes),
    WF_CASE(refusals),
    {0},
};
