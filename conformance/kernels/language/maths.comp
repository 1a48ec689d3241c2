#version 450
// variant: REAL=float
// variant: REAL=double
#include <weft/math.glsl>
#include "maths.glsl"

layout(local_size_x = 32) in;
layout(binding = 0) writeonly buffer Results { REAL results[]; };
layout(binding = 1) readonly buffer Arguments { REAL arguments[]; };

#define EVALUATE(name, value, exact, in_float, in_double, kind, limit) { \
        REAL x = arguments[3 * at], y = arguments[3 * at + 1]; \
        int n = int(y); \
        results[at] = value; \
        at += gl_NumWorkGroups.x * gl_WorkGroupSize.x; \
    }

void main() {
    uint at = gl_GlobalInvocationID.x;
    GLSL_FUNCTIONS(EVALUATE)
}
