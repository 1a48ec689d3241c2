// Every invocation applies each atomic operation to a cell of a buffer, and to one in shared
// memory that its group then reports.
// variant: BITS=32
// variant: BITS=64
#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_shader_atomic_int64 : require
#include "../tables/types.glsl"
#define T SIZED(uint, _t)

layout(local_size_x = 96) in;

const uint CELLS = 10;

layout(binding = 0) readonly buffer Values { T values[]; };
layout(binding = 1) buffer Cells { T cells[]; };
layout(binding = 1) buffer SignedCells { SIGNED signed_cells[]; };
layout(binding = 2) writeonly buffer Returned { T returned[]; };
layout(push_constant) uniform Parameters { uint in_shared_memory; };

shared T own[CELLS];
shared SIGNED signed_own[CELLS];

// Cell 6 loses even bits and gains odd ones. The last is a sum, made with compare-and-swap.
#define APPLY(cells, signed_cells)                                                                 \
    returned[2 * i] = atomicAdd(cells[0], T(1));                                                   \
    atomicAdd(signed_cells[1], SIGNED(value));                                                     \
    atomicMin(cells[2], value);                                                                    \
    atomicMax(signed_cells[3], SIGNED(value));                                                     \
    atomicMax(cells[4], value);                                                                    \
    atomicMin(signed_cells[5], SIGNED(value));                                                     \
    atomicAnd(cells[6], ~(T(1) << value % (BITS / 2) * 2));                                        \
    atomicOr(cells[6], T(2) << value % (BITS / 2) * 2);                                            \
    atomicXor(cells[7], value);                                                                    \
    returned[2 * i + 1] = atomicExchange(cells[8], value);                                         \
    for (T seen = T(0), guess = T(1); seen != guess;) {                                            \
        guess = seen;                                                                              \
        seen = atomicCompSwap(cells[9], guess, guess + value);                                     \
    }

void main() {
    uint i = gl_GlobalInvocationID.x;
    uint thread = gl_LocalInvocationID.x;
    uint first = gl_WorkGroupID.x * CELLS;
    T value = values[i];
    if (in_shared_memory == 0) {
        APPLY(cells, signed_cells)
        return;
    }
    if (thread < CELLS) {
        own[thread] = cells[first + thread];
        signed_own[thread] = SIGNED(own[thread]);
    }
    barrier();
    APPLY(own, signed_own)
    barrier();
    if (thread < CELLS) {
        cells[first + thread] = thread % 2 == 1 && thread < 6 ? T(signed_own[thread]) : own[thread];
    }
}
