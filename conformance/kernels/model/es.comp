#version 310 es
// Größe, 大きさ, размер, 🧵: comments may be in any script.
precision highp float;

layout(local_size_x = 4) in;

layout(std430, binding = 0) writeonly buffer Results { uint results[]; };

#define TRIPLE(x) \
    (3u * (x))

void main() {
    mediump uint i = gl_GlobalInvocationID.x;
    results[i] = TRIPLE(i) + 1u;
}
