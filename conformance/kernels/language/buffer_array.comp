// Arrays of buffers: one of fixed length, and with UNSIZED one whose length the options give.
// variant: FIXED
// variant: UNSIZED
#version 450
#extension GL_EXT_nonuniform_qualifier : require

layout(local_size_x = 16) in;

layout(binding = 0) writeonly buffer Results { uvec2 results[]; } outputs[2];
#ifdef UNSIZED
layout(binding = 1) readonly buffer Input { uint words[]; } inputs[];
#define WHICH nonuniformEXT((gl_WorkGroupID.x + gl_LocalInvocationID.x) % 4)
#else
layout(binding = 1) readonly buffer Input { uint words[]; } inputs[4];
#define WHICH gl_WorkGroupID.x
#endif

void main() {
    uint i = gl_GlobalInvocationID.x;
    outputs[1].results[i] = uvec2(inputs[WHICH].words[i % 16], inputs[WHICH].words.length());
}
