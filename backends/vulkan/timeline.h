/* Numbers a queue's submissions, tells which have finished, and recycles what they used. */
#ifndef WEFT_BACKENDS_VULKAN_TIMELINE_H
#define WEFT_BACKENDS_VULKAN_TIMELINE_H

#include "backends/vulkan/device.h"

/* The first member of an object that can be reused once the submission `serial` has finished. */
typedef struct wf_vk_fifo_entry {
    struct wf_vk_fifo_entry *next;
    uint64_t serial;
} wf_vk_fifo_entry;

/* A list of such objects, with the oldest first. */
typedef struct wf_vk_fifo {
    wf_vk_fifo_entry *first, *last;
} wf_vk_fifo;

void wf_vk_fifo_push(wf_vk_fifo *fifo, wf_vk_fifo_entry *entry);
/* Returns null if the list is empty. */
wf_vk_fifo_entry *wf_vk_fifo_pop(wf_vk_fifo *fifo);

typedef struct wf_vk_timeline {
    wf_vk_device *device;
    wf_vk_shared_queue *queue;
    VkSemaphore semaphore;
    uint64_t submitted;
    _Atomic uint64_t finished; /* The latest serial that was seen to have finished. */
    /* Where there are no timeline semaphores, each submission has a fence. */
    pthread_mutex_t lock;
    wf_vk_fifo pending, spare;
    /* These are for stall.c. */
    _Atomic uint64_t last_that_may_fault; /* The latest such submission. */
    _Atomic uint64_t next_probe;
    uint64_t stalled_since, stalled_after; /* When the stall began, and `finished` at that time. */
} wf_vk_timeline;

/* Submissions on other VkQueues that the next one must follow. */
typedef struct wf_vk_waits {
    VkSemaphore semaphores[WF_VK_MAX_TIMELINES];
    uint64_t serials[WF_VK_MAX_TIMELINES];
    uint32_t count;
} wf_vk_waits;

/* `timeline` arrives zeroed, and is to be destroyed after a failure too. */
weft_status wf_vk_timeline_create(wf_vk_device *device, wf_vk_shared_queue *queue,
                                  wf_vk_timeline *timeline);
/* Waits for every submission first. */
void wf_vk_timeline_destroy(wf_vk_timeline *timeline);
weft_status wf_vk_timeline_submit(wf_vk_timeline *timeline, const VkCommandBuffer *buffers,
                                  uint32_t count, const wf_vk_waits *waits);
/* Brings `finished` up to date, from any thread. With `block`, it first waits a limited time for
 * the submission `serial`. */
VkResult wf_vk_timeline_poll(wf_vk_timeline *timeline, uint64_t serial, bool block);
/* Whether a submission has finished. It never waits, and counts a driver's failure as no. */
bool wf_vk_timeline_has_reached(wf_vk_timeline *timeline, uint64_t serial);
/* Takes the oldest entry if its submission has finished. It returns null if there is no
 * timeline. */
wf_vk_fifo_entry *wf_vk_reclaim(wf_vk_timeline *timeline, wf_vk_fifo *fifo);

#endif
