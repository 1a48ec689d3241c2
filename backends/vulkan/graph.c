/* A graph cannot be changed once recorded; the core makes a new one. */
#include "backends/vulkan/graph.h"

#include <stdlib.h>

/* Records commands until a submission is full, and moves `*next` past them. */
static weft_status record_segment(wf_vk_graph *graph, const wf_command **next,
                                  const wf_command *end) {
    wf_vk_recorder *recorder = &graph->recorder;
    wf_vk_segment segment = {0};
    WF_TRY(wf_vk_record_begin(recorder, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT,
                              &segment.buffer));
    wf_vk_record_after_all(recorder);
    while (*next < end && recorder->estimated_ns < WF_VK_SUBMISSION_NS) {
        WF_TRY(wf_vk_record(recorder, (*next)++));
    }
    segment.estimated_ns = recorder->estimated_ns;
    segment.may_fault = recorder->may_fault;
    WF_TRY(wf_vk_record_end(recorder));
    return weft_backend_append(&graph->segments, &segment, sizeof segment);
}

static weft_status record(wf_vk_device *device, const wf_command *commands, size_t count,
                          wf_vk_graph *graph) {
    WF_TRY(wf_vk_recorder_create(device, NULL, &graph->recorder));
    for (const wf_command *next = commands; next < commands + count;) {
        WF_TRY(record_segment(graph, &next, commands + count));
    }
    return WEFT_OK;
}

static bool has_unknown_duration(const wf_vk_device *device, const wf_command *command) {
    bool wants_sample = false;
    return command->type == WF_DISPATCH &&
           wf_vk_estimate_dispatch(device, &((wf_vk_program *)command->dispatch.program)->durations,
                                   &command->dispatch, &wants_sample) == WF_VK_UNKNOWN_NS;
}

weft_status wf_vk_graph_create(wf_device *handle, const wf_command *commands, size_t count,
                               wf_graph **created) {
    wf_vk_device *device = (wf_vk_device *)handle;
    /* The graph is declined until its durations are known, since it cannot be split later. */
    for (size_t i = 0; i < count; i++) {
        if (has_unknown_duration(device, &commands[i])) {
            return WEFT_OK;
        }
    }
    wf_vk_graph *graph = calloc(1, sizeof *graph);
    if (!graph) {
        return wf_out_of_memory();
    }
    weft_status status = record(device, commands, count, graph);
    if (status != WEFT_OK) {
        wf_vk_graph_destroy(handle, (wf_graph *)graph);
        return status;
    }
    *created = (wf_graph *)graph;
    return WEFT_OK;
}

void wf_vk_graph_destroy(wf_device *device, wf_graph *handle) {
    (void)device;
    wf_vk_graph *graph = (wf_vk_graph *)handle;
    wf_vk_recorder_destroy(&graph->recorder);
    wf_bytes_free(&graph->segments);
    free(graph);
}
