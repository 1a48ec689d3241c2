// Loads a 2D texture from its image's buffer, through a view of integers with as many bytes.
#version 450

layout(local_size_x = 32, local_size_y = 8) in;

layout(binding = 0) readonly buffer Image { uint words[]; };
layout(binding = 66) writeonly uniform uimage2D target; // WF_FIRST_TEXTURE_BINDING
layout(push_constant) uniform Parameters { uvec2 extent; uint texel_size; };

void main() {
    uvec2 at = gl_GlobalInvocationID.xy;
    if (all(lessThan(at, extent))) {
        uint start = (at.y * extent.x + at.x) * texel_size, first = start / 4;
        uvec4 texel = uvec4(words[first], 0, 0, 0);
        if (texel_size < 4) {
            texel.x = bitfieldExtract(texel.x, int(start % 4 * 8), int(texel_size * 8));
        }
        if (texel_size >= 8) {
            texel.y = words[first + 1];
        }
        if (texel_size == 16) {
            texel.zw = uvec2(words[first + 2], words[first + 3]);
        }
        imageStore(target, ivec2(at), texel);
    }
}
