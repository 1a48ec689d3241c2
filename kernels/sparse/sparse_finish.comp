#version 450
// Finishes the first row that ends in each share: it adds the share's head to the tails of the shares
// since the row began. A team has one column of one share.
#include "common/common.glsl"
#include "sparse.glsl"

layout(constant_id = 1) const uint LANES = 1;

#define NAME team_sum
#define ITEM VALUE
#define COMBINE(a, b) ((a) + (b))
#include "common/team.glsl"

void main() {
    const uint team = gl_WorkGroupID.x * (GROUP_SIZE / LANES) + THREAD / LANES, lane = THREAD % LANES;
    const uint share = min(team / width, shares - 1), column = team % width;
    const uvec4 range = share_range(share);
    const bool ends_row = team / width < shares && range.x < range.z;
    VALUE sum = 0;
    if (ends_row) {
        uint first = min((range.x + row_offset(range.x) - row_offset(0)) / share_length, share);
        for (uint other = first + lane; other < share; other += LANES) {
            sum += TAIL(other, column);
        }
    }
    sum = team_sum(sum);
    if (ends_row && lane == 0) {
        finish(range.x * width + column, sum + HEAD(share, column));
    }
}
