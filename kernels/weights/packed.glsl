// How weights are packed. A strip is 16 rows, and a step 64 columns of it, in two blocks of 32. Each
// of 32 lanes has two neighbouring rows, its sides, and in each block 8 neighbouring columns: lane
// 4g + t has the rows 2g and 2g + 1, and the columns from 8t on. Those make four pairs, and a pair
// has the same bits in both halves of a word, so that one mask turns it into two f16.
//
// A strip has four planes, each step after step. Places count in uvec2.
//     codes    for each of CODE_QUADS, a uvec4 for each lane
//     high     with 6 bits, the top two of each code: a word for each lane and side
//     scales   a word for each row
//     supers   a word for each row and four steps; or one f32 for each row: its factor, or the power of
//              two that it must be divided by to fit f16
// Declare `rows`, `steps` and `strip_size` first. With WEIGHTS_BINDING, this also reads them.
#include "formats.glsl"

#define CODE_QUADS (CODE_BITS / 4)
#define HIGH_START (steps * CODE_QUADS * 64)
#define SCALES_START (HIGH_START + (CODE_BITS == 6 ? steps * 32 : 0))
#define SUPERS_START (SCALES_START + (HAS_SCALES ? steps * 8 : 0))

// Which of a lane's words has a pair, and at which bit of each half.
#define pair_word(side, block, pair) ((2 * (side) + (block)) * CODE_QUADS + (pair) * CODE_QUADS / 4)
#define pair_bit(pair) ((pair) * 4 * CODE_QUADS % 16)
#define high_bit(block, pair) (8 * (block) + 2 * (pair))

// What one lane holds of a step.
struct Step {
    uvec4 codes[CODE_QUADS];
    uvec2 high, scales, supers;
};

#ifdef WEIGHTS_BINDING
layout(binding = WEIGHTS_BINDING) readonly buffer WeightQuads { uvec4 weight_quads[]; };
layout(binding = WEIGHTS_BINDING) readonly buffer WeightPairs { uvec2 weight_pairs[]; };

#include "common/streaming.glsl"
#if STREAMS
#define load_weights load_once
#else
#define load_weights(x) (x)
#endif

// Lanes 0 and 1 ask for the codes and the scales of `count` steps, as far as the strip has them.
void prefetch_steps(const uint strip, const uint first, const uint count, const uint lane) {
    const uint own = min(first, steps - 1), step_size = lane == 0 ? 32 * CODE_QUADS : 4;
    const uint at = (strip * strip_size + (lane == 0 ? 0 : SCALES_START) * uint(HAS_SCALES)) / 2 + own * step_size;
    const uint size = 16 * step_size * min(count, steps - own) * uint(lane <= uint(HAS_SCALES));
    weft_prefetch(weight_quads[at * uint(size != 0)], size);
}

// A step past the last repeats it.
Step load_step(uint strip, uint step, uint lane) {
    Step loaded;
    uint start = strip * strip_size;
    step = min(step, steps - 1);
    UNROLLED(q, CODE_QUADS) {
        loaded.codes[q] = load_weights(weight_quads[start / 2 + lane + (step * CODE_QUADS + q) * 32]);
    }
    loaded.high = loaded.scales = loaded.supers = uvec2(0);
#if CODE_BITS == 6
    loaded.high = load_weights(weight_pairs[start + HIGH_START + lane + step * 32]);
#endif
#if HAS_SCALES
    loaded.scales = load_weights(weight_pairs[start + SCALES_START + lane / 4 + step * 8]);
#endif
#if HAS_SUPERS
    loaded.supers = weight_pairs[start + SUPERS_START + lane / 4 + step / 4 * 8];
#endif
    return loaded;
}

// The f32 of an even row and the next.
vec2 row_floats(uint row) {
    return uintBitsToFloat(weight_pairs[min(row, rows - 1) / 16 * strip_size + SUPERS_START + row % 16 / 2]);
}
#define row_factors(row) (HAS_ROW_FACTORS ? row_floats(row) : vec2(1))

// Returns two f16, or for that format two bf16, which exceed the codes less ZERO by pair_bias(). An
// integer lies in the low bits of a number whose last place is 1. An odd pair of nibbles needs no
// shift, since it lies in a number whose last place is 1/16.
uint code_pair(Step step, uint side, uint block, uint pair) {
    uint at = pair_word(side, block, pair);
    uint word = step.codes[at / 4][at % 4];
#if CODE_BITS == 4
    word >>= pair / 2 * 8;
    return pair % 2 == 0 ? word & 0x000f000fu | 0x64006400u : word & 0x00f000f0u | 0x54005400u;
#elif CODE_BITS == 6
    uint high = step.high[side] >> high_bit(block, pair) << 4 & 0x00300030u;
    return word >> pair_bit(pair) & 0x000f000fu | (high | 0x64006400u);
#else
    word = CODE_BITS == 8 ? word >> pair_bit(pair) & 0x00ff00ffu : word;
#ifdef HALVES
    return HALVES(word);
#else
    return word | 0x64006400u;
#endif
#endif
}

// Half of a lane's integer codes in a block, as signed bytes: the first of two pairs, and then the
// second of each. With 8 bits those are neighbouring pairs, and less ZERO; otherwise they are two apart.
uint code_bytes(Step step, uint side, uint block, uint which) {
    uint at = pair_word(side, block, 2 * which);
    uint word = step.codes[at / 4][at % 4], high = step.high[side] >> high_bit(block, which);
    return CODE_BITS == 8 ? word ^ 0x80808080u
                          : word >> 4 * which & 0x0f0f0f0fu | (high & 0x00030003u) << 4 | (high & 0x00300030u) << 8;
}

#ifdef HALVES
#define pair_bias(pair) 0.0
#else
#define pair_bias(pair) float((CODE_BITS == 4 && (pair) % 2 == 1 ? 64 : 1024) + ZERO)
#endif

vec2 widen_pair(uint halves) {
    return FORMAT == FORMAT_BF16 ? unpack_bf16(halves) : unpack_f16(halves);
}

// The scale and the offset of a lane's codes in a block. Only Q6_K has two for a block.
vec2 lane_scaling(Step step, uint side, uint block, uint lane) {
    return scaling(step.scales[side], step.supers[side], 2 * block + (CODE_BITS == 6 ? lane % 4 / 2 : 0));
}
#endif
