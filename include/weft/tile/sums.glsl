// Part of weft/tile.glsl: products into sums that are TILE_WIDTH columns wide.
//
// Products may run in the background, as wgmma does, so they follow this pattern:
//     tile_begin(sums);
//     tile_multiply(sums, ...);   any number of times
//     tile_commit();              closes the batch
//     tile_wait(pending);         waits until at most `pending` batches are unfinished
//     tile_end(sums);             the sums can now be read

#define TILE_STRIP TILE_SUM[TILE_WIDTH / 16][8]

#if TILE_BY_SUBGROUPS

void tile_begin(inout TILE_SUMS(sums, TILE_WIDTH)) {}

void tile_end(inout TILE_SUMS(sums, TILE_WIDTH)) {}

void tile_multiply(inout TILE_SUMS(sums, TILE_WIDTH), const TILE_LEFT left[TILE_STRIPS],
                   const uvec4 b, const uint depth, const bool adds) {
    [[unroll]] for (uint block = 0; block < TILE_WIDTH / 16; block++) {
        TILE_RIGHT right = tile_load_right(b, tile_first_column(TILE_WIDTH) + 16 * block, depth);
        [[unroll]] for (uint strip = 0; strip < TILE_STRIPS; strip++) {
            if (!adds) {
                sums[strip][block] = tile_zero_block();
            }
            sums[strip][block] = tile_multiply_block(left[strip], right, sums[strip][block]);
        }
    }
}

void tile_multiply(inout TILE_SUMS(sums, TILE_WIDTH), const uvec4 a, const uvec4 b,
                   const uint depth, const bool adds) {
    TILE_LEFT left[TILE_STRIPS];
    [[unroll]] for (uint strip = 0; strip < TILE_STRIPS; strip++) {
        left[strip] = tile_load_left(a, tile_first_row(strip), depth);
    }
    tile_multiply(sums, left, b, depth, adds);
}

#else

// The portable form of wgmma, given this invocation's two rows of the left factor.
TILE_STRIP tile_add_rows(TILE_STRIP sums, const TILE_SUM rows[2][TILE_DEPTH], const uint b,
                         const uint b_panel, const bool adds) {
    for (uint block = 0; block < TILE_WIDTH / 16; block++) {
        [[dont_unroll]] for (uint n = 0; n < 8; n++) {
            TILE_SUM sum = adds ? sums[block][n] : TILE_SUM(0);
            [[dont_unroll]] for (uint k = 0; k < TILE_DEPTH; k++) {
                sum += rows[tile_slot(n)][k] * tile_element(b, b_panel, 16 * block + tile_column(n), k);
            }
            sums[block][n] = sum;
        }
    }
    return sums;
}

// One wgmma, with both factors given by descriptors.
TILE_STRIP weft_multiply(const TILE_STRIP sums, const uint a, const uint a_panel, const uint b,
                         const uint b_panel, const bool adds, const uint type) {
    TILE_SUM rows[2][TILE_DEPTH];
    [[dont_unroll]] for (uint n = 0; n < 2 * TILE_DEPTH; n++) {
        uint row = tile_warp() % 4 * 16 + tile_row(n % 2 * 2);
        rows[n % 2][n / 2] = tile_element(a, a_panel, row, n / 2);
    }
    return tile_add_rows(sums, rows, b, b_panel, adds);
}

#ifndef TILE_I8
// The same, with the left factor in registers, in the layout of a block of sums.
TILE_STRIP weft_multiply_held(const TILE_STRIP sums, const uvec4 left, const uint b,
                              const uint b_panel, const bool adds, const uint type) {
    weft_tile_memory[TILE_SCRATCH + gl_LocalInvocationID.x] = left;
    barrier();
    TILE_SUM rows[2][TILE_DEPTH];
    [[dont_unroll]] for (uint n = 0; n < 2 * TILE_DEPTH; n++) {
        uint k = n / 2;
        uint holder = TILE_SCRATCH + gl_LocalInvocationID.x / 4 * 4 + k % 8 / 2;
        rows[n % 2][k] = tile_unpack(weft_tile_memory[holder][k / 8 * 2 + n % 2], k);
    }
    barrier();
    return tile_add_rows(sums, rows, b, b_panel, adds);
}

void tile_multiply(inout TILE_SUMS(sums, TILE_WIDTH), const TILE_LEFT left[TILE_STRIPS],
                   const uvec4 b, const uint depth, const bool adds) {
    uvec2 right = tile_describe(b, 0, depth);
    TILE_UNROLL for (uint strip = 0; strip < TILE_STRIPS; strip++) {
        sums[strip] = weft_multiply_held(sums[strip], left[strip], right.x, right.y, adds, TILE_TYPE);
    }
}
#endif

void tile_multiply(inout TILE_SUMS(sums, TILE_WIDTH), const uvec4 a, const uvec4 b,
                   const uint depth, const bool adds) {
    uvec2 right = tile_describe(b, 0, depth);
    TILE_UNROLL for (uint strip = 0; strip < TILE_STRIPS; strip++) {
        uvec2 left = tile_describe(a, tile_first_row(strip) / 64 * 64, depth);
        sums[strip] = weft_multiply(sums[strip], left.x, left.y, right.x, right.y, adds, TILE_TYPE);
    }
}

// Keeps the compiler from moving work on the sums past this point.
TILE_STRIP weft_pin(const TILE_STRIP sums) {
    return sums;
}

void tile_end(inout TILE_SUMS(sums, TILE_WIDTH)) {
    TILE_UNROLL for (uint strip = 0; strip < TILE_STRIPS; strip++) {
        sums[strip] = weft_pin(sums[strip]);
    }
}

void tile_begin(inout TILE_SUMS(sums, TILE_WIDTH)) {
    tile_end(sums);
    weft_products_begin();
}

#endif

#undef TILE_STRIP
