// d = a b through weft/tile.glsl. Every matrix is dense, with sides that are multiples of 16.
// variant: TILE_F16
// variant: TILE_F16 TILE_BODY=2 TILE_K=32 TILE_A_BY_ROWS=0
// variant: TILE_I8 TILE_BODY=3 TILE_STAGES=3 TILE_B_BY_ROWS=0
#version 450
#extension GL_GOOGLE_include_directive : require
#include <weft/tile.glsl>

layout(binding = 0) readonly buffer A { uvec4 a[]; };
layout(binding = 1) readonly buffer B { uvec4 b[]; };
layout(binding = 2) writeonly buffer D { TILE_SUM4 d[]; };
layout(push_constant) uniform Sizes { uint rows, columns, depth; };

uvec4 tile_fetch_a(const uint row, const uint k) {
    uint i = gl_WorkGroupID.y * TILE_M + row;
    uint at = TILE_A_BY_ROWS != 0 ? i * depth + k : k * rows + i;
    return i < rows && k < depth ? a[at / TILE_PIECE] : uvec4(0);
}

uvec4 tile_fetch_b(const uint k, const uint column) {
    uint j = gl_WorkGroupID.x * TILE_N + column;
    uint at = TILE_B_BY_ROWS != 0 ? k * columns + j : j * depth + k;
    return j < columns && k < depth ? b[at / TILE_PIECE] : uvec4(0);
}

void tile_output(const uint row, const uint column, const TILE_SUM4 sums) {
    uint i = gl_WorkGroupID.y * TILE_M + row, j = gl_WorkGroupID.x * TILE_N + column;
    if (i < rows && j < columns) {
        d[(i * columns + j) / 4] = sums;
    }
}

void main() {
    tile_product(depth);
}
