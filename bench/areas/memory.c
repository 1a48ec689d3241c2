/* Transfers to and from ordinary host memory, copies on the device, and the pool. */
#include "bench/areas/areas.h"
#include "bench/baselines/baselines.h"

/* `shared` is as many bytes from malloc() as the tensors have. */
static void prepare_transfer(wf_trial *trial) {
    wf_prepare_copy(trial);
    trial->work = (wf_work_amounts){.transferred = (double)trial->out.view.size};
    trial->waits_each_run = true;
    trial->shared = wf_trial_allocate(trial, trial->out.view.size);
}

static void run_upload(wf_trial *trial, void *state) {
    (void)state;
    wf_trial_call(trial, weft_write(trial->queue, trial->out.view, trial->shared));
}

static void run_download(wf_trial *trial, void *state) {
    (void)state;
    wf_trial_call(trial, weft_read(trial->queue, trial->in[0].view, trial->shared));
}

static void prepare_upload(wf_trial *trial) {
    prepare_transfer(trial);
    if (wf_trial_fine(trial)) {
        run_download(trial, NULL);
    }
}

static void run_copy(wf_trial *trial, void *state) {
    (void)state;
    wf_trial_call(trial, weft_copy(trial->queue, trial->out.view, trial->in[0].view));
}

/* Nothing is computed, so the statuses are all that there is to check. */
static double sample_reuse(wf_trial *trial, void *state, unsigned runs) {
    (void)state;
    const weft_buffer_options options = {.uninitialized = true};
    weft_status status = WEFT_OK;
    double start = wf_bench_clock();
    for (unsigned i = 0; i < runs && status == WEFT_OK; i++) {
        weft_buffer *buffer = NULL;
        status = weft_buffer_create(trial->queue, trial->size[0], &options, &buffer);
        weft_buffer_release(buffer);
    }
    wf_trial_call(trial, status);
    wf_wait_plainly(trial, NULL);
    return wf_bench_clock() - start;
}

/* A kernel copies between two shared buffers, which stay on the device from one run to the next. */
static void prepare_shared(wf_trial *trial) {
    const weft_buffer_options options = {.memory = WEFT_MEMORY_SHARED};
    wf_prepare_copy(trial);
    trial->shared = wf_trial_kernel(trial, "copy.comp", (weft_kernel_options){0});
    weft_buffer *from = wf_trial_buffer(trial, trial->out.view.size, &options);
    weft_buffer *to = wf_trial_buffer(trial, trial->out.view.size, &options);
    void *bytes = NULL;
    if (wf_trial_fine(trial) && wf_trial_call(trial, weft_buffer_map(from, &bytes))) {
        wf_trial_call(trial, weft_read(trial->queue, trial->in[0].view, bytes));
        trial->in[0].view = weft_whole(from);
        trial->out.view = weft_whole(to);
        trial->in[0].stride = trial->out.stride = 0;
    }
}

static void run_shared(wf_trial *trial, void *state) {
    (void)state;
    weft_binding bindings[] = {weft_bind(0, trial->in[0].view), weft_bind(1, trial->out.view)};
    weft_arguments arguments = {.bindings = bindings, .binding_count = 2};
    weft_grid threads = weft_grid1((trial->out.view.size + 15) / 16);
    wf_trial_call(trial, weft_dispatch_threads(trial->queue, trial->shared, threads, &arguments));
}

static const wf_implementation upload = {
    .name = "weft", .run = run_upload, .wait = wf_wait_plainly};
static const wf_implementation download = {
    .name = "weft",
    .run = run_download,
    .wait = wf_wait_plainly,
    .collect = wf_collect_download,
};
static const wf_implementation reuse = {.name = "weft", .sample = sample_reuse};

const wf_benchmark wf_memory_benchmarks[] = {
    {"transfer/upload",
     {1 << 30},
     {16 << 20},
     prepare_upload,
     .implementations = {&upload, &wf_cuda_upload, &wf_hip_upload, &wf_pinned_upload}},
    {"transfer/download",
     {1 << 30},
     {16 << 20},
     prepare_transfer,
     .implementations = {&download, &wf_cuda_download, &wf_hip_download, &wf_pinned_download}},
    {"memory/copy",
     {1 << 30},
     {16 << 20},
     wf_prepare_copy,
     run_copy,
     .implementations = {&wf_device_copy}},
    {"memory/shared",
     {1 << 28},
     {16 << 20},
     prepare_shared,
     run_shared,
     .implementations = {&wf_device_copy}},
    {"memory/reuse",
     {4 << 20},
     {4 << 20},
     .implementations = {&reuse, &wf_cuda_malloc, &wf_cuda_malloc_async, &wf_hip_malloc,
                         &wf_hip_malloc_async}},
    {0},
};
