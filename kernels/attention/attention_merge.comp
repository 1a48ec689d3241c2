#version 450
// Merges the results for slices of the keys. A quad of a row has `parts` invocations, which share
// out its slices, AT_ONCE in a step. WIDTH is a power of two, and at least the head size.
#include "common/common.glsl"
#include "operands.glsl"

layout(binding = 0) readonly buffer Slices { vec4 slices[]; };

#define NAME result
#define BINDING 1
#include "common/output.glsl"

const uint QUADS = WIDTH / 4, TEAMS = GROUP_SIZE / QUADS;

shared vec4 part_sums[GROUP_SIZE];
shared vec2 part_totals[GROUP_SIZE];

vec4 sum = vec4(0);
float offset = LOWEST, total = 0.0;

// Adds sums that each have their offset and total. One with no total may hold anything.
#define ADD_ALL(count, sums, totals)                                                               \
    float raised = offset;                                                                         \
    UNROLLED(j, count) {                                                                           \
        raised = max(raised, totals[j].x);                                                         \
    }                                                                                              \
    sum *= exp2(offset - raised);                                                                  \
    total *= exp2(offset - raised);                                                                \
    offset = raised;                                                                               \
    UNROLLED(j, count) {                                                                           \
        float shrink = exp2(totals[j].x - offset);                                                 \
        sum = totals[j].y != 0.0 ? add_product(sum, shrink, sums[j]) : sum;                        \
        total = fma(totals[j].y, shrink, total);                                                   \
    }

void main() {
    uint own = gl_LocalInvocationID.x, column = own % QUADS * 4;
    uint part_bits = min(findMSB((slice_count - 1) / AT_ONCE * 2 + 1), findMSB(TEAMS));
    uint parts = 1u << part_bits, part = own / QUADS & parts - 1;
    uint overall = gl_WorkGroupID.x * TEAMS + own / QUADS >> part_bits; // among all heads' rows
    bool inside = all(lessThan(uvec2(overall, column), uvec2(all_key_heads * row_count, head_size)));
    for (uint first = part; inside && first < slice_count; first += AT_ONCE * parts) {
        vec4 sums[AT_ONCE];
        vec2 totals[AT_ONCE];
        UNROLLED(j, AT_ONCE) {
            uint start = slice_place(min(first + j * parts, slice_count - 1), 0, overall);
            totals[j] = slices[(start + head_size) / 4].xy;
            sums[j] = slices[(start + column) / 4] * totals[j].y;
            totals[j].y = first + j * parts < slice_count ? totals[j].y : 0.0;
        }
        ADD_ALL(AT_ONCE, sums, totals)
    }
    part_sums[own] = sum;
    part_totals[own] = vec2(offset, total);
    barrier();
    if (inside && part == 0) {
        vec4 sums[TEAMS];
        vec2 totals[TEAMS];
        UNROLLED(j, TEAMS) {
            uint at = own + min(j + 1, parts - 1) * QUADS;
            sums[j] = part_sums[at];
            totals[j] = vec2(part_totals[at].x, j + 1 < parts ? part_totals[at].y : 0.0);
        }
        ADD_ALL(TEAMS - 1, sums, totals)
        uint place = PLACE_IN(result, overall / row_count, overall % row_count) + column;
        result_set4(place, 1, sum * reciprocal_or_zero(total));
    }
}
