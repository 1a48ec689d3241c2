// examples/kernels/matmul.comp, as an OpenCL programmer writes it.
#define TILE 16

__attribute__((reqd_work_group_size(TILE, TILE, 1)))
kernel void matmul(global const float *restrict a, global const float *restrict b,
                   global float *restrict c, uint m, uint n, uint k) {
    local float a_tile[TILE][TILE] __attribute__((aligned(16)));
    local float b_tile[TILE][TILE] __attribute__((aligned(16)));
    uint x = get_local_id(0);
    uint y = get_local_id(1);
    uint column = get_global_id(0);
    uint row = get_global_id(1);
    float sum = 0.0f;
    for (uint start = 0; start < k; start += TILE) {
        a_tile[y][x] = row < m && start + x < k ? a[row * k + start + x] : 0.0f;
        b_tile[y][x] = column < n && start + y < k ? b[(start + y) * n + column] : 0.0f;
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
        for (uint i = 0; i < TILE; i++) {
            sum += a_tile[y][i] * b_tile[i][x];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (row < m && column < n) {
        c[row * n + column] = sum;
    }
}
