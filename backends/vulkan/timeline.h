/* Numbers a queue's submissions, tells which have finished, and recycles what they used. */
#ifndef WEFT_BACKENDS_VULKAN_TIMELINE_H
#define WEFT_BACKENDS_VULKAN_TIMELINE_H

#include "backends/vulkan/device.h"

/* The head of something that is free again once the submission `serial` has finished. */
typedef struct wf_vk_lease {
    struct wf_vk_lease *next;
    uint64_t serial;
} wf_vk_lease;

/* Leases, oldest first. */
typedef struct wf_vk_ring {
    wf_vk_lease *first, *last;
} wf_vk_ring;

void wf_vk_ring_push(wf_vk_ring *ring, wf_vk_lease *lease);
/* Null if the ring is empty. */
wf_vk_lease *wf_vk_ring_pop(wf_vk_ring *ring);

typedef struct wf_vk_timeline {
    wf_vk_device *device;
    wf_vk_lane *lane;
    VkSemaphore semaphore;
    uint64_t submitted;
    _Atomic uint64_t finished; /* as last seen */
    /* Where there are no timeline semaphores, each submission has a fence. */
    pthread_mutex_t lock;
    wf_vk_ring pending, spare;
    /* See stall.h. */
    _Atomic uint64_t last_unsafe; /* the latest submission that can fault */
    _Atomic uint64_t next_probe;
    uint64_t stalled_since, stalled_after; /* a time, and the serial that had finished then */
} wf_vk_timeline;

/* Submissions on other VkQueues that the next one must follow. */
typedef struct wf_vk_waits {
    VkSemaphore semaphores[WF_VK_MAX_TIMELINES];
    uint64_t serials[WF_VK_MAX_TIMELINES];
    uint32_t count;
} wf_vk_waits;

/* `timeline` arrives zeroed, and is to be destroyed after a failure too. */
weft_status wf_vk_timeline_create(wf_vk_device *device, wf_vk_lane *lane, wf_vk_timeline *timeline);
/* Waits for every submission first. */
void wf_vk_timeline_destroy(wf_vk_timeline *timeline);
weft_status wf_vk_timeline_submit(wf_vk_timeline *timeline, const VkCommandBuffer *buffers,
                                  uint32_t count, const wf_vk_waits *waits);
/* From any thread. Without `block`, gives WEFT_TIMEOUT for an unfinished submission. */
weft_status wf_vk_timeline_reach(wf_vk_timeline *timeline, uint64_t serial, bool block);
/* Only asks the driver, and takes a failure for no. */
bool wf_vk_timeline_has_reached(wf_vk_timeline *timeline, uint64_t serial);
/* Takes the ring's oldest lease if it is free. Nothing is free without a timeline. */
wf_vk_lease *wf_vk_reclaim(wf_vk_timeline *timeline, wf_vk_ring *ring);

#endif
