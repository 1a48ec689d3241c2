#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_bfloat16 : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#define T bfloat16_t
#include "table.glsl"

shared bf16vec2 passed[GROUP_SIZE];

bf16vec2 through_shared_memory(bf16vec2 value) {
    passed[gl_LocalInvocationIndex] = value;
    barrier();
    return passed[gl_LocalInvocationIndex];
}

void main() {
#include "bfloat.glsl"
}
