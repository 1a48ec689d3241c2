/* The work of a `translate` benchmark as a list of launches of one kernel, which Weft and raw
 * Vulkan carry out alike. It is a trial's `shared`. */
#ifndef WEFT_BENCH_TRANSLATED_H
#define WEFT_BENCH_TRANSLATED_H

#include "bench/benchmark.h"

#define WF_MAX_TRANSLATED_PASSES 4

typedef struct wf_translated_launch {
    uint32_t groups[2];
    const wf_tensor *tensors[3]; /* the bindings */
    uint32_t numbers[3];         /* push constants, or the last parameters of native source */
} wf_translated_launch;

typedef struct wf_translated_work {
    const char *files[3]; /* by wf_translated_work_language */
    uint32_t group_size[2];
    uint32_t tensor_count, number_count; /* in each pass */
    uint32_t pass_count;
    wf_translated_launch passes[WF_MAX_TRANSLATED_PASSES];
} wf_translated_work;

enum wf_translated_work_language { WF_IN_GLSL, WF_IN_CUDA, WF_IN_OPENCL };

#endif
