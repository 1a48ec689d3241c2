// Part of weft/tile.glsl: blocks of sums as cooperative matrices. Which invocation holds which
// element is up to the driver, so work that depends on it goes through the warp's scratch memory.

#if defined(TILE_I8)
#define TILE_ELEMENT int8_t
#elif defined(TILE_BF16)
#define TILE_ELEMENT bfloat16_t
#else
#define TILE_ELEMENT float16_t
#endif

#define TILE_MATRIX(type, rows, columns, use) coopmat<type, gl_ScopeSubgroup, rows, columns, use>
#define TILE_BY_ROWS gl_CooperativeMatrixLayoutRowMajor
#define TILE_BY_COLUMNS gl_CooperativeMatrixLayoutColumnMajor

// Intel's matrix units have 8 rows and a column for each of 8 or 16 lanes, and its Vulkan drivers
// offer no other shape. So with such subgroups, a block is made of several matrices.
#define TILE_IN_PARTS (TILE_LANES == 8 || TILE_LANES == 16)

#define TILE_SLOTS TILE_HELD
#define TILE_QUADS (TILE_HELD / 4)

uint tile_warp() {
    return gl_SubgroupID;
}

uint tile_scratch() {
    return TILE_SCRATCH + 64 * gl_SubgroupID;
}

// ---- Factors ----

// `first` is a row of the left factor or a column of the right one.
#define TILE_LOAD(matrix, factor, first, depth, along_depth, across_depth)                         \
    if (factor.w != 0) {                                                                           \
        coopMatLoad(matrix, weft_tile_memory, tile_place(factor, first, depth / TILE_PIECE),       \
                    factor.z + 1, along_depth);                                                    \
    } else {                                                                                       \
        coopMatLoad(matrix, weft_tile_memory, tile_place(factor, depth, first / TILE_PIECE),       \
                    factor.z + 1, across_depth);                                                   \
    }

#if TILE_IN_PARTS
#include "weft/tile/cooperative_parts.glsl"
#else

#define TILE_BLOCK TILE_MATRIX(TILE_SUM, 16, 16, gl_MatrixUseAccumulator)
#define TILE_LEFT TILE_MATRIX(TILE_ELEMENT, 16, TILE_DEPTH, gl_MatrixUseA)
#define TILE_RIGHT TILE_MATRIX(TILE_ELEMENT, TILE_DEPTH, 16, gl_MatrixUseB)

#define tile_zero_block() TILE_BLOCK(0)
#define tile_multiply_block coopMatMulAdd
#define tile_load_scratch(block) coopMatLoad(block, weft_tile_memory, tile_scratch(), 4, TILE_BY_ROWS)
#define tile_store_scratch(block) coopMatStore(block, weft_tile_memory, tile_scratch(), 4, TILE_BY_ROWS)

TILE_LEFT tile_load_left(const uvec4 factor, const uint row, const uint depth) {
    TILE_LEFT left;
    TILE_LOAD(left, factor, row, depth, TILE_BY_ROWS, TILE_BY_COLUMNS)
    return left;
}

TILE_RIGHT tile_load_right(const uvec4 factor, const uint column, const uint depth) {
    TILE_RIGHT right;
    TILE_LOAD(right, factor, column, depth, TILE_BY_COLUMNS, TILE_BY_ROWS)
    return right;
}

#endif

void tile_commit() {}

void tile_wait(const uint pending) {}

// ---- Positions ----

uint tile_positions[TILE_HELD];

// Learns which elements this invocation holds, by loading a matrix of the numbers 0 to 255.
void tile_prepare() {
    for (uint quad = gl_SubgroupInvocationID; quad < 64; quad += TILE_LANES) {
        weft_tile_memory[tile_scratch() + quad] =
            TILE_SUM_BITS(TILE_SUM4(4 * quad + uvec4(0, 1, 2, 3)));
    }
    subgroupBarrier();
    TILE_BLOCK numbers;
    tile_load_scratch(numbers);
    [[unroll]] for (uint n = 0; n < TILE_HELD; n++) {
        tile_positions[n] = uint(numbers[n]);
    }
    subgroupBarrier();
}

uint tile_row(const uint n) {
    return tile_positions[n] / 16;
}

uint tile_column(const uint n) {
    return tile_positions[n] % 16;
}

uint tile_slot(const uint n) {
    return n;
}

// ---- Blocks ----

void tile_quads(const TILE_BLOCK block, out uvec2 positions[TILE_QUADS],
                out TILE_SUM4 quads[TILE_QUADS]) {
    tile_store_scratch(block);
    subgroupBarrier();
    [[unroll]] for (uint n = 0; n < TILE_QUADS; n++) {
        uint quad = gl_SubgroupInvocationID + n * TILE_LANES;
        positions[n] = uvec2(quad / 4, quad % 4 * 4);
        quads[n] = TILE_SUM_FROM(weft_tile_memory[tile_scratch() + quad]);
    }
    subgroupBarrier();
}

#ifndef TILE_I8
void tile_fold_rows(inout float slots[TILE_SLOTS], const bool largest) {
    TILE_BLOCK block;
    [[unroll]] for (uint n = 0; n < TILE_HELD; n++) {
        block[n] = slots[n];
    }
    uvec2 positions[TILE_QUADS];
    vec4 quads[TILE_QUADS];
    tile_quads(block, positions, quads);
    [[unroll]] for (uint q = 0; q < TILE_QUADS; q++) {
        vec4 v = quads[q];
        float x = largest ? max(max(v.x, v.y), max(v.z, v.w)) : v.x + v.y + v.z + v.w;
        [[unroll]] for (uint bit = 1; bit < 4; bit *= 2) {
            float other = subgroupShuffleXor(x, bit);
            x = largest ? max(x, other) : x + other;
        }
        [[unroll]] for (uint n = 0; n < TILE_HELD; n++) {
            float whole = subgroupShuffle(x, tile_row(n) * 4 % TILE_LANES);
            slots[n] = tile_row(n) * 4 / TILE_LANES == q ? whole : slots[n];
        }
    }
}

#if !TILE_IN_PARTS
bool tile_converts_in_place = false;

TILE_LEFT tile_as_left(const TILE_BLOCK block) {
    TILE_LEFT left;
    if (tile_converts_in_place) {
        [[unroll]] for (uint n = 0; n < TILE_HELD; n++) {
            left[n] = TILE_ELEMENT(block[n]);
        }
        return left;
    }
    coopMatStore(TILE_MATRIX(TILE_ELEMENT, 16, 16, gl_MatrixUseAccumulator)(block),
                 weft_tile_memory, tile_scratch(), 3, TILE_BY_ROWS);
    subgroupBarrier();
    coopMatLoad(left, weft_tile_memory, tile_scratch(), 3, TILE_BY_ROWS);
    subgroupBarrier();
    return left;
}

// Whether every invocation holds the same positions of a left factor as of a block of sums.
bool tile_layouts_agree() {
    TILE_BLOCK numbers;
    [[unroll]] for (uint n = 0; n < TILE_HELD; n++) {
        numbers[n] = float(tile_positions[n]);
    }
    TILE_LEFT left = tile_as_left(numbers);
    bool agree = left.length() == TILE_HELD;
    [[unroll]] for (uint n = 0; n < TILE_HELD; n++) {
        agree = agree && float(left[n]) == numbers[n];
    }
    return subgroupAll(agree);
}
#endif
#endif

// Compiles `statement` twice, and runs the copy in which tile_as_left() avoids the scratch memory if
// the driver's layouts allow that. A test inside tile_as_left() would cost as much as it saves.
#if TILE_ASYNC || TILE_IN_PARTS
#define TILE_FOR_LAYOUT(statement) statement;
#else
#define TILE_FOR_LAYOUT(statement)                                                                 \
    if (tile_layouts_agree()) {                                                                    \
        tile_converts_in_place = true;                                                             \
        statement;                                                                                 \
        tile_converts_in_place = false;                                                            \
    } else {                                                                                       \
        statement;                                                                                 \
    }
#endif

#if defined(TILE_F16) && !TILE_IN_PARTS
bool tile_takes_words = false;

// Makes a left factor from what lane i % 32 would hold under mma.sync: see mma_layout.glsl.
TILE_LEFT tile_left_of(const uvec4 words) {
    TILE_LEFT left;
    if (tile_takes_words) {
        [[unroll]] for (uint n = 0; n < TILE_HELD; n++) {
            left[n] = unpackFloat2x16(words.xzyw[n / 2])[n % 2];
        }
        return left;
    }
    uint lane = gl_SubgroupInvocationID;
    [[unroll]] for (uint n = 0; n < 4; n++) {
        if (TILE_LANES == 32 || lane < 32) {
            weft_tile_memory[tile_scratch() + (lane / 4 + n % 2 * 8) * 3 + n / 2][lane % 4] = words[n];
        }
    }
    subgroupBarrier();
    coopMatLoad(left, weft_tile_memory, tile_scratch(), 3, TILE_BY_ROWS);
    subgroupBarrier();
    return left;
}

// Whether the driver's layout of a left factor is NVIDIA's, which has those words row by row. Any 256 distinct numbers tell.
bool tile_words_agree() {
    uvec4 words = 0x3c013c00u + (4 * gl_SubgroupInvocationID + uvec4(0, 1, 2, 3)) * 0x00020002u;
    TILE_LEFT left = tile_left_of(words);
    bool agree = TILE_LANES == 32 && left.length() == TILE_HELD;
    [[unroll]] for (uint n = 0; n < TILE_HELD; n++) {
        agree = agree && left[n] == unpackFloat2x16(words.xzyw[n / 2])[n % 2];
    }
    return subgroupAll(agree);
}

// As TILE_FOR_LAYOUT, for tile_left_of().
#define TILE_FOR_WORDS(statement)                                                                  \
    if (TILE_LANES == 32 && tile_words_agree()) {                                                  \
        tile_takes_words = true;                                                                   \
        statement;                                                                                 \
        tile_takes_words = false;                                                                  \
    } else {                                                                                       \
        statement;                                                                                 \
    }                                                                                              \
    barrier();
#endif
