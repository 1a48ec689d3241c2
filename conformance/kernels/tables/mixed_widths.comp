#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#define T uint64_t
#include "table.glsl"

void main() {
#include "mixed_widths.glsl"
}
