// Every invocation applies atomic operations to the first two cells of a buffer, and to two in
// shared memory, which each group then reports.
// variant: BITS=16
// variant: BITS=32
// variant: BITS=64
// variant: BITS=32 MIN_MAX
#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_shader_atomic_float : require
#extension GL_EXT_shader_atomic_float2 : require
#extension GL_KHR_memory_scope_semantics : require
#include "../tables/types.glsl"
#define T SIZED(float, _t)

layout(local_size_x = 64) in;

layout(binding = 0) readonly buffer Values { T values[]; };
layout(binding = 1) buffer Cells { T cells[]; };
layout(binding = 2) writeonly buffer Returned { T returned[]; };

shared T own[2];

void main() {
    uint i = gl_GlobalInvocationID.x;
    T value = values[i];
    if (gl_LocalInvocationID.x < 2) {
        own[gl_LocalInvocationID.x] = T(0);
    }
    barrier();
#ifdef MIN_MAX
    atomicMin(cells[0], value);
    returned[i] = atomicMax(cells[1], value);
    atomicMin(own[0], value);
    atomicMax(own[1], value);
#else
    atomicAdd(cells[0], value);
    returned[i] = atomicAdd(cells[1], T(1));
    atomicAdd(own[0], value);
    atomicExchange(own[1], T(gl_WorkGroupID.x));
#endif
    barrier();
    if (gl_LocalInvocationID.x < 2) {
        cells[2 + 2 * gl_WorkGroupID.x + gl_LocalInvocationID.x] = own[gl_LocalInvocationID.x];
    }
}
