// The factors of a product, for kernels that multiply with no matrix units. See factor.glsl.
#undef ACCESS
#define ACCESS A_ACCESS
#define FACTOR a
#define PLACE 0
#define EXTENT m
#define ALONG_K A_ALONG_K
#include "factor.glsl"

#ifdef B_READ_ONCE
#define STREAMED
#endif
#define ACCESS B_ACCESS
#define FACTOR b
#define PLACE 1
#define EXTENT n
#define ALONG_K B_ALONG_K
#include "factor.glsl"

// Four steps of four columns of b, as they lie in memory.
void read_block(uint column, uint depth, out SUM4 block[4], bool whole) {
    UNROLLED(j, 4) {
        block[j] = b_quad(column + j * B_ALONG_K, depth + j * (1 - B_ALONG_K), whole);
    }
}

// Adds their products with those steps of one row of a.
SUM4 add_block(SUM4 sums, SUM4 a, SUM4 block[4]) {
    UNROLLED(j, 4) {
        SUM4 across = SUM4(block[0][j], block[1][j], block[2][j], block[3][j]);
        sums = add_product(sums, a[j], B_ALONG_K != 0 ? across : block[j]);
    }
    return sums;
}
