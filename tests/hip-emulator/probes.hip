// Kernels that show how the emulator itself behaves. test_emulator.py runs them.

// Each wave notes its number in the grid, in the order of their arrival.
extern "C" __global__ void arrivals(unsigned *count, unsigned *waves) {
    if (threadIdx.x % warpSize == 0) {
        waves[atomicAdd(count, 1)] = (blockIdx.x * blockDim.x + threadIdx.x) / warpSize;
    }
}

// Loads one word, which nothing has written unless it is in `words`.
extern "C" __global__ void load(unsigned *words, unsigned space, unsigned index) {
    __shared__ volatile unsigned in_lds[64];
    volatile unsigned in_scratch[64];
    if (space == 0) {
        words[0] = words[index];
    } else if (space == 1) {
        words[0] = in_lds[index];
    } else {
        words[0] = in_scratch[index];
    }
}

#ifdef UNKNOWN
// The instruction is never reached.
extern "C" __global__ void unknown(unsigned *words) {
    if (words[0] == 1) {
        asm volatile("v_cubeid_f32 %0, 1.0, 2.0, 4.0" : "=v"(words[0]));
    }
}
#endif
