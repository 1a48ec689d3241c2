// Part of weft/tile.glsl: a group's whole product, with copies running ahead of the arithmetic.

// The kernel defines these three. Rows and columns count from the corner of the group's tile. A
// fetch gives 16 bytes from that element on, as they lie in the buffer, and zeros outside the matrix.
uvec4 tile_fetch_a(const uint row, const uint k);
uvec4 tile_fetch_b(const uint k, const uint column);
void tile_output(const uint row, const uint column, const TILE_SUM4 sums);

#if TILE_K % TILE_DEPTH != 0 || (!TILE_OPAQUE && TILE_K % (8 * TILE_PIECE) != 0)
#error TILE_K does not suit this body
#endif
#if defined(TILE_I8) && (!TILE_A_BY_ROWS || TILE_B_BY_ROWS)
#error 8-bit factors must both be stored along the depth
#endif
#if !TILE_OPAQUE && TILE_B_BY_ROWS && TILE_N % 64 != 0
#error TILE_N must be a multiple of 64
#endif

uvec4 tile_a(const uint stage) {
    return TILE_FACTOR(stage * TILE_STAGE_SIZE, TILE_A_LINES, TILE_A_LENGTH, TILE_A_BY_ROWS != 0);
}

uvec4 tile_b(const uint stage) {
    return TILE_FACTOR(stage * TILE_STAGE_SIZE + TILE_SIZE(TILE_A_LINES, TILE_A_LENGTH),
                       TILE_B_LINES, TILE_B_LENGTH, TILE_B_BY_ROWS == 0);
}

#if TILE_A_BY_ROWS
#define TILE_A_PIECE(k) tile_fetch_a(line, k + along)
#else
#define TILE_A_PIECE(k) tile_fetch_a(along, k + line)
#endif
#if TILE_B_BY_ROWS
#define TILE_B_PIECE(k) tile_fetch_b(k + line, along)
#else
#define TILE_B_PIECE(k) tile_fetch_b(k + along, line)
#endif

void tile_multiply_stage(inout TILE_SUMS(sums, TILE_COLUMNS), const uint stage) {
    tile_begin(sums);
    TILE_UNROLL for (uint k = 0; k < TILE_K; k += TILE_DEPTH) {
        tile_multiply(sums, tile_a(stage), tile_b(stage), k, true);
    }
    tile_commit();
}

uint tile_after(const uint stage) {
    return stage + 1 < TILE_STAGES ? stage + 1 : 0;
}

#if TILE_ASYNC

// A warpgroup is still reading the stage before the current one.
#define TILE_AHEAD (TILE_STAGES - 1 - TILE_BODY / TILE_WARPGROUP)
#if TILE_AHEAD < 1
#error TILE_STAGES is too small
#endif

void tile_start_stage(const uint stage, const uint k, const uint depth) {
    uvec4 a = tile_a(stage), b = tile_b(stage);
    if (k < depth) {
        TILE_COPY(a, TILE_A_PIECE(k))
        TILE_COPY(b, TILE_B_PIECE(k))
    }
    weft_copies_commit();
}

void tile_accumulate(inout TILE_SUMS(sums, TILE_COLUMNS), const uint depth) {
    [[dont_unroll]] for (uint stage = 0; stage < TILE_AHEAD; stage++) {
        tile_start_stage(stage, stage * TILE_K, depth);
    }
    uint stage = 0, free = TILE_AHEAD;
    [[dont_unroll]] for (uint k = 0; k < depth; k += TILE_K) {
        weft_copies_wait(TILE_AHEAD - 1);
        barrier();
#if TILE_OPAQUE // its products keep the warp busy, so the copies start first
        tile_start_stage(free, k + TILE_AHEAD * TILE_K, depth);
        tile_multiply_stage(sums, stage);
#else
        tile_multiply_stage(sums, stage);
        tile_start_stage(free, k + TILE_AHEAD * TILE_K, depth);
#endif
        tile_wait(1);
        stage = tile_after(stage);
        free = tile_after(free);
    }
}

#else

// A stage waits in registers for a whole step, so that no compiler can move its loads to their use.
uvec4 tile_next_a[(TILE_M * TILE_K / TILE_PIECE + TILE_THREADS - 1) / TILE_THREADS];
uvec4 tile_next_b[(TILE_N * TILE_K / TILE_PIECE + TILE_THREADS - 1) / TILE_THREADS];

void tile_fetch_stage(const uint k) {
    uvec4 a = tile_a(0), b = tile_b(0);
    TILE_EACH_PIECE(a, tile_next_a[n] = TILE_A_PIECE(k))
    TILE_EACH_PIECE(b, tile_next_b[n] = TILE_B_PIECE(k))
}

void tile_fill_stage(const uint stage) {
    uvec4 a = tile_a(stage), b = tile_b(stage);
    TILE_COPY(a, tile_next_a[n])
    TILE_COPY(b, tile_next_b[n])
}

void tile_accumulate(inout TILE_SUMS(sums, TILE_COLUMNS), const uint depth) {
    const bool single = TILE_STAGES == 1;
    tile_fetch_stage(0);
    if (!single) {
        tile_fill_stage(0);
        tile_fetch_stage(TILE_K);
    }
    uint stage = 0;
    [[dont_unroll]] for (uint k = 0; k < depth; k += TILE_K) {
        barrier();
        tile_fill_stage(tile_after(stage));
        tile_fetch_stage(k + (single ? 1 : 2) * TILE_K);
        if (single) {
            barrier();
        }
        tile_multiply_stage(sums, stage);
        tile_wait(0);
        stage = tile_after(stage);
    }
}

#endif

// Multiplies over the depths from 0 up to `depth`, and passes every sum to tile_output() once.
void tile_product(const uint depth) {
    TILE_SUMS(sums, TILE_COLUMNS);
    TILE_EACH_SUM(TILE_COLUMNS) {
        sums[strip][block][n] = TILE_SUM(0);
    }
    tile_accumulate(sums, depth);
    tile_wait(0);
    tile_end(sums);
    barrier();
    TILE_EACH_QUAD(sums, TILE_COLUMNS, tile_output(row, column, quad))
}
