// Variables with first values, and a pointer that may be null.
__constant__ int weights[3] = {2, 3, 5};
__device__ unsigned calls = 10;

__global__ void variables(int *out, const int *optional, short bias) {
    out[threadIdx.x] = weights[threadIdx.x] + bias + (optional ? optional[threadIdx.x] : -100);
    if (threadIdx.x == 0) {
        out[3] = atomicAdd(&calls, 1);
    }
}
