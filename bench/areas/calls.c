/* The rest of the API. Each run ends in a tiny kernel, whose result shows that the calls worked, so
 * dispatch/round-trip is the floor of most of these. */
#include "bench/areas/areas.h"
#include "bench/areas/spinner.h"

#include <stdio.h>

static void spin_once(wf_trial *trial, weft_queue *queue, wf_spinner *own) {
    wf_spin(trial, queue, own, 1, 1);
}

static void verify(wf_trial *trial, void *state) {
    wf_spinner_check(trial, state, 1);
}

static void prepare_one(wf_trial *trial) {
    trial->waits_each_run = true;
}

static void prepare_many(wf_trial *trial) {
    trial->waits_each_run = true;
    trial->work.calls = (double)trial->size[0];
}

/* ---- Events and queues ---- */

static void run_events(wf_trial *trial, void *state) {
    for (uint64_t i = 0; i < trial->size[0]; i++) {
        weft_event *event = NULL;
        spin_once(trial, trial->queue, state);
        wf_trial_call(trial, weft_event_record(trial->queue, NULL, &event));
        weft_event_release(event);
    }
}

static void run_timestamps(wf_trial *trial, void *state) {
    const weft_event_options timed = {.timed = true};
    weft_event *start = NULL;
    weft_event *end = NULL;
    double seconds;
    wf_trial_call(trial, weft_event_record(trial->queue, &timed, &start));
    spin_once(trial, trial->queue, state);
    if (wf_trial_call(trial, weft_event_record(trial->queue, &timed, &end))) {
        wf_trial_call(trial, weft_event_elapsed(start, end, &seconds));
    }
    weft_event_release(start);
    weft_event_release(end);
}

/* Both queues write one buffer, so each dispatch waits for the other queue's. */
static void run_handovers(wf_trial *trial, void *state) {
    wf_spinner *own = state;
    for (uint64_t left = trial->size[0]; left > 0; left--) {
        spin_once(trial, left % 2 ? trial->queue : own->other_queue, own);
    }
}

static void run_event_waits(wf_trial *trial, void *state) {
    wf_spinner *own = state;
    for (uint64_t i = 0; i < trial->size[0]; i++) {
        weft_event *event = NULL;
        if (wf_trial_call(trial, weft_event_record(own->other_queue, NULL, &event))) {
            wf_trial_call(trial, weft_queue_wait_event(trial->queue, event));
        }
        spin_once(trial, trial->queue, own);
        weft_event_release(event);
    }
}

static void run_new_queue(wf_trial *trial, void *state) {
    weft_queue *queue = NULL;
    if (wf_trial_call(trial, weft_queue_create(trial->device, &queue))) {
        spin_once(trial, queue, state);
        wf_trial_call(trial, weft_wait(queue));
    }
    weft_queue_release(queue);
}

/* ---- Commands between dispatches ---- */

static void prepare_indirect(wf_trial *trial) {
    const uint32_t groups[] = {1, 1, 1};
    prepare_many(trial);
    trial->shared = wf_trial_buffer(trial, sizeof groups, &(weft_buffer_options){.data = groups});
}

static void run_indirect(wf_trial *trial, void *state) {
    wf_spinner *own = state;
    for (uint64_t i = 0; i < trial->size[0]; i++) {
        wf_trial_call(trial,
                      weft_dispatch_indirect(trial->queue, own->kernel, weft_whole(trial->shared),
                                             wf_spinner_aim(own, 1, 1)));
    }
}

enum { WRITE, FILL, COPY, READ };

/* The variant's command on four bytes, before each dispatch. */
static void run_commands(wf_trial *trial, void *state) {
    static const uint32_t seed = WF_SPIN_SEED;
    wf_spinner *own = state;
    weft_queue *queue = trial->queue;
    weft_view first = weft_slice(own->words.buffer, 0, sizeof seed);
    weft_view third = weft_slice(own->words.buffer, 2 * sizeof seed, sizeof seed);
    int command = trial->benchmark->variant;
    for (uint64_t i = 0; i < trial->size[0]; i++) {
        wf_trial_call(trial, command == WRITE  ? weft_write(queue, first, &seed)
                             : command == FILL ? weft_fill(queue, first, seed)
                             : command == COPY ? weft_copy(queue, third, first)
                                               : weft_read_async(queue, first, trial->memo));
        spin_once(trial, queue, own);
    }
}

static void run_new_buffers(wf_trial *trial, void *state) {
    for (uint64_t i = 0; i < trial->size[0]; i++) {
        weft_buffer *buffer = NULL;
        wf_trial_call(trial, weft_buffer_create(trial->queue, 4096, NULL, &buffer));
        spin_once(trial, trial->queue, state);
        weft_buffer_release(buffer);
    }
}

static void open_on_host(wf_trial *trial, void *state) {
    wf_spinner_open_in(trial, state, WEFT_MEMORY_HOST);
    if (!(trial->info->features & WEFT_FEATURE_HOST_BINDINGS)) {
        wf_trial_fault(trial, WF_ABSENT, "this device's kernels cannot use the host's memory");
    }
}

static void run_map(wf_trial *trial, void *state) {
    wf_spinner *own = state;
    void *data;
    spin_once(trial, trial->queue, own);
    wf_trial_call(trial, weft_buffer_map(own->words.buffer, &data));
}

/* ---- Graphs ---- */

static void record(wf_trial *trial, wf_spinner *own) {
    weft_graph_release(own->graph);
    own->graph = NULL;
    if (wf_trial_call(trial, weft_graph_begin(trial->queue))) {
        for (uint64_t i = 0; i < trial->size[0]; i++) {
            spin_once(trial, trial->queue, own);
        }
        wf_trial_call(trial, weft_graph_end(trial->queue, &own->graph));
    }
}

static void run_new_graph(wf_trial *trial, void *state) {
    wf_spinner *own = state;
    record(trial, own);
    wf_trial_call(trial, weft_graph_replay(trial->queue, own->graph));
}

static void open_graph(wf_trial *trial, void *state) {
    wf_spinner_open(trial, state);
    record(trial, state);
    wf_spinner_aim(state, 2, 1); /* so that the first run writes word 1 */
}

static void run_changed_graph(wf_trial *trial, void *state) {
    wf_spinner *own = state;
    wf_spinner_aim(own, own->push[0] == 1 ? 2 : 1, 1);
    wf_trial_call(trial, weft_graph_set_push(own->graph, 0, own->push, sizeof own->push));
    wf_trial_call(trial, weft_graph_replay(trial->queue, own->graph));
}

static void run_rebound_graph(wf_trial *trial, void *state) {
    wf_spinner *own = state;
    weft_buffer *words = own->words.buffer;
    wf_trial_call(
        trial, weft_graph_set_buffer(own->graph, words, own->push[0] == 1 ? trial->shared : words));
    own->push[0] = 3 - own->push[0];
    wf_trial_call(trial, weft_graph_replay(trial->queue, own->graph));
}

static void prepare_rebound(wf_trial *trial) {
    prepare_many(trial);
    trial->shared = wf_trial_buffer(trial, 4 * sizeof(uint32_t), NULL);
}

/* ---- Start-up, with the driver loaded ---- */

static void prepare_slow(wf_trial *trial) {
    trial->samples = 3;
}

static double sample_new_device(wf_trial *trial, void *state, unsigned runs) {
    (void)state;
    (void)runs;
    char selector[32];
    snprintf(selector, sizeof selector, "%s:%u", trial->info->backend, trial->info->index);
    weft_device *device = NULL;
    double start = wf_bench_clock();
    wf_trial_call(trial, weft_device_open(selector, &device));
    double seconds = wf_bench_clock() - start;
    weft_device_release(device);
    return seconds;
}

static double sample_new_kernel(wf_trial *trial, void *state, unsigned runs) {
    (void)state;
    (void)runs;
    char text[32];
    snprintf(text, sizeof text, "FACTOR=%uu", wf_unseen_number());
    const char *define = text;
    double start = wf_bench_clock();
    wf_trial_kernel(trial, "step.comp",
                    (weft_kernel_options){.defines = &define, .define_count = 1});
    return wf_bench_clock() - start;
}

/* ---- Calls that start no work, so that their statuses are all that there is to check ---- */

enum { LIST, COMPILE, REFLECT, TRIM };

static weft_status ask(const wf_trial *trial, const weft_kernel_options *kernel) {
    weft_device_list *list = NULL;
    weft_reflection *reflection = NULL;
    weft_buffer *buffer = NULL;
    void *code = NULL;
    size_t size;
    weft_status status = WEFT_OK;
    switch (trial->benchmark->variant) {
    case LIST:
        status = weft_list_devices(trial->info->backend, &list);
        break;
    case COMPILE:
        status = weft_compile(kernel, "cuda", NULL, &code, &size);
        break;
    case REFLECT:
        status = weft_reflect(kernel, &reflection);
        break;
    default: /* so that the next buffer's memory comes from the driver */
        status = weft_buffer_create(trial->queue, trial->size[0], NULL, &buffer);
        weft_buffer_release(buffer);
        return status == WEFT_OK ? weft_device_trim(trial->device) : status;
    }
    weft_device_list_release(list);
    weft_reflection_release(reflection);
    weft_free(code);
    return status;
}

static double sample_asking(wf_trial *trial, void *state, unsigned runs) {
    (void)state;
    const weft_kernel_options kernel = {.source = wf_bench_source("matmul.comp")};
    double start = wf_bench_clock();
    for (unsigned i = 0; i < runs && wf_trial_call(trial, ask(trial, &kernel)); i++) {
    }
    return wf_bench_clock() - start;
}

#define CALLS(opener, runner)                                                                      \
    .implementations = {&(const wf_implementation){WF_SPINNER("weft", opener), .run = (runner),    \
                                                   .wait = wf_wait_plainly, .verify = verify}}
#define TIMED(sampler) .implementations = {&(const wf_implementation){"weft", .sample = (sampler)}}

const wf_benchmark wf_call_benchmarks[] = {
    {"call/event", {256}, {16}, prepare_many, CALLS(wf_spinner_open, run_events)},
    {"call/timestamps", .prepare = prepare_one, CALLS(wf_spinner_open, run_timestamps)},
    {"call/handover", {256}, {16}, prepare_many, CALLS(wf_spinner_open_with_queue, run_handovers)},
    {"call/new-queue", .prepare = prepare_one, CALLS(wf_spinner_open, run_new_queue)},
    {"call/indirect", {256}, {16}, prepare_indirect, CALLS(wf_spinner_open, run_indirect)},
    {"call/write", {256}, {16}, prepare_many, CALLS(wf_spinner_open, run_commands), WRITE},
    {"call/fill", {256}, {16}, prepare_many, CALLS(wf_spinner_open, run_commands), FILL},
    {"call/copy", {256}, {16}, prepare_many, CALLS(wf_spinner_open, run_commands), COPY},
    {"call/read-async", {256}, {16}, prepare_many, CALLS(wf_spinner_open, run_commands), READ},
    {"call/new-buffer", {256}, {16}, prepare_many, CALLS(wf_spinner_open, run_new_buffers)},
    {"call/new-graph", {256}, {16}, prepare_many, CALLS(wf_spinner_open, run_new_graph)},
    {"call/changed-graph", {256}, {16}, prepare_many, CALLS(open_graph, run_changed_graph)},
    {"call/rebound-graph", {256}, {16}, prepare_rebound, CALLS(open_graph, run_rebound_graph)},
    {"call/wait-event",
     {256},
     {16},
     prepare_many,
     CALLS(wf_spinner_open_with_queue, run_event_waits)},
    {"call/map", .prepare = prepare_one, CALLS(open_on_host, run_map)},
    {"call/new-memory", {64 << 20}, {4 << 20}, prepare_slow, TIMED(sample_asking), TRIM},
    {"call/list-devices", .prepare = prepare_slow, TIMED(sample_asking), LIST},
    {"call/compile", .prepare = prepare_slow, TIMED(sample_asking), COMPILE},
    {"call/reflect", .prepare = prepare_slow, TIMED(sample_asking), REFLECT},
    {"call/new-device", .prepare = prepare_slow, TIMED(sample_new_device)},
    {"call/new-kernel", .prepare = prepare_slow, TIMED(sample_new_kernel)},
    {0},
};
