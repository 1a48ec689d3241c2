// Atomics on 16 bits, whose neighbours other threads update. Each array of those has three.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

__global__ void small_atomics(half *halves, nv_bfloat16 *brains, unsigned short *shorts,
                              half2 *pair, nv_bfloat162 *brain_pair) {
    int n = threadIdx.x % 3;
    atomicAdd(&halves[n], half(n + 1));
    atomicAdd(&brains[n], nv_bfloat16(n + 1));
    atomicCAS(&shorts[n], (unsigned short)(n & 1), (unsigned short)(0xAB00 + n));
    atomicAdd(pair, __floats2half2_rn(1, -2));
    atomicAdd(brain_pair, __floats2bfloat162_rn(1, -2));
}
