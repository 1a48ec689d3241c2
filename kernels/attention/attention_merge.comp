#version 450
// Merges the results for slices of the keys. A quad of a row has `parts` invocations, which share
// out its slices. WIDTH is a power of two, and at least the head size.
#include "common/common.glsl"
#include "operands.glsl"

layout(binding = 0) readonly buffer Slices { vec4 slices[]; };

#define NAME result
#define BINDING 1
#include "common/output.glsl"

const uint QUADS = WIDTH / 4, AT_ONCE = 4;

shared vec4 part_sums[GROUP_SIZE];
shared vec2 part_totals[GROUP_SIZE];

vec4 sum = vec4(0);
float offset = LOWEST, total = 0.0;

// A slice with no weight has stored no sums.
void add(const vec4 other_sum, const float other_offset, const float other_total) {
    float raised = max(offset, other_offset);
    float shrink = exp2(offset - raised), other_shrink = exp2(other_offset - raised);
    sum = sum * shrink + (other_total != 0.0 ? other_sum * other_shrink : vec4(0));
    total = total * shrink + other_total * other_shrink;
    offset = raised;
}

void main() {
    uint own = gl_LocalInvocationID.x, column = own % QUADS * 4;
    uint parts = min(1u << findMSB((slice_count - 1) / AT_ONCE * 2 + 1), GROUP_SIZE / QUADS);
    uint part = own / QUADS % parts;
    uint overall = (gl_WorkGroupID.x * (GROUP_SIZE / QUADS) + own / QUADS) / parts;
    uint key_head = overall / row_count, row = overall % row_count;
    bool inside = key_head < all_key_heads && column < head_size;
    for (uint first = part; inside && first < slice_count; first += AT_ONCE * parts) {
        vec4 means[AT_ONCE], lasts[AT_ONCE];
        UNROLLED(j, AT_ONCE) {
            uint start = slice_place(min(first + j * parts, slice_count - 1), key_head, row);
            means[j] = slices[(start + column) / 4];
            lasts[j] = slices[(start + head_size) / 4];
        }
        UNROLLED(j, AT_ONCE) {
            add(means[j] * lasts[j].y, lasts[j].x, first + j * parts < slice_count ? lasts[j].y : 0.0);
        }
    }
    part_sums[own] = sum;
    part_totals[own] = vec2(offset, total);
    barrier();
    if (inside && part == 0) {
        UNROLLED(other, GROUP_SIZE / QUADS - 1) {
            uint at = own + min(other + 1, parts - 1) * QUADS;
            add(part_sums[at], part_totals[at].x, other + 1 < parts ? part_totals[at].y : 0.0);
        }
        result_set4(PLACE_IN(result, key_head, row) + column, 1, sum * reciprocal_or_zero(total));
    }
}
