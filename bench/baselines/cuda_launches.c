/* A plan of launches on one stream of CUDA's or HIP's, or as a graph captured from it. */
#include "bench/baselines/cuda.h"
#include "bench/launches.h"

#include <stdio.h>

enum { CUDA_CAPTURE_THREAD_LOCAL = 1, CUDA_CAPABILITY_MAJOR = 75, CUDA_CAPABILITY_MINOR = 76 };

typedef struct launcher {
    wf_raw_cuda_state cuda;
    void *modules[WF_STEP_KERNELS];
    void *functions[WF_STEP_KERNELS];
    weft_buffer *slots;
    uint64_t address; /* of `slots` */
    void *graph;
} launcher;

static void launch_all(wf_trial *trial, const launcher *own) {
    const wf_plan *plan = trial->shared;
    int result = 0;
    for (uint32_t i = 0; i < plan->count && result == 0; i++) {
        const wf_planned_launch *launch = &plan->launches[i];
        uint64_t from = own->address + launch->from * WF_SLOT_SIZE;
        uint64_t to = own->address + launch->to * WF_SLOT_SIZE;
        uint32_t value = launch->value;
        void *parameters[] = {&from, &to, &value};
        result = own->cuda.api.cuLaunchKernel(own->functions[launch->kernel], launch->groups, 1, 1,
                                              WF_STEP_THREADS, 1, 1, 0, own->cuda.stream,
                                              parameters, NULL);
    }
    wf_raw_cuda_call(trial, &own->cuda, result);
}

/* A cubin must be for the real chip, also where WEFT_CUDA_ARCH makes Weft report another. */
static void *compile_step(wf_trial *trial, const wf_raw_cuda_state *cuda, uint32_t kernel) {
    char real[32] = "";
    if (!cuda->is_hip) {
        int major = 0, minor = 0;
        cuda->cuda_only.cuDeviceGetAttribute(&major, CUDA_CAPABILITY_MAJOR, cuda->device);
        cuda->cuda_only.cuDeviceGetAttribute(&minor, CUDA_CAPABILITY_MINOR, cuda->device);
        snprintf(real, sizeof real, "sm_%d%d", major, minor);
    }
    size_t size;
    return wf_step_compile(trial, "step.cu", kernel, trial->info->backend,
                           cuda->is_hip ? trial->info->architecture : real, &size);
}

static void load_kernel(wf_trial *trial, launcher *own, uint32_t kernel) {
    void *binary = compile_step(trial, &own->cuda, kernel);
    const wf_raw_cuda_state *cuda = wf_raw_cuda_enter(own);
    if (binary &&
        wf_raw_cuda_call(trial, cuda, cuda->api.cuModuleLoadData(&own->modules[kernel], binary))) {
        wf_raw_cuda_call(trial, cuda,
                         cuda->api.cuModuleGetFunction(&own->functions[kernel],
                                                       own->modules[kernel], "chain_step"));
    }
    weft_free(binary);
}

static void capture(wf_trial *trial, launcher *own) {
    const wf_raw_cuda_state *cuda = &own->cuda;
    if (!wf_raw_cuda_call(
            trial, cuda,
            cuda->api.cuStreamBeginCapture_v2(cuda->stream, CUDA_CAPTURE_THREAD_LOCAL))) {
        return;
    }
    launch_all(trial, own);
    void *graph = NULL;
    if (wf_raw_cuda_call(trial, cuda, cuda->api.cuStreamEndCapture(cuda->stream, &graph))) {
        wf_raw_cuda_call(trial, cuda, cuda->api.cuGraphInstantiateWithFlags(&own->graph, graph, 0));
    }
    if (graph) {
        cuda->api.cuGraphDestroy(graph);
    }
}

static void open_launcher(wf_trial *trial, void *state) {
    const wf_plan *plan = trial->shared;
    launcher *own = state;
    own->slots = wf_trial_buffer(trial, plan->slot_count * WF_SLOT_SIZE, NULL);
    own->address = wf_raw_cuda_address(trial, own->slots);
    wf_raw_cuda_open(trial, state);
    for (uint32_t i = 0; i < plan->kernel_count && wf_trial_fine(trial); i++) {
        load_kernel(trial, own, i);
    }
    if (plan->kind == WF_PLAN_REPLAY && wf_trial_fine(trial)) {
        capture(trial, own);
    }
}

static void run_launcher(wf_trial *trial, void *state) {
    const launcher *own = state;
    const wf_raw_cuda_state *cuda = wf_raw_cuda_enter(state);
    if (own->graph) {
        wf_raw_cuda_call(trial, cuda, cuda->api.cuGraphLaunch(own->graph, cuda->stream));
    } else {
        launch_all(trial, own);
    }
}

static void verify_launcher(wf_trial *trial, void *state) {
    weft_view slots = weft_whole(((launcher *)state)->slots);
    uint32_t *words = wf_trial_allocate(trial, slots.size);
    if (words && wf_trial_call(trial, weft_read(trial->queue, slots, words))) {
        wf_plan_verify(trial, words);
    }
}

static void close_launcher(wf_trial *trial, void *state) {
    const launcher *own = state;
    if (own->graph) {
        wf_raw_cuda_enter(state)->api.cuGraphExecDestroy(own->graph);
    }
    for (size_t i = 0; i < WF_STEP_KERNELS && own->modules[i]; i++) {
        wf_raw_cuda_enter(state)->api.cuModuleUnload(own->modules[i]);
    }
    wf_raw_cuda_close(trial, state);
}

const wf_implementation wf_raw_cuda = {
    WF_STREAM_BASELINE("raw", "cuda hip", launcher),
    .open = open_launcher,
    .run = run_launcher,
    .verify = verify_launcher,
    .close = close_launcher,
};
