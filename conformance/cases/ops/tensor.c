/* Views, and the map and the copy on tensors. */
#include "conformance/cases/ops/layouts.h"

#include <math.h>

#define F16 WEFT_TYPE_F16
#define F32 WEFT_TYPE_F32
#define I32 WEFT_TYPE_I32
#define EXACTLY ((wf_tolerance){0})

/* Each element is its own place. */
static weft_tensor counting(wf_test *t, uint32_t rank, const uint64_t *shape) {
    const uint64_t count = weft_tensor_count(weft_tensor_of((weft_view){0}, I32, rank, shape));
    double *values = wf_doubles(t, count);
    for (uint64_t i = 0; i < count; i++) {
        values[i] = (double)i;
    }
    return wf_arranged(t, I32, WF_DENSE, values, rank, shape);
}

static void expect_view(wf_test *t, const char *what, weft_tensor view, const double *want,
                        size_t count) {
    wf_context(t, "%s", what);
    WF_EXPECT(t, !view.fault);
    WF_EQUAL(t, weft_tensor_count(view), count);
    wf_compare_near(t, "the view", view.type, wf_elements_of(t, view), want, count, EXACTLY);
}

#define VIEW(view, ...)                                                                            \
    expect_view(t, #view, view, (const double[]){__VA_ARGS__},                                     \
                WF_LENGTH(((const double[]){__VA_ARGS__})))

static void views(wf_test *t) {
    const weft_tensor x = counting(t, WEFT_SHAPE(2, 3, 4)), row = counting(t, WEFT_SHAPE(4));
    const weft_tensor corner = weft_tensor_slice(weft_tensor_slice(x, 1, 1, 2, 1), 2, 0, 2, 3);
    VIEW(corner, 4, 7, 8, 11, 16, 19, 20, 23);
    VIEW(weft_tensor_slice(row, -1, 3, 2, -2), 3, 1);
    VIEW(weft_tensor_select(x, -1, 1), 1, 5, 9, 13, 17, 21);
    VIEW(weft_tensor_select(row, 0, 2), 2);
    VIEW(weft_tensor_swap(corner, 0, -1), 4, 16, 8, 20, 7, 19, 11, 23);
    VIEW(weft_tensor_permute(corner, (const int[]){1, -1, 0}), 4, 16, 7, 19, 8, 20, 11, 23);
    VIEW(weft_tensor_broadcast(weft_tensor_reshape(row, WEFT_SHAPE(4, 1)), WEFT_SHAPE(1, 4, 2)), 0,
         0, 1, 1, 2, 2, 3, 3);
    VIEW(weft_tensor_reshape(weft_tensor_select(x, 2, 3), WEFT_SHAPE(3, 1, 2)), 3, 7, 11, 15, 19,
         23);
    VIEW(weft_tensor_as(weft_tensor_slice(weft_tensor_select(x, 1, 2), 1, 1, 1, 1), WEFT_TYPE_U16),
         9, 0, 21, 0);
    WF_EQUAL(t, weft_tensor_view(corner).size, 20 * sizeof(int32_t));
    WF_EQUAL(t, weft_tensor_view(weft_tensor_slice(x, 0, 2, 0, 1)).size, 0);
}

/* A view that cannot be made keeps its fault through later views, until an operation names it. */
static void faulty_views(wf_test *t) {
    const weft_tensor x = counting(t, WEFT_SHAPE(2, 3)), swapped = weft_tensor_swap(x, 0, 1);
    weft_tensor outside = x;
    outside.strides[0] = INT64_MAX;
    const struct {
        weft_tensor view;
        const char *words;
    } faults[] = {
        {weft_tensor_of(weft_tensor_view(x), I32, WEFT_SHAPE(7)), "more elements than its view"},
        {weft_tensor_of(weft_tensor_view(x), I32, WEFT_SHAPE(1ULL << 32, 1ULL << 32)), "more"},
        {weft_tensor_reshape(x, WEFT_SHAPE(1, 1, 1, 1, 1, 1, 1, 2, 3)), "8 axes"},
        {weft_tensor_swap(weft_tensor_slice(x, 1, 1, 2, 2), 0, 1), "passes the end of its axis"},
        {weft_tensor_slice(x, 1, 1, 3, -1), "passes the end of its axis"},
        {weft_tensor_slice(x, 1, 0, 1, 0), "step of 0"},
        {weft_tensor_select(x, -3, 0), "an axis that it lacks"},
        {weft_tensor_permute(x, (const int[]){1, -1}), "each axis once"},
        {weft_tensor_broadcast(x, WEFT_SHAPE(3, 3)), "broadcast"},
        {weft_tensor_reshape(x, WEFT_SHAPE(5)), "another number of elements"},
        {weft_tensor_reshape(swapped, WEFT_SHAPE(6)), "keep apart"},
        {weft_tensor_as(x, WEFT_TYPE_I64), "does not divide"},
        {swapped, "the shape [3, 2], which does not broadcast to [2, 3]"},
        {outside, "passes the end"},
        {{0}, "no buffer"},
    };
    const weft_tensor out = wf_arranged(t, I32, WF_DENSE, NULL, 2, x.shape);
    for (size_t i = 0; i < WF_LENGTH(faults); i++) {
        WF_REFUSED(t, weft_tensor_copy(t->queue, out, faults[i].view), WEFT_ERROR_INVALID,
                   faults[i].words);
    }
    WF_REFUSED(t,
               weft_tensor_copy(
                   t->queue, weft_tensor_broadcast(weft_tensor_select(out, 0, 0), 2, x.shape), x),
               WEFT_ERROR_INVALID, "overlap");
    wf_expect_filled(t, "the output", weft_tensor_view(out), WF_POISON);
}

static void creation(wf_test *t) {
    weft_tensor made;
    WF_OK(t, weft_tensor_create(t->queue, F16, WEFT_SHAPE(3, 4), NULL, &made));
    WF_EQUAL(t, weft_buffer_size(made.buffer), 24);
    wf_expect_filled(t, "a new tensor", weft_tensor_view(made), 0);
    weft_buffer_release(made.buffer);
    WF_REFUSED(t, weft_tensor_create(t->queue, F32, WEFT_SHAPE(1ULL << 62, 4), NULL, &made),
               WEFT_ERROR_INVALID, "no such tensor");
}

/* ---- Copies ---- */

static void check_copy(wf_test *t, const wf_tensor_trial *trial) {
    const weft_tensor in = wf_trial_input(t, trial, 0, 100), out = wf_trial_output(t, trial);
    const uint64_t count = weft_tensor_count(in);
    WF_OK(t, weft_tensor_copy(t->queue, out, in));
    double *want = wf_values_of(t, in);
    void *converted = wf_scratch(t, 8);
    for (uint64_t i = 0; i < count; i++) {
        wf_store_real(out.type, converted, 0, want[i]);
        want[i] = wf_load_real(out.type, converted, 0);
    }
    wf_expect_tensor(t, "the copy", out, want, EXACTLY);
}

static void copies(wf_test *t) {
    WF_CHECK_TRIALS(t, check_copy, {F32, F32, {70, 36}, .from = WF_BY_COLUMNS},
                    {F16, F16, {3, 5, 7, 8}, .from = WF_INTERLEAVED, .to = WF_PADDED},
                    {F32, F32, {40, 3, 50}, .from = WF_BY_COLUMNS, WF_AS_GPU},
                    {F16, F16, {72, 2, 3, 136}, .from = WF_BY_COLUMNS, .to = WF_PADDED, WF_AS_GPU},
                    {WEFT_TYPE_I64,
                     WEFT_TYPE_I64,
                     {67, 5, 33},
                     .from = WF_PADDED,
                     .to = WF_BY_COLUMNS,
                     WF_IN_PIECES},
                    {WEFT_TYPE_U8, WEFT_TYPE_U8, {33, 65}, .to = WF_BY_COLUMNS, WF_IN_WORDS},
                    {WEFT_TYPE_I16, F32, {150, 301}, .from = WF_BACKWARDS, WF_IN_PIECES},
                    {F32, WEFT_TYPE_I8, {2, 2, 2, 2, 2, 2, 2, 3}, .to = WF_BY_COLUMNS});
}

static void overlapping_copies(wf_test *t) {
    enum { SIDE = 70, COUNT = SIDE * SIDE };
    const weft_tensor x = counting(t, WEFT_SHAPE(SIDE, SIDE));
    const weft_tensor flat = weft_tensor_reshape(x, WEFT_SHAPE(COUNT));
    const weft_tensor pairs[][2] = {
        {x, weft_tensor_swap(x, 0, 1)},
        {flat, weft_tensor_slice(flat, 0, COUNT - 1, COUNT, -1)},
        {weft_tensor_slice(flat, 0, 1, COUNT - 1, 1), weft_tensor_slice(flat, 0, 0, COUNT - 1, 1)},
        {weft_tensor_select(x, 1, 3), weft_tensor_select(x, 0, 60)},
    };
    for (size_t i = 0; i < WF_LENGTH(pairs); i++) {
        const double *want = wf_values_of(t, pairs[i][1]);
        WF_OK(t, weft_tensor_copy(t->queue, pairs[i][0], pairs[i][1]));
        expect_view(t, "a copy", pairs[i][0], want, weft_tensor_count(pairs[i][0]));
    }
}

/* ---- Maps ---- */

/* Two outputs, an input that is broadcast along `axis`, the index on it, a scalar and a table. */
static void check_map(wf_test *t, const wf_tensor_trial *trial) {
    const weft_tensor x = wf_trial_input(t, trial, 0, 20);
    const weft_tensor y = weft_tensor_slice(wf_trial_input(t, trial, 0, 20), trial->axis, 0, 1, 1);
    const weft_tensor table = wf_arranged_random(t, I32, trial->from, 0, 50, WEFT_SHAPE(5, 3));
    const weft_tensor outs[] = {wf_trial_output(t, trial),
                                wf_arranged(t, I32, trial->from, NULL, x.rank, x.shape)};
    const weft_tensor_operand operands[] = {
        weft_tensor_input("x", x), weft_tensor_table("table", table), weft_tensor_input("y", y),
        weft_tensor_index("i", trial->axis), weft_tensor_scalar("two", 2)};
    WF_OK(t, weft_tensor_map(t->queue, outs, 2,
                             "j = i % 7; floor(x) + floor(y) * two, i + table[j - 1, i % 3]",
                             operands, WF_LENGTH(operands)));
    const wf_lines lines = wf_lines_of(x, trial->axis);
    double *first = wf_values_of(t, x), *second = wf_doubles(t, weft_tensor_count(x));
    const double *ys = wf_values_of(t, weft_tensor_broadcast(y, x.rank, x.shape));
    const double *entries = wf_values_of(t, table);
    for (uint64_t at = 0; at < weft_tensor_count(x); at++) {
        uint64_t i = at / lines.step % lines.length, row = i % 7 - 1;
        first[at] = floor(first[at]) + floor(ys[at]) * 2;
        second[at] = (double)i + (row < 5 ? entries[row * 3 + i % 3] : 0);
    }
    wf_expect_tensor(t, "the first output", outs[0], first, EXACTLY);
    wf_expect_tensor(t, "the second output", outs[1], second, EXACTLY);
}

static void maps(wf_test *t) {
    WF_CHECK_TRIALS(t, check_map, {F32, F32, {50, 128}, .axis = 1, WF_AS_GPU},
                    {F16, F32, {4, 30, 12}, 1, WF_PADDED, .to = WF_INTERLEAVED},
                    {WEFT_TYPE_I8, F16, {37, 5}, 0, WF_BACKWARDS, .to = WF_BY_COLUMNS, WF_IN_WORDS},
                    {F32, WEFT_TYPE_I64, {2, 20001}, .axis = -1, WF_IN_PIECES});
}

/* The outputs interleave and are the inputs too. The table is the whole of them. */
static void map_in_place(wf_test *t) {
    const weft_tensor x = counting(t, WEFT_SHAPE(3, 2));
    const weft_tensor outs[] = {weft_tensor_select(x, 1, 0), weft_tensor_select(x, 1, 1)};
    const weft_tensor_operand operands[] = {weft_tensor_input("a", outs[0]),
                                            weft_tensor_input("b", outs[1]),
                                            weft_tensor_table("t", x), weft_tensor_index("i", 0)};
    WF_OK(t, weft_tensor_map(t->queue, outs, 2, "b, a + 10 * t[2 - i, 0]", operands, 4));
    VIEW(x, 1, 40, 3, 22, 5, 4);
}

static void no_axes_and_no_elements(wf_test *t) {
    const weft_tensor one = counting(t, 0, NULL), none = counting(t, WEFT_SHAPE(0));
    const weft_tensor_operand operands[] = {weft_tensor_input("x", one),
                                            weft_tensor_table("empty", none)};
    WF_OK(t, weft_tensor_map(t->queue, &one, 1, "x + 7 + empty[0]", operands, 2));
    WF_OK(t, weft_tensor_copy(t->queue, none, one));
    WF_OK(t, weft_tensor_scan(t->queue, none, none, 0, NULL));
    VIEW(one, 7);
    WF_OK(t, weft_tensor_reduce(t->queue, one, none, NULL));
    VIEW(one, 0);
}

static void map_refusals(wf_test *t) {
    const weft_tensor x = counting(t, WEFT_SHAPE(2, 3));
    const weft_tensor out = wf_arranged(t, F32, WF_DENSE, NULL, 2, x.shape);
    const weft_tensor_operand operands[] = {
        weft_tensor_input("x", x), weft_tensor_table("t", x),
        weft_tensor_input("z", wf_arranged(t, WEFT_TYPE_C64, WF_DENSE, NULL, 0, NULL)),
        weft_tensor_index("i", 2)};
    static const char *const faults[][2] = {
        {"x, x", "expected 1, but found 2"},
        {"t", "needs indices"},
        {"t[0]", "takes 2 indices"},
        {"x[0]", "no table"},
        {"t[0.5, 0]", "must be integers"},
        {"y = x", "';'"},
        {"z", "complex value"},
        {"z < 1", "no complex numbers"},
    };
    for (size_t i = 0; i < WF_LENGTH(faults); i++) {
        WF_REFUSED(t, weft_tensor_map(t->queue, &out, 1, faults[i][0], operands, 3),
                   WEFT_ERROR_COMPILE, faults[i][1]);
    }
    WF_REFUSED(t, weft_tensor_map(t->queue, &out, 1, "i", operands, 4), WEFT_ERROR_INVALID,
               "operand 'i': the shape [2, 3] has no axis 2");
    WF_REFUSED(t, weft_tensor_map(t->queue, (weft_tensor[]){out, out}, 2, "1, 2", NULL, 0),
               WEFT_ERROR_INVALID, "two outputs overlap");
    WF_REFUSED(t,
               weft_tensor_map(t->queue, (weft_tensor[]){out, weft_tensor_swap(x, 0, 1)}, 2, "1, 2",
                               NULL, 0),
               WEFT_ERROR_INVALID, "must have [2, 3]");
    WF_REFUSED(t, weft_tensor_map(t->queue, &out, 0, "1", NULL, 0), WEFT_ERROR_INVALID, "outputs");
    wf_expect_filled(t, "the output", weft_tensor_view(out), WF_POISON);
}

static void created_with_part_of_a_word(wf_test *t) {
    weft_tensor bytes;
    const weft_buffer_options given = {.data = (const uint8_t[]){1, 2, 3}};
    const weft_tensor out = wf_arranged(t, F32, WF_DENSE, NULL, WEFT_SHAPE(3));
    WF_OK(t, weft_tensor_create(t->queue, WEFT_TYPE_U8, WEFT_SHAPE(3), &given, &bytes));
    const weft_status status = weft_tensor_copy(t->queue, out, bytes);
    weft_buffer_release(bytes.buffer);
    WF_OK(t, status);
    VIEW(out, 1, 2, 3);
}

/* ---- Compiling ahead ---- */

typedef struct prepared {
    weft_tensor out;
    const char *expression;
    uint64_t calls;
} prepared;

static weft_status fill_some(weft_queue *queue, uint64_t size, void *context) {
    prepared *p = context;
    const weft_tensor part = weft_tensor_slice(p->out, 0, 0, size, 1);
    p->calls++;
    return weft_tensor_map(queue, &part, 1, p->expression, NULL, 0);
}

static void preparation(wf_test *t) {
    prepared p = {wf_arranged(t, F32, WF_DENSE, NULL, WEFT_SHAPE(3)), "41 + 1", 0};
    WF_OK(t, weft_prepare(t->queue, fill_some, &p, 1, 3));
    WF_EQUAL(t, p.calls, 6);
    WF_REFUSED(t, weft_prepare(t->queue, fill_some, &p, 3, 4), WEFT_ERROR_INVALID, "slice");
    WF_REFUSED(t, weft_prepare(t->queue, fill_some, &(prepared){p.out, "1 +", 0}, 1, 1),
               WEFT_ERROR_COMPILE, "expected a value");
    wf_expect_filled(t, "the output of a dry run", weft_tensor_view(p.out), WF_POISON);
    WF_OK(t, fill_some(t->queue, 3, &p));
    VIEW(p.out, 42, 42, 42);
}

static void random_shapes(wf_test *t) {
    wf_check_random_trials(t, check_copy, true);
    wf_check_random_trials(t, check_map, true);
}

const wf_case wf_ops_tensor_cases[] = {
    WF_CASE(views),
    WF_CASE(faulty_views),
    WF_CASE(creation),
    WF_CASE(created_with_part_of_a_word),
    WF_CASE(copies),
    WF_CASE(overlapping_copies),
    WF_CASE(maps),
    WF_CASE(map_in_place),
    WF_CASE(no_axes_and_no_elements),
    WF_CASE(map_refusals),
    WF_CASE(preparation),
    WF_CASE(random_shapes),
    {0},
};
