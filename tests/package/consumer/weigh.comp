// Its push constants have padding, gaps, interleaving, and names that C cannot take as they are.
#version 450
#include <bias.glsl>

struct Light { float power; };
layout(binding = 0) buffer Out { float y[]; };
layout(push_constant, std140) uniform Parameters {
    int signed;
    vec3 position;
    float weights[2];
    layout(row_major) mat2 turn;
    Light light;
    float light_power;
};

void main() {
    y[0] = signed + OFFSET + BIAS;
    y[1] = position.z;
    y[2] = weights[1];
    y[3] = turn[1][0];
    y[4] = light.power - light_power;
}
