// to = from * scale + offset, with each group's values reversed on the way through local memory.
#ifndef BIAS
#define BIAS 0
#endif

kernel void scale(global uint *to, uint factor, global const uint *from, ulong offset) {
    local uint passed[32];
    passed[31 - get_local_id(0)] = from[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    to[get_global_id(0)] = passed[get_local_id(0)] * factor + (uint)(offset >> 32) + BIAS;
}

typedef struct {
    uint scale, offset, delay;
} Parameters;

// Stands in for model/affine.comp, and adds 1000 to show that it ran.
kernel void affine(global uint *to, global const uint *from, Parameters parameters) {
    to[get_global_id(0)] = from[get_global_id(0)] * parameters.scale + parameters.offset + 1000;
}
