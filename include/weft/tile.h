/* The host's side of weft/tile.glsl, with which kernels multiply on matrix units. */
#ifndef WEFT_TILE_H
#define WEFT_TILE_H

#include <weft/weft.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Every body gives the same results, up to rounding, wherever its features are. */
typedef enum weft_tile_body {
    WEFT_TILE_PLAIN,             /* needs no features, and is slow */
    WEFT_TILE_COOPERATIVE,       /* cooperative matrices of 16 by 16 */
    WEFT_TILE_COOPERATIVE_ASYNC, /* the same, arranged for copies in the background */
    WEFT_TILE_WARPGROUP,         /* the plain body, arranged for Hopper's instructions */
    WEFT_TILE_MMA,               /* subgroups of 32, arranged for mma.sync and cp.async */
} weft_tile_body;

/* Each member is the value for a macro: TILE_BODY, TILE_M, TILE_N, TILE_K, TILE_STAGES, TILE_LANES,
 * TILE_WARPS_DOWN and TILE_WARPS_ACROSS. With the cooperative bodies and WEFT_TILE_MMA, `lanes`
 * must also be the kernel's subgroup size. */
typedef struct weft_tile {
    weft_tile_body body;
    uint32_t m, n, k;
    uint32_t stages;
    uint32_t lanes;
    uint32_t warps_down, warps_across; /* 0 leaves the choice to weft/tile.glsl */
    uint32_t reserved[8];
} weft_tile;

/* The settings for large products of f16, bf16 or i8 on a device. Halving m or n, down to 64, suits
 * smaller ones. */
WEFT_API weft_status weft_tile_choose(const weft_device *device, weft_type type, weft_tile *tile);

#ifdef __cplusplus
}
#endif

#endif
