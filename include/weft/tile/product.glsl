// Part of weft/tile.glsl: a group's whole product, with copies running ahead of the arithmetic.

// The kernel defines these three. Rows and columns count from the corner of the group's tile. A
// fetch returns the 16 bytes of the buffer that start at that element, or zeros outside the matrix.
uvec4 tile_fetch_a(const uint row, const uint k);
uvec4 tile_fetch_b(const uint k, const uint column);
void tile_output(const uint row, const uint column, const TILE_SUM4 sums);

// With TILE_A_HELD it defines only the second of those, and this, which adds the product of the next
// TILE_K depths of A with a stage of B. It calls tile_held_product().
void tile_multiply_held(inout TILE_SUMS(sums, TILE_COLUMNS), const uvec4 b);

// With TILE_BOXES it defines these too. Each calls tile_copy_box() for the stage from depth k on.
#ifdef TILE_BOXES
bool tile_box_a(const uvec4 factor, const uint signal, const uint k);
bool tile_box_b(const uvec4 factor, const uint signal, const uint k);
#else
#define tile_box_a(factor, signal, k) false
#define tile_box_b(factor, signal, k) false
#endif

// With TILE_SERIES it defines these too, and calls tile_products(). They tell the kernel which of
// the group's tiles the following fetches, or outputs, belong to. Fetches run ahead of outputs.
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
    return TILE_FACTOR(stage * TILE_STAGE_SIZE + TILE_A_SIZE,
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
#ifdef TILE_A_HELD
    tile_multiply_held(sums, tile_b(stage));
#else
    tile_begin(sums);
    TILE_UNROLL for (uint k = 0; k < TILE_K; k += TILE_DEPTH) {
        tile_multiply(sums, tile_a(stage), tile_b(stage), k, true);
    }
    tile_commit();
#endif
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

uint tile_next_stage(const uint stage) {
    return stage + 1 < TILE_STAGES ? stage + 1 : 0;
}

// Each of these defines tile_start(), which fills the pipeline, and the loop, tile_accumulate().
#if TILE_ASYNC
#include "weft/tile/product_async.glsl"
#else
#include "weft/tile/product_registers.glsl"
#endif

void tile_sum(inout TILE_SUMS(sums, TILE_COLUMNS), const uint tile, const uint count, const uint depth) {
    TILE_EACH_SUM(TILE_COLUMNS) {
        sums[strip][block][n] = TILE_SUM(0);
    }
    tile_accumulate(sums, tile, count, depth);
    tile_aim_output(tile);
    tile_wait(0);
    tile_end(sums);
}

// Leaves the products over the depths from 0 up to `depth` in `sums`.
void tile_held_product(inout TILE_SUMS(sums, TILE_COLUMNS), const uint depth) {
    tile_start(1, depth);
    tile_sum(sums, 0, 1, depth);
}

void tile_finish(const uint tile, const uint count, const uint depth) {
    TILE_SUMS(sums, TILE_COLUMNS);
    tile_sum(sums, tile, count, depth);
#ifdef TILE_PAIRS
    weft_cluster_barrier(); // a group must not end while it is multicasting to the other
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
// The same for `count` tiles, at least one. A tile's first stages arrive while the tile before it
// is being stored.
void tile_products(const uint count, const uint depth) {
    tile_start(count, depth);
    [[dont_unroll]] for (uint tile = 0; tile < count; tile++) {
        tile_finish(tile, count, depth);
    }
}
#endif
