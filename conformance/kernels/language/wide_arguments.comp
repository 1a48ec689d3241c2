// Push constants, specialization constants and struct members of every width.
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require

layout(local_size_x = 1) in;
layout(constant_id = 0) const int8_t TINY = int8_t(1);
layout(constant_id = 1) const uint16_t SHORT = 1us;
layout(constant_id = 2) const int64_t LONG = 1;
layout(constant_id = 3) const float16_t HALF = 1.0hf;
layout(constant_id = 4) const double DOUBLE = 1;

struct Mixed { int8_t tiny; float16_t small; u8vec3 bytes; double real; int64_t whole; };

layout(binding = 0) writeonly buffer Results { double results[]; };
layout(binding = 1) readonly buffer Stored { Mixed stored[]; };
layout(push_constant) uniform Parameters { uint index; double real; int64_t whole; };

shared Mixed passed;

void main() {
    passed = stored[index];
    barrier();
    double list[] = {TINY, SHORT, double(LONG * 2), HALF, DOUBLE, real, double(whole),
                           passed.tiny, passed.small, passed.bytes.z, passed.real, double(passed.whole)};
    for (uint i = 0; i < list.length(); i++) {
        results[i] = list[i];
    }
}
