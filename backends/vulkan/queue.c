/* A queue normally sends its commands to a VkQueue that runs kernels. Copies on such a VkQueue
 * overlap no kernel, not even one of another queue. So once a device has several queues, large
 * copies to and from the host go to a second stream, on the transfer queue. When a queue switches
 * streams, the new one waits for the old one. */
#include "backends/vulkan/queue.h"

#include "backends/vulkan/stream.h"

#include <stdlib.h>

enum { MIN_TRANSFER_QUEUE_SIZE = 1 << 20 };

typedef struct vk_queue {
    wf_vk_stream *current;
    wf_vk_stream *main;
    wf_vk_stream *transfer; /* It is made on first use. */
} vk_queue;

static weft_status change_to(vk_queue *queue, wf_vk_stream *stream) {
    wf_vk_stream *left = queue->current;
    if (left != stream) {
        WF_TRY(wf_vk_stream_finish(left));
        WF_TRY(wf_vk_stream_follow(stream, &left->timeline, left->timeline.submitted));
        queue->current = stream;
    }
    return WEFT_OK;
}

static wf_vk_stream *route(vk_queue *queue, const wf_command *command) {
    wf_vk_device *device = queue->main->timeline.device;
    if (command->type != WF_COPY || command->copy.to.size < MIN_TRANSFER_QUEUE_SIZE ||
        !(command->copy.to.memory->host || command->copy.from.memory->host) ||
        !wf_vk_has_transfer_family(&device->adapter) || device->created_queue_count < 2) {
        return queue->main;
    }
    /* A user's buffer need not be shared with the copy engine's family. */
    if (!wf_vk_is_own(command->copy.to.memory) || !wf_vk_is_own(command->copy.from.memory)) {
        return queue->main;
    }
    bool ready = queue->transfer ||
                 wf_vk_stream_create(device, &device->transfer_queue, &queue->transfer) == WEFT_OK;
    return ready ? queue->transfer : queue->main;
}

weft_status wf_vk_enqueue(wf_queue *handle, const wf_command *command) {
    vk_queue *queue = (vk_queue *)handle;
    WF_TRY(change_to(queue, route(queue, command)));
    return wf_vk_stream_record(queue->current, command);
}

weft_status wf_vk_submit(wf_queue *handle) {
    return wf_vk_stream_submit(((vk_queue *)handle)->current);
}

weft_status wf_vk_signal(wf_queue *handle, bool timed, wf_fence **signalled) {
    vk_queue *queue = (vk_queue *)handle;
    WF_TRY(change_to(queue, timed ? queue->main : queue->current));
    return wf_vk_stream_signal(queue->current, timed, signalled);
}

weft_status wf_vk_await(wf_queue *handle, wf_fence *awaited) {
    const wf_vk_fence *fence = (wf_vk_fence *)awaited;
    return wf_vk_stream_follow(((vk_queue *)handle)->current, fence->owner->timeline,
                               fence->serial);
}

weft_status wf_vk_graph_launch(wf_queue *handle, wf_graph *graph) {
    const wf_vk_graph *launched = (wf_vk_graph *)graph;
    vk_queue *queue = (vk_queue *)handle;
    WF_TRY(change_to(queue, queue->main));
    const wf_vk_segment *segments = (const wf_vk_segment *)launched->segments.data;
    for (size_t i = 0; i < launched->segments.size / sizeof *segments; i++) {
        WF_TRY(wf_vk_stream_launch(queue->main, &segments[i]));
    }
    return WEFT_OK;
}

weft_status wf_vk_queue_barrier(wf_queue *handle) {
    vk_queue *queue = (vk_queue *)handle;
    WF_TRY(change_to(queue, queue->main));
    return wf_vk_stream_barrier(queue->main);
}

weft_status wf_vk_queue_native(wf_queue *handle, void **native) {
    *native = ((vk_queue *)handle)->main->timeline.queue->handle;
    return WEFT_OK;
}

/* All VkQueues are equivalent, so a queue that is detached from the user's keeps using that one. */
weft_status wf_vk_queue_attach(wf_queue *handle, void *native) {
    wf_vk_timeline *timeline = &((vk_queue *)handle)->main->timeline;
    for (uint32_t i = 0; i < timeline->device->queue_count; i++) {
        if (timeline->device->queues[i].handle == native) {
            timeline->queue = &timeline->device->queues[i];
            return WEFT_OK;
        }
    }
    return native
               ? wf_fail(WEFT_ERROR_INVALID, "the VkQueue is not among the %u that the device uses",
                         timeline->device->queue_count)
               : WEFT_OK;
}

weft_status wf_vk_queue_create(wf_device *handle, wf_queue **created) {
    wf_vk_device *device = (wf_vk_device *)handle;
    vk_queue *queue = calloc(1, sizeof *queue);
    if (!queue) {
        return wf_out_of_memory();
    }
    wf_vk_shared_queue *shared =
        &device->queues[device->created_queue_count++ % device->queue_count];
    weft_status status = wf_vk_stream_create(device, shared, &queue->main);
    if (status != WEFT_OK) {
        free(queue);
        return status;
    }
    queue->current = queue->main;
    *created = (wf_queue *)queue;
    return WEFT_OK;
}

void wf_vk_queue_destroy(wf_queue *handle) {
    vk_queue *queue = (vk_queue *)handle;
    if (queue->transfer) {
        wf_vk_stream_destroy(queue->transfer);
    }
    wf_vk_stream_destroy(queue->main);
    free(queue);
}
