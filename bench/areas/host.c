/* What Weft asks of the host, and how soon it acts when left alone. */
#include "bench/areas/areas.h"
#include "bench/areas/spinner.h"

#include <stdatomic.h>
#include <time.h>

/* Most of a millisecond on a GPU, and within lavapipe's limit on a loop. */
#define LONG_SPIN 32768
#define SETTLING 10  /* milliseconds */
#define PATIENCE 5.0 /* seconds */

static void sleep_for(uint64_t milliseconds) {
    struct timespec time = {(time_t)(milliseconds / 1000), (long)(milliseconds % 1000 * 1000000)};
    nanosleep(&time, NULL);
}

/* ---- A kernel from the cache ---- */

static double sample_cached(wf_trial *trial, void *state, unsigned runs) {
    (void)state;
    weft_kernel_options options = {.source = wf_bench_source("matmul.comp")};
    double seconds = 0;
    for (unsigned i = 0; i < runs; i++) {
        weft_kernel *kernel = NULL;
        double start = wf_bench_clock();
        wf_trial_call(trial, weft_kernel_create(trial->device, &options, &kernel));
        seconds += wf_bench_clock() - start;
        weft_kernel_release(kernel);
    }
    return seconds;
}

static void fill_cache(wf_trial *trial, void *state) {
    sample_cached(trial, state, 1);
}

/* ---- Keeping the device busy ---- */

static void spin_long(wf_trial *trial, wf_spinner *own, uint64_t times) {
    for (uint64_t i = 0; i < times && wf_trial_fine(trial); i++) {
        wf_spin(trial, trial->queue, own, 1, LONG_SPIN);
    }
}

static void check_spin(wf_trial *trial, void *state) {
    wf_spinner_check(trial, state, LONG_SPIN);
}

static void take_few_samples(wf_trial *trial) {
    trial->samples = 3;
}

/* ---- From the last of a burst of tiny dispatches to its end, with no further call ---- */

static void prepare_unflushed(wf_trial *trial) {
    if (!(trial->info->features & WEFT_FEATURE_HOST_BINDINGS)) {
        wf_trial_fault(trial, WF_ABSENT, "the host cannot watch this device's kernels");
    }
    trial->samples = 15;
}

static void open_watched(wf_trial *trial, void *state) {
    wf_spinner_open_in(trial, state, WEFT_MEMORY_HOST);
}

static double sample_unflushed(wf_trial *trial, void *state, unsigned runs) {
    (void)runs;
    wf_spinner *own = state;
    void *mapped = NULL;
    if (!wf_trial_call(trial, weft_buffer_map(own->words.buffer, &mapped))) {
        return 0;
    }
    atomic_uint *last = (atomic_uint *)mapped + 2;
    atomic_store(last, 0);
    sleep_for(SETTLING); /* so that Weft's own thread has to be woken too */
    for (uint64_t left = trial->size[0]; left > 0; left--) {
        wf_spin(trial, trial->queue, own, left == 1 ? 2 : 1, 1);
    }
    double start = wf_bench_clock();
    while (atomic_load(last) != wf_scramble(WF_SPIN_SEED) && wf_trial_fine(trial)) {
        if (wf_bench_clock() - start > PATIENCE) {
            wf_trial_fault(trial, WF_FAILED, "work did not start by itself within %g s", PATIENCE);
        }
    }
    return wf_bench_clock() - start;
}

/* ---- The whole process's processor time, in seconds a second ---- */

static double processor_clock(void) {
    struct timespec used;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    return (double)used.tv_sec + 1e-9 * (double)used.tv_nsec;
}

static double processor_share(wf_trial *trial, wf_trial_action *pass_time) {
    double start = wf_bench_clock();
    double used = processor_clock();
    pass_time(trial, NULL);
    return (processor_clock() - used) / (wf_bench_clock() - start);
}

static void sleep_milliseconds(wf_trial *trial, void *state) {
    (void)state;
    sleep_for(trial->size[0]);
}

static double sample_idle(wf_trial *trial, void *state, unsigned runs) {
    (void)runs;
    spin_long(trial, state, 1);
    check_spin(trial, state);
    sleep_for(SETTLING);
    return processor_share(trial, sleep_milliseconds);
}

static void prepare_waiting(wf_trial *trial) {
    if (trial->info->type == WEFT_DEVICE_CPU) {
        wf_trial_fault(trial, WF_ABSENT, "a CPU driver's work would count as the wait's");
    }
    take_few_samples(trial);
}

static double sample_waiting(wf_trial *trial, void *state, unsigned runs) {
    (void)runs;
    spin_long(trial, state, trial->size[0]);
    double share = processor_share(trial, wf_wait_plainly);
    check_spin(trial, state);
    return share;
}

/* ---- Kernels, and an upload from pinned memory, on two queues and on one ---- */

#define BYTES_A_SPIN (32 << 20) /* take about as long on an H100 */

static void prepare_overlap(wf_trial *trial) {
    wf_prepare_copy(trial);
    trial->work.bytes = 0;
    trial->waits_each_run = true;
    uint64_t size = trial->out.view.size;
    weft_buffer_options options = {.memory = WEFT_MEMORY_HOST, .uninitialized = true};
    trial->in[1].view = weft_slice(wf_trial_buffer(trial, size, &options), 0, size);
    if (wf_trial_fine(trial)) {
        wf_trial_call(trial, weft_copy(trial->queue, trial->in[1].view, trial->in[0].view));
    }
}

static void run_overlap(wf_trial *trial, void *state) {
    wf_spinner *own = state;
    weft_queue *copier = own->other_queue ? own->other_queue : trial->queue;
    wf_trial_call(trial, weft_copy(copier, trial->out.view, trial->in[1].view));
    spin_long(trial, own, 1 + (trial->size[0] - 1) / BYTES_A_SPIN);
    wf_trial_call(trial, weft_wait(copier));
}

static const wf_implementation cached = {
    .name = "weft", .open = fill_cache, .sample = sample_cached};
static const wf_implementation unflushed = {WF_SPINNER("weft", open_watched),
                                            .sample = sample_unflushed};
static const wf_implementation idle = {WF_SPINNER("weft", wf_spinner_open), .sample = sample_idle};
static const wf_implementation waiting = {WF_SPINNER("weft", wf_spinner_open),
                                          .sample = sample_waiting};
static const wf_implementation two_queues = {WF_SPINNER("weft", wf_spinner_open_with_queue),
                                             .run = run_overlap, .collect = check_spin};
static const wf_implementation one_queue = {WF_SPINNER("one-queue", wf_spinner_open),
                                            .run = run_overlap, .collect = check_spin};

const wf_benchmark wf_host_benchmarks[] = {
    {"host/cached-kernel", .implementations = {&cached}},
    {"host/unflushed-start", {20}, {20}, prepare_unflushed, .implementations = {&unflushed}},
    {"host/idle-cpu", {100}, {20}, take_few_samples, .implementations = {&idle}},
    {"host/waiting-cpu", {128}, {32}, prepare_waiting, .implementations = {&waiting}},
    {"host/overlap",
     {256 << 20},
     {16 << 20},
     prepare_overlap,
     .implementations = {&two_queues, &one_queue}},
    {0},
};
