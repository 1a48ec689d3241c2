/* Brings tensors into the forms that kernels read: strided within one binding, or dense. */
#include "kernels/tensor/tensor.h"

#include <stdlib.h>

bool wf_is_dense(const weft_tensor *tensor) {
    uint64_t stride = 1;
    for (uint32_t axis = tensor->rank; axis-- > 0; stride *= tensor->shape[axis]) {
        if (tensor->shape[axis] != 1 && (uint64_t)tensor->strides[axis] != stride) {
            return wf_count(tensor) == 0;
        }
    }
    return true;
}

static uint64_t most_elements(const wf_op *op, const weft_tensor *tensor) {
    return wf_piece_length(op, &(weft_array){.type = tensor->type}, 1);
}

bool wf_fits_binding(const wf_op *op, const weft_tensor *tensor) {
    return wf_max(wf_count(tensor), wf_reach_of(tensor).span) <= most_elements(op, tensor);
}

wf_strided wf_strided_of(const weft_tensor *tensor) {
    if (!wf_is_given(tensor)) {
        return (wf_strided){0};
    }
    wf_strided strided = {.array = wf_array_of(tensor)};
    if (tensor->buffer && wf_is_dense(tensor)) {
        return strided;
    }
    const weft_tensor simple = wf_collapsed(tensor);
    wf_layout *layout = &strided.layout;
    layout->rank = (uint32_t)wf_max(simple.rank, 1);
    layout->base = (uint32_t)(tensor->buffer ? wf_reach_of(tensor).below : tensor->offset);
    for (uint32_t axis = 0; axis < simple.rank; axis++) {
        layout->extents[axis] = (uint32_t)simple.shape[axis];
        layout->strides[axis] = (int32_t)simple.strides[axis];
    }
    return strided;
}

weft_tensor wf_axis_indices(const weft_tensor *like, uint32_t axis) {
    weft_tensor indices = {.type = WEFT_TYPE_U8, .rank = like->rank};
    for (uint32_t each = 0; each < like->rank; each++) {
        indices.shape[each] = like->shape[each];
        indices.strides[each] = each == axis;
    }
    return indices;
}

/* ---- Copies in scratch memory ---- */

weft_status wf_scratch_like(wf_op *op, weft_type type, const weft_tensor *like,
                            weft_tensor *scratch) {
    weft_array array;
    WF_TRY(wf_op_scratch(op, type, wf_count(like), &array));
    weft_view length = like->length;
    *scratch = weft_tensor_of(array.view, type, like->rank, like->shape);
    scratch->length = length;
    return WEFT_OK;
}

static bool has_form(const wf_op *op, const weft_tensor *tensor, wf_form form) {
    return !tensor->buffer || form == WF_ANY_FORM ||
           (form != WF_COPIED_FORM && wf_is_dense(tensor)) ||
           (form == WF_STRIDED_FORM && wf_fits_binding(op, tensor));
}

weft_status wf_stage_input(wf_op *op, weft_tensor *tensor, wf_form form) {
    if (has_form(op, tensor, form)) {
        return WEFT_OK;
    }
    const weft_tensor given = *tensor;
    WF_TRY(wf_scratch_like(op, given.type, &given, tensor));
    return wf_copy(op, tensor, &given);
}

weft_status wf_keep_apart(wf_op *op, weft_tensor *tensor, const weft_tensor *out, bool in_place) {
    bool clashes = wf_may_overlap(tensor, out) && !(in_place && wf_same_elements(tensor, out));
    return clashes ? wf_stage_input(op, tensor, WF_COPIED_FORM) : WEFT_OK;
}

typedef struct staged_output {
    wf_op_step step;
    weft_tensor given, copy;
} staged_output;

static weft_status copy_back(wf_op *op, const wf_op_step *step) {
    const staged_output *staged = (const staged_output *)step;
    return wf_copy(op, &staged->given, &staged->copy);
}

weft_status wf_stage_output(wf_op *op, weft_tensor *tensor, wf_form form, bool read) {
    if (has_form(op, tensor, form)) {
        return WEFT_OK;
    }
    const weft_tensor given = *tensor;
    WF_TRY(read ? wf_stage_input(op, tensor, form)
                : wf_scratch_like(op, given.type, &given, tensor));
    staged_output *staged = malloc(sizeof *staged);
    if (!staged) {
        return wf_out_of_memory();
    }
    *staged = (staged_output){{copy_back, op->last_steps}, given, *tensor};
    op->last_steps = &staged->step;
    return WEFT_OK;
}

/* ---- Parts ---- */

/* Returns the axis whose halves come nearest to fitting, or the rank if the tensor fits. */
static uint32_t axis_to_cut(const wf_op *op, const weft_tensor *tensor) {
    if (wf_fits_binding(op, tensor)) {
        return tensor->rank;
    }
    bool too_wide = wf_reach_of(tensor).span > most_elements(op, tensor);
    uint32_t best = 0;
    for (uint64_t axis = 0, longest = 0; axis < tensor->rank; axis++) {
        uint64_t reach = tensor->shape[axis] - 1;
        reach = too_wide ? reach * wf_stride_size(tensor, (uint32_t)axis) : reach != 0;
        best = reach > longest ? (uint32_t)axis : best;
        longest = wf_max(longest, reach);
    }
    return best;
}

weft_status wf_each_part(wf_op *op, weft_tensor *tensors, size_t count, wf_part_runner *run,
                         void *context) {
    uint32_t axis = tensors[0].rank;
    for (size_t i = 0; i < count && axis == tensors[0].rank; i++) {
        axis = tensors[i].rank ? axis_to_cut(op, &tensors[i]) : axis;
    }
    if (axis == tensors[0].rank) {
        return run(op, tensors, context);
    }
    /* The first part is a power of two, which keeps the second as well aligned as the whole. */
    const uint64_t extent = tensors[0].shape[axis], half = wf_power_of_two_up(extent) / 2;
    const uint64_t moves[][2] = {{0, half}, {half, extent - half}, {-half, extent}};
    for (size_t move = 0; move < WF_COUNT(moves); move++) {
        for (size_t i = 0; i < count; i++) {
            wf_narrow(&tensors[i], axis, moves[move][0], moves[move][1]);
        }
        WF_TRY(move < 2 ? wf_each_part(op, tensors, count, run, context) : WEFT_OK);
    }
    return WEFT_OK;
}
