#version 450
// Makes one token's inputs ready for matrix units. They are multiplied by the norm's weight and by a
// power of two that keeps them within f16, rounded, padded with zeros, and put in the order in which
// lanes hold the weights. The token's scale undoes that power, and has the rest of the norm.
#include "common/common.glsl"
#include "linear.glsl"

layout(binding = 5) writeonly buffer Staged { uint staged[]; };
layout(binding = 6) writeonly buffer TokenScales { float token_scales[]; };

layout(constant_id = 1) const uint HELD = 1; // groups of 8 inputs that stay in registers
const uint LANES = GROUP_SIZE;

#define NAME fold
#define ITEM vec2
#define COMBINE(a, b) vec2(max(a.x, b.x), a.y + b.y)
#include "common/team.glsl"

#define TOKEN gl_WorkGroupID.x

vec2 summary = vec2(0); // the largest magnitude, and the sum of squares

mat2x4 read_slot(uint slot) {
    mat2x4 x = mat2x4(read_inputs(TOKEN, 8 * slot, summary.y), read_inputs(TOKEN, 8 * slot + 4, summary.y));
    vec4 sizes = max(abs(x[0]), abs(x[1]));
    summary.x = max(summary.x, max(max(sizes.x, sizes.y), max(sizes.z, sizes.w)));
    return x;
}

// Pair p of lane t becomes word 4p + t of its block.
void write_slot(uint slot, mat2x4 x, float factor) {
    UNROLLED(pair, 4) {
        vec2 values = pair % 2 == 0 ? x[pair / 2].xy : x[pair / 2].zw;
        if (8 * slot < padded_depth) {
            staged[TOKEN * (padded_depth / 2) + slot / 4 * 16 + 4 * pair + slot % 4] = pack_f16(values * factor);
        }
    }
}

void main() {
    mat2x4 held[HELD];
    UNROLLED(i, HELD) {
        held[i] = read_slot(i * GROUP_SIZE + THREAD);
    }
    [[dont_unroll]] for (uint slot = HELD * GROUP_SIZE + THREAD; 8 * slot < depth; slot += GROUP_SIZE) {
        read_slot(slot);
    }
    vec2 whole = fold(summary);
    // The largest input comes to lie from 2^13 to 2^14.
    uint exponent = clamp(floatBitsToUint(whole.x) >> 23 & 255u, 14u, 254u) - 13;
    float factor = uintBitsToFloat(254 - exponent << 23);
    if (THREAD == 0) {
        token_scales[TOKEN] = uintBitsToFloat(exponent << 23) * norm_factor(whole.y);
    }
    UNROLLED(i, HELD) {
        write_slot(i * GROUP_SIZE + THREAD, held[i], factor);
    }
    [[dont_unroll]] for (uint slot = HELD * GROUP_SIZE + THREAD; 8 * slot < padded_depth; slot += GROUP_SIZE) {
        write_slot(slot, read_slot(slot), factor);
    }
}
