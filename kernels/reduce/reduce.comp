#version 450
// Reduces each chunk of each row to one value. The host runs it again on those until a row has one.
//     DOT       1 to reduce products with a second array
//     SEARCH    1 or -1 to find the first greatest or least element, and its position
#include "common/common.glsl"
#include "generated.glsl"
#include "common/rows.glsl"

layout(push_constant) uniform Push {
    Rows rows;
    uvec2 identity_words;
    uvec2 first_column; // of this piece of a long row
};
#define IDENTITY from_words(identity_words)

#define NAME source
#define BINDING 0
#include "common/input.glsl"
#if DOT
#define NAME factor
#define BINDING 1
#include "common/input.glsl"
#endif
#if TYPE_2 != ABSENT
#define NAME result
#define BINDING 2
#include "common/output.glsl"
#endif

#if SEARCH
// Positions have two words, except in an output of 32 bits.
layout(binding = 3) readonly buffer EarlierPositions { uint earlier_positions[]; };
layout(binding = 4) writeonly buffer Positions { uint positions[]; };

struct Item {
    VALUE value;
    uint index;
};

// Named conditions keep && and || from becoming branches.
bool beats(VALUE a, VALUE b) {
    bool a_is_nan = is_nan(a);
    bool b_is_number = !is_nan(b);
    bool further = SEARCH > 0 ? a > b : a < b;
    bool wins = further || a_is_nan;
    return wins && b_is_number;
}

Item best(Item a, Item b) {
    bool b_wins = beats(b.value, a.value);
    bool a_wins = beats(a.value, b.value);
    bool earlier = b.index < a.index;
    bool wins_tie = earlier && !a_wins;
    bool second = b_wins || wins_tie;
    return Item(mix(a.value, b.value, second), mix(a.index, b.index, second));
}

#define NAME reduce_team
#define ITEM Item
#define COMBINE best
#define SHUFFLE(item, mask)                                                                        \
    Item(subgroupShuffleXor(item.value, mask), subgroupShuffleXor(item.index, mask))
#include "common/team.glsl"

VALUE4 best_values;
uvec4 best_indices;

// If no element beats the identity, all are equal and the first is the answer.
void begin(Team team) {
    best_values = VALUE4(IDENTITY);
    best_indices = uvec4(team.start);
}

void accumulate(VALUE4 quads[QUADS], uint tile) {
    UNROLLED(q, QUADS) {
        bvec4 better;
        UNROLLED(k, 4) {
            better[k] = beats(quads[q][k], best_values[k]);
        }
        best_values = mix(best_values, quads[q], better);
        best_indices = mix(best_indices, quad_indices(quad_in(tile, q), STEP), better);
    }
}

void finish(Team team) {
    Item total = Item(best_values.x, best_indices.x);
    UNROLLED(k, 3) {
        total = best(total, Item(best_values[k + 1], best_indices[k + 1]));
    }
    total = reduce_team(total);
    if (team.live && LANE == 0) {
#if TYPE_2 != ABSENT
        result_set(team.index, total.value);
#endif
#if TYPE_3 != ABSENT
        uint low = earlier_positions[2 * total.index];
        uint high = earlier_positions[2 * total.index + 1];
#else
        uint low = first_column.x + (total.index - team.row_start);
        uint high = first_column.y; // no piece crosses a multiple of 2^32
#endif
#if TYPE_4 == I32 || TYPE_4 == U32
        positions[team.index] = low;
#else
        positions[2 * team.index] = low;
        positions[2 * team.index + 1] = high;
#endif
    }
}
#else
#define NAME reduce_team
#define ITEM VALUE
#define COMBINE combine
#include "common/team.glsl"

VALUE4 totals;

void begin(Team team) {
    totals = VALUE4(IDENTITY);
}

// A tile is reduced before it is added to the totals, which keeps the rounding error small.
void accumulate(VALUE4 quads[QUADS], uint tile) {
    UNROLLED(k, 4) {
        VALUE part = quads[0][k];
        UNROLLED(q, QUADS - 1) {
            part = combine(part, quads[q + 1][k]);
        }
        totals[k] = combine(totals[k], part);
    }
}

void finish(Team team) {
    VALUE total = reduce_team(combine(combine(totals.x, totals.y), combine(totals.z, totals.w)));
    if (team.live && LANE == 0) {
        result_set(team.index, total);
    }
}
#endif

void main() {
    Team team = team_in(rows, gl_WorkGroupID.x);
    begin(team);
    VALUE4 quads[QUADS];
    uint tile = team.start;
    [[dont_unroll]] for (; tile + TILE <= team.end; tile += TILE) {
        UNROLLED(q, QUADS) {
            quads[q] = VALUE4(source_get4(quad_in(tile, q), STEP));
#if DOT
            quads[q] *= VALUE4(factor_get4(quad_in(tile, q), STEP));
#endif
        }
        accumulate(quads, tile);
    }
    if (tile < team.end) {
        UNROLLED(q, QUADS) {
            uint first = quad_in(tile, q);
            VALUE4 quad = VALUE4(source_get4_until(first, STEP, team.end, 0));
#if DOT
            quad *= VALUE4(factor_get4_until(first, STEP, team.end, 0));
#endif
            quads[q] = mix(VALUE4(IDENTITY), quad, quad_inside(first, STEP, team.end));
        }
        accumulate(quads, tile);
    }
    finish(team);
}
