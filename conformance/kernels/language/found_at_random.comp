// What random kernels found, reduced.
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require

layout(local_size_x = 4) in;
layout(binding = 1) writeonly buffer Results { int results[]; };

#ifdef ONE_BYTE
layout(binding = 0) uniform Values { uint8_t only; };

void main() {
    results[gl_LocalInvocationIndex] = int(only);
}
#else
layout(binding = 0) readonly buffer Values { float values[]; };

void main() {
    results[gl_LocalInvocationIndex] = findMSB(int(values[gl_LocalInvocationIndex] - 16.0));
}
#endif
