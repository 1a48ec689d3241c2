/* Gather, scatter, random numbers and sorts of rows, beside a copy of as many bytes or PyTorch. */
#include "bench/areas/areas.h"
#include "bench/baselines/baselines.h"

#include <math.h>
#include <stdlib.h>
#include <weft/tensor.h>

static weft_tensor matrix_of(const wf_tensor *tensor, uint64_t columns) {
    return weft_tensor_of(tensor->view, tensor->type, WEFT_SHAPE(tensor->count / columns, columns));
}

/* ---- Rows of a table, for the sizes rows and columns ---- */

enum { GATHER, SCATTER, SCATTER_ADD };

/* `shared` holds the indices, which are a random permutation, and then its inverse. */
static double expect_moved(wf_trial *trial, uint64_t index) {
    const uint32_t *indices = trial->shared;
    const uint64_t columns = trial->size[1];
    const uint64_t at =
        index / columns + (trial->benchmark->variant == GATHER ? 0 : trial->size[0]);
    return wf_tensor_value(&trial->in[0], indices[at] * columns + index % columns);
}

static void prepare_table(wf_trial *trial) {
    const uint64_t rows = trial->size[0], count = rows * trial->size[1];
    trial->in[0] = wf_tensor_random(trial, trial->benchmark->type, count);
    trial->in[1] = wf_tensor_blank(trial, WEFT_TYPE_U32, rows);
    trial->out = wf_tensor_blank(trial, trial->benchmark->type, count);
    trial->work.bytes = (double)(2 * trial->out.view.size + trial->in[1].view.size);
    uint32_t *indices = wf_trial_allocate(trial, 2 * rows * sizeof *indices);
    for (uint64_t row = 0; indices && row < rows; row++) {
        indices[row] = (uint32_t)row;
    }
    for (uint64_t row = rows; indices && row-- > 0;) {
        const uint32_t other = wf_scramble((uint32_t)row) % (uint32_t)(row + 1);
        const uint32_t chosen = indices[other];
        indices[other] = indices[row];
        indices[row] = chosen;
        indices[rows + chosen] = (uint32_t)row;
    }
    if (indices) {
        wf_trial_call(trial, weft_write(trial->queue, trial->in[1].view, indices));
    }
    trial->shared = indices;
    trial->expected = expect_moved;
}

static void run_table(wf_trial *trial, void *state) {
    (void)state;
    const weft_tensor out = matrix_of(&trial->out, trial->size[1]);
    const weft_tensor in = matrix_of(&trial->in[0], trial->size[1]);
    const weft_tensor indices = matrix_of(&trial->in[1], 1);
    const int variant = trial->benchmark->variant;
    if (variant == SCATTER_ADD) { /* the time includes clearing the sums */
        wf_trial_call(trial, weft_fill(trial->queue, trial->out.view, 0));
    }
    wf_trial_call(trial, (variant == GATHER ? weft_tensor_gather
                          : variant == SCATTER
                              ? weft_tensor_scatter
                              : weft_tensor_scatter_add)(trial->queue, out, in, indices, 0));
}

/* ---- Random numbers ---- */

static uint32_t philox_word(uint64_t index) {
    uint32_t w[4] = {(uint32_t)(index / 4), (uint32_t)(index / 4 >> 32)};
    for (uint32_t round = 0; round < 10; round++) {
        const uint64_t a = 0xd2511f53ULL * w[0], b = 0xcd9e8d57ULL * w[2];
        w[0] = (uint32_t)(b >> 32) ^ w[1] ^ round * 0x9e3779b9U;
        w[2] = (uint32_t)(a >> 32) ^ w[3] ^ round * 0xbb67ae85U;
        w[1] = (uint32_t)b;
        w[3] = (uint32_t)a;
    }
    return w[index % 4];
}

static double expect_random(wf_trial *trial, uint64_t index) {
    if (trial->benchmark->variant == WEFT_RANDOM_UNIFORM) {
        return ldexp(philox_word(index) >> 8, -24);
    }
    const double radius = sqrt(-2 * log(ldexp(philox_word(index & ~1ULL) | 1, -32)));
    const double angle = 8 * atan(1) * ldexp(philox_word(index | 1), -32);
    return radius * (index % 2 ? sin(angle) : cos(angle));
}

static void prepare_random(wf_trial *trial) {
    trial->out = wf_tensor_blank(trial, WEFT_TYPE_F32, trial->size[0]);
    trial->work.bytes = (double)trial->out.view.size;
    trial->expected = expect_random;
    trial->tolerance = trial->benchmark->variant == WEFT_RANDOM_UNIFORM ? 0 : 1e-5;
}

static void run_random(wf_trial *trial, void *state) {
    (void)state;
    const weft_random_options options = {.distribution = trial->benchmark->variant};
    wf_trial_call(trial, weft_tensor_random(trial->queue, matrix_of(&trial->out, 1), &options));
}

/* ---- Sorted rows and their indices, as PyTorch gives both ---- */

enum { ALL, GREATEST, TOP_K = 50 };

static uint64_t kept_of(const wf_trial *trial) {
    return trial->benchmark->variant == GREATEST && TOP_K < trial->size[1] ? TOP_K : trial->size[1];
}

static int compare_doubles(const void *first, const void *second) {
    const double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

static double expect_sorted(wf_trial *trial, uint64_t index) {
    const uint64_t length = trial->size[1], kept = kept_of(trial), row = index / kept;
    double *sorted = trial->shared;
    if (trial->memo_key != row + 1) {
        for (uint64_t i = 0; i < length; i++) {
            sorted[i] = wf_tensor_value(&trial->in[0], row * length + i);
        }
        qsort(sorted, length, sizeof *sorted, compare_doubles);
        trial->memo_key = row + 1;
    }
    return sorted[trial->benchmark->variant == GREATEST ? length - 1 - index % kept : index % kept];
}

static void prepare_rows(wf_trial *trial) {
    const uint64_t rows = trial->size[0], kept = rows * kept_of(trial);
    trial->in[0] = wf_tensor_random(trial, WEFT_TYPE_F32, rows * trial->size[1]);
    trial->in[1] = wf_tensor_blank(trial, WEFT_TYPE_U32, 2 * kept); /* for the indices, as i64 */
    trial->out = wf_tensor_blank(trial, WEFT_TYPE_F32, kept);
    trial->shared = wf_trial_allocate(trial, trial->size[1] * sizeof(double));
    trial->work.keys = (double)trial->in[0].count;
    trial->expected = expect_sorted;
}

static void run_rows(wf_trial *trial, void *state) {
    (void)state;
    const weft_tensor out = matrix_of(&trial->out, kept_of(trial));
    const weft_tensor_sort_options options = {
        .indices = weft_tensor_of(trial->in[1].view, WEFT_TYPE_I64, out.rank, out.shape),
        .descending = trial->benchmark->variant == GREATEST};
    wf_trial_call(trial, weft_tensor_sort(trial->queue, out,
                                          matrix_of(&trial->in[0], trial->size[1]), -1, &options));
}

#define TABLE(how, element)                                                                        \
    prepare_table, run_table, {&wf_device_copy}, .variant = (how), .type = WEFT_TYPE_##element
#define RANDOM(distribution)                                                                       \
    {1 << 28}, {1 << 20}, prepare_random, run_random, {&wf_device_copy}, .variant = (distribution)
#define ROWS(which) prepare_rows, run_rows, {&wf_pytorch}, .variant = (which)

const wf_benchmark wf_indexing_benchmarks[] = {
    {"gather/rows", {65536, 4096}, {1024, 512}, TABLE(GATHER, F16)},
    {"gather/elements", {1 << 22, 1}, {1 << 18, 1}, TABLE(GATHER, F32)},
    {"scatter/rows", {65536, 4096}, {1024, 512}, TABLE(SCATTER, F16)},
    {"scatter/add-rows", {65536, 1024}, {1024, 256}, TABLE(SCATTER_ADD, F32)},
    {"random/uniform", RANDOM(WEFT_RANDOM_UNIFORM)},
    {"random/normal", RANDOM(WEFT_RANDOM_NORMAL)},
    {"sort-rows/128", {131072, 128}, {256, 128}, ROWS(ALL)},
    {"sort-rows/4096", {4096, 4096}, {8, 4096}, ROWS(ALL)},
    {"sort-rows/131072", {128, 131072}, {2, 16384}, ROWS(ALL)},
    {"top-k/one-row", {1, 128256}, {1, 32000}, ROWS(GREATEST)},
    {"top-k/rows", {256, 128256}, {4, 32000}, ROWS(GREATEST)},
    {0},
};
