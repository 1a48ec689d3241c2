#include "kernels/tuner/workloads.h"

#define FLOATS (WF_TYPE_BIT(WEFT_TYPE_F32) | WF_TYPE_BIT(WEFT_TYPE_F16))
#define ROW_LENGTHS (1 | 128 | 256 | 512 | 1024 | 2048 | 4096 | 8192 | 16384 | 32768 | 131072)

static weft_status map(weft_queue *queue, const wf_operands *o) {
    const weft_operand operands[] = {weft_input("a", o->a), weft_input("b", o->b)};
    return weft_map(queue, o->out, "a + b", operands, WF_COUNT(operands));
}

static weft_status reduce(weft_queue *queue, const wf_operands *o) {
    return weft_reduce(queue, wf_part(o->out, 0, 1), o->a, NULL);
}

static weft_status scan(weft_queue *queue, const wf_operands *o) {
    return weft_scan(queue, o->out, o->a, &(weft_scan_options){.op = WEFT_OPERATOR_SUM});
}

static weft_status sort(weft_queue *queue, const wf_operands *o) {
    return weft_sort(queue, o->out, o->a, NULL);
}

static weft_status softmax(weft_queue *queue, const wf_operands *o) {
    return weft_softmax(queue, o->out, o->a, &(weft_softmax_options){.row_length = o->shape});
}

static weft_norm_options norm_options(const wf_operands *o) {
    weft_array row = o->shape ? wf_part(o->b, 0, o->shape) : o->b;
    return (weft_norm_options){.row_length = o->shape, .weight = row};
}

static weft_status layer_norm(weft_queue *queue, const wf_operands *o) {
    weft_norm_options options = norm_options(o);
    options.bias = options.weight;
    return weft_layer_norm(queue, o->out, o->a, &options);
}

static weft_status rms_norm(weft_queue *queue, const wf_operands *o) {
    weft_norm_options options = norm_options(o);
    return weft_rms_norm(queue, o->out, o->a, &options);
}

static uint64_t square_side(weft_array array) {
    return 1ULL << __builtin_ctzll(wf_length(array)) / 2;
}

static weft_status transpose(weft_queue *queue, const wf_operands *o) {
    uint64_t rows = square_side(o->a);
    return weft_transpose(queue, o->out, o->a, rows, wf_length(o->a) / rows);
}

static weft_status convolve(weft_queue *queue, const wf_operands *o) {
    uint64_t rows = square_side(o->a);
    uint32_t side = (uint32_t)o->shape - 1;
    weft_convolve_options options = {.rows = rows,
                                     .columns = wf_length(o->a) / rows,
                                     .filter_rows = side,
                                     .filter_columns = side};
    return weft_convolve(queue, o->out, o->a, wf_part(o->b, 0, side * side), &options);
}

/* With a shape, a vector times a matrix: stored by rows for 2 and by columns for 4. */
static weft_status matmul(weft_queue *queue, const wf_operands *o) {
    uint64_t side = square_side(o->a) / (o->shape ? 1 : 2);
    weft_matmul_options options = {.m = o->shape ? 1 : side, .n = side, .k = side};
    weft_matrix b = {o->b, .transposed = o->shape == 4};
    return weft_matmul(queue, weft_dense(o->out), weft_dense(o->a), b, &options);
}

const wf_workload wf_workloads[] = {
    {"map", map, FLOATS, 1},
    {"reduce", reduce, FLOATS, 1},
    {"scan", scan, WF_TYPE_BIT(WEFT_TYPE_F32), 1},
    {"sort", sort, WF_TYPE_BIT(WEFT_TYPE_F32), 1},
    {"softmax", softmax, FLOATS, ROW_LENGTHS},
    {"layer-norm", layer_norm, FLOATS, ROW_LENGTHS},
    {"rms-norm", rms_norm, FLOATS, ROW_LENGTHS},
    {"transpose", transpose, FLOATS, 1},
    {"convolve", convolve, FLOATS, 4 | 8 | 16},
    {"matmul", matmul, FLOATS, 1 | 2 | 4},
    {0},
};
