// examples/kernels/matmul.comp, as a CUDA or HIP programmer writes it.
constexpr unsigned TILE = 16;

extern "C" __global__ void __launch_bounds__(TILE * TILE)
    matmul(const float *__restrict__ a, const float *__restrict__ b, float *__restrict__ c,
           unsigned m, unsigned n, unsigned k) {
    __shared__ float a_tile[TILE][TILE];
    __shared__ float b_tile[TILE][TILE];
    unsigned x = threadIdx.x;
    unsigned y = threadIdx.y;
    unsigned column = blockIdx.x * TILE + x;
    unsigned row = blockIdx.y * TILE + y;
    float sum = 0.0f;
    for (unsigned start = 0; start < k; start += TILE) {
        a_tile[y][x] = row < m && start + x < k ? a[row * k + start + x] : 0.0f;
        b_tile[y][x] = column < n && start + y < k ? b[(start + y) * n + column] : 0.0f;
        __syncthreads();
#pragma unroll
        for (unsigned i = 0; i < TILE; i++) {
            sum += a_tile[y][i] * b_tile[i][x];
        }
        __syncthreads();
    }
    if (row < m && column < n) {
        c[row * n + column] = sum;
    }
}
