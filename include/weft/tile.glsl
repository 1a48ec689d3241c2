// Tiled matrix products, on whatever matrix units a device has. docs/tiles.md is the manual.
//
// Before including this, define one of TILE_F16, TILE_BF16 and TILE_I8, and the settings that
// weft_tile_choose() gives. The include sets the group size. Every invocation of the group must
// make each call.
//
// A group computes a tile of TILE_M by TILE_N sums. These terms are used throughout:
//     factor   the part of matrix A (left) or B (right) that is in shared memory
//     depth    the axis that a product sums over, usually called K
//     line     a row or a column of a factor, whichever is contiguous in memory
//     piece    16 bytes of a line; shared memory is an array of pieces, and a place is its index
//     stage    one buffer of the software pipeline, which holds TILE_K depths of both factors
//     block    16 by 16 sums, spread over the registers of one warp
//     strip    a row of blocks
//     body     one implementation of all this, which TILE_BODY selects
//
// The functions named weft_* are portable GLSL. On a chip that has an instruction for one of them,
// Weft's translator recognises the name and emits the instruction instead.
#ifndef WEFT_TILE_GLSL
#define WEFT_TILE_GLSL
#extension GL_EXT_control_flow_attributes : require

// The bodies, with the numbers of weft_tile_body.
#define TILE_PLAIN 0
#define TILE_COOPERATIVE 1
#define TILE_COOPERATIVE_ASYNC 2
#define TILE_WARPGROUP 3
#define TILE_MMA 4

#ifndef TILE_BODY
#define TILE_BODY TILE_PLAIN
#endif
#define TILE_USES_COOPMAT (TILE_BODY == TILE_COOPERATIVE || TILE_BODY == TILE_COOPERATIVE_ASYNC)
// Whether each warp is a subgroup, which multiplies by itself with its factors in registers.
#define TILE_BY_SUBGROUPS (TILE_USES_COOPMAT || TILE_BODY == TILE_MMA)
// Whether factors are copied to shared memory in the background, and not through registers.
#define TILE_ASYNC (TILE_BODY >= TILE_COOPERATIVE_ASYNC)

#if TILE_BY_SUBGROUPS
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_vote : require
#endif
#if TILE_USES_COOPMAT
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#ifdef TILE_BF16
#extension GL_EXT_bfloat16 : require
#endif
#endif

#if TILE_BODY == TILE_PLAIN
#define TILE_UNROLL [[dont_unroll]]
#else
#define TILE_UNROLL [[unroll]]
#endif

// ---- Types ----

#ifdef TILE_I8
#define TILE_SUM int
#define TILE_SUM4 ivec4
#define TILE_SUM_BITS(x) uvec4(x)
#define TILE_SUM_FROM(bits) ivec4(bits)
#define TILE_PIECE 16 // the elements in a piece
#elif defined(TILE_F16) || defined(TILE_BF16)
#define TILE_SUM float
#define TILE_SUM4 vec4
#define TILE_SUM_BITS(x) floatBitsToUint(x)
#define TILE_SUM_FROM(bits) uintBitsToFloat(bits)
#define TILE_PIECE 8
#else
#error define TILE_F16, TILE_BF16 or TILE_I8
#endif
#define TILE_DEPTH (2 * TILE_PIECE) // the depth that one tile_multiply() covers

// The `type` argument of the weft_* functions.
#if defined(TILE_I8)
#define TILE_TYPE 2
#elif defined(TILE_BF16)
#define TILE_TYPE 1
#else
#define TILE_TYPE 0
#endif

// Rounds two numbers to f16 or bf16, and packs them with the first in the low half.
uint weft_pack(const vec2 pair, const uint type) {
    uvec2 bits = floatBitsToUint(pair);
    uvec2 rounded = mix((bits + 0x7fff + (bits >> 16 & 1)) >> 16, uvec2(0x7fff), isnan(pair));
    return type == 0 ? packHalf2x16(pair) : rounded.x | rounded.y << 16;
}

// ---- Sizes ----

#ifndef TILE_M
#define TILE_M 64
#endif
#ifndef TILE_N
#define TILE_N 64
#endif
#ifndef TILE_K
#define TILE_K (8 * TILE_PIECE)
#endif
#ifndef TILE_STAGES
#define TILE_STAGES 2
#endif
#ifndef TILE_CACHED
#define TILE_CACHED (TILE_BODY >= TILE_WARPGROUP ? 0 : 1)
#endif
#if !TILE_USES_COOPMAT
#undef TILE_LANES
#endif
#ifndef TILE_LANES
#define TILE_LANES 32
#endif

// A warp is TILE_LANES invocations. It holds TILE_STRIPS strips of 16 rows, each TILE_COLUMNS wide.
#ifdef TILE_WARPS_DOWN
#if TILE_WARPS_DOWN == 0
#undef TILE_WARPS_DOWN
#endif
#endif
#ifdef TILE_WARPS_ACROSS
#if TILE_WARPS_ACROSS == 0
#undef TILE_WARPS_ACROSS
#endif
#endif
#ifndef TILE_WARPS_ACROSS
#if TILE_BY_SUBGROUPS
#define TILE_WARPS_ACROSS (2 + 2 * (TILE_N / 256))
#else
#define TILE_WARPS_ACROSS 1
#endif
#endif
#ifndef TILE_WARPS_DOWN
#if TILE_BY_SUBGROUPS
#define TILE_WARPS_DOWN (2 + 2 * (TILE_M / 256))
#elif TILE_M == 192 && TILE_BODY == TILE_WARPGROUP
#define TILE_WARPS_DOWN 12
#elif TILE_M % 128 == 0
#define TILE_WARPS_DOWN 8
#else
#define TILE_WARPS_DOWN 4
#endif
#endif
#define TILE_STRIPS (TILE_M / 16 / TILE_WARPS_DOWN)
#define TILE_COLUMNS (TILE_N / TILE_WARPS_ACROSS)
#define TILE_THREADS (TILE_LANES * TILE_WARPS_DOWN * TILE_WARPS_ACROSS)
#define TILE_HELD (256 / TILE_LANES) // an invocation's share of a block's sums

#if TILE_M % (16 * TILE_WARPS_DOWN) != 0 || TILE_N % (16 * TILE_WARPS_ACROSS) != 0
#error the warps do not divide the tile into blocks of 16 by 16
#endif
#if !TILE_BY_SUBGROUPS && (TILE_WARPS_DOWN % 4 != 0 || TILE_WARPS_ACROSS != 1 || TILE_N > 256)
#error this body needs a multiple of 4 warps, one above the other, and at most 256 columns
#endif

layout(local_size_x = TILE_THREADS) in;

// ---- Factors in shared memory ----

// Describes a factor. It keeps the orientation that it has in its buffer: `lines` lines of `length`
// elements, which run along the depth or across it. `start` is its first place, a sum of TILE_SIZEs.
// The result is (start, lines, pieces in a line, along_depth).
#define TILE_FACTOR(start, lines, length, along_depth) \
    uvec4(start, lines, (length) / TILE_PIECE, along_depth)
#if TILE_USES_COOPMAT
#define TILE_SIZE(lines, length) ((lines) * ((length) / TILE_PIECE + 1))
#define TILE_SCRATCH_SIZE (64 * TILE_THREADS / TILE_LANES)
#else
#define TILE_SIZE(lines, length) ((lines) * (length) / TILE_PIECE)
#define TILE_SCRATCH_SIZE (TILE_BODY == TILE_MMA ? 0 : TILE_THREADS)
#endif

// For tile_product(): whether each factor is stored by rows, and how it is staged.
#ifndef TILE_A_BY_ROWS
#define TILE_A_BY_ROWS 1
#endif
#ifndef TILE_B_BY_ROWS
#define TILE_B_BY_ROWS 1
#endif
#define TILE_A_LINES (TILE_A_BY_ROWS != 0 ? TILE_M : TILE_K)
#define TILE_A_LENGTH (TILE_A_BY_ROWS != 0 ? TILE_K : TILE_M)
#define TILE_B_LINES (TILE_B_BY_ROWS != 0 ? TILE_K : TILE_N)
#define TILE_B_LENGTH (TILE_B_BY_ROWS != 0 ? TILE_N : TILE_K)
#ifdef TILE_A_HELD // the kernel makes A in registers, and only B is staged
#define TILE_A_SIZE 0
#else
#define TILE_A_SIZE TILE_SIZE(TILE_A_LINES, TILE_A_LENGTH)
#endif
#define TILE_STAGE_SIZE (TILE_A_SIZE + TILE_SIZE(TILE_B_LINES, TILE_B_LENGTH))

// A kernel with a loop of its own defines TILE_MEMORY, the number of pieces of shared memory, and
// TILE_SCRATCH, the place of TILE_SCRATCH_SIZE pieces that this include may overwrite.
#ifndef TILE_MEMORY
#define TILE_HAS_PRODUCT
#define TILE_ALL_STAGES (TILE_STAGES * TILE_STAGE_SIZE)
#if defined(TILE_A_HELD) // which may need the scratch at any time
#define TILE_SCRATCH TILE_ALL_STAGES
#define TILE_MEMORY (TILE_ALL_STAGES + TILE_SCRATCH_SIZE)
#elif defined(TILE_SERIES) && TILE_ASYNC
// The next tile is arriving meanwhile, so the scratch is the free stage, or lies after the stages.
#define TILE_SCRATCH_APART (TILE_SCRATCH_SIZE > TILE_STAGE_SIZE)
#define TILE_SCRATCH (TILE_SCRATCH_APART ? TILE_ALL_STAGES : tile_free_stage * TILE_STAGE_SIZE)
#define TILE_MEMORY (TILE_ALL_STAGES + (TILE_SCRATCH_APART ? TILE_SCRATCH_SIZE : 0))
#else
#define TILE_SCRATCH 0
#define TILE_MEMORY (TILE_SCRATCH_SIZE > TILE_ALL_STAGES ? TILE_SCRATCH_SIZE : TILE_ALL_STAGES)
#endif
uint tile_free_stage; // the stage that is filled next
#endif

// The number of mbarriers: one for each batch of tensor copies that can be in flight.
#ifndef TILE_SIGNALS
#if defined(TILE_BOXES) && TILE_BODY == TILE_WARPGROUP
#define TILE_SIGNALS TILE_STAGES
#else
#define TILE_SIGNALS 0
#endif
#endif

shared uvec4 weft_tile_memory[TILE_MEMORY + TILE_SIGNALS];

// The place of a piece in line `first + line`, where `first` is a multiple of 8. To keep 8 lines in
// different banks, cooperative matrices pad each line. The other bodies cut lines into panels of at
// most 128 bytes, and swizzle those: the line's number permutes its pieces.
uint tile_place(const uvec4 factor, const uint first, const uint line, const uint piece) {
#if TILE_USES_COOPMAT
    return factor.x + (first + line) * (factor.z + 1) + piece;
#else
    uint width = factor.z % 8 == 0 ? 8 : factor.z % 4 == 0 ? 4 : 2;
    uint swizzled = (piece ^ line / (8 / width)) % width;
    return factor.x + (piece / width * factor.y + first + line) * width + swizzled;
#endif
}

uint tile_place(const uvec4 factor, const uint line, const uint piece) {
    return tile_place(factor, 0, line, piece);
}

// ---- Copies ----

// Stores a piece. This becomes cp.async if `value` is one load from a buffer, or a choice between
// such a load and zero. With `cached`, the copy passes through the first-level cache.
void weft_copy(const uint place, const uvec4 value, const bool cached) {
    weft_tile_memory[place] = value;
}

// Closes a batch of copies, which may be empty.
void weft_copies_commit() {}

// Waits until at most `pending` of this invocation's batches are unfinished. Other invocations see
// the copies after the next barrier().
void weft_copies_wait(const uint pending) {}

// Shares a factor's pieces among the group, and runs `statement` for each of this invocation's. It
// can use the piece's number `n`, its `line`, its first element `along` that line, and its `place`.
// The lines that earlier rounds have `passed` are kept apart, so that they become constant offsets.
#define TILE_EACH_PIECE(factor, statement)                                                         \
    TILE_UNROLL for (uint n = 0; n * TILE_THREADS < (factor).y * (factor).z; n++) {                \
        bool even = TILE_THREADS % (factor).z == 0;                                                \
        uint first = gl_LocalInvocationID.x + (even ? 0 : n * TILE_THREADS);                       \
        uint passed = even ? n * (TILE_THREADS / (factor).z) : 0;                                  \
        uint line = first / (factor).z + passed, along = first % (factor).z * TILE_PIECE;          \
        uint place = tile_place(factor, passed / 8 * 8, first / (factor).z + passed % 8,           \
                                along / TILE_PIECE);                                               \
        if ((factor).y * (factor).z % TILE_THREADS == 0 || line < (factor).y) {                    \
            statement;                                                                             \
        }                                                                                          \
    }

// Fills a factor. `piece` is an expression of `line` and `along`.
#define TILE_COPY(factor, piece) TILE_EACH_PIECE(factor, weft_copy(place, piece, TILE_CACHED != 0))

#include "weft/tile/tensor_copies.glsl"

// ---- Sums ----

#if TILE_USES_COOPMAT
#include "weft/tile/cooperative.glsl"
#elif TILE_BODY == TILE_MMA
#include "weft/tile/mma.glsl"
#else
#include "weft/tile/warpgroup.glsl"
#endif

// Declares a warp's sums, which are indexed [strip][block][n < TILE_HELD]. `columns` is
// TILE_COLUMNS or TILE_OTHER_COLUMNS.
#define TILE_SUMS(name, columns) TILE_BLOCK name[TILE_STRIPS][(columns) / 16]

#define TILE_EACH_SUM(columns)                                                                     \
    TILE_UNROLL for (uint strip = 0; strip < TILE_STRIPS; strip++)                                 \
    TILE_UNROLL for (uint block = 0; block < (columns) / 16; block++)                              \
    TILE_UNROLL for (uint n = 0; n < TILE_HELD; n++)

// Runs `statement` for each `quad` of four neighbouring sums in a row. It can use the `row` and
// `column` of the quad's first sum, which count from the corner of the group's tile.
#define TILE_EACH_QUAD(sums, columns, statement)                                                   \
    TILE_UNROLL for (uint strip = 0; strip < TILE_STRIPS; strip++)                                 \
    TILE_UNROLL for (uint block = 0; block < (columns) / 16; block++) {                            \
        uvec2 positions[TILE_QUADS];                                                               \
        TILE_SUM4 quads[TILE_QUADS];                                                               \
        tile_quads(sums[strip][block], positions, quads);                                          \
        TILE_UNROLL for (uint n = 0; n < TILE_QUADS; n++) {                                        \
            uint row = tile_first_row(strip) + positions[n].x;                                     \
            uint column = tile_first_column(columns) + 16 * block + positions[n].y;                \
            TILE_SUM4 quad = quads[n];                                                             \
            statement;                                                                             \
        }                                                                                          \
    }

// The row of the group's tile at which one of this warp's strips starts.
uint tile_first_row(const uint strip) {
    return (strip * TILE_WARPS_DOWN + tile_warp() % TILE_WARPS_DOWN) * 16;
}

uint tile_first_column(const uint columns) {
    return TILE_WARPS_ACROSS > 1 ? tile_warp() / TILE_WARPS_DOWN * columns : 0;
}

// GLSL has no templates, so the functions on sums are made once for each width.
#define TILE_WIDTH TILE_COLUMNS
#include "weft/tile/sums.glsl"
#if defined(TILE_OTHER_COLUMNS)
#if TILE_OTHER_COLUMNS != TILE_COLUMNS
#undef TILE_WIDTH
#define TILE_WIDTH TILE_OTHER_COLUMNS
#include "weft/tile/sums.glsl"
#endif
#endif

#ifdef TILE_HAS_PRODUCT
#include "weft/tile/product.glsl"
#endif

#endif
