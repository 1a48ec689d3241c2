// Part of weft/tile.glsl: blocks of sums in the layout of Hopper's wgmma, where four warps multiply
// 64 rows together. Each four neighbouring invocations hold rows r and r + 8 of a block, and each
// of them two neighbouring columns out of every eight. None of this needs subgroups.

#define TILE_BLOCK TILE_SUM[8]
#define TILE_LEFT uvec4
#define TILE_SLOTS 2
#define TILE_QUADS 2
#define TILE_FOR_LAYOUT(statement) statement;

uint tile_warp() {
    return gl_LocalInvocationID.x / 32;
}

// ---- Positions ----

void tile_prepare() {}

uint tile_slot(const uint n) {
    return n / 2 % 2;
}

uint tile_row(const uint n) {
    return gl_LocalInvocationID.x % 32 / 4 + 8 * tile_slot(n);
}

uint tile_column(const uint n) {
    return gl_LocalInvocationID.x % 4 * 2 + n / 4 * 8 + n % 2;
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

TILE_SUM tile_unpack(const uint word, const uint n) {
#if defined(TILE_I8)
    return bitfieldExtract(int(word), int(n % 4 * 8), 8);
#elif defined(TILE_BF16)
    return uintBitsToFloat(word >> n % 2 * 16 << 16);
#else
    return unpackHalf2x16(word >> n % 2 * 16).x;
#endif
}

// `index` is a row of the left factor or a column of the right one.
TILE_SUM tile_element(const uint start, const uint panel, const uint index, const uint depth) {
    uint along = panel == 0 ? depth : index % 64;
    uint place = start + (panel == 0 ? index * 8 : depth * 8 + index / 64 * panel) + along / TILE_PIECE;
    return tile_unpack(weft_tile_memory[place ^ place / 8 % 8][along % TILE_PIECE * 4 / TILE_PIECE],
                       along);
}

// ---- Blocks ----

void tile_quads(const TILE_BLOCK block, out uvec2 positions[TILE_QUADS],
                out TILE_SUM4 quads[TILE_QUADS]) {
    bool odd = gl_LocalInvocationID.x % 2 == 1;
    TILE_SUM4 near = TILE_SUM4(block[0], block[1], block[2], block[3]);
    TILE_SUM4 far = TILE_SUM4(block[4], block[5], block[6], block[7]);
    TILE_SUM4 other = TILE_SUM_FROM(weft_exchange(TILE_SUM_BITS(odd ? near : far), 1));
    quads[0] = odd ? TILE_SUM4(other.xy, far.xy) : TILE_SUM4(near.xy, other.xy);
    quads[1] = odd ? TILE_SUM4(other.zw, far.zw) : TILE_SUM4(near.zw, other.zw);
    positions[0] = uvec2(tile_row(0), tile_column(0) + (odd ? 6 : 0));
    positions[1] = positions[0] + uvec2(8, 0);
}

#ifndef TILE_I8
void tile_fold_rows(inout float slots[TILE_SLOTS], const bool largest) {
    vec2 own = vec2(slots[0], slots[1]);
    TILE_UNROLL for (uint bit = 1; bit < 4; bit *= 2) {
        vec2 other = uintBitsToFloat(weft_exchange(uvec4(floatBitsToUint(own), 0, 0), bit).xy);
        own = largest ? max(own, other) : own + other;
    }
    slots = float[](own.x, own.y);
}

TILE_LEFT tile_as_left(const TILE_BLOCK block) {
    return uvec4(weft_pack(vec2(block[0], block[1]), TILE_TYPE),
                 weft_pack(vec2(block[2], block[3]), TILE_TYPE),
                 weft_pack(vec2(block[4], block[5]), TILE_TYPE),
                 weft_pack(vec2(block[6], block[7]), TILE_TYPE));
}
#endif
