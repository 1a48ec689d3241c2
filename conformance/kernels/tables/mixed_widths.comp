#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_spirv_intrinsics : require
#define T uint64_t
#include "table.glsl"

spirv_instruction(set = "GLSL.std.450", id = 53) float Ldexp(float x, int64_t exponent);

void main() {
#include "mixed_widths.glsl"
}
