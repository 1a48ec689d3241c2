// Loads a texel from each of six images, and stores another in its place.
// variant:
// variant: INTEGERS
#version 450
#extension GL_EXT_shader_image_load_formatted : require

layout(local_size_x = 64) in;

#ifdef INTEGERS
#define TEXEL uvec4
#define IMAGE uimage1D
#else
#define TEXEL vec4
#define IMAGE image1D
#endif

layout(binding = 0) uniform IMAGE a;
layout(binding = 1) uniform IMAGE b;
layout(binding = 2) uniform IMAGE c;
layout(binding = 3) uniform IMAGE d;
layout(binding = 4) uniform IMAGE e;
layout(binding = 5) uniform IMAGE f;
layout(binding = 6) writeonly buffer Loaded { TEXEL loaded[6][64]; };
layout(binding = 7) readonly buffer Stored { TEXEL stored[6][64]; };

#define SWAP(n, image) loaded[n][i] = imageLoad(image, i); imageStore(image, i, stored[n][i])

void main() {
    int i = int(gl_GlobalInvocationID.x);
    SWAP(0, a); SWAP(1, b); SWAP(2, c); SWAP(3, d); SWAP(4, e); SWAP(5, f);
}
