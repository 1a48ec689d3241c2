#include "backends/vulkan/timeline.h"

#include "backends/vulkan/stall.h"
#include "base/platform.h"

#include <stdlib.h>

void wf_vk_ring_push(wf_vk_ring *ring, wf_vk_lease *lease) {
    lease->next = NULL;
    *(ring->first ? &ring->last->next : &ring->first) = lease;
    ring->last = lease;
}

wf_vk_lease *wf_vk_ring_pop(wf_vk_ring *ring) {
    wf_vk_lease *lease = ring->first;
    if (lease) {
        ring->first = lease->next;
    }
    return lease;
}

wf_vk_lease *wf_vk_reclaim(wf_vk_timeline *timeline, wf_vk_ring *ring) {
    bool free = timeline && ring->first && ring->first->serial <= timeline->submitted &&
                wf_vk_timeline_has_reached(timeline, ring->first->serial);
    return free ? wf_vk_ring_pop(ring) : NULL;
}

static void note_finished(wf_vk_timeline *timeline, uint64_t serial) {
    uint64_t known = timeline->finished;
    while (known < serial && !atomic_compare_exchange_weak(&timeline->finished, &known, serial)) {
    }
}

static weft_status submit(wf_vk_timeline *timeline, const VkSubmitInfo *info, VkFence fence) {
    VkResult result = wf_vk_lane_submit(timeline->device, timeline->lane, info, fence);
    timeline->submitted += result == VK_SUCCESS;
    return wf_vk_check(result, "submit commands");
}

/* ---- With fences ---- */

typedef struct fenced {
    wf_vk_lease lease;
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
        wf_vk_ring_push(&timeline->spare, &spare->lease);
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
    next->lease.serial = timeline->submitted;
    wf_vk_ring_push(&timeline->pending, wf_vk_ring_pop(&timeline->spare));
    return WEFT_OK;
}

/* With the lock held. Fences signal in the order of submission, so one stands for all before it. */
static VkResult retire_fences(wf_vk_timeline *timeline, uint64_t serial, uint64_t timeout_ns) {
    const wf_vk_device *device = timeline->device;
    const wf_vk_lease *lease = timeline->pending.first;
    while (lease && lease->serial != serial) {
        lease = lease->next;
    }
    if (!lease) { /* another thread was quicker */
        return VK_SUCCESS;
    }
    VkResult result = device->vk.WaitForFences(device->handle, 1, &((const fenced *)lease)->fence,
                                               VK_TRUE, timeout_ns);
    if (result == VK_SUCCESS) {
        while (timeline->pending.first && timeline->pending.first->serial <= serial) {
            wf_vk_ring_push(&timeline->spare, wf_vk_ring_pop(&timeline->pending));
        }
        note_finished(timeline, serial);
    }
    return result;
}

/* The lock keeps a fence from being reset under its waiter, who lets submitters in now and then. */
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
    if (result >= VK_SUCCESS) { /* a wait may succeed on a device that is lost */
        result = device->vk.GetSemaphoreCounterValue(device->handle, timeline->semaphore, &reached);
    }
    if (result == VK_SUCCESS && reached == UINT64_MAX) { /* how some drivers release waiters */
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

/* With `block`, waits for a while. */
static VkResult update(wf_vk_timeline *timeline, uint64_t serial, bool block) {
    return timeline->semaphore ? wait_for_semaphore(timeline, serial, block)
                               : wait_for_fence(timeline, serial, block);
}

bool wf_vk_timeline_has_reached(wf_vk_timeline *timeline, uint64_t serial) {
    if (timeline->finished < serial) {
        update(timeline, serial, false);
    }
    return timeline->finished >= serial;
}

weft_status wf_vk_timeline_reach(wf_vk_timeline *timeline, uint64_t serial, bool block) {
    while (timeline->finished < serial) {
        VkResult result = update(timeline, serial, block);
        bool unfinished = timeline->finished < serial;
        WF_VK_TRY(result >= VK_SUCCESS && unfinished ? wf_vk_examine_stall(timeline) : result,
                  "finish its work");
        if (unfinished && !block) {
            return WEFT_TIMEOUT;
        }
    }
    return WEFT_OK;
}

weft_status wf_vk_timeline_create(wf_vk_device *device, wf_vk_lane *lane,
                                  wf_vk_timeline *timeline) {
    timeline->device = device;
    timeline->lane = lane;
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
    for (uint32_t i = 0; i < device->lane_count + wf_vk_has_ferry(&device->adapter); i++) {
        wf_vk_lane *lane =
            i < device->lane_count ? &timeline->device->lanes[i] : &timeline->device->ferry_lane;
        pthread_mutex_lock(&lane->lock);
        device->vk.QueueWaitIdle(lane->handle);
        pthread_mutex_unlock(&lane->lock);
    }
    for (wf_vk_lease *lease;
         (lease = wf_vk_ring_pop(timeline->spare.first ? &timeline->spare : &timeline->pending));) {
        device->vk.DestroyFence(device->handle, ((fenced *)lease)->fence, NULL);
        free(lease);
    }
    device->vk.DestroySemaphore(device->handle, timeline->semaphore, NULL);
    pthread_mutex_destroy(&timeline->lock);
}
