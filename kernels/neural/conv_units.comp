#version 450
// A convolution on any matrix units, with a group for each tile.
#define TILE_B_BY_ROWS 0
#include <weft/tile.glsl>

#define PATCH_LINES 0
#include "product.glsl"

#define ROW_STEP (TILE_THREADS / (TILE_K / TILE_PIECE))
#define OWN_ROWS ((TILE_M + ROW_STEP - 1) / ROW_STEP)
#define OWN_ROW(n) (gl_LocalInvocationID.x / (TILE_K / TILE_PIECE) + (n) * ROW_STEP)
#include "gather.glsl"

// Once the copies are unrolled, the first argument of gather() is a constant.
uvec4 tile_fetch_a(const uint row, const uint k) {
    return gather((row - OWN_ROW(0)) / ROW_STEP, source_of(DEPTH_START + k));
}

uvec4 tile_fetch_b(const uint k, const uint column) {
    return fetch_weights(tile_origin(gl_WorkGroupID.x), column, DEPTH_START + k);
}

void main() {
    const uvec3 tile = tile_origin(gl_WorkGroupID.x);
    aim_gather(tile);
    TILE_SUMS(sums, TILE_COLUMNS);
    tile_held_product(sums, DEPTH_END - DEPTH_START);
    barrier();
    finish_tile(tile, sums);
}
