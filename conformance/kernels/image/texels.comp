// Loads every texel and a border around them, and stores to the same places of another image.
// variant: UNSIGNED
// variant: SIGNED
// variant: VOLUME
#version 450
#extension GL_EXT_shader_image_load_formatted : require

layout(local_size_x = 8, local_size_y = 8) in;

#if defined(UNSIGNED)
#define TEXEL uvec4
#define IMAGE uimage2D
#elif defined(SIGNED)
#define TEXEL ivec4
#define IMAGE iimage2D
#elif defined(VOLUME)
#define TEXEL vec4
#define IMAGE image3D
#else
#define TEXEL vec4
#define IMAGE image2D
#endif

#ifdef VOLUME
#define AT(id) (id)
#define SIZE(image) imageSize(image)
#else
#define AT(id) (id).xy
#define SIZE(image) ivec3(imageSize(image), 1)
#endif

layout(binding = 0) uniform readonly IMAGE source;
layout(binding = 1) uniform writeonly IMAGE target;
layout(binding = 2) writeonly buffer Loaded { TEXEL loaded[]; };
layout(binding = 3) readonly buffer Stored { TEXEL stored[]; };
layout(binding = 4) writeonly buffer Size { ivec3 size; };

void main() {
    ivec3 id = ivec3(gl_GlobalInvocationID);
    int index = (id.z * 8 + id.y) * 8 + id.x;
    loaded[index] = imageLoad(source, AT(id - 1));
    imageStore(target, AT(id - 1), stored[index]);
    size = SIZE(source);
}
