#include "conformance/cases/ops/support.h"

#include <math.h>

/* The custom operator keeps the latest value above 990, so it does not commute. */
enum { INCLUSIVE_SUM, EXCLUSIVE_SUM, SUM_IN_PLACE, EXCLUSIVE_MIN, LATEST_PEAK, VARIANT_COUNT };

static void check(wf_test *t, const wf_shape *shape) {
    int variant = shape->variant % VARIANT_COUNT;
    size_t count = shape->rows * shape->columns;
    weft_type type = shape->type;
    wf_sample x =
        wf_random_sample(t, type, count, type == WEFT_TYPE_U32 ? 0 : -1000, 1000, shape->skew);
    bool sums = variant <= SUM_IN_PLACE;
    weft_type out_type = sums && weft_type_size(type) == 2 ? WEFT_TYPE_F32 : type;
    weft_scan_options options = {
        .op = sums                       ? WEFT_OPERATOR_SUM
              : variant == EXCLUSIVE_MIN ? WEFT_OPERATOR_MIN
                                         : WEFT_OPERATOR_CUSTOM,
        .exclusive = variant == EXCLUSIVE_SUM || variant == EXCLUSIVE_MIN,
        .expression = variant == LATEST_PEAK ? "b > 990 ? b : a > 990 ? a : 0" : NULL,
    };
    weft_array out = variant == SUM_IN_PLACE && out_type == type
                         ? x.array
                         : wf_poisoned(t, out_type, count, shape->skew);
    WF_OK(t, weft_scan(t->queue, out, x.array, &options));

    double *want = wf_doubles(t, count);
    double *bounds = wf_doubles(t, count);
    double greatest = type == WEFT_TYPE_I32   ? INT32_MAX
                      : type == WEFT_TYPE_U32 ? UINT32_MAX
                                              : (double)INFINITY;
    long double running = variant == EXCLUSIVE_MIN ? greatest : 0;
    double peak = 0; /* of the running sum, on whose scale each tile's additions round */
    for (size_t i = 0; i < count; i++) {
        long double before = running;
        double value = x.values[i];
        running = sums                       ? running + value
                  : variant == EXCLUSIVE_MIN ? fminl(running, value)
                  : value > 990              ? value
                                             : running;
        running = sums && type == WEFT_TYPE_U32 ? fmodl(running, 0x1p32L) : running;
        want[i] = (double)(options.exclusive ? before : running);
        peak = fmax(peak, fabs((double)running));
        bounds[i] = sums && wf_is_float(type)
                        ? (8 + sqrt((double)i / 32)) * 2 * peak * wf_epsilon(out_type)
                        : 0;
    }
    wf_expect_near(t, "out", out_type, out.view, want, (wf_tolerance){.each = bounds});
}

static void sums(wf_test *t) {
    WF_CHECK_SHAPES(t, check, {WEFT_TYPE_F32, 1, 0, .skew = 0}, {WEFT_TYPE_F32, 1, 1, .skew = 0},
                    {WEFT_TYPE_F32, 1, 1000003, .skew = 0},
                    {WEFT_TYPE_U32, 1, 8000000, .variant = EXCLUSIVE_SUM},
                    {WEFT_TYPE_F16, 1, 5001, .skew = 1, WF_IN_WORDS});
}

/* Long enough that a group which helped with half of the tiles would pass lavapipe's loop limit. */
static void many_tiles(wf_test *t) {
    WF_CHECK_SHAPES(t, check, {WEFT_TYPE_I32, 1, 8000009, .skew = 0});
}

static void in_place(wf_test *t) {
    WF_CHECK_SHAPES(t, check, {WEFT_TYPE_I32, 1, 2000001, .variant = SUM_IN_PLACE});
}

/* The start of a long output that is not aligned is scanned apart from the rest. */
static void long_and_unaligned(wf_test *t) {
    size_t length = 32768 * (t->info->compute_units ? t->info->compute_units : 16ULL) + 1001;
    WF_CHECK_SHAPES(t, check, {WEFT_TYPE_I32, 1, length, .skew = 1, .variant = EXCLUSIVE_SUM},
                    {WEFT_TYPE_F16, 1, length, .skew = 2});
}

/* Either side of the lengths that one group takes alone. */
static void lone_tiles(wf_test *t) {
    WF_CHECK_SHAPES(t, check, {WEFT_TYPE_I32, 1, 2049, WF_AS_GPU},
                    {WEFT_TYPE_I32, 1, 8193, WF_AS_GPU}, {WEFT_TYPE_I32, 1, 32767, WF_AS_GPU},
                    {WEFT_TYPE_I32, 1, 32769, WF_AS_GPU});
}

static void operators(wf_test *t) {
    WF_CHECK_SHAPES(t, check, {WEFT_TYPE_I32, 1, 70001, .skew = 3, .variant = EXCLUSIVE_MIN},
                    {WEFT_TYPE_F32, 1, 70001, .variant = LATEST_PEAK, WF_IN_PIECES});
}

static void f64(wf_test *t) {
    WF_CHECK_SHAPES(t, check, {WEFT_TYPE_F64, 1, 50001, .variant = EXCLUSIVE_SUM, WF_IN_PIECES});
}

static void subgroup_widths(wf_test *t) {
    wf_check_widths(t, check, (wf_shape){WEFT_TYPE_I32, 1, 300007, .variant = LATEST_PEAK});
}

static void random_shapes(wf_test *t) {
    wf_check_random(t, check, true);
}

/* With a CPU's plan the look-back never waits, so groups often recompute earlier tiles. */
static void same_bits_however_groups_race(wf_test *t) {
    wf_sample x = wf_random_sample(t, WEFT_TYPE_F32, 1000003, -1, 1, 0);
    weft_array out = wf_poisoned(t, WEFT_TYPE_F32, x.count, 0);
    wf_configure(t, (weft_ops_settings){.schedule = WEFT_SCHEDULE_CPU});
    WF_OK(t, weft_scan(t->queue, out, x.array, NULL));
    const void *want = wf_fetch(t, out.view);
    for (int i = 0; i < 5; i++) {
        WF_OK(t, weft_copy(t->queue, out.view, x.array.view));
        WF_OK(t, weft_scan(t->queue, out, i % 2 ? out : x.array, NULL));
        wf_expect_exact(t, "out", out.type, out.view, want);
    }
}

static void refusals(wf_test *t) {
    weft_array in = wf_poisoned(t, WEFT_TYPE_F32, 12, 0);
    weft_array shorter = wf_poisoned(t, WEFT_TYPE_F32, 11, 0);
    weft_array shifted = in;
    shifted.view.offset += 4;
    WF_REFUSED(t, weft_scan(t->queue, shorter, in, NULL), WEFT_ERROR_INVALID, "must have 12");
    WF_REFUSED(t, weft_scan(t->queue, shifted, in, NULL), WEFT_ERROR_INVALID, "overlaps");
    WF_REFUSED(t, weft_scan(t->queue, in, in, &(weft_scan_options){.op = WEFT_OPERATOR_ARGMAX}),
               WEFT_ERROR_INVALID, "operator");
    wf_expect_filled(t, "the array", in.view, WF_POISON);
}

const wf_case wf_ops_scan_cases[] = {
    WF_CASE(sums),
    WF_CASE(many_tiles),
    WF_CASE(in_place),
    WF_CASE(long_and_unaligned),
    WF_CASE(lone_tiles),
    WF_CASE(operators),
    WF_CASE(f64, .needs = WEFT_FEATURE_FLOAT64),
    WF_CASE(subgroup_widths),
    WF_CASE(random_shapes),
    WF_CASE(same_bits_however_groups_race),
    WF_CASE(refusals),
    {0},
};
