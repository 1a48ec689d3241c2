// Part of weft/tile.glsl: the body for Hopper's wgmma, in which a warpgroup of four warps multiplies
// 64 rows together. Its portable form needs no subgroups, and so is also the plain body.

uint tile_warp() {
    return gl_LocalInvocationID.x / 32;
}

// ---- Functions that the translator replaces with instructions ----

// The value of the invocation whose number differs from this one's in `bits`, which are below 32.
uvec4 weft_exchange(const uvec4 value, const uint bits) {
    weft_tile_memory[TILE_SCRATCH + gl_LocalInvocationID.x] = value;
    barrier();
    uvec4 other = weft_tile_memory[TILE_SCRATCH + (gl_LocalInvocationID.x ^ bits)];
    barrier();
    return other;
}

#include "weft/tile/mma_layout.glsl"

// wgmma.fence: it must come between any other use of sums or left factors and a product with them.
void weft_products_begin() {}

void weft_products_commit() {}

void weft_products_wait(const uint pending) {}

void weft_turn_wait(const uint warpgroup) {
    barrier();
}

void weft_turn_give(const uint warpgroup) {}

// Consumes the turn that the first warpgroup is given after the last one has ended.
void weft_turn_take_back(const uint warpgroup) {}

void tile_commit() {
    weft_products_commit();
}

void tile_wait(const uint pending) {
    weft_products_wait(pending);
}

// ---- Turns ----

// Warpgroups can start their products in turns ("ping-pong" scheduling), so that one has the matrix
// units while the others do other work. A turn replaces barrier(), with a weaker guarantee: when a
// warpgroup begins its turn, each of the others has ended its previous one. Unlike barrier(), it
// does not make stores visible.
#define TILE_WARPGROUPS (TILE_WARPS_DOWN / 4)

// Call this once, before the first turn.
void tile_prepare_turns() {
    if (TILE_WARPGROUPS > 1 && tile_warp() / 4 == TILE_WARPGROUPS - 1) {
        weft_turn_give(0);
    }
}

// Call this once, after the last turn.
void tile_close_turns() {
    if (TILE_WARPGROUPS > 1) {
        weft_turn_take_back(tile_warp() / 4);
    }
}

void tile_begin_turn() {
    if (TILE_WARPGROUPS > 1) {
        weft_turn_wait(tile_warp() / 4);
    } else {
        barrier();
    }
}

void tile_end_turn() {
    if (TILE_WARPGROUPS > 1) {
        weft_turn_give((tile_warp() / 4 + 1) % TILE_WARPGROUPS);
    }
}

// ---- Factors ----

// The two numbers that make wgmma's matrix descriptor. One is the place of the first element, before
// swizzling. The other is the distance between panels of 64 rows or columns, or 0 if the factor's
// lines run along the depth.
uvec2 tile_describe(const uvec4 factor, const uint first, const uint depth) {
    uint line = factor.w != 0 ? first : depth;
    uint piece = (factor.w != 0 ? depth : first) / TILE_PIECE;
    return uvec2(factor.x + (piece / 8 * factor.y + line) * 8 + piece % 8,
                 factor.w != 0 ? 0 : 8 * factor.y);
}

// The factor's lines must run along the depth.
TILE_LEFT tile_load_left(const uvec4 factor, const uint row, const uint depth) {
    uvec4 left;
    [[unroll]] for (uint n = 0; n < 4; n++) {
        uint place = tile_place(factor, row + tile_row(n % 2 * 2), depth / TILE_PIECE + n / 2);
        left[n] = weft_tile_memory[place][gl_LocalInvocationID.x % 4];
    }
    return left;
}

// Reads one element through a descriptor. `index` is a row of the left factor or a column of the
// right one.
TILE_SUM tile_element(const uint start, const uint panel, const uint index, const uint depth) {
    uint along = panel == 0 ? depth : index % 64;
    uint place = start + (panel == 0 ? index * 8 : depth * 8 + index / 64 * panel) + along / TILE_PIECE;
    return tile_unpack(weft_tile_memory[place ^ place / 8 % 8][along % TILE_PIECE * 4 / TILE_PIECE],
                       along);
}
