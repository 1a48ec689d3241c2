// Part of weft/tile.glsl: the main loop of a product whose stages are filled in the background, by
// cp.async or by tensor copies. The stages form a ring, with TILE_AHEAD of them in flight.

// wgmma is asynchronous, so it may still be reading the stage before the current one.
#if TILE_BODY == TILE_WARPGROUP
#define TILE_AHEAD (TILE_STAGES - 2)
#else
#define TILE_AHEAD (TILE_STAGES - 1)
#endif
#if TILE_AHEAD < 1
#error TILE_STAGES is too small
#endif

// With large stages, a compute unit has too few warps to hide the loads from shared memory. So the
// mma body then loads each step's fragments during the step before, which needs a third stage.
#ifdef TILE_A_HELD
#define TILE_PREFETCHES 0
#else
#define TILE_PREFETCHES (TILE_BODY == TILE_MMA && TILE_STAGES > 2 && TILE_STAGE_BYTES > 16384)
#endif
#define TILE_STAGE_BYTES ((TILE_M + TILE_N) * TILE_K / TILE_PIECE * 16)
// That loop is fastest with no branch in it, so it goes on copying zeros past the last depth.
#if TILE_PREFETCHES && !defined(TILE_SERIES)
#define TILE_COPIES_PAST_END true
#else
#define TILE_COPIES_PAST_END false
#endif

uint tile_fetched, tile_fetched_depth; // the tile that is copied next, and from what depth
uint tile_stage, tile_phase;           // the stage that is multiplied next, and its mbarrier phase
bool tile_copies_pieces = TILE_SIGNALS == 0; // true once any copy is not a tensor copy

void tile_copy_stage(const uint k) {
    uvec4 a = tile_a(tile_free_stage), b = tile_b(tile_free_stage);
#ifndef TILE_A_HELD
    if (!tile_box_a(a, tile_free_stage, k)) {
        TILE_COPY(a, TILE_A_PIECE(k))
        tile_copies_pieces = true;
    }
#endif
    if (!tile_box_b(b, tile_free_stage, k)) {
        TILE_COPY(b, TILE_B_PIECE(k))
        tile_copies_pieces = true;
    }
    tile_signal_commit(tile_free_stage);
}

// Starts to fill the free stage.
void tile_start_stage(const uint count, const uint depth) {
#ifdef TILE_SERIES
    if (tile_fetched_depth >= depth && tile_fetched + 1 < count) {
        tile_aim_fetch(++tile_fetched);
        tile_fetched_depth = 0;
    }
#endif
    if (TILE_COPIES_PAST_END || tile_fetched_depth < depth) {
        tile_copy_stage(tile_fetched_depth);
    }
    if (tile_copies_pieces) {
        weft_copies_commit();
    }
    tile_fetched_depth += TILE_K;
    tile_free_stage = tile_next_stage(tile_free_stage);
}

void tile_start(const uint count, const uint depth) {
    tile_free_stage = tile_stage = tile_phase = tile_fetched = tile_fetched_depth = 0;
    tile_prepare_signals();
    tile_aim_fetch(0);
    [[dont_unroll]] for (uint stage = 0; stage < TILE_AHEAD; stage++) {
        tile_start_stage(count, depth);
    }
}

// Waits until no warp reads the free stage any more, and the next stage's pieces have arrived.
void tile_begin_step() {
    if (tile_copies_pieces) {
        weft_copies_wait(TILE_AHEAD - 1);
    }
#ifdef TILE_PAIRS
    if (tile_copies_pieces) {
        barrier();
    }
    weft_cluster_barrier();
#else
    barrier();
#endif
}

#if TILE_PREFETCHES
void tile_accumulate(inout TILE_SUMS(sums, TILE_COLUMNS), const uint tile, const uint count,
                     const uint depth) {
    tile_begin_step();
    tile_fragments next = tile_load_fragments(tile_stage, 0);
    [[dont_unroll]] for (uint k = 0; k < depth; k += TILE_K) {
        tile_start_stage(count, depth);
        [[unroll]] for (uint step = TILE_DEPTH; step <= TILE_K; step += TILE_DEPTH) {
            tile_fragments current = next;
            if (step == TILE_K) {
                tile_begin_step();
                tile_stage = tile_next_stage(tile_stage);
            }
            next = tile_load_fragments(tile_stage, step % TILE_K);
            tile_multiply_fragments(sums, current);
        }
    }
    if (TILE_COPIES_PAST_END) {
        weft_copies_wait(0); // before the kernel ends, or starts another product
    }
}
#else
void tile_accumulate(inout TILE_SUMS(sums, TILE_COLUMNS), const uint tile, const uint count,
                     const uint depth) {
    [[dont_unroll]] for (uint k = 0; k < depth; k += TILE_K) {
        tile_begin_step();
        // Of the copies and the products, those that take less time to issue come first.
#if TILE_BY_SUBGROUPS || TILE_SIGNALS > 0
        tile_start_stage(count, depth);
        tile_signal_wait(tile_stage, tile_phase);
        tile_multiply_stage(sums, tile_stage);
#else
        tile_multiply_stage(sums, tile_stage);
        tile_start_stage(count, depth);
#endif
        tile_wait(1);
        tile_stage = tile_next_stage(tile_stage);
        tile_phase += uint(tile_stage == 0);
    }
}
#endif
