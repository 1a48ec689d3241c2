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
    {"memory/reuse",
     {4 << 20},
     {4 << 20},
     .implementations = {&reuse, &wf_cuda_malloc, &wf_cuda_malloc_async, &wf_hip_malloc,
                         &wf_hip_malloc_async}},
    {0},
};
