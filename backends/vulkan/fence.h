/* A point on a queue's timeline, with a timestamp if asked for. */
#ifndef WEFT_BACKENDS_VULKAN_FENCE_H
#define WEFT_BACKENDS_VULKAN_FENCE_H

#include "backends/vulkan/timeline.h"

/* A queue's pool of fences. A fence never moves to another queue, so the uses of its query are
 * ordered. */
typedef struct wf_vk_fences {
    wf_vk_timeline *timeline;
    pthread_mutex_t lock;
    struct wf_vk_fence *spare;
    struct wf_vk_fence_block *blocks;
} wf_vk_fences;

typedef struct wf_vk_fence {
    uint64_t serial; /* It keeps its value while the fence is spare. */
    wf_vk_fences *owner;
    struct wf_vk_fence_block *block;
    struct wf_vk_fence *next_spare;
} wf_vk_fence;

void wf_vk_fences_init(wf_vk_fences *fences, wf_vk_timeline *timeline);
void wf_vk_fences_destroy(wf_vk_fences *fences);

weft_status wf_vk_fence_take(wf_vk_fences *fences, wf_vk_fence **fence);
/* Records the fence's timestamp, taken when all earlier commands have finished. */
weft_status wf_vk_fence_stamp(wf_vk_fence *fence, VkCommandBuffer buffer);

weft_status wf_vk_fence_poll(wf_device *device, wf_fence *handle);
weft_status wf_vk_fence_wait(wf_device *device, wf_fence *handle);
weft_status wf_vk_fence_elapsed(wf_device *handle, wf_fence *start, wf_fence *end, double *seconds);
void wf_vk_fence_release(wf_device *device, wf_fence *handle);

#endif
