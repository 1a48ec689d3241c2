// Invocations leave a loop by either exit, in different iterations, and then use its last test.
#version 450
layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer Keys { uint keys[]; };
layout(binding = 1) writeonly buffer Results { uint results[]; };

void main() {
    const uint key = keys[gl_LocalInvocationID.x];
    uint count = 0;
    bool finished, broke = false;
    for (;;) {
        finished = count >= key % 5;
        if (finished) {
            break;
        }
        const uint next = count + 1;
        broke = keys[gl_LocalInvocationID.x + next] % 3 == 0;
        if (broke) {
            break;
        }
        count = next;
    }
    results[gl_LocalInvocationID.x] = (finished ? 10 : 20) + uint(broke);
}
