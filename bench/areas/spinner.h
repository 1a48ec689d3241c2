/* A one-thread kernel, kernels/spin.comp, for benchmarks of what goes on around a kernel. */
#ifndef WEFT_BENCH_AREAS_SPINNER_H
#define WEFT_BENCH_AREAS_SPINNER_H

#include "bench/benchmark.h"

#define WF_SPIN_SEED 1 /* in word 0; the other words start as zeros */

/* An implementation's state, or its first member. */
typedef struct wf_spinner {
    weft_kernel *kernel;
    weft_view words;
    weft_binding binding;
    uint32_t push[2];
    weft_arguments arguments; /* of the latest spin */
    weft_queue *other_queue;
    weft_graph *graph;
} wf_spinner;

void wf_spinner_open_in(wf_trial *trial, wf_spinner *own, weft_memory memory);
wf_trial_action wf_spinner_open;
wf_trial_action wf_spinner_open_with_queue;
wf_trial_action wf_spinner_close;

/* Sets the arguments that make word `to` the seed, scrambled `rounds` times. */
const weft_arguments *wf_spinner_aim(wf_spinner *own, uint32_t to, uint32_t rounds);
void wf_spin(wf_trial *trial, weft_queue *queue, wf_spinner *own, uint32_t to, uint32_t rounds);
/* Checks word 1. */
void wf_spinner_check(wf_trial *trial, const wf_spinner *own, uint32_t rounds);

#define WF_SPINNER(label, opener)                                                                  \
    .name = (label), .state_size = sizeof(wf_spinner), .open = (opener), .close = wf_spinner_close

#endif
