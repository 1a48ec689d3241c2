// variant: FLOOD
// variant: WIDE
#version 450
#extension GL_EXT_debug_printf : require
#ifdef WIDE
#extension GL_EXT_shader_explicit_arithmetic_types : require
#endif

layout(local_size_x = 32) in;

layout(push_constant) uniform Parameters { int number; };

void main() {
#if defined(FLOOD)
    debugPrintfEXT("%u", gl_GlobalInvocationID.x);
#else
    if (gl_GlobalInvocationID.x != 33) {
        return;
    }
#if defined(WIDE)
    debugPrintfEXT("%lu %ul %lx %ld %.10f %d %u %f", uint64_t(number) << 40, uint64_t(number),
                   uint64_t(number) << 32, -int64_t(number) << 32, double(number) / 1024.0,
                   int8_t(-number), uint16_t(number), float16_t(number));
#else
    debugPrintfEXT("%d %5i|%-4u|%#x %o 100%%", -number, number, uint(number), number * 17, number + 2);
    debugPrintfEXT("%f %.1e %g (%1.2v3f) (%v2d) %d", number / 2.0, number * 1e10, 0.25,
                   vec3(1, 2, number), ivec2(number, -1), number > 0);
    debugPrintfEXT("%s %n %d %d %", number);
    debugPrintfEXT("");
#endif
#endif
}
