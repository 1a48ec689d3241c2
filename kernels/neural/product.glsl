// A convolution as a product on matrix units (implicit GEMM). Its rows are the positions of a grid on
// each image, and its columns the output channels of a group. The grid is the output's pixels, unless
// PATCH_LINES pads it. The input's channels lie in whole pieces, the weights are [output
// channels][depth], and the output's pixels are evenly spaced. The dispatch's y counts slices of the
// depth, whose sums follow each other in the output.
//
// A tile is given by its first position, its first channel within a group, and that group. The host
// defines WHOLE_TILES as 1 if no tile reaches past its group's channels, and WHOLE_LINES as 1 if
// the output has 16 bits and its groups' channels lie in whole pieces.
#include "common/common.glsl"
#include "layer.glsl"
#include "finish.glsl"

layout(binding = 0) readonly buffer Image { uvec4 image[]; };
layout(binding = 2) readonly buffer Weights { uvec4 weights[]; };

#define DEPTH_START (gl_WorkGroupID.y * slice_depth)
#define DEPTH_END min(DEPTH_START + slice_depth, depth)
#define NO_PIXEL ~0u

// Tiles of the same positions follow each other, so that the input is read from memory once.
uvec3 tile_origin(uint number) {
    uint across = split(number, channel_tiles, by_channel_tiles), group = split(number, groups, by_groups);
    return uvec3(number * TILE_M, across * TILE_N, group);
}

// The image, row and column of a position.
uvec3 locate_position(uint position) {
    uint x = split(position, grid_columns, by_grid_columns), y = split(position, grid_rows, by_grid_rows);
    return uvec3(position, y, x);
}

#define PIECE_STRIDES uvec4(ivec4(in_strides) >> 3)

uint piece_of(uint image, uint channel, uvec2 pixel) {
    uvec3 parts = uvec3(image, pixel) * PIECE_STRIDES.xzw;
    return (in_base + channel) / TILE_PIECE + parts.x + parts.y + parts.z;
}

uvec4 fetch_weights(uvec3 tile, uint column, uint k) {
    uint channel = tile.y + column, end = DEPTH_END;
    uint at = (tile.z * group_outputs + channel) * (depth / TILE_PIECE) + k / TILE_PIECE;
    bool inside = all(bvec2(WHOLE_TILES != 0 || channel < group_outputs, k < end));
    return inside ? weights[at] : uvec4(0);
}

uint pixel_at(uint position) {
#if PATCH_LINES
    uvec3 at = locate_position(position);
    bool inside = all(lessThan(at, uvec3(in_shape.x, out_shape.zw)));
    return inside ? (at.x * out_shape.z + at.y) * out_shape.w + at.z : NO_PIXEL;
#else
    return position < pixel_count ? position : NO_PIXEL;
#endif
}

// The place of a tile's row in the output, or of any row if it has none.
uint row_place(uint pixel) {
    return (gl_WorkGroupID.y * pixel_count + (pixel != NO_PIXEL ? pixel : 0)) * pixel_pitch;
}

// Each defines finish_tile(tile, sums), which the whole group calls.
#if WHOLE_LINES && !TILE_USES_COOPMAT && TILE_COLUMNS % 64 == 0
#include "store_lines.glsl"
#else
#include "store_quads.glsl"
#endif
