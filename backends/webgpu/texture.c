#include "backends/webgpu/texture.h"

#include "backends/webgpu/batch.h"
#include "backends/webgpu/buffer.h"
#include "backends/webgpu/dispatch.h"
#include "backends/webgpu/error.h"
#include "backends/webgpu/program.h"
#include "base/format.h"
#include "base/util.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROW_ALIGNMENT = 256, MAX_GROUPS = 65535 };

/* The formats of one, two and four channels of a type. */
#define FAMILY(ours, theirs)                                                                       \
    [WEFT_FORMAT_R##ours] = WGPUTextureFormat_R##theirs,                                           \
    [WEFT_FORMAT_RG##ours] = WGPUTextureFormat_RG##theirs,                                         \
    [WEFT_FORMAT_RGBA##ours] = WGPUTextureFormat_RGBA##theirs

static const WGPUTextureFormat formats[] = {
    FAMILY(8, 8Unorm),
    FAMILY(8_SNORM, 8Snorm),
    FAMILY(16F, 16Float),
    FAMILY(32F, 32Float),
    [WEFT_FORMAT_RGBA8_SRGB] = WGPUTextureFormat_RGBA8UnormSrgb,
    [WEFT_FORMAT_RGB10A2] = WGPUTextureFormat_RGB10A2Unorm,
    [WEFT_FORMAT_RG11B10F] = WGPUTextureFormat_RG11B10Ufloat,
};

/* How a level's rows lie in the image and in the padded buffer, in bytes. */
typedef struct level_rows {
    uint32_t start, size, padded_size, count;
} level_rows;

/* Each group copies 256 bytes of some rows. What it reads past a row's end lands in the padding. */
static const char padding_source[] =
    "struct Rows { start: u32, size: u32, padded_size: u32, count: u32 }\n"
    "@group(0) @binding(0) var<storage, read_write> padded: array<u32>;\n"
    "@group(0) @binding(1) var<storage> image: array<u32>;\n"
    "@group(0) @binding(2) var<uniform> rows: Rows;\n"
    "@compute @workgroup_size(64)\n"
    "fn " WF_ENTRY_NAME "(@builtin(global_invocation_id) id: vec3u,\n"
    "                     @builtin(num_workgroups) groups: vec3u) {\n"
    "    let last = arrayLength(&image) - 1;\n"
    "    for (var row = id.y; row < rows.count; row += groups.y) {\n"
    "        let at = rows.start + row * rows.size + 4 * id.x;\n"
    "        let shift = 8 * (at % 4);\n"
    "        let high = image[min(at / 4 + 1, last)] << (31 - shift);\n"
    "        padded[row * (rows.padded_size / 4) + id.x] =\n"
    "            (image[min(at / 4, last)] >> shift) | (high << 1);\n"
    "    }\n"
    "}\n";

static level_rows rows_of(const wf_texture_desc *desc, uint32_t index) {
    const wf_texture_level *level = &desc->levels[index];
    uint32_t size = level->width * (uint32_t)weft_format_size(desc->format);
    return (level_rows){(uint32_t)level->offset, size, (uint32_t)wf_round_up(size, ROW_ALIGNMENT),
                        level->height * level->depth};
}

/* The room that a level needs in the padded buffer, which is none if its rows are aligned. */
static uint64_t padded_room(level_rows rows) {
    return rows.size == rows.padded_size ? 0 : (uint64_t)rows.padded_size * rows.count;
}

static weft_status build(wf_wg_device *device, const char *source, wf_wg_program shape,
                         wf_wg_program **built) {
    const wf_bytes text = {.data = (char *)source, .size = strlen(source)};
    const wf_code code = {
        .language = WEFT_LANGUAGE_WGSL, .text = &text, .name = "texture", .entry = WF_ENTRY_NAME};
    return wf_wg_program_build(device, &code, shape, built);
}

/* Returns null for a format that kernels cannot store, or if the kernel cannot be built. */
static wf_wg_program *find_loader(wf_wg_device *device, weft_format format) {
    static const struct {
        weft_format format;
        const char *name, *type, *value;
    } loaders[WF_WG_LOADERS] = {
        {WEFT_FORMAT_RGBA8, "rgba8unorm", "u32", "unpack4x8unorm(texel)"},
        {WEFT_FORMAT_RGBA16F, "rgba16float", "vec2u",
         "vec4f(unpack2x16float(texel.x), unpack2x16float(texel.y))"},
        {WEFT_FORMAT_R32F, "r32float", "f32", "vec4f(texel)"},
        {WEFT_FORMAT_RGBA32F, "rgba32float", "vec4f", "texel"},
    };
    size_t i = 0;
    while (i < WF_WG_LOADERS && loaders[i].format != format) {
        i++;
    }
    if (i < WF_WG_LOADERS && !device->loaders[i]) {
        char text[1024];
        snprintf(text, sizeof text,
                 "@group(0) @binding(0) var<storage> texels: array<%s>;\n"
                 "@group(0) @binding(%d) var image: texture_storage_2d<%s, write>;\n"
                 "@compute @workgroup_size(%d, %d)\n"
                 "fn " WF_ENTRY_NAME "(@builtin(global_invocation_id) at: vec3u) {\n"
                 "    let extent = textureDimensions(image);\n"
                 "    if all(at.xy < extent) {\n"
                 "        let texel = texels[at.y * extent.x + at.x];\n"
                 "        textureStore(image, at.xy, %s);\n"
                 "    }\n"
                 "}\n",
                 loaders[i].type, WF_FIRST_TEXTURE_BINDING, loaders[i].name, WF_LOADER_WIDTH,
                 WF_LOADER_HEIGHT, loaders[i].value);
        const wf_wg_program shape = {.slot_count = 1, .read_only = 1, .stored = formats[format]};
        build(device, text, shape, &device->loaders[i]);
    }
    return i < WF_WG_LOADERS ? device->loaders[i] : NULL;
}

static weft_status create_tools(wf_wg_device *device) {
    static const WGPUAddressMode addresses[] = {[WEFT_ADDRESS_CLAMP] = WGPUAddressMode_ClampToEdge,
                                                [WEFT_ADDRESS_REPEAT] = WGPUAddressMode_Repeat,
                                                [WEFT_ADDRESS_MIRROR] =
                                                    WGPUAddressMode_MirrorRepeat};
    const wf_wg_program shape = {.slot_count = 2, .read_only = 2, .spilled = true};
    WF_TRY(build(device, padding_source, shape, &device->padding_kernel));
    for (uint32_t i = 0; i < WF_SAMPLER_COUNT; i++) {
        WGPUFilterMode filter = WF_SAMPLER_FILTER(i) == WEFT_FILTER_LINEAR ? WGPUFilterMode_Linear
                                                                           : WGPUFilterMode_Nearest;
        const WGPUSamplerDescriptor sampler = {
            .addressModeU = addresses[WF_SAMPLER_ADDRESS(i)],
            .addressModeV = addresses[WF_SAMPLER_ADDRESS(i)],
            .addressModeW = addresses[WF_SAMPLER_ADDRESS(i)],
            .magFilter = filter,
            .minFilter = filter,
            .mipmapFilter = WGPUMipmapFilterMode_Nearest,
            .lodMaxClamp = WF_MAX_TEXTURE_LEVELS,
            .maxAnisotropy = 1,
        };
        device->samplers[i] = wf_wg.DeviceCreateSampler(device->handle, &sampler);
    }
    return wf_wg_check(device);
}

void wf_wg_release_texture_tools(wf_wg_device *device) {
    for (size_t i = 0; i < WF_WG_LOADERS; i++) {
        if (device->loaders[i]) {
            wf_wg_program_destroy((wf_device *)device, (wf_program *)device->loaders[i]);
        }
    }
    if (device->padding_kernel) {
        wf_wg_program_destroy((wf_device *)device, (wf_program *)device->padding_kernel);
        for (uint32_t i = 0; i < WF_SAMPLER_COUNT; i++) {
            wf_wg.SamplerRelease(device->samplers[i]);
        }
    }
}

static weft_status create(wf_wg_device *device, const wf_texture_desc *desc,
                          wf_wg_texture *texture) {
    texture->loader = wf_suits_loader(desc) ? find_loader(device, desc->format) : NULL;
    uint64_t room = 0;
    for (uint32_t i = 0; !texture->loader && i < desc->level_count; i++) {
        room = wf_max(room, padded_room(rows_of(desc, i)));
    }
    if (!formats[desc->format] || room > device->max_binding_size ||
        (wf_format_of(desc->format)->type == WEFT_TYPE_F32 &&
         !wf_wg.DeviceHasFeature(device->handle, WGPUFeatureName_Float32Filterable))) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED, "the device has no such texture");
    }
    WF_TRY(device->padding_kernel ? WEFT_OK : create_tools(device));
    const WGPUTextureDescriptor wanted = {
        .usage = WGPUTextureUsage_TextureBinding |
                 (texture->loader ? WGPUTextureUsage_StorageBinding : WGPUTextureUsage_CopyDst),
        .dimension =
            desc->shape == WF_TEXTURE_3D ? WGPUTextureDimension_3D : WGPUTextureDimension_2D,
        .size = {desc->levels[0].width, desc->levels[0].height, desc->levels[0].depth},
        .format = formats[desc->format],
        .mipLevelCount = desc->level_count,
        .sampleCount = 1,
    };
    const WGPUTextureViewDescriptor view = {
        .dimension = wf_wg_view_dimension(desc->shape),
        .mipLevelCount = WGPU_MIP_LEVEL_COUNT_UNDEFINED,
        .arrayLayerCount = WGPU_ARRAY_LAYER_COUNT_UNDEFINED,
        .aspect = WGPUTextureAspect_All,
    };
    wf_wg_catch(device);
    texture->handle = wf_wg.DeviceCreateTexture(device->handle, &wanted);
    texture->view = wf_wg.TextureCreateView(texture->handle, &view);
    WF_TRY(wf_wg_caught(device, WEFT_ERROR_UNSUPPORTED));
    return room ? wf_wg_create_buffer(device, WF_WG_USAGE, room, &texture->padded) : WEFT_OK;
}

weft_status wf_wg_texture_create(wf_device *handle, const wf_texture_desc *desc,
                                 wf_texture **created) {
    wf_wg_device *device = (wf_wg_device *)handle;
    wf_wg_texture *texture = calloc(1, sizeof *texture);
    if (!texture) {
        return wf_out_of_memory();
    }
    pthread_mutex_lock(&device->lock);
    weft_status status = create(device, desc, texture);
    pthread_mutex_unlock(&device->lock);
    if (status != WEFT_OK) {
        wf_wg_texture_destroy(handle, (wf_texture *)texture);
        return status;
    }
    *created = (wf_texture *)texture;
    return WEFT_OK;
}

void wf_wg_texture_destroy(wf_device *handle, wf_texture *destroyed) {
    wf_wg_device *device = (wf_wg_device *)handle;
    wf_wg_texture *texture = (wf_wg_texture *)destroyed;
    pthread_mutex_lock(&device->lock);
    if (texture->handle) {
        wf_wg_forget_groups(device);
        wf_wg.TextureViewRelease(texture->view);
        wf_wg.TextureRelease(texture->handle);
    }
    if (texture->padded) {
        wf_wg.BufferRelease(texture->padded);
    }
    pthread_mutex_unlock(&device->lock);
    free(texture);
}

static weft_status pad(wf_wg_device *device, WGPUBuffer to, const wf_range *from, level_rows rows) {
    const wf_range slots[] = {*WF_WG_RANGE(to, 0, padded_room(rows)), *from};
    const wf_dispatch dispatch = {
        .program = (wf_program *)device->padding_kernel,
        .groups = {rows.padded_size / ROW_ALIGNMENT, (uint32_t)wf_min(rows.count, MAX_GROUPS), 1},
        .slots = slots,
        .slot_count = WF_COUNT(slots),
        .block = &rows,
        .block_size = sizeof rows,
    };
    return wf_wg_dispatch(device, &dispatch);
}

weft_status wf_wg_texture_load(wf_wg_device *device, const wf_command *command) {
    const wf_wg_texture *texture = (const wf_wg_texture *)command->load.to;
    const wf_texture_desc *desc = command->load.desc;
    if (texture->loader) {
        const wf_dispatch dispatch = wf_loader_dispatch((wf_program *)texture->loader, command);
        return wf_wg_dispatch(device, &dispatch);
    }
    const wf_range *image = &command->load.from;
    for (uint32_t i = 0; i < desc->level_count; i++) {
        const wf_texture_level *level = &desc->levels[i];
        level_rows rows = rows_of(desc, i);
        bool pads = padded_room(rows) != 0;
        WF_TRY(pads ? pad(device, texture->padded, image, rows) : WEFT_OK);
        const WGPUTexelCopyBufferInfo from = {
            .layout = {pads ? 0 : image->offset + rows.start, rows.padded_size, level->height},
            .buffer = pads ? texture->padded : wf_wg_buffer(image->memory),
        };
        const WGPUTexelCopyTextureInfo to = {
            .texture = texture->handle, .mipLevel = i, .aspect = WGPUTextureAspect_All};
        wf_wg.CommandEncoderCopyBufferToTexture(
            wf_wg_encoder(device), &from, &to,
            &(WGPUExtent3D){level->width, level->height, level->depth});
    }
    return WEFT_OK;
}
