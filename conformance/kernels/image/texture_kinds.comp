// Samples an image of each kind at each point, whose w is the level. The results follow the points.
// variant: SWAPS
#version 450

layout(local_size_x = 64) in;

layout(binding = 0) uniform sampler1D line;
layout(binding = 1) uniform sampler2D plane;
layout(binding = 2) uniform sampler2DArray layers;
layout(binding = 3) uniform sampler3D volume;
layout(binding = 4) uniform samplerCube cube;
layout(binding = 5) uniform sampler2D levels;
layout(binding = 7) buffer Rows { vec4 rows[][8]; };

#ifdef SWAPS // WebGPU gets a kernel with a compare-and-swap as WGSL.
shared uint word;
#endif

void main() {
    uint i = gl_GlobalInvocationID.x;
    vec4 at = rows[i][0];
#ifdef SWAPS
    atomicCompSwap(word, i, 1u);
#endif
    rows[i][1] = texture(line, at.x);
    rows[i][2] = textureLodOffset(plane, at.xy, 0, ivec2(3, -2));
    rows[i][3] = textureLod(layers, vec3(at.xy, 3 * at.z), at.w);
    rows[i][4] = textureLod(volume, at.xyz, at.w);
    // APIs differ at a cube's corners, from which the direction keeps away.
    vec3 direction = at.xyz - 0.5;
    direction[i % 3] = 0.5 * min(abs(direction[i % 3]), abs(direction[(i + 1) % 3]));
    rows[i][5] = textureLod(cube, direction, at.w);
    rows[i][6] = textureLod(levels, at.xy, at.w);
    rows[i][7] = texelFetch(plane, ivec2(at.xy), 0);
}
