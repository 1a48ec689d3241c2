// Part of weft/tile.glsl: a group's whole product, with copies running ahead of the arithmetic.

// The kernel defines these three. Rows and columns count from the corner of the group's tile. A
// fetch gives 16 bytes from that element on, as they lie in the buffer, and zeros outside the matrix.
uvec4 tile_fetch_a(const uint row, const uint k);
uvec4 tile_fetch_b(const uint k, const uint column);
void tile_output(const uint row, const uint column, const TILE_SUM4 sums);

// With TILE_BOXES it defines these too, as calls of tile_copy_box() for the depths from k on.
#ifdef TILE_BOXES
bool tile_box_a(const uvec4 factor, const uint signal, const uint k);
bool tile_box_b(const uvec4 factor, const uint signal, const uint k);
#else
#define tile_box_a(factor, signal, k) false
#define tile_box_b(factor, signal, k) false
#endif

// With TILE_SERIES it defines these too, and calls tile_products(). Each says which of the group's
// tiles is meant from now on: by fetches and boxes, which run ahead, and by outputs.
#ifdef TILE_SERIES
void tile_aim_fetch(const uint tile);
void tile_aim_output(const uint tile);
#else
#define tile_aim_fetch(tile)
#define tile_aim_output(tile)
#endif

#if TILE_K % TILE_DEPTH != 0 || (!TILE_BY_SUBGROUPS && TILE_K % (8 * TILE_PIECE) != 0)
#error TILE_K does not suit this body
#endif
#if defined(TILE_I8) && (!TILE_A_BY_ROWS || TILE_B_BY_ROWS)
#error 8-bit factors must both be stored along the depth
#endif
#if !TILE_BY_SUBGROUPS && TILE_B_BY_ROWS && TILE_N % 64 != 0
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

#if TILE_BY_SUBGROUPS
// A warp's share of both factors for one step of TILE_DEPTH, in registers.
struct tile_fragments {
    TILE_LEFT left[TILE_STRIPS];
    TILE_RIGHT right[TILE_COLUMNS / 16];
};

tile_fragments tile_load_fragments(const uint stage, const uint k) {
    tile_fragments loaded;
    [[unroll]] for (uint strip = 0; strip < TILE_STRIPS; strip++) {
        loaded.left[strip] = tile_load_left(tile_a(stage), tile_first_row(strip), k);
    }
    [[unroll]] for (uint block = 0; block < TILE_COLUMNS / 16; block++) {
        uint column = tile_first_column(TILE_COLUMNS) + 16 * block;
        loaded.right[block] = tile_load_right(tile_b(stage), column, k);
    }
    return loaded;
}

void tile_multiply_fragments(inout TILE_SUMS(sums, TILE_COLUMNS), const tile_fragments from) {
    [[unroll]] for (uint block = 0; block < TILE_COLUMNS / 16; block++) {
        [[unroll]] for (uint strip = 0; strip < TILE_STRIPS; strip++) {
            sums[strip][block] = tile_multiply_block(from.left[strip], from.right[block], sums[strip][block]);
        }
    }
}
#endif

uint tile_after(const uint stage) {
    return stage + 1 < TILE_STAGES ? stage + 1 : 0;
}

#if TILE_ASYNC

// A warpgroup is still reading the stage before the current one.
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
#define TILE_PREFETCHES (TILE_BODY == TILE_MMA && TILE_STAGES > 2 && TILE_STAGE_BYTES > 16384)
#define TILE_STAGE_BYTES ((TILE_M + TILE_N) * TILE_K / TILE_PIECE * 16)
// That loop is fastest with no branch in it, so it goes on copying zeros past the last depth.
#if TILE_PREFETCHES && !defined(TILE_SERIES)
#define TILE_COPIES_PAST_END true
#else
#define TILE_COPIES_PAST_END false
#endif

uint tile_fetched, tile_fetched_depth; // the tile that is copied next, and from what depth
uint tile_stage, tile_round;           // the stage that is multiplied next, and its turn
bool tile_copies_pieces = TILE_SIGNALS == 0;

void tile_copy_stage(const uint k) {
    uvec4 a = tile_a(tile_free), b = tile_b(tile_free);
    if (!tile_box_a(a, tile_free, k)) {
        TILE_COPY(a, TILE_A_PIECE(k))
        tile_copies_pieces = true;
    }
    if (!tile_box_b(b, tile_free, k)) {
        TILE_COPY(b, TILE_B_PIECE(k))
        tile_copies_pieces = true;
    }
    tile_signal_commit(tile_free);
}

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
    tile_free = tile_after(tile_free);
}

void tile_start(const uint count, const uint depth) {
    tile_free = tile_stage = tile_round = tile_fetched = tile_fetched_depth = 0;
    tile_prepare_signals();
    tile_aim_fetch(0);
    [[dont_unroll]] for (uint stage = 0; stage < TILE_AHEAD; stage++) {
        tile_start_stage(count, depth);
    }
}

// After this, no warp reads the free stage any more, and the pieces of the next have arrived.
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
                tile_stage = tile_after(tile_stage);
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
        // Whichever leaves the warp free sooner starts first.
#if TILE_BY_SUBGROUPS || TILE_SIGNALS > 0
        tile_start_stage(count, depth);
        tile_signal_wait(tile_stage, tile_round);
        tile_multiply_stage(sums, tile_stage);
#else
        tile_multiply_stage(sums, tile_stage);
        tile_start_stage(count, depth);
#endif
        tile_wait(1);
        tile_stage = tile_after(tile_stage);
        tile_round += uint(tile_stage == 0);
    }
}
#endif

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

void tile_start(const uint count, const uint depth) {}

// Multiplies a stage, fills the next from the registers, and fetches the depths from `k` on.
#if TILE_BY_SUBGROUPS && TILE_STAGES == 1
// The stage is free once its last factors are in registers, so their products hide its filling.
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
    tile_fill_stage(tile_after(stage));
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
        stage = tile_after(stage);
    }
}

#endif

void tile_finish(const uint tile, const uint count, const uint depth) {
    TILE_SUMS(sums, TILE_COLUMNS);
    TILE_EACH_SUM(TILE_COLUMNS) {
        sums[strip][block][n] = TILE_SUM(0);
    }
    tile_accumulate(sums, tile, count, depth);
    tile_aim_output(tile);
    tile_wait(0);
    tile_end(sums);
#ifdef TILE_PAIRS
    weft_cluster_barrier(); // so that no group ends while its copies are on their way to the other
#else
    barrier();
#endif
    TILE_EACH_QUAD(sums, TILE_COLUMNS, tile_output(row, column, quad))
}

// Multiplies over the depths from 0 up to `depth`, and passes every sum to tile_output() once.
void tile_product(const uint depth) {
    tile_start(1, depth);
    tile_finish(0, 1, depth);
}

#ifdef TILE_SERIES
// The same for `count` tiles, at least one. Each tile's factors arrive while the last is put out.
void tile_products(const uint count, const uint depth) {
    tile_start(count, depth);
    [[dont_unroll]] for (uint tile = 0; tile < count; tile++) {
        tile_finish(tile, count, depth);
    }
}
#endif
