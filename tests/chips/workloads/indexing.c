/* Gather, scatter, sorts of rows and random numbers. The sizes are rows and columns. */
#include "tests/chips/workloads.h"

static weft_tensor matrix(int buffer, weft_type type, uint64_t rows, uint64_t columns) {
    return weft_tensor_of(array(buffer, type, rows * columns).view, type,
                          WEFT_SHAPE(rows, columns));
}

enum { GATHER, SCATTER_ADD };
static weft_status move_rows(const workload *w) {
    return (w->form == GATHER ? weft_tensor_gather : weft_tensor_scatter_add)(
        queue, matrix(0, w->type, w->sizes[0], w->sizes[1]),
        matrix(1, w->type, w->sizes[0], w->sizes[1]), matrix(2, U32, w->sizes[0], 1), 0);
}

/* The third size is k. */
static weft_status top_k(const workload *w) {
    return weft_tensor_top_k(queue, matrix(0, w->type, w->sizes[0], w->sizes[2]),
                             matrix(1, U32, w->sizes[0], w->sizes[2]),
                             matrix(2, w->type, w->sizes[0], w->sizes[1]), -1);
}

static weft_status sort_by_bits(const workload *w) {
    const weft_tensor keys = matrix(0, w->type, w->sizes[0], w->sizes[1]);
    return weft_tensor_sort(queue, keys, keys, -1,
                            &(weft_tensor_sort_options){.first_bit = 3, .bit_count = 14});
}

static weft_status normal(const workload *w) {
    return weft_tensor_random(queue, matrix(0, w->type, w->sizes[0], w->sizes[1]),
                              &(weft_random_options){.distribution = WEFT_RANDOM_NORMAL});
}

const workload indexing_workloads[] = {
    {"gather/f16", move_rows, F16, {4096, 4096}, GATHER},
    {"scatter/add", move_rows, F32, {4096, 4096}, SCATTER_ADD},
    {"top-k/f32", top_k, F32, {16, 128256, 50}, 0},
    {"top-k/u64-whole-rows", top_k, U64, {4096, 1000, 1000}, 0},
    {"sort/range-of-bits", sort_by_bits, U32, {1, LARGE}, 0},
    {"random/normal", normal, F32, {1, LARGE}, 0},
    {0},
};
