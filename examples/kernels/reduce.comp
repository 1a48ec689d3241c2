// Each group adds up 256 values with a tree in shared memory. Dispatch `count` threads, and again
// on the sums until one is left.
#version 450

const uint GROUP = 256;
layout(local_size_x = GROUP) in;

layout(binding = 0) readonly buffer Values { float values[]; };
layout(binding = 1) writeonly buffer Sums { float sums[]; }; // one for each group
layout(push_constant) uniform Parameters { uint count; };

shared float tree[GROUP];

void main() {
    uint thread = gl_LocalInvocationID.x;
    uint i = gl_GlobalInvocationID.x;
    tree[thread] = i < count ? values[i] : 0.0;
    barrier();
    for (uint width = GROUP / 2; width > 0; width /= 2) {
        if (thread < width) {
            tree[thread] += tree[thread + width];
        }
        barrier();
    }
    if (thread == 0) {
        sums[gl_WorkGroupID.x] = tree[0];
    }
}
