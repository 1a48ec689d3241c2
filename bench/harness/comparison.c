/* Checks the implementations of one trial, then times them in turns. */
#include "bench/harness/harness.h"

#include <math.h>
#include <string.h>

typedef struct schedule {
    unsigned samples;
    unsigned fewest_samples; /* where `budget` would not pay for them all */
    double sample_seconds;   /* short runs go back to back until they take this long */
    double budget;           /* seconds for one implementation */
} schedule;

static const schedule full_schedule = {11, 5, 4e-3, 0.1};
static const schedule quick_schedule = {5, 3, 2e-3, 0.03};

/* Charges what went wrong, or was found, since the last call to `entry`. */
static void settle(wf_trial *trial, wf_timing *entry) {
    entry->fault = trial->fault;
    if (trial->figure.name) {
        entry->figure = trial->figure;
    }
    trial->fault = (wf_trial_failure){0};
    trial->figure = (wf_figure){0};
}

static void step(wf_trial *trial, wf_trial_action *function, void *state) {
    if (function && wf_trial_fine(trial)) {
        function(trial, state);
    }
}

void wf_wait_plainly(wf_trial *trial, void *state) {
    (void)state;
    wf_trial_call(trial, weft_wait(trial->queue));
}

/* CUDA's own waits spin, so this one does too, unless the device needs the processor. */
static void wait_for_queue(wf_trial *trial, void *state) {
    weft_event *event = NULL;
    if (trial->info->type != WEFT_DEVICE_CPU &&
        wf_trial_call(trial, weft_event_record(trial->queue, NULL, &event))) {
        while (weft_event_wait(event, 0) == WEFT_TIMEOUT) {
        }
        weft_event_release(event);
    }
    wf_wait_plainly(trial, state);
}

/* Seconds a run, from the first call through the completion of the last. */
static double time_runs(wf_trial *trial, const wf_timing *entry, unsigned runs) {
    const wf_implementation *implementation = &entry->implementation;
    if (implementation->sample) {
        return implementation->sample(trial, entry->state, runs) / runs;
    }
    double start = wf_bench_clock();
    for (unsigned i = 0; i < runs; i++) {
        if (trial->vary) {
            double pause = wf_bench_clock();
            trial->vary(trial);
            start += wf_bench_clock() - pause;
        }
        wf_inputs_rotate(trial);
        step(trial, implementation->run, entry->state);
        if (trial->waits_each_run || i + 1 == runs) {
            step(trial, implementation->wait ? implementation->wait : wait_for_queue, entry->state);
        }
    }
    return (wf_bench_clock() - start) / runs;
}

static void open_and_check(wf_trial *trial, wf_timing *entry, const wf_reference *reference) {
    const wf_implementation *implementation = &entry->implementation;
    if (implementation->script) {
        entry->state = &entry->implementation;
    } else if (implementation->state_size != 0) {
        entry->state = wf_trial_allocate(trial, implementation->state_size);
    }
    entry->opened = wf_trial_fine(trial);
    step(trial, implementation->open, entry->state);
    if (implementation->sample || !wf_trial_fine(trial)) {
        return;
    }
    wf_poison_output(trial);
    time_runs(trial, entry, 1);
    step(trial, implementation->collect, entry->state);
    if (implementation->verify) {
        step(trial, implementation->verify, entry->state);
    } else if (wf_trial_fine(trial)) {
        wf_check_output(trial, reference);
    }
}

bool wf_runs_beside(const wf_implementation *implementation, const weft_device_info *info) {
    for (const char *at = implementation->backend; at && *at; at += strspn(at, " ")) {
        size_t length = strcspn(at, " ");
        if (length == strlen(info->backend) && memcmp(at, info->backend, length) == 0) {
            return true;
        }
        at += length;
    }
    return !implementation->backend;
}

static void enter_implementations(wf_comparison *comparison) {
    const wf_benchmark *benchmark = comparison->trial.benchmark;
    if (benchmark->run) {
        comparison->entries[comparison->entry_count++].implementation =
            (wf_implementation){.name = "weft", .run = benchmark->run};
    }
    for (size_t i = 0; i < WF_MAX_IMPLEMENTATIONS && benchmark->implementations[i]; i++) {
        const wf_implementation *implementation = benchmark->implementations[i];
        if (wf_runs_beside(implementation, comparison->trial.info)) {
            comparison->entries[comparison->entry_count++].implementation = *implementation;
        }
    }
}

void wf_comparison_prepare(wf_comparison *comparison) {
    wf_trial *trial = &comparison->trial;
    enter_implementations(comparison);
    if (trial->benchmark->prepare) {
        trial->benchmark->prepare(trial);
    }
    for (size_t i = 0; i < WF_MAX_INPUTS; i++) {
        wf_tensor_replicate(trial, &trial->in[i]);
    }
    wf_reference reference;
    wf_reference_make(trial, &reference);
    wf_trial_failure common = trial->fault;
    for (size_t i = 0; i < comparison->entry_count; i++) {
        trial->fault = common;
        open_and_check(trial, &comparison->entries[i], &reference);
        settle(trial, &comparison->entries[i]);
    }
}

/* Warms the implementation up, and finds how many runs and samples suit it. */
static void calibrate(wf_trial *trial, wf_timing *entry, const schedule *plan) {
    entry->runs = 1;
    if (trial->samples != 0) {
        entry->sample_count = trial->samples;
        return;
    }
    double seconds = time_runs(trial, entry, 1);
    while (seconds < plan->sample_seconds && wf_trial_fine(trial)) {
        double factor = fmin(1.2 * plan->sample_seconds / seconds, 16);
        entry->runs = (unsigned)ceil(entry->runs * factor);
        seconds = entry->runs * time_runs(trial, entry, entry->runs);
    }
    entry->sample_count =
        (unsigned)fmax(plan->fewest_samples, fmin(plan->samples, plan->budget / seconds));
}

void wf_comparison_time(wf_comparison *comparison, bool quick) {
    wf_trial *trial = &comparison->trial;
    wf_timing *end = comparison->entries + comparison->entry_count;
    for (wf_timing *entry = comparison->entries; entry < end; entry++) {
        if (entry->fault.outcome == WF_FINE) {
            calibrate(trial, entry, quick ? &quick_schedule : &full_schedule);
            settle(trial, entry);
        }
    }
    for (unsigned turn = 0; turn < WF_MAX_SAMPLES; turn++) {
        for (wf_timing *entry = comparison->entries; entry < end; entry++) {
            if (entry->fault.outcome != WF_FINE || turn >= entry->sample_count) {
                continue;
            }
            if (entry->runs >
                1) { /* the device may have to switch over from the last implementation */
                time_runs(trial, entry, 1);
            }
            entry->samples[turn] = time_runs(trial, entry, entry->runs);
            settle(trial, entry);
        }
    }
    for (wf_timing *entry = comparison->entries; entry < end; entry++) {
        wf_sort_numbers(entry->samples, entry->sample_count);
    }
}

void wf_comparison_end(wf_comparison *comparison) {
    for (size_t i = 0; i < comparison->entry_count; i++) {
        const wf_timing *entry = &comparison->entries[i];
        if (entry->opened && entry->implementation.close) {
            entry->implementation.close(&comparison->trial, entry->state);
        }
    }
    wf_trial_end(&comparison->trial);
}
