#version 450
// Neighbouring booleans, in shared memory and in an invocation's own, must not overlap.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Values { uint values[]; };
layout(binding = 1) writeonly buffer Results { uint results[]; };

struct Flags {
    bool first;
    bvec2 others;
};

shared bool plain[64];
shared Flags nested[64];

void main() {
    uint own = gl_LocalInvocationID.x, other = 63 - own, value = values[own];
    plain[own] = (value & 1) != 0;
    nested[own] = Flags((value & 2) != 0, bvec2(value & 4, value & 8));
    bool bits[32];
    for (uint n = 0; n < 32; n++) {
        bits[(n + own) % 32] = (value >> n & 1) != 0;
    }
    barrier();
    uvec4 found = uvec4(plain[other], nested[other].first, nested[other].others) << uvec4(0, 1, 2, 3);
    results[own] = found.x | found.y | found.z | found.w | uint(bits[(value + own) % 32]) << 4;
}
