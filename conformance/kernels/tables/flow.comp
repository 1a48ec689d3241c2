#version 450
#extension GL_GOOGLE_include_directive : require
#define T uint
#include "table.glsl"

#define FUNCTION
#include "flow_functions.glsl"

void main() {
#include "flow.glsl"
}
