// Values pass between a group's invocations: through a scan in a function, through shared structs
// of every kind of member, and through a buffer.
#version 450

const uint GROUP = 100;
layout(local_size_x = 10, local_size_y = 5, local_size_z = 2) in;

struct Record { bool odd; uvec3 vector; mat2 matrix; uint list[2]; };

layout(binding = 0) readonly buffer Values { uint values[]; };
layout(binding = 1) writeonly buffer Results { uvec4 results[]; };
layout(binding = 2) coherent buffer Passed { uint passed[]; };

shared uint sums[2][GROUP];
shared Record records[GROUP];
shared uint chosen;

uint inclusive_scan(uint value) {
    uint thread = gl_LocalInvocationIndex;
    uint side = 0;
    sums[side][thread] = value;
    for (uint step = 1; step < GROUP; step *= 2, side ^= 1) {
        barrier();
        sums[side ^ 1][thread] = sums[side][thread] + (thread >= step ? sums[side][thread - step] : 0);
    }
    return sums[side][thread];
}

void main() {
    uint thread = gl_LocalInvocationIndex;
    uint first = gl_WorkGroupID.x * GROUP;
    uint value = values[first + thread];
    uvec4 result = uvec4(inclusive_scan(value), 0, 0, 0);

    records[thread] = Record(value % 2 == 1, uvec3(1, 2, value), mat2(value % 100), uint[](3, value));
    passed[first + thread] = value;
    groupMemoryBarrier();
    barrier();
    Record other = records[GROUP - 1 - thread];
    result.y = other.vector.z + other.list[1] + uint(other.odd) + uint(other.matrix[1][1]);
    result.z = passed[first + (thread + 1) % GROUP];

    // Groups differ in whether, and how often, they meet these barriers.
    for (uint round = 0; round < gl_WorkGroupID.x % 3; round++) {
        if (thread == round) {
            chosen = value;
        }
        memoryBarrierShared();
        barrier();
        result.w += chosen;
        barrier();
    }
    results[first + thread] = result;
}
