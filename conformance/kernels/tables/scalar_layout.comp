#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_scalar_block_layout : require
#define T float
#include "table.glsl"

struct Item { float weight; vec3 position; vec2 size; float tag; };

#define MEMBERS                                                                                    \
    float first;                                                                                   \
    vec4 four;                                                                                     \
    vec3 threes[3];                                                                                \
    mat3 matrix;                                                                                   \
    layout(row_major) mat2x3 by_rows;                                                              \
    Item items[3];

layout(binding = 0, scalar) readonly buffer Packed { MEMBERS vec4 rest[]; } stored;
layout(binding = 2, scalar) uniform Settings { MEMBERS } settings;

float weigh(vec4 v) {
    return dot(v, vec4(1, 3, 5, 7));
}

float part(Item item, uint at) {
    return item.position[at] + 1000 * item.tag;
}

void main() {
#include "scalar_layout.glsl"
}
