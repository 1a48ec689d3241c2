#version 450
// Reduces each chunk of each row to one value. The host runs it again on those until a row has one.
//     MAPPED    1 to reduce the values of an expression, as fusion.h has them, in place of `source`
//     SEARCH    1 or -1 to find the first greatest or least element, and its position
#include "common/common.glsl"
#include "common/rows.glsl"

layout(push_constant) uniform Push {
    Rows rows;
    uvec2 identity_words;
    uvec2 first_column; // of this piece of a long row
    TRAILER
};
#define IDENTITY from_words(identity_words)
#include "common/length.glsl"
#include "generated.glsl"

#if MAPPED
#define read_quad(first, end, whole) evaluate4(first, STEP, end, whole).r0
#else
#define NAME source
#define BINDING 0
#include "common/input.glsl"
#define read_quad(first, end, whole) VALUE4(whole ? source_get4(first, STEP) : source_get4_until(first, STEP, end, 0))
#endif
#if TYPE_1 != ABSENT
#define NAME result
#define BINDING 1
#include "common/output.glsl"
#endif

#if SEARCH
#if TYPE_2 != ABSENT
#define NAME earlier_positions
#define BINDING 2
#include "common/input.glsl"
#endif
#define NAME positions
#define BINDING 3
#define AS_ELEMENTS
#include "common/output.glsl"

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
#if TYPE_1 != ABSENT
        result_set(team.index, total.value);
#endif
#if TYPE_2 != ABSENT
        uint64_t position = earlier_positions_get(total.index);
#else
        // No piece crosses a multiple of 2^32.
        uint64_t position = packUint2x32(first_column + uvec2(total.index - team.row_start, 0));
#endif
        positions_set(team.index, TO_ELEMENT(team.start < team.end ? position : ~0ul));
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
    team.end = limited(team.end);
    begin(team);
    VALUE4 quads[QUADS];
    uint tile = team.start;
    [[dont_unroll]] for (; tile + TILE <= team.end; tile += TILE) {
        UNROLLED(q, QUADS) {
            quads[q] = read_quad(quad_in(tile, q), team.end, true);
        }
        accumulate(quads, tile);
    }
    if (tile < team.end) {
        UNROLLED(q, QUADS) {
            uint first = quad_in(tile, q);
            VALUE4 quad = read_quad(first, team.end, false);
            quads[q] = mix(VALUE4(IDENTITY), quad, quad_inside(first, STEP, team.end));
        }
        accumulate(quads, tile);
    }
    finish(team);
}
