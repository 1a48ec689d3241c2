/* A texture is a mipmapped array, with a texture object for each sampler. */
#include "backends/cuda/cuda.h"

#include "base/format.h"

#include <stdlib.h>

typedef struct loader_block {
    uint64_t surface;
    uint32_t width, height, texel_size, unused;
} loader_block;

static const char loader_source[] =
    "struct block { unsigned long long surface; unsigned width, height, texel_size; };\n"
    "#define LOAD(T) if (b.texel_size == sizeof(T)) \\\n"
    "    surf2Dwrite(((const T *)image)[y * b.width + x], b.surface, x * sizeof(T), y);\n"
    "extern \"C\" __global__ void " WF_ENTRY_NAME "(const void *image, block b) {\n"
    "    unsigned x = blockIdx.x * blockDim.x + threadIdx.x;\n"
    "    unsigned y = blockIdx.y * blockDim.y + threadIdx.y;\n"
    "    if (x < b.width && y < b.height) {\n"
    "        LOAD(unsigned char) LOAD(unsigned short) LOAD(unsigned) LOAD(uint2) LOAD(uint4)\n"
    "    }\n"
    "}\n";

/* Returns false if it cannot be built. Threads that race each build one, and the first is kept. */
static bool has_loader(wf_cuhip_device *device) {
    const wf_bytes text = {.data = (char *)loader_source, .size = sizeof loader_source - 1};
    const wf_program_desc desc = {
        .code = {.language = WEFT_LANGUAGE_CUDA,
                 .text = &text,
                 .name = "loader",
                 .entry = WF_ENTRY_NAME},
        .info = &(weft_kernel_info){.group_size = {WF_LOADER_WIDTH, WF_LOADER_HEIGHT, 1}},
        .calling.block_size = sizeof(loader_block),
        .slot_count = 1,
    };
    wf_program *made = NULL, *none = NULL;
    if (!device->texture_loader &&
        wf_cuhip_program_create((wf_device *)device, &desc, NULL, NULL, &made) == WEFT_OK &&
        !atomic_compare_exchange_strong(&device->texture_loader, &none, made)) {
        wf_cuhip_program_destroy((wf_device *)device, made);
    }
    return device->texture_loader;
}

/* 0 for the packed formats, which CUDA lacks. */
static int channel_format(weft_format format) {
    switch (wf_format_of(format)->type) {
    case WEFT_TYPE_U8:
        return WF_CUDA_FORMAT_U8;
    case WEFT_TYPE_U16:
        return WF_CUDA_FORMAT_U16;
    case WEFT_TYPE_I8:
        return WF_CUDA_FORMAT_I8;
    case WEFT_TYPE_I16:
        return WF_CUDA_FORMAT_I16;
    case WEFT_TYPE_F16:
        return WF_CUDA_FORMAT_F16;
    case WEFT_TYPE_F32:
        return WF_CUDA_FORMAT_F32;
    default:
        return 0;
    }
}

static int create(const wf_texture_desc *desc, bool by_loader, wf_cuhip_texture *texture) {
    static const int addresses[] = {[WEFT_ADDRESS_CLAMP] = WF_CUDA_ADDRESS_CLAMP,
                                    [WEFT_ADDRESS_REPEAT] = WF_CUDA_ADDRESS_REPEAT,
                                    [WEFT_ADDRESS_MIRROR] = WF_CUDA_ADDRESS_MIRROR};
    const wf_format *format = wf_format_of(desc->format);
    bool cube = desc->shape == WF_TEXTURE_CUBE;
    const wf_cuda_array_desc array = {
        .width = desc->levels[0].width,
        .height = desc->levels[0].height,
        .depth = desc->shape == WF_TEXTURE_2D ? 0 : desc->levels[0].depth,
        .format = channel_format(desc->format),
        .channels = format->channels,
        .flags = by_loader                          ? WF_CUDA_ARRAY_SURFACE
                 : desc->shape == WF_TEXTURE_LAYERS ? WF_CUDA_ARRAY_LAYERED
                 : cube                             ? WF_CUDA_ARRAY_CUBE
                                                    : 0,
    };
    int result = wf_cuda.array_create(&texture->array, &array, desc->level_count);
    const wf_cuda_resource_desc resource = {.type = WF_CUDA_RESOURCE_MIPMAPPED,
                                            .array = texture->array};
    for (uint32_t i = 0; i < WF_SAMPLER_COUNT && result == 0; i++) {
        int address = addresses[cube ? WEFT_ADDRESS_CLAMP : WF_SAMPLER_ADDRESS(i)];
        const wf_cuda_sampler_desc sampler = {
            .address = {address, address, address},
            .filter = WF_SAMPLER_FILTER(i) == WEFT_FILTER_LINEAR ? WF_CUDA_FILTER_LINEAR : 0,
            .flags = WF_CUDA_TEXTURE_NORMALIZED | (cube ? WF_CUDA_TEXTURE_SEAMLESS : 0) |
                     (format->encoding == WF_ENCODING_SRGB ? WF_CUDA_TEXTURE_SRGB : 0),
            .max_level = (float)(desc->level_count - 1),
        };
        result = wf_cuda.texture_create(&texture->objects[i], &resource, &sampler, NULL);
    }
    if (by_loader && result == 0) {
        wf_cuda_resource_desc level = {.type = WF_CUDA_RESOURCE_ARRAY};
        result = wf_cuda.array_level(&level.array, texture->array, 0);
        result = result ? result : wf_cuda.surface_create(&texture->surface, &level);
    }
    return result;
}

weft_status wf_cuda_texture_create(wf_device *handle, const wf_texture_desc *desc,
                                   wf_texture **created) {
    wf_cuhip_device *device = (wf_cuhip_device *)handle;
    if (!wf_cuda.texture_create || !channel_format(desc->format)) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED, "CUDA has no texture of that format");
    }
    wf_cuhip_texture *texture = calloc(1, sizeof *texture);
    if (!texture) {
        return wf_out_of_memory();
    }
    bool by_loader = wf_suits_loader(desc) && has_loader(device);
    wf_entered entered = wf_cuhip_enter(device);
    int result = create(desc, by_loader, texture);
    wf_cuhip_leave(entered);
    if (result != 0) {
        wf_cuda_texture_destroy(handle, (wf_texture *)texture);
        return wf_cuhip_fail(device->vendor, result, "create a texture");
    }
    *created = (wf_texture *)texture;
    return WEFT_OK;
}

void wf_cuda_texture_destroy(wf_device *handle, wf_texture *destroyed) {
    wf_cuhip_texture *texture = (wf_cuhip_texture *)destroyed;
    wf_entered entered = wf_cuhip_enter((wf_cuhip_device *)handle);
    for (uint32_t i = 0; i < WF_SAMPLER_COUNT && texture->objects[i]; i++) {
        wf_cuda.texture_destroy(texture->objects[i]);
    }
    if (texture->surface) {
        wf_cuda.surface_destroy(texture->surface);
    }
    if (texture->array) {
        wf_cuda.array_destroy(texture->array);
    }
    wf_cuhip_leave(entered);
    free(texture);
}

weft_status wf_cuda_texture_load(const wf_cuhip_queue *queue, const wf_command *command) {
    const wf_texture_desc *desc = command->load.desc;
    const wf_cuhip_texture *texture = (const wf_cuhip_texture *)command->load.to;
    if (texture->surface) {
        const loader_block block = {texture->surface, desc->levels[0].width, desc->levels[0].height,
                                    (uint32_t)weft_format_size(desc->format), 0};
        wf_command launch = {.type = WF_DISPATCH,
                             .dispatch =
                                 wf_loader_dispatch(queue->device->texture_loader, command)};
        launch.dispatch.block = &block;
        return wf_cuhip_enqueue((wf_queue *)queue, &launch);
    }
    wf_entered entered = wf_cuhip_enter(queue->device);
    int result = 0;
    for (uint32_t i = 0; i < desc->level_count && result == 0; i++) {
        const wf_texture_level *level = &desc->levels[i];
        size_t row_size = level->width * weft_format_size(desc->format);
        wf_cuda_copy_node copy = {
            .from = {.type = WF_CUDA_MEMORY_UNIFIED,
                     .address = (char *)wf_range_start(&command->load.from) + level->offset,
                     .pitch = row_size,
                     .height = level->height},
            .to.type = WF_CUDA_MEMORY_ARRAY,
            .width = row_size,
            .height = level->height,
            .depth = level->depth,
        };
        result = wf_cuda.array_level(&copy.to.array, texture->array, i);
        result = result ? result : wf_cuda.copy_3d(&copy, queue->stream);
    }
    wf_cuhip_leave(entered);
    return wf_cuhip_check(queue->device->vendor, result, "copy to a texture");
}
