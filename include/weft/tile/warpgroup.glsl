// Part of weft/tile.glsl: blocks of sums in the layout of Hopper's wgmma, where four warps multiply
// 64 rows together. Each four neighbouring invocations hold rows r and r + 8 of a block, and each
// of them two neighbouring columns out of every eight. None of this needs subgroups.

uint tile_warp() {
    return gl_LocalInvocationID.x / 32;
}

// ---- What the translator replaces ----

// The value of the invocation whose number differs from this one's in `bits`, which are below 4.
uvec4 weft_exchange(const uvec4 value, const uint bits) {
    weft_tile_memory[TILE_SCRATCH + gl_LocalInvocationID.x] = value;
    barrier();
    uvec4 other = weft_tile_memory[TILE_SCRATCH + (gl_LocalInvocationID.x ^ bits)];
    barrier();
    return other;
}

#include "weft/tile/mma_layout.glsl"

// Comes between the last use of any sums or left factors and the next product with them.
void weft_products_begin() {}

void weft_products_commit() {}

void weft_products_wait(const uint pending) {}

void weft_turn_wait(const uint team) {
    barrier();
}

void weft_turn_give(const uint team) {}

// The first team has been given a turn that it will not use.
void weft_turn_take_back(const uint team) {}

void tile_commit() {
    weft_products_commit();
}

void tile_wait(const uint pending) {
    weft_products_wait(pending);
}

// ---- Turns ----

// Teams of four warps can start their products in turns, so that one has the matrix units while the
// others do other work. Turns stand in for barrier(), but share no memory. They promise only that,
// when a team gets its turn, every other has ended its own turn before.
#define TILE_TEAMS (TILE_WARPS_DOWN / 4)

// Comes once, before the first turn.
void tile_prepare_turns() {
    if (TILE_TEAMS > 1 && tile_warp() / 4 == TILE_TEAMS - 1) {
        weft_turn_give(0);
    }
}

// Comes once, after the last.
void tile_close_turns() {
    if (TILE_TEAMS > 1) {
        weft_turn_take_back(tile_warp() / 4);
    }
}

void tile_begin_turn() {
    if (TILE_TEAMS > 1) {
        weft_turn_wait(tile_warp() / 4);
    } else {
        barrier();
    }
}

void tile_end_turn() {
    if (TILE_TEAMS > 1) {
        weft_turn_give((tile_warp() / 4 + 1) % TILE_TEAMS);
    }
}

// ---- Factors ----

// A descriptor is the place of a factor's first element, before swizzling, and the distance between
// panels of 64 rows or columns; that is 0 if lines run along the depth.
uvec2 tile_describe(const uvec4 factor, const uint first, const uint depth) {
    uint line = factor.w != 0 ? first : depth;
    uint piece = (factor.w != 0 ? depth : first) / TILE_PIECE;
    return uvec2(factor.x + (piece / 8 * factor.y + line) * 8 + piece % 8,
                 factor.w != 0 ? 0 : 8 * factor.y);
}

// Of a factor whose lines run along the depth.
TILE_LEFT tile_load_left(const uvec4 factor, const uint row, const uint depth) {
    uvec4 left;
    [[unroll]] for (uint n = 0; n < 4; n++) {
        uint place = tile_place(factor, row + tile_row(n % 2 * 2), depth / TILE_PIECE + n / 2);
        left[n] = weft_tile_memory[place][gl_LocalInvocationID.x % 4];
    }
    return left;
}

// `index` is a row of the left factor or a column of the right one.
TILE_SUM tile_element(const uint start, const uint panel, const uint index, const uint depth) {
    uint along = panel == 0 ? depth : index % 64;
    uint place = start + (panel == 0 ? index * 8 : depth * 8 + index / 64 * panel) + along / TILE_PIECE;
    return tile_unpack(weft_tile_memory[place ^ place / 8 % 8][along % TILE_PIECE * 4 / TILE_PIECE],
                       along);
}
