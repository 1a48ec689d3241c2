#include "backends/vulkan/timeline.h"

#include "base/platform.h"

#include <stdlib.h>

void wf_vk_fifo_push(wf_vk_fifo *fifo, wf_vk_fifo_entry *entry) {
    entry->next = NULL;
    *(fifo->first ? &fifo->last->next : &fifo->first) = entry;
    fifo->last = entry;
}

wf_vk_fifo_entry *wf_vk_fifo_pop(wf_vk_fifo *fifo) {
    wf_vk_fifo_entry *entry = fifo->first;
    if (entry) {
        fifo->first = entry->next;
    }
    return entry;
}

wf_vk_fifo_entry *wf_vk_reclaim(wf_vk_timeline *timeline, wf_vk_fifo *fifo) {
    bool free = timeline && fifo->first && fifo->first->serial <= timeline->submitted &&
                wf_vk_timeline_has_reached(timeline, fifo->first->serial);
    return free ? wf_vk_fifo_pop(fifo) : NULL;
}

static void note_finished(wf_vk_timeline *timeline, uint64_t serial) {
    uint64_t known = timeline->finished;
    while (known < serial && !atomic_compare_exchange_weak(&timeline->finished, &known, serial)) {
    }
}

static weft_status submit(wf_vk_timeline *timeline, const VkSubmitInfo *info, VkFence fence) {
    VkResult result = wf_vk_shared_queue_submit(timeline->device, timeline->queue, info, fence);
    timeline->submitted += result == VK_SUCCESS;
    return wf_vk_check(result, "submit commands");
}

/* ---- With fences ---- */

typedef struct fenced {
    wf_vk_fifo_entry entry;
    VkFence fence;
} fenced;

static weft_status add_spare_fence(wf_vk_timeline *timeline) {
    const wf_vk_device *device = timeline->device;
    fenced *spare = calloc(1, sizeof *spare);
    if (!spare) {
        return wf_out_of_memory();
    }
    const VkFenceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VkResult result = device->vk.CreateFence(device->handle, &info, NULL, &spare->fence);
    if (result == VK_SUCCESS) {
        wf_vk_fifo_push(&timeline->spare, &spare->entry);
    } else {
        free(spare);
    }
    return wf_vk_check(result, "create a fence");
}

static weft_status submit_with_fence(wf_vk_timeline *timeline, const VkSubmitInfo *info) {
    while (!timeline->spare.first) {
        WF_TRY(add_spare_fence(timeline));
    }
    const wf_vk_device *device = timeline->device;
    fenced *next = (fenced *)timeline->spare.first;
    WF_VK_TRY(device->vk.ResetFences(device->handle, 1, &next->fence), "reset a fence");
    WF_TRY(submit(timeline, info, next->fence));
    next->entry.serial = timeline->submitted;
    wf_vk_fifo_push(&timeline->pending, wf_vk_fifo_pop(&timeline->spare));
    return WEFT_OK;
}

/* The caller holds the timeline's lock. Fences signal in the order of submission, so one fence
 * covers all earlier ones. */
static VkResult retire_fences(wf_vk_timeline *timeline, uint64_t serial, uint64_t timeout_ns) {
    const wf_vk_device *device = timeline->device;
    const wf_vk_fifo_entry *entry = timeline->pending.first;
    while (entry && entry->serial != serial) {
        entry = entry->next;
    }
    if (!entry) { /* Another thread has already seen it signalled. */
        return VK_SUCCESS;
    }
    VkResult result = device->vk.WaitForFences(device->handle, 1, &((const fenced *)entry)->fence,
                                               VK_TRUE, timeout_ns);
    if (result == VK_SUCCESS) {
        while (timeline->pending.first && timeline->pending.first->serial <= serial) {
            wf_vk_fifo_push(&timeline->spare, wf_vk_fifo_pop(&timeline->pending));
        }
        note_finished(timeline, serial);
    }
    return result;
}

/* The lock keeps a fence from being reset while a thread waits on it. So the wait is cut into
 * slices, between which other threads can submit. */
static VkResult wait_for_fence(wf_vk_timeline *timeline, uint64_t serial, bool block) {
    enum { SLICE_NS = 500000, BREAK_NS = 20000 };
    pthread_mutex_lock(&timeline->lock);
    VkResult result = retire_fences(timeline, serial, block ? SLICE_NS : 0);
    pthread_mutex_unlock(&timeline->lock);
    if (block && result == VK_TIMEOUT) {
        wf_sleep_ns(BREAK_NS);
    }
    return result;
}

/* ---- With a semaphore ---- */

static weft_status submit_with_semaphore(wf_vk_timeline *timeline, VkSubmitInfo info,
                                         const wf_vk_waits *waits) {
    VkPipelineStageFlags stages[WF_VK_MAX_TIMELINES];
    for (uint32_t i = 0; i < waits->count; i++) {
        stages[i] = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    }
    const uint64_t serial = timeline->submitted + 1;
    const VkTimelineSemaphoreSubmitInfo values = {
        .sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
        .waitSemaphoreValueCount = waits->count,
        .pWaitSemaphoreValues = waits->serials,
        .signalSemaphoreValueCount = 1,
        .pSignalSemaphoreValues = &serial,
    };
    info.pNext = &values;
    info.waitSemaphoreCount = waits->count;
    info.pWaitSemaphores = waits->semaphores;
    info.pWaitDstStageMask = stages;
    info.signalSemaphoreCount = 1;
    info.pSignalSemaphores = &timeline->semaphore;
    return submit(timeline, &info, VK_NULL_HANDLE);
}

static VkResult wait_for_semaphore(wf_vk_timeline *timeline, uint64_t serial, bool block) {
    enum { SLICE_NS = 250000000 };
    const wf_vk_device *device = timeline->device;
    const VkSemaphoreWaitInfo info = {
        .sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
        .semaphoreCount = 1,
        .pSemaphores = &timeline->semaphore,
        .pValues = &serial,
    };
    uint64_t reached = 0;
    VkResult result =
        block ? device->vk.WaitSemaphores(device->handle, &info, SLICE_NS) : VK_SUCCESS;
    if (result >= VK_SUCCESS) { /* A wait may succeed on a device that is lost. */
        result = device->vk.GetSemaphoreCounterValue(device->handle, timeline->semaphore, &reached);
    }
    if (result == VK_SUCCESS && reached == UINT64_MAX) { /* Some drivers report a loss like this. */
        return VK_ERROR_DEVICE_LOST;
    }
    if (result == VK_SUCCESS) {
        note_finished(timeline, reached);
    }
    return result;
}

/* ---- Either ---- */

weft_status wf_vk_timeline_submit(wf_vk_timeline *timeline, const VkCommandBuffer *buffers,
                                  uint32_t count, const wf_vk_waits *waits) {
    const VkSubmitInfo info = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
        .commandBufferCount = count,
        .pCommandBuffers = buffers,
    };
    if (timeline->semaphore) {
        return submit_with_semaphore(timeline, info, waits);
    }
    pthread_mutex_lock(&timeline->lock);
    weft_status status = submit_with_fence(timeline, &info);
    pthread_mutex_unlock(&timeline->lock);
    return status;
}

VkResult wf_vk_timeline_poll(wf_vk_timeline *timeline, uint64_t serial, bool block) {
    return timeline->semaphore ? wait_for_semaphore(timeline, serial, block)
                               : wait_for_fence(timeline, serial, block);
}

bool wf_vk_timeline_has_reached(wf_vk_timeline *timeline, uint64_t serial) {
    if (timeline->finished < serial) {
        wf_vk_timeline_poll(timeline, serial, false);
    }
    return timeline->finished >= serial;
}

weft_status wf_vk_timeline_create(wf_vk_device *device, wf_vk_shared_queue *queue,
                                  wf_vk_timeline *timeline) {
    timeline->device = device;
    timeline->queue = queue;
    pthread_mutex_init(&timeline->lock, NULL);
    if (!device->adapter.timeline.timelineSemaphore) {
        return WEFT_OK;
    }
    const VkSemaphoreTypeCreateInfo type = {
        .sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
        .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE,
    };
    const VkSemaphoreCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO,
                                        .pNext = &type};
    return WF_VK_CREATE(device, Semaphore, &info, &timeline->semaphore, "create a semaphore");
}

void wf_vk_timeline_destroy(wf_vk_timeline *timeline) {
    const wf_vk_device *device = timeline->device;
    /* Another queue's submission may still name the semaphore, if only to wait for it. */
    for (uint32_t i = 0; i < device->queue_count + wf_vk_has_transfer_family(&device->adapter);
         i++) {
        wf_vk_shared_queue *queue = i < device->queue_count ? &timeline->device->queues[i]
                                                            : &timeline->device->transfer_queue;
        pthread_mutex_lock(&queue->lock);
        device->vk.QueueWaitIdle(queue->handle);
        pthread_mutex_unlock(&queue->lock);
    }
    for (wf_vk_fifo_entry *entry;
         (entry = wf_vk_fifo_pop(timeline->spare.first ? &timeline->spare : &timeline->pending));) {
        device->vk.DestroyFence(device->handle, ((fenced *)entry)->fence, NULL);
        free(entry);
    }
    device->vk.DestroySemaphore(device->handle, timeline->semaphore, NULL);
    pthread_mutex_destroy(&timeline->lock);
}
