// A loop that no compiler can shorten, since it cannot tell that the state is never zero.
#version 450

layout(local_size_x = 1) in;

layout(binding = 0) buffer Rounds { uint rounds; };

void main() {
    uint done = 0;
    for (uint state = 1; done < rounds && state != 0; done++) {
        state ^= state << 13;
        state ^= state >> 17;
        state ^= state << 5;
    }
    rounds = done;
}
