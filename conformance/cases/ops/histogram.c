#include "conformance/cases/ops/support.h"

#include <math.h>

static void check_bins(wf_test *t, wf_sample x, uint32_t bins, double lower, double upper) {
    wf_context(t, "%u bins from %g to %g of %s", bins, lower, upper, weft_type_name(x.array.type));
    weft_array out = wf_poisoned(t, WEFT_TYPE_U32, bins, 0);
    weft_histogram_options options = {.lower = lower, .upper = upper};
    WF_OK(t, weft_histogram(t->queue, out, x.array, &options));
    upper = lower == 0 && upper == 0 ? bins : upper;
    uint32_t *want = wf_scratch(t, bins * sizeof *want);
    for (size_t i = 0; i < x.count; i++) {
        uint32_t bin = 0;
        for (uint32_t step = 1U << 24; step > 0; step /= 2) {
            uint32_t next = bin + step;
            bin = next < bins && x.values[i] >= lower + (upper - lower) * next / bins ? next : bin;
        }
        want[bin] += x.values[i] >= lower && x.values[i] < upper;
    }
    wf_expect_exact(t, "bins", out.type, out.view, want);
}

static void integers(wf_test *t) {
    wf_sample x = wf_random_sample(t, WEFT_TYPE_I32, 200003, -300, 300, 0);
    check_bins(t, x, 256, 0, 0);
    check_bins(t, x, 100, -200, 200);
    check_bins(t, x, 7, -250.5, 333);
    check_bins(t, x, 200, -1e10, 1e10);
    check_bins(t, x, 3, 0.25, 0.75);
    wf_sample wide = wf_random_sample(t, WEFT_TYPE_U32, 100001, 0, UINT32_MAX, 1);
    check_bins(t, wide, 99991, 0, 0x1p32);
    check_bins(t, wf_sample_of(t, WEFT_TYPE_I32, NULL, 0, 0), 5, 0, 0);
}

/* Each edge, with the floats on either side of it. */
static void floats_at_the_edges(wf_test *t) {
    enum { BINS = 250, COUNT = 3 * (BINS + 1) + 3 };
    double values[COUNT] = {NAN, INFINITY, -INFINITY};
    for (int i = 0; i <= BINS; i++) {
        float edge = (float)(-0.7 + 2.0 * i / BINS);
        values[3 + 3 * i] = nextafterf(edge, -INFINITY);
        values[4 + 3 * i] = edge;
        values[5 + 3 * i] = nextafterf(edge, INFINITY);
    }
    wf_sample x = wf_sample_of(t, WEFT_TYPE_F32, values, COUNT, 0);
    /* The device keeps the last table of edges: each of these may use it, or differs in one way. */
    check_bins(t, x, BINS, -0.7, 1.3);
    check_bins(t, x, BINS, -0.7, 1.3);
    check_bins(t, x, BINS / 2, -0.7, 1.3);
    check_bins(t, x, BINS / 2, -0.7, 0.3);
    check_bins(t, x, BINS / 2, -0.2, 0.3);
    check_bins(t, x, BINS, -1e300, 1e300);
    check_bins(t, x, BINS, 1.3 - 1e-7, 1.3 + 1e-7);
}

static void f64(wf_test *t) {
    check_bins(t, wf_random_sample(t, WEFT_TYPE_F64, 50001, 1e9, 1e9 + 1, 1), 1000, 1e9, 1e9 + 0.9);
}

static void pieces_as_on_a_gpu(wf_test *t) {
    wf_configure(t, (weft_ops_settings){.schedule = WEFT_SCHEDULE_GPU, .max_binding_size = 65536});
    check_bins(t, wf_random_sample(t, WEFT_TYPE_BF16, 100001, -2, 2, 1), 64, -1, 1);
}

/* More bins than shared memory holds, even in 16 bits each, and enough elements to be counted there
 * in two windows. Then with so many elements in two neighbouring bins that 16 bits overflow. */
static void windows_of_bins(wf_test *t) {
    uint32_t bins = t->info->limits.max_shared_size / 2 + 3;
    size_t units = t->info->compute_units ? t->info->compute_units : 128;
    size_t count = units * (bins > 140000 ? bins / 2 : 70000);
    wf_configure(t, (weft_ops_settings){.schedule = WEFT_SCHEDULE_GPU});
    check_bins(t, wf_random_sample(t, WEFT_TYPE_F32, units * bins / 2, -9, bins + 9.0, 0), bins, 0,
               0);
    check_bins(t, wf_random_sample(t, WEFT_TYPE_F32, count, 6, 8, 0), bins, 0, 0);
}

static void refusals(wf_test *t) {
    weft_array in = wf_poisoned(t, WEFT_TYPE_F32, 12, 0);
    weft_array bins = wf_poisoned(t, WEFT_TYPE_U32, 4, 0);
    WF_REFUSED(t, weft_histogram(t->queue, bins, in, &(weft_histogram_options){.lower = 1}),
               WEFT_ERROR_INVALID, "from 1 to 0");
    WF_REFUSED(t, weft_histogram(t->queue, bins, in, &(weft_histogram_options){.upper = INFINITY}),
               WEFT_ERROR_INVALID, "not finite");
    WF_REFUSED(t, weft_histogram(t->queue, in, in, NULL), WEFT_ERROR_INVALID, "must be u32");
    wf_expect_filled(t, "bins", bins.view, WF_POISON);
}

const wf_case wf_ops_histogram_cases[] = {
    WF_CASE(integers),
    WF_CASE(floats_at_the_edges),
    WF_CASE(f64, .needs = WEFT_FEATURE_FLOAT64),
    WF_CASE(pieces_as_on_a_gpu),
    WF_CASE(windows_of_bins),
    WF_CASE(refusals),
    {0},
};
