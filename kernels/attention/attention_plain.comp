#version 450
// attention.comp without matrix units. A group has TILE_M rows, and passes blocks of TILE_N keys,
// and then their values, through shared memory. WIDTH is the head size itself here.
//
// PARTS invocations work on each row, so that its sums fit their registers. Each scores a part of
// the keys, and sums a part of the columns.
#include "common/common.glsl"
#include "attention.glsl"

const uint PIECES = WIDTH / 8, QUADS = WIDTH / 4; // of a row
const uint THREADS = TILE_M * PARTS;
const uint OWN_KEYS = TILE_N / PARTS, OWN_QUADS = (QUADS + PARTS - 1) / PARTS;

#define ROW (PARTS > 1 ? gl_LocalInvocationID.x % TILE_M : gl_LocalInvocationID.x)
#define PART (PARTS > 1 ? gl_LocalInvocationID.x / TILE_M : 0)
#define OWN_KEY(key) (PART * OWN_KEYS + (key))
#define OWN_QUAD(quad) (QUADS % PARTS == 0 ? PART * OWN_QUADS + (quad) : min(PART * OWN_QUADS + (quad), QUADS - 1))

shared vec4 block[TILE_N * QUADS];
shared float weights[TILE_N * TILE_M]; // so that the loop over values need not be unrolled

#if PARTS > 1
shared float exchanged[THREADS];

// The largest or the sum of a value over the invocations of a row. All of the group must call it.
float fold_parts(float x, const bool largest) {
    barrier();
    exchanged[gl_LocalInvocationID.x] = x;
    barrier();
    x = exchanged[ROW];
    UNROLLED(part, PARTS - 1) {
        float other = exchanged[(part + 1) * TILE_M + ROW];
        x = largest ? max(x, other) : x + other;
    }
    return x;
}
#else
#define fold_parts(x, largest) (x)
#endif

vec4 sums[OWN_QUADS];
float offset = LOWEST, total = 0.0; // a weight is exp2(score - offset)

#define LOAD_BLOCK(array, first)                                                                   \
    barrier();                                                                                     \
    UNROLLED(turn, (TILE_N * PIECES + THREADS - 1) / THREADS) {                                    \
        uint piece = turn * THREADS + gl_LocalInvocationID.x;                                      \
        if (piece < TILE_N * PIECES) {                                                             \
            Piece loaded = LOAD_PIECE(array, first + piece / PIECES, piece % PIECES * 8);          \
            block[2 * piece] = quad_of(loaded, 0);                                                 \
            block[2 * piece + 1] = quad_of(loaded, 1);                                             \
        }                                                                                          \
    }                                                                                              \
    barrier();

// Weighs the keys of the block that the row sees, and shrinks the sums to suit.
void weigh_keys(uint query, uint first, int from, int until) {
    float scores[OWN_KEYS];
    UNROLLED(key, OWN_KEYS) {
        scores[key] = 0.0;
    }
    [[dont_unroll]] for (uint piece = 0; piece < PIECES; piece++) {
        vec4 low = query_get4(query + 8 * piece, 1), high = query_get4(query + 8 * piece + 4, 1);
        UNROLLED(key, OWN_KEYS) {
            uint at = OWN_KEY(key) * QUADS + 2 * piece;
            scores[key] += dot(low, block[at]) + dot(high, block[at + 1]);
        }
    }
    float raised = offset;
    UNROLLED(key, OWN_KEYS) {
        int at = int(first + OWN_KEY(key));
        float score = fma(scores[key], scale, bias_of(ROW, at));
        scores[key] = (WINDOWED == 0 || at >= from) && at < until ? score : MINUS_INFINITY;
        raised = max(raised, scores[key]);
    }
    raised = fold_parts(raised, true);
    if (raised > offset) {
        float shrink = exp2(offset - raised);
        total *= shrink;
        UNROLLED(quad, OWN_QUADS) {
            sums[quad] *= shrink;
        }
        offset = raised;
    }
    UNROLLED(key, OWN_KEYS) {
        float weight = exp2(scores[key] - offset);
        weights[OWN_KEY(key) * TILE_M + ROW] = weight;
        total += weight;
    }
}

void add_values(uint count) {
    [[dont_unroll]] for (uint key = 0; key < count; key++) {
        float weight = weights[key * TILE_M + ROW];
        UNROLLED(quad, OWN_QUADS) {
            sums[quad] = add_product(sums[quad], weight, block[key * QUADS + OWN_QUAD(quad)]);
        }
    }
}

void main() {
    find_slice();
    uint query = ROW_PLACE(query, min(ROW, row_count - 1 - FIRST_ROW));
    int from = seen_from(ROW), until = FIRST_ROW + ROW < row_count ? seen_until(ROW) : 0;
    UNROLLED(quad, OWN_QUADS) {
        sums[quad] = vec4(0);
    }
    [[dont_unroll]] for (uint first = first_key; first < end_key; first += TILE_N) {
        LOAD_BLOCK(keys, first)
        if (PARTS > 1 || int(first) < until) { // with parts, every invocation must reach the barriers
            weigh_keys(query, first, from, until);
        }
        LOAD_BLOCK(values, first)
        if (int(first) < until) {
            add_values(min(end_key - first, TILE_N));
        }
    }
    total = fold_parts(total, false);
    uint start = result_place(ROW);
    UNROLLED(quad, OWN_QUADS) {
        store_quad(ROW, start, 4 * OWN_QUAD(quad), sums[quad] * reciprocal_or_zero(total));
    }
    if (PART == 0) {
        store_total(ROW, offset, total);
    }
}
