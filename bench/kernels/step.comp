// One link of a chain of tiny launches; the chain's result depends on their order.
#version 450

layout(local_size_x = 64) in;

layout(binding = 0) readonly buffer From { uint from[]; };
layout(binding = 1) writeonly buffer To { uint to[]; };
layout(push_constant) uniform Parameters { uint value; } parameters;

void main() {
    uint i = gl_GlobalInvocationID.x;
    to[i] = from[i] * FACTOR + parameters.value + i;
}
