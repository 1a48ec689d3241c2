/* What a dispatch borrows until it has run: room for a spilled block, and a descriptor set. Both
 * come from rings of chunks, each reused when the last submission that drew on it has finished. */
#ifndef WEFT_BACKENDS_VULKAN_SCRATCH_H
#define WEFT_BACKENDS_VULKAN_SCRATCH_H

#include "backends/vulkan/program.h"
#include "backends/vulkan/timeline.h"

/* Set the first two members and zero the rest. */
typedef struct wf_vk_scratch {
    const wf_vk_device *device;
    wf_vk_timeline *timeline; /* null to reuse nothing */
    wf_vk_ring spills, pools;
} wf_vk_scratch;

/* Both hold for the timeline's next submission. */
weft_status wf_vk_scratch_spill(wf_vk_scratch *scratch, const void *block, uint32_t size,
                                VkDescriptorBufferInfo *spilled);
weft_status wf_vk_scratch_set(wf_vk_scratch *scratch, const wf_vk_program *program,
                              VkDescriptorSet *set);
void wf_vk_scratch_free(wf_vk_scratch *scratch);

#endif
