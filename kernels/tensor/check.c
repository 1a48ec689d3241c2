/* Checks of the tensors that users give. */
#include "kernels/tensor/tensor.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

wf_shape_text wf_describe_shape(const weft_tensor *tensor) {
    wf_shape_text shape = {"["};
    size_t end = 1;
    for (uint32_t axis = 0; axis < tensor->rank; axis++) {
        end += (size_t)snprintf(shape.text + end, sizeof shape.text - end, "%s%" PRIu64,
                                axis ? ", " : "", tensor->shape[axis]);
    }
    shape.text[end] = ']';
    return shape;
}

static weft_status check_length(const char *what, const weft_tensor *tensor, unsigned types) {
    weft_view length = tensor->length;
    if (!(types & WF_WITH_LENGTH)) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED, "%s cannot have a length on the device", what);
    }
    if (tensor->rank != 1 || (length.size != 4 && length.size != 8)) {
        return wf_fail(WEFT_ERROR_INVALID,
                       "%s has a length on the device, which needs one axis, and 4 or 8 bytes",
                       what);
    }
    return wf_check_array("a length", weft_array_of(length, WEFT_TYPE_U32), WF_ALL_TYPES);
}

weft_status wf_check_tensor(const char *what, const weft_tensor *tensor, unsigned types) {
    if (tensor->fault || tensor->rank > WEFT_MAX_AXES) {
        return wf_fail(WEFT_ERROR_INVALID, "%s: %s", what,
                       tensor->fault ? tensor->fault : "it has more than 8 axes");
    }
    if (wf_count(tensor) > INT64_MAX / 16) {
        return wf_fail(WEFT_ERROR_INVALID, "%s has too many elements to count", what);
    }
    WF_TRY(wf_check_array(what, wf_array_of(tensor), types & ~WF_WITH_LENGTH));
    return tensor->length.buffer ? check_length(what, tensor, types) : WEFT_OK;
}

/* It is enough that each axis steps over all that the axes with shorter strides reach. */
static bool has_distinct_elements(const weft_tensor *tensor) {
    for (uint32_t axis = 0; axis < tensor->rank; axis++) {
        uint64_t inner = 0, stride = wf_stride_size(tensor, axis);
        for (uint32_t other = 0; other < tensor->rank; other++) {
            uint64_t size = wf_stride_size(tensor, other);
            inner += other != axis && size <= stride ? (tensor->shape[other] - 1) * size : 0;
        }
        if (tensor->shape[axis] > 1 && stride <= inner) {
            return wf_count(tensor) == 0;
        }
    }
    return true;
}

weft_status wf_check_output(const char *what, const weft_tensor *tensor, unsigned types) {
    WF_TRY(wf_check_tensor(what, tensor, types));
    if (!has_distinct_elements(tensor)) {
        return wf_fail(WEFT_ERROR_INVALID, "the strides of %s let its elements overlap", what);
    }
    return WEFT_OK;
}

weft_status wf_check_input(const char *what, weft_tensor *tensor, unsigned types,
                           const weft_tensor *like) {
    WF_TRY(wf_check_tensor(what, tensor, types));
    weft_tensor wide = weft_tensor_broadcast(*tensor, like->rank, like->shape);
    if (wide.fault || (tensor->length.buffer && wide.rank != 1)) {
        return wf_fail(WEFT_ERROR_INVALID, "%s has the shape %s, which does not broadcast to %s",
                       what, wf_describe_shape(tensor).text, wf_describe_shape(like).text);
    }
    *tensor = wide;
    return WEFT_OK;
}

static bool same_shape(const weft_tensor *a, const weft_tensor *b) {
    return a->rank == b->rank && memcmp(a->shape, b->shape, a->rank * sizeof *a->shape) == 0;
}

weft_status wf_check_shape(const char *what, const weft_tensor *tensor, const weft_tensor *like) {
    if (!same_shape(tensor, like)) {
        return wf_fail(WEFT_ERROR_INVALID, "%s has the shape %s, but must have %s", what,
                       wf_describe_shape(tensor).text, wf_describe_shape(like).text);
    }
    return WEFT_OK;
}

weft_status wf_check_axis(const weft_tensor *tensor, int axis, uint32_t *checked) {
    *checked = (uint32_t)axis + (axis < 0 ? tensor->rank : 0);
    if (*checked >= tensor->rank) {
        return wf_fail(WEFT_ERROR_INVALID, "the shape %s has no axis %d",
                       wf_describe_shape(tensor).text, axis);
    }
    return WEFT_OK;
}

weft_status wf_find_length(const weft_tensor *tensors, size_t count, weft_view *length) {
    *length = (weft_view){0};
    for (const weft_tensor *each = tensors; each < tensors + count; each++) {
        if (each->length.buffer && length->buffer &&
            memcmp(&each->length, length, sizeof *length) != 0) {
            return wf_fail(WEFT_ERROR_INVALID, "the tensors have different lengths on the device");
        }
        *length = each->length.buffer ? each->length : *length;
    }
    return WEFT_OK;
}

weft_status wf_check_length_apart(weft_view length, const weft_tensor *out) {
    const weft_tensor words = wf_tensor_of(weft_array_of(length, WEFT_TYPE_U32));
    return length.buffer && wf_may_overlap(out, &words)
               ? wf_fail(WEFT_ERROR_INVALID, "an output overlaps the length on the device")
               : WEFT_OK;
}

bool wf_same_elements(const weft_tensor *a, const weft_tensor *b) {
    bool same = a->buffer == b->buffer && a->offset == b->offset && same_shape(a, b) &&
                weft_type_size(a->type) == weft_type_size(b->type);
    for (uint32_t axis = 0; same && axis < a->rank; axis++) {
        same = a->shape[axis] <= 1 || a->strides[axis] == b->strides[axis];
    }
    return same;
}

/* The bytes that a tensor spans on the axes whose strides are no multiples of `period` bytes. */
static uint64_t span_within(const weft_tensor *tensor, uint64_t period) {
    uint64_t size = weft_type_size(tensor->type), span = size;
    for (uint32_t axis = 0; axis < tensor->rank; axis++) {
        uint64_t stride = wf_stride_size(tensor, axis) * size;
        span += stride % period ? (tensor->shape[axis] - 1) * stride : 0;
    }
    return span;
}

/* Views that interleave, such as two columns of a matrix, are apart modulo one of their strides. */
bool wf_may_overlap(const weft_tensor *a, const weft_tensor *b) {
    if (a->buffer != b->buffer || !a->buffer) {
        return false;
    }
    weft_array first = wf_array_of(a), second = wf_array_of(b);
    bool overlap = wf_overlap(first, second);
    for (uint32_t axis = 0; overlap && axis < a->rank; axis++) {
        uint64_t period = wf_stride_size(a, axis) * weft_type_size(a->type);
        if (period != 0 && a->shape[axis] > 1) {
            uint64_t gap =
                (second.view.offset % period + period - first.view.offset % period) % period;
            overlap = gap < span_within(a, period) || gap + span_within(b, period) > period;
        }
    }
    return overlap;
}
