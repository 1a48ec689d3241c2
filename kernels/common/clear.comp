#version 450
#include "common.glsl"

layout(push_constant) uniform Push { uint count; };
layout(binding = 0) writeonly buffer Words { uint words[]; };

void main() {
    if (gl_GlobalInvocationID.x < count) {
        words[gl_GlobalInvocationID.x] = 0;
    }
}
