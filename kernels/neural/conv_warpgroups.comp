#version 450
// A convolution on Hopper's wgmma, by persistent groups. Their warpgroups multiply in turns, so that
// each works out its addresses while another has the matrix units. The weights come by tensor copies.
//
// The input comes in one of three ways:
//     POINTWISE     by tensor copies too
//     PATCH_LINES   with a stride of 1, the group copies a patch once for all taps: one stage's
//                   channels of so many consecutive positions. The grid is padded so that a tap is the
//                   same distance from every position, so its left factor is the patch from some line on
//     otherwise     each warpgroup gathers its own rows for every step
#define INPUT_SIZE (PATCH_LINES > 0 ? 2 * TILE_SIZE(PATCH_LINES, TILE_K) : TILE_STAGES * TILE_SIZE(TILE_M, TILE_K))
#define TILE_SCRATCH (INPUT_SIZE + TILE_STAGES * TILE_SIZE(TILE_N, TILE_K))
#define TILE_MEMORY (TILE_SCRATCH + TILE_SCRATCH_SIZE)
#define TILE_BOXES
#include <weft/tile.glsl>

#include "product.glsl"

#define ID gl_LocalInvocationID.x
#define TAPS (window_size.x * window_size.y)
#define TILE_COUNT ((in_shape.x * grid_rows * grid_columns + TILE_M - 1) / TILE_M * channel_tiles * groups)

// A place in the group's work. Gathers go through the depth in order, and patches through all taps of
// a stage's channels before the next channels.
struct cursor {
    uint tile, k, tap, stage;
};

cursor first_step() {
    return cursor(gl_WorkGroupID.x, DEPTH_START, 0, 0);
}

// Returns true if it has come to another tile.
bool advance(inout cursor at) {
    at.stage = at.stage + 1 < TILE_STAGES ? at.stage + 1 : 0;
#if PATCH_LINES
    at.tap = at.tap + 1 < TAPS ? at.tap + 1 : 0;
    at.k += at.tap == 0 ? TILE_K : 0;
    const bool ended = at.k >= group_inputs;
#else
    at.k += TILE_K;
    const bool ended = at.k >= DEPTH_END;
#endif
    at.k = ended ? DEPTH_START : at.k;
    at.tile += ended ? gl_NumWorkGroups.x : 0;
    return ended;
}

// ---- Tensor copies ----

// Another warpgroup may still be reading the stage before the current one.
#define BOXES_AHEAD (TILE_STAGES - 2)

cursor next_boxes;
uvec3 boxes_tile;
bool has_tensor_copies = true;

uvec4 weights_stage(uint stage) {
    return TILE_FACTOR(INPUT_SIZE + stage * TILE_SIZE(TILE_N, TILE_K), TILE_N, TILE_K, true);
}

uvec4 input_stage(uint stage) {
    return TILE_FACTOR(stage * TILE_SIZE(TILE_M, TILE_K), TILE_M, TILE_K, true);
}

uvec4 fetch_pixel(uint pixel, uint k) {
    return pixel < pixel_count && k < depth ? image[(pixel * input_pitch + k) / TILE_PIECE] : uvec4(0);
}

void copy_boxes(uvec3 tile, uint k, uint stage) {
    const uvec4 right = weights_stage(stage);
    if (!tile_copy_box(right, stage, weights[0], uvec4(depth, group_outputs, depth, group_weights),
                       uvec3(k, tile.yz))) {
        TILE_EACH_PIECE(right, weft_tile_memory[place] = fetch_weights(tile, line, k + along))
        has_tensor_copies = false;
    }
#if POINTWISE
    const uvec4 left = input_stage(stage);
    if (!tile_copy_box(left, stage, image[0], uvec4(depth, pixel_count, input_pitch, no_pitch),
                       uvec3(k, tile.x, 0))) {
        TILE_EACH_PIECE(left, weft_tile_memory[place] = fetch_pixel(tile.x + line, k + along))
        has_tensor_copies = false;
    }
#endif
    tile_signal_commit(stage);
}

void start_boxes() {
    if (next_boxes.tile < TILE_COUNT) {
        copy_boxes(boxes_tile, next_boxes.tap * group_inputs + next_boxes.k, next_boxes.stage);
    }
    if (advance(next_boxes)) {
        boxes_tile = tile_origin(next_boxes.tile);
    }
}

// ---- The input ----

#if PATCH_LINES

#define ROUND_LINES (TILE_THREADS / 8)
#define COPYING_TAPS 3 // those after the first, by when no warpgroup reads the last patch any more
#define TAP_ROUNDS ((PATCH_LINES + COPYING_TAPS * ROUND_LINES - 1) / (COPYING_TAPS * ROUND_LINES))

uint current_patch = 0;

uvec4 patch_from(uint which, uint line) {
    return TILE_FACTOR(TILE_SIZE(which * PATCH_LINES + line, TILE_K), PATCH_LINES, TILE_K, true);
}

void copy_patch_part(uint which, uint part, uint tile_number, uint first_channel) {
    const uvec3 tile = tile_origin(tile_number);
    const uint channel = tile.z * group_inputs + first_channel + ID % 8 * TILE_PIECE;
    UNROLLED(round, TAP_ROUNDS) {
        // Copying the last lines twice costs less than a branch.
        uint passed = min((part * TAP_ROUNDS + round) * ROUND_LINES, PATCH_LINES - ROUND_LINES);
        uvec3 at = locate_position(tile.x + passed + ID / 8);
        at.yz += first_window;
        uint piece = piece_of(at.x, channel, at.yz);
        bool inside = all(lessThan(at, in_shape.xzw));
        weft_copy(tile_place(patch_from(which, 0), passed, ID / 8, ID % 8), inside ? image[piece] : uvec4(0), false);
    }
}

void await_patch() {
    weft_copies_commit();
    weft_copies_wait(0);
    barrier();
}

void start_input() {
    [[dont_unroll]] for (uint part = 0; part < COPYING_TAPS; part++) {
        copy_patch_part(0, part, gl_WorkGroupID.x, 0);
    }
    await_patch();
}

uvec4 input_of(cursor step) {
    uint row = step.tap, column = split(row, window_size.y, by_window_width);
    return patch_from(current_patch, row * dilation.x * grid_columns + column * dilation.y);
}

void continue_input(cursor step) {
    if (step.tap - 1 < COPYING_TAPS) {
        const bool last = step.k + TILE_K >= group_inputs;
        copy_patch_part(current_patch ^ 1, step.tap - 1, step.tile + (last ? gl_NumWorkGroups.x : 0),
                        last ? 0 : step.k + TILE_K);
    }
    if (step.tap + 1 == TAPS) {
        await_patch();
        current_patch ^= 1;
    }
}

#elif POINTWISE // which comes with the weights

#define input_of(step) input_stage(step.stage)
#define start_input()
#define continue_input(step)

#else

#define INPUT_AHEAD (TILE_STAGES - 1) // no other warpgroup reads these rows
#define OWN_ROWS (4 * TILE_STRIPS)
#define ROWS_PASSED(n) ((n) / 4 * 16 * TILE_WARPS_DOWN + (n) % 4 * 16)
#define OWN_ROW(n) (ID / 128 * 64 + ID % 128 / 8 + ROWS_PASSED(n))
#include "gather.glsl"

cursor next_input;
source next_source;

uvec4 input_of(cursor step) {
    return input_stage(step.stage);
}

// Past the group's last tile, this copies zeros.
void gather_stage() {
    UNROLLED(n, OWN_ROWS) {
        weft_copy(tile_place(input_of(next_input), ROWS_PASSED(n), OWN_ROW(0), ID % 8), gather(n, next_source), TILE_CACHED != 0);
    }
    weft_copies_commit();
    next_source.channel += TILE_K;
    next_source.offset += TILE_K / TILE_PIECE;
    const bool ended = advance(next_input);
    if (any(bvec2(ended, next_source.channel >= group_inputs))) {
        next_source = source_of(next_input.k + ID % 8 * TILE_PIECE);
        if (ended) {
            aim_gather(tile_origin(next_input.tile));
        }
    }
}

void start_input() {
    next_input = first_step();
    next_source = source_of(next_input.k + ID % 8 * TILE_PIECE);
    aim_gather(tile_origin(next_input.tile));
    [[dont_unroll]] for (uint stage = 0; stage < INPUT_AHEAD; stage++) {
        gather_stage();
    }
    weft_copies_wait(INPUT_AHEAD - 1);
}

void continue_input(cursor step) {
    gather_stage();
    weft_copies_wait(INPUT_AHEAD - 1);
}

#endif

void main() {
    cursor step = next_boxes = first_step();
    uint phase = 0;
    boxes_tile = tile_origin(step.tile);
    tile_prepare_signals();
    [[dont_unroll]] for (uint stage = 0; stage < BOXES_AHEAD; stage++) {
        start_boxes();
    }
    start_input();
    tile_prepare_turns();
    [[dont_unroll]] for (uint tile = step.tile; tile < TILE_COUNT; tile = step.tile) {
        TILE_SUMS(sums, TILE_COLUMNS);
        TILE_EACH_SUM(TILE_COLUMNS) {
            sums[strip][block][n] = 0;
        }
        [[dont_unroll]] do {
            const uvec4 left = input_of(step), right = weights_stage(step.stage);
            if (!has_tensor_copies) {
                weft_copies_wait(0);
                barrier();
            }
            tile_signal_wait(step.stage, phase);
            tile_begin_turn();
            tile_begin(sums);
            TILE_UNROLL for (uint k = 0; k < TILE_K; k += TILE_DEPTH) {
                tile_multiply(sums, left, right, k, true);
            }
            tile_commit();
            tile_end_turn();
            start_boxes();
            continue_input(step);
            phase += uint(step.stage == TILE_STAGES - 1);
            tile_wait(0);
        } while (!advance(step));
        tile_end(sums);
        finish_tile(tile_origin(tile), sums);
    }
    tile_close_turns();
    weft_copies_wait(0);
}
