/* Products of m by k activations in f16 with n by k packed weights, for the sizes m, n and k. Those
 * with few rows are held against a copy of as many bytes. */
#include "bench/areas/areas.h"
#include "bench/baselines/baselines.h"

#include <math.h>
#include <string.h>
#include <weft/tensor.h>

enum { BLOCK = 32, SCALE_SIZE = 2, FRACTION_BITS = 10, EXPONENT = 9, EXPONENT_BIAS = 15 };

static weft_weight_format format_of(const wf_trial *trial) {
    return (weft_weight_format)trial->benchmark->variant;
}

static uint64_t block_size(const wf_trial *trial) {
    return weft_weight_row_size(format_of(trial), BLOCK);
}

/* Q4_0 and Q8_0 both have blocks of an f16 scale and 32 codes. */
static double weight_at(const wf_trial *trial, uint64_t index) {
    const uint8_t *block = (const uint8_t *)trial->shared + index / BLOCK * block_size(trial);
    const uint8_t *codes = block + SCALE_SIZE;
    double scale = ldexp(1 + block[0] / 1024.0, EXPONENT - EXPONENT_BIAS);
    if (format_of(trial) == WEFT_WEIGHTS_Q8_0) {
        return scale * (int8_t)codes[index % BLOCK];
    }
    return scale * ((codes[index % 16] >> index % BLOCK / 16 * 4 & 15) - 8);
}

static double expect_product(wf_trial *trial, uint64_t index) {
    const uint64_t n = trial->size[1], k = trial->size[2];
    double sum = 0;
    for (uint64_t i = 0; i < k; i++) {
        sum +=
            wf_tensor_value(&trial->in[0], index / n * k + i) * weight_at(trial, index % n * k + i);
    }
    return sum;
}

static uint64_t stored_size(const wf_trial *trial) {
    return trial->size[1] * weft_weight_row_size(format_of(trial), trial->size[2]);
}

static void prepare_product(wf_trial *trial) {
    const uint64_t m = trial->size[0], n = trial->size[1], k = trial->size[2],
                   size = stored_size(trial);
    if (size == 0) {
        wf_trial_fault(trial, WF_ABSENT, "k must be a multiple of %d", BLOCK);
    }
    uint8_t *stored = trial->shared = wf_trial_allocate(trial, size + sizeof(uint32_t));
    for (uint64_t at = 0; stored && at < size; at += sizeof(uint32_t)) {
        memcpy(stored + at, &(uint32_t){wf_scramble((uint32_t)at)}, sizeof(uint32_t));
    }
    for (uint64_t at = 0, step = block_size(trial); stored && at < size; at += step) {
        stored[at + 1] = EXPONENT << (FRACTION_BITS - 8);
    }
    trial->in[0] = wf_tensor_random(trial, WEFT_TYPE_F16, m * k);
    trial->out = wf_tensor_blank(trial, WEFT_TYPE_F16, m * n);
    trial->work.bytes = (double)(size + trial->in[0].view.size + trial->out.view.size);
    trial->work.flops = 2.0 * (double)m * (double)n * (double)k;
    trial->expected = expect_product;
    trial->tolerance =
        2 * wf_tolerance(WEFT_TYPE_F16, 0); /* the weights may be rounded to f16 too */
}

static void open_weights(wf_trial *trial, void *state) {
    weft_buffer *stored = NULL;
    const weft_weights_options options = {format_of(trial), trial->size[1],
                                          .columns = trial->size[2]};
    if (wf_trial_call(trial,
                      weft_buffer_create(trial->queue, stored_size(trial),
                                         &(weft_buffer_options){.data = trial->shared}, &stored))) {
        wf_trial_call(trial,
                      weft_weights_create(trial->queue, weft_whole(stored), &options, state));
    }
    weft_buffer_release(stored);
}

static void run_product(wf_trial *trial, void *state) {
    const uint64_t *size = trial->size;
    wf_trial_call(
        trial,
        weft_linear(trial->queue,
                    weft_tensor_of(trial->out.view, WEFT_TYPE_F16, WEFT_SHAPE(size[0], size[1])),
                    weft_tensor_of(trial->in[0].view, WEFT_TYPE_F16, WEFT_SHAPE(size[0], size[2])),
                    *(weft_weights **)state, NULL));
}

static void close_weights(wf_trial *trial, void *state) {
    (void)trial;
    weft_weights_release(*(weft_weights **)state);
}

static const wf_implementation packed = {"weft", .state_size = sizeof(weft_weights *),
                                         .open = open_weights, .run = run_product,
                                         .close = close_weights};

#define PRODUCT(rows, format, ...)                                                                 \
    {rows, 28672, 8192}, {(rows) > 16 ? 32 : (rows), 256, 512}, prepare_product,                   \
        .implementations = {&packed, __VA_ARGS__}, .variant = WEFT_WEIGHTS_##format

const wf_benchmark wf_weights_benchmarks[] = {
    {"matmul/q4-1", PRODUCT(1, Q4_0, &wf_device_copy)},
    {"matmul/q4-16", PRODUCT(16, Q4_0, &wf_device_copy)},
    {"matmul/q4-512", PRODUCT(512, Q4_0, NULL)},
    {"matmul/q8-1", PRODUCT(1, Q8_0, &wf_device_copy)},
    {0},
};
