// The ceiling of plain arithmetic, in f32 or with HALF in f16: 32 independent chains of
// v = v * factor + x. With a factor of -1, an odd number of steps leads from 0 to x exactly.
#version 450
#extension GL_EXT_control_flow_attributes : require
#ifdef HALF
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#define Pair f16vec2
#else
#define Pair vec2
#endif

layout(local_size_x = 256) in;

layout(binding = 0) readonly buffer In { float values[]; };
layout(binding = 1) writeonly buffer Out { float results[]; };
layout(push_constant) uniform Parameters { uint rounds; float factor; };

const uint PAIRS = 16, STEPS = 8;

void main() {
    float x = values[gl_GlobalInvocationID.x];
    Pair term = Pair(x, x * factor);
    Pair chains[PAIRS];
    // Each starts at a zero that the compiler cannot see to be the others'.
    [[unroll]] for (uint i = 0; i < PAIRS; i++) {
        chains[i] = fma(Pair((factor + 1) * float(i + 1)), Pair(factor), term);
    }
    for (uint turn = 0; turn < rounds; turn++) {
        [[unroll]] for (uint i = 0; i < STEPS * PAIRS; i++) {
            chains[i % PAIRS] = fma(chains[i % PAIRS], Pair(factor), term);
        }
    }
    float sum = 0;
    [[unroll]] for (uint i = 0; i < PAIRS; i++) {
        sum += float(chains[i].x) - float(chains[i].y);
    }
    results[gl_GlobalInvocationID.x] = sum / float(2 * PAIRS);
}
