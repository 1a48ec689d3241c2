#include "core/graph/graph.h"

#include "base/util.h"
#include "core/graph/pack.h"
#include "core/kernel/dispatch.h"
#include "core/kernel/images.h"
#include "core/memory/buffer.h"
#include "core/queue/queue.h"
#include "core/queue/queues.h"

#include <stdlib.h>
#include <string.h>

/* Copies all that `call` points to into one allocation, which starts with the views. */
static weft_status copy_call(const wf_call *call, wf_node *node) {
    size_t views_size = call->view_count * sizeof *call->views;
    size_t recorded_size = call->view_count * sizeof *node->recorded;
    size_t push_size = call->kernel ? call->kernel->info.push_size : 0;
    push_size = call->kernel && call->kernel->has_images ? sizeof(wf_image_arguments) : push_size;
    size_t value_count = call->kernel && call->values ? call->kernel->info.resource_count : 0;
    size_t size = wf_packed_size(views_size) + wf_packed_size(recorded_size) +
                  wf_packed_size(push_size) + wf_packed_size(value_count * sizeof *call->values);
    for (size_t i = 0; i < value_count; i++) {
        size += wf_packed_size(call->values[i].size);
    }
    char *end = malloc(size + 1);
    if (!end) {
        return wf_out_of_memory();
    }
    *node = (wf_node){.call = *call};
    node->call.views = wf_pack(&end, call->views, views_size);
    node->recorded = (weft_buffer **)end;
    end += wf_packed_size(recorded_size);
    node->call.push = node->push = wf_pack(&end, call->push, push_size);
    weft_value *values = wf_pack(&end, call->values, value_count * sizeof *call->values);
    node->call.values = call->values ? values : NULL;
    for (size_t i = 0; i < value_count; i++) {
        values[i].data = values[i].data ? wf_pack(&end, values[i].data, values[i].size) : NULL;
    }
    return WEFT_OK;
}

static weft_status record_call(wf_recording *recording, const wf_call *call) {
    weft_graph *graph = (weft_graph *)recording;
    WF_TRY(wf_drivers_check(WEFT_ERROR_DEVICE_LOST));
    /* The kernel's variant is built now, so that a failure is reported by the call that causes it.
     */
    wf_lowered lowered;
    if (call->type == WF_DISPATCH && wf_launch_count(call) > 0) {
        WF_TRY(wf_launch_prepare(call, 0, &lowered));
    }
    wf_node node;
    WF_TRY(copy_call(call, &node));
    node.call.graph = graph;
    size_t index = graph->nodes.size / sizeof node;
    wf_bytes_append(&graph->nodes, &node, sizeof node);
    if (graph->nodes.failed) {
        free(node.call.views);
        return wf_out_of_memory();
    }
    for (uint32_t i = 0; i < call->view_count; i++) {
        weft_buffer *buffer = call->views[i].buffer;
        node.recorded[i] = buffer ? wf_buffer_retain(wf_buffer_retain(buffer)) : NULL;
    }
    if (call->type == WF_DISPATCH) {
        wf_kernel_retain(call->kernel);
        wf_bytes_append(&graph->dispatches, &index, sizeof index);
    }
    return wf_bytes_status(&graph->dispatches);
}

static void discard_recording(wf_recording *recording) {
    weft_graph_release((weft_graph *)recording);
}

weft_status weft_graph_begin(weft_queue *queue) {
    WF_REQUIRE(queue);
    WF_TRY(wf_refuse_recording(queue, "another recording"));
    WF_TRY(wf_device_check(queue->device));
    weft_graph *graph = calloc(1, sizeof *graph);
    if (!graph) {
        return wf_out_of_memory();
    }
    graph->device = queue->device;
    wf_device_retain(graph->device);
    graph->recording = (wf_recording){record_call, discard_recording};
    queue->recording = &graph->recording;
    return WEFT_OK;
}

weft_status weft_graph_end(weft_queue *queue, weft_graph **graph) {
    WF_REQUIRE(graph);
    *graph = NULL;
    WF_REQUIRE(queue);
    WF_TRY(wf_drivers_check(WEFT_ERROR_DEVICE_LOST));
    weft_graph *made = (weft_graph *)queue->recording;
    if (!made) {
        return wf_fail(WEFT_ERROR_INVALID, "the queue is not recording; call weft_graph_begin()");
    }
    bool whole = !made->nodes.failed && !made->dispatches.failed;
    weft_status status = whole ? wf_replay_create(made) : wf_out_of_memory();
    if (status != WEFT_OK) {
        wf_recording_discard(queue);
        return status;
    }
    queue->recording = NULL;
    *graph = made;
    return WEFT_OK;
}

static weft_status check_replacement(const weft_device *device, const wf_node *node,
                                     const weft_buffer *recorded, weft_buffer *replacement,
                                     bool *found) {
    const wf_call *call = &node->call;
    for (uint32_t i = 0; i < call->view_count; i++) {
        if (node->recorded[i] == recorded) {
            weft_view view = {replacement, call->views[i].offset, call->views[i].size};
            WF_TRY(call->type == WF_DISPATCH ? wf_check_slot(call->kernel, i, view)
                                             : wf_view_check(device, view, "a recorded view"));
            if (call->type == WF_FILL && view.size &&
                wf_view_range(view).offset % sizeof call->pattern) {
                return wf_fail(WEFT_ERROR_INVALID,
                               "a recorded fill needs a buffer that starts at a multiple of 4");
            }
            *found = true;
        }
    }
    return WEFT_OK;
}

weft_status weft_graph_set_buffer(weft_graph *graph, const weft_buffer *recorded,
                                  weft_buffer *replacement) {
    WF_REQUIRE(graph);
    WF_REQUIRE(recorded);
    WF_REQUIRE(replacement);
    size_t count = 0;
    wf_node *nodes = wf_graph_nodes(graph, &count);
    bool found = false;
    for (size_t i = 0; i < count; i++) {
        WF_TRY(check_replacement(graph->device, &nodes[i], recorded, replacement, &found));
    }
    if (!found) {
        return wf_fail(WEFT_ERROR_INVALID, "the graph was not recorded with that buffer");
    }
    for (wf_node *node = nodes; node < nodes + count; node++) {
        for (uint32_t i = 0; i < node->call.view_count; i++) {
            weft_buffer **buffer = &node->call.views[i].buffer;
            if (node->recorded[i] == recorded && *buffer != replacement) {
                weft_buffer_release(*buffer);
                *buffer = wf_buffer_retain(replacement);
                node->edited = graph->edited = graph->rebound = true;
            }
        }
    }
    return WEFT_OK;
}

weft_status weft_graph_set_push(weft_graph *graph, size_t dispatch, const void *push,
                                size_t push_size) {
    WF_REQUIRE(graph);
    size_t dispatch_count = graph->dispatches.size / sizeof(size_t);
    if (dispatch >= dispatch_count) {
        return wf_fail(WEFT_ERROR_INVALID, "there is no dispatch %zu in a graph of %zu dispatches",
                       dispatch, dispatch_count);
    }
    wf_node *node = (wf_node *)graph->nodes.data + ((size_t *)graph->dispatches.data)[dispatch];
    WF_TRY(wf_check_push(node->call.kernel, push, push_size));
    size_t size = node->call.kernel->info.push_size;
    if (size && memcmp(node->push, push, size) != 0) {
        memcpy(node->push, push, size);
        node->edited = graph->edited = true;
    }
    return WEFT_OK;
}

void weft_graph_release(weft_graph *graph) {
    if (!graph || wf_drivers_abandoned()) {
        return;
    }
    wf_replay_release(graph);
    size_t count = 0;
    wf_node *nodes = wf_graph_nodes(graph, &count);
    for (size_t i = 0; i < count; i++) {
        for (uint32_t j = 0; j < nodes[i].call.view_count; j++) {
            weft_buffer_release(nodes[i].call.views[j].buffer);
            weft_buffer_release(nodes[i].recorded[j]);
        }
        weft_kernel_release(nodes[i].call.kernel);
        free(nodes[i].call.views);
    }
    free(graph->label);
    wf_bytes_free(&graph->nodes);
    wf_bytes_free(&graph->dispatches);
    wf_device_drop(graph->device);
    free(graph);
}
