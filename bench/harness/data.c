/* Tensors: made and surveyed on the device, with any one value known to the host. */
#include "bench/harness/harness.h"

/* Enough to fill any device; the kernels stride over the rest. */
#define MAX_THREADS (1U << 20)

/* The copies of an input span more than twice a large cache, unless that takes too many. */
#define PAST_GPU_CACHE (128U << 20)
#define PAST_CPU_CACHE (64U << 20)
#define MAX_COPIES 256
#define ALIGNMENT 256

static uint64_t word_count(const wf_tensor *tensor) {
    return (tensor->view.size + 3) / 4;
}

/* Of a float type, those that random values use: so few that each is exact. */
static uint32_t fraction_bits(weft_type type) {
    switch (type) {
    case WEFT_TYPE_F32:
        return 23;
    case WEFT_TYPE_F16:
        return 10;
    case WEFT_TYPE_BF16:
        return 7;
    default:
        return 0;
    }
}

static void run_over(wf_trial *trial, const char *file, uint64_t words,
                     const weft_arguments *arguments) {
    weft_kernel *kernel = wf_trial_kernel(trial, file, (weft_kernel_options){0});
    if (kernel) {
        weft_grid threads = weft_grid1(words < MAX_THREADS ? words : MAX_THREADS);
        wf_trial_call(trial, weft_dispatch_threads(trial->queue, kernel, threads, arguments));
    }
}

static wf_tensor make_tensor(wf_trial *trial, weft_type type, uint64_t count, bool rotated) {
    if (count > INT32_MAX) {
        wf_trial_fault(trial, WF_ABSENT, "a benchmark's arrays hold fewer than 2^31 values");
    }
    wf_tensor tensor = {
        {NULL, trial->offset, count * weft_type_size(type)}, .type = type, .count = count};
    uint64_t size = trial->offset + 4 * word_count(&tensor);
    uint64_t span = trial->info->type == WEFT_DEVICE_CPU ? PAST_CPU_CACHE : PAST_GPU_CACHE;
    if (rotated && size < span) {
        tensor.stride = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
        uint64_t copies = (span + tensor.stride - 1) / tensor.stride;
        size = tensor.stride * (copies < MAX_COPIES ? copies : MAX_COPIES);
    }
    tensor.view.buffer =
        wf_trial_buffer(trial, size, &(weft_buffer_options){.uninitialized = true});
    return tensor;
}

wf_tensor wf_tensor_blank(wf_trial *trial, weft_type type, uint64_t count) {
    return make_tensor(trial, type, count, false);
}

void wf_tensor_replicate(wf_trial *trial, const wf_tensor *tensor) {
    weft_buffer *buffer = tensor->view.buffer;
    uint64_t size = tensor->stride != 0 && buffer ? weft_buffer_size(buffer) : 0;
    for (uint64_t done = tensor->stride; done < size; done *= 2) {
        uint64_t part = done < size - done ? done : size - done;
        wf_trial_call(trial, weft_copy(trial->queue, weft_slice(buffer, done, part),
                                       weft_slice(buffer, 0, part)));
    }
}

void wf_inputs_rotate(wf_trial *trial) {
    for (wf_tensor *in = trial->in; in < trial->in + WF_MAX_INPUTS; in++) {
        if (in->stride != 0 && in->view.buffer) {
            in->view.offset = (in->view.offset + in->stride) % weft_buffer_size(in->view.buffer);
        }
    }
}

wf_tensor wf_tensor_random(wf_trial *trial, weft_type type, uint64_t count) {
    wf_tensor tensor = make_tensor(trial, type, count, true);
    if (!wf_trial_fine(trial)) {
        return tensor;
    }
    tensor.seed = wf_scramble(++trial->seeds);
    uint32_t push[] = {(uint32_t)word_count(&tensor), tensor.seed, fraction_bits(type)};
    weft_binding binding =
        weft_bind(0, weft_slice(tensor.view.buffer, trial->offset, 4 * word_count(&tensor)));
    run_over(trial, "random.comp", push[0], &(weft_arguments){&binding, 1, push, sizeof push, {0}});
    return tensor;
}

/* A random float, times 2^31. */
static int32_t scaled_value(uint32_t seed, uint32_t fraction, uint64_t index) {
    return (int32_t)(wf_scramble((uint32_t)index + seed) & ~(UINT32_MAX >> (fraction + 1)));
}

double wf_tensor_value(const wf_tensor *tensor, uint64_t index) {
    uint32_t fraction = fraction_bits(tensor->type);
    if (fraction != 0) {
        return scaled_value(tensor->seed, fraction, index) * 0x1p-31;
    }
    uint32_t bits = wf_scramble((uint32_t)index + tensor->seed);
    return tensor->type == WEFT_TYPE_U32 ? (double)bits : (double)(int32_t)bits;
}

double wf_tensor_sum(const wf_tensor *tensor, uint64_t first, uint64_t end) {
    uint32_t fraction = fraction_bits(tensor->type);
    int64_t sum = 0;
    for (uint64_t i = first; i < end; i++) {
        sum += scaled_value(tensor->seed, fraction, i);
    }
    return (double)sum * 0x1p-31;
}

wf_summary wf_tensor_summarize(wf_trial *trial, const wf_tensor *tensor) {
    wf_summary summary = {0};
    weft_buffer *totals = wf_trial_buffer(trial, sizeof summary, NULL);
    if (totals) {
        uint32_t push[] = {(uint32_t)(tensor->view.size / 4), weft_type_size(tensor->type) == 2};
        weft_binding bindings[] = {weft_bind(0, tensor->view), weft_bind(1, weft_whole(totals))};
        run_over(trial, "summary.comp", push[0],
                 &(weft_arguments){bindings, 2, push, sizeof push, {0}});
        wf_trial_call(trial, weft_read(trial->queue, weft_whole(totals), &summary));
    }
    return summary;
}

void wf_tensor_require_same(wf_trial *trial, const wf_tensor *a, const wf_tensor *b) {
    if (wf_tensor_summarize(trial, a).checksum != wf_tensor_summarize(trial, b).checksum) {
        wf_trial_fault(trial, WF_FAILED, "wrong result: the output's values are not the input's");
    }
}
