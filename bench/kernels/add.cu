// examples/kernels/add.comp, as a CUDA or HIP programmer writes it.
extern "C" __global__ void __launch_bounds__(256)
    add(const float *__restrict__ a, const float *__restrict__ b, float *__restrict__ sum,
        unsigned count) {
    unsigned i = blockIdx.x * 256 + threadIdx.x;
    if (i < count) {
        sum[i] = a[i] + b[i];
    }
}
