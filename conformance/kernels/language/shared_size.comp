// Sums all of a shared array, after filling it. With ZEROED it sums first, and leaves dirt behind.
// variant: FILLED
// variant: ZEROED
#version 450
#extension GL_EXT_null_initializer : require

layout(local_size_x = 64) in;
layout(constant_id = 0) const uint WORDS = 1001;

layout(binding = 0) writeonly buffer Sums { uint sums[]; };

#ifdef ZEROED
shared uint words[WORDS] = {};
#else
shared uint words[WORDS];
#endif

void fill() {
    for (uint i = gl_LocalInvocationID.x; i < WORDS; i += 64) {
        words[WORDS - 1 - i] = WORDS - i + gl_WorkGroupID.x;
    }
}

void main() {
#ifndef ZEROED
    fill();
    barrier();
#endif
    uint sum = 0;
    for (uint i = gl_LocalInvocationID.x; i < WORDS; i += 64) {
        sum += words[i];
    }
#ifdef ZEROED
    barrier();
    fill();
    barrier();
    sum += words[0] - 1 - gl_WorkGroupID.x;
#endif
    sums[gl_GlobalInvocationID.x] = sum;
}
