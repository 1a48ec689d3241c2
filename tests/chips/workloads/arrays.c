/* The operations of <weft/ops.h>. */
#include "tests/chips/workloads.h"

static weft_status map(const workload *w) {
    const weft_operand operands[] = {weft_input("a", array(1, w->type, w->sizes[0])),
                                     weft_input("b", array(2, w->type, w->sizes[0]))};
    return weft_map(queue, array(0, w->type, w->sizes[0]), "gelu(a*b)", operands, 2);
}

/* Rows and their length. The form is the operator. */
static weft_status reduce(const workload *w) {
    const weft_reduce_options options = {.op = w->form, .row_length = w->sizes[1]};
    return weft_reduce(queue,
                       array(0, w->form == WEFT_OPERATOR_ARGMAX ? U32 : w->type, w->sizes[0]),
                       array(1, w->type, w->sizes[0] * w->sizes[1]), &options);
}

static weft_status scan(const workload *w) {
    return weft_scan(queue, array(0, w->type, w->sizes[0]), array(1, w->type, w->sizes[0]), NULL);
}

static weft_status compact(const workload *w) {
    return weft_compact(queue, array(0, w->type, w->sizes[0]), array(1, U32, 1),
                        array(2, w->type, w->sizes[0]), array(3, U32, w->sizes[0]));
}

/* Elements and bins. */
static weft_status histogram(const workload *w) {
    return weft_histogram(queue, array(0, U32, w->sizes[1]), array(1, w->type, w->sizes[0]), NULL);
}

/* With a form of 1, each key has a value. */
static weft_status sort(const workload *w) {
    uint64_t count = w->sizes[0];
    weft_sort_options options = {0};
    if (w->form) {
        options.values_out = array(2, U32, count);
        options.values = array(3, U32, count);
    }
    return weft_sort(queue, array(0, w->type, count), array(1, w->type, count), &options);
}

/* Rows and their length. */
static weft_status softmax(const workload *w) {
    uint64_t count = w->sizes[0] * w->sizes[1];
    return weft_softmax(queue, array(0, w->type, count), array(1, w->type, count),
                        &(weft_softmax_options){.row_length = w->sizes[1]});
}

/* Rows and their length. A form of 1 is the RMS norm. */
static weft_status norm(const workload *w) {
    uint64_t count = w->sizes[0] * w->sizes[1];
    const weft_norm_options options = {.row_length = w->sizes[1],
                                       .weight = array(2, w->type, w->sizes[1])};
    return (w->form ? weft_rms_norm : weft_layer_norm)(queue, array(0, w->type, count),
                                                       array(1, w->type, count), &options);
}

static weft_status transpose(const workload *w) {
    uint64_t count = w->sizes[0] * w->sizes[1];
    return weft_transpose(queue, array(0, w->type, count), array(1, w->type, count), w->sizes[0],
                          w->sizes[1]);
}

/* The side of the image, and that of the filter. */
static weft_status convolve(const workload *w) {
    uint64_t side = w->sizes[0];
    uint32_t taps = (uint32_t)w->sizes[1];
    const weft_convolve_options options = {
        .rows = side, .columns = side, .filter_rows = taps, .filter_columns = taps};
    return weft_convolve(queue, array(0, w->type, side * side), array(1, w->type, side * side),
                         array(2, w->type, taps * taps), &options);
}

/* m, n and k. */
enum { A_TRANSPOSED = 1, B_TRANSPOSED = 2 };
static weft_status matmul(const workload *w) {
    const weft_matmul_options options = {.m = w->sizes[0], .n = w->sizes[1], .k = w->sizes[2]};
    weft_matrix a = weft_dense(array(1, w->type, options.m * options.k));
    weft_matrix b = weft_dense(array(2, w->type, options.k * options.n));
    a.transposed = w->form & A_TRANSPOSED;
    b.transposed = w->form & B_TRANSPOSED;
    weft_array c = array(0, w->type == I8 ? WEFT_TYPE_I32 : w->type, options.m * options.n);
    return weft_matmul(queue, weft_dense(c), a, b, &options);
}

/* Queries, keys and the head size. The form is the number of heads. */
static weft_status attention(const workload *w) {
    const weft_attention_options options = {
        .queries = w->sizes[0], .keys = w->sizes[1], .head_size = w->sizes[2], .causal = true};
    uint64_t queries = w->form * options.queries * options.head_size;
    uint64_t keys = w->form * options.keys * options.head_size;
    return weft_attention(queue, array(0, w->type, queries), array(1, w->type, queries),
                          array(2, w->type, keys), array(3, w->type, keys), &options);
}

const workload array_workloads[] = {
    {"map/f32", map, F32, {LARGE}, 0},
    {"map/f16", map, F16, {LARGE}, 0},
    {"reduce/sum", reduce, F32, {1, LARGE}, WEFT_OPERATOR_SUM},
    {"reduce/argmax-rows", reduce, F16, {4096, 1000}, WEFT_OPERATOR_ARGMAX},
    {"scan/u32", scan, U32, {LARGE}, 0},
    {"compact/f32", compact, F32, {LARGE}, 0},
    {"histogram/few-bins", histogram, U32, {LARGE, 256}, 0},
    {"histogram/many-bins", histogram, F32, {LARGE, 1 << 20}, 0},
    {"sort/u32", sort, U32, {LARGE}, 0},
    {"sort/f32-pairs", sort, F32, {LARGE}, 1},
    {"sort/u64-pairs", sort, U64, {LARGE}, 1},
    {"sort/short", sort, U32, {2000}, 0},
    {"softmax/short-rows", softmax, F32, {65536, 128}, 0},
    {"softmax/long-rows", softmax, F16, {2048, 8192}, 0},
    {"softmax/one-row", softmax, F32, {1, LARGE}, 0},
    {"norm/layer", norm, F32, {4096, 4096}, 0},
    {"norm/rms", norm, BF16, {16384, 1024}, 1},
    {"transpose/f32", transpose, F32, {4096, 4096}, 0},
    {"convolve/3x3", convolve, F32, {4096, 3}, 0},
    {"convolve/15x15", convolve, F32, {4096, 15}, 0},
    {"matmul/f32", matmul, F32, {4096, 4096, 4096}, 0},
    {"matmul/f32-b-transposed", matmul, F32, {4096, 4096, 4096}, B_TRANSPOSED},
    {"matmul/f32-deep", matmul, F32, {200, 200, 16384}, 0},
    {"matmul/f32-small", matmul, F32, {8, 8, 8}, 0},
    {"matmul/f64", matmul, F64, {4096, 4096, 4096}, 0},
    {"matmul/f16", matmul, F16, {4096, 4096, 4096}, 0},
    {"matmul/f16-a-transposed", matmul, F16, {4096, 4096, 4096}, A_TRANSPOSED},
    {"matmul/f16-b-transposed", matmul, F16, {4096, 4096, 4096}, B_TRANSPOSED},
    {"matmul/f16-odd", matmul, F16, {501, 503, 505}, 0},
    {"matmul/f16-one-row", matmul, F16, {1, 8192, 8192}, B_TRANSPOSED},
    {"matmul/f16-eight-rows", matmul, F16, {8, 8192, 8192}, 0},
    {"matmul/bf16", matmul, BF16, {4096, 4096, 4096}, 0},
    {"matmul/i8", matmul, I8, {4096, 4096, 4096}, B_TRANSPOSED},
    {"attention/f16-64", attention, F16, {4096, 4096, 64}, 32},
    {"attention/f16-128", attention, F16, {4096, 4096, 128}, 32},
    {"attention/bf16-128", attention, BF16, {4096, 4096, 128}, 32},
    {"attention/f16-one-query", attention, F16, {1, 16384, 128}, 8},
    {0},
};
