// step.comp for the raw CUDA and HIP baselines.
extern "C" __global__ void chain_step(const unsigned *from, unsigned *to, unsigned value) {
    unsigned i = blockIdx.x * 64 + threadIdx.x;
    to[i] = from[i] * FACTOR + value + i;
}
