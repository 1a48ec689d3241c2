// Adds facts about a buffer's words to a wf_summary.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "kernels/scramble.glsl"

layout(local_size_x = 256) in;

layout(binding = 0) readonly buffer Words { uint words[]; };
layout(binding = 1) buffer Survey { uint totals[3]; };
layout(push_constant) uniform Parameters { uint count, has_halves; };

const uint POISON = 0xffc5u;

void main() {
    uint found[3] = {0, 0, 0};
    uint stride = gl_NumWorkGroups.x * gl_WorkGroupSize.x;
    for (uint i = gl_GlobalInvocationID.x; i < count; i += stride) {
        uint word = words[i];
        bvec2 poisoned = bvec2((word & 0xffffu) == POISON, word >> 16 == POISON);
        found[0] += uint(has_halves != 0 ? any(poisoned) : all(poisoned));
        found[1] += uint(i > 0 && words[i - 1] > word);
        found[2] += scramble(word);
    }
    for (uint i = 0; i < 3; i++) {
        if (found[i] != 0) {
            atomicAdd(totals[i], found[i]);
        }
    }
}
