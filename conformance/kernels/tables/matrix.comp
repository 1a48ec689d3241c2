// variant: BITS=16
// variant: BITS=32
// variant: BITS=32 SWAPS
// variant: BITS=64
#version 450
#extension GL_GOOGLE_include_directive : require
#include "types.glsl"
#define T SIZED(float, _t)
#include "table.glsl"

#define vec2 SIZED(f, vec2)
#define vec3 SIZED(f, vec3)
#define vec4 SIZED(f, vec4)
#define mat2 SIZED(f, mat2)
#define mat3 SIZED(f, mat3)
#define mat4 SIZED(f, mat4)
#define mat2x3 SIZED(f, mat2x3)
#define mat4x2 SIZED(f, mat4x2)

vec4 column(uint first) {
    return vec4(OPERAND(first), OPERAND(first + 1), OPERAND(first + 2), OPERAND(first + 3));
}

mat4 matrix(uint first) {
    return mat4(column(first), column(first + 4), column(first + 8), column(first + 12));
}

mat4 A = matrix(0), B = matrix(16);
mat4 D = A * T(0.0625) + mat4(1);
vec4 x = A[0], y = B[0], z = B[1], unit = vec4(0.5, -0.5, 0.5, 0.5);

void main() {
#include "matrix.glsl"
}
