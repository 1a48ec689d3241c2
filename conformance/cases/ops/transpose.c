#include "conformance/cases/ops/support.h"

/* Random bits, NaNs among them, must come through. The variant gives the number of matrices. */
static void check(wf_test *t, const wf_shape *shape) {
    size_t area = shape->rows * shape->columns;
    size_t count = (1 + shape->variant % 3) * area;
    uint32_t size = (uint32_t)weft_type_size(shape->type);
    const void *values = wf_random_bytes(t, count * size);
    void *want = wf_scratch(t, count * size);
    for (size_t i = 0; i < count; i++) {
        size_t row = i % area / shape->columns;
        size_t place = i - i % area + i % shape->columns * shape->rows + row;
        wf_store_bits(shape->type, want, place, wf_load_bits(shape->type, values, i));
    }
    weft_view in = wf_guarded(t, values, count * size, shape->skew * size);
    weft_array out = wf_poisoned(t, shape->type, count, shape->skew);
    WF_OK(t, weft_transpose(t->queue, out, weft_array_of(in, shape->type), shape->rows,
                            shape->columns));
    wf_expect_exact(t, "out", shape->type, out.view, want);
}

static void sizes(wf_test *t) {
    WF_CHECK_SHAPES(t, check, {WEFT_TYPE_F32, 132, 68, .variant = 2, WF_AS_GPU},
                    {WEFT_TYPE_F32, 67, 131, .skew = 1}, {WEFT_TYPE_I32, 3, 2001, .skew = 0},
                    {WEFT_TYPE_F32, 1, 9, .skew = 0}, {WEFT_TYPE_F32, 0, 9, .skew = 0});
}

static void types(wf_test *t) {
    WF_CHECK_SHAPES(t, check, {WEFT_TYPE_F16, 68, 100, .skew = 0},
                    {WEFT_TYPE_BF16, 35, 67, .skew = 1, WF_IN_WORDS},
                    {WEFT_TYPE_F64, 66, 34, .variant = 1});
}

/* A GPU shifts each line of a tile to the start of a sector. These have tiles at no edge, too. */
static void lines_between_sectors(wf_test *t) {
    WF_CHECK_SHAPES(t, check, {WEFT_TYPE_F32, 383, 131, .skew = 3, .variant = 1, WF_AS_GPU},
                    {WEFT_TYPE_F32, 260, 132, WF_AS_GPU},
                    {WEFT_TYPE_F16, 377, 131, .skew = 1, WF_AS_GPU},
                    {WEFT_TYPE_F16, 388, 132, .skew = 4, WF_AS_GPU},
                    {WEFT_TYPE_F64, 257, 70, .skew = 1, WF_AS_GPU, WF_IN_PIECES});
}

/* A GPU writes lines of fewer than 32 words as one. */
static void thin_lines(wf_test *t) {
    WF_CHECK_SHAPES(t, check, {WEFT_TYPE_F32, 3, 2001, .variant = 1, WF_AS_GPU},
                    {WEFT_TYPE_F16, 31, 301, .skew = 1, WF_AS_GPU},
                    {WEFT_TYPE_F64, 15, 1301, WF_AS_GPU, WF_IN_PIECES});
}

static void pieces(wf_test *t) {
    WF_CHECK_SHAPES(t, check, {WEFT_TYPE_F32, 201, 303, .skew = 1, .variant = 1, WF_IN_PIECES},
                    {WEFT_TYPE_F32, 67, 101, .skew = 1, .variant = 2, WF_IN_PIECES});
}

static void random_shapes(wf_test *t) {
    wf_check_random(t, check, true);
}

static void refusals(wf_test *t) {
    weft_array in = wf_poisoned(t, WEFT_TYPE_F32, 12, 0);
    weft_array out = wf_poisoned(t, WEFT_TYPE_F32, 12, 0);
    WF_REFUSED(t, weft_transpose(t->queue, out, in, 5, 2), WEFT_ERROR_INVALID,
               "matrices of 5 by 2");
    WF_REFUSED(t, weft_transpose(t->queue, out, in, (1ULL << 63) + 6, 2), WEFT_ERROR_INVALID,
               "no whole number");
    WF_REFUSED(t, weft_transpose(t->queue, out, out, 3, 4), WEFT_ERROR_INVALID, "overlaps");
    WF_REFUSED(t, weft_transpose(t->queue, out, weft_array_of(in.view, WEFT_TYPE_U32), 3, 4),
               WEFT_ERROR_INVALID, "the output is f32, but must be u32");
    wf_expect_filled(t, "out", out.view, WF_POISON);
}

const wf_case wf_ops_transpose_cases[] = {
    WF_CASE(sizes),
    WF_CASE(types),
    WF_CASE(lines_between_sectors),
    WF_CASE(thin_lines),
    WF_CASE(pieces),
    WF_CASE(random_shapes),
    WF_CASE(refusals),
    {0},
};
