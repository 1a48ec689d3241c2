// examples/kernels/reduce.comp, as a CUDA or HIP programmer writes it.
constexpr unsigned GROUP = 256;

extern "C" __global__ void __launch_bounds__(GROUP)
    reduce(const float *__restrict__ values, float *__restrict__ sums, unsigned count) {
    __shared__ float tree[GROUP];
    unsigned thread = threadIdx.x;
    unsigned i = blockIdx.x * GROUP + thread;
    tree[thread] = i < count ? values[i] : 0.0f;
    __syncthreads();
#pragma unroll
    for (unsigned width = GROUP / 2; width > 0; width /= 2) {
        if (thread < width) {
            tree[thread] += tree[thread + width];
        }
        __syncthreads();
    }
    if (thread == 0) {
        sums[blockIdx.x] = tree[0];
    }
}
