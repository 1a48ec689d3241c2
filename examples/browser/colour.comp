// Turns counts of steps into colours, and the points that never escaped into black.
#version 450
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) readonly buffer Steps { float at[]; } steps;
layout(binding = 1, rgba8) writeonly uniform image2D picture;
layout(push_constant) uniform Settings { vec3 tint; float limit; };

void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    float share = steps.at[texel.y * imageSize(picture).x + texel.x] / limit;
    vec3 colour = share < 1 ? min(tint * sqrt(share), 1) : vec3(0);
    imageStore(picture, texel, vec4(colour, 1));
}
