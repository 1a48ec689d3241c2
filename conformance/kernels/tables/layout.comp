#version 450
#extension GL_GOOGLE_include_directive : require
#define T float
#include "table.glsl"

struct Pair { float x; vec2 y; };
struct Nest { vec3 v; float f; Pair pairs[2]; float last; };

#define MEMBERS                                                                                    \
    float first;                                                                                   \
    vec2 two;                                                                                      \
    vec3 three;                                                                                    \
    float after_three;                                                                             \
    float floats[3];                                                                               \
    vec2 twos[2];                                                                                  \
    vec3 threes[2];                                                                                \
    mat2 square;                                                                                   \
    mat2x3 tall;                                                                                   \
    layout(row_major) mat2x3 by_rows;                                                              \
    layout(row_major) mat3 many_by_rows[2];                                                        \
    Nest nest;                                                                                     \
    float grid[2][3];                                                                              \
    bool flag;                                                                                     \
    layout(offset = 1024) vec4 placed;

layout(binding = 0, std430) readonly buffer Tight { MEMBERS Nest rest[]; } tight;
layout(binding = 0, std140) readonly buffer Loose { MEMBERS } loose;
layout(binding = 2, std140) uniform Settings { MEMBERS } settings;

// These take a whole value, so that all of it is loaded.
float part(mat2x3 matrix, uint column, uint row) {
    return matrix[column][row];
}

float part(Nest nest, uint pair, uint component) {
    return nest.pairs[pair].y[component] + 1000 * nest.last;
}

float part(float list[3], uint at) {
    return list[at];
}

float part(vec3 vector, uint at) {
    return vector[at];
}

void main() {
#include "layout.glsl"
}
