// What random kernels found, reduced.
// variant: CONVERTED
// variant: ONE_BYTE
// variant: SHORTS
// variant: SIGNS
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require

layout(local_size_x = 4) in;
layout(binding = 1) writeonly buffer Results { int results[]; };

#ifdef ONE_BYTE
layout(binding = 0) uniform Values { uint8_t only; };

void main() {
    results[gl_LocalInvocationIndex] = int(only);
}
#elif defined(SHORTS)
layout(binding = 0) readonly buffer Values { int16_t values[]; };

void main() {
    uint i = gl_LocalInvocationIndex;
    results[i] = int(-values[i]);
    results[4 + i] = int(abs(values[4 + i]));
    results[8 + i] = int(int16_t(0 - int(values[8 + i])));
}
#elif defined(SIGNS)
void main() {
    const int16_t small = int16_t(-17);
    results[0] = int(sign(small));
    results[1] = int(sign(int8_t(-3)));
    results[2] = int(sign(int64_t(-5)) >> 32);
    results[3] = int(sign(i64vec2(0, 9)).y + sign(i64vec2(0, 9)).x);
}
#else
layout(binding = 0) readonly buffer Values { float values[]; };

void main() {
    results[gl_LocalInvocationIndex] = findMSB(int(values[gl_LocalInvocationIndex] - 16.0));
}
#endif
