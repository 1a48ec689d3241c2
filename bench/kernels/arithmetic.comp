// The ceiling of plain arithmetic, in f32 or with HALF in f16: 32 independent chains of
// v = v * factor + x. With a factor of -1, an odd number of steps leads from 0 to x exactly.
//
// All chains share both operands, so that each step reads one new register: with more, NVIDIA's
// register banks collide. A pair of halves has two factors, since on Hopper only one of the two
// units that take pairs can repeat a half.
#version 450
#extension GL_EXT_control_flow_attributes : require
#ifdef HALF
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#define Word f16vec2
#define total(word) (float((word).x) - float((word).y))
const uint WORDS = 16;
#else
#define Word float
#define total(word) (word)
const uint WORDS = 32;
#endif

layout(local_size_x = 256) in;

layout(binding = 0) readonly buffer In { float values[]; };
layout(binding = 1) writeonly buffer Out { float results[]; };
layout(push_constant) uniform Parameters { vec2 factors; uint rounds; };

const uint STEPS = 8;

void main() {
    float x = values[gl_GlobalInvocationID.x];
    Word factor = Word(factors);
    Word term = Word(vec2(x, x * factors.y));
    Word chains[WORDS];
    // Each starts at a zero that the compiler cannot see to be the others'.
    [[unroll]] for (uint i = 0; i < WORDS; i++) {
        chains[i] = fma(Word((factors.x + 1) * float(i + 1)), factor, term);
    }
    for (uint turn = 0; turn < rounds; turn++) {
        [[unroll]] for (uint i = 0; i < STEPS * WORDS; i++) {
            chains[i % WORDS] = fma(chains[i % WORDS], factor, term);
        }
    }
    float sum = 0;
    [[unroll]] for (uint i = 0; i < WORDS; i++) {
        sum += total(chains[i]);
    }
    results[gl_GlobalInvocationID.x] = sum / 32;
}
