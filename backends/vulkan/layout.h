/* Pipeline layouts, and the descriptors that bind buffers to them. */
#ifndef WEFT_BACKENDS_VULKAN_LAYOUT_H
#define WEFT_BACKENDS_VULKAN_LAYOUT_H

#include "backends/vulkan/device.h"

/* There is one for each slot, and one for an argument block that is too large for push
 * constants. */
#define WF_VK_MAX_DESCRIPTORS (WF_MAX_SLOTS + 1)

typedef struct wf_vk_bindings {
    uint32_t count, descriptor_count;
    uint32_t push_size;
    struct {
        uint8_t elements;
        bool uniform;
    } at[WF_VK_MAX_DESCRIPTORS];
    uint32_t texture_count; /* The two counts above leave textures out. */
    uint8_t samplers[WF_MAX_TEXTURES];
} wf_vk_bindings;

/* How descriptors are bound, from the cheapest to the most costly: in a descriptor buffer, which
 * needs the addresses of the buffers and takes no textures; as push descriptors; or in a set from a
 * pool. */
typedef enum wf_vk_descriptor_mode {
    WF_VK_IN_MEMORY,
    WF_VK_PUSHED,
    WF_VK_IN_SET
} wf_vk_descriptor_mode;

typedef struct wf_vk_layout {
    VkPipelineLayout handle;
    VkDescriptorSetLayout set;
    wf_vk_descriptor_mode mode;
    uint32_t descriptor_count, texture_count;
    uint8_t samplers[WF_MAX_TEXTURES];
    VkDescriptorUpdateTemplate updater;
    /* These two are for WF_VK_IN_MEMORY. */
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
/* Binds the descriptors of any other layout. It writes and binds `set` if there is one, and else
 * pushes them. */
void wf_vk_layout_bind(const wf_vk_device *device, const wf_vk_layout *layout,
                       const wf_range *ranges, wf_texture *const *textures, VkCommandBuffer buffer,
                       VkDescriptorSet set);

#endif
