/* Maps an adapter's features to Weft's features and to SPIR-V's capabilities. */
#ifndef WEFT_BACKENDS_VULKAN_CAPABILITY_H
#define WEFT_BACKENDS_VULKAN_CAPABILITY_H

#include "backends/vulkan/adapter.h"

/* Returns the features that concern the code of kernels. */
weft_features wf_vk_shader_features(const wf_vk_adapter *adapter);
/* Whether a pipeline can ask for a subgroup size. */
bool wf_vk_controls_subgroups(const wf_vk_adapter *adapter);
weft_status wf_vk_check_capability(const wf_vk_adapter *a, uint32_t capability);
/* Refuses, by name, whatever valid SPIR-V has that the device lacks. */
weft_status wf_vk_check_module(const wf_vk_adapter *adapter, const uint32_t *words, size_t count);

#endif
