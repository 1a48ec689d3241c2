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
typedef struct wf_vk_lane {
    VkQueue handle;
    pthread_mutex_t lock;
} wf_vk_lane;

/* A queue may have a second timeline, on the copy engine. */
enum { WF_VK_MAX_TIMELINES = 2 * WEFT_MAX_QUEUES };

typedef struct wf_vk_device {
    VkDevice handle;
    wf_vk_functions vk;
    wf_vk_lane lanes[WEFT_MAX_QUEUES];
    uint32_t lane_count;
    uint32_t first_queue;  /* the first lane's index in its family */
    wf_vk_lane ferry_lane; /* of the adapter's `ferry_family`, if it has one */
    atomic_uint queues_made;
    atomic_uint allocation_count;
    bool descriptors_in_memory;
    pthread_mutex_t build_lock; /* for pipelines that are made on first use */
    wf_transfer_kernel transfer;
    struct {
        pthread_mutex_t lock;
        struct wf_vk_slab *slabs;
        struct wf_vk_chunk *spare;
    } scratch;
    struct {
        pthread_mutex_t lock;
        struct wf_vk_timeline *timelines[WF_VK_MAX_TIMELINES];
        uint64_t patience_ns; /* 0 for no end of it */
        pthread_t rival;
        bool has_rival;
        atomic_bool competing;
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

static inline VkResult wf_vk_lane_submit(const wf_vk_device *device, wf_vk_lane *lane,
                                         const VkSubmitInfo *info, VkFence fence) {
    pthread_mutex_lock(&lane->lock);
    VkResult result = device->vk.QueueSubmit(lane->handle, 1, info, fence);
    pthread_mutex_unlock(&lane->lock);
    return result;
}

weft_status wf_vk_enumerate(wf_bytes *infos);
weft_status wf_vk_device_open(const weft_device_info *info, wf_traits *traits, wf_device **opened);
weft_status wf_vk_device_wrap(const weft_native_device *native, weft_device_info *info,
                              wf_traits *traits, wf_device **opened);
void wf_vk_device_close(wf_device *handle);

/* The heap of WEFT_MEMORY_DEVICE, and whether the host can map it as cheaply as its own. */
uint32_t wf_vk_device_heap(const wf_vk_adapter *adapter);
bool wf_vk_is_unified(const wf_vk_adapter *adapter);

weft_status wf_vk_memory_allocate(wf_device *handle, weft_memory kind, uint64_t size,
                                  wf_memory *memory);
/* Memory that the host only writes, and that may hold descriptors. */
weft_status wf_vk_allocate_scratch(wf_vk_device *device, uint64_t size, wf_memory *memory);
void wf_vk_memory_free(wf_device *handle, const wf_memory *memory);
weft_status wf_vk_memory_available(wf_device *handle, uint64_t *bytes);

#endif
