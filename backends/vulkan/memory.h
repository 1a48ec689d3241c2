/* Chooses memory types and allocates. Each allocation has one VkBuffer that covers it. */
#ifndef WEFT_BACKENDS_VULKAN_MEMORY_H
#define WEFT_BACKENDS_VULKAN_MEMORY_H

#include "backends/vulkan/device.h"

/* The index of the heap that WEFT_MEMORY_DEVICE comes from. */
uint32_t wf_vk_device_heap(const wf_vk_adapter *adapter);
/* Whether the host can use that heap as cheaply as its own memory. */
bool wf_vk_is_unified(const wf_vk_adapter *adapter);

weft_status wf_vk_memory_allocate(wf_device *handle, weft_memory kind, uint64_t size,
                                  wf_memory *memory);
/* Allocates memory that the host only writes, and that may hold descriptors. */
weft_status wf_vk_allocate_scratch(wf_vk_device *device, uint64_t size, wf_memory *memory);
/* Gives a texture's image memory of its own. */
weft_status wf_vk_back_texture(const wf_vk_device *device, wf_vk_texture *texture);
void wf_vk_memory_free(wf_device *handle, const wf_memory *memory);
weft_status wf_vk_memory_available(wf_device *handle, uint64_t *bytes);

#endif
