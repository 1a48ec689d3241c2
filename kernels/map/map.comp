#version 450
// One element-wise expression. A group covers QUADS * 4 * GROUP_SIZE consecutive elements.
#include "common/common.glsl"

layout(constant_id = 1) const uint QUADS = 1;

layout(push_constant) uniform Push {
    uint capacity;
    TRAILER
};
#include "common/length.glsl"

// Declares the outputs, EACH_RESULT(X) for X(output, member), and what fusion.h lists.
#include "generated.glsl"

#define STORE_QUAD(result, member) JOIN(result, _set4)(first + q * stride, step, quads[q].member);
#define STORE_VALUE(result, member) JOIN(result, _set)(i, values.member);

void main() {
    const uint stride = 4 * GROUP_SIZE;
    uint count = limited(capacity);
    uint first = gl_WorkGroupID.x * QUADS * stride + quad_start(gl_LocalInvocationID.x);
    uint step = quad_step(GROUP_SIZE);
    if (first + (QUADS - 1) * stride + 3 * step < count) {
        Quads quads[QUADS];
        UNROLLED(q, QUADS) {
            quads[q] = evaluate4(first + q * stride, step, 0, true);
        }
        UNROLLED(q, QUADS) {
            EACH_RESULT(STORE_QUAD)
        }
    } else {
        [[dont_unroll]] for (uint k = 0; k < 4 * QUADS; k++) {
            uint i = first + k / 4 * stride + k % 4 * step;
            if (i >= count) {
                break;
            }
            Values values = evaluate(i);
            EACH_RESULT(STORE_VALUE)
        }
    }
}
