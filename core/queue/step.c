#include "core/queue/step.h"

#include "base/util.h"
#include "core/debug/log.h"
#include "core/device/device.h"
#include "core/graph/graph.h"
#include "core/memory/buffer.h"
#include "core/queue/launch.h"

bool wf_step_writes(const wf_step *step, uint32_t index) {
    if (step->type != WF_DISPATCH) {
        return index == 0;
    }
    return index < step->kernel->slot_count && step->kernel->slots[index].writes;
}

/* Validation layers take all of a descriptor's range for used, its shift too. */
static uint64_t bound_start(const wf_step *step, weft_view view) {
    bool shifts = step->type == WF_DISPATCH && step->kernel->shift_mask != UINT64_MAX;
    return shifts ? view.offset & ~step->kernel->shift_mask : view.offset;
}

size_t wf_step_uses(const wf_step *step, wf_use uses[WF_MAX_USES]) {
    size_t count = 0;
    for (uint32_t i = 0; i < step->view_count; i++) {
        weft_view view = step->views[i];
        if (view.size == 0) {
            continue;
        }
        wf_use use = {&view.buffer->usage, bound_start(step, view), view.offset + view.size,
                      wf_step_writes(step, i)};
        uses[count++] = use;
        if (atomic_load_explicit(&view.buffer->addressed, memory_order_relaxed)) {
            uses[count++] = wf_addressed_use(view, use.writes);
        }
    }
    if (step->type == WF_DISPATCH && step->kernel->address_access) {
        uses[count++] = (wf_use){&step->kernel->device->addressed, 0, UINT64_MAX,
                                 step->kernel->address_access & WEFT_ACCESS_WRITE};
    }
    return count;
}

uint64_t wf_step_parts(const wf_step *step) {
    return step->type == WF_DISPATCH ? wf_launch_count(step) : step->views[0].size != 0;
}

weft_status wf_step_lower(const wf_step *step, uint64_t part, wf_lowered *lowered) {
    wf_command *command = &lowered->command;
    command->type = step->type;
    if (step->type == WF_DISPATCH) {
        return wf_launch_prepare(step, part, lowered);
    }
    if (step->type == WF_COPY) {
        command->copy.to = wf_view_range(step->views[0]);
        command->copy.from = wf_view_range(step->views[1]);
    } else {
        command->fill.to = wf_view_range(step->views[0]);
        command->fill.pattern = step->pattern;
    }
    return WEFT_OK;
}

weft_status wf_step_run(weft_queue *queue, const wf_step *step) {
    wf_use uses[WF_MAX_USES];
    wf_lowered lowered;
    wf_work work = {.command = &lowered.command, .step = step, .uses = uses};
    work.use_count = wf_step_uses(step, uses);
    for (uint64_t part = 0, parts = wf_step_parts(step); part < parts; part++) {
        WF_TRY(wf_step_lower(step, part, &lowered));
        WF_TRY(wf_queue_run(queue, &work));
    }
    return wf_device_check(queue->device);
}

weft_status wf_step_issue(weft_queue *queue, const wf_step *step) {
    if (queue->recording) {
        return wf_recording_add(queue->recording, step);
    }
    return step->type == WF_DISPATCH && step->kernel->logs ? wf_log_run(queue, step)
                                                           : wf_step_run(queue, step);
}
