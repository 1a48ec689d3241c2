// Four results for each point: a sample at a level of detail, one by gradients, a fetch from a
// level, and that level's size.
// variant:
// variant: VOLUME
// variant: CUBES
#version 450

layout(local_size_x = 64) in;

#if defined(VOLUME)
layout(binding = 0) uniform sampler3D picture;
#define AT(point) (point).xyz
#define STEP(x, y, z) vec3(x, y, z)
#elif defined(CUBES)
layout(binding = 0) uniform samplerCubeArray picture;
#define AT(point) (point)
#define STEP(x, y, z) vec3(x, y, z)
#else
layout(binding = 0) uniform sampler2DArray picture;
#define AT(point) (point).xyz
#define STEP(x, y, z) vec2(x, y)
#endif

struct Probe {
    vec4 point;
    float detail, step; // Nothing but the choice of a level uses these.
};

layout(binding = 1) readonly buffer Probes { Probe probes[]; };
layout(binding = 2) readonly buffer Levels { int levels[]; };
layout(binding = 3) writeonly buffer Results { vec4 results[][4]; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    Probe p = probes[i];
    results[i][0] = textureLod(picture, AT(p.point), p.detail);
    results[i][1] = textureGrad(picture, AT(p.point), STEP(0, 0, 0), STEP(p.step, 0, 0));
#ifdef CUBES
    results[i][2] = vec4(0);
#else
    results[i][2] = texelFetch(picture, ivec3(i % 3, i / 3 % 2, i / 6 % 2), levels[i]);
#endif
    results[i][3] = vec4(textureSize(picture, levels[i]), textureQueryLevels(picture));
}
