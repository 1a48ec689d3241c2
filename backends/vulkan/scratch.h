/* Temporary storage for a dispatch: memory for its descriptors and for large arguments, or a
 * descriptor set. Both come in chunks, and a chunk is reused once the last submission that used it
 * has finished. */
#ifndef WEFT_BACKENDS_VULKAN_SCRATCH_H
#define WEFT_BACKENDS_VULKAN_SCRATCH_H

#include "backends/vulkan/layout.h"
#include "backends/vulkan/timeline.h"

/* Set the first two members and zero the rest. */
typedef struct wf_vk_scratch {
    wf_vk_device *device;
    wf_vk_timeline *timeline; /* If it is null, no chunk is reused. */
    wf_vk_fifo memory, pools;
} wf_vk_scratch;

/* What these three give is valid for the timeline's next submission. The memory is mapped, and
 * aligned for any binding and for descriptors. */
weft_status wf_vk_scratch_memory(wf_vk_scratch *scratch, uint32_t size, wf_range *range);
/* This one copies data in, and rounds the size up to 16 bytes. */
weft_status wf_vk_scratch_copy(wf_vk_scratch *scratch, const void *data, uint32_t size,
                               wf_range *range);
weft_status wf_vk_scratch_set(wf_vk_scratch *scratch, const wf_vk_layout *layout,
                              VkDescriptorSet *set);
void wf_vk_scratch_free(wf_vk_scratch *scratch);
/* Frees the scratch memory of the whole device. */
void wf_vk_scratch_close(wf_vk_device *device);

#endif
