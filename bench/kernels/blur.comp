// The mean of 3 x 3 linear samples around each texel.
#version 450

layout(local_size_x = 16, local_size_y = 16) in;

layout(binding = 0) uniform sampler2D frame;
layout(binding = 1, rgba8) writeonly uniform image2D blurred;
layout(push_constant) uniform Parameters { vec2 texel; float spacing; };

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    vec4 sum = vec4(0);
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) {
            sum += textureLod(frame, (at + 0.5 + spacing * vec2(x, y)) * texel, 0);
        }
    }
    imageStore(blurred, at, sum * (1.0 / 9));
}
