/* The state of an open device, which the files of this folder share. */
#ifndef WEFT_BACKENDS_VULKAN_DEVICE_H
#define WEFT_BACKENDS_VULKAN_DEVICE_H

#include "backends/backend.h"
#include "backends/transfer.h"
#include "backends/vulkan/adapter.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

/* A VkQueue with its lock. Several of Weft's queues share one when the device has too few. */
typedef struct wf_vk_shared_queue {
    VkQueue handle;
    pthread_mutex_t lock;
} wf_vk_shared_queue;

/* Each of Weft's queues may have a second timeline, on the transfer queue. */
enum { WF_VK_MAX_TIMELINES = 2 * WEFT_MAX_QUEUES };

typedef struct wf_vk_device {
    VkDevice handle;
    wf_vk_functions vk;
    wf_vk_shared_queue queues[WEFT_MAX_QUEUES];
    uint32_t queue_count;
    uint32_t first_queue;              /* The index of `queues[0]` in its family. */
    wf_vk_shared_queue transfer_queue; /* It exists if the adapter has a transfer family. */
    atomic_uint created_queue_count;
    atomic_uint allocation_count;
    bool descriptors_in_memory;
    pthread_mutex_t build_lock; /* It guards what is made on first use. */
    VkSampler samplers[WF_SAMPLER_COUNT];
    wf_program *texture_loader;
    wf_transfer_kernel transfer_kernel;
    struct {
        pthread_mutex_t lock;
        struct wf_vk_slab *slabs;
        struct wf_vk_chunk *spare;
    } scratch;
    struct {
        pthread_mutex_t lock;
        struct wf_vk_timeline *timelines[WF_VK_MAX_TIMELINES];
        uint64_t timeout_ns; /* 0 never opens the second device; see stall.h. */
        pthread_t thread;
        bool has_thread;
        atomic_bool opening;
    } stalls;
    wf_vk_adapter adapter;
    wf_vk_instance borrowed; /* It has a handle if the device is the user's. */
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
    VkDeviceMemory memory; /* It is null if the buffer is the user's. */
} wf_vk_allocation;

/* In place of a sampler's number, this binds a texture's `storage_view`. */
#define WF_VK_STORAGE_VIEW WF_SAMPLER_COUNT

typedef struct wf_vk_texture {
    VkImage image;
    VkImageView view;
    VkImageView storage_view; /* It is null unless the device's `texture_loader` loads it. */
    VkDeviceMemory memory;
} wf_vk_texture;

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
