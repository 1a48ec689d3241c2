// Four results for each point: a sample, one with an offset, a fetch, and a gather or the size.
// variant:
// variant: VOLUME
#version 450

layout(local_size_x = 64) in;

layout(binding = 2) readonly buffer Points { vec4 points[]; };
layout(binding = 3) writeonly buffer Results { vec4 results[][4]; };

#ifdef VOLUME
layout(binding = 0) uniform texture3D picture;
layout(binding = 1) uniform sampler lookup;

void probe(texture3D image, sampler how, uint i) {
    results[i][0] = texture(sampler3D(image, how), points[i].xyz);
    results[i][1] = textureLodOffset(sampler3D(image, how), points[i].xyz, 0, ivec3(-7, 2, 1));
    results[i][2] = texelFetch(sampler3D(image, how), ivec3(i % 8, i / 8, 1), 0);
    results[i][3] = vec4(textureSize(sampler3D(image, how), 0),
                         textureQueryLevels(sampler3D(image, how)));
}

void main() {
    probe(picture, lookup, gl_GlobalInvocationID.x);
}
#else
layout(binding = 0) uniform sampler2D picture;

void main() {
    uint i = gl_GlobalInvocationID.x;
    results[i][0] = texture(picture, points[i].xy);
    results[i][1] = textureProjLodOffset(picture, vec3(2 * points[i].xy, 2), 0, ivec2(-7, 2));
    results[i][2] = texelFetch(picture, ivec2(i % 8, i / 8), 0);
    results[i][3] = textureGather(picture, points[i].xy, 1);
}
#endif
