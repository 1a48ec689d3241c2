// The memory's ceiling: a copy in 16-byte pieces. Dispatch a thread for each.
#version 450

layout(local_size_x = 256) in;

layout(binding = 0) readonly buffer From { uvec4 from[]; };
layout(binding = 1) writeonly buffer To { uvec4 to[]; };

void main() {
    to[gl_GlobalInvocationID.x] = from[gl_GlobalInvocationID.x];
}
