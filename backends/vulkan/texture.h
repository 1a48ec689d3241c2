/* Textures, as images with optimal tiling. Between two loads, an image stays in the layout for
 * sampling. */
#ifndef WEFT_BACKENDS_VULKAN_TEXTURE_H
#define WEFT_BACKENDS_VULKAN_TEXTURE_H

#include "backends/vulkan/device.h"

weft_status wf_vk_texture_create(wf_device *handle, const wf_texture_desc *desc,
                                 wf_texture **created);
void wf_vk_texture_destroy(wf_device *handle, wf_texture *destroyed);
/* Destroys the samplers and the loader, for a device that is closing. */
void wf_vk_textures_close(wf_vk_device *device);

/* These record parts of a WF_LOAD_TEXTURE. The first comes before the load and after it, and orders
 * it against samples. The second is the load of a texture that has no `storage_view`. */
void wf_vk_change_layout(const wf_vk_device *device, const wf_command *command, bool before,
                         VkCommandBuffer buffer);
void wf_vk_copy_to_texture(const wf_vk_device *device, const wf_command *command,
                           VkCommandBuffer buffer);

#endif
