/* Holds an output against values from the host at sampled places, and all of it against poison. */
#include "bench/harness/harness.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static double decode_half(uint16_t bits) {
    int exponent = (bits >> 10) & 31;
    int fraction = bits & 1023;
    double magnitude = exponent == 0    ? ldexp(fraction, -24)
                       : exponent != 31 ? ldexp(fraction + 1024, exponent - 25)
                       : fraction == 0  ? INFINITY
                                        : NAN;
    return bits >> 15 ? -magnitude : magnitude;
}

static double decode_bfloat(uint16_t bits) {
    uint32_t wide = (uint32_t)bits << 16;
    float value;
    memcpy(&value, &wide, sizeof value);
    return value;
}

double wf_decode(weft_type type, const void *data, size_t index) {
    switch (type) {
    case WEFT_TYPE_F16:
        return decode_half(((const uint16_t *)data)[index]);
    case WEFT_TYPE_BF16:
        return decode_bfloat(((const uint16_t *)data)[index]);
    case WEFT_TYPE_F32:
        return ((const float *)data)[index];
    case WEFT_TYPE_F64:
        return ((const double *)data)[index];
    case WEFT_TYPE_I32:
        return ((const int32_t *)data)[index];
    default:
        return ((const uint32_t *)data)[index];
    }
}

double wf_deviation(double value, double expected, double scale) {
    if (value == expected || (isnan(value) && isnan(expected))) {
        return 0;
    }
    bool finite = isfinite(value) && isfinite(expected);
    return finite ? fabs(value - expected) / (fabs(expected) + scale) : INFINITY;
}

/* One window at a random place in each equal part of the output. */
static void place_windows(uint64_t count, wf_reference *reference) {
    size_t length = count < WF_WINDOW_LENGTH ? count : WF_WINDOW_LENGTH;
    size_t windows = count / length < WF_WINDOWS ? count / length : WF_WINDOWS;
    uint64_t part = count / windows;
    for (size_t i = 1; i < windows; i++) {
        uint64_t slack = wf_scramble((uint32_t)i) % (part - length + 1);
        reference->starts[i] = i + 1 < windows ? i * part + slack : count - length;
    }
    reference->window_count = windows;
    reference->window_length = length;
}

void wf_reference_make(wf_trial *trial, wf_reference *reference) {
    *reference = (wf_reference){0};
    if (!trial->expected || !wf_trial_fine(trial)) {
        return;
    }
    place_windows(trial->out.count, reference);
    double squares = 0;
    for (size_t w = 0; w < reference->window_count; w++) {
        for (size_t i = 0; i < reference->window_length; i++) {
            double value = trial->expected(trial, reference->starts[w] + i);
            reference->values[w][i] = value;
            squares += value * value;
        }
    }
    reference->scale = sqrt(squares / (double)(reference->window_count * reference->window_length));
}

void wf_poison_output(wf_trial *trial) {
    if (trial->out.view.buffer) {
        wf_trial_call(trial, weft_fill(trial->queue, trial->out.view, WF_POISON));
        wf_trial_call(trial, weft_wait(trial->queue));
    }
}

void wf_collect_download(wf_trial *trial, void *state) {
    (void)state;
    wf_trial_call(trial, weft_write(trial->queue, trial->out.view, trial->shared));
    memset(trial->shared, 0, trial->out.view.size); /* the next implementation gets no head start */
}

static void check_window(wf_trial *trial, const wf_reference *reference, size_t window) {
    const wf_tensor *out = &trial->out;
    size_t size = weft_type_size(out->type);
    uint64_t start = reference->starts[window];
    weft_view view = weft_slice(out->view.buffer, out->view.offset + start * size,
                                reference->window_length * size);
    double data[WF_WINDOW_LENGTH];
    if (!wf_trial_call(trial, weft_read(trial->queue, view, data))) {
        return;
    }
    for (size_t i = 0; i < reference->window_length; i++) {
        double value = wf_decode(out->type, data, i);
        double expected = reference->values[window][i];
        /* The smallest halves lie 2^-24 apart, however near to zero. */
        bool nearest = out->type == WEFT_TYPE_F16 && fabs(value - expected) <= 0x1p-25;
        if (!nearest && wf_deviation(value, expected, reference->scale) > trial->tolerance) {
            wf_trial_fault(trial, WF_FAILED, "wrong result: element %" PRIu64 " is %.9g, not %.9g",
                           start + i, value, expected);
        }
    }
}

void wf_check_output(wf_trial *trial, const wf_reference *reference) {
    if (!trial->expected && !trial->permutes) {
        wf_trial_fault(trial, WF_FAILED, "the benchmark does not say what result is right");
    }
    for (size_t w = 0; w < reference->window_count; w++) {
        check_window(trial, reference, w);
    }
    wf_summary summary = wf_tensor_summarize(trial, &trial->out);
    if (trial->permutes) { /* random words may equal the poison */
        wf_tensor_require_same(trial, &trial->in[0], &trial->out);
    } else if (summary.poisoned != 0) {
        wf_trial_fault(trial, WF_FAILED, "wrong result: %" PRIu32 " words were never written",
                       summary.poisoned);
    }
    if (trial->sorts && summary.descents != 0) {
        wf_trial_fault(trial, WF_FAILED, "wrong result: %" PRIu32 " keys are out of order",
                       summary.descents);
    }
}
