// variant:
// variant: SWAPS
#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
#define T uint
#include "table.glsl"

#define FUNCTION
#define UNROLL [[unroll]]
#define DONT_UNROLL [[dont_unroll]]
#include "flow_functions.glsl"

void main() {
#include "flow.glsl"
}
