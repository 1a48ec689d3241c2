/* An open device, and its memory. */
#ifndef WEFT_BACKENDS_VULKAN_DEVICE_H
#define WEFT_BACKENDS_VULKAN_DEVICE_H

#include "backends/backend.h"
#include "backends/vulkan/adapter.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

/* A VkQueue. Weft's queues share one when the device has too few. */
typedef struct wf_vk_lane {
    VkQueue handle;
    pthread_mutex_t lock;
} wf_vk_lane;

typedef struct wf_vk_device {
    VkDevice handle;
    wf_vk_functions vk;
    wf_vk_lane lanes[WEFT_MAX_QUEUES];
    uint32_t lane_count;
    uint32_t first_queue;  /* the first lane's index in its family */
    wf_vk_lane ferry_lane; /* of the adapter's `ferry_family`, if it has one */
    atomic_uint queues_made;
    atomic_uint allocation_count;
    pthread_mutex_t copier_lock;
    wf_program *copier;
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
void wf_vk_memory_free(wf_device *handle, const wf_memory *memory);
weft_status wf_vk_memory_available(wf_device *handle, uint64_t *bytes);

#endif
