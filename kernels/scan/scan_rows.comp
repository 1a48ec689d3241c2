#version 450
// Scans each chunk of each row, starting from its entry of `prefixes` if that is bound. If `totals`
// is bound, it stores only what each chunk adds up to. A team lies within a subgroup.
#include "common/common.glsl"
#include "generated.glsl"
#include "common/rows.glsl"

layout(push_constant) uniform Push {
    Rows rows;
    uvec2 identity;
    TRAILER
};

#define NAME source
#define BINDING 0
#include "common/input.glsl"
#if TYPE_3 == ABSENT
#define NAME result
#define BINDING 1
#include "common/output.glsl"
#endif
layout(binding = 2) readonly buffer Prefixes { VALUE prefixes[]; };
layout(binding = 3) writeonly buffer Totals { VALUE totals[]; };

#define SCAN_LANES LANES
#include "scan_quad.glsl"

void main() {
    Team team = team_in(rows, gl_WorkGroupID.x);
    VALUE prefix = from_words(identity);
#if TYPE_2 != ABSENT
    prefix = prefixes[team.index];
#endif
    // All teams take as many steps, so that their shuffles are uniform.
    [[dont_unroll]] for (uint done = 0; done < min(rows.chunk, rows.row_length); done += TILE) {
        uint first = team.start + done + 4 * LANE;
        VALUE4 quads[QUADS];
        UNROLLED(q, QUADS) {
            VALUE4 quad = VALUE4(source_get4_until(first + q * STRIDE, 1, team.end, 0));
            quads[q] = mix(VALUE4(from_words(identity)), quad, quad_inside(first + q * STRIDE, 1, team.end));
        }
        UNROLLED(q, QUADS) {
            VALUE4 scanned = scan_quad(quads[q], prefix);
#if TYPE_3 == ABSENT
            result_set4_until(first + q * STRIDE, 1, team.live ? team.end : 0, scanned);
#endif
        }
    }
#if TYPE_3 != ABSENT
    if (team.live && LANE == 0) {
        totals[team.index] = prefix;
    }
#endif
}
