#version 450
// Pooling. The host defines KIND, a weft_pooling, and ADAPTIVE.
#include "common/common.glsl"
#include "layer.glsl"
#include "position.glsl"

#define MAXIMUM 0
#define AVERAGE 1
#define IDENTITY (KIND == MAXIMUM ? uintBitsToFloat(0xff800000u) : 0.0)

vec4 combine(vec4 a, vec4 b) {
    return KIND == MAXIMUM ? mix(mix(a, b, greaterThan(b, a)), b, isnan(b)) : a + b;
}

// How many of a window's taps lie before `end`.
uvec2 taps_before(ivec2 end, uvec2 corner) {
    return min((uvec2(max(end - ivec2(corner), 0)) + dilation - 1) / dilation, window_size);
}

void main() {
    uvec4 index;
    if (!own_position(index)) {
        return;
    }
#if ADAPTIVE
    u64vec2 scaled = u64vec2(index.zw) * in_shape.zw;
    uvec2 corner = uvec2(scaled / out_shape.zw);
    uvec2 taps = uvec2((scaled + in_shape.zw + out_shape.zw - 1) / out_shape.zw) - corner;
    uvec2 counted = taps;
#else
    uvec2 corner = window_corner(index.zw), taps = window_size;
    uvec2 counted = KIND == AVERAGE ? taps_before(padding_end, corner)
                                    : taps_before(ivec2(in_shape.zw), corner) - taps_before(ivec2(0), corner);
#endif
    vec4 total = vec4(IDENTITY);
    for (uint row = 0; row < taps.x; row++) {
        vec4 of_row = vec4(IDENTITY); // summing by rows keeps the error of a large window small
        for (uint column = 0; column < taps.y; column++) {
            uvec2 pixel = corner + uvec2(row, column) * dilation;
            of_row = combine(of_row, read_pixel(uvec4(index.xy, pixel), CHANNELS == 4, IDENTITY));
        }
        total = combine(total, of_row);
    }
    if (KIND != MAXIMUM) {
        total /= max(float(counted.x) * float(counted.y), 1.0);
    }
#if CHANNELS == 4
    result_set4(out_place(index), 1, total);
#else
    result_set(out_place(index), total.x);
#endif
}
