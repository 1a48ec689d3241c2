// Atomics on cells that only an address names. A compiler may turn the addition of 0 into another
// operation.
#version 450
#extension GL_EXT_buffer_reference : require

layout(local_size_x = 64) in;

layout(buffer_reference) buffer Cells { uint largest, bits, sum, old_sum; };
layout(push_constant) uniform Parameters { Cells cells; };

void main() {
    uint thread = gl_LocalInvocationID.x;
    atomicMax(cells.largest, thread);
    atomicOr(cells.bits, thread);
    atomicMax(cells.old_sum, atomicAdd(cells.sum, 0));
}
