/* The operations of <weft/tensor.h> on strided tensors, and attention over a cache. */
#include "tests/chips/workloads.h"

static weft_tensor tensor(int buffer, weft_type type, uint32_t rank, const uint64_t *shape) {
    return weft_tensor_of(weft_whole(buffers[buffer]), type, rank, shape);
}

static weft_tensor matrix(int buffer, const workload *w) {
    return tensor(buffer, w->type, 2, w->sizes);
}

/* Rotary embedding: indices, a table and two outputs that interleave. */
static weft_status rotate(const workload *w) {
    const weft_tensor pairs = tensor(0, w->type, WEFT_SHAPE(w->sizes[0], w->sizes[1] / 2, 2));
    const weft_tensor outs[] = {weft_tensor_select(pairs, 2, 0), weft_tensor_select(pairs, 2, 1)};
    const weft_tensor_operand operands[] = {
        weft_tensor_input("x", outs[0]), weft_tensor_input("y", outs[1]), weft_tensor_index("i", 0),
        weft_tensor_index("j", 1),
        weft_tensor_table("rates", tensor(1, F32, WEFT_SHAPE(w->sizes[1] / 2)))};
    return weft_tensor_map(queue, outs, 2,
                           "a = i * rates[j]; c = cos(a); s = sin(a); x * c - y * s, x * s + y * c",
                           operands, 5);
}

static weft_status reverse(const workload *w) {
    return weft_tensor_copy(queue, matrix(0, w),
                            weft_tensor_slice(matrix(1, w), 1, w->sizes[1] - 1, w->sizes[1], -1));
}

/* With a form of 1, a map runs on the way in. */
static weft_status reduce_columns(const workload *w) {
    const weft_tensor_reduce_options options = {.map = w->form ? "x * x" : NULL};
    return weft_tensor_reduce(queue, tensor(0, w->type, WEFT_SHAPE(w->sizes[1])), matrix(1, w),
                              &options);
}

static weft_status scan_columns(const workload *w) {
    return weft_tensor_scan(queue, matrix(0, w), matrix(1, w), 0, NULL);
}

static weft_status softmax_columns(const workload *w) {
    return weft_tensor_softmax(queue, matrix(0, w), matrix(1, w), 0, 0);
}

/* Queries, keys and the head size, for 32 heads on 8. A form of 1 adds all the options. */
static weft_status attend(const workload *w) {
    const uint64_t *sizes = w->sizes, rows = w->form ? 16 : sizes[1], pages = sizes[1] / rows;
    const uint64_t queries[] = {32, sizes[0], sizes[2]}, cache[] = {pages, 8, rows, sizes[2]};
    weft_tensor_attention_options options = {.causal = true,
                                             .key_counts = tensor(3, U32, WEFT_SHAPE(1))};
    if (w->form) {
        options.window = sizes[1] / 2;
        options.pages = tensor(3, U32, WEFT_SHAPE(pages));
        options.bias = tensor(3, F32, 2, sizes);
    }
    return weft_tensor_attention(queue, tensor(0, F32, 3, queries), tensor(1, F32, 3, queries),
                                 tensor(2, w->type, 4, cache), tensor(3, w->type, 4, cache),
                                 &options);
}

const workload tensor_workloads[] = {
    {"tensor/rotate", rotate, F16, {4096, 4096}, 0},
    {"tensor/reverse", reverse, I8, {4096, 4096}, 0},
    {"tensor/column-sum", reduce_columns, F32, {4096, 4096}, 0},
    {"tensor/column-squares", reduce_columns, F16, {4096, 4096}, 1},
    {"tensor/column-scan", scan_columns, F32, {4096, 4096}, 0},
    {"tensor/column-softmax", softmax_columns, F32, {4096, 4096}, 0},
    {"attention/paged-decode", attend, BF16, {1, 8192, 128}, 1},
    {"attention/cache-prefill", attend, F16, {512, 8192, 128}, 0},
    {"attention/paged-prefill", attend, F16, {512, 8192, 128}, 1},
    {"attention/cache-256", attend, F16, {512, 8192, 256}, 0},
    {0},
};
