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
    uint in_base;
    uint out_base;
    uint group_inputs; // channels
    uint group_outputs;
    uint depth;
    uint slice_depth;
    uint group_weights;
    uint pixel_pitch; // of the output, if its pixels are evenly spaced
};

#define NAME result
#define BINDING 1
#include "common/output.glsl"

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

uvec2 tap_offset(uint tap) {
    return uvec2(tap / window_size.y, tap % window_size.y) * dilation;
}

bool is_inside(uvec2 pixel) {
    return all(lessThan(pixel, in_shape.zw));
}
