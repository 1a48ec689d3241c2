// Whole groups return, or pass barriers by. The stores of some invocations stand around those
// branches, where a compiler may merge their conditions with them.
// variant: SHAPE=0
// variant: SHAPE=1
#version 450

layout(local_size_x = 8) in;

layout(binding = 0) buffer Results { uint results[]; };

uint group = gl_WorkGroupID.x, thread = gl_LocalInvocationID.x;

#define MARK(n, period) if ((thread + n) % period == 0) results[8 * group + thread] |= 1u << n

void main() {
#if SHAPE == 0
    barrier();
    if (group == 2) {
        return;
    }
    if (group != 3) {
        MARK(4, 4);
    } else {
        MARK(5, 4);
        if (group == 1) {
            return;
        }
        MARK(7, 2);
    }
    MARK(8, 3);
    if (group != 1) {
        MARK(11, 2);
        MARK(12, 3);
    }
    barrier();
#else
    if (group != 3) {
        for (uint i = 0; i <= group % 256; i++) {
            MARK(2, 2);
            barrier();
        }
        MARK(1, 3);
    }
#endif
    MARK(15, 3);
}
