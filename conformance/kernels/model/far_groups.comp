// The last groups of a long axis report their ids, and every 4096th group counts itself.
#version 450

layout(local_size_x = 1) in;

layout(binding = 0) buffer Results { uint counted; uint last_ids[]; };
layout(push_constant) uniform Parameters { uint axis; };

void main() {
    uint id = gl_WorkGroupID[axis];
    uint from_end = gl_NumWorkGroups[axis] - 1 - id;
    if (from_end < 64) {
        last_ids[from_end] = gl_GlobalInvocationID[axis];
    }
    if (id % 4096 == 0) {
        atomicAdd(counted, 1);
    }
}
