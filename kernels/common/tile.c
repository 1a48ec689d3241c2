/* Fits the table's tile for a product to what the device offers. */
#include "base/error.h"
#include "base/util.h"
#include "kernels/common/tiling.h"

#define PIECE_SIZE 16 /* bytes, by which the cooperative bodies pad each row of a stage */

/* Whether the device has the shape that weft/tile/cooperative.glsl uses with such subgroups. */
static bool has_matrix_unit(const weft_device *device, weft_type type, uint32_t lanes) {
    const bool in_parts = lanes == 8 || lanes == 16;
    const weft_matrix_shape *shapes = NULL;
    size_t count = weft_device_matrix_shapes(device, &shapes);
    bool bytes = type == WEFT_TYPE_I8;
    for (size_t n = 0; n < count; n++) {
        const weft_matrix_shape *shape = &shapes[n];
        if (shape->accelerated && shape->m == (in_parts ? 8 : 16) &&
            shape->n == (in_parts ? lanes : 16) && shape->k == (bytes ? 32 : 16) &&
            shape->factor == type && shape->sum == (bytes ? WEFT_TYPE_I32 : WEFT_TYPE_F32)) {
            return true;
        }
    }
    return false;
}

static uint32_t stage_size(const wf_product_tile *tile) {
    return (tile->m + tile->n) *
           (tile->depth_bytes + (tile->body == WEFT_TILE_MMA ? 0 : PIECE_SIZE));
}

/* The mma body needs all of its stages, so it makes them shallower, and then narrower. */
static void shrink_stages(wf_product_tile *tile, uint32_t shared_size) {
    if (tile->stages * stage_size(tile) > shared_size) {
        tile->depth_bytes = 64;
    }
    if (tile->stages * stage_size(tile) > shared_size) {
        tile->n = 128;
    }
}

weft_tile wf_choose_tile(const weft_device *device, const wf_tiling *tiling, weft_type type) {
    const weft_limits *limits = &weft_device_get_info(device)->limits;
    wf_product_tile tile = type == WEFT_TYPE_I8 ? tiling->int8 : tiling->half;
    uint32_t lanes = tiling->lanes;
    if (tile.body == WEFT_TILE_MMA) {
        shrink_stages(&tile, limits->max_shared_size);
    }
    if (tile.body != WEFT_TILE_WARPGROUP) {
        tile.stages = (uint32_t)wf_min(tile.stages, limits->max_shared_size / stage_size(&tile));
        bool fits = tile.stages >= (tile.body == WEFT_TILE_COOPERATIVE ? 1 : 2) &&
                    lanes * tile.warps_down * tile.warps_across <= limits->max_group_threads;
        if (!fits || !has_matrix_unit(device, type, lanes) || lanes < 8 || lanes > 64) {
            uint32_t stages = limits->max_shared_size >= 32 << 10 ? 2 : 1; /* of 16 KiB each */
            tile = (wf_product_tile){WEFT_TILE_PLAIN, 64, 64, .depth_bytes = 128, .stages = stages};
            lanes = 32;
        }
    }
    return (weft_tile){
        .body = tile.body,
        .m = tile.m,
        .n = tile.n,
        .k = tile.depth_bytes / (uint32_t)weft_type_size(type),
        .stages = tile.stages,
        .lanes = lanes,
        .warps_down = tile.warps_down,
        .warps_across = tile.warps_across,
    };
}

weft_status weft_tile_choose(const weft_device *device, weft_type type, weft_tile *tile) {
    if (!device || !tile) {
        return wf_fail(WEFT_ERROR_INVALID, "weft_tile_choose needs a device and a tile");
    }
    if (type != WEFT_TYPE_F16 && type != WEFT_TYPE_BF16 && type != WEFT_TYPE_I8) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED, "tiles hold f16, bf16 or i8");
    }
    const wf_tiling tiling = wf_choose_tiling(weft_device_get_info(device));
    *tile = wf_choose_tile(device, &tiling, type);
    return WEFT_OK;
}
