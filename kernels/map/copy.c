/* Copies between tensors, by the fastest of a plain copy, a transpose and a map. */
#include "kernels/map/map.h"
#include "kernels/transpose/transpose.h"

/* Whether `in` is a batch of dense matrices with their axes swapped. It sets their stored sides. */
static bool is_transposed(const weft_tensor *in, uint64_t *rows, uint64_t *columns) {
    const weft_tensor simple = wf_collapsed(in);
    if (simple.rank != 2 && simple.rank != 3) {
        return false;
    }
    const weft_tensor stored = weft_tensor_swap(simple, -1, -2);
    *rows = stored.shape[stored.rank - 2];
    *columns = stored.shape[stored.rank - 1];
    return wf_is_dense(&stored);
}

weft_status wf_copy(wf_op *op, const weft_tensor *out, const weft_tensor *in) {
    weft_tensor tensors[3] = {*out, *in};
    wf_order_axes(tensors, 2, 0, out->rank);
    size_t size = weft_type_size(in->type);
    if (out->type == in->type && wf_is_dense(tensors) && !out->length.buffer &&
        !in->length.buffer) {
        uint64_t rows = 0, columns = 0;
        if (wf_is_dense(&tensors[1])) {
            return weft_copy(op->queue, weft_tensor_view(*out), weft_tensor_view(*in));
        }
        if (size >= 2 && size <= 8 && is_transposed(&tensors[1], &rows, &columns)) {
            return wf_transpose(op, wf_array_of(out), wf_array_of(in), rows, columns);
        }
    }
    if (out->type == in->type && size <= 8) {
        tensors[0].type = tensors[1].type = wf_bits_type(in->type);
    }
    WF_TRY(wf_check_arithmetic(op, tensors[0].type));
    WF_TRY(wf_check_arithmetic(op, tensors[1].type));
    const weft_tensor_operand operand = weft_tensor_input("x", tensors[1]);
    wf_fusion fusion;
    weft_status status = wf_fusion_init(&fusion, "x", &operand, 1, tensors, 1);
    status = status == WEFT_OK ? wf_map(op, &fusion, tensors) : status;
    wf_bytes_free(&fusion.key);
    return status;
}

static weft_status copy(wf_op *op, const weft_tensor *out, weft_tensor *in) {
    WF_TRY(wf_check_output("the output", out, WF_ALL_TYPES | WF_WITH_LENGTH));
    WF_TRY(wf_check_input("the input", in, WF_ALL_TYPES | WF_WITH_LENGTH, out));
    if (out->type == in->type && wf_same_elements(out, in)) {
        return WEFT_OK;
    }
    WF_TRY(wf_keep_apart(op, in, out, true));
    return wf_copy(op, out, in);
}

weft_status weft_tensor_copy(weft_queue *queue, weft_tensor out, weft_tensor in) {
    wf_op op;
    WF_TRY(wf_op_begin(&op, "copy", queue));
    return wf_op_end(&op, copy(&op, &out, &in));
}
