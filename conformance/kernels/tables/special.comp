#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_spirv_intrinsics : require

// SignedZeroInfNanPreserve, without which Vulkan lets a driver assume that none of them occur.
spirv_execution_mode(extensions = ["SPV_KHR_float_controls"], capabilities = [4466], 4461, 32);

#define T float
#include "table.glsl"

spirv_instruction(id = 181) bool OpFUnordEqual(float a, float b);
spirv_instruction(id = 182) bool OpFOrdNotEqual(float a, float b);
spirv_instruction(id = 185) bool OpFUnordLessThan(float a, float b);
spirv_instruction(id = 187) bool OpFUnordGreaterThan(float a, float b);
spirv_instruction(id = 189) bool OpFUnordLessThanEqual(float a, float b);
spirv_instruction(id = 191) bool OpFUnordGreaterThanEqual(float a, float b);
spirv_instruction(set = "GLSL.std.450", id = 79) float NMin(float a, float b);
spirv_instruction(set = "GLSL.std.450", id = 80) float NMax(float a, float b);
spirv_instruction(set = "GLSL.std.450", id = 81) float NClamp(float a, float low, float high);

bool is_negative(float a) {
    return floatBitsToInt(a) < 0;
}

void main() {
#include "special.glsl"
}
