// A loop that no compiler can shorten, since it cannot tell that the state is never zero.
// variant:
// variant: RETURNS
// variant: UNROLLED
#version 450
#extension GL_EXT_control_flow_attributes : require

layout(local_size_x = 1) in;

layout(binding = 0) buffer Rounds { uint rounds; };

void main() {
    uint done = 0;
#ifdef RETURNS // the only way out of the loop
    for (uint state = 1;; done++) {
        if (done == rounds || state == 0) {
            rounds = done;
            return;
        }
#elif defined(UNROLLED) // a hint that would take a driver gigabytes to obey
    uint state = 1;
    [[unroll]] for (uint i = 0; i < 1000000; i++) {
        done += uint(i < rounds && state != 0);
#else
    for (uint state = 1; done < rounds && state != 0; done++) {
#endif
        state ^= state << 13;
        state ^= state >> 17;
        state ^= state << 5;
    }
    rounds = done;
}
