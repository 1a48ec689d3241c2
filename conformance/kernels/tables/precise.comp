#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_spirv_intrinsics : require
#define T float
#include "table.glsl"

spirv_instruction(id = 140) float OpFRem(float a, float b);
spirv_instruction(set = "GLSL.std.450", id = 35) float Modf(float a, spirv_by_reference float whole);
spirv_instruction(set = "GLSL.std.450", id = 51) float Frexp(float a, spirv_by_reference int exponent);

float product_minus(float a, float b, float c) {
    precise float result = a * b - c;
    return result;
}

vec2 product_minus(vec2 a, float b, vec2 c) {
    precise vec2 result = a * b - c;
    return result;
}

float product_plus(float a, float b, float c) {
    precise float result = a * b + c;
    return result;
}

float added_and_taken(float a, float large) {
    precise float result = (a + large) - large;
    return result;
}

void main() {
#include "precise.glsl"
}
