// variant: BITS=32
// variant: BITS=32 SWAPS
#version 450
#extension GL_GOOGLE_include_directive : require
#include "types.glsl"
#define T uint
#define T3 uvec3
#include "table.glsl"

void scalars() {
#include "bits.glsl"
}

#include "on_vectors.glsl"

void main() {
    scalars();
#include "bits.glsl"
}
