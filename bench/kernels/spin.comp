// Keeps one thread busy: words[to] is words[from], scrambled `rounds` times.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "kernels/scramble.glsl"

layout(local_size_x = 1) in;

layout(binding = 0) coherent volatile buffer Words { uint words[]; };
layout(push_constant) uniform Parameters { uint from, to, rounds; };

void main() {
    uint word = words[from];
    for (uint i = 0; i < rounds; i++) {
        word = scramble(word);
    }
    words[to] = word;
}
