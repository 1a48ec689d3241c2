// A loop that no compiler can shorten, since it cannot tell that the state is never zero.
// variant:
// variant: RETURNS
#version 450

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
#else
    for (uint state = 1; done < rounds && state != 0; done++) {
#endif
        state ^= state << 13;
        state ^= state >> 17;
        state ^= state << 5;
    }
    rounds = done;
}
