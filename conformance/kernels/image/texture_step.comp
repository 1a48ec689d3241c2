// Each texel of the target is one more than the source's texel to its left, which wraps around.
#version 450

layout(local_size_x = 8, local_size_y = 8) in;

layout(binding = 0) uniform sampler2D source;
layout(binding = 1, r16f) writeonly uniform image2D target;

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    imageStore(target, at, texture(source, (at + vec2(-0.5, 0.5)) / imageSize(target)) + 1);
}
