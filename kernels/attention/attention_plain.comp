#version 450
// attention.comp for devices with no matrix units. An invocation has one query, and keeps its sums in
// registers. Its group passes blocks of TILE_N keys, and then their values, through shared memory.
// WIDTH is the head size itself here, and the group's size is TILE_M.
#include "common/common.glsl"
#include "attention.glsl"

#define NAME result
#define BINDING 3
#include "common/output.glsl"

const uint PIECES = WIDTH / 8, QUADS = WIDTH / 4; // of a row

shared vec4 block[TILE_N * QUADS];
shared float weights[TILE_N * TILE_M]; // so that the loop over values need not be unrolled

vec4 sums[QUADS];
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
    UNROLLED(turn, (TILE_N * PIECES + TILE_M - 1) / TILE_M) {                                      \
        uint piece = turn * TILE_M + gl_LocalInvocationID.x;                                       \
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
    float scores[TILE_N];
    UNROLLED(key, TILE_N) {
        scores[key] = 0.0;
    }
    [[dont_unroll]] for (uint piece = 0; piece < PIECES; piece++) {
        uvec4 words = queries[query * PIECES + piece] ^ sign_bits;
        vec4 low = widen(words.xy), high = widen(words.zw);
        UNROLLED(key, TILE_N) {
            uint at = key * QUADS + 2 * piece;
            scores[key] += dot(low, block[at]) + dot(high, block[at + 1]);
        }
    }
    float raised = offset;
    UNROLLED(key, TILE_N) {
        raised = key < count ? max(raised, scores[key] * scale) : raised;
    }
    if (raised > offset) {
        float shrink = exp2(offset - raised);
        total *= shrink;
        UNROLLED(quad, QUADS) {
            sums[quad] *= shrink;
        }
        offset = raised;
    }
    UNROLLED(key, TILE_N) {
        float weight = key < count ? exp2(fma(scores[key], scale, -offset)) : 0.0;
        weights[key * TILE_M + gl_LocalInvocationID.x] = weight;
        total += weight;
    }
}

void add_values(uint count) {
    [[dont_unroll]] for (uint key = 0; key < count; key++) {
        float weight = weights[key * TILE_M + gl_LocalInvocationID.x];
        UNROLLED(quad, QUADS) {
            sums[quad] += weight * block[key * QUADS + quad];
        }
    }
}

void main() {
    uint query = FIRST_QUERY + gl_LocalInvocationID.x;
    uint seen = query < query_count ? visible(gl_LocalInvocationID.x) : 0;
    UNROLLED(quad, QUADS) {
        sums[quad] = vec4(0);
    }
    uint key_head = gl_WorkGroupID.y / heads_per_key_head;
    uint end = visible(TILE_M - 1);
    [[dont_unroll]] for (uint first = 0; first < end; first += TILE_N) {
        LOAD_BLOCK(keys, first)
        if (first < seen) {
            weigh_keys(gl_WorkGroupID.y * query_count + query, seen - first);
        }
        LOAD_BLOCK(values, first)
        if (first < seen) {
            add_values(min(end - first, TILE_N));
        }
    }
    if (query < query_count) {
        uint head = gl_WorkGroupID.z * gl_NumWorkGroups.y + gl_WorkGroupID.y;
        uint place = (head * query_count + query) * (WIDTH + 4 * SLICED);
        float factor = total == 0.0 ? 0.0 : 1.0 / total;
        UNROLLED(quad, QUADS) {
            result_set4(place + 4 * quad, 1, sums[quad] * factor);
        }
        if (SLICED != 0) {
            result_set4(place + WIDTH, 1, vec4(offset, total, 0, 0));
        }
    }
}
