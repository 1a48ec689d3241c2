/* What a dispatch costs, beside the same launches through each backend's own API. */
#include "base/program/program.h"
#include "bench/areas/areas.h"
#include "bench/baselines/baselines.h"
#include "bench/launches.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct launcher {
    weft_kernel *kernels[WF_STEP_KERNELS];
    weft_view *slots;
    weft_graph *graph;
} launcher;

static void launch_all(wf_trial *trial, const launcher *own, uint32_t count) {
    const wf_plan *plan = trial->shared;
    weft_status status = WEFT_OK;
    for (uint32_t i = 0; i < count && status == WEFT_OK; i++) {
        const wf_planned_launch *launch = &plan->launches[i];
        weft_binding bindings[] = {weft_bind(0, own->slots[launch->from]),
                                   weft_bind(1, own->slots[launch->to])};
        weft_arguments arguments = {bindings, 2, &launch->value, sizeof launch->value, {0}};
        status = weft_dispatch(trial->queue, own->kernels[launch->kernel],
                               weft_grid1(launch->groups), &arguments);
    }
    wf_trial_call(trial, status);
}

static void open_launcher(wf_trial *trial, void *state) {
    const wf_plan *plan = trial->shared;
    launcher *own = state;
    for (uint32_t i = 0; i < plan->kernel_count; i++) {
        weft_kernel_options options = {.defines = wf_step_define(i), .define_count = 1};
        own->kernels[i] = wf_trial_kernel(trial, "step.comp", options);
    }
    own->slots = wf_trial_allocate(trial, plan->slot_count * sizeof *own->slots);
    for (uint32_t i = 0; own->slots && i < plan->slot_count; i++) {
        own->slots[i] = weft_slice(wf_trial_buffer(trial, WF_SLOT_SIZE, NULL), 0, WF_SLOT_SIZE);
    }
    if (plan->kind == WF_PLAN_REPLAY && own->slots && wf_trial_fine(trial) &&
        wf_trial_call(trial, weft_graph_begin(trial->queue))) {
        launch_all(trial, own, plan->count);
        wf_trial_call(trial, weft_graph_end(trial->queue, &own->graph));
    }
}

static void run_launcher(wf_trial *trial, void *state) {
    const wf_plan *plan = trial->shared;
    const launcher *own = state;
    if (own->graph) {
        wf_trial_call(trial, weft_graph_replay(trial->queue, own->graph));
    } else {
        launch_all(trial, own, plan->count);
    }
}

static void verify_launcher(wf_trial *trial, void *state) {
    const wf_plan *plan = trial->shared;
    const launcher *own = state;
    uint32_t *words = wf_trial_allocate(trial, plan->slot_count * WF_SLOT_SIZE);
    for (uint32_t i = 0; words && i < plan->slot_count; i++) {
        wf_trial_call(trial,
                      weft_read_async(trial->queue, own->slots[i], &words[i * WF_SLOT_WORDS]));
    }
    wf_wait_plainly(trial, NULL);
    wf_plan_verify(trial, words);
}

static void close_launcher(wf_trial *trial, void *state) {
    (void)trial;
    weft_graph_release(((launcher *)state)->graph);
}

static const wf_implementation weft = {
    .name = "weft",
    .state_size = sizeof(launcher),
    .open = open_launcher,
    .run = run_launcher,
    .wait = wf_wait_plainly,
    .verify = verify_launcher,
    .close = close_launcher,
};

/* ---- Any number of dispatches with no wait between: a short plan, over and over ---- */

#define CYCLE 1000

static void prepare_sustained(wf_trial *trial) {
    uint64_t total = trial->size[0];
    trial->size[0] = CYCLE;
    wf_plan_prepare(trial);
    trial->size[0] = total;
    trial->work.calls = (double)total;
    trial->samples = total <= 100000 ? 3 : 1;
}

static void open_sustained(wf_trial *trial, void *state) {
    open_launcher(trial, state);
    if (wf_trial_fine(trial)) {
        launch_all(trial, state, CYCLE);
        verify_launcher(trial, state);
    }
}

static double sample_sustained(wf_trial *trial, void *state, unsigned runs) {
    double resident = wf_resident_bytes();
    double start = wf_bench_clock();
    for (uint64_t left = runs * trial->size[0]; left > 0 && wf_trial_fine(trial);) {
        uint32_t count = left < CYCLE ? (uint32_t)left : CYCLE;
        launch_all(trial, state, count);
        left -= count;
    }
    trial->figure = (wf_figure){"memory_growth", wf_resident_bytes() - resident};
    wf_wait_plainly(trial, NULL);
    return wf_bench_clock() - start;
}

static const wf_implementation sustained = {
    .name = "weft",
    .state_size = sizeof(launcher),
    .open = open_sustained,
    .sample = sample_sustained,
};

#ifdef WF_HAS_GLES
#define RAW_GLES &wf_raw_gles
#else
#define RAW_GLES NULL
#endif
#ifdef WF_WGPU_PATH
#define RAW_WEBGPU &wf_raw_webgpu, &wf_raw_webgpu_blocking,
#else
#define RAW_WEBGPU
#endif
#define PLAN(...)                                                                                  \
    wf_plan_prepare,                                                                               \
        .implementations = {&weft, &wf_raw_cuda, &wf_raw_vulkan, RAW_WEBGPU __VA_ARGS__}

const wf_benchmark wf_dispatch_benchmarks[] = {
    {"dispatch/dependent", {2048}, {128}, PLAN(&wf_raw_opencl, RAW_GLES), WF_PLAN_DEPENDENT},
    {"dispatch/mixed", {2048}, {128}, PLAN(&wf_raw_opencl, RAW_GLES), WF_PLAN_MIXED},
    {"dispatch/loop", {2048}, {128}, PLAN(&wf_raw_opencl, RAW_GLES), WF_PLAN_LOOP},
    /* Before the next, whose many buffers slow every later submission of wgpu's. */
    {"dispatch/round-trip",
     {1},
     {1},
     PLAN(&wf_raw_opencl, &wf_raw_vulkan_polled, RAW_GLES),
     WF_PLAN_DEPENDENT},
    {"dispatch/independent", {2048}, {128}, PLAN(&wf_raw_opencl, RAW_GLES), WF_PLAN_INDEPENDENT},
    {"dispatch/replay", {2048}, {128}, PLAN(NULL), WF_PLAN_REPLAY},
    {"dispatch/sustained",
     {10000},
     {1000},
     prepare_sustained,
     .implementations = {&sustained},
     WF_PLAN_DEPENDENT},
    {0},
};
