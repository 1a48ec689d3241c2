// Keeps one thread busy: words[to] is words[0], scrambled `rounds` times.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "kernels/scramble.glsl"

layout(local_size_x = 1) in;

layout(binding = 0) coherent volatile buffer Words { uint words[]; };
layout(push_constant) uniform Parameters { uint to, rounds; };

void main() {
    uint word = words[0];
    for (uint i = 0; i < rounds; i++) {
        word = scramble(word);
    }
    words[to] = word;
}
