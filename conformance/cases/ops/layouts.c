#include "conformance/cases/ops/layouts.h"

#include <string.h>

/* In bytes from the start of the tensor's view. */
static size_t place_of(const weft_tensor *tensor, uint64_t start, uint64_t index) {
    int64_t place = 0;
    for (uint32_t axis = tensor->rank; axis-- > 0; index /= tensor->shape[axis]) {
        place += (int64_t)(index % tensor->shape[axis]) * tensor->strides[axis];
    }
    return tensor->offset - start + (uint64_t)place * weft_type_size(tensor->type);
}

static uint8_t poison_at(uint64_t offset) {
    return (uint8_t)(WF_POISON >> offset % 4 * 8);
}

/* Returns how many elements the tensor and its gaps take. */
static uint64_t set_strides(weft_tensor *tensor, wf_arrangement arrangement) {
    const uint32_t rank = tensor->rank;
    uint64_t stride = arrangement == WF_BACKWARDS ? 3 : 1;
    for (uint32_t step = 0; step < rank; step++) {
        bool exchanged = arrangement == WF_INTERLEAVED && rank > 2 && (step == 1 || step == 2);
        uint32_t axis =
            arrangement == WF_BY_COLUMNS ? step : rank - 1 - (exchanged ? 3 - step : step);
        tensor->strides[axis] = arrangement == WF_BACKWARDS ? -(int64_t)stride : (int64_t)stride;
        stride *= tensor->shape[axis] + (arrangement == WF_PADDED && step == 0 ? 8 : 0);
    }
    return stride;
}

weft_tensor wf_arranged(wf_test *t, weft_type type, wf_arrangement arrangement,
                        const double *values, uint32_t rank, const uint64_t *shape) {
    weft_tensor tensor = {.type = type, .rank = rank};
    for (uint32_t axis = 0; axis < rank; axis++) {
        tensor.shape[axis] = shape[axis];
    }
    const uint64_t size = weft_type_size(type), count = weft_tensor_count(tensor);
    const uint64_t span = set_strides(&tensor, arrangement) * size;
    tensor.offset = arrangement == WF_BACKWARDS && span ? span - size : 0;
    uint8_t *bytes = wf_scratch(t, span);
    for (uint64_t i = 0; i < span; i++) {
        bytes[i] = poison_at(i);
    }
    for (uint64_t i = 0; values && i < count; i++) {
        wf_store_real(type, bytes + place_of(&tensor, 0, i), 0, values[i]);
    }
    weft_view view = wf_input(t, bytes, span);
    tensor.buffer = view.buffer;
    tensor.offset += view.offset;
    return tensor;
}

weft_tensor wf_arranged_random(wf_test *t, weft_type type, wf_arrangement arrangement, double low,
                               double high, uint32_t rank, const uint64_t *shape) {
    uint64_t count = 1;
    for (uint32_t axis = 0; axis < rank; axis++) {
        count *= shape[axis];
    }
    double *values = wf_doubles(t, count);
    for (uint64_t i = 0; i < count; i++) {
        values[i] = wf_random_real(t, low, high);
    }
    return wf_arranged(t, type, arrangement, values, rank, shape);
}

static void *gather(wf_test *t, const weft_tensor *tensor, const uint8_t *bytes) {
    const uint64_t size = weft_type_size(tensor->type), count = weft_tensor_count(*tensor);
    const uint64_t start = weft_tensor_view(*tensor).offset;
    uint8_t *elements = wf_scratch(t, count * size);
    for (uint64_t i = 0; i < count; i++) {
        memcpy(elements + i * size, bytes + place_of(tensor, start, i), size);
    }
    return elements;
}

void *wf_elements_of(wf_test *t, weft_tensor tensor) {
    return gather(t, &tensor, wf_fetch(t, weft_tensor_view(tensor)));
}

double *wf_values_of(wf_test *t, weft_tensor tensor) {
    const void *elements = wf_elements_of(t, tensor);
    const uint64_t count = weft_tensor_count(tensor);
    double *values = wf_doubles(t, count);
    for (uint64_t i = 0; i < count; i++) {
        values[i] = wf_load_real(tensor.type, elements, i);
    }
    return values;
}

void wf_expect_tensor(wf_test *t, const char *what, weft_tensor got, const double *want,
                      wf_tolerance tolerance) {
    const weft_view view = weft_tensor_view(got);
    const uint64_t count = weft_tensor_count(got);
    uint8_t *bytes = wf_fetch(t, view);
    bool *taken = wf_scratch(t, view.size);
    wf_compare_near(t, what, got.type, gather(t, &got, bytes), want, count, tolerance);
    for (uint64_t i = 0; i < count; i++) {
        memset(taken + place_of(&got, view.offset, i), true, weft_type_size(got.type));
    }
    for (size_t i = 0; i < view.size; i++) {
        if (!taken[i] && bytes[i] != poison_at(view.offset + i)) {
            wf_test_fail(t, "byte %zu, between the elements of %s, was written", i, what);
        }
    }
}
