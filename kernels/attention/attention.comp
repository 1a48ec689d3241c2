// Flash attention: softmax(scale q k^T) v for TILE_M queries of one head. Each step takes TILE_N keys,
// and keeps a running maximum and sum for each query. The grid's x counts blocks of queries, its y
// the heads, and its z slices of the keys. The host defines the settings of weft/tile.glsl, and:
//     WIDTH           64 or 128, and at least the head size
//     STRIPS          the number of strips of 16 queries that each warp has
//     SHARED_QUERIES  1 to keep the queries in shared memory, and 0 to keep them in registers
//     SLICED          1 if attention_merge.comp is to combine the slices. Each row is then stored in
//                     f32, and followed by a quad that starts with its offset and its total.
//     BF16            1 for bf16, and 0 for f16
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

#define MINUS_INFINITY uintBitsToFloat(0xff800000u) // older compilers refuse it as a const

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
// These have a value for each row. A weight is exp2(score * scale - offset), where the offset follows
// the row's largest score so that no weight overflows.
float offset[STRIPS][TILE_SLOTS];
float total[STRIPS][TILE_SLOTS]; // this invocation's share of the weights
float rescale[STRIPS][TILE_SLOTS];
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
#if !SHARED_QUERIES || TILE_USES_COOPMAT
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

// Raises each row's offset to its largest score. Its sums must then be multiplied by `rescale`.
void raise_offsets() {
    EACH_STRIP {
        tile_fold_rows(largest[strip], true);
        EACH_SLOT {
            float raised = max(offset[strip][slot], largest[strip][slot] * scale);
            rescale[strip][slot] = exp2(offset[strip][slot] - raised);
            total[strip][slot] *= rescale[strip][slot];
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

// Each of these defines attend(steps), the loop over the keys.
#if TILE_BY_SUBGROUPS
#include "loop_subgroups.glsl"
#else
#include "loop_warpgroups.glsl"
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
