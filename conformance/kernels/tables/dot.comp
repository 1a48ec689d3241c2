#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_spirv_intrinsics : require
#define T uint
#include "table.glsl"

#define DOT(number) spirv_instruction(extensions = ["SPV_KHR_integer_dot_product"], capabilities = [6016, 6018, 6019], id = number)

// The last operand, 0, says that each word holds four bytes.
DOT(4450) int OpSDot(uint a, uint b, spirv_literal int format);
DOT(4451) uint OpUDot(uint a, uint b, spirv_literal int format);
DOT(4452) int OpSUDot(uint a, uint b, spirv_literal int format);
DOT(4453) int OpSDotAccSat(uint a, uint b, int sum, spirv_literal int format);
DOT(4454) uint OpUDotAccSat(uint a, uint b, uint sum, spirv_literal int format);
DOT(4455) int OpSUDotAccSat(uint a, uint b, int sum, spirv_literal int format);
DOT(4450) int OpSDot(ivec3 a, ivec3 b);
DOT(4451) uint OpUDot(uvec2 a, uvec2 b);

void main() {
#include "dot.glsl"
}
