/* The device's own limits, which the reports hold all else against. */
#include "bench/areas/areas.h"

#define FLOPS_A_ROUND (2 * 32 * 8) /* of a thread in kernels/arithmetic.comp */

static void run_kernel(wf_trial *trial, uint64_t threads, const void *push, size_t push_size) {
    weft_binding bindings[] = {weft_bind(0, trial->in[0].view), weft_bind(1, trial->out.view)};
    weft_arguments arguments = {bindings, 2, push, push_size, {0}};
    wf_trial_call(
        trial, weft_dispatch_threads(trial->queue, trial->shared, weft_grid1(threads), &arguments));
}

static void prepare_copy(wf_trial *trial) {
    wf_prepare_copy(trial);
    trial->shared = wf_trial_kernel(trial, "copy.comp", (weft_kernel_options){0});
}

static void run_copy(wf_trial *trial, void *state) {
    (void)state;
    run_kernel(trial, (trial->out.view.size + 15) / 16, NULL, 0);
}

static double expect_input(wf_trial *trial, uint64_t index) {
    return wf_tensor_value(&trial->in[0], index);
}

/* The sizes are threads and rounds. */
static void prepare_arithmetic(wf_trial *trial) {
    static const char *const half = "HALF";
    weft_type type = trial->benchmark->type;
    weft_kernel_options options = {.defines = &half, .define_count = type == WEFT_TYPE_F16};
    trial->shared = wf_trial_kernel(trial, "arithmetic.comp", options);
    trial->in[0] = wf_tensor_random(trial, WEFT_TYPE_F32, trial->size[0]);
    trial->out = wf_tensor_blank(trial, WEFT_TYPE_F32, trial->size[0]);
    trial->work.flops = FLOPS_A_ROUND * (double)trial->size[0] * (double)trial->size[1];
    trial->expected = expect_input;
    trial->tolerance = wf_tolerance(type, 1e-6);
}

static void run_arithmetic(wf_trial *trial, void *state) {
    (void)state;
    struct {
        float factors[2];
        uint32_t rounds;
    } push = {{-1, -1}, (uint32_t)trial->size[1]};
    run_kernel(trial, trial->size[0], &push, sizeof push);
}

const wf_benchmark wf_ceiling_benchmarks[] = {
    {"ceiling/copy", {1 << 30}, {16 << 20}, prepare_copy, .run = run_copy},
    {"ceiling/f32", {1 << 22, 64}, {1 << 13, 32}, prepare_arithmetic, .run = run_arithmetic},
    {"ceiling/f16",
     {1 << 22, 64},
     {1 << 11, 8},
     prepare_arithmetic,
     run_arithmetic,
     .type = WEFT_TYPE_F16},
    {0},
};
