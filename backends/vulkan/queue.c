/* A submission is one command buffer of the queue's own, then any graphs. Each signals the
 * timeline, so a fence right after a submission costs no second one. */
#include "backends/vulkan/queue.h"

#include "backends/vulkan/fence.h"
#include "base/util.h"

#include <stdlib.h>

enum { MAX_HELD_BUFFERS = 64 };

typedef struct batch {
    wf_vk_lease lease;
    VkCommandBuffer buffer;
} batch;

typedef struct vk_queue {
    wf_vk_timeline timeline;
    wf_vk_fences fences;
    wf_vk_ring batches; /* the last is the recorder's open buffer, if it has one */
    VkCommandBuffer held[MAX_HELD_BUFFERS];
    uint32_t held_count;
    bool recording; /* the open buffer has commands, and is held[0] */
    bool awaiting;  /* a fence must come from a new submission, even an empty one */
    wf_vk_waits waits;
    wf_vk_recorder recorder;
} vk_queue;

static weft_status open_batch(vk_queue *queue) {
    batch *next = (batch *)wf_vk_reclaim(&queue->timeline, &queue->batches);
    if (!next && !(next = calloc(1, sizeof *next))) {
        return wf_out_of_memory();
    }
    wf_vk_ring_push(&queue->batches, &next->lease);
    return wf_vk_record_begin(&queue->recorder, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT,
                              &next->buffer);
}

static weft_status submit_held(vk_queue *queue) {
    uint32_t count = queue->held_count;
    queue->held_count = 0;
    if (queue->recording) {
        queue->recording = false;
        queue->batches.last->serial = queue->timeline.submitted + 1;
        WF_TRY(wf_vk_record_end(&queue->recorder));
    }
    WF_TRY(wf_vk_timeline_submit(&queue->timeline, queue->held, count, &queue->waits));
    queue->waits.count = 0;
    queue->awaiting = false;
    /* Done now, this overlaps the device's work. After a failure the next command tries again. */
    if (!queue->recorder.buffer) {
        open_batch(queue);
    }
    return WEFT_OK;
}

/* Commands that were accepted are gone after a failure, so the queue cannot go on. */
static weft_status flush(vk_queue *queue) {
    return submit_held(queue) == WEFT_OK ? WEFT_OK : WEFT_ERROR_DEVICE_LOST;
}

weft_status wf_vk_submit(wf_queue *handle) {
    vk_queue *queue = (vk_queue *)handle;
    return queue->held_count ? flush(queue) : WEFT_OK;
}

/* Makes the open buffer the last one held. */
static weft_status resume_recording(vk_queue *queue) {
    if (queue->recording && queue->held_count == 1) {
        return WEFT_OK;
    }
    WF_TRY(wf_vk_submit((wf_queue *)queue));
    if (!queue->recorder.buffer) {
        WF_TRY(open_batch(queue));
    }
    queue->held[queue->held_count++] = queue->recorder.buffer;
    queue->recording = true;
    return WEFT_OK;
}

weft_status wf_vk_enqueue(wf_queue *handle, const wf_command *command) {
    vk_queue *queue = (vk_queue *)handle;
    WF_TRY(resume_recording(queue));
    return wf_vk_record(&queue->recorder, command);
}

weft_status wf_vk_graph_launch(wf_queue *handle, wf_graph *graph) {
    vk_queue *queue = (vk_queue *)handle;
    if (queue->held_count == MAX_HELD_BUFFERS) {
        WF_TRY(flush(queue));
    }
    queue->held[queue->held_count++] = ((wf_vk_graph *)graph)->buffer;
    wf_vk_record_after_all(&queue->recorder);
    return WEFT_OK;
}

static weft_status reach_fence(vk_queue *queue, bool timed, wf_vk_fence *fence) {
    if (timed) {
        WF_TRY(resume_recording(queue));
        WF_TRY(wf_vk_fence_stamp(fence, queue->recorder.buffer));
    }
    if (queue->held_count || queue->awaiting) {
        WF_TRY(flush(queue));
    }
    if (timed) { /* later work must not start before the timestamp */
        wf_vk_record_after_all(&queue->recorder);
    }
    fence->serial = queue->timeline.submitted;
    return WEFT_OK;
}

weft_status wf_vk_signal(wf_queue *handle, bool timed, wf_fence **signalled) {
    vk_queue *queue = (vk_queue *)handle;
    wf_vk_fence *fence = NULL;
    WF_TRY(wf_vk_fence_take(&queue->fences, &fence));
    weft_status status = reach_fence(queue, timed, fence);
    if (status != WEFT_OK) {
        wf_vk_fence_release(NULL, (wf_fence *)fence);
        return status;
    }
    *signalled = (wf_fence *)fence;
    return WEFT_OK;
}

static void add_wait(wf_vk_waits *waits, VkSemaphore semaphore, uint64_t serial) {
    uint32_t i = 0;
    while (i < waits->count && waits->semaphores[i] != semaphore) {
        i++;
    }
    waits->serials[i] = i < waits->count ? wf_max(waits->serials[i], serial) : serial;
    waits->semaphores[i] = semaphore;
    waits->count += i == waits->count;
}

weft_status wf_vk_await(wf_queue *handle, wf_fence *awaited) {
    vk_queue *queue = (vk_queue *)handle;
    const wf_vk_fence *fence = (wf_vk_fence *)awaited;
    const wf_vk_timeline *other = fence->home->timeline;
    WF_TRY(wf_vk_submit(handle)); /* what is held need not wait */
    if (other->lane == queue->timeline.lane) {
        wf_vk_record_after_all(&queue->recorder);
    } else {
        add_wait(&queue->waits, other->semaphore, fence->serial);
    }
    queue->awaiting = true;
    return WEFT_OK;
}

weft_status wf_vk_queue_native(wf_queue *handle, void **native) {
    *native = ((vk_queue *)handle)->timeline.lane->handle;
    return WEFT_OK;
}

/* Every lane is as good as another, so a queue that is given back stays where it is. */
weft_status wf_vk_queue_attach(wf_queue *handle, void *native) {
    wf_vk_timeline *timeline = &((vk_queue *)handle)->timeline;
    for (uint32_t i = 0; i < timeline->device->lane_count; i++) {
        if (timeline->device->lanes[i].handle == native) {
            timeline->lane = &timeline->device->lanes[i];
            return WEFT_OK;
        }
    }
    return native
               ? wf_fail(WEFT_ERROR_INVALID, "the VkQueue is not among the %u that the device uses",
                         timeline->device->lane_count)
               : WEFT_OK;
}

/* A barrier's scopes reach over all earlier and later submissions to the VkQueue. */
weft_status wf_vk_queue_barrier(wf_queue *handle) {
    vk_queue *queue = (vk_queue *)handle;
    WF_TRY(resume_recording(queue));
    const VkMemoryBarrier all = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
    };
    queue->timeline.device->vk.CmdPipelineBarrier(
        queue->recorder.buffer, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
        VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &all, 0, NULL, 0,
        NULL);
    return flush(queue);
}

weft_status wf_vk_queue_create(wf_device *device, wf_queue **created) {
    vk_queue *queue = calloc(1, sizeof *queue);
    if (!queue) {
        return wf_out_of_memory();
    }
    wf_vk_fences_init(&queue->fences, &queue->timeline);
    weft_status timeline = wf_vk_timeline_create((wf_vk_device *)device, &queue->timeline);
    weft_status recorder =
        wf_vk_recorder_create((wf_vk_device *)device, &queue->timeline, &queue->recorder);
    if (timeline != WEFT_OK || recorder != WEFT_OK) {
        wf_vk_queue_destroy((wf_queue *)queue);
        return recorder != WEFT_OK ? recorder : timeline;
    }
    *created = (wf_queue *)queue;
    return WEFT_OK;
}

void wf_vk_queue_destroy(wf_queue *handle) {
    vk_queue *queue = (vk_queue *)handle;
    wf_vk_timeline_destroy(&queue->timeline);
    wf_vk_fences_destroy(&queue->fences);
    wf_vk_recorder_destroy(&queue->recorder);
    while (queue->batches.first) {
        free(wf_vk_ring_pop(&queue->batches));
    }
    free(queue);
}
