// For kernels in which an invocation has CHANNELS channels, 1 or 4, of STRIP output pixels that lie
// one below the other. Neighbouring invocations write neighbouring places.
#define NAME image
#define BINDING 0
#include "common/input.glsl"

// The index of this invocation's first output. Returns false if it has none.
bool own_position(out uvec4 index) {
    uint i = gl_GlobalInvocationID.x;
#if CHANNELS_LAST
    index.y = split(i, channel_tiles, by_channel_tiles) * CHANNELS;
#endif
    index.w = split(i, grid_columns, by_grid_columns);
    index.z = split(i, grid_rows, by_grid_rows) * STRIP;
#if !CHANNELS_LAST
    index.y = split(i, channel_tiles, by_channel_tiles) * CHANNELS;
#endif
    index.x = i;
    return i < out_shape.x;
}

// One channel of an input pixel in all components, or four aligned channels. In the padding this
// gives `fill`, and reads place 0 rather than branch, so that several loads can be in flight.
vec4 read_pixel(uvec4 index, const bool four, float fill) {
    bool inside = is_inside(index.zw);
    uint place = inside ? in_place(index) : 0;
    return mix(vec4(fill), four ? image_get4(place, 1) : vec4(image_get(place)), bvec4(inside));
}
