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

wf_lines wf_lines_of(weft_tensor tensor, int axis) {
    const uint32_t along = (uint32_t)axis + (axis < 0 ? tensor.rank : 0);
    wf_lines lines = {weft_tensor_count(tensor) / tensor.shape[along], tensor.shape[along], 1};
    for (uint32_t inner = along + 1; inner < tensor.rank; inner++) {
        lines.step *= tensor.shape[inner];
    }
    return lines;
}

/* ---- Trials ---- */

static uint32_t rank_of(const wf_tensor_trial *trial) {
    uint32_t rank = 0;
    while (rank < WEFT_MAX_AXES && trial->shape[rank]) {
        rank++;
    }
    return rank;
}

weft_tensor wf_trial_input(wf_test *t, const wf_tensor_trial *trial, double low, double high) {
    return wf_arranged_random(t, trial->in, trial->from, low, high, rank_of(trial), trial->shape);
}

weft_tensor wf_trial_output(wf_test *t, const wf_tensor_trial *trial) {
    return wf_arranged(t, trial->out, trial->to, NULL, rank_of(trial), trial->shape);
}

void wf_check_trials(wf_test *t, wf_trial_check *check, const wf_tensor_trial *trials,
                     size_t count) {
    for (const wf_tensor_trial *each = trials; each < trials + count; each++) {
        const size_t mark = wf_mark(t);
        const char *shape = "";
        for (uint32_t axis = 0; axis < rank_of(each); axis++) {
            shape = wf_text(t, "%s%s%d", shape, axis ? ", " : "", (int)each->shape[axis]);
        }
        wf_context(t, "[%s] of %s to %s, axis %d, arrangements %d and %d, variant %d, %s", shape,
                   weft_type_name(each->in), weft_type_name(each->out), each->axis, (int)each->from,
                   (int)each->to, each->variant, wf_describe_settings(t, each->settings));
        wf_configure(t, each->settings);
        check(t, each);
        wf_release_since(t, mark);
    }
}

void wf_check_random_trials(wf_test *t, wf_trial_check *check, bool integers_too) {
    static const weft_type types[] = {WEFT_TYPE_F32, WEFT_TYPE_F16, WEFT_TYPE_BF16, WEFT_TYPE_I8,
                                      WEFT_TYPE_U16, WEFT_TYPE_I32, WEFT_TYPE_U64};
    enum { FLOATS = 3, MOST = 25000 };
    for (long left = wf_random_rounds(); left > 0; left--) {
        const uint32_t type = wf_random_below(t, integers_too ? WF_LENGTH(types) : FLOATS);
        const uint32_t rank = 1 + wf_random_below(t, 4), first = wf_random_below(t, rank);
        wf_tensor_trial trial = {.in = types[type]};
        trial.out = types[wf_random_below(t, type < FLOATS ? FLOATS : WF_LENGTH(types))];
        trial.out = wf_random_below(t, 2) ? trial.in : trial.out;
        for (uint64_t axis = 0, count = 1; axis < rank; axis++) {
            count *= trial.shape[(first + axis) % rank] = wf_random_extent(t, MOST / count + 1);
        }
        trial.axis = (int)wf_random_below(t, 2 * rank) - (int)rank;
        trial.from = (wf_arrangement)wf_random_below(t, WF_BACKWARDS + 1);
        trial.to = (wf_arrangement)wf_random_below(t, WF_BACKWARDS + 1);
        trial.variant = (int)wf_random_below(t, 24);
        trial.settings = wf_random_settings(t);
        wf_check_trials(t, check, &trial, 1);
    }
}
