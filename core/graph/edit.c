/* Changes to a recorded graph. Each is checked whole before any of it is made. */
#include "core/graph/graph.h"
#include "core/kernel/dispatch.h"
#include "core/memory/buffer.h"

#include <string.h>

/* Gives the views of some nodes a new buffer, or moves them within theirs. */
typedef struct view_change {
    weft_call nodes;
    weft_view recorded;       /* It selects the views. */
    weft_buffer *replacement; /* Null for a move. */
    uint64_t distance;        /* Modulo 2^64. */
} view_change;

static bool changes_view(const view_change *change, const wf_node *node, uint32_t i,
                         weft_view *view) {
    *view = node->call.views[i];
    if (change->replacement) {
        view->buffer = change->replacement;
        return node->recorded[i].buffer == change->recorded.buffer;
    }
    view->offset = node->recorded[i].offset + change->distance;
    return wf_views_overlap(node->recorded[i], change->recorded);
}

static weft_status check_view(const weft_device *device, const wf_call *call, uint32_t i,
                              weft_view view) {
    WF_TRY(call->type == WF_DISPATCH ? wf_check_slot(call->kernel, i, view)
                                     : wf_view_check(device, view, "a recorded view"));
    if (call->type == WF_FILL && view.size && wf_view_range(view).offset % sizeof call->pattern) {
        return wf_fail(WEFT_ERROR_INVALID, "a recorded fill must start at a multiple of 4");
    }
    return WEFT_OK;
}

static weft_status change_views(weft_graph *graph, const view_change *change, const char *absence) {
    wf_node *nodes = (wf_node *)graph->nodes.data;
    const size_t first = change->nodes.first, end = first + change->nodes.count;
    bool found = false;
    weft_view view;
    for (size_t n = first; n < end; n++) {
        for (uint32_t i = 0; i < nodes[n].call.view_count; i++) {
            if (changes_view(change, &nodes[n], i, &view)) {
                WF_TRY(check_view(graph->device, &nodes[n].call, i, view));
                found = true;
            }
        }
    }
    for (size_t n = first; n < end; n++) {
        for (uint32_t i = 0; i < nodes[n].call.view_count; i++) {
            weft_view *old = &nodes[n].call.views[i];
            if (changes_view(change, &nodes[n], i, &view) && memcmp(&view, old, sizeof view) != 0) {
                wf_buffer_retain(view.buffer);
                weft_buffer_release(old->buffer);
                *old = view;
                nodes[n].edited = graph->edited = graph->rebound = true;
            }
        }
    }
    return found ? WEFT_OK : wf_fail(WEFT_ERROR_INVALID, "%s", absence);
}

static weft_status check_handle(const weft_graph *graph, weft_call call) {
    size_t count = 0;
    wf_graph_nodes(graph, &count);
    if (call.first > count || call.count > count - call.first) {
        return wf_fail(WEFT_ERROR_INVALID, "the call is not one of this graph");
    }
    return WEFT_OK;
}

weft_status weft_graph_set_buffer(weft_graph *graph, const weft_buffer *recorded,
                                  weft_buffer *replacement) {
    WF_REQUIRE(graph);
    WF_REQUIRE(recorded);
    WF_REQUIRE(replacement);
    view_change change = {.recorded.buffer = (weft_buffer *)recorded, .replacement = replacement};
    wf_graph_nodes(graph, &change.nodes.count);
    return change_views(graph, &change, "the graph was not recorded with that buffer");
}

weft_status weft_graph_set_offset(weft_graph *graph, weft_call call, weft_view recorded,
                                  uint64_t offset) {
    WF_REQUIRE(graph);
    WF_TRY(check_handle(graph, call));
    /* Some devices bind whole words, so a smaller step could take a neighbour's view along. */
    if ((recorded.offset | recorded.size | offset) % 4 != 0) {
        return wf_fail(WEFT_ERROR_INVALID,
                       "the view's offsets and its size must be multiples of 4");
    }
    const view_change change = {call, recorded, .distance = offset - recorded.offset};
    return change_views(graph, &change, "the call was not recorded with any of that view");
}

static weft_status set_push(weft_graph *graph, size_t index, const void *push, size_t push_size) {
    wf_node *node = (wf_node *)graph->nodes.data + index;
    WF_TRY(wf_check_push(node->call.kernel, push, push_size));
    size_t size = node->call.kernel->info.push_size;
    if (size && memcmp(node->push, push, size) != 0) {
        memcpy(node->push, push, size);
        node->edited = graph->edited = true;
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
    return set_push(graph, ((size_t *)graph->dispatches.data)[dispatch], push, push_size);
}

weft_status weft_graph_set_call_push(weft_graph *graph, weft_call call, const void *push,
                                     size_t push_size) {
    WF_REQUIRE(graph);
    WF_TRY(check_handle(graph, call));
    if (call.count != 1 || ((wf_node *)graph->nodes.data)[call.first].call.type != WF_DISPATCH) {
        return wf_fail(WEFT_ERROR_INVALID, "only a call that is one dispatch has push constants");
    }
    return set_push(graph, call.first, push, push_size);
}
