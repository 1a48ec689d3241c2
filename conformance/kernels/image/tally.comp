// Atomics on an array of images, from a grid that is wider than they are.
#version 450

layout(local_size_x = 64) in;

layout(binding = 0, r32ui) uniform uimage2D counts[2];
layout(binding = 1, r32i) uniform iimage3D lowest;
layout(push_constant) uniform Parameters { uint which; };

void main() {
    int id = int(gl_GlobalInvocationID.x);
    imageAtomicAdd(counts[which], ivec2(id % 4, id / 4 % 4), 1);
    imageAtomicMin(lowest, ivec3(0, 0, id % 4), -id);
}
