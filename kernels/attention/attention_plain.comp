#version 450
// attention.comp without matrix units. A group has TILE_M queries, and passes blocks of TILE_N keys,
// and then their values, through shared memory. WIDTH is the head size itself here.
//
// PARTS invocations work on each query, so that its sums fit their registers. Each scores a part of
// the keys, and sums a part of the columns.
#include "common/common.glsl"
#include "attention.glsl"

#define NAME result
#define BINDING 3
#include "common/output.glsl"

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

// The largest or the sum of a value over the invocations of a query. All of the group must call it.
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
float offset = LOWEST, total = 0.0; // a weight is exp2(score * scale - offset)

vec4 widen(uvec2 words) {
#if TYPE_0 == BF16
    return uintBitsToFloat(words.xxyy << uvec4(16, 0, 16, 0) & 0xffff0000u);
#else
    return vec4(unpackHalf2x16(words.x), unpackHalf2x16(words.y));
#endif
}

// Rows past the last key repeat its last piece, and get no weight.
#define LOAD_BLOCK(array, first)                                                                   \
    barrier();                                                                                     \
    UNROLLED(turn, (TILE_N * PIECES + THREADS - 1) / THREADS) {                                    \
        uint piece = turn * THREADS + gl_LocalInvocationID.x;                                      \
        if (piece < TILE_N * PIECES) {                                                             \
            uint place = min((FIRST_KEY + first) * PIECES + piece, key_count * PIECES - 1);        \
            uvec4 words = array[key_head * key_count * PIECES + place];                            \
            block[2 * piece] = widen(words.xy);                                                    \
            block[2 * piece + 1] = widen(words.zw);                                                \
        }                                                                                          \
    }                                                                                              \
    barrier();

// Weighs the first `count` keys of the block, and shrinks the sums to suit.
void weigh_keys(uint query, uint count) {
    float scores[OWN_KEYS];
    UNROLLED(key, OWN_KEYS) {
        scores[key] = 0.0;
    }
    [[dont_unroll]] for (uint piece = 0; piece < PIECES; piece++) {
        uvec4 words = queries[query * PIECES + piece] ^ sign_bits;
        vec4 low = widen(words.xy), high = widen(words.zw);
        UNROLLED(key, OWN_KEYS) {
            uint at = OWN_KEY(key) * QUADS + 2 * piece;
            scores[key] += dot(low, block[at]) + dot(high, block[at + 1]);
        }
    }
    float raised = offset;
    UNROLLED(key, OWN_KEYS) {
        raised = OWN_KEY(key) < count ? max(raised, scores[key] * scale) : raised;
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
        float weight = OWN_KEY(key) < count ? exp2(fma(scores[key], scale, -offset)) : 0.0;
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
    uint query = FIRST_QUERY + ROW;
    uint seen = query < query_count ? visible(ROW) : 0;
    UNROLLED(quad, OWN_QUADS) {
        sums[quad] = vec4(0);
    }
    uint key_head = gl_WorkGroupID.y / heads_per_key_head;
    uint end = visible(TILE_M - 1);
    [[dont_unroll]] for (uint first = 0; first < end; first += TILE_N) {
        LOAD_BLOCK(keys, first)
        if (PARTS > 1) { // every invocation must reach the barriers
            weigh_keys(gl_WorkGroupID.y * query_count + min(query, query_count - 1), seen - min(first, seen));
        } else if (first < seen) {
            weigh_keys(gl_WorkGroupID.y * query_count + query, seen - first);
        }
        LOAD_BLOCK(values, first)
        if (first < seen) {
            add_values(min(end - first, TILE_N));
        }
    }
    total = fold_parts(total, false);
    if (query < query_count) {
        uint head = gl_WorkGroupID.z * gl_NumWorkGroups.y + gl_WorkGroupID.y;
        uint place = (head * query_count + query) * (WIDTH + 4 * SLICED);
        float factor = total == 0.0 ? 0.0 : 1.0 / total;
        UNROLLED(quad, OWN_QUADS) {
            result_set4(place + 4 * OWN_QUAD(quad), 1, sums[quad] * factor);
        }
        if (SLICED != 0 && PART == 0) {
            result_set4(place + WIDTH, 1, vec4(offset, total, 0, 0));
        }
    }
}
