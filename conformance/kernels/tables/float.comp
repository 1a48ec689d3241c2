// variant: BITS=16
// variant: BITS=32
// variant: BITS=32 SWAPS
// variant: BITS=32 FOLDED
// variant: BITS=64
#version 450
#extension GL_GOOGLE_include_directive : require
#include "types.glsl"
#define T SIZED(float, _t)
#define T3 SIZED(f, vec3)
#include "table.glsl"

void scalars() {
#include "float.glsl"
}

#include "on_vectors.glsl"

void main() {
    scalars();
#include "float.glsl"
}
