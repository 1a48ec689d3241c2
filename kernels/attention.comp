// softmax(scale q k^T) v for TILE_M queries of one head, going through the keys TILE_N at a time
// with a running maximum and sum. The grid's x counts blocks of queries, and its y the heads.
// The host defines the settings of weft/tile.glsl, and:
//     WIDTH   64 or 128: the head size, or more
//     BF16    1 for bf16, and 0 for f16
#version 450
#extension GL_GOOGLE_include_directive : require

#if BF16
#define TILE_BF16
#else
#define TILE_F16
#endif
#define TILE_WARPS_DOWN (TILE_M / 16)
#define TILE_WARPS_ACROSS 1
#define TILE_OTHER_COLUMNS WIDTH
// Two blocks each of keys and values. The queries pass through there on their way to registers.
#define BLOCK_SIZE TILE_SIZE(TILE_N, WIDTH)
#define TILE_SCRATCH (4 * BLOCK_SIZE)
#define TILE_MEMORY (TILE_SCRATCH + TILE_SCRATCH_SIZE)
#include <weft/tile.glsl>

layout(binding = 0) readonly buffer Queries { uvec4 queries[]; };
layout(binding = 1) readonly buffer Keys { uvec4 keys[]; };
layout(binding = 2) readonly buffer Values { uvec4 values[]; };
layout(binding = 3) writeonly buffer Results { uvec2 results[]; };

layout(push_constant) uniform Push {
    uint query_count;
    uint key_count;
    uint head_size;
    uint heads_per_key_head;
    int lead;        // query i sees the keys below i + lead
    float scale;     // positive, and for exp2()
    uint sign_bits;  // flip the queries' signs, in place of a negative scale
};

#define MINUS_INFINITY uintBitsToFloat(0xff800000u) // no constant to older compilers

// The last queries have the most keys under a causal mask, so they start first.
#define FIRST_QUERY ((gl_NumWorkGroups.x - 1 - gl_WorkGroupID.x) * TILE_M)
#define PIECE(array, head, count, row, along)                                                      \
    (row < count && along < head_size                                                              \
         ? array[(head * count + row) * (head_size / TILE_PIECE) + along / TILE_PIECE]             \
         : uvec4(0))

TILE_LEFT held_queries[WIDTH / 16][1];
TILE_LEFT weights[TILE_N / 16][1];
TILE_SUMS(scores, TILE_N);
TILE_SUMS(sums, WIDTH);
float largest[TILE_SLOTS];
float total[TILE_SLOTS]; // this invocation's share
float shrink[TILE_SLOTS];

uvec4 key_factor(const uint step) {
    return TILE_FACTOR(step % 2 * BLOCK_SIZE, TILE_N, WIDTH, true);
}

uvec4 value_factor(const uint step) {
    return TILE_FACTOR((2 + step % 2) * BLOCK_SIZE, TILE_N, WIDTH, false);
}

void hold_queries() {
    uvec4 staged = TILE_FACTOR(0, TILE_M, WIDTH, true);
    TILE_COPY(staged, PIECE(queries, gl_WorkGroupID.y, query_count, (FIRST_QUERY + line), along) ^ sign_bits)
    barrier();
    TILE_UNROLL for (uint k = 0; k < WIDTH / 16; k++) {
        held_queries[k][0] = tile_load_left(staged, tile_first_row(0), 16 * k);
    }
    barrier();
}

void copy_keys(const uint step) {
    uvec4 to = key_factor(step);
    uint head = gl_WorkGroupID.y / heads_per_key_head;
    TILE_COPY(to, PIECE(keys, head, key_count, (step * TILE_N + line), along))
}

void copy_values(const uint step) {
    uvec4 to = value_factor(step);
    uint head = gl_WorkGroupID.y / heads_per_key_head;
    TILE_COPY(to, PIECE(values, head, key_count, (step * TILE_N + line), along))
}

void await_copies() {
    weft_copies_commit();
    weft_copies_wait(0);
    barrier();
}

void start_scores(const uint step) {
    tile_begin(scores);
    TILE_UNROLL for (uint k = 0; k < WIDTH / 16; k++) {
        tile_multiply(scores, held_queries[k], key_factor(step), 16 * k, k > 0);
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

// How many keys a row of the tile sees.
uint visible(const uint row) {
    return uint(clamp(int(FIRST_QUERY + row) + lead, 0, int(key_count)));
}

// Turns the scores into weights, relative to each row's largest score so far.
void exponentiate(const uint step) {
    tile_end(scores);
    if ((step + 1) * TILE_N > visible(0)) {
        TILE_EACH_SUM(TILE_N) {
            int limit = int(visible(tile_first_row(0) + tile_row(n)) - step * TILE_N - tile_column(n));
            scores[0][block][n] = int(16 * block) < limit ? scores[0][block][n] : MINUS_INFINITY;
        }
    }
    float earlier[TILE_SLOTS] = largest;
    TILE_EACH_SUM(TILE_N) {
        largest[tile_slot(n)] = max(largest[tile_slot(n)], scores[0][block][n]);
    }
    tile_fold_rows(largest, true);
    float offset[TILE_SLOTS];
    TILE_UNROLL for (uint slot = 0; slot < TILE_SLOTS; slot++) {
        offset[slot] = largest[slot] == MINUS_INFINITY ? 0.0 : largest[slot] * scale;
        shrink[slot] = exp2(earlier[slot] * scale - offset[slot]);
        total[slot] *= shrink[slot];
    }
    TILE_EACH_SUM(TILE_N) {
        float weight = exp2(scores[0][block][n] * scale - offset[tile_slot(n)]);
        total[tile_slot(n)] += weight;
        scores[0][block][n] = weight;
    }
}

void hold_weights() {
    TILE_UNROLL for (uint k = 0; k < TILE_N / 16; k++) {
        weights[k][0] = tile_as_left(scores[0][k]);
    }
}

void scale_sums(const float factors[TILE_SLOTS]) {
    tile_end(sums);
    TILE_EACH_SUM(WIDTH) {
        sums[0][block][n] *= factors[tile_slot(n)];
    }
}

void store(const uint row, const uint column, const vec4 quad) {
    uint query = FIRST_QUERY + row;
    uvec2 words = uvec2(weft_pack(quad.xy, TILE_TYPE), weft_pack(quad.zw, TILE_TYPE));
    if (query < query_count && column < head_size) {
        results[((gl_WorkGroupID.y * query_count + query) * head_size + column) / 4] = words;
    }
}

void main() {
    tile_prepare();
    hold_queries();
    copy_keys(0);
    TILE_EACH_SUM(WIDTH) {
        sums[0][block][n] = 0.0;
    }
    TILE_UNROLL for (uint slot = 0; slot < TILE_SLOTS; slot++) {
        largest[slot] = MINUS_INFINITY;
        total[slot] = 0.0;
    }
    await_copies();
    start_scores(0);
    copy_keys(1);
    copy_values(0);
    tile_wait(0);
    exponentiate(0);
    hold_weights();

    // Each step's exponentials are computed while the matrix units sum the step before.
    uint steps = max((visible(TILE_M - 1) + TILE_N - 1) / TILE_N, 1);
    [[dont_unroll]] for (uint step = 1; step < steps; step++) {
        await_copies();
        start_scores(step);
        start_sums(step - 1);
        copy_keys(step + 1);
        copy_values(step);
        tile_wait(1);
        exponentiate(step);
        tile_wait(0);
        scale_sums(shrink);
        hold_weights();
    }
    await_copies();
    start_sums(steps - 1);
    tile_wait(0);

    tile_fold_rows(total, false);
    TILE_UNROLL for (uint slot = 0; slot < TILE_SLOTS; slot++) {
        total[slot] = total[slot] == 0.0 ? 0.0 : 1.0 / total[slot];
    }
    scale_sums(total);
    TILE_EACH_QUAD(sums, WIDTH, store(row, column, quad))
}
