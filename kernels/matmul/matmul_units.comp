#version 450
// A matrix product on matrix units. The factors' lines start on and end at multiples of 16 bytes.
// With TILE_SERIES the groups are persistent: those along the grid's x loop over the batch's tiles.
#define TILE_A_BY_ROWS A_ALONG_K
#define TILE_B_BY_ROWS (1 - B_ALONG_K)
#include <weft/tile.glsl>

#ifdef TILE_PAIRS
#define CLUSTER_SIZE 2 // its groups take tiles one above the other, and so share their tile of b
#else
#define CLUSTER_SIZE 1
#endif

uvec3 fetched, finished_tile; // the first row and column of a tile, and its matrix
#define MATRIX finished_tile.z
#include "common/common.glsl"
#include "product.glsl"

layout(binding = 0) readonly buffer A { uvec4 a[]; };
layout(binding = 1) readonly buffer B { uvec4 b[]; };

uint piece_at(uint batch_pitch, uint pitch, bool along_k, uint index, uint depth) {
    return fetched.z * (batch_pitch / TILE_PIECE) +
           (along_k ? index : depth) * (pitch / TILE_PIECE) + (along_k ? depth : index) / TILE_PIECE;
}

uvec4 tile_fetch_a(const uint row, const uint step) {
    uint index = fetched.x + row, depth = DEPTH_START + step, end = DEPTH_END;
    uint at = piece_at(a_batch_pitch, a_pitch, A_ALONG_K != 0, index, depth);
    bool inside = all(lessThan(uvec2(index, depth), uvec2(m, end)));
    return inside ? a[at] : uvec4(0);
}

uvec4 tile_fetch_b(const uint step, const uint column) {
    uint index = fetched.y + column, depth = DEPTH_START + step, end = DEPTH_END;
    uint at = piece_at(b_batch_pitch, b_pitch, B_ALONG_K != 0, index, depth);
    bool inside = all(lessThan(uvec2(index, depth), uvec2(n, end)));
    return inside ? b[at] : uvec4(0);
}

#ifdef TILE_BOXES
// A slice holds whole stages, so no tensor copy reaches into the next.
#define BOX(F, index, extent, along_k, multicast)                                                \
    tile_copy_box(factor, signal, F[0],                                                            \
                  along_k != 0 ? uvec4(k, extent, F##_pitch, F##_batch_pitch)                      \
                               : uvec4(extent, k, F##_pitch, F##_batch_pitch),                     \
                  along_k != 0 ? uvec3(DEPTH_START + step, index, fetched.z)                       \
                               : uvec3(index, DEPTH_START + step, fetched.z),                      \
                  multicast)

bool tile_box_a(const uvec4 factor, const uint signal, const uint step) {
    return BOX(a, fetched.x, m, A_ALONG_K, false);
}

bool tile_box_b(const uvec4 factor, const uint signal, const uint step) {
    return BOX(b, fetched.y, n, B_ALONG_K, CLUSTER_SIZE > 1);
}
#endif

void tile_output(const uint row, const uint column, const TILE_SUM4 sums) {
    store4(finished_tile.x + row, finished_tile.y + column, sums);
}

#ifdef TILE_SERIES

#define CLUSTER_TILES (((m + CLUSTER_SIZE * TILE_M - 1) / (CLUSTER_SIZE * TILE_M)) * ((n + TILE_N - 1) / TILE_N))

uvec3 own_tile(uint tile) {
    uint index = (gl_WorkGroupID.x + tile * gl_NumWorkGroups.x) / CLUSTER_SIZE;
    uvec2 origin = tile_origin(index % CLUSTER_TILES, CLUSTER_SIZE * TILE_M, TILE_N);
    return uvec3(origin.x + gl_WorkGroupID.x % CLUSTER_SIZE * TILE_M, origin.y, index / CLUSTER_TILES);
}

void tile_aim_fetch(const uint tile) {
    fetched = own_tile(tile);
}

void tile_aim_output(const uint tile) {
    finished_tile = own_tile(tile);
}

void main() {
    tile_products((batch * CLUSTER_TILES * CLUSTER_SIZE - gl_WorkGroupID.x - 1) / gl_NumWorkGroups.x + 1,
                  DEPTH_END - DEPTH_START);
}

#else

void main() {
    fetched = finished_tile = uvec3(tile_origin(gl_WorkGroupID.x, TILE_M, TILE_N), gl_WorkGroupID.z);
    tile_product(DEPTH_END - DEPTH_START);
}

#endif
