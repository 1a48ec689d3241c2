// The kernels of scale.cl, for CUDA and HIP. One has C linkage and one has not.
#ifndef BIAS
#define BIAS 0
#endif

extern "C" __global__ void scale(unsigned *to, unsigned factor, const unsigned *from,
                                 unsigned long long offset) {
    extern __shared__ unsigned passed[];
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    passed[31 - threadIdx.x] = from[i];
    __syncthreads();
    to[i] = passed[threadIdx.x] * factor + (unsigned)(offset >> 32) + BIAS;
}

struct Parameters {
    unsigned scale, offset, delay;
};

__global__ void affine(unsigned *to, const unsigned *from, Parameters parameters) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    to[i] = from[i] * parameters.scale + parameters.offset + 1000;
}
