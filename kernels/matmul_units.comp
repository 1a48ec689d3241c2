#version 450
// A matrix product on matrix units. The factors' lines start on and end at multiples of 16 bytes.
#include <weft/tile.glsl>

#include "common.glsl"
#include "product.glsl"

layout(binding = 0) readonly buffer A { uvec4 a[]; };
layout(binding = 1) readonly buffer B { uvec4 b[]; };

uvec2 origin;

uint piece_at(uint batch_pitch, uint pitch, bool along_k, uint index, uint depth) {
    return MATRIX * (batch_pitch / TILE_PIECE) +
           (along_k ? index : depth) * (pitch / TILE_PIECE) + (along_k ? depth : index) / TILE_PIECE;
}

uvec4 tile_fetch_a(const uint row, const uint step) {
    uint index = origin.x + row, depth = DEPTH_START + step, end = DEPTH_END;
    uint at = piece_at(a_batch_pitch, a_pitch, A_ALONG_K != 0, index, depth);
    bool inside = all(lessThan(uvec2(index, depth), uvec2(m, end)));
    return inside ? a[at] : uvec4(0);
}

uvec4 tile_fetch_b(const uint step, const uint column) {
    uint index = origin.y + column, depth = DEPTH_START + step, end = DEPTH_END;
    uint at = piece_at(b_batch_pitch, b_pitch, B_ALONG_K != 0, index, depth);
    bool inside = all(lessThan(uvec2(index, depth), uvec2(n, end)));
    return inside ? b[at] : uvec4(0);
}

void tile_output(const uint row, const uint column, const TILE_SUM4 sums) {
    store4(origin.x + row, origin.y + column, sums);
}

void main() {
    origin = tile_origin(TILE_M, TILE_N);
    tile_product(DEPTH_END - DEPTH_START);
}
