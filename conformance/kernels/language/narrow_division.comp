// Divisions of which a compiler can tell that the operands have few significant bits.
// variant: BITS=32
// variant: BITS=64
#version 450
#if BITS == 64
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#define UNSIGNED uint64_t
#define SIGNED int64_t
#else
#define UNSIGNED uint
#define SIGNED int
#endif

layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Operands { uvec2 operands[]; };
layout(binding = 1) writeonly buffer Results { UNSIGNED results[]; };

#define DIVIDE(a, b) results[at++] = UNSIGNED((a) / (b)), results[at++] = UNSIGNED((a) % (b))

void main() {
    uint at = 8 * gl_GlobalInvocationID.x;
    uvec2 pair = operands[gl_GlobalInvocationID.x];
    uint a = pair.x & 0xffffffu, b = pair.y & 0xfffu;
    UNSIGNED extended = UNSIGNED(SIGNED(int(pair.x << 16) >> 16));
    DIVIDE(extended, UNSIGNED(b));
    DIVIDE(extended, UNSIGNED(10));
    DIVIDE(UNSIGNED(a), UNSIGNED(b));
    DIVIDE(SIGNED(a >> 1), SIGNED(b));
}
