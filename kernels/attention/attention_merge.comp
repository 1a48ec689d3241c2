#version 450
// Merges the results that attention.comp gives for slices of the keys. Each invocation has a quad.
#include "common/common.glsl"

layout(binding = 0) readonly buffer Slices { vec4 slices[]; };

#define NAME result
#define BINDING 1
#include "common/output.glsl"

layout(push_constant) uniform Push {
    uint row_count; // of all heads
    uint quads;     // of a row
    uint slice_count;
};

void main() {
    uint own = gl_GlobalInvocationID.x, row = own / quads;
    if (row >= row_count) {
        return;
    }
    vec4 sum = vec4(0);
    float offset = -3.4e38, total = 0.0;
    for (uint first = 0; first < slice_count; first += 8) {
        UNROLLED(j, 8) {
            uint start = (min(first + j, slice_count - 1) * row_count + row) * (quads + 1);
            vec4 mean = slices[start + own % quads], last = slices[start + quads];
            bool counts = first + j < slice_count && last.y != 0.0;
            float raised = max(offset, last.x);
            float shrink = exp2(offset - raised);
            float weight = counts ? last.y * exp2(last.x - raised) : 0.0;
            sum = sum * shrink + (counts ? mean * weight : vec4(0));
            total = total * shrink + weight;
            offset = raised;
        }
    }
    result_set4(4 * own, 1, total == 0.0 ? vec4(0) : sum / total);
}
