// Narrow values in storage alone, with no narrow arithmetic. Neighbouring invocations share words.
// variant: BITS=8
// variant: BITS=16
#version 450
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_shader_16bit_storage : require

layout(local_size_x = 64) in;

#if BITS == 8
#define NARROW int8_t
#define NARROW4 u8vec4
#else
#define NARROW int16_t
#define NARROW4 u16vec4
#endif

layout(binding = 0) readonly buffer From { NARROW from[]; };
layout(binding = 1) writeonly buffer To { NARROW to[]; };
layout(binding = 2) buffer Vectors { NARROW4 vectors[]; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    to[i] = NARROW(int(from[i]) / 3 + from.length());
    vectors[i] = NARROW4(uvec4(vectors[i]).wzyx / 3);
}
