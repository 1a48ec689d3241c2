#version 450
// Adds up the k slices of a product, each a dense m by n matrix, and finishes the sums.
#include "common.glsl"
#include "product.glsl"

#define NAME slices
#define BINDING 0
#include "input.glsl"

void main() {
    uint quads = (n + 3) / 4;
    uint row = gl_GlobalInvocationID.x / quads;
    uint column = gl_GlobalInvocationID.x % quads * 4;
    if (row >= m) {
        return;
    }
    SUM4 sums = SUM4(0);
    uint line = (MATRIX * k * m + row) * n;
    for (uint first = 0; first < k; first += 8) {
        UNROLLED(j, 8) {
            uint start = line + min(first + j, k - 1) * m * n;
            SUM4 quad = SUM4(slices_get4_until(start + column, 1, start + n, 0));
            sums += first + j < k ? quad : SUM4(0);
        }
    }
    store4(row, column, sums);
}
