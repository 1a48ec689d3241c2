#include "backends/vulkan/fence.h"

#include "backends/vulkan/stall.h"

#include <stdlib.h>

enum { BLOCK_SIZE = 64 };

typedef struct wf_vk_fence_block {
    struct wf_vk_fence_block *next;
    VkQueryPool queries; /* It has a query for each fence, and is made when the first is timed. */
    wf_vk_fence fences[BLOCK_SIZE];
} fence_block;

void wf_vk_fences_init(wf_vk_fences *fences, wf_vk_timeline *timeline) {
    *fences = (wf_vk_fences){.timeline = timeline};
    pthread_mutex_init(&fences->lock, NULL);
}

void wf_vk_fences_destroy(wf_vk_fences *fences) {
    const wf_vk_device *device = fences->timeline->device;
    for (fence_block *block; (block = fences->blocks); free(block)) {
        fences->blocks = block->next;
        device->vk.DestroyQueryPool(device->handle, block->queries, NULL);
    }
    pthread_mutex_destroy(&fences->lock);
}

static void add_block(wf_vk_fences *fences) {
    fence_block *block = calloc(1, sizeof *block);
    if (block) {
        block->next = fences->blocks;
        fences->blocks = block;
        for (wf_vk_fence *fence = block->fences; fence < block->fences + BLOCK_SIZE; fence++) {
            *fence = (wf_vk_fence){.owner = fences, .block = block, .next_spare = fences->spare};
            fences->spare = fence;
        }
    }
}

weft_status wf_vk_fence_take(wf_vk_fences *fences, wf_vk_fence **fence) {
    pthread_mutex_lock(&fences->lock);
    if (!fences->spare) {
        add_block(fences);
    }
    *fence = fences->spare;
    fences->spare = *fence ? (*fence)->next_spare : NULL;
    pthread_mutex_unlock(&fences->lock);
    return *fence ? WEFT_OK : wf_out_of_memory();
}

void wf_vk_fence_release(wf_device *device, wf_fence *handle) {
    (void)device;
    wf_vk_fence *fence = (wf_vk_fence *)handle;
    wf_vk_fences *fences = fence->owner;
    pthread_mutex_lock(&fences->lock);
    fence->next_spare = fences->spare;
    fences->spare = fence;
    pthread_mutex_unlock(&fences->lock);
}

static weft_status reach(const wf_vk_fence *fence, bool block) {
    wf_vk_timeline *timeline = fence->owner->timeline;
    while (timeline->finished < fence->serial) {
        VkResult result = wf_vk_timeline_poll(timeline, fence->serial, block);
        bool unfinished = timeline->finished < fence->serial;
        WF_VK_TRY(result >= VK_SUCCESS && unfinished ? wf_vk_examine_stall(timeline) : result,
                  "finish its work");
        if (unfinished && !block) {
            return WEFT_TIMEOUT;
        }
    }
    return WEFT_OK;
}

weft_status wf_vk_fence_poll(wf_device *device, wf_fence *handle) {
    (void)device;
    return reach((wf_vk_fence *)handle, false);
}

weft_status wf_vk_fence_wait(wf_device *device, wf_fence *handle) {
    (void)device;
    return reach((wf_vk_fence *)handle, true);
}

static uint32_t query_of(const wf_vk_fence *fence) {
    return (uint32_t)(fence - fence->block->fences);
}

weft_status wf_vk_fence_stamp(wf_vk_fence *fence, VkCommandBuffer buffer) {
    const wf_vk_device *device = fence->owner->timeline->device;
    VkQueryPool *queries = &fence->block->queries;
    if (!*queries) {
        const VkQueryPoolCreateInfo info = {
            .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
            .queryType = VK_QUERY_TYPE_TIMESTAMP,
            .queryCount = BLOCK_SIZE,
        };
        WF_TRY(WF_VK_CREATE(device, QueryPool, &info, queries, "create a query pool"));
    }
    /* A reset takes the device 5 us. The host can do it once the query's last use has finished. */
    if (device->adapter.query_reset.hostQueryReset &&
        wf_vk_timeline_has_reached(fence->owner->timeline, fence->serial)) {
        device->vk.ResetQueryPool(device->handle, *queries, query_of(fence), 1);
    } else {
        device->vk.CmdResetQueryPool(buffer, *queries, query_of(fence), 1);
    }
    device->vk.CmdWriteTimestamp(buffer, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, *queries,
                                 query_of(fence));
    return WEFT_OK;
}

static weft_status read_ticks(const wf_vk_device *device, const wf_vk_fence *fence,
                              uint64_t *ticks) {
    return wf_vk_check(device->vk.GetQueryPoolResults(
                           device->handle, fence->block->queries, query_of(fence), 1, sizeof *ticks,
                           ticks, sizeof *ticks, VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
                       "read a timestamp");
}

weft_status wf_vk_fence_elapsed(wf_device *handle, wf_fence *start, wf_fence *end,
                                double *seconds) {
    const wf_vk_device *device = (wf_vk_device *)handle;
    uint64_t from = 0;
    uint64_t to = 0;
    WF_TRY(read_ticks(device, (wf_vk_fence *)start, &from));
    WF_TRY(read_ticks(device, (wf_vk_fence *)end, &to));
    *seconds = wf_vk_elapsed_ns(&device->adapter, from, to) * 1e-9;
    return WEFT_OK;
}
