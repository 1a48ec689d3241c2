// Part of weft/tile.glsl: the body for NVIDIA's mma.sync and ldmatrix. Each warp loads its factors
// from swizzled shared memory into registers, and multiplies 16 by 16 blocks of them.

#define TILE_RIGHT uvec4

uint tile_warp() {
    return gl_SubgroupID;
}

// ---- Functions that the translator replaces with instructions ----

// The value of the lane whose number differs from this one's in `bits`.
uvec4 weft_exchange(const uvec4 value, const uint bits) {
    return subgroupShuffleXor(value, bits);
}

#include "weft/tile/mma_layout.glsl"

// ldmatrix: loads four matrices of 8 by 8 halves. Lane 8i + r gives the place of row r of matrix i.
// Component i of the result is the lane's pair of matrix i, or of its transpose.
uvec4 weft_load_matrices(const uint place, const bool transposed) {
    uint row = tile_lane() / 4, pair = tile_lane() % 4;
    uvec4 words = uvec4(0);
    [[dont_unroll]] for (uint n = 0; n < 8; n++) {
        uint column = 2 * pair + n % 2;
        uvec2 at = transposed ? uvec2(column, row) : uvec2(row, column);
        uint word = weft_tile_memory[subgroupShuffle(place, n / 2 * 8 + at.x)][at.y / 2];
        words[n / 2] |= (word >> at.y % 2 * 16 & 0xffff) << n % 2 * 16;
    }
    return words;
}

// Two mma.sync, which add the product of two factors from weft_load_matrices() to a block.
TILE_BLOCK weft_multiply_block(const TILE_BLOCK block, const uvec4 left, const uvec4 right,
                               const uint type) {
    TILE_BLOCK sums = block;
    const uint per_word = TILE_PIECE / 4;
    [[dont_unroll]] for (uint n = 0; n < 8; n++) {
        [[dont_unroll]] for (uint word = 0; word < 8; word++) {
            uvec4 a = subgroupShuffle(left, tile_row(n) % 8 * 4 + word % 4);
            uvec4 b = subgroupShuffle(right, tile_column(n) % 8 * 4 + word % 4);
            for (uint k = 0; k < per_word; k++) {
                sums[n] += tile_unpack(a[word / 4 * 2 + tile_slot(n)], k) *
                           tile_unpack(b[n / 4 * 2 + word / 4], k);
            }
        }
    }
    return sums;
}

// ---- Factors ----

// Loads 16 rows or columns from `first` on, and TILE_DEPTH depths. Of the four matrices, those with
// `far_index` have the last 8 rows or columns, and those with `far_depth` the later depths.
uvec4 tile_load_block(const uvec4 factor, const uint first, const uint depth, const uint far_index,
                      const uint far_depth) {
    bool along_depth = factor.w != 0;
    uint line = tile_lane() % 8 + 8 * (along_depth ? far_index : far_depth);
    uint piece = along_depth ? depth / TILE_PIECE + far_depth : first / TILE_PIECE + far_index;
    return weft_load_matrices(tile_place(factor, along_depth ? first : depth, line, piece), !along_depth);
}

TILE_LEFT tile_load_left(const uvec4 factor, const uint row, const uint depth) {
    return tile_load_block(factor, row, depth, tile_lane() / 8 % 2, tile_lane() / 16);
}

TILE_RIGHT tile_load_right(const uvec4 factor, const uint column, const uint depth) {
    return tile_load_block(factor, column, depth, tile_lane() / 16, tile_lane() / 8 % 2);
}

// ---- Products ----

#define tile_zero_block() TILE_SUM[8](0, 0, 0, 0, 0, 0, 0, 0)
#define tile_multiply_block(left, right, block) weft_multiply_block(block, left, right, TILE_TYPE)

void tile_commit() {}

void tile_wait(const uint pending) {}
