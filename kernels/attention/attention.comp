// softmax(scale q k^T) v for TILE_M queries of one head, going through the keys TILE_N at a time
// with a running maximum and sum. The grid's x counts blocks of queries, its y the heads, and its z
// slices of the keys. The host defines the settings of weft/tile.glsl, and:
//     WIDTH   64 or 128: the head size, or more
//     STRIPS  of 16 queries, for each warp
//     SHARED_QUERIES  1 to keep the queries in shared memory, and 0 in registers
//     SLICED  1 to leave each slice's rows for attention_merge.comp: in f32, and each followed by a
//             quad that starts with its offset and total
//     BF16    1 for bf16, and 0 for f16
#version 450
#extension GL_GOOGLE_include_directive : require

#if BF16
#define TILE_BF16
#else
#define TILE_F16
#endif
#define TILE_WARPS_DOWN (TILE_M / 16 / STRIPS)
#define TILE_WARPS_ACROSS 1
#define TILE_OTHER_COLUMNS WIDTH
// Shared memory has blocks of keys, and as many of values. The queries pass through those on their
// way to registers, or stay behind them.
#define BLOCK_SIZE TILE_SIZE(TILE_N, WIDTH)
#define QUERIES_START (2 * TILE_STAGES * BLOCK_SIZE)
#define TILE_SCRATCH (QUERIES_START + SHARED_QUERIES * TILE_SIZE(TILE_M, WIDTH))
#define TILE_MEMORY (TILE_SCRATCH + TILE_SCRATCH_SIZE)
#define TILE_BOXES
#include <weft/tile.glsl>

#include "attention.glsl"

#if SLICED
layout(binding = 3) writeonly buffer Results { vec4 results[]; };
#else
layout(binding = 3) writeonly buffer Results { uvec2 results[]; };
#endif

#define MINUS_INFINITY uintBitsToFloat(0xff800000u) // no constant to older compilers

#define PIECE(array, head, count, row, along)                                                      \
    (row < count && along < head_size                                                              \
         ? array[(head * count + row) * (head_size / TILE_PIECE) + along / TILE_PIECE]             \
         : uvec4(0))

#define KEY_PIECE(array, step)                                                                     \
    PIECE(array, key_head, key_count, (FIRST_KEY + (step) * TILE_N + line), along)
#define EACH_STRIP TILE_UNROLL for (uint strip = 0; strip < STRIPS; strip++)
#define EACH_SLOT TILE_UNROLL for (uint slot = 0; slot < TILE_SLOTS; slot++)

uint key_head;
TILE_LEFT held_queries[WIDTH / 16][STRIPS];
TILE_LEFT weights[TILE_N / 16][STRIPS];
TILE_SUMS(scores, TILE_N);
TILE_SUMS(sums, WIDTH);
// A weight is exp2(score * scale - offset).
float offset[STRIPS][TILE_SLOTS];
float total[STRIPS][TILE_SLOTS]; // this invocation's share of the weights
float shrink[STRIPS][TILE_SLOTS];
float largest[STRIPS][TILE_SLOTS];

uvec4 key_factor(const uint step) {
    return TILE_FACTOR(step % TILE_STAGES * BLOCK_SIZE, TILE_N, WIDTH, true);
}

uvec4 value_factor(const uint step) {
    return TILE_FACTOR((TILE_STAGES + step % TILE_STAGES) * BLOCK_SIZE, TILE_N, WIDTH, false);
}

void hold_queries(const uint place) {
    uvec4 staged = TILE_FACTOR(SHARED_QUERIES != 0 ? QUERIES_START : place, TILE_M, WIDTH, true);
    TILE_COPY(staged, PIECE(queries, gl_WorkGroupID.y, query_count, (FIRST_QUERY + line), along) ^ sign_bits)
    // Shared queries need no barrier yet. But with none on the way from TILE_FOR_LAYOUT's branch to
    // the end, Weft would take that branch for an early return, and guard every later barrier.
#if !SHARED_QUERIES || TILE_OPAQUE
    barrier();
#endif
#if !SHARED_QUERIES
    EACH_STRIP TILE_UNROLL for (uint k = 0; k < WIDTH / 16; k++) {
        held_queries[k][strip] = tile_load_left(staged, tile_first_row(strip), 16 * k);
    }
    barrier();
#endif
}

void await_copies() {
    weft_copies_commit();
    weft_copies_wait(0);
    barrier();
}

void start_scores(const uint step) {
    tile_begin(scores);
    TILE_UNROLL for (uint k = 0; k < WIDTH / 16; k++) {
#if !SHARED_QUERIES
        tile_multiply(scores, held_queries[k], key_factor(step), 16 * k, k > 0);
#else
        uvec4 staged = TILE_FACTOR(QUERIES_START, TILE_M, WIDTH, true);
        tile_multiply(scores, staged, key_factor(step), 16 * k, k > 0);
#endif
    }
    tile_commit();
}

void start_sums(const uint step) {
    tile_begin(sums);
    TILE_UNROLL for (uint k = 0; k < TILE_N / 16; k++) {
        tile_multiply(sums, weights[k], value_factor(step), 16 * k, true);
    }
    tile_commit();
}

void mask_scores(const uint step) {
    tile_end(scores);
    if ((step + 1) * TILE_N > visible(0)) {
        TILE_EACH_SUM(TILE_N) {
            int limit = int(visible(tile_first_row(strip) + tile_row(n)) - step * TILE_N - tile_column(n));
            float score = scores[strip][block][n];
            scores[strip][block][n] = int(16 * block) < limit ? score : MINUS_INFINITY;
        }
    }
}

// Finds the largest score that this invocation holds of each row.
void find_largest() {
    EACH_STRIP EACH_SLOT {
        largest[strip][slot] = MINUS_INFINITY;
    }
    TILE_EACH_SUM(TILE_N) {
        largest[strip][tile_slot(n)] = max(largest[strip][tile_slot(n)], scores[strip][block][n]);
    }
}

// Raises each row's offset to its largest score. Its sums must then be multiplied by `shrink`.
void raise_offsets() {
    EACH_STRIP {
        tile_fold_rows(largest[strip], true);
        EACH_SLOT {
            float raised = max(offset[strip][slot], largest[strip][slot] * scale);
            shrink[strip][slot] = exp2(offset[strip][slot] - raised);
            total[strip][slot] *= shrink[strip][slot];
            offset[strip][slot] = raised;
        }
    }
}

float exponent(const uint strip, const uint block, const uint n) {
    return fma(scores[strip][block][n], scale, -offset[strip][tile_slot(n)]);
}

void exponentiate() {
    TILE_EACH_SUM(TILE_N) {
        float weight = exp2(exponent(strip, block, n));
        total[strip][tile_slot(n)] += weight;
        scores[strip][block][n] = weight;
    }
}

void hold_weights() {
    EACH_STRIP TILE_UNROLL for (uint k = 0; k < TILE_N / 16; k++) {
        weights[k][strip] = tile_as_left(scores[strip][k]);
    }
}

void scale_sums(const float factors[STRIPS][TILE_SLOTS]) {
    tile_end(sums);
    TILE_EACH_SUM(WIDTH) {
        sums[strip][block][n] *= factors[strip][tile_slot(n)];
    }
}

#if TILE_BY_SUBGROUPS

// Folding rows is slow here, so the offsets lag until a weight would pass 2^8.
bool offsets_lag() {
    float most = 0.0;
    EACH_STRIP EACH_SLOT {
        most = max(most, fma(largest[strip][slot], scale, -offset[strip][slot]));
    }
    return subgroupAny(most > 8.0);
}

#if TILE_ASYNC
#define START_COPY(factor, piece) TILE_COPY(factor, piece)
#define END_COPY(factor)
#else
uvec4 in_flight[(TILE_N * WIDTH / TILE_PIECE + TILE_THREADS - 1) / TILE_THREADS];
#define START_COPY(factor, piece) TILE_EACH_PIECE(factor, in_flight[n] = piece)
#define END_COPY(factor) TILE_COPY(factor, in_flight[n])
#endif

#if TILE_ASYNC && TILE_STAGES > 1
// Each step's keys and values arrive during the step before, so a step needs only one barrier.
void copy_for(const uint step) {
    uvec4 to_keys = key_factor(step), to_values = value_factor(step);
    TILE_COPY(to_keys, KEY_PIECE(keys, step))
    TILE_COPY(to_values, KEY_PIECE(values, step))
}

void attend(const uint steps) {
    hold_queries(0);
    copy_for(0);
    [[dont_unroll]] for (uint step = 0; step < steps; step++) {
        await_copies();
        copy_for(step + 1);
        start_scores(step);
        mask_scores(step);
        find_largest();
        if (offsets_lag()) {
            raise_offsets();
            scale_sums(shrink);
        }
        exponentiate();
        hold_weights();
        start_sums(step);
    }
    await_copies();
}
#else
// The values come in while the keys are in use, and the next keys while the values are.
void attend(const uint steps) {
    hold_queries(0);
    uvec4 to_keys = key_factor(0), to_values = value_factor(0);
    START_COPY(to_keys, KEY_PIECE(keys, 0))
    [[dont_unroll]] for (uint step = 0; step < steps; step++) {
        END_COPY(to_keys)
        await_copies();
        START_COPY(to_values, KEY_PIECE(values, step))
        start_scores(step);
        mask_scores(step);
        find_largest();
        if (offsets_lag()) {
            raise_offsets();
            scale_sums(shrink);
        }
        END_COPY(to_values)
        await_copies();
        START_COPY(to_keys, KEY_PIECE(keys, step + 1))
        exponentiate();
        hold_weights();
        start_sums(step);
    }
}
#endif

#else

bool boxed = TILE_SIGNALS > 0; // until a copy is refused

#define COPY_BLOCK(factor, array, step, signal)                                                    \
    if (!tile_copy_box(factor, signal, array[0],                                                   \
                       uvec4(head_size, key_count, head_size, key_head_pitch),                     \
                       uvec3(0, FIRST_KEY + (step) * TILE_N, key_head))) {                         \
        TILE_COPY(factor, KEY_PIECE(array, step))                                                  \
        boxed = false;                                                                             \
    }

// Starts to copy what a step multiplies: its own keys, and the values of the step before.
void copy_for(const uint step, const uint steps) {
    uvec4 to_keys = key_factor(step), to_values = value_factor(step - 1);
    if (step < steps) {
        COPY_BLOCK(to_keys, keys, step, step % TILE_STAGES)
    }
    if (step > 0) {
        COPY_BLOCK(to_values, values, step - 1, step % TILE_STAGES)
    }
    tile_signal_commit(step % TILE_STAGES);
}

// With turns, one team may be a step behind the one that copies, which takes a third stage.
#define IN_TURNS (boxed && TILE_STAGES > 2)

void begin_step(const uint step) {
    tile_signal_wait(step % TILE_STAGES, step / TILE_STAGES);
    if (IN_TURNS) {
        tile_begin_turn();
    } else if (boxed) {
        barrier();
    } else {
        await_copies();
    }
}

void end_turn() {
    if (IN_TURNS) {
        tile_end_turn();
    }
}

void start(const uint steps) {
#if TILE_SIGNALS > 0 // the first keys arrive meanwhile
    tile_prepare_signals();
    copy_for(0, steps);
    hold_queries(value_factor(0).x);
#else
    hold_queries(0);
    copy_for(0, steps);
#endif
    if (IN_TURNS) {
        tile_prepare_turns();
    }
}

void weigh_scores(const uint step) {
    mask_scores(step);
    find_largest();
    raise_offsets();
    exponentiate();
    tile_end(scores);
}

// This opens a pass of the loop, since at its end NVIDIA's assembler would wait before the
// exponentials, not after them.
void catch_up() {
    tile_wait(0);
    scale_sums(shrink);
    hold_weights();
}

// Each step's exponentials are computed while the matrix units sum the step before.
void attend(const uint steps) {
    start(steps);
    begin_step(0);
    copy_for(1, steps);
    start_scores(0);
    end_turn();
    tile_wait(0);
    weigh_scores(0);
    [[dont_unroll]] for (uint step = 1; step < steps; step++) {
        catch_up();
        begin_step(step);
        start_scores(step);
        copy_for(step + 1, steps);
        start_sums(step - 1);
        end_turn();
        tile_wait(1);
        weigh_scores(step);
    }
    catch_up();
    begin_step(steps);
    start_sums(steps - 1);
    end_turn();
    tile_wait(0);
    if (IN_TURNS) {
        tile_close_turns();
    }
}

#endif

void store(const uint row, const uint column, const vec4 quad) {
    uint query = FIRST_QUERY + row;
    uint head = gl_WorkGroupID.z * gl_NumWorkGroups.y + gl_WorkGroupID.y;
    uint place = (head * query_count + query) * (head_size / 4 + SLICED) + column / 4;
    if (query < query_count) {
#if SLICED
        results[place] = quad;
#else
        results[place] = uvec2(weft_pack(quad.xy, TILE_TYPE), weft_pack(quad.zw, TILE_TYPE));
#endif
    }
}

void store_totals(const uint strip) {
    TILE_UNROLL for (uint n = 0; n < TILE_HELD; n++) {
        if (tile_column(n) == 0) {
            store(tile_first_row(strip) + tile_row(n), head_size,
                  vec4(offset[strip][tile_slot(n)], total[strip][tile_slot(n)], 0, 0));
        }
    }
}

void main() {
    key_head = gl_WorkGroupID.y / heads_per_key_head;
    tile_prepare();
    TILE_EACH_SUM(WIDTH) {
        sums[strip][block][n] = 0.0;
    }
    EACH_STRIP EACH_SLOT {
        offset[strip][slot] = LOWEST;
        total[strip][slot] = 0.0;
    }
    TILE_FOR_LAYOUT(attend(max((visible(TILE_M - 1) + TILE_N - 1) / TILE_N, 1)))
    EACH_STRIP {
        tile_fold_rows(total[strip], false);
        if (SLICED != 0) {
            store_totals(strip);
        }
        EACH_SLOT {
            total[strip][slot] = total[strip][slot] == 0.0 ? 0.0 : 1.0 / total[strip][slot];
        }
    }
    scale_sums(total);
    TILE_EACH_QUAD(sums, WIDTH, if (column < head_size) store(row, column, quad))
}
