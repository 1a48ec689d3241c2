// Reads and writes one binding, through shared memory of any size and with many arguments:
// total[i] = 3 * total[i] + a[i ^ 1] + b[i] + terms[i % 16].
#version 450

layout(local_size_x = 32) in;
layout(constant_id = 0) const uint SHARED_WORDS = 32;

layout(binding = 0) buffer Total { uint total[]; };
layout(binding = 1) readonly buffer A { uint a[]; };
layout(binding = 2) readonly buffer B { uint b[]; };
layout(push_constant) uniform Parameters { uint terms[16]; };

shared uint passed[SHARED_WORDS];

void main() {
    uint i = gl_GlobalInvocationID.x;
    passed[SHARED_WORDS - 1 - i % 32] = a[i];
    barrier();
    total[i] = 3 * total[i] + passed[SHARED_WORDS - 1 - (i % 32 ^ 1)] + b[i] + terms[i % 16];
}
