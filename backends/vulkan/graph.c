/* A graph cannot be changed once recorded; the core makes a new one. */
#include "backends/vulkan/queue.h"

#include <stdlib.h>

static weft_status record(wf_vk_device *device, const wf_command *commands, size_t count,
                          wf_vk_graph *graph) {
    wf_vk_recorder *recorder = &graph->recorder;
    WF_TRY(wf_vk_recorder_create(device, NULL, recorder));
    WF_TRY(
        wf_vk_record_begin(recorder, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT, &graph->buffer));
    wf_vk_record_after_all(recorder);
    for (size_t i = 0; i < count; i++) {
        WF_TRY(wf_vk_record(recorder, &commands[i]));
    }
    return wf_vk_record_end(recorder);
}

weft_status wf_vk_graph_create(wf_device *device, const wf_command *commands, size_t count,
                               wf_graph **created) {
    wf_vk_graph *graph = calloc(1, sizeof *graph);
    if (!graph) {
        return wf_out_of_memory();
    }
    weft_status status = record((wf_vk_device *)device, commands, count, graph);
    if (status != WEFT_OK) {
        wf_vk_graph_destroy(device, (wf_graph *)graph);
        return status;
    }
    *created = (wf_graph *)graph;
    return WEFT_OK;
}

void wf_vk_graph_destroy(wf_device *device, wf_graph *handle) {
    (void)device;
    wf_vk_graph *graph = (wf_vk_graph *)handle;
    wf_vk_recorder_destroy(&graph->recorder);
    free(graph);
}
