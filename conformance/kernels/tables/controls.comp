// One float control for 32 bits, by its execution mode and its capability.
// variant: MODE=4459 CAPABILITY=4464
// variant: MODE=4460 CAPABILITY=4465
// variant: MODE=4462 CAPABILITY=4467
// variant: MODE=4463 CAPABILITY=4468
#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_spirv_intrinsics : require

spirv_execution_mode(extensions = ["SPV_KHR_float_controls"], capabilities = [CAPABILITY], MODE, 32);

#define T uint
#include "table.glsl"

#define FLOAT_OPERAND(k) uintBitsToFloat(OPERAND(k))

void main() {
#include "controls.glsl"
}
