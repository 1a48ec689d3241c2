#include "conformance/cases/ops/support.h"

#include <math.h>

enum { SUM, MIN, MAX, ARGMIN, ARGMAX, DOT, CUSTOM, OPERATOR_COUNT }; /* as weft_operator */

/* The custom operator finds the greatest magnitude. */
static double reduce_row(int op, const double *x, const double *y, size_t count, double *weight) {
    long double sum = 0;
    size_t best = 0;
    for (size_t i = 0; i < count; i++) {
        long double term = op == DOT ? (long double)x[i] * y[i] : x[i];
        sum += term;
        *weight += op == SUM || op == DOT ? (double)fabsl(term) : 0;
        bool better = op == CUSTOM                ? fabs(x[i]) > fabs(x[best])
                      : op == MIN || op == ARGMIN ? x[i] < x[best]
                                                  : x[i] > x[best];
        best = !isnan(x[best]) && (better || isnan(x[i])) ? i : best;
    }
    return op == SUM || op == DOT         ? (double)sum
           : op == ARGMIN || op == ARGMAX ? (double)best
           : op == CUSTOM                 ? fabs(x[best])
                                          : x[best];
}

static void check_sample(wf_test *t, int op, wf_sample x, size_t rows, weft_type out_type) {
    size_t columns = x.count / rows;
    wf_sample y = op == DOT ? wf_random_sample(t, x.array.type, x.count, -3, 3, 0) : x;
    weft_reduce_options options = {.op = (weft_operator)op, .row_length = rows > 1 ? columns : 0};
    options.other = op == DOT ? y.array : options.other;
    options.expression = op == CUSTOM ? "max(abs(a), abs(b))" : NULL;
    weft_array out = wf_poisoned(t, out_type, rows, 1);
    WF_OK(t, weft_reduce(t->queue, out, x.array, &options));
    double *want = wf_doubles(t, rows);
    double *bounds = wf_doubles(t, rows);
    for (size_t row = 0; row < rows; row++) {
        size_t at = row * columns;
        want[row] = reduce_row(op, x.values + at, y.values + at, columns, &bounds[row]);
        bounds[row] *= wf_is_float(out_type) ? 4 * wf_epsilon(out_type) : 0;
    }
    wf_expect_near(t, "out", out_type, out.view, want, (wf_tolerance){.each = bounds});
}

/* The variant is the operator. */
static void check(wf_test *t, const wf_shape *shape) {
    int op = shape->variant % OPERATOR_COUNT;
    weft_type out_type = weft_type_size(shape->type) == 2 ? WEFT_TYPE_F32 : shape->type;
    if (op == ARGMIN || op == ARGMAX) {
        out_type = op == ARGMIN ? WEFT_TYPE_U32 : WEFT_TYPE_I64;
    }
    size_t count = shape->rows * shape->columns;
    check_sample(t, op, wf_random_sample(t, shape->type, count, -900, 1000, shape->skew),
                 shape->rows, out_type);
}

static void sums(wf_test *t) {
    WF_CHECK_SHAPES(t, check, {WEFT_TYPE_F32, 1, 1, .skew = 0},
                    {WEFT_TYPE_F32, 1, 1000003, .skew = 0}, {WEFT_TYPE_F32, 333, 77, .skew = 1},
                    {WEFT_TYPE_F16, 5, 1001, .skew = 1, WF_IN_WORDS},
                    {WEFT_TYPE_BF16, 3, 4000, .variant = DOT});
}

static void extremes(wf_test *t) {
    WF_CHECK_SHAPES(t, check, {WEFT_TYPE_I32, 7, 1000, .variant = MIN},
                    {WEFT_TYPE_U32, 7, 999, .variant = MAX},
                    {WEFT_TYPE_F32, 7, 1000, .variant = CUSTOM});
}

/* Integers repeat, so the first of equals must win, across lanes, chunks and pieces. */
static void positions(wf_test *t) {
    WF_CHECK_SHAPES(t, check,
                    {WEFT_TYPE_I32, 2, 40000, .variant = ARGMAX, WF_IN_PIECES, WF_AS_GPU});
}

static void f64(wf_test *t) {
    WF_CHECK_SHAPES(t, check, {WEFT_TYPE_F64, 3, 1001, .variant = DOT, WF_AS_GPU});
}

static void pieces(wf_test *t) {
    WF_CHECK_SHAPES(t, check, {WEFT_TYPE_F32, 999, 77, .skew = 1, WF_IN_PIECES});
}

static void subgroup_widths(wf_test *t) {
    wf_check_widths(t, check, (wf_shape){WEFT_TYPE_F32, 5, 2000, .skew = 0});
    wf_check_widths(t, check, (wf_shape){WEFT_TYPE_I32, 3, 4001, .variant = ARGMIN});
}

static void random_shapes(wf_test *t) {
    wf_check_random(t, check, true);
}

static void special_values(wf_test *t) {
    const double values[] = {1,         NAN,       3,         NAN,      -INFINITY, -INFINITY,
                             -INFINITY, -INFINITY, -INFINITY, INFINITY, 2,         INFINITY};
    wf_sample x = wf_sample_of(t, WEFT_TYPE_F32, values, WF_LENGTH(values), 0);
    check_sample(t, MIN, x, 3, WEFT_TYPE_F32);
    check_sample(t, ARGMAX, x, 3, WEFT_TYPE_I32);
}

static void empty(wf_test *t) {
    weft_array nothing = wf_poisoned(t, WEFT_TYPE_F32, 0, 0);
    weft_array out = wf_poisoned(t, WEFT_TYPE_F32, 3, 0);
    WF_OK(t, weft_reduce(t->queue, out, nothing, &(weft_reduce_options){.op = WEFT_OPERATOR_MIN}));
    wf_expect_filled(t, "minima", out.view, 0x7f800000);
    out.type = WEFT_TYPE_U32;
    WF_OK(t,
          weft_reduce(t->queue, out, nothing, &(weft_reduce_options){.op = WEFT_OPERATOR_ARGMAX}));
    wf_expect_filled(t, "positions", out.view, UINT32_MAX);
    WF_OK(t, weft_reduce(t->queue, nothing, nothing, &(weft_reduce_options){.row_length = 5}));
}

static void release_graph(void *graph) {
    weft_graph_release(graph);
}

/* The scratch between its passes is released before the replays, and others take from the pool. */
static void same_bits_from_a_graph(wf_test *t) {
    wf_sample x = wf_random_sample(t, WEFT_TYPE_F32, 1000003, -1, 1, 0);
    weft_array out = wf_poisoned(t, WEFT_TYPE_F32, 1, 1);
    weft_graph *graph = NULL;
    wf_configure(t, (weft_ops_settings){0});
    WF_OK(t, weft_graph_begin(t->queue));
    weft_status recorded = weft_reduce(t->queue, out, x.array, NULL);
    WF_OK(t, weft_graph_end(t->queue, &graph));
    wf_defer(t, release_graph, graph);
    WF_OK(t, recorded);
    wf_expect_filled(t, "before the replay", out.view, WF_POISON);
    WF_OK(t, weft_reduce(t->queue, out, x.array, NULL));
    const void *want = wf_fetch(t, out.view);
    for (int i = 0; i < 5; i++) {
        weft_view other = weft_whole(wf_buffer(t, 256U << i, NULL));
        WF_OK(t, weft_fill(t->queue, out.view, WF_POISON));
        WF_OK(t, weft_graph_replay(t->queue, graph));
        wf_expect_exact(t, "sum", out.type, out.view, want);
        wf_expect_filled(t, "another buffer", other, 0);
    }
}

static void refusals(wf_test *t) {
    weft_array in = wf_poisoned(t, WEFT_TYPE_I32, 12, 0);
    weft_array out = wf_poisoned(t, WEFT_TYPE_I32, 1, 0);
    const struct {
        weft_reduce_options options;
        const char *words;
    } faults[] = {
        {{.row_length = 5}, "no whole number of rows of 5"},
        {{.row_length = 4}, "the output has 1 elements, but must have 3"},
        {{.op = WEFT_OPERATOR_DOT}, "the second factor has no buffer"},
        {{.other = in}, "needs WEFT_OPERATOR_DOT"},
        {{.expression = "a * b"}, "needs WEFT_OPERATOR_CUSTOM"},
        {{.op = WEFT_OPERATOR_CUSTOM}, "the expression is null"},
        {{.op = WEFT_OPERATOR_CUSTOM, .expression = "a * b", .identity = 0.5}, "no value of i32"},
        {{.op = (weft_operator)99}, "operator 99"},
    };
    for (size_t i = 0; i < WF_LENGTH(faults); i++) {
        WF_REFUSED(t, weft_reduce(t->queue, out, in, &faults[i].options), WEFT_ERROR_INVALID,
                   faults[i].words);
    }
    wf_expect_filled(t, "out", out.view, WF_POISON);
}

const wf_case wf_ops_reduce_cases[] = {
    WF_CASE(sums),          WF_CASE(extremes),
    WF_CASE(positions),     WF_CASE(f64, .needs = WEFT_FEATURE_FLOAT64),
    WF_CASE(pieces),        WF_CASE(subgroup_widths),
    WF_CASE(random_shapes), WF_CASE(special_values),
    WF_CASE(empty),         WF_CASE(same_bits_from_a_graph),
    WF_CASE(refusals),      {0},
};
