#version 450
// Copies each window into the channels of an output pixel (im2col), in the order of the depth. A
// group's channels past the depth get zeros. With RUNS, four neighbouring depths are loaded at once.
#include "common/common.glsl"
#include "layer.glsl"
#include "position.glsl"

void main() {
    uvec4 index;
    if (!own_position(index)) {
        return;
    }
    uint group = index.y, k = split(group, group_outputs, by_group_outputs);
    uvec4 corner = uvec4(index.x, group * group_inputs, window_corner(index.zw)), sources[4];
    UNROLLED(j, 4) {
        sources[j] = corner + uvec4(0, locate_depth(k + j) * uvec3(1, dilation));
        sources[j].w = k + j < depth ? sources[j].w : ~0u;
    }
    vec4 quads[STRIP];
    UNROLLED(n, STRIP) {
        uvec4 below = uvec4(0, 0, n * window_stride.x, 0);
#if RUNS
        quads[n] = read_pixel(sources[0] + below, true, 0);
#else
        UNROLLED(j, 4) {
            quads[n][j] = read_pixel(sources[j] + below, false, 0).x;
        }
#endif
    }
    UNROLLED(n, STRIP) {
        if (index.z + n < out_shape.z) {
            result_set4(out_place(index + uvec4(0, 0, n, 0)), 1, quads[n]);
        }
    }
}
