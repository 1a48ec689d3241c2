// Stores to neighbouring elements, which a compiler may merge, among accesses that forbid that. With
// HALVES they are of f16, and pairs of them are worked out alike. All values are small and whole.
// variant: HALVES
#version 450
#ifdef HALVES
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#define T float16_t
#define T2 f16vec2
#else
#define T float
#define T2 vec2
#endif

layout(local_size_x = 32) in;

layout(binding = 0) readonly buffer Values { uint values[]; };
layout(binding = 1) writeonly buffer Results { uint results[]; };

shared T words[32 * 16];

void put(uint at, T value) {
    words[16 * gl_LocalInvocationID.x + at] = value;
}

T get(uint at) {
    return words[16 * gl_LocalInvocationID.x + at];
}

void main() {
    uint id = gl_LocalInvocationID.x, choice = values[id] % 2;
    T x = T(values[id] % 8), y = T(values[id] / 8 % 8);
    T2 own[2] = T2[](T2(x, y), T2(1, 2));
    own[choice].x = fma(x, y, own[choice].x) - T(1) + T(3);
    own[choice].y = fma(y, y, own[choice].y) - T(2) + T(5);
    own[1 - choice].x = x * T(2);
    own[1 - choice].y = own[1 - choice].x * T(3); // reads what was just stored

    put(3, own[1].y); // out of order
    put(0, own[0].x);
    put(2, own[1].x);
    put(1, own[0].y);
    put(4, x);
    put(4 + choice, y); // may replace it
    put(5, x + y);
    put(6, x + T(1));
    put(7, get(6) + T(1));
    put(9, y); // neighbours, but not aligned
    put(10, x);
    put(8, T(8));
    barrier();
    put(11, T(11));
    put(12, x);
    put(13, x);
    if (choice == 1) {
        put(12, y);
    }
    T2 pair = T2(x * y + x, y * y + x);
    put(14, pair.x);
    put(15, pair.y);
    barrier();
    for (uint n = 0; n < 16; n++) {
        results[32 * n + id] = uint(words[32 * n + id]);
    }
}
