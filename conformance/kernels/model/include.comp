// Takes its values from an included file, from the file that this includes, and from defines.
// variant: FLAG VALUE=7
#version 450
#extension GL_GOOGLE_include_directive : require

layout(local_size_x = 1) in;

layout(binding = 0) writeonly buffer Results { uint results[]; };

#include "include_outer.glsl"

void main() {
#ifdef FLAG
    results[0] = OUTER;
    results[1] = INNER;
    results[2] = VALUE;
#endif
}
