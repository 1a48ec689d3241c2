#version 450
// Adds up the k slices of a product, each a dense m by n matrix, and finishes the sums. DEEP
// invocations share out the slices of each quad.
#include "common/common.glsl"
#include "product.glsl"

#define NAME slices
#define BINDING 0
#include "common/input.glsl"

layout(constant_id = 1) const uint DEEP = 1;
const uint ACROSS = GROUP_SIZE / DEEP;
#define ID gl_LocalInvocationID.x

shared SUM4 parts[DEEP > 1 ? GROUP_SIZE : 1];

void main() {
    uint quads = (n + 3) / 4;
    uint own = gl_WorkGroupID.x * ACROSS + ID % ACROSS;
    uint row = own / quads, column = own % quads * 4;
    SUM4 sums = SUM4(0);
    uint line = (MATRIX * k * m + min(row, m - 1)) * n;
    for (uint first = ID / ACROSS; first < k; first += 8 * DEEP) {
        UNROLLED(j, 8) {
            uint start = line + min(first + j * DEEP, k - 1) * m * n;
            SUM4 quad = SUM4(slices_get4_until(start + column, 1, start + n, 0));
            sums += first + j * DEEP < k ? quad : SUM4(0);
        }
    }
    if (DEEP > 1) {
        parts[ID] = sums;
        barrier();
        if (ID >= ACROSS) {
            return;
        }
        UNROLLED(lane, DEEP - 1) {
            sums += parts[(lane + 1) * ACROSS + ID];
        }
    }
    store4(row, column, sums);
}
