#version 450
#extension GL_GOOGLE_include_directive : require
#define T uint
#include "table.glsl"

struct Run { uint head[8]; uint rest[COUNT - 8]; };
layout(binding = 0) readonly buffer Runs { Run runs[]; };

// The first index is always 0. A buffer's outermost indexed array would end only with the view.
#define HEAD(index) runs[gl_WorkGroupID.y].head[index]

uint sum_to(uint last) {
    uint sum = 0;
    for (uint i = 0; i <= last; i++) {
        sum += HEAD(i);
    }
    return sum;
}

void main() {
#include "indices.glsl"
}
