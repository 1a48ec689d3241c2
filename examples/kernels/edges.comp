// The strength of the Sobel gradient. The image's border is repeated.
#version 450

layout(local_size_x = 32, local_size_y = 8) in;

layout(binding = 0) uniform sampler2D brightness;
layout(binding = 1, r8) uniform writeonly image2D outline;

float near(int x, int y) {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy) + ivec2(x, y);
    return texelFetch(brightness, clamp(at, ivec2(0), textureSize(brightness, 0) - 1), 0).r;
}

void main() {
    float down = near(1, 1) - near(-1, -1), up = near(1, -1) - near(-1, 1);
    vec2 gradient = vec2(down + up + 2 * (near(1, 0) - near(-1, 0)),
                         down - up + 2 * (near(0, 1) - near(0, -1)));
    imageStore(outline, ivec2(gl_GlobalInvocationID.xy), vec4(length(gradient) / 4));
}
