/* Kernels that Weft translates, from GLSL, CUDA or OpenCL C, beside the vendors' own builds. */
#include "bench/areas/areas.h"
#include "bench/baselines/baselines.h"
#include "bench/translated.h"

#include <stdio.h>
#include <string.h>

#define GROUP 256
#define TILE 16

enum { UNCHECKED, CHECKED, FROM_CUDA, FROM_OPENCL }; /* the variants */

static uint32_t divide_up(uint64_t count, uint32_t divisor) {
    return (uint32_t)((count + divisor - 1) / divisor);
}

static void keep(wf_trial *trial, const wf_translated_work *translated) {
    trial->shared = wf_trial_allocate(trial, sizeof *translated);
    if (trial->shared) {
        memcpy(trial->shared, translated, sizeof *translated);
    }
}

#define FILES(stem) .files = {stem ".comp", stem ".cu", stem ".cl"}

static void prepare_add(wf_trial *trial) {
    wf_prepare_add(trial);
    uint32_t count = (uint32_t)trial->size[0];
    wf_translated_launch pass = {
        {divide_up(count, GROUP), 1}, {&trial->in[0], &trial->in[1], &trial->out}, {count}};
    keep(trial, &(wf_translated_work){FILES("add"), {GROUP, 1}, 3, 1, 1, {pass}});
}

/* The passes' sums go to in[1] and in[2] by turns. */
static void prepare_reduce(wf_trial *trial) {
    wf_prepare_sum(trial);
    uint32_t count = (uint32_t)trial->size[0];
    trial->in[1] = wf_tensor_blank(trial, WEFT_TYPE_F32, divide_up(count, GROUP));
    trial->in[2] = wf_tensor_blank(trial, WEFT_TYPE_F32, divide_up(count, GROUP));
    wf_translated_work translated = {
        FILES("reduce"), {GROUP, 1}, .tensor_count = 2, .number_count = 1};
    for (const wf_tensor *from = &trial->in[0]; from != &trial->out;) {
        uint32_t groups = divide_up(count, GROUP);
        const wf_tensor *to = groups == 1 ? &trial->out : &trial->in[1 + translated.pass_count % 2];
        translated.passes[translated.pass_count++] =
            (wf_translated_launch){{groups, 1}, {from, to}, {count}};
        from = to;
        count = groups;
    }
    keep(trial, &translated);
}

static void prepare_matmul(wf_trial *trial) {
    wf_prepare_product(trial);
    const uint64_t *size = trial->size;
    wf_translated_launch pass = {
        {divide_up(size[1], TILE), divide_up(size[0], TILE)},
        {&trial->in[0], &trial->in[1], &trial->out},
        {(uint32_t)size[0], (uint32_t)size[1], (uint32_t)size[2]},
    };
    keep(trial, &(wf_translated_work){FILES("matmul"), {TILE, TILE}, 3, 3, 1, {pass}});
}

typedef struct program {
    weft_kernel *kernel;
    bool has_parameters;
} program;

static void open_portable(wf_trial *trial, void *state) {
    const wf_translated_work *translated = trial->shared;
    weft_kernel_options options = {.unchecked = trial->benchmark->variant == UNCHECKED};
    *(program *)state =
        (program){wf_trial_kernel(trial, translated->files[WF_IN_GLSL], options), false};
}

static void open_native(wf_trial *trial, void *state) {
    const wf_translated_work *translated = trial->shared;
    weft_kernel_options options = {
        .group_size = {translated->group_size[0], translated->group_size[1], 1}};
    weft_language language = options.source.language = trial->info->native_language;
    const char *file =
        translated->files[language == WEFT_LANGUAGE_OPENCL ? WF_IN_OPENCL : WF_IN_CUDA];
    *(program *)state = (program){wf_trial_kernel(trial, file, options), true};
}

/* The module was made when Weft was built, so this machine needs no clang. */
static void open_module(wf_trial *trial, void *state) {
    const wf_translated_work *translated = trial->shared;
    weft_kernel_options options = {
        .group_size = {translated->group_size[0], translated->group_size[1], 1}, .unchecked = true};
    char file[64];
    snprintf(file, sizeof file, "%s.spv",
             translated->files[trial->benchmark->variant == FROM_CUDA ? WF_IN_CUDA : WF_IN_OPENCL]);
    if (!wf_bench_source(file).code) {
        wf_trial_fault(trial, WF_ABSENT, "needs a build with clang");
    }
    *(program *)state = (program){wf_trial_kernel(trial, file, options), true};
}

static void launch(wf_trial *trial, const program *code, const wf_translated_launch *pass) {
    const wf_translated_work *translated = trial->shared;
    weft_binding bindings[6];
    weft_arguments arguments = {.bindings = bindings, .binding_count = translated->tensor_count};
    for (uint32_t i = 0; i < translated->tensor_count; i++) {
        bindings[i] = weft_bind(i, pass->tensors[i]->view);
    }
    for (uint32_t i = 0; code->has_parameters && i < translated->number_count; i++) {
        bindings[arguments.binding_count++] = (weft_binding){
            .type = WEFT_BINDING_VALUE,
            .binding = translated->tensor_count + i,
            .value = {&pass->numbers[i], sizeof *pass->numbers},
        };
    }
    if (!code->has_parameters) {
        arguments.push = pass->numbers;
        arguments.push_size = translated->number_count * sizeof *pass->numbers;
    }
    weft_grid groups = weft_grid2(pass->groups[0], pass->groups[1]);
    wf_trial_call(trial, weft_dispatch(trial->queue, code->kernel, groups, &arguments));
}

static void run_program(wf_trial *trial, void *state) {
    const wf_translated_work *translated = trial->shared;
    for (uint32_t i = 0; i < translated->pass_count; i++) {
        launch(trial, state, &translated->passes[i]);
    }
}

#define PROGRAM .state_size = sizeof(program), .run = run_program

static const wf_implementation portable = {"weft", PROGRAM, .open = open_portable};
static const wf_implementation native = {"handwritten", "cuda hip opencl", PROGRAM,
                                         .open = open_native};

static const wf_implementation from_module = {"weft", PROGRAM, .open = open_module};
static const wf_implementation vendor = {"native", "cuda hip", .vendor = true, PROGRAM,
                                         .open = open_native};

#define SOURCES .implementations = {&from_module, &vendor}
#define ALL .implementations = {&portable, &native, &wf_handwritten_vulkan}
#define CUBE(side)                                                                                 \
    { side, side, side }

const wf_benchmark wf_translate_benchmarks[] = {
    {"translate/add", {1 << 28}, {1 << 20}, prepare_add, ALL},
    {"translate/reduce", {1 << 28}, {1 << 18}, prepare_reduce, ALL},
    {"translate/tiled-matmul", CUBE(4096), CUBE(192), prepare_matmul, ALL},
    {"translate/tiled-matmul-checked", CUBE(4096), CUBE(192), prepare_matmul, ALL, CHECKED},
    {0},
};

const wf_benchmark wf_source_benchmarks[] = {
    {"translate/cuda-add", {1 << 28}, {1 << 20}, prepare_add, SOURCES, FROM_CUDA},
    {"translate/cuda-reduce", {1 << 28}, {1 << 18}, prepare_reduce, SOURCES, FROM_CUDA},
    {"translate/cuda-tiled-matmul", CUBE(4096), CUBE(192), prepare_matmul, SOURCES, FROM_CUDA},
    {"translate/opencl-tiled-matmul", CUBE(4096), CUBE(192), prepare_matmul, SOURCES, FROM_OPENCL},
    {0},
};
