#version 450
// Attention for a few rows, as in decoding, where the time goes to reading keys and values. A group
// has four rows, one in each component of its vectors. A team takes OWN_KEYS keys in each step, and
// each of its lanes eight columns of them. WIDTH is a power of two, and at least the head size.
// The slices take the steps in turn, so that no group needs the count to know where it starts.
#include "common/common.glsl"
#include "common/streaming.glsl"
#include "attention.glsl"

const uint LANES = WIDTH / 8, TEAMS = GROUP_SIZE / LANES;
const uint PREFETCHED_KEYS = 512;

#define OWN gl_LocalInvocationID.x
#define LANE (OWN % LANES)
#define TEAM (OWN / LANES)

shared vec4 held_queries[WIDTH];      // [column of a lane][lane]
shared vec4 exchange[8 * GROUP_SIZE]; // the lanes' shares of the scores, and at the end the sums
shared vec4 scores[TILE_N];
shared vec2 team_totals[4 * TEAMS]; // with their offsets

Piece own_keys[OWN_KEYS], own_values[OWN_KEYS];
// The team's results so far. A weight is exp2(score - offset).
vec4 sums[8], offset, total;

#define FETCH(array, first)                                                                        \
    UNROLLED(j, OWN_KEYS) {                                                                        \
        uint key = (first) + j * TEAMS + TEAM;                                                     \
        own_##array[j] = LOAD_PIECE(array, key, 8 * LANE);                                         \
    }

vec4 load_queries(const uint column) {
    vec4 loaded;
    UNROLLED(row, 4) {
        uint start = ROW_PLACE(query, min(row, row_count - 1 - FIRST_ROW));
        loaded[row] = query_load(start + min(column, head_size - 1));
    }
    return column < head_size ? loaded : vec4(0);
}

void multiply_keys() {
    vec4 shares[OWN_KEYS];
    UNROLLED(j, OWN_KEYS) {
        shares[j] = vec4(0);
    }
    UNROLLED(column, 8) {
        vec4 rows = held_queries[column * LANES + LANE];
        UNROLLED(j, OWN_KEYS) {
            shares[j] = add_product(shares[j], quad_of(own_keys[j], column / 4)[column % 4], rows);
        }
    }
    UNROLLED(j, OWN_KEYS) {
        exchange[(j * TEAMS + TEAM) * (LANES + 1) + LANE] = shares[j];
    }
}

// One invocation adds up the shares of a key. A gap after each key spreads them over the banks.
void find_score(const uint key, const ivec4 from, const ivec4 until) {
    vec4 score = vec4(0);
    UNROLLED(lane, LANES) {
        score += exchange[OWN * (LANES + 1) + lane];
    }
    UNROLLED(row, 4) {
        float biased = fma(score[row], scale, bias_of(row, key));
        score[row] = int(key) >= from[row] && int(key) < until[row] ? biased : MINUS_INFINITY;
    }
    scores[OWN] = score;
}

void add_values() {
    vec4 own_scores[OWN_KEYS], raised = offset;
    UNROLLED(j, OWN_KEYS) {
        own_scores[j] = scores[j * TEAMS + TEAM];
        raised = max(raised, own_scores[j]);
    }
    vec4 shrink = exp2(offset - raised);
    offset = raised;
    total *= shrink;
    UNROLLED(column, 8) {
        sums[column] *= shrink;
    }
    UNROLLED(j, OWN_KEYS) {
        vec4 weights = exp2(own_scores[j] - offset);
        total += weights;
        UNROLLED(column, 8) {
            sums[column] = add_product(sums[column], quad_of(own_values[j], column / 4)[column % 4], weights);
        }
    }
}

// Leaves the sums as [row][team][half of a piece][lane].
void share_sums() {
    UNROLLED(row, 4) {
        UNROLLED(which, 2) {
            exchange[((row * TEAMS + TEAM) * 2 + which) * LANES + LANE] =
                vec4(sums[4 * which][row], sums[4 * which + 1][row], sums[4 * which + 2][row],
                     sums[4 * which + 3][row]);
        }
        if (LANE == 0) {
            team_totals[row * TEAMS + TEAM] = vec2(offset[row], total[row]);
        }
    }
}

void merge_teams(const uint row, const uint quad) {
    float largest = LOWEST, row_total = 0.0;
    vec4 sum = vec4(0);
    UNROLLED(team, TEAMS) {
        largest = max(largest, team_totals[row * TEAMS + team].x);
    }
    UNROLLED(team, TEAMS) {
        vec2 other = team_totals[row * TEAMS + team];
        float shrink = exp2(other.x - largest);
        row_total = fma(other.y, shrink, row_total);
        sum = add_product(sum, shrink, exchange[(row * TEAMS + team) * 2 * LANES + quad]);
    }
    store_quad(row, result_place(row), quad % LANES * 8 + quad / LANES * 4, sum * reciprocal_or_zero(row_total));
    if (quad == 0) {
        store_total(row, largest, row_total);
    }
}

// While the previous kernel still runs, the count is unknown. So only the first keys are asked for,
// which most sequences have. Nothing may be stored before this, not even to a variable that is an array.
void prefetch_first_keys() {
    const uint first = gl_WorkGroupID.z * TILE_N, pitch = keys_pitch / PER_LOAD;
    uint wanted = uint(all(bvec3(OWN == 0, keys_pitch == head_size,
                                 first + TILE_N <= min(key_count, PREFETCHED_KEYS))));
    uint place = wanted * (START_OF(keys) + first * pitch), size = wanted * TILE_N * pitch * 16;
    weft_prefetch(keys[place], size);
}

void main() {
#if !PAGED && !WINDOWED
    prefetch_first_keys();
#endif
    // Latency matters, so the queries, the count and the first keys and values are asked for early.
    vec4 loaded[(WIDTH + GROUP_SIZE - 1) / GROUP_SIZE];
    UNROLLED(turn, loaded.length()) {
        loaded[turn] = load_queries(turn * GROUP_SIZE + OWN);
    }
    find_keys();
    const uint stride = slice_count * TILE_N;
    first_key += gl_WorkGroupID.z * TILE_N;
    FETCH(keys, first_key)
    FETCH(values, first_key)
    UNROLLED(turn, loaded.length()) {
        uint column = turn * GROUP_SIZE + OWN;
        if (column < WIDTH) {
            held_queries[column % 8 * LANES + column / 8] = loaded[turn];
        }
    }
    ivec4 from, until;
    UNROLLED(row, 4) {
        from[row] = seen_from(row);
        until[row] = seen_until(row);
    }
    UNROLLED(column, 8) {
        sums[column] = vec4(0);
    }
    offset = vec4(LOWEST);
    total = vec4(0);
    barrier();
    [[dont_unroll]] for (uint first = first_key; first < end_key; first += stride) {
        multiply_keys();
        FETCH(keys, first + stride)
        barrier();
        if (OWN < TILE_N) {
            find_score(first + OWN, from, until);
        }
        barrier();
        add_values();
        FETCH(values, first + stride)
    }
    bool idle = SLICED != 0 && first_key >= end_key;
    if (!idle) {
        share_sums();
    }
    barrier();
    for (uint quad = OWN; !idle && quad < 4 * 2 * LANES; quad += GROUP_SIZE) {
        merge_teams(quad / (2 * LANES), quad % (2 * LANES));
    }
    if (idle && OWN < 4) {
        store_total(OWN, LOWEST, 0.0);
    }
}
