#version 450
// A convolution whose groups are too small for a matrix product, such as a depthwise one. The weights
// are [depth][output channels]. The host defines:
//     DEPTHWISE          1 if an invocation's four channels read four inputs, and not the same ones
//     ROWS, ROW_STRIDE   the window's height and stride, or 0 if they are not constant;
//                        with them, the outputs of a strip share their loads
#include "common/common.glsl"
#include "layer.glsl"
#include "position.glsl"
#include "finish.glsl"

#define NAME weights
#define BINDING 2
#include "common/input.glsl"

vec4 read_weights(uint tap, uint input_channel, uint channel) {
    uint place = (tap * group_inputs + input_channel) * out_shape.y + channel;
    return CHANNELS == 4 ? weights_get4(place, 1) : vec4(weights_get(place));
}

vec4 sums[STRIP];

// Adds one column of the window, for one input channel. `top` is the input under its first tap.
void add_column(uvec4 top, uint column, uint input_channel, uint channel) {
#if ROWS
    vec4 inputs[(STRIP - 1) * ROW_STRIDE + ROWS];
    UNROLLED(y, inputs.length()) {
        inputs[y] = read_pixel(top + uvec4(0, 0, y, 0), DEPTHWISE != 0, 0);
    }
    UNROLLED(row, ROWS) {
        vec4 weight = read_weights(row * window_size.y + column, input_channel, channel);
        UNROLLED(n, STRIP) {
            sums[n] = fma(inputs[n * ROW_STRIDE + row], weight, sums[n]);
        }
    }
#else
    for (uint row = 0; row < window_size.x; row++) {
        vec4 weight = read_weights(row * window_size.y + column, input_channel, channel);
        UNROLLED(n, STRIP) {
            uint y = n * window_stride.x + row * dilation.x;
            sums[n] = fma(read_pixel(top + uvec4(0, 0, y, 0), DEPTHWISE != 0, 0), weight, sums[n]);
        }
    }
#endif
}

void main() {
    uvec4 index;
    if (!own_position(index)) {
        return;
    }
    UNROLLED(n, STRIP) {
        sums[n] = vec4(0);
    }
    uint first_input = DEPTHWISE != 0 ? index.y : divide(index.y, by_group_outputs) * group_inputs;
    uvec4 corner = uvec4(index.x, first_input, window_corner(index.zw));
    [[dont_unroll]] for (uint column = 0; column < window_size.y; column++) {
        [[dont_unroll]] for (uint i = 0; i < (DEPTHWISE != 0 ? 1 : group_inputs); i++) {
            add_column(corner + uvec4(0, i, 0, column * dilation.y), column, i, index.y);
        }
    }
#if CHANNELS == 4
    UNROLLED(n, STRIP) {
        uint y = min(index.z + n, out_shape.z - 1);
        sums[n] = with_additions(out_place(uvec4(index.xy, y, index.w)), index.y, sums[n]);
    }
#endif
    UNROLLED(n, STRIP) {
        uint place = out_place(index + uvec4(0, 0, n, 0));
        if (index.z + n < out_shape.z) {
#if CHANNELS == 4
            store_activated(place, sums[n]);
#else
            finish(place, index.y, sums[n].x);
#endif
        }
    }
}
