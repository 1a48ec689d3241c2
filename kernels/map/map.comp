#version 450
// One element-wise expression. A group covers QUADS * 4 * GROUP_SIZE consecutive elements.
#include "common/common.glsl"
#include "expression/math.glsl"

layout(constant_id = 1) const uint QUADS = 1;

layout(push_constant) uniform Push {
    uint count;
    uvec2 details[DETAILS]; // one for each operand: see operand.glsl
};

#define NAME result
#define BINDING 0
#include "common/output.glsl"

// Declares the operands, evaluate(i) and evaluate4(first, step).
#include "generated.glsl"

void main() {
    const uint stride = 4 * GROUP_SIZE;
    uint first = gl_WorkGroupID.x * QUADS * stride + quad_start(gl_LocalInvocationID.x);
    uint step = quad_step(GROUP_SIZE);
    if (first + (QUADS - 1) * stride + 3 * step < count) {
        VALUE4 values[QUADS];
        UNROLLED(q, QUADS) {
            values[q] = evaluate4(first + q * stride, step);
        }
        UNROLLED(q, QUADS) {
            result_set4(first + q * stride, step, values[q]);
        }
    } else {
        [[dont_unroll]] for (uint k = 0; k < 4 * QUADS; k++) {
            uint i = first + k / 4 * stride + k % 4 * step;
            if (i >= count) {
                break;
            }
            result_set(i, evaluate(i));
        }
    }
}
