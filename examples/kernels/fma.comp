// result = a * b + c. Dispatch `count` threads.
#version 450

layout(local_size_x = 256) in;

layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 2) readonly buffer C { float c[]; };
layout(binding = 3) writeonly buffer Result { float result[]; };
layout(push_constant) uniform Parameters { uint count; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i < count) {
        result[i] = fma(a[i], b[i], c[i]);
    }
}
