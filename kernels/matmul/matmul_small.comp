#version 450
// Many small products. An invocation has one quad of one output, and a group spans matrices.
#include "common/common.glsl"

uint own_matrix;
#define MATRIX own_matrix
#include "product.glsl"
#include "factors.glsl"

void main() {
    uint quads = (n + 3) / 4;
    uint line = gl_GlobalInvocationID.x / quads;
    uint column = gl_GlobalInvocationID.x % quads * 4;
    uint row = line % m;
    own_matrix = line / m;
    if (own_matrix >= batch) {
        return;
    }
    SUM4 sums = SUM4(0);
    for (uint depth = 0; depth < k; depth += 4) {
        SUM4 block[4];
        read_block(column, depth, block, false);
        sums = add_block(sums, a_deep_quad(row, depth, false), block);
    }
    store4(row, column, sums);
}
