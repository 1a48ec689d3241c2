// Part of weft/tile.glsl: the main loop of a product on a chip with no asynchronous copies. Each
// stage is loaded into registers, and stored to shared memory one step later.

// These are loaded one pass of the loop before their use, so no compiler can sink the loads to it.
uvec4 tile_next_a[(TILE_M * TILE_K / TILE_PIECE + TILE_THREADS - 1) / TILE_THREADS];
uvec4 tile_next_b[(TILE_N * TILE_K / TILE_PIECE + TILE_THREADS - 1) / TILE_THREADS];

void tile_fetch_stage(const uint k) {
    uvec4 a = tile_a(0), b = tile_b(0);
#ifndef TILE_A_HELD
    TILE_EACH_PIECE(a, tile_next_a[n] = TILE_A_PIECE(k))
#endif
    TILE_EACH_PIECE(b, tile_next_b[n] = TILE_B_PIECE(k))
}

void tile_fill_stage(const uint stage) {
    uvec4 a = tile_a(stage), b = tile_b(stage);
#ifndef TILE_A_HELD
    TILE_COPY(a, tile_next_a[n])
#endif
    TILE_COPY(b, tile_next_b[n])
}

void tile_start(const uint count, const uint depth) {}

// Multiplies a stage, fills the next from the registers, and fetches the depths from `k` on.
#if TILE_BY_SUBGROUPS && TILE_STAGES == 1 && !defined(TILE_A_HELD)
// The only stage can be refilled once its last fragments are in registers. Multiplying those then
// hides the latency of the stores.
void tile_step(inout TILE_SUMS(sums, TILE_COLUMNS), const uint stage, const uint k) {
    const uint last = TILE_K - TILE_DEPTH;
    [[unroll]] for (uint depth = 0; depth < last; depth += TILE_DEPTH) {
        tile_multiply(sums, tile_a(0), tile_b(0), depth, true);
    }
    tile_fragments held = tile_load_fragments(0, last);
    barrier();
    tile_fill_stage(0);
    tile_multiply_fragments(sums, held);
    tile_fetch_stage(k);
}
#else
void tile_step(inout TILE_SUMS(sums, TILE_COLUMNS), const uint stage, const uint k) {
    if (TILE_STAGES == 1) {
        tile_multiply_stage(sums, stage);
        barrier();
    }
    tile_fill_stage(tile_next_stage(stage));
    tile_fetch_stage(k);
    if (TILE_STAGES > 1) {
        tile_multiply_stage(sums, stage);
    }
}
#endif

void tile_accumulate(inout TILE_SUMS(sums, TILE_COLUMNS), const uint tile, const uint count,
                     const uint depth) {
#ifdef TILE_SERIES
    tile_aim_fetch(tile);
    barrier(); // after the last tile's use of the scratch
#endif
    tile_fetch_stage(0);
    tile_fill_stage(0);
    tile_fetch_stage(TILE_K);
    uint stage = 0;
    [[dont_unroll]] for (uint k = 0; k < depth; k += TILE_K) {
        barrier();
        tile_step(sums, stage, k + 2 * TILE_K);
        stage = tile_next_stage(stage);
    }
}
