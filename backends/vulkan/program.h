/* Compute pipelines. */
#ifndef WEFT_BACKENDS_VULKAN_PROGRAM_H
#define WEFT_BACKENDS_VULKAN_PROGRAM_H

#include "backends/vulkan/duration.h"
#include "backends/vulkan/layout.h"

typedef struct wf_vk_pipeline {
    VkPipeline handle;
    wf_vk_layout layout;
} wf_vk_pipeline;

typedef struct wf_vk_program {
    bool spilled, by_address; /* These are as in wf_calling. */
    bool uses_addresses;
    bool may_fault; /* It uses addresses, or has no bounds checks. */
    wf_vk_pipeline pipeline;
    _Atomic(wf_vk_pipeline *) fallback;
    wf_vk_durations durations;

    /* What a pipeline is made from. The code is kept only if a fallback may be needed. */
    const char *entry; /* It is a literal. */
    wf_vk_bindings bindings;
    VkPipelineShaderStageCreateFlags stage_flags;
    uint32_t subgroup_size; /* The required size, or 0. */
    wf_bytes spirv;
} wf_vk_program;

weft_status wf_vk_program_create(wf_device *handle, const wf_program_desc *desc, wf_bytes *binary,
                                 wf_signature *signature, wf_program **created);
void wf_vk_program_destroy(wf_device *handle, wf_program *destroyed);

/* Gives a pipeline that needs no descriptor buffer, for wrapped buffers that have no address. It is
 * built on first use. */
weft_status wf_vk_program_fallback(wf_vk_device *device, wf_vk_program *program,
                                   const wf_vk_pipeline **pipeline);

#endif
