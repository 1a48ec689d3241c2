// Fills a buffer with the values that wf_tensor_value() gives on the host.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "kernels/scramble.glsl"

layout(local_size_x = 256) in;

layout(binding = 0) writeonly buffer Words { uint words[]; };
layout(push_constant) uniform Parameters { uint count, seed, fraction_bits; };

const uint F32 = 23, F16 = 10, BF16 = 7;

float value(uint index) {
    return float(int(scramble(index + seed) & ~(~0u >> (fraction_bits + 1)))) / 2147483648.0;
}

uint word(uint i) {
    switch (fraction_bits) {
    case F32:
        return floatBitsToUint(value(i));
    case F16:
        return packHalf2x16(vec2(value(2 * i), value(2 * i + 1)));
    case BF16:
        return floatBitsToUint(value(2 * i)) >> 16 | floatBitsToUint(value(2 * i + 1));
    default:
        return scramble(i + seed);
    }
}

void main() {
    uint stride = gl_NumWorkGroups.x * gl_WorkGroupSize.x;
    for (uint i = gl_GlobalInvocationID.x; i < count; i += stride) {
        words[i] = word(i);
    }
}
