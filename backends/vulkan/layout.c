#include "backends/vulkan/layout.h"

#include "base/util.h"

/* What a layout's `updater` reads. */
typedef struct descriptors {
    VkDescriptorBufferInfo buffers[WF_VK_MAX_DESCRIPTORS];
    VkDescriptorImageInfo textures[WF_MAX_TEXTURES];
} descriptors;

static void add_binding(wf_vk_bindings *bindings, bool uniform, uint32_t elements,
                        uint32_t *uniforms) {
    bindings->at[bindings->count].elements = (uint8_t)elements;
    bindings->at[bindings->count++].uniform = uniform;
    bindings->descriptor_count += elements;
    *uniforms += uniform ? elements : 0;
}

weft_status wf_vk_list_bindings(const wf_vk_adapter *adapter, const wf_program_desc *desc,
                                wf_vk_bindings *bindings) {
    *bindings = (wf_vk_bindings){.push_size = desc->calling.spilled ? 0 : desc->calling.block_size};
    uint32_t uniforms = 0;
    for (size_t i = 0; i < desc->info->resource_count; i++) {
        const weft_resource_info *resource = &desc->info->resources[i];
        bool uniform =
            resource->type == WEFT_RESOURCE_UNIFORM_BUFFER && !(desc->variant & WF_VARIANT_SHIFTED);
        if (resource->used && !desc->calling.by_address) {
            add_binding(bindings, uniform, resource->count, &uniforms);
        }
    }
    if (desc->calling.spilled) {
        add_binding(bindings, true, 1, &uniforms);
    }
    bindings->texture_count = desc->calling.texture_count;
    for (uint32_t i = 0; i < bindings->texture_count; i++) {
        bindings->samplers[i] = desc->calling.textures[i].sampler;
    }
    const VkPhysicalDeviceLimits *limits = &adapter->properties.limits;
    WF_TRY(wf_vk_check_count(
        uniforms,
        wf_min(limits->maxPerStageDescriptorUniformBuffers, limits->maxDescriptorSetUniformBuffers),
        "uniform buffers"));
    WF_TRY(wf_vk_check_count(
        bindings->descriptor_count - uniforms,
        wf_min(limits->maxPerStageDescriptorStorageBuffers, limits->maxDescriptorSetStorageBuffers),
        "storage buffers"));
    return wf_vk_check_count(bindings->descriptor_count, limits->maxPerStageResources, "buffers");
}

/* ---- Making a layout ---- */

static VkDescriptorType type_of(const wf_vk_bindings *bindings, uint32_t binding) {
    return bindings->at[binding].uniform ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER
                                         : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
}

static VkDescriptorType texture_type(const wf_vk_bindings *bindings, uint32_t texture) {
    return bindings->samplers[texture] == WF_VK_STORAGE_VIEW
               ? VK_DESCRIPTOR_TYPE_STORAGE_IMAGE
               : VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
}

static weft_status create_handles(const wf_vk_device *device, const wf_vk_bindings *bindings,
                                  wf_vk_layout *layout) {
    static const VkDescriptorSetLayoutCreateFlags flags[] = {
        [WF_VK_IN_MEMORY] = VK_DESCRIPTOR_SET_LAYOUT_CREATE_DESCRIPTOR_BUFFER_BIT_EXT,
        [WF_VK_PUSHED] = VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR,
        [WF_VK_IN_SET] = 0,
    };
    VkDescriptorSetLayoutBinding declared[WF_VK_MAX_DESCRIPTORS + WF_MAX_TEXTURES];
    for (uint32_t i = 0; i < bindings->count; i++) {
        declared[i] = (VkDescriptorSetLayoutBinding){
            i, type_of(bindings, i), bindings->at[i].elements, VK_SHADER_STAGE_COMPUTE_BIT, NULL};
    }
    for (uint32_t i = 0; i < bindings->texture_count; i++) {
        declared[bindings->count + i] =
            (VkDescriptorSetLayoutBinding){WF_FIRST_TEXTURE_BINDING + i, texture_type(bindings, i),
                                           1, VK_SHADER_STAGE_COMPUTE_BIT, NULL};
    }
    const VkDescriptorSetLayoutCreateInfo set = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .flags = flags[layout->mode],
        .bindingCount = bindings->count + bindings->texture_count,
        .pBindings = declared,
    };
    WF_TRY(WF_VK_CREATE(device, DescriptorSetLayout, &set, &layout->set, "create a set layout"));
    const VkPushConstantRange block = {VK_SHADER_STAGE_COMPUTE_BIT, 0, bindings->push_size};
    const VkPipelineLayoutCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = 1,
        .pSetLayouts = &layout->set,
        .pushConstantRangeCount = block.size != 0,
        .pPushConstantRanges = &block,
    };
    return WF_VK_CREATE(device, PipelineLayout, &info, &layout->handle, "create a pipeline layout");
}

static void find_places(const wf_vk_device *device, const wf_vk_bindings *bindings,
                        wf_vk_layout *layout) {
    const VkPhysicalDeviceDescriptorBufferPropertiesEXT *sizes = &device->adapter.descriptor_sizes;
    VkDeviceSize total = 0;
    device->vk.GetDescriptorSetLayoutSizeEXT(device->handle, layout->set, &total);
    layout->size = (uint32_t)total;
    for (uint32_t i = 0, next = 0; i < bindings->count; i++) {
        size_t size = bindings->at[i].uniform ? sizes->uniformBufferDescriptorSize
                                              : sizes->storageBufferDescriptorSize;
        VkDeviceSize start = 0;
        device->vk.GetDescriptorSetLayoutBindingOffsetEXT(device->handle, layout->set, i, &start);
        for (uint32_t element = 0; element < bindings->at[i].elements; element++, next++) {
            layout->places[next].offset = (uint16_t)(start + element * size);
            layout->places[next].size = (uint16_t)size;
            layout->places[next].type = type_of(bindings, i);
        }
    }
}

static weft_status create_updater(const wf_vk_device *device, const wf_vk_bindings *bindings,
                                  wf_vk_layout *layout) {
    VkDescriptorUpdateTemplateEntry entries[WF_VK_MAX_DESCRIPTORS + WF_MAX_TEXTURES];
    for (uint32_t i = 0, next = 0; i < bindings->count; next += bindings->at[i++].elements) {
        entries[i] = (VkDescriptorUpdateTemplateEntry){
            .dstBinding = i,
            .descriptorCount = bindings->at[i].elements,
            .descriptorType = type_of(bindings, i),
            .offset = next * sizeof(VkDescriptorBufferInfo),
            .stride = sizeof(VkDescriptorBufferInfo),
        };
    }
    for (uint32_t i = 0; i < bindings->texture_count; i++) {
        entries[bindings->count + i] = (VkDescriptorUpdateTemplateEntry){
            .dstBinding = WF_FIRST_TEXTURE_BINDING + i,
            .descriptorCount = 1,
            .descriptorType = texture_type(bindings, i),
            .offset = offsetof(descriptors, textures) + i * sizeof(VkDescriptorImageInfo),
        };
    }
    const VkDescriptorUpdateTemplateCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO,
        .descriptorUpdateEntryCount = bindings->count + bindings->texture_count,
        .pDescriptorUpdateEntries = entries,
        .templateType = layout->mode == WF_VK_PUSHED
                            ? VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_PUSH_DESCRIPTORS_KHR
                            : VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_DESCRIPTOR_SET,
        .descriptorSetLayout = layout->set,
        .pipelineBindPoint = VK_PIPELINE_BIND_POINT_COMPUTE,
        .pipelineLayout = layout->handle,
    };
    return WF_VK_CREATE(device, DescriptorUpdateTemplate, &info, &layout->updater,
                        "create a descriptor template");
}

weft_status wf_vk_layout_create(const wf_vk_device *device, const wf_vk_bindings *bindings,
                                bool in_memory, wf_vk_layout *layout) {
    layout->descriptor_count = bindings->descriptor_count;
    layout->texture_count = bindings->texture_count;
    memcpy(layout->samplers, bindings->samplers, sizeof layout->samplers);
    uint32_t count = layout->descriptor_count + layout->texture_count;
    bool pushes = count && count <= device->adapter.pushing.maxPushDescriptors;
    layout->mode = in_memory ? WF_VK_IN_MEMORY : pushes ? WF_VK_PUSHED : WF_VK_IN_SET;
    WF_TRY(create_handles(device, bindings, layout));
    if (in_memory) {
        find_places(device, bindings, layout);
    }
    return count && !in_memory ? create_updater(device, bindings, layout) : WEFT_OK;
}

void wf_vk_layout_destroy(const wf_vk_device *device, const wf_vk_layout *layout) {
    if (layout->updater) { /* Older loaders and layers crash on a null one. */
        device->vk.DestroyDescriptorUpdateTemplate(device->handle, layout->updater, NULL);
    }
    device->vk.DestroyPipelineLayout(device->handle, layout->handle, NULL);
    device->vk.DestroyDescriptorSetLayout(device->handle, layout->set, NULL);
}

/* ---- Descriptors ---- */

/* lavapipe treats a uniform buffer of less than 4 bytes as unbound. Binding a whole word is safe,
 * since kernels check sizes themselves and Weft's own allocations are whole words. */
static uint64_t bound_size(const wf_range *range) {
    return range->size < sizeof(uint32_t) && wf_vk_is_own(range->memory) ? sizeof(uint32_t)
                                                                         : range->size;
}

void wf_vk_layout_write(const wf_vk_device *device, const wf_vk_layout *layout,
                        const wf_range *ranges, char *to) {
    for (uint32_t i = 0; i < layout->descriptor_count; i++) {
        const VkDescriptorAddressInfoEXT where = {
            .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_ADDRESS_INFO_EXT,
            .address = ranges[i].memory->address + ranges[i].offset,
            .range = bound_size(&ranges[i]),
        };
        const VkDescriptorGetInfoEXT info = {
            .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_GET_INFO_EXT,
            .type = layout->places[i].type,
            .data.pStorageBuffer = &where, /* It is in a union with pUniformBuffer. */
        };
        device->vk.GetDescriptorEXT(device->handle, &info, layout->places[i].size,
                                    to + layout->places[i].offset);
    }
}

void wf_vk_layout_bind(const wf_vk_device *device, const wf_vk_layout *layout,
                       const wf_range *ranges, wf_texture *const *textures, VkCommandBuffer buffer,
                       VkDescriptorSet set) {
    descriptors all;
    for (uint32_t i = 0; i < layout->texture_count; i++) {
        const wf_vk_texture *texture = (const wf_vk_texture *)textures[i];
        all.textures[i] =
            layout->samplers[i] == WF_VK_STORAGE_VIEW
                ? (VkDescriptorImageInfo){VK_NULL_HANDLE, texture->storage_view,
                                          VK_IMAGE_LAYOUT_GENERAL}
                : (VkDescriptorImageInfo){device->samplers[layout->samplers[i]], texture->view,
                                          VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL};
    }
    for (uint32_t i = 0; i < layout->descriptor_count; i++) {
        all.buffers[i] = (VkDescriptorBufferInfo){wf_vk_buffer(ranges[i].memory), ranges[i].offset,
                                                  bound_size(&ranges[i])};
    }
    if (set) {
        device->vk.UpdateDescriptorSetWithTemplate(device->handle, set, layout->updater, &all);
        device->vk.CmdBindDescriptorSets(buffer, VK_PIPELINE_BIND_POINT_COMPUTE, layout->handle, 0,
                                         1, &set, 0, NULL);
    } else {
        device->vk.CmdPushDescriptorSetWithTemplateKHR(buffer, layout->updater, layout->handle, 0,
                                                       &all);
    }
}
