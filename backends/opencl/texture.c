/* Textures, as read-only images. OpenCL's own have no mip levels and no cubes. */
#include "backends/opencl/opencl.h"

#include "base/format.h"

#include <stdlib.h>

/* The type is 0 for the packed formats. */
static cl_image_format image_format(weft_format format) {
    static const cl_channel_order orders[] = {[1] = CL_R, [2] = CL_RG, [4] = CL_RGBA};
    static const cl_channel_type types[] = {
        [WEFT_TYPE_U8] = CL_UNORM_INT8,
        [WEFT_TYPE_U16] = CL_UNORM_INT16,
        [WEFT_TYPE_I8] = CL_SNORM_INT8,
        [WEFT_TYPE_I16] = CL_SNORM_INT16,
        [WEFT_TYPE_F16] = CL_HALF_FLOAT,
        [WEFT_TYPE_F32] = CL_FLOAT,
        [WEFT_TYPE_U32] = 0,
    };
    const wf_format *of = wf_format_of(format);
    return (cl_image_format){of->encoding == WF_ENCODING_SRGB ? CL_sRGBA : orders[of->channels],
                             types[of->type]};
}

/* NVIDIA's driver creates an image that is too large without complaint. */
static bool fits(cl_device_id id, const wf_texture_desc *desc) {
    const wf_texture_level *level = desc->levels;
    bool volume = desc->shape == WF_TEXTURE_3D;
    return wf_cl.CreateImage && wf_cl_query(id, CL_DEVICE_IMAGE_SUPPORT) &&
           level->width <= wf_cl_query(id, volume ? CL_DEVICE_IMAGE3D_MAX_WIDTH
                                                  : CL_DEVICE_IMAGE2D_MAX_WIDTH) &&
           level->height <= wf_cl_query(id, volume ? CL_DEVICE_IMAGE3D_MAX_HEIGHT
                                                   : CL_DEVICE_IMAGE2D_MAX_HEIGHT) &&
           level->depth <= wf_cl_query(id, volume ? CL_DEVICE_IMAGE3D_MAX_DEPTH
                                                  : CL_DEVICE_IMAGE_MAX_ARRAY_SIZE);
}

/* The device is locked. */
static weft_status create(wf_cl_device *device, const wf_texture_desc *desc,
                          wf_cl_allocation *texture) {
    static const cl_mem_object_type types[] = {[WF_TEXTURE_2D] = CL_MEM_OBJECT_IMAGE2D,
                                               [WF_TEXTURE_LAYERS] = CL_MEM_OBJECT_IMAGE2D_ARRAY,
                                               [WF_TEXTURE_3D] = CL_MEM_OBJECT_IMAGE3D};
    /* A CPU has no texture units, and PoCL 3.1 samples r16f and mirrored layers wrongly. */
    if (wf_cl_is_cpu(device->id) || desc->level_count > 1 || desc->shape == WF_TEXTURE_CUBE) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED, "OpenCL has no such image");
    }
    const wf_texture_level *level = desc->levels;
    const cl_image_format format = image_format(desc->format);
    const cl_image_desc image = {.image_type = types[desc->shape],
                                 .image_width = level->width,
                                 .image_height = level->height,
                                 .image_depth = level->depth,
                                 .image_array_size = level->depth};
    uint64_t size = weft_format_size(desc->format) * level->width * level->height * level->depth;
    if (!format.image_channel_data_type || !fits(device->id, desc) ||
        size > device->memory_size - device->allocated) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED, "the device has no such image");
    }
    device->allocated += texture->size = size;
    cl_int result = CL_SUCCESS;
    texture->buffer =
        wf_cl.CreateImage(device->context, CL_MEM_READ_ONLY, &format, &image, NULL, &result);
    WF_TRY(wf_cl_check(result, "clCreateImage"));
    /* Drivers allocate at the first use, and a lack of memory must show now. */
    WF_TRY(WF_CL(EnqueueMigrateMemObjects, device->allocation_queue, 1, &texture->buffer,
                 CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 0, NULL, NULL));
    return WF_CL(Finish, device->allocation_queue);
}

weft_status wf_cl_texture_create(wf_device *handle, const wf_texture_desc *desc,
                                 wf_texture **created) {
    wf_cl_device *device = (wf_cl_device *)handle;
    wf_cl_allocation *texture = calloc(1, sizeof *texture);
    if (!texture) {
        return wf_out_of_memory();
    }
    pthread_mutex_lock(&device->lock);
    weft_status status = create(device, desc, texture);
    pthread_mutex_unlock(&device->lock);
    if (status != WEFT_OK) {
        wf_cl_texture_destroy(handle, (wf_texture *)texture);
        return status;
    }
    *created = (wf_texture *)texture;
    return WEFT_OK;
}

void wf_cl_texture_destroy(wf_device *handle, wf_texture *destroyed) {
    wf_cl_memory_free(handle, &(wf_memory){.allocation = (wf_allocation *)destroyed});
}

weft_status wf_cl_texture_load(cl_command_queue queue, const wf_command *command) {
    const wf_texture_level *level = command->load.desc->levels;
    const size_t origin[3] = {0}, region[] = {level->width, level->height, level->depth};
    return WF_CL(EnqueueCopyBufferToImage, queue, wf_cl_allocation_of(&command->load.from)->buffer,
                 ((const wf_cl_allocation *)command->load.to)->buffer, command->load.from.offset,
                 origin, region, 0, NULL, NULL);
}
