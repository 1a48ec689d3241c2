/* How a kernel's buffers reach its pipeline. */
#ifndef WEFT_BACKENDS_VULKAN_LAYOUT_H
#define WEFT_BACKENDS_VULKAN_LAYOUT_H

#include "backends/vulkan/device.h"

/* One for each slot, and one for a spilled block. */
#define WF_VK_MAX_DESCRIPTORS (WF_MAX_SLOTS + 1)

typedef struct wf_vk_bindings {
    uint32_t count, descriptor_count;
    uint32_t push_size;
    struct {
        uint8_t elements;
        bool uniform;
    } at[WF_VK_MAX_DESCRIPTORS];
} wf_vk_bindings;

/* Where descriptors go, from the cheapest way to the dearest. The first takes buffers by address.
 */
typedef enum wf_vk_descriptor_mode {
    WF_VK_IN_MEMORY,
    WF_VK_PUSHED,
    WF_VK_IN_SET
} wf_vk_descriptor_mode;

typedef struct wf_vk_layout {
    VkPipelineLayout handle;
    VkDescriptorSetLayout set;
    wf_vk_descriptor_mode mode;
    uint32_t descriptor_count;
    VkDescriptorUpdateTemplate updater; /* takes VkDescriptorBufferInfo[descriptor_count] */
    /* For descriptors in memory. */
    uint32_t size;
    struct {
        uint16_t offset, size;
        VkDescriptorType type;
    } places[WF_VK_MAX_DESCRIPTORS];
} wf_vk_layout;

/* Refuses what is over the device's limits. */
weft_status wf_vk_list_bindings(const wf_vk_adapter *adapter, const wf_program_desc *desc,
                                wf_vk_bindings *bindings);
/* `layout` arrives zeroed, and is to be destroyed after a failure too. */
weft_status wf_vk_layout_create(const wf_vk_device *device, const wf_vk_bindings *bindings,
                                bool in_memory, wf_vk_layout *layout);
void wf_vk_layout_destroy(const wf_vk_device *device, const wf_vk_layout *layout);

/* Writes the descriptors of a layout that has them in memory. */
void wf_vk_layout_write(const wf_vk_device *device, const wf_vk_layout *layout,
                        const wf_range *ranges, char *to);
/* The others: pushes them, or with a `set` writes and binds that. */
void wf_vk_layout_bind(const wf_vk_device *device, const wf_vk_layout *layout,
                       const wf_range *ranges, VkCommandBuffer buffer, VkDescriptorSet set);

#endif
