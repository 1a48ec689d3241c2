#version 450
// Packs rows as files store them. An invocation makes one lane's share of one step.
#include "common/common.glsl"

layout(push_constant) uniform Push {
    uint rows;
    uint depth;
    uint steps;
    uint strip_size;
    uint row_size; // in bytes, as stored
    TRAILER
};

#define NAME stored
#define BINDING 0
#include "common/input.glsl"
layout(binding = 1) writeonly buffer Packed { uvec2 packed_pairs[]; };
#if TYPE_2 != ABSENT
#define NAME factors
#define BINDING 2
#include "common/input.glsl"
#else
#define factors_get(row) 1.0
#endif

uint row_start;

uint stored_byte(uint at) {
    return uint(stored_get(row_start + at));
}

#include "packed.glsl"

void main() {
    uint lane = gl_GlobalInvocationID.x % 32, step = gl_GlobalInvocationID.x / 32;
    uint start = gl_WorkGroupID.y * strip_size;
    if (step >= steps) {
        return;
    }
    uvec2 words[2 * CODE_QUADS];
    uvec2 high = uvec2(0), scales = uvec2(0), supers = uvec2(0);
    UNROLLED(i, 2 * CODE_QUADS) {
        words[i] = uvec2(0);
    }
    UNROLLED(side, 2) {
        // Rows past the last repeat it, and their products are dropped.
        uint row = min(16 * gl_WorkGroupID.y + lane / 4 * 2 + side, rows - 1);
        row_start = row * row_size;
        UNROLLED(i, 16) {
            uint block = i / 8, pair = i % 8 / 2, half_bit = i % 2 * 16;
            uint wanted = 64 * step + 32 * block + lane % 4 * 8 + i % 8, k = min(wanted, depth - 1);
            uint code = stored_code(k) * uint(k == wanted), at = pair_word(side, block, pair);
            words[at / 2][at % 2] |= (CODE_BITS == 6 ? code & 15u : code) << (half_bit + pair_bit(pair));
            high[side] |= code >> 4 << (half_bit + high_bit(block, pair));
        }
        uint first = 64 * step;
#if HAS_SCALES
        scales[side] = stored_scales(first);
#endif
#if HAS_SUPERS
        supers[side] = stored_supers(first);
#elif HAS_ROW_FACTORS
        supers[side] = floatBitsToUint(factors_get(row));
#elif HAS_ROW_POWERS // the largest weight comes to lie from 2^14 to 2^15
        supers[side] = max(floatBitsToUint(factors_get(row)) >> 23, 15u) - 14 << 23;
#endif
    }
    UNROLLED(i, 2 * CODE_QUADS) {
        packed_pairs[start + ((step * CODE_QUADS + i / 2) * 32 + lane) * 2 + i % 2] = words[i];
    }
    if (CODE_BITS == 6) {
        packed_pairs[start + HIGH_START + step * 32 + lane] = high;
    }
    if (HAS_SCALES && lane % 4 == 0) {
        packed_pairs[start + SCALES_START + step * 8 + lane / 4] = scales;
    }
    if (lane % 4 == 0 && (HAS_SUPERS ? step % 4 == 0 : (HAS_ROW_FACTORS || HAS_ROW_POWERS) && step == 0)) {
        packed_pairs[start + SUPERS_START + step / 4 * 8 + lane / 4] = supers;
    }
}
