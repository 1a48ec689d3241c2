// Blocks in shared memory lie over each other, each with its own layout.
#version 450
#extension GL_EXT_shared_memory_block : require

layout(local_size_x = 16) in;

layout(binding = 0) writeonly buffer Results { uvec2 results[]; };

shared Words { uint words[64]; };
shared Vectors { uvec4 vectors[16]; };
layout(std140) shared Spread { layout(offset = 16) float spread[15]; };

void main() {
    uint i = gl_LocalInvocationID.x;
    vectors[i] = 0x3F800000 + 4 * i + uvec4(0, 1, 2, 3);
    barrier();
    results[i] = uvec2(words[63 - 3 * i], floatBitsToUint(spread[i % 15])) - 0x3F800000;
}
