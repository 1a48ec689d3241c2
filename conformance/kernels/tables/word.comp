// variant:
// variant: SWAPS
#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_spirv_intrinsics : require
#define T uint
#include "table.glsl"

// Opcodes whose operands have the other signedness, or that GLSL has no word for.
spirv_instruction(id = 128) uint OpIAdd(int a, uint b);
spirv_instruction(id = 135) uint OpSDiv(uint a, uint b);
spirv_instruction(id = 138) uint OpSRem(uint a, uint b);
spirv_instruction(id = 126) uint OpSNegate(uint a);
spirv_instruction(id = 176) bool OpULessThan(int a, int b);
spirv_instruction(id = 177) bool OpSLessThan(uint a, uint b);
spirv_instruction(id = 194) int OpShiftRightLogical(int a, uint n);
spirv_instruction(id = 195) uint OpShiftRightArithmetic(uint a, uint n);
spirv_instruction(id = 111) float OpConvertSToF(uint a);
spirv_instruction(id = 112) float OpConvertUToF(int a);
spirv_instruction(id = 110) uint OpConvertFToS(float a);
spirv_instruction(id = 203) int OpBitFieldUExtract(int a, int offset, int count);
spirv_instruction(id = 116) float OpQuantizeToF16(float a);
spirv_instruction(set = "GLSL.std.450", id = 5) uint SAbs(uint a);
spirv_instruction(set = "GLSL.std.450", id = 38) int UMin(int a, int b);
spirv_instruction(set = "GLSL.std.450", id = 42) uint SMax(uint a, uint b);

// Names that mean something in OpenCL C, CUDA or HIP.
struct float4 { uint x, threadIdx; };

uint weft_main(uint kernel, uint global) {
    float4 local = float4(kernel, global);
    uint constant = local.x * 3, warpSize = local.threadIdx, get_global_id = 5, NULL = 7;
    uint auto = constant - warpSize, uint32_t_ = auto + get_global_id, v1 = uint32_t_ ^ NULL;
    return v1;
}

void main() {
#include "word.glsl"
}
