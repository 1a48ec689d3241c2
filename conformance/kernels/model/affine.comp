// to = from * scale + offset, after a delay that lets a missing barrier show. Bounds checks end it.
#version 450

layout(local_size_x = 64) in;

layout(binding = 0) writeonly buffer To { uint to[]; };
layout(binding = 1) readonly buffer From { uint from[]; };
layout(push_constant) uniform Parameters { uint scale, offset, delay; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    uint never_zero = i + 1;
    for (uint k = 0; k < delay; k++) {
        never_zero ^= never_zero << 13;
        never_zero ^= never_zero >> 17;
        never_zero ^= never_zero << 5;
    }
    if (never_zero != 0) {
        to[i] = from[i] * scale + offset;
    }
}
