/* A plan of tiny launches of kernels/step.*, which Weft and each raw API carry out alike. It is a
 * trial's `shared`. Launches read and write slots: small buffers that start as zeros. */
#ifndef WEFT_BENCH_LAUNCHES_H
#define WEFT_BENCH_LAUNCHES_H

#include "bench/benchmark.h"

#define WF_STEP_KERNELS 4
#define WF_STEP_THREADS 64 /* in a group */
#define WF_STEP_GROUPS 4   /* at most */
#define WF_SLOT_WORDS (WF_STEP_THREADS * WF_STEP_GROUPS)
#define WF_SLOT_SIZE (WF_SLOT_WORDS * sizeof(uint32_t))

typedef enum wf_plan_kind {
    WF_PLAN_DEPENDENT,   /* each launch reads what the last one wrote */
    WF_PLAN_MIXED,       /* and the kernels and grids come in a new random order in each run */
    WF_PLAN_LOOP,        /* or in the same random order */
    WF_PLAN_INDEPENDENT, /* each writes a slot of its own */
    WF_PLAN_REPLAY,      /* dependent, and recorded beforehand */
} wf_plan_kind;

typedef struct wf_planned_launch {
    uint32_t kernel;
    uint32_t groups;
    uint32_t from; /* the same in all launches that have the same `to` */
    uint32_t to;
    uint32_t value;
} wf_planned_launch;

typedef struct wf_plan {
    wf_plan_kind kind;
    uint32_t kernel_count;
    uint32_t slot_count;
    uint32_t count;
    uint32_t drawn; /* random numbers so far */
    wf_planned_launch launches[];
} wf_plan;

/* Prepares a plan of size[0] launches, whose kind is the benchmark's variant. */
void wf_plan_prepare(wf_trial *trial);
/* The definition that makes one of the kernels, as "NAME=VALUE". */
const char *const *wf_step_define(uint32_t kernel);
/* Compiles one of the kernels with no device and no bounds checks; give it to weft_free(). */
void *wf_step_compile(wf_trial *trial, const char *file, uint32_t kernel, const char *target,
                      const char *architecture, size_t *size);
/* Checks all slots, one after another in `words`, after a first run. */
void wf_plan_verify(wf_trial *trial, const uint32_t *words);

#endif
