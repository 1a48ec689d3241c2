/* A compute pipeline, and how its descriptors are written. */
#ifndef WEFT_BACKENDS_VULKAN_PROGRAM_H
#define WEFT_BACKENDS_VULKAN_PROGRAM_H

#include "backends/vulkan/device.h"

/* One for each slot, and one for a spilled block. */
#define WF_VK_MAX_DESCRIPTORS (WF_MAX_SLOTS + 1)

typedef struct wf_vk_program {
    VkPipeline pipeline;
    VkPipelineLayout layout;
    VkDescriptorSetLayout set_layout;
    VkDescriptorUpdateTemplate updater; /* takes VkDescriptorBufferInfo[descriptor_count] */
    uint32_t descriptor_count;
    bool pushes_descriptors;
    bool spilled;
    bool uses_addresses;
} wf_vk_program;

weft_status wf_vk_program_create(wf_device *handle, const wf_program_desc *desc, wf_bytes *binary,
                                 wf_signature *signature, wf_program **created);
void wf_vk_program_destroy(wf_device *handle, wf_program *destroyed);

#endif
