// Counts the bodies in each pixel, seen from above. The picture spans -2 to 2 both ways.
#version 450

layout(local_size_x = 128) in;

layout(binding = 0) readonly buffer Bodies { vec4 bodies[]; };
layout(binding = 1) buffer Counts { uint counts[]; };
layout(push_constant) uniform Parameters { uint width; };

void main() {
    vec4 body = bodies[gl_GlobalInvocationID.x];
    uvec2 pixel = uvec2(ivec2(floor((body.xy + 2) / 4 * width)));
    if (body.w > 0 && pixel.x < width && pixel.y < width) {
        atomicAdd(counts[pixel.y * width + pixel.x], 1);
    }
}
