#include "backends/vulkan/texture.h"

#include "backends/vulkan/memory.h"
#include "backends/vulkan/program.h"
#include "base/util.h"

#include <stdlib.h>

/* The formats of one, two and four channels of n bits. */
#define FAMILY(n, ours, theirs)                                                                    \
    [WEFT_FORMAT_R##ours] = VK_FORMAT_R##n##_##theirs,                                             \
    [WEFT_FORMAT_RG##ours] = VK_FORMAT_R##n##G##n##_##theirs,                                      \
    [WEFT_FORMAT_RGBA##ours] = VK_FORMAT_R##n##G##n##B##n##A##n##_##theirs

static const VkFormat formats[] = {
    FAMILY(8, 8, UNORM),
    FAMILY(16, 16, UNORM),
    FAMILY(8, 8_SNORM, SNORM),
    FAMILY(16, 16_SNORM, SNORM),
    FAMILY(16, 16F, SFLOAT),
    FAMILY(32, 32F, SFLOAT),
    [WEFT_FORMAT_RGBA8_SRGB] = VK_FORMAT_R8G8B8A8_SRGB,
    [WEFT_FORMAT_RGB10A2] = VK_FORMAT_A2B10G10R10_UNORM_PACK32,
    [WEFT_FORMAT_RG11B10F] = VK_FORMAT_B10G11R11_UFLOAT_PACK32,
};

static VkExtent3D extent_of(const wf_texture_desc *desc, uint32_t level) {
    const wf_texture_level *of = &desc->levels[level];
    return (VkExtent3D){of->width, of->height, desc->shape == WF_TEXTURE_3D ? of->depth : 1};
}

static VkImageSubresourceRange whole_image(const wf_texture_desc *desc) {
    return (VkImageSubresourceRange){
        .aspectMask = VK_IMAGE_ASPECT_COLOR_BIT,
        .levelCount = desc->level_count,
        .layerCount = desc->shape == WF_TEXTURE_3D ? 1 : desc->levels[0].depth,
    };
}

static bool supports(const wf_vk_adapter *adapter, const VkImageCreateInfo *info) {
    VkFormatProperties format = {0};
    VkImageFormatProperties most = {0};
    adapter->instance->GetPhysicalDeviceFormatProperties(adapter->handle, info->format, &format);
    return format.optimalTilingFeatures & VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT &&
           adapter->instance->GetPhysicalDeviceImageFormatProperties(
               adapter->handle, info->format, info->imageType, info->tiling, info->usage,
               info->flags, &most) == VK_SUCCESS &&
           info->extent.width <= most.maxExtent.width &&
           info->extent.height <= most.maxExtent.height &&
           info->extent.depth <= most.maxExtent.depth && info->mipLevels <= most.maxMipLevels &&
           info->arrayLayers <= most.maxArrayLayers;
}

static weft_status create_samplers(wf_vk_device *device) {
    static const VkSamplerAddressMode addresses[] = {
        [WEFT_ADDRESS_CLAMP] = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
        [WEFT_ADDRESS_REPEAT] = VK_SAMPLER_ADDRESS_MODE_REPEAT,
        [WEFT_ADDRESS_MIRROR] = VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT,
    };
    weft_status status = WEFT_OK;
    pthread_mutex_lock(&device->build_lock);
    for (uint32_t i = 0; i < WF_SAMPLER_COUNT && status == WEFT_OK; i++) {
        VkFilter filter =
            WF_SAMPLER_FILTER(i) == WEFT_FILTER_LINEAR ? VK_FILTER_LINEAR : VK_FILTER_NEAREST;
        const VkSamplerCreateInfo info = {
            .sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
            .magFilter = filter,
            .minFilter = filter,
            .addressModeU = addresses[WF_SAMPLER_ADDRESS(i)],
            .addressModeV = addresses[WF_SAMPLER_ADDRESS(i)],
            .addressModeW = addresses[WF_SAMPLER_ADDRESS(i)],
            .maxLod = VK_LOD_CLAMP_NONE,
        };
        if (!device->samplers[i]) {
            status = WF_VK_CREATE(device, Sampler, &info, &device->samplers[i], "create a sampler");
        }
    }
    pthread_mutex_unlock(&device->build_lock);
    return status;
}

/* Returns the format of the view through which the loader writes, or 0 if a copy must do. */
static VkFormat prepare_loader(wf_vk_device *device, const wf_texture_desc *desc) {
    _Static_assert(WF_FIRST_TEXTURE_BINDING == 66, "texture.comp has this number");
    static const uint32_t spirv[] =
#include "texture.spv.inc"
        ;
    static const VkFormat by_size[] = {[1] = VK_FORMAT_R8_UINT,
                                       [2] = VK_FORMAT_R16_UINT,
                                       [4] = VK_FORMAT_R32_UINT,
                                       [8] = VK_FORMAT_R32G32_UINT,
                                       [16] = VK_FORMAT_R32G32B32A32_UINT};
    static const weft_resource_info image = {.count = 1, .used = true};
    static const weft_kernel_info info = {.resources = &image,
                                          .resource_count = 1,
                                          .group_size = {WF_LOADER_WIDTH, WF_LOADER_HEIGHT, 1}};
    const wf_vk_adapter *adapter = &device->adapter;
    VkFormat format = by_size[weft_format_size(desc->format)];
    VkFormatProperties has = {0};
    adapter->instance->GetPhysicalDeviceFormatProperties(adapter->handle, format, &has);
    if (!wf_suits_loader(desc) ||
        !(has.optimalTilingFeatures & VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT) ||
        adapter->properties.limits.maxComputeWorkGroupInvocations <
            WF_LOADER_WIDTH * WF_LOADER_HEIGHT) {
        return VK_FORMAT_UNDEFINED;
    }
    const wf_program_desc loader = {
        .code.text = &(wf_bytes){.data = (char *)spirv, .size = sizeof spirv},
        .code.entry = "main",
        .info = &info,
        .calling = {.block_size = 4 * sizeof(uint32_t),
                    .texture_count = 1,
                    .textures = {{.sampler = WF_VK_STORAGE_VIEW}}},
    };
    pthread_mutex_lock(&device->build_lock);
    bool built =
        device->texture_loader || wf_vk_program_create((wf_device *)device, &loader, NULL, NULL,
                                                       &device->texture_loader) == WEFT_OK;
    pthread_mutex_unlock(&device->build_lock);
    return built ? format : VK_FORMAT_UNDEFINED;
}

static weft_status create_view(const wf_vk_device *device, const wf_texture_desc *desc,
                               VkImage image, VkFormat format, VkImageUsageFlags usage,
                               VkImageView *view) {
    static const VkImageViewType types[] = {[WF_TEXTURE_2D] = VK_IMAGE_VIEW_TYPE_2D,
                                            [WF_TEXTURE_LAYERS] = VK_IMAGE_VIEW_TYPE_2D_ARRAY,
                                            [WF_TEXTURE_3D] = VK_IMAGE_VIEW_TYPE_3D,
                                            [WF_TEXTURE_CUBE] = VK_IMAGE_VIEW_TYPE_CUBE};
    const VkImageViewUsageCreateInfo only = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_USAGE_CREATE_INFO, .usage = usage};
    const VkImageViewCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
        .pNext = &only,
        .image = image,
        .viewType = types[desc->shape],
        .format = format,
        .subresourceRange = whole_image(desc),
    };
    return WF_VK_CREATE(device, ImageView, &info, view, "create an image view");
}

static weft_status create(wf_vk_device *device, const wf_texture_desc *desc,
                          wf_vk_texture *texture) {
    const VkImageCreateInfo image = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .flags = desc->shape == WF_TEXTURE_CUBE ? VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT : 0,
        .imageType = desc->shape == WF_TEXTURE_3D ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D,
        .format = formats[desc->format],
        .extent = extent_of(desc, 0),
        .mipLevels = desc->level_count,
        .arrayLayers = whole_image(desc).layerCount,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .tiling = VK_IMAGE_TILING_OPTIMAL,
        .usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT,
    };
    /* An image can do without a texture, so half of the driver's allocations are left to buffers.
     */
    if (device->allocation_count++ >=
            device->adapter.properties.limits.maxMemoryAllocationCount / 2 ||
        !supports(&device->adapter, &image)) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED, "the device has no such image");
    }
    VkImageCreateInfo stored = image;
    stored.flags = VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT | VK_IMAGE_CREATE_EXTENDED_USAGE_BIT;
    stored.usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT;
    VkFormat integers =
        supports(&device->adapter, &stored) ? prepare_loader(device, desc) : VK_FORMAT_UNDEFINED;
    WF_TRY(create_samplers(device));
    WF_TRY(WF_VK_CREATE(device, Image, integers ? &stored : &image, &texture->image,
                        "create an image"));
    WF_TRY(wf_vk_back_texture(device, texture));
    WF_TRY(create_view(device, desc, texture->image, image.format, VK_IMAGE_USAGE_SAMPLED_BIT,
                       &texture->view));
    return integers ? create_view(device, desc, texture->image, integers,
                                  VK_IMAGE_USAGE_STORAGE_BIT, &texture->storage_view)
                    : WEFT_OK;
}

weft_status wf_vk_texture_create(wf_device *handle, const wf_texture_desc *desc,
                                 wf_texture **created) {
    wf_vk_texture *texture = calloc(1, sizeof *texture);
    if (!texture) {
        return wf_out_of_memory();
    }
    weft_status status = create((wf_vk_device *)handle, desc, texture);
    if (status != WEFT_OK) {
        wf_vk_texture_destroy(handle, (wf_texture *)texture);
        return status;
    }
    *created = (wf_texture *)texture;
    return WEFT_OK;
}

void wf_vk_texture_destroy(wf_device *handle, wf_texture *destroyed) {
    wf_vk_device *device = (wf_vk_device *)handle;
    wf_vk_texture *texture = (wf_vk_texture *)destroyed;
    device->vk.DestroyImageView(device->handle, texture->storage_view, NULL);
    device->vk.DestroyImageView(device->handle, texture->view, NULL);
    device->vk.DestroyImage(device->handle, texture->image, NULL);
    device->vk.FreeMemory(device->handle, texture->memory, NULL);
    device->allocation_count--;
    free(texture);
}

void wf_vk_textures_close(wf_vk_device *device) {
    for (uint32_t i = 0; i < WF_SAMPLER_COUNT && device->samplers[i]; i++) {
        device->vk.DestroySampler(device->handle, device->samplers[i], NULL);
    }
    if (device->texture_loader) {
        wf_vk_program_destroy((wf_device *)device, device->texture_loader);
    }
}

void wf_vk_change_layout(const wf_vk_device *device, const wf_command *command, bool before,
                         VkCommandBuffer buffer) {
    const wf_vk_texture *texture = (const wf_vk_texture *)command->load.to;
    bool stores = texture->storage_view;
    VkPipelineStageFlags sampling = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
    VkPipelineStageFlags loading = stores ? sampling : VK_PIPELINE_STAGE_TRANSFER_BIT;
    VkAccessFlags write = stores ? VK_ACCESS_SHADER_WRITE_BIT : VK_ACCESS_TRANSFER_WRITE_BIT;
    VkImageLayout writable =
        stores ? VK_IMAGE_LAYOUT_GENERAL : VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
    const VkImageMemoryBarrier change = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .srcAccessMask = before ? 0 : write,
        .dstAccessMask = before ? write : VK_ACCESS_SHADER_READ_BIT,
        .oldLayout = before ? VK_IMAGE_LAYOUT_UNDEFINED : writable,
        .newLayout = before ? writable : VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL,
        .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .image = texture->image,
        .subresourceRange = whole_image(command->load.desc),
    };
    device->vk.CmdPipelineBarrier(buffer, before ? sampling : loading, before ? loading : sampling,
                                  0, 0, NULL, 0, NULL, 1, &change);
}

void wf_vk_copy_to_texture(const wf_vk_device *device, const wf_command *command,
                           VkCommandBuffer buffer) {
    const wf_texture_desc *desc = command->load.desc;
    VkBufferImageCopy regions[WF_MAX_TEXTURE_LEVELS];
    for (uint32_t i = 0; i < desc->level_count; i++) {
        regions[i] = (VkBufferImageCopy){
            .bufferOffset = command->load.from.offset + desc->levels[i].offset,
            .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, i, 0, whole_image(desc).layerCount},
            .imageExtent = extent_of(desc, i),
        };
    }
    device->vk.CmdCopyBufferToImage(buffer, wf_vk_buffer(command->load.from.memory),
                                    ((const wf_vk_texture *)command->load.to)->image,
                                    VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, desc->level_count,
                                    regions);
}
