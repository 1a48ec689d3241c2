// Part of weft/tile.glsl: a block of 16 by 16 as several cooperative matrices, each of 8 rows and
// TILE_LANES columns. An invocation holds 8 sums of each part, and keeps them all in one array.

#define TILE_PARTS_ACROSS (16 / TILE_LANES)
#define TILE_PART TILE_MATRIX(TILE_SUM, 8, TILE_LANES, gl_MatrixUseAccumulator)

#define TILE_BLOCK TILE_SUM[TILE_HELD]
#define TILE_LEFT TILE_MATRIX(TILE_ELEMENT, 8, TILE_DEPTH, gl_MatrixUseA)[2]
#define TILE_RIGHT TILE_MATRIX(TILE_ELEMENT, TILE_DEPTH, TILE_LANES, gl_MatrixUseB)[TILE_PARTS_ACROSS]

#define TILE_EACH_PART                                                                             \
    [[unroll]] for (uint down = 0; down < 2; down++)                                               \
    [[unroll]] for (uint across = 0; across < TILE_PARTS_ACROSS; across++)

TILE_PART tile_get_part(const TILE_BLOCK block, const uint down, const uint across) {
    TILE_PART part = TILE_PART(0);
    [[unroll]] for (uint n = 0; n < 8; n++) {
        part[n] = block[(down * TILE_PARTS_ACROSS + across) * 8 + n];
    }
    return part;
}

void tile_set_part(inout TILE_BLOCK block, const uint down, const uint across, const TILE_PART part) {
    [[unroll]] for (uint n = 0; n < 8; n++) {
        block[(down * TILE_PARTS_ACROSS + across) * 8 + n] = part[n];
    }
}

TILE_BLOCK tile_zero_block() {
    TILE_BLOCK block;
    TILE_EACH_PART {
        tile_set_part(block, down, across, TILE_PART(0));
    }
    return block;
}

TILE_BLOCK tile_multiply_block(const TILE_LEFT left, const TILE_RIGHT right, TILE_BLOCK block) {
    TILE_EACH_PART {
        TILE_PART part = tile_get_part(block, down, across);
        tile_set_part(block, down, across, coopMatMulAdd(left[down], right[across], part));
    }
    return block;
}

// The scratch memory holds a block by rows, each of four pieces.
#define TILE_PART_PLACE (tile_scratch() + 32 * down + 2 * across)

void tile_load_scratch(out TILE_BLOCK block) {
    TILE_EACH_PART {
        TILE_PART part;
        coopMatLoad(part, weft_tile_memory, TILE_PART_PLACE, 4, TILE_BY_ROWS);
        tile_set_part(block, down, across, part);
    }
}

void tile_store_scratch(const TILE_BLOCK block) {
    TILE_EACH_PART {
        coopMatStore(tile_get_part(block, down, across), weft_tile_memory, TILE_PART_PLACE, 4, TILE_BY_ROWS);
    }
}

TILE_LEFT tile_load_left(const uvec4 factor, const uint row, const uint depth) {
    TILE_LEFT left;
    [[unroll]] for (uint down = 0; down < 2; down++) {
        uint first = row + 8 * down;
        TILE_LOAD(left[down], factor, first, depth, TILE_BY_ROWS, TILE_BY_COLUMNS)
    }
    return left;
}

TILE_RIGHT tile_load_right(const uvec4 factor, const uint column, const uint depth) {
    TILE_RIGHT right;
    [[unroll]] for (uint across = 0; across < TILE_PARTS_ACROSS; across++) {
        uint first = column + TILE_LANES * across;
        TILE_LOAD(right[across], factor, first, depth, TILE_BY_COLUMNS, TILE_BY_ROWS)
    }
    return right;
}

#ifndef TILE_I8
// The block passes through the scratch memory, where it is rounded and laid out as a factor.
TILE_LEFT tile_as_left(const TILE_BLOCK block) {
    tile_store_scratch(block);
    subgroupBarrier();
    uvec4 rounded[32 / TILE_LANES];
    [[unroll]] for (uint n = 0; n < 32 / TILE_LANES; n++) {
        uint place = tile_scratch() + 2 * (gl_SubgroupInvocationID + n * TILE_LANES);
        vec4 low = uintBitsToFloat(weft_tile_memory[place]);
        vec4 high = uintBitsToFloat(weft_tile_memory[place + 1]);
        rounded[n] = uvec4(weft_pack(low.xy, TILE_TYPE), weft_pack(low.zw, TILE_TYPE),
                           weft_pack(high.xy, TILE_TYPE), weft_pack(high.zw, TILE_TYPE));
    }
    subgroupBarrier();
    [[unroll]] for (uint n = 0; n < 32 / TILE_LANES; n++) {
        uint piece = gl_SubgroupInvocationID + n * TILE_LANES;
        weft_tile_memory[tile_scratch() + piece / 2 * 3 + piece % 2] = rounded[n];
    }
    subgroupBarrier();
    TILE_LEFT left = tile_load_left(TILE_FACTOR(tile_scratch(), 16, 16, true), 0, 0);
    subgroupBarrier();
    return left;
}
#endif
