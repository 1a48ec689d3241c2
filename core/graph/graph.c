#include "core/graph/graph.h"

#include "base/util.h"
#include "core/device/device.h"
#include "core/graph/pack.h"
#include "core/memory/buffer.h"
#include "core/memory/image.h"
#include "core/queue/dispatch.h"

#include <stdlib.h>
#include <string.h>

/* Copies all that `step` points to into one allocation, which starts with the views. */
static weft_status copy_step(const wf_step *step, wf_node *node) {
    size_t views_size = step->view_count * sizeof *step->views;
    size_t recorded_size = step->view_count * sizeof *node->recorded;
    size_t push_size = step->kernel ? step->kernel->info.push_size : 0;
    push_size = step->kernel && step->kernel->has_images ? sizeof(wf_image_arguments) : push_size;
    size_t value_count = step->kernel && step->values ? step->kernel->info.resource_count : 0;
    size_t size = wf_packed_size(views_size) + wf_packed_size(recorded_size) +
                  wf_packed_size(push_size) + wf_packed_size(value_count * sizeof *step->values);
    for (size_t i = 0; i < value_count; i++) {
        size += wf_packed_size(step->values[i].size);
    }
    char *end = malloc(size + 1);
    if (!end) {
        return wf_out_of_memory();
    }
    *node = (wf_node){.step = *step};
    node->step.views = wf_pack(&end, step->views, views_size);
    node->recorded = (weft_buffer **)end;
    end += wf_packed_size(recorded_size);
    node->step.push = node->push = wf_pack(&end, step->push, push_size);
    weft_value *values = wf_pack(&end, step->values, value_count * sizeof *step->values);
    node->step.values = step->values ? values : NULL;
    for (size_t i = 0; i < value_count; i++) {
        values[i].data = values[i].data ? wf_pack(&end, values[i].data, values[i].size) : NULL;
    }
    return WEFT_OK;
}

weft_status wf_recording_add(weft_graph *graph, const wf_step *step) {
    /* Lowering now builds the kernel's variant, so that any fault shows at this call. */
    wf_lowered lowered;
    if (wf_step_parts(step) > 0) {
        WF_TRY(wf_step_lower(step, 0, &lowered));
    }
    wf_node node;
    WF_TRY(copy_step(step, &node));
    node.step.graph = graph;
    size_t index = graph->nodes.size / sizeof node;
    wf_bytes_append(&graph->nodes, &node, sizeof node);
    if (graph->nodes.failed) {
        free(node.step.views);
        return wf_out_of_memory();
    }
    for (uint32_t i = 0; i < step->view_count; i++) {
        weft_buffer *buffer = step->views[i].buffer;
        node.recorded[i] = buffer ? wf_buffer_retain(wf_buffer_retain(buffer)) : NULL;
    }
    if (step->type == WF_DISPATCH) {
        wf_kernel_retain(step->kernel);
        wf_bytes_append(&graph->dispatches, &index, sizeof index);
    }
    return wf_bytes_status(&graph->dispatches);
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
    queue->recording = graph;
    return WEFT_OK;
}

void wf_recording_discard(weft_queue *queue) {
    weft_graph *graph = queue->recording;
    if (graph) {
        queue->recording = NULL;
        weft_graph_release(graph);
    }
}

weft_status weft_graph_end(weft_queue *queue, weft_graph **graph) {
    WF_REQUIRE(graph);
    *graph = NULL;
    WF_REQUIRE(queue);
    weft_graph *made = queue->recording;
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
    const wf_step *step = &node->step;
    for (uint32_t i = 0; i < step->view_count; i++) {
        if (node->recorded[i] == recorded) {
            weft_view view = {replacement, step->views[i].offset, step->views[i].size};
            WF_TRY(step->type == WF_DISPATCH ? wf_check_slot(step->kernel, i, view)
                                             : wf_view_check(device, view, "a recorded view"));
            if (step->type == WF_FILL && view.size &&
                wf_view_range(view).offset % sizeof step->pattern) {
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
        for (uint32_t i = 0; i < node->step.view_count; i++) {
            weft_buffer **buffer = &node->step.views[i].buffer;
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
    WF_TRY(wf_check_push(node->step.kernel, push, push_size));
    size_t size = node->step.kernel->info.push_size;
    if (size && memcmp(node->push, push, size) != 0) {
        memcpy(node->push, push, size);
        node->edited = graph->edited = true;
    }
    return WEFT_OK;
}

void weft_graph_release(weft_graph *graph) {
    if (!graph) {
        return;
    }
    wf_replay_release(graph);
    size_t count = 0;
    wf_node *nodes = wf_graph_nodes(graph, &count);
    for (size_t i = 0; i < count; i++) {
        for (uint32_t j = 0; j < nodes[i].step.view_count; j++) {
            weft_buffer_release(nodes[i].step.views[j].buffer);
            weft_buffer_release(nodes[i].recorded[j]);
        }
        weft_kernel_release(nodes[i].step.kernel);
        free(nodes[i].step.views);
    }
    free(graph->label);
    wf_bytes_free(&graph->nodes);
    wf_bytes_free(&graph->dispatches);
    wf_device_drop(graph->device);
    free(graph);
}
