// What random kernels found, reduced.
// variant: CONVERTED
// variant: ONE_BYTE
// variant: SHORTS
// variant: BYTES
// variant: SIGNS
// variant: SIGN_SHIFTS
// variant: UNSET
#version 450
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_explicit_arithmetic_types : require

layout(local_size_x = 4) in;
layout(binding = 1) writeonly buffer Results { int results[]; };

#ifdef ONE_BYTE
layout(binding = 0) uniform Values { uint8_t only; };

void main() {
    results[gl_LocalInvocationIndex] = int(only);
}
#elif defined(SHORTS) || defined(BYTES)
#ifdef SHORTS
#define T int16_t
#else
#define T int8_t
#endif
layout(binding = 0) readonly buffer Values { T values[]; };

// Each way to read the sign, of each way to negate. Every result has an operand of its own.
#define X values[at]
#define PUT(x) results[at] = int(x), at += 4
#define READ(n) PUT(n), PUT(float(n)), PUT(n >> 1), PUT(n / T(3)), PUT(max(n, T(3))), \
                PUT(int64_t(n) >> 32), PUT(n < T(-1))

void main() {
    uint at = gl_LocalInvocationIndex;
    READ(T(-X));
    READ(T(0 - int(X)));
    READ(T(X * T(-1)));
    READ(T(~X + T(1)));
    READ(T(~(X - T(1))));
    READ(T(abs(X)));
}
#elif defined(SIGN_SHIFTS)
layout(binding = 0) readonly buffer Values { int values[]; };

void main() {
    uint at = gl_LocalInvocationIndex;
    results[at] = -values[at] >> 31;
    results[at + 4] = (-ivec2(values[at + 4], 1) >> 31).x;
    results[at + 8] = (~values[at + 8] + 1) >> 31;
    results[at + 12] = values[at + 12] * -1 < 0 ? -1 : 0;
}
#elif defined(SIGNS)
void main() {
    const int16_t small = int16_t(-17);
    results[0] = int(sign(small));
    results[1] = int(sign(int8_t(-3)));
    results[2] = int(sign(int64_t(-5)) >> 32);
    results[3] = int(sign(i64vec2(0, 9)).y + sign(i64vec2(0, 9)).x);
}
#elif defined(UNSET)
layout(binding = 0) readonly buffer Values { int values[]; };

// The last element of the array is never set. Whatever it holds, the results are the same.
void main() {
    const uint length = 20;
    uint at = gl_LocalInvocationIndex;
    int array[length];
    [[unroll]] for (uint i = 0; i < length - 1; i++) {
        array[i] = values[at] + int(i);
    }
    results[at] = -1;
    [[unroll]] for (uint i = 0; i < length; i++) {
        if (array[i] == 7) {
            results[mix(at + 4, at, i < length - 1)] = int(i);
        }
    }
}
#else
layout(binding = 0) readonly buffer Values { float values[]; };

void main() {
    results[gl_LocalInvocationIndex] = findMSB(int(values[gl_LocalInvocationIndex] - 16.0));
}
#endif
