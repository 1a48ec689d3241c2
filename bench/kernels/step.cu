// step.comp for the raw CUDA baseline.
extern "C" __global__ void chain_step(const unsigned *from, unsigned *to, unsigned value) {
    unsigned i = blockIdx.x * 64 + threadIdx.x;
    to[i] = from[i] * FACTOR + value + i;
}
