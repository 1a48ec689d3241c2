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

/* The bytes that one group of the copy kernel moves. */
#define WF_VK_COPY_GROUP_SIZE 4096
/* Made on first use, and destroyed with the device. Null if it cannot be made. */
wf_program *wf_vk_copier(wf_vk_device *device);

#endif
