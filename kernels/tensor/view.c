/* The views of <weft/tensor.h>, which are arithmetic on shapes and strides. */
#include "kernels/tensor/tensor.h"

#include <stdlib.h>
#include <string.h>

/* Keeps the first fault. */
static weft_tensor faulty(weft_tensor tensor, const char *fault) {
    tensor.fault = tensor.fault ? tensor.fault : fault;
    return tensor;
}

#define TOO_MANY_AXES "it has more than 8 axes"
#define NO_SUCH_AXIS "a view of it names an axis that it lacks"

static bool has_axis(const weft_tensor *tensor, int *axis) {
    *axis += *axis < 0 ? (int)wf_min(tensor->rank, WEFT_MAX_AXES) : 0;
    return !tensor->fault && tensor->rank <= WEFT_MAX_AXES && (uint32_t)*axis < tensor->rank;
}

static uint64_t product_of(uint32_t rank, const uint64_t *shape) {
    uint64_t count = 1;
    bool overflows = false;
    for (uint32_t axis = 0; axis < rank; axis++) {
        if (shape[axis] == 0) {
            return 0;
        }
        overflows |= __builtin_mul_overflow(count, shape[axis], &count);
    }
    return overflows ? UINT64_MAX : count;
}

uint64_t weft_tensor_count(weft_tensor tensor) {
    return wf_count(&tensor);
}

uint64_t wf_count(const weft_tensor *tensor) {
    return product_of((uint32_t)wf_min(tensor->rank, WEFT_MAX_AXES), tensor->shape);
}

weft_tensor weft_tensor_of(weft_view view, weft_type type, uint32_t rank, const uint64_t *shape) {
    weft_tensor tensor = {view.buffer, view.offset, type, .rank = 0};
    if (rank > WEFT_MAX_AXES || (rank && !shape)) {
        return faulty(tensor, shape ? TOO_MANY_AXES : "its shape is null");
    }
    tensor.rank = rank;
    for (uint64_t stride = 1; rank-- > 0; stride *= wf_max(shape[rank], 1)) {
        tensor.shape[rank] = shape[rank];
        tensor.strides[rank] = (int64_t)stride;
    }
    bool fits = wf_count(&tensor) <= view.size / wf_max(weft_type_size(type), 1);
    return fits ? tensor : faulty(tensor, "its shape has more elements than its view");
}

/* A device with no 8- or 16-bit storage reaches such elements only through whole words. */
static weft_status create_words(weft_queue *queue, uint64_t size, const weft_buffer_options *given,
                                weft_buffer **buffer) {
    const uint64_t whole = wf_round_up(size, 4);
    if (whole == size || !given || !given->data) {
        return weft_buffer_create(queue, whole, given, buffer);
    }
    void *padded = calloc(whole, 1);
    if (!padded) {
        return wf_out_of_memory();
    }
    weft_buffer_options options = *given;
    options.data = memcpy(padded, given->data, size);
    weft_status status = weft_buffer_create(queue, whole, &options, buffer);
    free(padded);
    return status;
}

weft_status weft_tensor_create(weft_queue *queue, weft_type type, uint32_t rank,
                               const uint64_t *shape, const weft_buffer_options *options,
                               weft_tensor *tensor) {
    WF_REQUIRE(tensor);
    *tensor = (weft_tensor){0};
    weft_tensor made = weft_tensor_of(weft_slice(NULL, 0, INT64_MAX), type, rank, shape);
    WF_TRY(wf_check_type("the tensor", type, WF_ALL_TYPES));
    if (made.fault) {
        return wf_fail(WEFT_ERROR_INVALID, "no such tensor can be made: %s", made.fault);
    }
    WF_TRY(create_words(queue, wf_count(&made) * weft_type_size(type), options, &made.buffer));
    *tensor = made;
    return WEFT_OK;
}

wf_reach wf_reach_of(const weft_tensor *tensor) {
    wf_reach reach = {0, 1};
    for (uint32_t axis = 0; axis < wf_min(tensor->rank, WEFT_MAX_AXES); axis++) {
        if (tensor->shape[axis] == 0) {
            return (wf_reach){0, 0};
        }
        uint64_t distance = 0;
        if (__builtin_mul_overflow(tensor->shape[axis] - 1, wf_stride_size(tensor, axis),
                                   &distance) ||
            __builtin_add_overflow(reach.span, distance, &reach.span)) {
            reach.span = UINT64_MAX;
        }
        reach.below += tensor->strides[axis] < 0 ? distance : 0;
    }
    return reach;
}

weft_view weft_tensor_view(weft_tensor tensor) {
    wf_reach reach = wf_reach_of(&tensor);
    uint64_t size = weft_type_size(tensor.type), bytes = 0;
    if (tensor.fault || __builtin_mul_overflow(reach.span, size, &bytes)) {
        return weft_slice(tensor.buffer, 0, UINT64_MAX);
    }
    return weft_slice(tensor.buffer, bytes ? tensor.offset - reach.below * size : 0, bytes);
}

weft_tensor weft_tensor_slice(weft_tensor tensor, int axis, uint64_t first, uint64_t count,
                              int64_t step) {
    if (!has_axis(&tensor, &axis)) {
        return faulty(tensor, NO_SUCH_AXIS);
    }
    uint64_t extent = tensor.shape[axis], size = step < 0 ? -(uint64_t)step : (uint64_t)step;
    if (step == 0) {
        return faulty(tensor, "a slice of it has a step of 0");
    }
    if (count && (first >= extent || count - 1 > (step < 0 ? first : extent - 1 - first) / size)) {
        return faulty(tensor, "a slice of it passes the end of its axis");
    }
    wf_narrow(&tensor, (uint32_t)axis, count ? first : 0, count);
    tensor.strides[axis] *= count > 1 ? step : 1;
    bool is_prefix = first == 0 && step == 1;
    return tensor.length.buffer && !is_prefix
               ? faulty(tensor, "a slice of it would not start where its length does")
               : tensor;
}

weft_tensor weft_tensor_select(weft_tensor tensor, int axis, uint64_t index) {
    tensor = weft_tensor_slice(tensor, axis, index, 1, 1);
    if (has_axis(&tensor, &axis)) {
        tensor = wf_axis_last(tensor, (uint32_t)axis);
        tensor.rank--;
    }
    return tensor;
}

weft_tensor weft_tensor_permute(weft_tensor tensor, const int *order) {
    if (tensor.fault || tensor.rank > WEFT_MAX_AXES || (tensor.rank && !order)) {
        return faulty(tensor, order ? TOO_MANY_AXES : "the order of its axes is null");
    }
    weft_tensor result = tensor;
    for (uint32_t i = 0, taken = 0; i < tensor.rank; i++) {
        int axis = order[i];
        if (!has_axis(&tensor, &axis) || taken >> axis & 1) {
            return faulty(tensor, "a permutation of it does not name each axis once");
        }
        taken |= 1U << axis;
        result.shape[i] = tensor.shape[axis];
        result.strides[i] = tensor.strides[axis];
    }
    return result;
}

weft_tensor weft_tensor_swap(weft_tensor tensor, int axis, int other) {
    if (!has_axis(&tensor, &axis) || !has_axis(&tensor, &other)) {
        return faulty(tensor, NO_SUCH_AXIS);
    }
    int order[WEFT_MAX_AXES] = {0, 1, 2, 3, 4, 5, 6, 7};
    order[axis] = other;
    order[other] = axis;
    return weft_tensor_permute(tensor, order);
}

weft_tensor wf_axis_last(weft_tensor tensor, uint32_t axis) {
    for (; axis + 1 < tensor.rank; axis++) {
        tensor = weft_tensor_swap(tensor, (int)axis, (int)axis + 1);
    }
    return tensor;
}

/* An axis of one element has no stride to speak of, and counts as an outer one. */
static uint64_t order_of(const weft_tensor *tensor, uint32_t axis) {
    return tensor->shape[axis] == 1 ? UINT64_MAX : wf_stride_size(tensor, axis);
}

void wf_order_axes(weft_tensor *tensors, size_t count, uint32_t first, uint32_t end) {
    for (uint32_t next = first + 1; next < end; next++) {
        for (uint32_t axis = next;
             axis > first && order_of(tensors, axis) > order_of(tensors, axis - 1); axis--) {
            for (weft_tensor *each = tensors; each < tensors + count; each++) {
                *each = each->rank ? weft_tensor_swap(*each, (int)axis - 1, (int)axis) : *each;
            }
        }
    }
}

weft_tensor weft_tensor_broadcast(weft_tensor tensor, uint32_t rank, const uint64_t *shape) {
    static const char *const mismatch =
        "its shape does not broadcast to the one that was asked for";
    if (rank > WEFT_MAX_AXES || tensor.rank > rank || (rank && !shape)) {
        return faulty(tensor, rank > WEFT_MAX_AXES ? TOO_MANY_AXES : mismatch);
    }
    weft_tensor result = tensor;
    result.rank = rank;
    for (uint32_t axis = 0, added = rank - tensor.rank; axis < rank; axis++) {
        uint64_t extent = axis < added ? 1 : tensor.shape[axis - added];
        if (extent != shape[axis] && extent != 1) {
            return faulty(tensor, mismatch);
        }
        result.shape[axis] = shape[axis];
        result.strides[axis] =
            axis < added || extent != shape[axis] ? 0 : tensor.strides[axis - added];
    }
    return result;
}

weft_tensor wf_collapsed(const weft_tensor *tensor) {
    weft_tensor result = *tensor;
    result.rank = 0;
    for (uint32_t axis = 0; axis < tensor->rank; axis++) {
        uint64_t extent = tensor->shape[axis];
        if (extent == 1) {
            continue;
        }
        bool joins = result.rank > 0 && (uint64_t)result.strides[result.rank - 1] ==
                                            extent * (uint64_t)tensor->strides[axis];
        result.rank += !joins;
        result.shape[result.rank - 1] = extent * (joins ? result.shape[result.rank - 1] : 1);
        result.strides[result.rank - 1] = tensor->strides[axis];
    }
    return result;
}

/* Each axis of the collapsed tensor must be cut into whole axes of the new shape. */
weft_tensor weft_tensor_reshape(weft_tensor tensor, uint32_t rank, const uint64_t *shape) {
    weft_view all = weft_slice(tensor.buffer, tensor.offset, UINT64_MAX);
    weft_tensor result = weft_tensor_of(all, tensor.type, rank, shape);
    if (tensor.fault || result.fault || tensor.rank > WEFT_MAX_AXES) {
        return faulty(tensor, result.fault ? result.fault : TOO_MANY_AXES);
    }
    if (wf_count(&result) != wf_count(&tensor)) {
        return faulty(tensor, "a reshaping of it has another number of elements");
    }
    result.length = tensor.length;
    weft_tensor left = wf_collapsed(&tensor);
    for (uint32_t axis = wf_count(&tensor) ? rank : 0; axis-- > 0 && left.rank > 0;) {
        uint32_t last = left.rank - 1;
        if (left.shape[last] % shape[axis] != 0) {
            return faulty(tensor, "a reshaping of it joins axes that its strides keep apart");
        }
        result.strides[axis] = left.strides[last];
        left.strides[last] = (int64_t)((uint64_t)left.strides[last] * shape[axis]);
        left.shape[last] /= shape[axis];
        left.rank -= left.shape[last] == 1;
    }
    return result;
}

weft_tensor weft_tensor_as(weft_tensor tensor, weft_type type) {
    const int64_t from = (int64_t)weft_type_size(tensor.type), to = (int64_t)weft_type_size(type);
    int last = -1;
    tensor.type = type;
    if (from == to || from == 0 || to == 0) {
        return from ? tensor : faulty(tensor, "it has an unknown type");
    }
    bool fits = has_axis(&tensor, &last) && !tensor.length.buffer &&
                (tensor.strides[last] == 1 || tensor.shape[last] <= 1) &&
                tensor.shape[last] * (uint64_t)from % (uint64_t)to == 0;
    for (int axis = 0; fits && axis < last; axis++) {
        int64_t bytes = (int64_t)((uint64_t)tensor.strides[axis] * (uint64_t)from);
        fits = bytes % to == 0 || tensor.shape[axis] <= 1;
        tensor.strides[axis] = bytes / to;
    }
    if (!fits) {
        return faulty(tensor, "its last axis is not dense, or does not divide into the other type");
    }
    tensor.shape[last] = tensor.shape[last] * (uint64_t)from / (uint64_t)to;
    tensor.strides[last] = 1;
    return tensor;
}
