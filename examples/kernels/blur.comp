// A 3x3 Gaussian blur of an image's brightness. Each sample lies between four texels, and so a
// linear sampler does the weighing.
#version 450

layout(local_size_x = 32, local_size_y = 8) in;

layout(binding = 0) uniform sampler2D frame;
layout(binding = 1, r16f) uniform writeonly image2D blurred;

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    vec2 texel = 1.0 / vec2(textureSize(frame, 0));
    vec3 sum = texture(frame, vec2(at) * texel).rgb;
    sum += texture(frame, vec2(at + ivec2(1, 0)) * texel).rgb;
    sum += texture(frame, vec2(at + ivec2(0, 1)) * texel).rgb;
    sum += texture(frame, vec2(at + ivec2(1, 1)) * texel).rgb;
    imageStore(blurred, at, vec4(dot(sum, vec3(0.2126, 0.7152, 0.0722) / 4)));
}
