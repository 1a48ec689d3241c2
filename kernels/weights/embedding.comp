#version 450
// Unpacks the rows that the indices name. An invocation has one lane's columns of one step.
#include "common/common.glsl"

layout(push_constant) uniform Push {
    uint rows; // that are bound
    uint depth;
    uint steps;
    uint strip_size;
    uint first_row;
    uint all_rows;
    uint out_pitch;
    TRAILER
};

#define WEIGHTS_BINDING 0
#include "packed.glsl"
#define NAME indices
#define BINDING 1
#include "common/input.glsl"
#define NAME result
#define BINDING 2
#include "common/output.glsl"

void main() {
    uint index = to_index(indices_get(gl_WorkGroupID.y)), step = gl_GlobalInvocationID.x / 4;
    bool missing = index >= all_rows;
    uint row = missing ? 0 : index - first_row;
    if (step >= steps || row >= rows) {
        return;
    }
    uint lane = row % 16 / 2 * 4 + gl_GlobalInvocationID.x % 4;
    Step loaded = load_step(row / 16, step, lane);
    vec2 factors = row_factors(row & ~1u);
    UNROLLED(i, 4) {
        vec4 sides[2];
        UNROLLED(side, 2) {
            vec2 scale = lane_scaling(loaded, side, i / 2, lane);
            vec4 codes = vec4(widen_pair(code_pair(loaded, side, i / 2, i % 2 * 2)) - pair_bias(0),
                              widen_pair(code_pair(loaded, side, i / 2, i % 2 * 2 + 1)) - pair_bias(1));
            sides[side] = (codes * scale.x + scale.y) * factors[side];
        }
        uint line = gl_WorkGroupID.y * out_pitch;
        result_set4_until(line + 64 * step + i / 2 * 32 + lane % 4 * 8 + i % 2 * 4, 1, line + depth,
                          missing ? vec4(0) : row % 2 == 0 ? sides[0] : sides[1]);
    }
}
