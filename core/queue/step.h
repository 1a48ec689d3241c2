/* A validated command in the user's terms, and its way to a backend's. Graphs store steps. */
#ifndef WEFT_CORE_STEP_H
#define WEFT_CORE_STEP_H

#include "core/kernel/kernel.h"
#include "core/queue/queue.h"

typedef struct wf_step {
    wf_command_type type;
    /* A copy has its target and its source, a fill its target, and a dispatch the kernel's slots
     * and then, if it is indirect, the group counts. */
    weft_view *views;
    uint32_t view_count;
    uint32_t pattern;
    weft_kernel *kernel;
    uint32_t groups[3];
    bool indirect;
    const void *push;        /* as many bytes as the kernel has, or a wf_image_arguments */
    weft_value *values;      /* for native source; see wf_dispatch */
    const weft_graph *graph; /* that stores it, or null */
} wf_step;

/* A command with the storage that it points to. */
typedef struct wf_lowered {
    wf_command command;
    wf_range slots[WF_MAX_SLOTS];
    weft_value values[WF_MAX_SLOTS];
    _Alignas(16) char block[WF_MAX_BLOCK_SIZE];
} wf_lowered;

#define WF_MAX_USES (2 * WF_MAX_SLOTS + 1)

bool wf_step_writes(const wf_step *step, uint32_t index);
size_t wf_step_uses(const wf_step *step, wf_use uses[WF_MAX_USES]);
/* How many commands the step takes: none for an empty one, and several for a huge grid. */
uint64_t wf_step_parts(const wf_step *step);
/* May compile a variant of the kernel. */
weft_status wf_step_lower(const wf_step *step, uint64_t part, wf_lowered *lowered);

/* Runs the step, even on a queue that is recording. */
weft_status wf_step_run(weft_queue *queue, const wf_step *step);
/* Runs or records it. */
weft_status wf_step_issue(weft_queue *queue, const wf_step *step);

static inline wf_step wf_copy_step(weft_view to_and_from[2]) {
    return (wf_step){.type = WF_COPY, .views = to_and_from, .view_count = 2};
}

#endif
