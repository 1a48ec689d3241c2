// sum = a + b. Dispatch `count` threads.
#version 450

layout(local_size_x = 256) in;

layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 2) writeonly buffer Sum { float sum[]; };
layout(push_constant) uniform Parameters { uint count; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i < count) {
        sum[i] = a[i] + b[i];
    }
}
