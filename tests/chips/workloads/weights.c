#include "tests/chips/workloads.h"

/* Tokens, and the rows and columns of the weights. The form is their format. */
static weft_status linear(const workload *w) {
    const uint64_t tokens = w->sizes[0], rows = w->sizes[1], columns = w->sizes[2];
    const weft_weights_options stored = {w->form, rows, .columns = columns};
    weft_weights *weights = NULL;
    weft_status status = weft_weights_create(
        queue, weft_slice(buffers[1], 0, rows * weft_weight_row_size(w->form, columns)), &stored,
        &weights);
    const weft_linear_options options = {
        .norm_weight = weft_tensor_of(weft_whole(buffers[3]), F32, WEFT_SHAPE(columns)),
        .activation = "silu(x) * y",
        .gated = true};
    if (status == WEFT_OK) {
        status = weft_linear(
            queue, weft_tensor_of(weft_whole(buffers[0]), w->type, WEFT_SHAPE(tokens, rows / 2)),
            weft_tensor_of(weft_whole(buffers[2]), w->type, WEFT_SHAPE(tokens, columns)), weights,
            &options);
    }
    weft_weights_release(weights);
    return status;
}

const workload weights_workloads[] = {
    {"linear/q4-1", linear, F32, {1, 28672, 4096}, WEFT_WEIGHTS_Q4_0},
    {"linear/q4-16", linear, F32, {16, 4096, 4096}, WEFT_WEIGHTS_Q4_0},
    {"linear/q4-512", linear, F32, {512, 28672, 4096}, WEFT_WEIGHTS_Q4_0},
    {"linear/q6k-512", linear, F32, {512, 6144, 4096}, WEFT_WEIGHTS_Q6_K},
    {"linear/bf16-2", linear, BF16, {2, 4096, 4096}, WEFT_WEIGHTS_BF16},
    {"linear/bf16-512", linear, BF16, {512, 8192, 4096}, WEFT_WEIGHTS_BF16},
    {0},
};
