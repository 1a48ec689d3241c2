// The arguments of every kernel of a layer. Shapes, strides and indices of images are in the order
// image, channel, y, x, and pairs in the order y, x. A position in the padding before the input wraps
// around, so that one unsigned comparison finds the padding on both sides.
//
// A tap is one pixel of the window. The depth counts through the taps, and within each through the
// input channels of a group. The bindings are the input, the output, the weights, the bias and the
// residual.
layout(push_constant) uniform Push {
    uvec4 in_shape;
    uvec4 in_strides;
    uvec4 out_shape;
    uvec4 out_strides;
    uvec2 window_size;
    uvec2 window_stride;
    uvec2 dilation;
    uvec2 first_window;
    ivec2 padding_end;
    uvec2 by_grid_columns; // reciprocals, for divide()
    uvec2 by_grid_rows;
    uvec2 by_channel_tiles;
    uvec2 by_groups;
    uvec2 by_group_inputs;
    uvec2 by_group_outputs;
    uvec2 by_window_width;
    uint grid_columns; // into which the kernel cuts each image of the output
    uint grid_rows;
    uint channel_tiles;
    uint in_base;
    uint out_base;
    uint groups;
    uint group_inputs; // channels
    uint group_outputs;
    uint depth;
    uint slice_depth;
    uint group_weights;
    uint pixel_count; // of the output, in one slice
    uint pixel_pitch; // of the output and of the input, if their pixels are evenly spaced
    uint input_pitch;
    uint no_pitch; // 0, for a tensor copy from a single matrix
};

#define NAME result
#define BINDING 1
#include "common/output.glsl"

// Divides a number below 2^31 with a multiplier and a shift from the host (Granlund and Montgomery).
uint divide(uint n, uvec2 reciprocal) {
    uint high, low;
    umulExtended(n, reciprocal.x, high, low);
    return (high + n) >> reciprocal.y;
}

// Divides `n`, and returns the remainder.
uint split(inout uint n, uint divisor, uvec2 reciprocal) {
    uint whole = n;
    n = divide(n, reciprocal);
    return whole - n * divisor;
}

uint in_place(uvec4 index) {
    uvec4 parts = index * in_strides;
    return in_base + parts.x + parts.y + parts.z + parts.w;
}

uint out_place(uvec4 index) {
    uvec4 parts = index * out_strides;
    return out_base + parts.x + parts.y + parts.z + parts.w;
}

// The input pixel under the first tap of an output pixel's window.
uvec2 window_corner(uvec2 pixel) {
    return first_window + pixel * window_stride;
}

// The input channel of a depth, and the row and column of its tap.
uvec3 locate_depth(uint k) {
    uint channel = split(k, group_inputs, by_group_inputs);
    uint column = split(k, window_size.y, by_window_width);
    return uvec3(channel, k, column);
}

bool is_inside(uvec2 pixel) {
    return all(lessThan(pixel, in_shape.zw));
}
