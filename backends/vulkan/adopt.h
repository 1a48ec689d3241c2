/* Describes a VkDevice that the user has created. */
#ifndef WEFT_BACKENDS_VULKAN_ADOPT_H
#define WEFT_BACKENDS_VULKAN_ADOPT_H

#include "backends/vulkan/adapter.h"

/* Fills in the adapter with only the features and extensions that the device has enabled. */
weft_status wf_vk_adopt_adapter(const wf_vk_instance *instance, const weft_native_device *native,
                                wf_vk_adapter *adapter);

#endif
