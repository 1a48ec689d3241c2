#version 310 es
// OpenGL ES has no call that fills a buffer.
layout(local_size_x = 128) in;
layout(binding = 0) writeonly buffer Words { uint words[]; };
struct Arguments { uint weft_arguments[3]; }; // first word, end, pattern
uniform Arguments weft_arguments;

void main() {
    uint given[3] = weft_arguments.weft_arguments;
    uint step = gl_NumWorkGroups.x * gl_WorkGroupSize.x;
    for (uint i = given[0] + gl_GlobalInvocationID.x; i < given[1]; i += step) {
        words[i] = given[2];
    }
}
