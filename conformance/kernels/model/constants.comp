// Specialization constants, and what is computed from them before the kernel runs.
#version 450
#pragma use_replicated_composites

layout(local_size_x_id = 0) in;
layout(constant_id = 1) const int I = -7;
layout(constant_id = 2) const uint U = 3;
layout(constant_id = 3) const float F = 0.25;
layout(constant_id = 4) const bool B = false;
layout(constant_id = 100) const uint LENGTH = 2;

const uint DOUBLE_LENGTH = 2 * LENGTH + 1;
const ivec3 VECTOR = ivec3(I, 4, I + 1);
const uvec3 SAME = uvec3(U), SEVENS = uvec3(7);
const ivec2 SWIZZLED = VECTOR.zx * 2;

layout(binding = 0) writeonly buffer Results { uint results[]; };

shared uint by_group[gl_WorkGroupSize.x];

void main() {
    uint i = gl_LocalInvocationID.x;
    by_group[i] = i + 1;
    barrier();
    if (i != 0) {
        return;
    }
    uint squares[DOUBLE_LENGTH];
    for (uint k = 0; k < DOUBLE_LENGTH; k++) {
        squares[k] = k * k;
    }
    uint n = 0;
    results[n++] = uint(I);
    results[n++] = U;
    results[n++] = floatBitsToUint(F);
    results[n++] = uint(B);
    results[n++] = by_group[gl_WorkGroupSize.x - 1];
    results[n++] = squares[DOUBLE_LENGTH - by_group[0]];
    results[n++] = uint(squares.length());
    results[n++] = uint(-I);
    results[n++] = uint(I * I - I);
    results[n++] = uint(I / 2);
    results[n++] = U / 2 + U % 5;
    results[n++] = uint(I >> 1);
    results[n++] = U >> 1 | U << 30;
    results[n++] = ~U & 0xFF ^ 0x11;
    results[n++] = uint(I < 0) + 2 * uint(U > 3) + 4 * uint(I >= -7) + 8 * uint(U <= 3);
    results[n++] = uint(!B && I != 0 || U == 9);
    results[n++] = B ? U : LENGTH;
    results[n++] = uint(SWIZZLED.x - VECTOR.y);
    results[n++] = (SAME * SEVENS + uvec3(by_group[0]))[by_group[0]];
}
