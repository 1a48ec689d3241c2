#version 310 es
// OpenGL ES has no call that fills a buffer.
layout(local_size_x = 128) in;
layout(binding = 0, std430) writeonly buffer Words { uint words[]; };
uniform uvec4 given; // first word, end, pattern

void main() {
    uint step = gl_NumWorkGroups.x * gl_WorkGroupSize.x;
    for (uint i = given.x + gl_GlobalInvocationID.x; i < given.y; i += step) {
        words[i] = given.z;
    }
}
