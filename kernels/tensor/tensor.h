/* How an operation takes a user's tensors: checks them, and brings them into a form that its kernel
 * can read. */
#ifndef WEFT_KERNELS_TENSOR_H
#define WEFT_KERNELS_TENSOR_H

#include "kernels/common/op.h"

/* ---- Shapes and strides (view.c) ---- */

/* In elements: from the lowest to the one at `offset`, and from the lowest to past the highest. */
typedef struct wf_reach {
    uint64_t below, span;
} wf_reach;

wf_reach wf_reach_of(const weft_tensor *tensor);
/* weft_tensor_count(), with no copy. */
uint64_t wf_count(const weft_tensor *tensor);
/* The same elements in the same order, with as few axes as can be. */
weft_tensor wf_collapsed(const weft_tensor *tensor);
weft_tensor wf_axis_last(weft_tensor tensor, uint32_t axis);
/* Permutes the axes from `first` up to `end` of all the tensors alike, so that the strides of the
 * first one fall. Absent tensors stay absent. */
void wf_order_axes(weft_tensor *tensors, size_t count, uint32_t first, uint32_t end);

static inline uint64_t wf_stride_size(const weft_tensor *tensor, uint32_t axis) {
    int64_t stride = tensor->strides[axis];
    return stride < 0 ? -(uint64_t)stride : (uint64_t)stride;
}

static inline void wf_narrow(weft_tensor *tensor, uint32_t axis, uint64_t first, uint64_t count) {
    tensor->offset += first * (uint64_t)tensor->strides[axis] * weft_type_size(tensor->type);
    tensor->shape[axis] = count;
}

static inline bool wf_is_given(const weft_tensor *tensor) {
    return tensor->buffer || tensor->fault || tensor->rank;
}

/* A tensor with one axis, or an absent one for an absent array. */
static inline weft_tensor wf_tensor_of(weft_array array) {
    uint64_t length = wf_length(array);
    return array.view.buffer ? weft_tensor_of(array.view, array.type, 1, &length)
                             : (weft_tensor){0};
}

/* ---- Checks (check.c) ---- */

/* A bit beside those of the types: the operation honours the tensor's `length`. */
#define WF_WITH_LENGTH (1U << 31)

weft_status wf_check_tensor(const char *what, const weft_tensor *tensor, unsigned types);
/* Also refuses a tensor that has several elements in one place. */
weft_status wf_check_output(const char *what, const weft_tensor *tensor, unsigned types);
/* Checks an input, and broadcasts it to the shape of `like`. */
weft_status wf_check_input(const char *what, weft_tensor *tensor, unsigned types,
                           const weft_tensor *like);
weft_status wf_check_shape(const char *what, const weft_tensor *tensor, const weft_tensor *like);
weft_status wf_check_axis(const weft_tensor *tensor, int axis, uint32_t *checked);
/* Sets `length` to the one that any of the tensors has, and refuses two different ones. */
weft_status wf_find_length(const weft_tensor *tensors, size_t count, weft_view *length);
/* Refuses an output that would change the length while the kernel reads it. */
weft_status wf_check_length_apart(weft_view length, const weft_tensor *out);

typedef struct wf_shape_text {
    char text[WEFT_MAX_AXES * 22 + 3];
} wf_shape_text;

/* Such as "[2, 3]". */
wf_shape_text wf_describe_shape(const weft_tensor *tensor);

bool wf_same_elements(const weft_tensor *a, const weft_tensor *b);
/* False only if they have no byte in common. */
bool wf_may_overlap(const weft_tensor *a, const weft_tensor *b);

/* ---- Forms for kernels (stage.c) ---- */

bool wf_is_dense(const weft_tensor *tensor);
/* Whether one dispatch can bind it all, and count its elements. */
bool wf_fits_binding(const wf_op *op, const weft_tensor *tensor);
/* Of a tensor that is dense or fits a binding. An absent tensor gives an absent array. */
wf_strided wf_strided_of(const weft_tensor *tensor);

static inline weft_array wf_array_of(const weft_tensor *tensor) {
    return weft_array_of(weft_tensor_view(*tensor), tensor->type);
}

/* A dense tensor in scratch memory, with the shape and the length of `like`. */
weft_status wf_scratch_like(wf_op *op, weft_type type, const weft_tensor *like,
                            weft_tensor *scratch);

/* What a kernel needs of a tensor. One that is not so is staged: a dense copy takes its place. */
typedef enum wf_form {
    WF_ANY_FORM,
    WF_STRIDED_FORM, /* wf_strided_of() can take it */
    WF_DENSE_FORM,
    WF_COPIED_FORM, /* it is staged whatever it is */
} wf_form;

/* These do nothing with an absent tensor. An output's copy goes back to it when the operation ends,
 * and starts with its contents if `read`. */
weft_status wf_stage_input(wf_op *op, weft_tensor *tensor, wf_form form);
weft_status wf_stage_output(wf_op *op, weft_tensor *tensor, wf_form form, bool read);
/* Stages an input that overlaps `out`; if `in_place`, the very same elements may stay. */
weft_status wf_keep_apart(wf_op *op, weft_tensor *tensor, const weft_tensor *out, bool in_place);

/* Cuts tensors of one shape along any axes until each fits a binding, and calls `run` for each such
 * set of parts. The tensors are changed during the call. */
typedef weft_status wf_part_runner(wf_op *op, const weft_tensor *parts, void *context);
weft_status wf_each_part(wf_op *op, weft_tensor *tensors, size_t count, wf_part_runner *run,
                         void *context);

/* A tensor with no buffer and the shape of `like`, whose place for each element is its index on
 * `axis`. Cutting or permuting it along with others keeps track of that index. */
weft_tensor wf_axis_indices(const weft_tensor *like, uint32_t axis);

/* weft_tensor_copy() of checked tensors of one shape that do not overlap (map/copy.c). */
weft_status wf_copy(wf_op *op, const weft_tensor *out, const weft_tensor *in);

#endif
