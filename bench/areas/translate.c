/* The first kernels, translated from GLSL, beside the same kernels written for each backend. */
#include "bench/areas/areas.h"

#include <stdio.h>
#include <string.h>

#define GROUP 256
#define TILE 16

typedef struct program {
    weft_kernel *kernel;
    bool native;
} program;

typedef struct exercise {
    const char *stem; /* of its files */
    uint32_t group_size[2];
    bool checked;
    void (*run)(wf_trial *trial, const program *code);
} exercise;

/* `numbers` are push constants to GLSL, and the parameters after the buffers to native source. */
static void launch(wf_trial *trial, const program *code, weft_grid threads, const weft_view *views,
                   uint32_t view_count, const uint32_t *numbers, uint32_t number_count) {
    weft_binding bindings[6];
    weft_arguments arguments = {.bindings = bindings, .binding_count = view_count};
    for (uint32_t i = 0; i < view_count; i++) {
        bindings[i] = weft_bind(i, views[i]);
    }
    for (uint32_t i = 0; code->native && i < number_count; i++) {
        bindings[arguments.binding_count++] = (weft_binding){
            .type = WEFT_BINDING_VALUE,
            .binding = view_count + i,
            .value = {&numbers[i], sizeof *numbers},
        };
    }
    if (!code->native) {
        arguments.push = numbers;
        arguments.push_size = number_count * sizeof *numbers;
    }
    wf_trial_call(trial, weft_dispatch_threads(trial->queue, code->kernel, threads, &arguments));
}

static void run_add(wf_trial *trial, const program *code) {
    uint32_t count = (uint32_t)trial->size[0];
    weft_view views[] = {trial->in[0].view, trial->in[1].view, trial->out.view};
    launch(trial, code, weft_grid1(count), views, 3, &count, 1);
}

/* The passes' sums go to in[1] and in[2] by turns. */
static void prepare_reduce(wf_trial *trial) {
    wf_prepare_sum(trial);
    trial->in[1] = wf_tensor_blank(trial, WEFT_TYPE_F32, trial->size[0] / GROUP + 1);
    trial->in[2] = wf_tensor_blank(trial, WEFT_TYPE_F32, trial->size[0] / GROUP + 1);
}

static void run_reduce(wf_trial *trial, const program *code) {
    uint32_t count = (uint32_t)trial->size[0];
    weft_view views[] = {trial->in[0].view, {0}};
    for (unsigned pass = 0; pass == 0 || count > 1; pass++) {
        views[1] = count <= GROUP ? trial->out.view : trial->in[1 + pass % 2].view;
        launch(trial, code, weft_grid1(count), views, 2, &count, 1);
        views[0] = views[1];
        count = (count + GROUP - 1) / GROUP;
    }
}

static void run_matmul(wf_trial *trial, const program *code) {
    const uint64_t *size = trial->size;
    uint32_t numbers[] = {(uint32_t)size[0], (uint32_t)size[1], (uint32_t)size[2]};
    weft_view views[] = {trial->in[0].view, trial->in[1].view, trial->out.view};
    launch(trial, code, weft_grid2(size[1], size[0]), views, 3, numbers, 3);
}

enum { ADD, REDUCE, MATMUL, MATMUL_CHECKED };

static const exercise exercises[] = {
    [ADD] = {"add", {GROUP, 1}, false, run_add},
    [REDUCE] = {"reduce", {GROUP, 1}, false, run_reduce},
    [MATMUL] = {"matmul", {TILE, TILE}, false, run_matmul},
    [MATMUL_CHECKED] = {"matmul", {TILE, TILE}, true, run_matmul},
};

static weft_kernel *compile(wf_trial *trial, const char *ending, weft_kernel_options options) {
    char file[32];
    snprintf(file, sizeof file, "%s.%s", exercises[trial->benchmark->variant].stem, ending);
    return wf_trial_kernel(trial, file, options);
}

static void open_portable(wf_trial *trial, void *state) {
    bool checked = exercises[trial->benchmark->variant].checked;
    *(program *)state =
        (program){compile(trial, "comp", (weft_kernel_options){.unchecked = !checked}), false};
}

static void open_native(wf_trial *trial, void *state) {
    const uint32_t *size = exercises[trial->benchmark->variant].group_size;
    weft_kernel_options options = {.group_size = {size[0], size[1], 1}};
    if (strcmp(trial->info->backend, "hip") == 0) {
        options.source.language = WEFT_LANGUAGE_HIP;
    }
    const char *ending = strcmp(trial->info->backend, "opencl") == 0 ? "cl" : "cu";
    *(program *)state = (program){compile(trial, ending, options), true};
}

static void run_program(wf_trial *trial, void *state) {
    exercises[trial->benchmark->variant].run(trial, state);
}

#define PROGRAM(label, where, opener)                                                              \
    {                                                                                              \
        .name = (label), .backend = (where), .state_size = sizeof(program), .open = (opener),      \
        .run = run_program                                                                         \
    }

static const wf_contender portable = PROGRAM("weft", NULL, open_portable);
static const wf_contender cuda = PROGRAM("handwritten", "cuda", open_native);
static const wf_contender hip = PROGRAM("handwritten", "hip", open_native);
static const wf_contender opencl = PROGRAM("handwritten", "opencl", open_native);

#define ALL .contenders = {&portable, &cuda, &hip, &opencl}

const wf_benchmark wf_translate_benchmarks[] = {
    {"translate/add", {1 << 28}, {1 << 20}, wf_prepare_add, ALL, ADD},
    {"translate/reduce", {1 << 28}, {1 << 18}, prepare_reduce, ALL, REDUCE},
    {"translate/tiled-matmul",
     {4096, 4096, 4096},
     {192, 192, 192},
     wf_prepare_product,
     ALL,
     MATMUL},
    {"translate/tiled-matmul-checked",
     {4096, 4096, 4096},
     {192, 192, 192},
     wf_prepare_product,
     ALL,
     MATMUL_CHECKED},
    {0},
};
