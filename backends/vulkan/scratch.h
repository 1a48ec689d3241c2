/* What a dispatch borrows until it has run: memory for its descriptors and for a little data, or
 * a descriptor set. Both come from rings of chunks, each reused when the last submission that drew
 * on it has finished. */
#ifndef WEFT_BACKENDS_VULKAN_SCRATCH_H
#define WEFT_BACKENDS_VULKAN_SCRATCH_H

#include "backends/vulkan/layout.h"
#include "backends/vulkan/timeline.h"

/* Set the first two members and zero the rest. */
typedef struct wf_vk_scratch {
    wf_vk_device *device;
    wf_vk_timeline *timeline; /* null to reuse nothing */
    wf_vk_fifo memory, pools;
} wf_vk_scratch;

/* All hold for the timeline's next submission. The memory is mapped, and suits any binding, or
 * descriptors. */
weft_status wf_vk_scratch_memory(wf_vk_scratch *scratch, uint32_t size, wf_range *range);
/* The same, with data in it. The range is whole vectors of 16 bytes. */
weft_status wf_vk_scratch_copy(wf_vk_scratch *scratch, const void *data, uint32_t size,
                               wf_range *range);
weft_status wf_vk_scratch_set(wf_vk_scratch *scratch, const wf_vk_layout *layout,
                              VkDescriptorSet *set);
void wf_vk_scratch_free(wf_vk_scratch *scratch);
/* Frees the device's memory for all of them. */
void wf_vk_scratch_close(wf_vk_device *device);

#endif
