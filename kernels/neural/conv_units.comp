#version 450
// A convolution on matrix units, as a product whose left factor is gathered from the input while it is
// copied (implicit GEMM). Its rows are the output's pixels, and its columns the output channels of a
// group. The input's channels lie in whole pieces, the weights are [output channels][depth], and the
// output's pixels are evenly spaced. The grid's y counts slices of the depth, whose sums follow each
// other in the output.
#define TILE_B_BY_ROWS 0
#include <weft/tile.glsl>

#include "common/common.glsl"
#include "layer.glsl"
#include "finish.glsl"

layout(binding = 0) readonly buffer Image { uvec4 image[]; };
layout(binding = 2) readonly buffer Weights { uvec4 weights[]; };

#ifdef TILE_PAIRS
#define CLUSTER_SIZE 2 // its groups take tiles one above the other, and so share their weights
#else
#define CLUSTER_SIZE 1
#endif

#define PIXELS (in_shape.x * out_shape.z * out_shape.w)
#define DEPTH_START (gl_WorkGroupID.y * slice_depth)
#define DEPTH_END min(DEPTH_START + slice_depth, depth)

// An invocation copies the same rows of the left factor for every stage of a tile.
#define FIRST_ROW (gl_LocalInvocationID.x / (TILE_K / TILE_PIECE))
#define ROW_STEP (TILE_THREADS / (TILE_K / TILE_PIECE))
#define OWN_ROWS ((TILE_M + ROW_STEP - 1) / ROW_STEP)

uvec3 fetched, finished; // the first pixel and channel of a tile, and its group of channels
uint corners[OWN_ROWS];  // the piece under the window's first tap
uint inside[OWN_ROWS];   // a bit for each row of the window that is in the image, then for each column

uint taps_inside(uint corner, const uint axis) {
    uint bits = 0;
    [[dont_unroll]] for (uint tap = 0; tap < window_size[axis]; tap++) {
        bits |= uint(corner + tap * dilation[axis] < in_shape[2 + axis]) << tap;
    }
    return bits;
}

void aim_fetch(uvec3 tile) {
    fetched = tile;
    UNROLLED(n, OWN_ROWS) {
        uint pixel = tile.x + FIRST_ROW + n * ROW_STEP, line = pixel / out_shape.w;
        uvec2 corner = window_corner(uvec2(line % out_shape.z, pixel % out_shape.w));
        corners[n] = in_place(uvec4(line / out_shape.z, tile.z * group_inputs, corner));
        uint bits = taps_inside(corner.x, 0) | taps_inside(corner.y, 1) << window_size.x;
        inside[n] = pixel < PIXELS ? bits : 0;
    }
}

uvec4 tile_fetch_a(const uint row, const uint step) {
    uint n = (row - FIRST_ROW) / ROW_STEP; // a constant, once the copies are unrolled
    uint k = DEPTH_START + step, tap = k / group_inputs;
    uint y = tap / window_size.y, x = tap % window_size.y;
    uint offset = y * dilation.x * in_strides.z + x * dilation.y * in_strides.w + k % group_inputs;
    uint needed = k < DEPTH_END ? 1u << y | 1u << (window_size.x + x) : ~0u;
    uint at = (corners[n] + offset) / TILE_PIECE;
    return (inside[n] & needed) == needed ? image[at] : uvec4(0);
}

uvec4 tile_fetch_b(const uint step, const uint column) {
    uint channel = fetched.y + column, k = DEPTH_START + step, end = DEPTH_END;
    uint at = (fetched.z * group_outputs + channel) * (depth / TILE_PIECE) + k / TILE_PIECE;
    return all(lessThan(uvec2(channel, k), uvec2(group_outputs, end))) ? weights[at] : uvec4(0);
}

#ifdef TILE_BOXES
bool tile_box_a(const uvec4 factor, const uint signal, const uint step) {
    return false;
}

bool tile_box_b(const uvec4 factor, const uint signal, const uint step) {
    return tile_copy_box(factor, signal, weights[0], uvec4(depth, group_outputs, depth, group_weights),
                         uvec3(DEPTH_START + step, fetched.yz), CLUSTER_SIZE > 1);
}
#endif

void tile_output(const uint row, const uint column, const vec4 sums) {
    uint pixel = finished.x + row, in_group = finished.y + column;
    uint channel = finished.z * group_outputs + in_group;
    uint place = (gl_WorkGroupID.y * PIXELS + pixel) * pixel_pitch + channel;
#if ACCESS == NARROW
    UNROLLED(j, 4) {
        if (pixel < PIXELS && in_group + j < group_outputs) {
            finish(place + j, channel + j, sums[j]);
        }
    }
#else
    if (pixel < PIXELS && in_group < group_outputs) {
        finish4(place, channel, sums);
    }
#endif
}

#define TILES_ACROSS ((group_outputs + TILE_N - 1) / TILE_N)
#define GROUPS (out_shape.y / group_outputs)

// Tiles of the same pixels follow each other, so that the input is read from memory once.
uvec3 tile_origin(uint tile) {
    uint cluster = tile / CLUSTER_SIZE, band = cluster / TILES_ACROSS;
    return uvec3((band / GROUPS * CLUSTER_SIZE + tile % CLUSTER_SIZE) * TILE_M,
                 cluster % TILES_ACROSS * TILE_N, band % GROUPS);
}

#ifdef TILE_SERIES

void tile_aim_fetch(const uint tile) {
    aim_fetch(tile_origin(gl_WorkGroupID.x + tile * gl_NumWorkGroups.x));
}

void tile_aim_output(const uint tile) {
    finished = tile_origin(gl_WorkGroupID.x + tile * gl_NumWorkGroups.x);
}

void main() {
    uint down = (PIXELS + CLUSTER_SIZE * TILE_M - 1) / (CLUSTER_SIZE * TILE_M) * CLUSTER_SIZE;
    tile_products((down * TILES_ACROSS * GROUPS - gl_WorkGroupID.x - 1) / gl_NumWorkGroups.x + 1,
                  DEPTH_END - DEPTH_START);
}

#else

void main() {
    finished = tile_origin(gl_WorkGroupID.x);
    aim_fetch(finished);
    tile_product(DEPTH_END - DEPTH_START);
}

#endif
