#version 310 es
// Fills and copies. OpenGL ES has no call that fills a buffer, and NVIDIA's copy is 17 times slower.
layout(local_size_x = 128) in;
layout(binding = 0, std430) writeonly buffer ToWords { uint to_words[]; };
layout(binding = 0, std430) writeonly buffer ToQuads { uvec4 to_quads[]; };
layout(binding = 1, std430) readonly buffer FromWords { uint from_words[]; };
layout(binding = 1, std430) readonly buffer FromQuads { uvec4 from_quads[]; };

// The first word of the target and of the source, and their count; whether to copy, and else the
// pattern.
uniform uvec4 given[2];

// Each invocation has four words: adjacent ones if they are aligned, and else a group apart.
void main() {
    uvec3 words = given[0].xyz;
    bool copies = given[1].x != 0u;
    uint pattern = given[1].y;
    uint start = 4u * gl_WorkGroupSize.x * gl_WorkGroupID.x;
    if ((words.x | words.y) % 4u == 0u && start + 4u * gl_WorkGroupSize.x <= words.z) {
        uint i = gl_GlobalInvocationID.x;
        to_quads[words.x / 4u + i] = copies ? from_quads[words.y / 4u + i] : uvec4(pattern);
        return;
    }
    for (uint n = 0u; n < 4u; n++) {
        uint i = start + n * gl_WorkGroupSize.x + gl_LocalInvocationID.x;
        if (i < words.z) {
            to_words[words.x + i] = copies ? from_words[words.y + i] : pattern;
        }
    }
}
