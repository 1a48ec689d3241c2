// d = a b through weft/tile.glsl. Every matrix is dense, with sides that are multiples of 16. With
// TILE_SERIES, a group makes a whole column of tiles.
// variant: TILE_F16
// variant: TILE_F16 TILE_BODY=2 TILE_K=32 TILE_A_BY_ROWS=0
// variant: TILE_F16 TILE_BODY=4 TILE_K=32 TILE_STAGES=3
// variant: TILE_I8 TILE_BODY=3 TILE_STAGES=3 TILE_B_BY_ROWS=0 TILE_SERIES TILE_BOXES TILE_PAIRS
#version 450
#extension GL_GOOGLE_include_directive : require
#include <weft/tile.glsl>

layout(binding = 0) readonly buffer A { uvec4 a[]; };
layout(binding = 1) readonly buffer B { uvec4 b[]; };
layout(binding = 2) writeonly buffer D { TILE_SUM4 d[]; };
layout(push_constant) uniform Sizes { uint rows, columns, depth; };

#define FIRST_COLUMN (gl_WorkGroupID.x * TILE_N)
uint fetched_row, output_row;

uvec4 tile_fetch_a(const uint row, const uint k) {
    uint i = fetched_row + row;
    uint at = TILE_A_BY_ROWS != 0 ? i * depth + k : k * rows + i;
    return i < rows && k < depth ? a[at / TILE_PIECE] : uvec4(0);
}

uvec4 tile_fetch_b(const uint k, const uint column) {
    uint j = FIRST_COLUMN + column;
    uint at = TILE_B_BY_ROWS != 0 ? k * columns + j : j * depth + k;
    return j < columns && k < depth ? b[at / TILE_PIECE] : uvec4(0);
}

#ifdef TILE_BOXES
// There is one matrix, so any pitch will do for the batch. The groups of a cluster share rows.
bool tile_box_a(const uvec4 to, const uint mbarrier, const uint k) {
    return TILE_A_BY_ROWS != 0
        ? tile_copy_box(to, mbarrier, a[0], uvec4(depth, rows, depth, depth), uvec3(k, fetched_row, 0), true)
        : tile_copy_box(to, mbarrier, a[0], uvec4(rows, depth, rows, rows), uvec3(fetched_row, k, 0), true);
}

bool tile_box_b(const uvec4 to, const uint mbarrier, const uint k) {
    return TILE_B_BY_ROWS != 0
        ? tile_copy_box(to, mbarrier, b[0], uvec4(columns, depth, columns, columns), uvec3(FIRST_COLUMN, k, 0))
        : tile_copy_box(to, mbarrier, b[0], uvec4(depth, columns, depth, depth), uvec3(k, FIRST_COLUMN, 0));
}
#endif

void tile_output(const uint row, const uint column, const TILE_SUM4 sums) {
    uint i = output_row + row, j = FIRST_COLUMN + column;
    if (i < rows && j < columns) {
        d[(i * columns + j) / 4] = sums;
    }
}

#ifdef TILE_SERIES
void tile_aim_fetch(const uint tile) {
    fetched_row = tile * TILE_M;
}

void tile_aim_output(const uint tile) {
    output_row = tile * TILE_M;
}
#endif

void main() {
#ifdef TILE_SERIES
    tile_products((rows + TILE_M - 1) / TILE_M, depth);
#else
    fetched_row = output_row = gl_WorkGroupID.y * TILE_M;
    tile_product(depth);
#endif
}
