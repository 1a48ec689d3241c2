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
    size_t push_size = call->kernel ? call->kernel->info.push_size : 0;
    push_size = call->kernel && call->kernel->has_images ? sizeof(wf_image_arguments) : push_size;
    size_t value_count = call->kernel && call->values ? call->kernel->info.resource_count : 0;
    size_t size = 2 * wf_packed_size(views_size) + wf_packed_size(push_size) +
                  wf_packed_size(value_count * sizeof *call->values);
    for (size_t i = 0; i < value_count; i++) {
        size += wf_packed_size(call->values[i].size);
    }
    char *end = malloc(size + 1);
    if (!end) {
        return wf_out_of_memory();
    }
    *node = (wf_node){.call = *call};
    node->call.views = wf_pack(&end, call->views, views_size);
    node->recorded = wf_pack(&end, call->views, views_size);
    node->call.push = node->push = wf_pack(&end, call->push, push_size);
    weft_value *values = wf_pack(&end, call->values, value_count * sizeof *call->values);
    node->call.values = call->values ? values : NULL;
    for (size_t i = 0; i < value_count; i++) {
        values[i].data = values[i].data ? wf_pack(&end, values[i].data, values[i].size) : NULL;
    }
    return WEFT_OK;
}

/* The kernel's variant is built now, so that a failure is reported by the call that causes it. */
static weft_status compile_call(wf_recording *recording, const wf_call *call) {
    (void)recording;
    WF_TRY(wf_drivers_check(WEFT_ERROR_DEVICE_LOST));
    wf_lowered lowered;
    return call->type == WF_DISPATCH && wf_launch_count(call) > 0
               ? wf_launch_prepare(call, 0, &lowered)
               : WEFT_OK;
}

/* ---- Scratch buffers ---- */

typedef struct scratch {
    weft_buffer *buffer;
    uint32_t references; /* The graph's own. If the buffer has no others, it is free. */
} scratch;

/* Null past the end. */
static scratch *scratch_at(const weft_graph *graph, size_t index) {
    return index < graph->scratch.size / sizeof(scratch) ? (scratch *)graph->scratch.data + index
                                                         : NULL;
}

static weft_buffer *find_scratch(wf_recording *recording, uint64_t size) {
    weft_buffer *best = NULL;
    scratch *each = NULL;
    for (size_t i = 0; (each = scratch_at((weft_graph *)recording, i)); i++) {
        if (each->buffer->references == each->references && each->buffer->size >= size &&
            (!best || each->buffer->size < best->size)) {
            best = each->buffer;
        }
    }
    return best ? wf_buffer_retain(best) : NULL;
}

static void add_scratch(wf_recording *recording, weft_buffer *buffer) {
    wf_bytes *list = &((weft_graph *)recording)->scratch;
    wf_bytes_append(list, &(scratch){buffer, 1}, sizeof(scratch));
    if (!list->failed) {
        wf_buffer_retain(buffer);
    }
}

static void forget_scratch(weft_graph *graph) {
    scratch *each = NULL;
    for (size_t i = 0; (each = scratch_at(graph, i)); i++) {
        weft_buffer_release(each->buffer);
    }
    wf_bytes_free(&graph->scratch);
}

/* ---- Recording ---- */

static void retain_view(weft_graph *graph, weft_buffer *buffer) {
    wf_buffer_retain(wf_buffer_retain(buffer)); /* for the node's view, and for its recorded one */
    scratch *each = NULL;
    for (size_t i = 0; (each = scratch_at(graph, i)); i++) {
        each->references += each->buffer == buffer ? 2 : 0;
    }
}

static weft_status record_call(wf_recording *recording, const wf_call *call) {
    weft_graph *graph = (weft_graph *)recording;
    WF_TRY(compile_call(recording, call));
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
        if (call->views[i].buffer) {
            retain_view(graph, call->views[i].buffer);
        }
    }
    recording->call_length = recording->call_depth ? recording->call_length + 1 : 1;
    if (call->type == WF_DISPATCH) {
        wf_kernel_retain(call->kernel);
        wf_bytes_append(&graph->dispatches, &index, sizeof index);
    }
    return wf_bytes_status(&graph->dispatches);
}

static void discard_recording(wf_recording *recording) {
    weft_graph_release((weft_graph *)recording);
}

/* The graph that a queue is recording, or null. */
static weft_graph *graph_of(const weft_queue *queue) {
    bool records = queue->recording && queue->recording->add == record_call;
    return records ? (weft_graph *)queue->recording : NULL;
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
    graph->recording = (wf_recording){.add = record_call,
                                      .discard = discard_recording,
                                      .find_scratch = find_scratch,
                                      .add_scratch = add_scratch};
    queue->recording = &graph->recording;
    return WEFT_OK;
}

weft_status weft_graph_end(weft_queue *queue, weft_graph **graph) {
    WF_REQUIRE(graph);
    *graph = NULL;
    WF_REQUIRE(queue);
    WF_TRY(wf_drivers_check(WEFT_ERROR_DEVICE_LOST));
    weft_graph *made = graph_of(queue);
    if (!made) {
        return wf_fail(WEFT_ERROR_INVALID, "the queue is not recording; call weft_graph_begin()");
    }
    bool whole = !made->nodes.failed && !made->dispatches.failed;
    weft_status status = whole ? wf_replay_create(made) : wf_out_of_memory();
    if (status != WEFT_OK) {
        wf_recording_discard(queue);
        return status;
    }
    forget_scratch(made);
    queue->recording = NULL;
    *graph = made;
    return WEFT_OK;
}

void weft_graph_release(weft_graph *graph) {
    if (!graph || wf_drivers_abandoned()) {
        return;
    }
    wf_replay_release(graph);
    forget_scratch(graph);
    size_t count = 0;
    wf_node *nodes = wf_graph_nodes(graph, &count);
    for (size_t i = 0; i < count; i++) {
        for (uint32_t j = 0; j < nodes[i].call.view_count; j++) {
            weft_buffer_release(nodes[i].call.views[j].buffer);
            weft_buffer_release(nodes[i].recorded[j].buffer);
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

/* ---- Handles ---- */

weft_status weft_graph_last_call(weft_queue *queue, weft_call *call) {
    WF_REQUIRE(queue);
    WF_REQUIRE(call);
    const weft_graph *graph = graph_of(queue);
    if (!graph) {
        return wf_fail(WEFT_ERROR_INVALID, "the queue is not recording; call weft_graph_begin()");
    }
    size_t count = 0;
    wf_graph_nodes(graph, &count);
    *call = (weft_call){count - graph->recording.call_length, graph->recording.call_length};
    return WEFT_OK;
}

/* ---- Dry runs ---- */

static void end_dry_run(wf_recording *recording) {
    free(recording);
}

weft_status weft_dry_run_begin(weft_queue *queue) {
    WF_REQUIRE(queue);
    WF_TRY(wf_refuse_recording(queue, "a dry run"));
    queue->recording = malloc(sizeof *queue->recording);
    if (!queue->recording) {
        return wf_out_of_memory();
    }
    *queue->recording = (wf_recording){.add = compile_call, .discard = end_dry_run};
    return WEFT_OK;
}

void weft_dry_run_end(weft_queue *queue) {
    if (queue && !graph_of(queue)) {
        wf_recording_discard(queue);
    }
}
