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

/* Whether the output and the input are dense along two different, long axes. Those are then made
 * the last two, as wf_transpose_strided() wants them. */
static bool find_crossing(weft_tensor tensors[2]) {
    enum { LEAST_SIDE = 16 };
    const weft_tensor *out = &tensors[0], *in = &tensors[1];
    const int last = (int)out->rank - 1;
    for (int axis = 0; axis < last && out->strides[last] == 1 && in->strides[last] > 1; axis++) {
        if (in->strides[axis] == 1 && out->strides[axis] > 0 &&
            wf_min(in->shape[axis], in->shape[last]) >= LEAST_SIDE) {
            tensors[0] = weft_tensor_swap(*out, axis, -2);
            tensors[1] = weft_tensor_swap(*in, axis, -2);
            return true;
        }
    }
    return false;
}

static weft_status transpose_part(wf_op *op, const weft_tensor *parts, void *context) {
    (void)context;
    return wf_transpose_strided(op, &parts[0], &parts[1]);
}

weft_status wf_copy(wf_op *op, const weft_tensor *out, const weft_tensor *in) {
    weft_tensor tensors[3] = {*out, *in};
    wf_order_axes(tensors, 2, 0, out->rank);
    size_t size = weft_type_size(in->type);
    if (out->type == in->type && !out->length.buffer && !in->length.buffer) {
        const bool dense = wf_is_dense(tensors), transposable = size >= 2 && size <= 8;
        uint64_t rows = 0, columns = 0;
        if (dense && wf_is_dense(&tensors[1])) {
            return weft_copy(op->queue, weft_tensor_view(*out), weft_tensor_view(*in));
        }
        if (dense && transposable && is_transposed(&tensors[1], &rows, &columns)) {
            return wf_transpose(op, wf_array_of(out), wf_array_of(in), rows, columns);
        }
        if (transposable && find_crossing(tensors)) {
            return wf_each_part(op, tensors, 2, transpose_part, NULL);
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
