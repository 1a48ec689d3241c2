#include <weft/tile.h>

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

#define KIB 1024U
#define NVIDIA 0x10de

static bool has_matrix_unit(const weft_device *device, weft_type type) {
    const weft_matrix_shape *shapes = NULL;
    size_t count = weft_device_matrix_shapes(device, &shapes);
    bool bytes = type == WEFT_TYPE_I8;
    for (size_t n = 0; n < count; n++) {
        const weft_matrix_shape *shape = &shapes[n];
        if (shape->accelerated && shape->m == 16 && shape->n == 16 &&
            shape->k == (bytes ? 32 : 16) && shape->factor == type &&
            shape->sum == (bytes ? WEFT_TYPE_I32 : WEFT_TYPE_F32)) {
            return true;
        }
    }
    return false;
}

/* NVIDIA's compute capability, where Weft's translator writes the code; else 0. */
static unsigned long translated_sm(const weft_device_info *info) {
    bool translated = strcmp(info->backend, "cuda") == 0 || strcmp(info->backend, "opencl") == 0;
    return translated && strncmp(info->architecture, "sm_", 3) == 0
               ? strtoul(info->architecture + 3, NULL, 10)
               : 0;
}

weft_status weft_tile_choose(const weft_device *device, weft_type type, weft_tile *tile) {
    if (!device || !tile) {
        return wf_fail(WEFT_ERROR_INVALID, "weft_tile_choose needs a device and a tile");
    }
    if (type != WEFT_TYPE_F16 && type != WEFT_TYPE_BF16 && type != WEFT_TYPE_I8) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED, "tiles hold f16, bf16 or i8");
    }
    const weft_device_info *info = weft_device_get_info(device);
    uint32_t lanes = info->limits.subgroup_size, room = info->limits.max_shared_size;
    uint32_t line = 128 / (uint32_t)weft_type_size(type); /* elements in 128 bytes */
    unsigned long sm = translated_sm(info);
    if (sm == 90 && strcmp(info->backend, "cuda") == 0) {
        *tile = (weft_tile){WEFT_TILE_WARPGROUP, 128, 256, line, 4, 32, {0}};
    } else if (has_matrix_unit(device, type) && lanes >= 32 && lanes <= 64 && room >= 40 * KIB) {
        weft_tile_body body = sm >= 80 ? WEFT_TILE_COOPERATIVE_ASYNC : WEFT_TILE_COOPERATIVE;
        uint32_t stages = sm < 80 ? 1 : room >= 80 * KIB ? 4 : 2;
        /* NVIDIA's Vulkan driver finds registers for a stage of whole cache lines. */
        bool deep = info->vendor_id == NVIDIA && strcmp(info->backend, "vulkan") == 0;
        *tile = (weft_tile){body, 128, 128, deep ? line : line / 2, stages, lanes, {0}};
    } else {
        *tile = (weft_tile){WEFT_TILE_PLAIN, 64, 64, line, 2, 32, {0}};
    }
    return WEFT_OK;
}
