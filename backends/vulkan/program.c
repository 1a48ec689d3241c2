#include "backends/vulkan/program.h"

#include "backends/vulkan/capability.h"
#include "base/util.h"

#include <stdlib.h>
#include <string.h>

/* Some drivers pick a subgroup size for each pipeline. So a kernel that uses subgroups is pinned to
 * the size that it asked for, or to the device's default, and gets full subgroups where Vulkan can
 * promise them. */
static weft_status pin_subgroups(const wf_vk_adapter *adapter, const wf_program_desc *desc,
                                 wf_vk_program *program) {
    if (!desc->subgroup_size && !(desc->info->features & WF_SUBGROUP_FEATURES)) {
        return WEFT_OK;
    }
    const uint32_t *group = desc->info->group_size;
    uint32_t size = desc->subgroup_size ? desc->subgroup_size : adapter->subgroups.subgroupSize;
    if (group[0] % size != 0 && desc->info->features & WEFT_FEATURE_COOPERATIVE_MATRIX) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED,
                       "cooperative matrices need a group width that is a multiple of %u", size);
    }
    if (group[0] % size == 0 && adapter->size_control.computeFullSubgroups) {
        program->stage_flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
    }
    if (!wf_vk_controls_subgroups(adapter)) {
        return WEFT_OK;
    }
    uint32_t subgroups = (group[0] * group[1] * group[2] + size - 1) / size;
    uint32_t limit = adapter->sizes.maxComputeWorkgroupSubgroups;
    if (subgroups > limit) {
        bool only_size = adapter->sizes.minSubgroupSize == adapter->sizes.maxSubgroupSize;
        return only_size ? WEFT_OK : wf_vk_check_count(subgroups, limit, "subgroups in a group");
    }
    program->subgroup_size = size;
    return WEFT_OK;
}

/* A cached binary holds the size of the SPIR-V as a uint64_t, the SPIR-V, and then a
 * VkPipelineCache's data. */
typedef struct pipeline_source {
    const uint32_t *spirv;
    uint64_t spirv_size;
    const void *cache;
    size_t cache_size;
} pipeline_source;

static weft_status gather(const wf_program_desc *desc, pipeline_source *parts) {
    const wf_bytes *cached = desc->cached;
    if (!cached) {
        parts->spirv = (const uint32_t *)desc->code.text->data;
        parts->spirv_size = desc->code.text->size;
        return WEFT_OK;
    }
    const size_t header = sizeof parts->spirv_size;
    if (cached->size >= header) {
        memcpy(&parts->spirv_size, cached->data, header);
    }
    if (!parts->spirv_size || parts->spirv_size > cached->size - header) {
        return wf_fail(WEFT_ERROR_INVALID, "the cached pipeline is damaged");
    }
    parts->spirv = (const uint32_t *)(cached->data + header);
    parts->cache = cached->data + header + parts->spirv_size;
    parts->cache_size = cached->size - header - parts->spirv_size;
    return WEFT_OK;
}

static void save(const wf_vk_device *device, const pipeline_source *parts, VkPipelineCache cache,
                 wf_bytes *binary) {
    wf_bytes_append(binary, &parts->spirv_size, sizeof parts->spirv_size);
    wf_bytes_append(binary, parts->spirv, parts->spirv_size);
    size_t start = binary->size;
    size_t size = 0;
    if (device->vk.GetPipelineCacheData(device->handle, cache, &size, NULL) == VK_SUCCESS) {
        void *data = wf_bytes_extend(binary, size);
        bool whole =
            device->vk.GetPipelineCacheData(device->handle, cache, &size, data) == VK_SUCCESS;
        wf_bytes_truncate(binary, start + (whole ? size : 0));
    }
}

/* `pipeline` arrives zeroed, and is to be destroyed after a failure too. */
static weft_status create_pipeline(const wf_vk_device *device, const wf_vk_program *program,
                                   const pipeline_source *parts, VkPipelineCache cache,
                                   bool in_memory, wf_vk_pipeline *pipeline) {
    WF_TRY(wf_vk_layout_create(device, &program->bindings, in_memory, &pipeline->layout));
    const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo required = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
        .requiredSubgroupSize = program->subgroup_size,
    };
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .flags = in_memory ? VK_PIPELINE_CREATE_DESCRIPTOR_BUFFER_BIT_EXT : 0,
        .stage.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
        .stage.pNext = program->subgroup_size ? &required : NULL,
        .stage.flags = program->stage_flags,
        .stage.stage = VK_SHADER_STAGE_COMPUTE_BIT,
        .stage.pName = program->entry,
        .layout = pipeline->layout.handle,
    };
    const VkShaderModuleCreateInfo module = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
        .codeSize = parts->spirv_size,
        .pCode = parts->spirv,
    };
    WF_TRY(WF_VK_CREATE(device, ShaderModule, &module, &info.stage.module, "load the module"));
    VkResult result =
        device->vk.CreateComputePipelines(device->handle, cache, 1, &info, NULL, &pipeline->handle);
    device->vk.DestroyShaderModule(device->handle, info.stage.module, NULL);
    return wf_vk_check(result, "compile the pipeline");
}

static void destroy_pipeline(const wf_vk_device *device, const wf_vk_pipeline *pipeline) {
    if (pipeline) {
        device->vk.DestroyPipeline(device->handle, pipeline->handle, NULL);
        wf_vk_layout_destroy(device, &pipeline->layout);
    }
}

static weft_status build(const wf_vk_device *device, const wf_program_desc *desc, wf_bytes *binary,
                         wf_vk_program *program) {
    pipeline_source parts = {0};
    WF_TRY(gather(desc, &parts));
    size_t word_count = parts.spirv_size / sizeof(uint32_t);
    WF_TRY(wf_vk_check_module(&device->adapter, parts.spirv, word_count));
    WF_TRY(wf_vk_durations_init(&program->durations, desc, parts.spirv, word_count));
    WF_TRY(wf_vk_list_bindings(&device->adapter, desc, &program->bindings));
    WF_TRY(pin_subgroups(&device->adapter, desc, program));
    bool in_memory = device->descriptors_in_memory && !desc->calling.texture_count;
    if (in_memory) {
        wf_bytes_append(&program->spirv, parts.spirv, parts.spirv_size);
        WF_TRY(wf_bytes_status(&program->spirv));
    }
    const VkPipelineCacheCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO,
        .initialDataSize = parts.cache_size,
        .pInitialData = parts.cache,
    };
    VkPipelineCache cache = VK_NULL_HANDLE;
    WF_TRY(WF_VK_CREATE(device, PipelineCache, &info, &cache, "create a pipeline cache"));
    weft_status status =
        create_pipeline(device, program, &parts, cache, in_memory, &program->pipeline);
    if (status == WEFT_OK && binary && !desc->cached) {
        save(device, &parts, cache, binary);
    }
    device->vk.DestroyPipelineCache(device->handle, cache, NULL);
    return status;
}

weft_status wf_vk_program_create(wf_device *handle, const wf_program_desc *desc, wf_bytes *binary,
                                 wf_signature *signature, wf_program **created) {
    (void)signature; /* Vulkan has no native source */
    wf_vk_program *program = calloc(1, sizeof *program);
    if (!program) {
        return wf_out_of_memory();
    }
    program->entry = desc->code.entry ? desc->code.entry : WF_ENTRY_NAME;
    program->spilled = desc->calling.spilled;
    program->by_address = desc->calling.by_address;
    program->uses_addresses = desc->info->features & WEFT_FEATURE_BUFFER_ADDRESS;
    program->may_fault = program->uses_addresses || desc->unchecked;
    weft_status status = build((wf_vk_device *)handle, desc, binary, program);
    if (status != WEFT_OK) {
        wf_vk_program_destroy(handle, (wf_program *)program);
        return status;
    }
    *created = (wf_program *)program;
    return WEFT_OK;
}

static weft_status build_fallback(const wf_vk_device *device, wf_vk_program *program) {
    const pipeline_source parts = {(const uint32_t *)program->spirv.data, program->spirv.size, NULL,
                                   0};
    wf_vk_pipeline *made = calloc(1, sizeof *made);
    weft_status status = made
                             ? create_pipeline(device, program, &parts, VK_NULL_HANDLE, false, made)
                             : wf_out_of_memory();
    if (status == WEFT_OK) {
        program->fallback = made;
    } else {
        destroy_pipeline(device, made);
        free(made);
    }
    return status;
}

weft_status wf_vk_program_fallback(wf_vk_device *device, wf_vk_program *program,
                                   const wf_vk_pipeline **pipeline) {
    weft_status status = WEFT_OK;
    if (!program->fallback) {
        pthread_mutex_lock(&device->build_lock);
        status = program->fallback ? WEFT_OK : build_fallback(device, program);
        pthread_mutex_unlock(&device->build_lock);
    }
    *pipeline = program->fallback;
    return status;
}

void wf_vk_program_destroy(wf_device *handle, wf_program *destroyed) {
    const wf_vk_device *device = (wf_vk_device *)handle;
    wf_vk_program *program = (wf_vk_program *)destroyed;
    destroy_pipeline(device, &program->pipeline);
    destroy_pipeline(device, program->fallback);
    free(program->fallback);
    wf_vk_durations_destroy(device, &program->durations);
    wf_bytes_free(&program->spirv);
    free(program);
}
