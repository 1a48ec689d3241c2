#include "core/memory/command.h"

#include "core/queue/queue.h"

size_t wf_transfer_uses(const wf_call *call, wf_use uses[WF_MAX_TRANSFER_USES]) {
    size_t count = 0;
    for (uint32_t i = 0; i < call->view_count && call->views[i].size; i++) {
        count += wf_view_uses(call->views[i], i == 0, uses + count);
    }
    return count;
}

wf_command wf_transfer_command(const wf_call *call) {
    wf_range to = wf_view_range(call->views[0]);
    return call->type == WF_COPY
               ? (wf_command){.type = WF_COPY, .copy = {to, wf_view_range(call->views[1])}}
               : (wf_command){.type = WF_FILL, .fill = {to, call->pattern}};
}

weft_status wf_transfer_run(weft_queue *queue, const wf_call *call) {
    if (call->views[0].size) {
        wf_use uses[WF_MAX_TRANSFER_USES];
        wf_command command = wf_transfer_command(call);
        const wf_queue_item item = {.command = &command,
                                    .call = call,
                                    .uses = uses,
                                    .use_count = wf_transfer_uses(call, uses)};
        WF_TRY(wf_queue_run(queue, &item));
    }
    return wf_device_check(queue->device);
}

weft_status wf_transfer_issue(weft_queue *queue, const wf_call *call) {
    return queue->recording ? queue->recording->add(queue->recording, call)
                            : wf_transfer_run(queue, call);
}
