// Some invocations return while the rest of their group goes on to barriers. Each has a random key
// that decides when. What an invocation stored before it returned stays visible to the others.
// variant: SHAPE=0
// variant: SHAPE=1
// variant: SHAPE=2
// variant: SHAPE=3
#version 450

layout(local_size_x = 80) in;

layout(binding = 0) readonly buffer Keys { uint keys[]; };
layout(binding = 1) buffer Results { uint results[]; };

shared uint cells[80];

uint thread = gl_LocalInvocationID.x;

// Each invocation that is still running adds another's cell to its own.
uint exchange(uint distance) {
    barrier();
    uint sum = 3 * cells[thread] + cells[(thread + distance) % 80];
    memoryBarrierShared();
    barrier();
    return cells[thread] = sum;
}

void main() {
    uint i = gl_GlobalInvocationID.x;
    uint key = keys[i];
    cells[thread] = key;
#if SHAPE == 0 // before the barriers, and between them in an arm that is written last
    if (key % 4 == 0) {
        return;
    }
    results[i] += exchange(1);
    if (key % 4 != 1) {
        results[i] += exchange(33);
    } else {
        cells[thread] = 7;
        return;
    }
    results[i] += exchange(2);
#elif SHAPE == 1 // from a loop that nothing else ends
    for (uint round = 0;; round++) {
        if (round == key % 8) {
            return;
        }
        results[i] += exchange(round + 1);
    }
#elif SHAPE == 2 // from a switch and a loop, within loops that the group runs in step
    for (uint outer = 0; outer < 3; outer++) {
        for (uint inner = 0; inner < gl_WorkGroupID.x % 4; inner++) {
            switch ((key + 3 * outer + inner) % 16) {
            case 0:
                return;
            case 1:
                for (uint k = 0; k < key % 5; k++) {
                    if (++results[i] % 4 == 0) {
                        return;
                    }
                }
            }
            if (inner == 1) {
                continue;
            }
            results[i] += exchange(outer + inner + 1);
        }
    }
    results[i] += exchange(40);
#else // by running off the end, as compilers of CUDA write a return
    if (key % 4 != 0) {
        uint round = 0;
        do {
            results[i] += exchange(round + 1);
        } while (++round < key % 4);
    }
#endif
}
