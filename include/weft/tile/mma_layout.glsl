// Part of weft/tile.glsl: how a warp holds a 16 by 16 block of sums under NVIDIA's mma.sync and
// wgmma. Lanes 4r to 4r + 3 hold rows r and r + 8, and each of them holds two neighbouring columns
// out of every eight. So a whole row is within reach of two shuffles.
//
// The includer defines weft_exchange(value, bits), which returns the value of lane ^ bits.

#define TILE_BLOCK TILE_SUM[8]
#define TILE_LEFT uvec4
#define TILE_SLOTS 2
#define TILE_QUADS 2
#define TILE_FOR_LAYOUT(statement) statement;
#define TILE_FOR_WORDS(statement) statement;
#define tile_left_of(words) (words)

// ---- Positions ----

void tile_prepare() {}

uint tile_lane() {
    return gl_LocalInvocationID.x % 32;
}

uint tile_slot(const uint n) {
    return n / 2 % 2;
}

uint tile_row(const uint n) {
    return tile_lane() / 4 + 8 * tile_slot(n);
}

uint tile_column(const uint n) {
    return tile_lane() % 4 * 2 + n / 4 * 8 + n % 2;
}

// ---- Blocks ----

// Element `n` of those that a word of a factor holds.
TILE_SUM tile_unpack(const uint word, const uint n) {
#if defined(TILE_I8)
    return bitfieldExtract(int(word), int(n % 4 * 8), 8);
#elif defined(TILE_BF16)
    return uintBitsToFloat(word >> n % 2 * 16 << 16);
#else
    return unpackHalf2x16(word >> n % 2 * 16).x;
#endif
}

void tile_quads(const TILE_BLOCK block, out uvec2 positions[TILE_QUADS],
                out TILE_SUM4 quads[TILE_QUADS]) {
    bool odd = tile_lane() % 2 == 1;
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

// A left factor has the same layout as a block of sums.
TILE_LEFT tile_as_left(const TILE_BLOCK block) {
    return uvec4(weft_pack(vec2(block[0], block[1]), TILE_TYPE),
                 weft_pack(vec2(block[2], block[3]), TILE_TYPE),
                 weft_pack(vec2(block[4], block[5]), TILE_TYPE),
                 weft_pack(vec2(block[6], block[7]), TILE_TYPE));
}
#endif
