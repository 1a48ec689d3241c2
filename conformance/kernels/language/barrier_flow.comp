// Barriers in flow that a whole group shares, next to branches that it does not. A driver that
// runs a group's invocations in turn must cut the kernel up at each barrier, so each shape is a
// kernel of its own.
// variant: SHAPE=0
// variant: SHAPE=1
// variant: SHAPE=2
#version 450

layout(local_size_x = 24) in;

layout(binding = 0) readonly buffer Values { uint values[]; };
layout(binding = 1) writeonly buffer Results { uint results[]; };

shared uint passed;

uint thread = gl_LocalInvocationID.x;

uint from_thread(uint source, uint value) {
    if (thread == source) {
        passed = value;
    }
    barrier();
    uint result = passed;
    barrier();
    return result;
}

void main() {
    uint i = gl_GlobalInvocationID.x;
    uint choice = gl_WorkGroupID.x % 4;
    uint value = values[i];
#if SHAPE == 0 // a return before the barriers, and one between them
    if (choice == 0) {
        results[i] = value;
        return;
    }
    value += from_thread(1, value);
    if (choice == 1) {
        if (thread % 2 == 0) {
            value = 0;
        }
        results[i] = value;
        return;
    }
    value += from_thread(2, value);
#elif SHAPE == 1 // barriers in both branches
    if (choice < 2) {
        value += from_thread(choice, value);
    } else {
        for (uint k = 0; k < thread % 3; k++) {
            value *= 3;
        }
        value += from_thread(5, value);
    }
#else // a loop that a value from shared memory ends
    for (uint round = 0; round < 20; round++) {
        uint taken = from_thread(round, value);
        if (taken % 4 == choice) {
            break;
        }
        if (thread % 2 == taken % 2) {
            value += taken >> 3;
        }
    }
#endif
    results[i] = value;
}
