// Moves whole vectors, which a backend may do with wide accesses where the views allow.
#version 450

layout(local_size_x = 64) in;

layout(binding = 0) writeonly buffer To { uvec4 to[]; };
layout(binding = 1) readonly buffer From { uvec4 from[]; };
layout(binding = 2) uniform Added { uvec4 added; };

void main() {
    to[gl_GlobalInvocationID.x] = from[gl_GlobalInvocationID.x].wzyx + added;
}
