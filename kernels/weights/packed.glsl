// How weights are packed. A strip is 16 rows, and a step 64 columns of it, in two blocks of 32. Each
// of 32 lanes has two neighbouring rows, its sides, and in each block 8 neighbouring columns: lane
// 4g + t has the rows 2g and 2g + 1, and the columns from 8t on. Those make four pairs, and a pair
// has the same bits in both halves of a word, so that one mask turns it into two f16.
//
// A strip has four planes, each step after step. Places count in uvec2.
//     codes    for each of CODE_QUADS, a uvec4 for each lane
//     high     with 6 bits, the top two of each code: a word for each lane and side
//     scales   a word for each row
//     supers   a word for each row and four steps; or the row's factor, as an f32
// Declare `steps` and `strip_size` first. With WEIGHTS_BINDING, this also reads them.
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

#if STREAMS
#include "common/streaming.glsl"
#define load_weights load_once
#else
#define load_weights(x) (x)
#endif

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

// The factors of an even row and the next.
vec2 row_factors(uint row) {
#if HAS_ROW_FACTORS
    return uintBitsToFloat(weight_pairs[row / 16 * strip_size + SUPERS_START + row % 16 / 2]);
#else
    return vec2(1);
#endif
}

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
