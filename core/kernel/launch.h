/* Turns a checked dispatch into a backend's commands, called launches. It picks the kernel's
 * variant, binds each view as the driver allows, fills the argument block and splits large grids.
 */
#ifndef WEFT_CORE_KERNEL_LAUNCH_H
#define WEFT_CORE_KERNEL_LAUNCH_H

#include "core/kernel/kernel.h"

/* A command, with the storage that it points to. */
typedef struct wf_lowered {
    wf_command command;
    wf_range slots[WF_MAX_SLOTS];
    weft_value values[WF_MAX_SLOTS];
    wf_texture *textures[WF_MAX_TEXTURES];
    weft_buffer *textured[WF_MAX_TEXTURES]; /* The buffer of each. */
    uint32_t texture_count;
    _Alignas(16) char block[WF_MAX_BLOCK_SIZE];
} wf_lowered;

#define WF_MAX_USES (2 * WF_MAX_SLOTS + 2)

/* Whether the dispatch writes to its view `index`. */
bool wf_launch_writes(const wf_call *call, uint32_t index);
size_t wf_launch_uses(const wf_call *call, wf_use uses[WF_MAX_USES]);
/* An empty grid takes no launch, and one that is over the driver's limits takes several. */
uint64_t wf_launch_count(const wf_call *call);
/* Whether the host must act each time that the call runs, so that a native graph cannot hold it. */
bool wf_launch_needs_host(const wf_call *call);
/* May compile a variant of the kernel. */
weft_status wf_launch_prepare(const wf_call *call, uint64_t part, wf_lowered *lowered);
/* Runs all the launches, even on a queue that is recording. */
weft_status wf_launch_run(weft_queue *queue, const wf_call *call);

#endif
