// Flash attention on matrix units: softmax(scale q k^T) v for TILE_M rows. Each step takes TILE_N keys,
// and keeps a running maximum and sum for each row. The host defines the settings of weft/tile.glsl,
// those of attention.glsl, and:
//     WIDTH           64, 128 or 256, and at least the head size
//     STRIPS          the number of strips of 16 rows that each warp has
//     SHARED_QUERIES  1 to keep the queries in shared memory, and 0 to keep them in registers
//     BOXES           1 if tensor copies can fetch the keys and values
#version 450
#extension GL_GOOGLE_include_directive : require

#if TYPE_1 == 2 // BF16, which common.glsl has yet to define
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
#if BOXES
#define TILE_BOXES
#endif
#include <weft/tile.glsl>

#include "common/common.glsl"
#include "attention.glsl"

layout(binding = 0) readonly buffer QueryPieces { uvec4 query_pieces[]; };

// With a bias, the scores are scaled as it is added. A negative scale flips the queries' signs.
#define SCALE (BIASED ? 1.0 : abs(scale))
#define KEY_PIECE(array, step) LOAD(array, first_key + (step) * TILE_N + line, along)
#define EACH_STRIP TILE_UNROLL for (uint strip = 0; strip < STRIPS; strip++)
#define EACH_SLOT TILE_UNROLL for (uint slot = 0; slot < TILE_SLOTS; slot++)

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

uvec4 query_piece(const uint row, const uint along) {
    uint place = ROW_PLACE(query, min(row, row_count - 1 - FIRST_ROW)) + min(along, head_size - 8);
#if TYPE_0 == TYPE_1
    uvec4 piece = query_pieces[place / 8];
#else
    vec4 low = query_get4(place, 1), high = query_get4(place + 4, 1);
    uvec4 piece = uvec4(weft_pack(low.xy, TILE_TYPE), weft_pack(low.zw, TILE_TYPE),
                        weft_pack(high.xy, TILE_TYPE), weft_pack(high.zw, TILE_TYPE));
#endif
    return along < head_size ? piece ^ (scale < 0.0 ? 0x80008000u : 0u) : uvec4(0);
}

void hold_queries(const uint place) {
    uvec4 staged = TILE_FACTOR(SHARED_QUERIES != 0 ? QUERIES_START : place, TILE_M, WIDTH, true);
    TILE_COPY(staged, query_piece(line, along))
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

// The rows that share an own key. More than a tile's make no difference, and could overflow.
#define SLOPE int(min(shared_heads, TILE_M))

// The key `first + column` is after a row's own if column * SLOPE - row is above this. That takes
// fewer registers than a division for each row.
int diagonal_from(const int first) {
    int phase = max(SLOPE - int(shared_heads - FIRST_ROW % shared_heads), 0);
    return phase - clamp(first - own_key(0), -TILE_N, TILE_M) * SLOPE;
}

void mask_scores(const uint step) {
    tile_end(scores);
    int first = int(first_key + step * TILE_N);
#if BIASED
    TILE_EACH_SUM(TILE_N) {
        float bias = bias_of(tile_first_row(strip) + tile_row(n), first + 16 * block + tile_column(n));
        scores[strip][block][n] = fma(scores[strip][block][n], abs(scale), bias);
    }
#endif
    if (first + TILE_N > seen_until(0) || WINDOWED != 0 && first < seen_from(TILE_M - 1)) {
        // With no causal mask, or no keys, the edge is upright. Branches here would cost registers.
        bool slanted = all(bvec2(causal != 0, first_key < end_key));
        int run = mix(1, SLOPE, slanted), rise = int(slanted);
        int edge = mix(int(end_key) - 1 - first, diagonal_from(first), slanted);
        int window_edge = diagonal_from(first + int(window));
        TILE_EACH_SUM(TILE_N) {
            int row = int(tile_first_row(strip) + tile_row(n)), column = int(tile_column(n));
            bool late = column * run - row * rise > edge - int(16 * block) * run;
            bool early = WINDOWED != 0 && column * SLOPE - row <= window_edge - int(16 * block) * SLOPE;
            float score = scores[strip][block][n];
            scores[strip][block][n] = early || late ? MINUS_INFINITY : score;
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
            float raised = max(offset[strip][slot], largest[strip][slot] * SCALE);
            rescale[strip][slot] = exp2(offset[strip][slot] - raised);
            total[strip][slot] *= rescale[strip][slot];
            offset[strip][slot] = raised;
        }
    }
}

float exponent(const uint strip, const uint block, const uint n) {
    return fma(scores[strip][block][n], SCALE, -offset[strip][tile_slot(n)]);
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

void store_totals(const uint strip) {
    TILE_UNROLL for (uint n = 0; n < TILE_HELD; n++) {
        if (tile_column(n) == 0) {
            store_total(tile_first_row(strip) + tile_row(n), offset[strip][tile_slot(n)],
                        total[strip][tile_slot(n)]);
        }
    }
}

void main() {
    find_slice();
    tile_prepare();
    TILE_EACH_SUM(WIDTH) {
        sums[strip][block][n] = 0.0;
    }
    EACH_STRIP EACH_SLOT {
        offset[strip][slot] = LOWEST;
        total[strip][slot] = 0.0;
    }
    TILE_FOR_LAYOUT(attend(max((end_key - first_key + TILE_N - 1) / TILE_N, 1)))
    EACH_STRIP {
        tile_fold_rows(total[strip], false);
        if (SLICED != 0) {
            store_totals(strip);
        }
        EACH_SLOT {
            total[strip][slot] = reciprocal_or_zero(total[strip][slot]);
        }
    }
    scale_sums(total);
    uint starts[TILE_QUADS];
    TILE_EACH_QUAD(sums, WIDTH, {
        if (block == 0) {
            starts[n] = result_place(row);
        }
        store_quad(row, starts[n], column, quad);
    })
}
