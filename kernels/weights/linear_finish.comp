#version 450
// Adds up the slices of linear_units.comp in order, and finishes the sums. The grid's y is the token.
#include "common/common.glsl"
#include "linear.glsl"

layout(binding = 7) readonly buffer Slices { vec4 slice_sums[]; };

void main() {
    uint quads = (rows + 3) / 4, quad = min(gl_GlobalInvocationID.x, quads - 1);
    vec4 sums = vec4(0);
    for (uint first = 0; first < slices; first += 8) {
        UNROLLED(j, 8) {
            vec4 part = slice_sums[(min(first + j, slices - 1) * tokens + gl_WorkGroupID.y) * quads + quad];
            sums += first + j < slices ? part : vec4(0);
        }
    }
    finish(gl_WorkGroupID.y, 4 * gl_GlobalInvocationID.x, sums);
}
