// One binding under several types: what is stored as one is loaded as another.
#version 450

layout(local_size_x = 8) in;

layout(binding = 0) buffer Floats { float floats[]; };
layout(binding = 0) buffer Words { uint words[]; };
layout(binding = 0) buffer Vectors { ivec4 vectors[]; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    words[4 * i] = 1;
    floats[4 * i] = 2.0;
    words[4 * i + 1] = words[4 * i] + i;
    vectors[i].zw = vectors[i].yx + 1;
}
