#include "backends/vulkan/program.h"

#include "backends/vulkan/capability.h"
#include "base/util.h"

#include <stdlib.h>
#include <string.h>

#define SUBGROUP_FEATURES                                                                          \
    (((WEFT_FEATURE_SUBGROUP_ROTATE << 1) - WEFT_FEATURE_SUBGROUP_BASIC) |                         \
     WEFT_FEATURE_COOPERATIVE_MATRIX)

/* ---- Layout ---- */

typedef struct bindings {
    VkDescriptorSetLayoutBinding declared[WF_VK_MAX_DESCRIPTORS];
    VkDescriptorUpdateTemplateEntry entries[WF_VK_MAX_DESCRIPTORS];
    uint32_t count;
    uint32_t descriptors;
    uint32_t uniforms;
} bindings;

static void add_binding(bindings *list, bool uniform, uint32_t elements) {
    VkDescriptorType type =
        uniform ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    list->declared[list->count] = (VkDescriptorSetLayoutBinding){
        .binding = list->count,
        .descriptorType = type,
        .descriptorCount = elements,
        .stageFlags = VK_SHADER_STAGE_COMPUTE_BIT,
    };
    list->entries[list->count] = (VkDescriptorUpdateTemplateEntry){
        .dstBinding = list->count,
        .descriptorCount = elements,
        .descriptorType = type,
        .offset = list->descriptors * sizeof(VkDescriptorBufferInfo),
        .stride = sizeof(VkDescriptorBufferInfo),
    };
    list->count++;
    list->descriptors += elements;
    list->uniforms += uniform ? elements : 0;
}

static weft_status check_count(uint32_t count, uint32_t limit, const char *what) {
    if (count > limit) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED, "it uses %u %s, over the device's limit of %u",
                       count, what, limit);
    }
    return WEFT_OK;
}

static weft_status list_bindings(const wf_vk_adapter *adapter, const wf_program_desc *desc,
                                 bindings *list) {
    for (size_t i = 0; i < desc->info->resource_count; i++) {
        const weft_resource_info *resource = &desc->info->resources[i];
        bool uniform = resource->type == WEFT_RESOURCE_UNIFORM_BUFFER;
        if (resource->used) {
            add_binding(list, uniform && !(desc->variant & WF_VARIANT_SHIFTED), resource->count);
        }
    }
    if (desc->variant & WF_VARIANT_INDIRECT) {
        add_binding(list, false, 1);
    }
    if (desc->calling.spilled) {
        add_binding(list, true, 1);
    }
    const VkPhysicalDeviceLimits *limits = &adapter->properties.limits;
    WF_TRY(check_count(
        list->uniforms,
        wf_min(limits->maxPerStageDescriptorUniformBuffers, limits->maxDescriptorSetUniformBuffers),
        "uniform buffers"));
    WF_TRY(check_count(
        list->descriptors - list->uniforms,
        wf_min(limits->maxPerStageDescriptorStorageBuffers, limits->maxDescriptorSetStorageBuffers),
        "storage buffers"));
    return check_count(list->descriptors, limits->maxPerStageResources, "buffers");
}

static weft_status create_layout(const wf_vk_device *device, const wf_program_desc *desc,
                                 wf_vk_program *program) {
    bindings list = {0};
    WF_TRY(list_bindings(&device->adapter, desc, &list));
    bool pushes = list.count && list.descriptors <= device->adapter.pushing.maxPushDescriptors;
    program->descriptor_count = list.descriptors;
    program->pushes_descriptors = pushes;
    const VkDescriptorSetLayoutCreateInfo set = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .flags = pushes ? VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR : 0,
        .bindingCount = list.count,
        .pBindings = list.declared,
    };
    WF_TRY(WF_VK_CREATE(device, DescriptorSetLayout, &set, &program->set_layout,
                        "create a set layout"));
    const VkPushConstantRange block = {VK_SHADER_STAGE_COMPUTE_BIT, 0, desc->calling.block_size};
    const VkPipelineLayoutCreateInfo layout = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = 1,
        .pSetLayouts = &program->set_layout,
        .pushConstantRangeCount = block.size && !program->spilled,
        .pPushConstantRanges = &block,
    };
    WF_TRY(WF_VK_CREATE(device, PipelineLayout, &layout, &program->layout,
                        "create a pipeline layout"));
    if (!list.count) {
        return WEFT_OK;
    }
    const VkDescriptorUpdateTemplateCreateInfo updater = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO,
        .descriptorUpdateEntryCount = list.count,
        .pDescriptorUpdateEntries = list.entries,
        .templateType = pushes ? VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_PUSH_DESCRIPTORS_KHR
                               : VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_DESCRIPTOR_SET,
        .descriptorSetLayout = program->set_layout,
        .pipelineBindPoint = VK_PIPELINE_BIND_POINT_COMPUTE,
        .pipelineLayout = program->layout,
    };
    return WF_VK_CREATE(device, DescriptorUpdateTemplate, &updater, &program->updater,
                        "create a descriptor template");
}

/* ---- Pipeline ---- */

/* Some drivers pick a subgroup size for each pipeline. A kernel that could tell gets the device's
 * stated size or its own, and full subgroups where Vulkan can promise them. */
static weft_status pin_subgroups(const wf_vk_adapter *adapter, const wf_program_desc *desc,
                                 VkPipelineShaderStageRequiredSubgroupSizeCreateInfo *required,
                                 VkPipelineShaderStageCreateInfo *stage) {
    if (!desc->subgroup_size && !(desc->info->features & SUBGROUP_FEATURES)) {
        return WEFT_OK;
    }
    const uint32_t *group = desc->info->group_size;
    uint32_t size = desc->subgroup_size ? desc->subgroup_size : adapter->subgroups.subgroupSize;
    if (group[0] % size != 0 && desc->info->features & WEFT_FEATURE_COOPERATIVE_MATRIX) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED,
                       "cooperative matrices need a group width that is a multiple of %u", size);
    }
    if (group[0] % size == 0 && adapter->size_control.computeFullSubgroups) {
        stage->flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
    }
    if (!wf_vk_controls_subgroups(adapter)) {
        return WEFT_OK;
    }
    uint32_t subgroups = (group[0] * group[1] * group[2] + size - 1) / size;
    uint32_t limit = adapter->sizes.maxComputeWorkgroupSubgroups;
    if (subgroups > limit) {
        bool only_size = adapter->sizes.minSubgroupSize == adapter->sizes.maxSubgroupSize;
        return only_size ? WEFT_OK : check_count(subgroups, limit, "subgroups in a group");
    }
    *required = (VkPipelineShaderStageRequiredSubgroupSizeCreateInfo){
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
        .requiredSubgroupSize = size,
    };
    stage->pNext = required;
    return WEFT_OK;
}

/* A binary is the size of the SPIR-V as a uint64_t, the SPIR-V, and a pipeline cache's data. */
typedef struct ingredients {
    const uint32_t *spirv;
    uint64_t spirv_size;
    const void *cache;
    size_t cache_size;
} ingredients;

static weft_status gather(const wf_program_desc *desc, ingredients *parts) {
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

static void save(const wf_vk_device *device, const ingredients *parts, VkPipelineCache cache,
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

static weft_status create_pipeline(const wf_vk_device *device, const wf_program_desc *desc,
                                   const ingredients *parts, VkPipelineCache cache,
                                   wf_vk_program *program) {
    VkPipelineShaderStageRequiredSubgroupSizeCreateInfo required;
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
        .stage.stage = VK_SHADER_STAGE_COMPUTE_BIT,
        .stage.pName = WF_ENTRY_NAME,
        .layout = program->layout,
    };
    WF_TRY(pin_subgroups(&device->adapter, desc, &required, &info.stage));
    const VkShaderModuleCreateInfo module = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
        .codeSize = parts->spirv_size,
        .pCode = parts->spirv,
    };
    WF_TRY(WF_VK_CREATE(device, ShaderModule, &module, &info.stage.module, "load the module"));
    VkResult result = device->vk.CreateComputePipelines(device->handle, cache, 1, &info, NULL,
                                                        &program->pipeline);
    device->vk.DestroyShaderModule(device->handle, info.stage.module, NULL);
    return wf_vk_check(result, "compile the pipeline");
}

static weft_status build(const wf_vk_device *device, const wf_program_desc *desc, wf_bytes *binary,
                         wf_vk_program *program) {
    ingredients parts = {0};
    WF_TRY(gather(desc, &parts));
    WF_TRY(wf_vk_check_module(&device->adapter, parts.spirv, parts.spirv_size / sizeof(uint32_t)));
    WF_TRY(create_layout(device, desc, program));
    const VkPipelineCacheCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO,
        .initialDataSize = parts.cache_size,
        .pInitialData = parts.cache,
    };
    VkPipelineCache cache = VK_NULL_HANDLE;
    WF_TRY(WF_VK_CREATE(device, PipelineCache, &info, &cache, "create a pipeline cache"));
    weft_status status = create_pipeline(device, desc, &parts, cache, program);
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
    program->spilled = desc->calling.spilled;
    program->uses_addresses = desc->info->features & WEFT_FEATURE_BUFFER_ADDRESS;
    weft_status status = build((wf_vk_device *)handle, desc, binary, program);
    if (status != WEFT_OK) {
        wf_vk_program_destroy(handle, (wf_program *)program);
        return status;
    }
    *created = (wf_program *)program;
    return WEFT_OK;
}

void wf_vk_program_destroy(wf_device *handle, wf_program *destroyed) {
    const wf_vk_device *device = (wf_vk_device *)handle;
    wf_vk_program *program = (wf_vk_program *)destroyed;
    device->vk.DestroyPipeline(device->handle, program->pipeline, NULL);
    if (program->updater) { /* older loaders and layers fail on a null one */
        device->vk.DestroyDescriptorUpdateTemplate(device->handle, program->updater, NULL);
    }
    device->vk.DestroyPipelineLayout(device->handle, program->layout, NULL);
    device->vk.DestroyDescriptorSetLayout(device->handle, program->set_layout, NULL);
    free(program);
}
