/* Runs a graph. It runs as the backend's native graph while that matches the nodes or can be
 * patched to match them. Otherwise it runs call by call, until a replay finds the nodes unchanged
 * and makes a new native graph. */
#include "core/graph/graph.h"
#include "core/graph/pack.h"
#include "core/kernel/dispatch.h"
#include "core/memory/command.h"
#include "core/memory/pool.h"
#include "core/queue/queue.h"

#include <stdlib.h>
#include <string.h>

/* The parts of a command that patching a native graph cannot change. */
typedef struct shape {
    const wf_program *program;
    bool barrier;
} shape;

struct wf_replay {
    wf_deferred_object deferred;
    wf_graph *handle;
    /* An array of wf_use with one for each buffer, which orders a launch as a whole. */
    wf_bytes uses;
    wf_bytes shapes;          /* An array of shape with one for each command. */
    uint64_t addressed_count; /* The pool's count when the barriers were placed. */
};

static size_t call_uses(const wf_call *call, wf_use uses[WF_MAX_USES]) {
    return call->type == WF_DISPATCH ? wf_launch_uses(call, uses) : wf_transfer_uses(call, uses);
}

static uint64_t command_count(const wf_call *call) {
    return call->type == WF_DISPATCH ? wf_launch_count(call) : call->views[0].size != 0;
}

static bool call_writes(const wf_call *call, uint32_t index) {
    return call->type == WF_DISPATCH ? wf_launch_writes(call, index) : index == 0;
}

/* ---- Barriers ---- */

static int by_usage(const void *first, const void *second) {
    uintptr_t a = (uintptr_t)((const wf_use *)first)->usage;
    uintptr_t b = (uintptr_t)((const wf_use *)second)->usage;
    return (a > b) - (a < b);
}

static weft_status merge_uses(const weft_graph *graph, wf_bytes *merged) {
    size_t node_count = 0;
    const wf_node *nodes = wf_graph_nodes(graph, &node_count);
    wf_bytes_truncate(merged, 0);
    wf_bytes_extend(merged, 0);
    for (size_t i = 0; i < node_count; i++) {
        wf_use uses[WF_MAX_USES];
        wf_bytes_append(merged, uses, call_uses(&nodes[i].call, uses) * sizeof *uses);
    }
    WF_TRY(wf_bytes_status(merged));
    wf_use *uses = (wf_use *)merged->data;
    size_t count = merged->size / sizeof *uses;
    qsort(uses, count, sizeof *uses, by_usage);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (kept && uses[kept - 1].usage == uses[i].usage) {
            uses[kept - 1].writes |= uses[i].writes;
        } else {
            uses[kept++] = (wf_use){uses[i].usage, 0, UINT64_MAX, uses[i].writes};
        }
    }
    wf_bytes_truncate(merged, kept * sizeof *uses);
    return WEFT_OK;
}

/* Finds the barriers by running the hazard tracking on a dummy queue, with a fresh usage record for
 * each buffer. Appends a shape for each command, in which only `barrier` is set. */
static weft_status place_barriers(const weft_graph *graph, wf_bytes *merged, wf_bytes *shapes) {
    WF_TRY(merge_uses(graph, merged));
    const wf_use *distinct = (const wf_use *)merged->data;
    size_t distinct_count = merged->size / sizeof *distinct;
    wf_usage *stand_ins = malloc((distinct_count + 1) * sizeof *stand_ins);
    if (!stand_ins) {
        return wf_out_of_memory();
    }
    for (size_t i = 0; i < distinct_count; i++) {
        wf_usage_init(&stand_ins[i], 0);
    }
    size_t node_count = 0;
    const wf_node *nodes = wf_graph_nodes(graph, &node_count);
    wf_position position = {0};
    for (size_t i = 0; i < node_count; i++) {
        wf_use uses[WF_MAX_USES];
        size_t count = 0;
        for (size_t j = 0, found = call_uses(&nodes[i].call, uses); j < found; j++) {
            /* There is no match if another thread has just taken an address. The next replay then
             * places the barriers again. */
            const wf_use *match =
                bsearch(&uses[j], distinct, distinct_count, sizeof *uses, by_usage);
            if (match) {
                uses[count] = uses[j];
                uses[count++].usage = &stand_ins[match - distinct];
            }
        }
        for (uint64_t part = command_count(&nodes[i].call); part > 0 && !shapes->failed; part--) {
            shape next = {.barrier = wf_needs_barrier(&position, uses, count)};
            wf_advance(&position, next.barrier, uses, count);
            wf_bytes_append(shapes, &next, sizeof next);
        }
    }
    free(stand_ins);
    return wf_bytes_status(shapes);
}

/* ---- The backend's graph ---- */

/* Moves what a dispatch points to out of `lowered`, into one allocation that starts with its slots.
 */
static weft_status detach(const wf_lowered *lowered, const weft_kernel *kernel,
                          wf_dispatch *dispatch) {
    bool own_values = dispatch->values == lowered->values;
    size_t slots_size = dispatch->slot_count * sizeof *dispatch->slots;
    size_t value_count = kernel->module ? dispatch->slot_count + 1 : kernel->info.resource_count;
    size_t values_size = own_values ? value_count * sizeof *dispatch->values : 0;
    size_t block_size = own_values ? kernel->native->calling.block_size : dispatch->block_size;
    char *end = malloc(wf_packed_size(slots_size) + wf_packed_size(values_size) +
                       wf_packed_size(block_size) + 1);
    if (!end) {
        return wf_out_of_memory();
    }
    dispatch->slots = wf_pack(&end, lowered->slots, slots_size);
    weft_value *values = wf_pack(&end, lowered->values, values_size);
    const void *block = wf_pack(&end, lowered->block, block_size);
    dispatch->values = own_values ? values : dispatch->values;
    if (own_values && kernel->module) {
        values[dispatch->slot_count].data = block;
    } else if (dispatch->block) {
        dispatch->block = block;
    }
    return WEFT_OK;
}

static weft_status lower_all(const weft_graph *graph, shape *shapes, wf_command *commands,
                             size_t *count) {
    size_t node_count = 0;
    const wf_node *nodes = wf_graph_nodes(graph, &node_count);
    for (size_t i = 0; i < node_count; i++) {
        const wf_call *call = &nodes[i].call;
        for (uint64_t part = 0, parts = command_count(call); part < parts; part++) {
            wf_command command;
            if (call->type == WF_DISPATCH) {
                wf_lowered lowered;
                WF_TRY(wf_launch_prepare(call, part, &lowered));
                command = lowered.command;
                shapes[*count].program = command.dispatch.program;
                WF_TRY(detach(&lowered, call->kernel, &command.dispatch));
            } else {
                command = wf_transfer_command(call);
            }
            command.barrier = shapes[*count].barrier;
            commands[(*count)++] = command;
        }
    }
    return WEFT_OK;
}

static weft_status build(const weft_graph *graph, wf_replay *replay) {
    weft_device *device = graph->device;
    replay->addressed_count = device->pool->addressed_count;
    WF_TRY(place_barriers(graph, &replay->uses, &replay->shapes));
    if (replay->shapes.size == 0) {
        return WEFT_OK;
    }
    wf_command *commands = calloc(replay->shapes.size / sizeof(shape), sizeof *commands);
    if (!commands) {
        return wf_out_of_memory();
    }
    size_t count = 0;
    wf_graph *handle = NULL;
    weft_status status = lower_all(graph, (shape *)replay->shapes.data, commands, &count);
    if (status == WEFT_OK) {
        status = device->backend->graph_create(device->handle, commands, count, &handle);
    }
    replay->handle = status == WEFT_OK ? handle : NULL;
    for (size_t i = 0; i < count; i++) {
        if (commands[i].type == WF_DISPATCH) {
            free((void *)commands[i].dispatch.slots);
        }
    }
    free(commands);
    return wf_device_note(device, status);
}

static void destroy_replay(weft_device *device, wf_deferred_object *deferred) {
    wf_replay *replay = (wf_replay *)deferred;
    if (replay->handle) {
        device->backend->graph_destroy(device->handle, replay->handle);
    }
    wf_bytes_free(&replay->uses);
    wf_bytes_free(&replay->shapes);
    free(replay);
}

/* A native graph cannot stop for the host to read a kernel's log, or to refresh a texture. */
static bool needs_host(const weft_graph *graph) {
    size_t count = 0;
    const wf_node *nodes = wf_graph_nodes(graph, &count);
    while (count > 0 && !wf_launch_needs_host(&nodes[count - 1].call)) {
        count--;
    }
    return count > 0;
}

weft_status wf_replay_create(weft_graph *graph) {
    if (!graph->device->backend->graph_create || needs_host(graph)) {
        return WEFT_OK;
    }
    WF_TRY(wf_deferred_make_room(graph->device));
    wf_replay *replay = calloc(1, sizeof *replay);
    if (!replay) {
        return wf_out_of_memory();
    }
    weft_status status = build(graph, replay);
    if (replay->handle) {
        graph->replay = replay;
    } else {
        destroy_replay(graph->device, &replay->deferred);
    }
    return status;
}

void wf_replay_release(weft_graph *graph) {
    if (graph->replay) {
        size_t commands = graph->replay->shapes.size / sizeof(shape);
        wf_defer_destroy(graph->device, &graph->replay->deferred, WF_OBJECT_WEIGHT + commands,
                         destroy_replay);
        graph->replay = NULL;
    }
}

/* ---- Edits ---- */

static bool same_barriers(weft_graph *graph) {
    wf_replay *replay = graph->replay;
    replay->addressed_count = graph->device->pool->addressed_count;
    wf_bytes fresh = {0};
    bool same = place_barriers(graph, &replay->uses, &fresh) == WEFT_OK;
    for (size_t i = 0; same && i < fresh.size / sizeof(shape); i++) {
        same = ((shape *)fresh.data)[i].barrier == ((shape *)replay->shapes.data)[i].barrier;
    }
    wf_bytes_free(&fresh);
    return same;
}

static bool patch_command(const weft_graph *graph, const wf_call *call, uint64_t part,
                          size_t index) {
    const weft_device *device = graph->device;
    const wf_replay *replay = graph->replay;
    wf_lowered lowered;
    const wf_dispatch *dispatch = &lowered.command.dispatch;
    return call->type == WF_DISPATCH && device->backend->graph_update &&
           wf_launch_prepare(call, part, &lowered) == WEFT_OK &&
           dispatch->program == ((const shape *)replay->shapes.data)[index].program &&
           device->backend->graph_update(device->handle, replay->handle, index, dispatch) ==
               WEFT_OK;
}

/* Brings the native graph up to date, and returns false if that is not possible. */
static bool patch(weft_graph *graph) {
    bool new_hazards =
        graph->rebound || graph->replay->addressed_count != graph->device->pool->addressed_count;
    if (new_hazards && !same_barriers(graph)) {
        return false;
    }
    size_t node_count = 0;
    wf_node *nodes = wf_graph_nodes(graph, &node_count);
    size_t index = 0;
    for (size_t i = 0; graph->edited && i < node_count; i++) {
        uint64_t parts = command_count(&nodes[i].call);
        for (uint64_t part = 0; nodes[i].edited && part < parts; part++) {
            if (!patch_command(graph, &nodes[i].call, part, index + part)) {
                return false;
            }
        }
        index += parts;
    }
    return true;
}

/* Whether a written view now overlaps another view in a way that it did not when it was recorded.
 */
static bool has_new_overlap(const wf_node *node) {
    const weft_view *now = node->call.views, *then = node->recorded;
    for (uint32_t i = 0; i < node->call.view_count; i++) {
        for (uint32_t j = 0; call_writes(&node->call, i) && j < node->call.view_count; j++) {
            bool as_then = then[i].buffer == then[j].buffer &&
                           now[i].offset - now[j].offset == then[i].offset - then[j].offset;
            if (!as_then && wf_views_overlap(now[i], now[j])) {
                return true;
            }
        }
    }
    return false;
}

/* Replacing buffers may create overlaps for a moment, as during a swap, so only a replay refuses
 * them. */
static weft_status check_overlaps(const weft_graph *graph) {
    size_t count = 0;
    const wf_node *nodes = wf_graph_nodes(graph, &count);
    for (size_t i = 0; graph->rebound && i < count; i++) {
        const wf_call *call = &nodes[i].call;
        bool copies = call->type == WF_COPY;
        if ((copies || (call->kernel && call->kernel->no_new_overlaps)) &&
            has_new_overlap(&nodes[i])) {
            return wf_fail(WEFT_ERROR_INVALID,
                           "with the graph's changed views, what %s writes overlaps another of "
                           "its views, and did not when it was recorded",
                           copies ? "a copy" : call->kernel->info.label);
        }
    }
    return WEFT_OK;
}

static weft_status take_in_edits(weft_graph *graph) {
    WF_TRY(check_overlaps(graph));
    if (!graph->replay && !graph->edited) {
        return wf_replay_create(graph);
    }
    if (graph->replay && !patch(graph)) {
        wf_replay_release(graph);
    }
    size_t count = 0;
    wf_node *nodes = wf_graph_nodes(graph, &count);
    for (size_t i = 0; graph->edited && i < count; i++) {
        nodes[i].edited = false;
    }
    graph->edited = graph->rebound = false;
    return WEFT_OK;
}

weft_status weft_graph_replay(weft_queue *queue, weft_graph *graph) {
    WF_REQUIRE(queue);
    WF_REQUIRE(graph);
    if (graph->device != queue->device) {
        return wf_fail(WEFT_ERROR_INVALID, "the graph was recorded on another device");
    }
    WF_TRY(wf_device_check(queue->device));
    WF_TRY(take_in_edits(graph));
    const wf_replay *replay = graph->replay;
    if (replay && !queue->recording && !graph->device->queues->tracer) {
        return wf_queue_run(queue,
                            &(wf_queue_item){.graph = replay->handle,
                                             .uses = (const wf_use *)replay->uses.data,
                                             .use_count = replay->uses.size / sizeof(wf_use)});
    }
    size_t count = 0;
    const wf_node *nodes = wf_graph_nodes(graph, &count);
    weft_status status = WEFT_OK;
    weft_call_begin(queue);
    for (size_t i = 0; i < count && status == WEFT_OK; i++) {
        const wf_call *call = &nodes[i].call;
        status = call->type == WF_DISPATCH ? wf_dispatch_issue(queue, call)
                                           : wf_transfer_issue(queue, call);
    }
    weft_call_end(queue);
    return status;
}
