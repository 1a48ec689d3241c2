// c = a b through 16x16 tiles in shared memory, where a is m by k, b is k by n, and all are stored
// by rows. Dispatch n by m threads.
#version 450

const uint TILE = 16;
layout(local_size_x = TILE, local_size_y = TILE) in;

layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 2) writeonly buffer C { float c[]; };
layout(push_constant) uniform Parameters { uint m, n, k; };

shared float a_tile[TILE][TILE];
shared float b_tile[TILE][TILE];

void main() {
    uint x = gl_LocalInvocationID.x;
    uint y = gl_LocalInvocationID.y;
    uint column = gl_GlobalInvocationID.x;
    uint row = gl_GlobalInvocationID.y;
    float sum = 0.0;
    for (uint start = 0; start < k; start += TILE) {
        a_tile[y][x] = row < m && start + x < k ? a[row * k + start + x] : 0.0;
        b_tile[y][x] = column < n && start + y < k ? b[(start + y) * n + column] : 0.0;
        barrier();
        for (uint i = 0; i < TILE; i++) {
            sum += a_tile[y][i] * b_tile[i][x];
        }
        barrier();
    }
    if (row < m && column < n) {
        c[row * n + column] = sum;
    }
}
