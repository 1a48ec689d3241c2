/* An open device, and its memory. */
#ifndef WEFT_BACKENDS_VULKAN_DEVICE_H
#define WEFT_BACKENDS_VULKAN_DEVICE_H

#include "backends/backend.h"
#include "backends/transfer.h"
#include "backends/vulkan/adapter.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

/* A VkQueue. Weft's queues share one when the device has too few. */
typedef struct wf_vk_shared_queue {
    VkQueue handle;
    pthread_mutex_t lock;
} wf_vk_shared_queue;

/* A queue may have a second timeline, on the copy engine. */
enum { WF_VK_MAX_TIMELINES = 2 * WEFT_MAX_QUEUES };

typedef struct wf_vk_device {
    VkDevice handle;
    wf_vk_functions vk;
    wf_vk_shared_queue queues[WEFT_MAX_QUEUES];
    uint32_t queue_count;
    uint32_t first_queue;              /* the first queue's index in its family */
    wf_vk_shared_queue transfer_queue; /* of the adapter's `transfer_family`, if it has one */
    atomic_uint created_queue_count;
    atomic_uint allocation_count;
    bool descriptors_in_memory;
    pthread_mutex_t build_lock; /* for pipelines that are made on first use */
    wf_transfer_kernel transfer_kernel;
    struct {
        pthread_mutex_t lock;
        struct wf_vk_slab *slabs;
        struct wf_vk_chunk *spare;
    } scratch;
    struct {
        pthread_mutex_t lock;
        struct wf_vk_timeline *timelines[WF_VK_MAX_TIMELINES];
        uint64_t timeout_ns; /* 0 for no end of it */
        pthread_t thread;
        bool has_thread;
        atomic_bool opening;
    } stalls;
    wf_vk_adapter adapter;
    wf_vk_instance borrowed; /* has a handle if the device is the user's */
} wf_vk_device;

/* Calls vkCreateTYPE. A failed call may leave anything in its output, so that is then cleared. */
#define WF_VK_CREATE(device, Type, info, output, action)                                           \
    wf_vk_created((device)->vk.Create##Type((device)->handle, info, NULL, output),                 \
                  (void *)(output), sizeof(Vk##Type), action)

static inline weft_status wf_vk_created(VkResult result, void *output, size_t size,
                                        const char *action) {
    if (result != VK_SUCCESS) {
        memset(output, 0, size);
    }
    return wf_vk_check(result, action);
}

typedef struct wf_vk_allocation {
    VkBuffer buffer;
    VkDeviceMemory memory; /* null if the buffer is the user's */
} wf_vk_allocation;

static inline bool wf_vk_is_own(const wf_memory *memory) {
    return ((const wf_vk_allocation *)memory->allocation)->memory != VK_NULL_HANDLE;
}

static inline VkBuffer wf_vk_buffer(const wf_memory *memory) {
    return ((const wf_vk_allocation *)memory->allocation)->buffer;
}

static inline VkResult wf_vk_shared_queue_submit(const wf_vk_device *device,
                                                 wf_vk_shared_queue *queue,
                                                 const VkSubmitInfo *info, VkFence fence) {
    pthread_mutex_lock(&queue->lock);
    VkResult result = device->vk.QueueSubmit(queue->handle, 1, info, fence);
    pthread_mutex_unlock(&queue->lock);
    return result;
}

#endif
