// Copies that CUDA may make in the background. Here each is done when its call returns.
#pragma once

__device__ inline void __pipeline_memcpy_async(void *to, const void *from, size_t size,
                                               size_t zeros = 0) {
    // The size is 4, 8 or 16, and both pointers are aligned to it.
    if (zeros) {
        memcpy(to, from, size - zeros);
        memset((char *)to + size - zeros, 0, zeros);
    } else if (size == 16) {
        *(uint4 *)to = *(const uint4 *)from;
    } else if (size == 8) {
        *(uint2 *)to = *(const uint2 *)from;
    } else {
        *(unsigned *)to = *(const unsigned *)from;
    }
}

__device__ inline void __pipeline_commit() {}
__device__ inline void __pipeline_wait_prior(size_t) {}
