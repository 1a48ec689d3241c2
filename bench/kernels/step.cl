// step.comp for the raw OpenCL baseline.
kernel void chain_step(global const uint *from, global uint *to, uint value) {
    uint i = get_global_id(0);
    to[i] = from[i] * FACTOR + value + i;
}
