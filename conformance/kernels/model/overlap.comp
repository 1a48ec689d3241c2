// A store through one binding, between two loads through another that may show the same memory.
#version 450

layout(local_size_x = 1) in;

layout(binding = 0) writeonly buffer Results { uint before, after; };
layout(binding = 1) buffer Stored { uint stored[]; };
layout(binding = 2) readonly buffer Loaded { uint loaded[]; };

void main() {
    uint first = loaded[0];
    stored[4] = first + 1;
    uint second = loaded[0];
    before = first;
    after = second;
}
