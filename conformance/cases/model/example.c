/* The kernels in examples/kernels/, at sizes that do not fill their groups. */
#include "conformance/case.h"

#include <float.h>
#include <math.h>

enum { GROUP = 256, TILE = 16 };

static const uint32_t counts[] = {0, 1, 2, 255, 256, 257, 1000, 65537, 300007};

static uint32_t groups_for(uint32_t count, uint32_t size) {
    return (count + size - 1) / size;
}

static float *random_floats(wf_test *t, size_t count) {
    return wf_random_values(t, WEFT_TYPE_F32, count, -4, 4);
}

static weft_view floats(wf_test *t, const float *values, size_t count) {
    return wf_input(t, values, count * sizeof *values);
}

/* Its inputs are the first bindings, and its result is the next. */
typedef struct elementwise {
    const char *path;
    size_t input_count;
    double (*reference)(double a, double b, double c);
    double error;
} elementwise;

static double add(double a, double b, double c) {
    (void)c;
    return a + b;
}

static double relu(double a, double b, double c) {
    (void)b, (void)c;
    return fmax(a, 0);
}

static void check_elementwise(wf_test *t) {
    const elementwise *kernel = t->data;
    for (size_t n = 0; n < WF_LENGTH(counts); n++) {
        uint32_t count = counts[n];
        wf_context(t, "%u values", count);
        const float *a = random_floats(t, count);
        const float *b = random_floats(t, count);
        const float *c = random_floats(t, count);
        double *want = wf_scratch(t, count * sizeof *want);
        for (size_t i = 0; i < count; i++) {
            want[i] = kernel->reference(a[i], b[i], c[i]);
        }
        weft_view views[4] = {floats(t, a, count), floats(t, b, count), floats(t, c, count)};
        weft_view result = views[kernel->input_count] = wf_output(t, 4ULL * count);
        wf_launch(t, t->queue, wf_kernel(t, kernel->path), weft_grid1(groups_for(count, GROUP)),
                  &count, sizeof count, views, kernel->input_count + 1);
        wf_expect_near(t, "result", WEFT_TYPE_F32, result, want,
                       (wf_tolerance){.absolute = kernel->error});
    }
}

/* Small whole numbers add up exactly, so that one lost value shows. */
static void reduce(wf_test *t) {
    for (size_t n = 1; n < WF_LENGTH(counts); n++) {
        uint32_t count = counts[n];
        wf_context(t, "%u values", count);
        float *values = wf_scratch(t, count * sizeof *values);
        float want = 0;
        for (size_t i = 0; i < count; i++) {
            values[i] = (float)(1 + wf_random_below(t, 9));
            want += values[i];
        }
        weft_view view = floats(t, values, count);
        do {
            weft_view sums = wf_output(t, 4ULL * groups_for(count, GROUP));
            WF_RUN_PUSH(t, wf_kernel(t, "reduce.comp"), groups_for(count, GROUP), count, view,
                        sums);
            view = sums;
            count = groups_for(count, GROUP);
        } while (count > 1);
        wf_expect_exact(t, "sum", WEFT_TYPE_F32, view, &want);
    }
}

/* Rows lie around 0 and far to either side, where exp() alone overflows or vanishes. */
static void softmax(wf_test *t) {
    const uint32_t widths[] = {1, 2, 100, 256, 257, 5003};
    const float centres[] = {0, 1000, -1000};
    for (size_t n = 0; n < WF_LENGTH(widths); n++) {
        uint32_t columns = widths[n];
        size_t count = WF_LENGTH(centres) * columns;
        wf_context(t, "%u columns", columns);
        float *x = random_floats(t, count);
        double *want = wf_scratch(t, count * sizeof *want);
        double totals[WF_LENGTH(centres)] = {0};
        for (size_t i = 0; i < count; i++) {
            x[i] += centres[i / columns];
            want[i] = exp((double)x[i] - centres[i / columns]);
            totals[i / columns] += want[i];
        }
        for (size_t i = 0; i < count; i++) {
            want[i] /= totals[i / columns];
        }
        weft_view y = wf_output(t, 4 * count);
        WF_RUN_PUSH(t, wf_kernel(t, "softmax.comp"), WF_LENGTH(centres), columns,
                    floats(t, x, count), y);
        wf_expect_near(t, "y", WEFT_TYPE_F32, y, want, (wf_tolerance){.relative = 1e-5});
    }
}

static void matmul(wf_test *t) {
    const uint32_t shapes[][3] = {{1, 1, 1},   {16, 16, 16}, {17, 15, 33},  {1, 100, 7},
                                  {100, 1, 7}, {5, 3, 0},    {67, 131, 259}};
    for (size_t s = 0; s < WF_LENGTH(shapes); s++) {
        size_t m = shapes[s][0], n = shapes[s][1], k = shapes[s][2];
        wf_context(t, "m %zu, n %zu, k %zu", m, n, k);
        const float *a = random_floats(t, m * k);
        const float *b = random_floats(t, k * n);
        double *want = wf_scratch(t, m * n * sizeof *want);
        double *bounds = wf_scratch(t, m * n * sizeof *bounds);
        for (size_t i = 0; i < m * n; i++) {
            for (size_t j = 0; j < k; j++) {
                double term = (double)a[i / n * k + j] * b[j * n + i % n];
                want[i] += term;
                bounds[i] += fabs(term) * (double)k * FLT_EPSILON;
            }
        }
        weft_view c = wf_output(t, 4 * m * n);
        weft_grid grid = weft_grid2(groups_for(shapes[s][1], TILE), groups_for(shapes[s][0], TILE));
        wf_launch(t, t->queue, wf_kernel(t, "matmul.comp"), grid, shapes[s], sizeof shapes[s],
                  WF_VIEWS(floats(t, a, m * k), floats(t, b, k * n), c));
        wf_expect_near(t, "c", WEFT_TYPE_F32, c, want, (wf_tolerance){.each = bounds});
    }
}

/* The errors are one unit in the last place for each operation, at its largest result. */
const wf_case wf_example_cases[] = {
    {"add", check_elementwise, 0, &(const elementwise){"add.comp", 2, add, 0x1p-21}},
    {"fma", check_elementwise, 0, &(const elementwise){"fma.comp", 3, fma, 0x1p-20 + 0x1p-19}},
    {"relu", check_elementwise, 0, &(const elementwise){"relu.comp", 1, relu, 0}},
    WF_CASE(reduce),
    WF_CASE(softmax),
    WF_CASE(matmul),
    {0},
};
