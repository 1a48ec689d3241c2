#version 450
// weft_linear() on matrix units. The weights are the left factor, and go from memory to registers,
// where they are unpacked. The right factor is what linear_stage.comp has made of the tokens. The
// grid's x counts tiles of tokens, its y tiles of rows, and its z slices of the depth.
#define TILE_F16
#define TILE_A_HELD
#define TILE_B_BY_ROWS 0
#define TILE_WARPS_ACROSS 1
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#include <weft/tile.glsl>
#include "common/common.glsl"
#include "linear.glsl"

layout(binding = 5) readonly buffer Staged { uvec4 staged[]; };
layout(binding = 6) readonly buffer TokenScales { float token_scales[]; };
layout(binding = 7) writeonly buffer Slices { vec4 slice_sums[]; };

#define STEPS (TILE_K / 64) // of a stage
#define FIRST_TOKEN (gl_WorkGroupID.x * TILE_N)
#define FIRST_DEPTH (gl_WorkGroupID.z * slice_depth)
#define OWN_ROW(strip) (gl_WorkGroupID.y * TILE_M + tile_first_row(strip))
#define EACH_STRIP TILE_UNROLL for (uint strip = 0; strip < TILE_STRIPS; strip++)
#if TILE_USES_COOPMAT
#define LANE (gl_SubgroupInvocationID % 32)
#else
#define LANE tile_lane()
#endif

// ---- Tokens ----

uvec4 tile_fetch_b(const uint k, const uint column) {
    uint token = min(FIRST_TOKEN + column, tokens - 1);
    return staged[(token * padded_depth + min(FIRST_DEPTH + k, padded_depth - TILE_PIECE)) / TILE_PIECE];
}

#ifdef TILE_BOXES
bool tile_box_b(const uvec4 factor, const uint signal, const uint k) {
    return tile_copy_box(factor, signal, staged[0], uvec4(padded_depth, tokens, padded_depth, staged_size),
                         uvec3(FIRST_DEPTH + k, FIRST_TOKEN, 0));
}
#endif

// ---- Weights ----

// Each step is loaded again as soon as it is unpacked, so the next stage's are always in flight.
Step held[STEPS][TILE_STRIPS];
vec2 inverse_powers[TILE_STRIPS];
uint next_step;

void load_held(const uint s) {
    EACH_STRIP {
        held[s][strip] = load_step(min(OWN_ROW(strip), rows - 1) / 16, next_step + s, LANE);
    }
}

uint weight_pair(const uint s, const uint strip, const uint side, const uint block, const uint pair) {
    const Step step = held[s][strip];
    uint codes = code_pair(step, side, block, pair);
#if FORMAT == FORMAT_BF16
    return weft_pack(unpack_bf16(codes) * inverse_powers[strip][side], TILE_TYPE);
#elif FORMAT == FORMAT_F16 || FORMAT == FORMAT_E5M2
    return codes;
#else
    f16vec2 scale = f16vec2(lane_scaling(step, side, block, LANE));
    f16vec2 centered = pair_bias(pair) != 0 ? unpackFloat2x16(codes) - float16_t(pair_bias(pair)) : unpackFloat2x16(codes);
    return packFloat2x16(HAS_OFFSETS ? fma(centered, scale.xx, scale.yy) : centered * scale.xx);
#endif
}

void tile_multiply_held(inout TILE_SUMS(sums, TILE_COLUMNS), const uvec4 b) {
    next_step += STEPS;
    TILE_UNROLL for (uint s = 0; s < STEPS; s++) {
        TILE_UNROLL for (uint block = 0; block < 2; block++) {
            TILE_LEFT left[2][TILE_STRIPS];
            TILE_UNROLL for (uint part = 0; part < 2; part++) EACH_STRIP {
                left[part][strip] = tile_left_of(uvec4(weight_pair(s, strip, 0, block, 2 * part), weight_pair(s, strip, 1, block, 2 * part),
                                                       weight_pair(s, strip, 0, block, 2 * part + 1), weight_pair(s, strip, 1, block, 2 * part + 1)));
            }
            if (block == 1) {
                load_held(s);
            }
            tile_begin(sums);
            TILE_UNROLL for (uint part = 0; part < 2; part++) {
                tile_multiply(sums, left[part], b, 64 * s + 32 * block + 16 * part, true);
            }
            tile_commit();
            tile_wait(1);
        }
    }
}

// ---- Sums ----

void store(const uint column, const uint row, vec4 sums) {
    uint token = FIRST_TOKEN + column;
    sums *= token_scales[min(token, tokens - 1)];
#if HAS_ROW_POWERS
    sums *= vec4(row_floats(row), row_floats(row + 2));
#endif
#if TYPE_7 == ABSENT
    finish(token, row, sums);
#else
    if (token < tokens && row < rows) {
        slice_sums[(gl_WorkGroupID.z * tokens + token) * ((rows + 3) / 4) + row / 4] = sums;
    }
#endif
}

// Row r of a strip is row r / 2 + 8 * (r % 2) of its block.
void store_block(const TILE_BLOCK block, const uint column, const uint row) {
#if TILE_USES_COOPMAT
    tile_store_scratch(block);
    subgroupBarrier();
    UNROLLED(n, TILE_QUADS) {
        uint quad = gl_SubgroupInvocationID + n * TILE_LANES, token = quad / 4;
        uvec4 words;
        UNROLLED(j, 4) {
            words[j] = weft_tile_memory[tile_scratch() + (quad % 4 * 2 + j / 2 + j % 2 * 8) * 4 + token / 4][token % 4];
        }
        store(column + token, row + quad % 4 * 4, uintBitsToFloat(words));
    }
    subgroupBarrier();
#else
    bool odd = LANE / 4 % 2 == 1;
    vec4 evens = vec4(block[0], block[2], block[4], block[6]), odds = vec4(block[1], block[3], block[5], block[7]);
    vec4 other = uintBitsToFloat(weft_exchange(floatBitsToUint(odd ? evens : odds), 4));
    uint token = column + LANE % 4 * 2 + uint(odd), first = row + LANE / 8 * 4;
    store(token, first, odd ? vec4(other.xy, odds.xy) : vec4(evens.xy, other.xy));
    store(token + 8, first, odd ? vec4(other.zw, odds.zw) : vec4(evens.zw, other.zw));
#endif
}

void main() {
    next_step = FIRST_DEPTH / 64;
    TILE_UNROLL for (uint s = 0; s < STEPS; s++) {
        load_held(s);
    }
#if HAS_ROW_POWERS
    EACH_STRIP {
        inverse_powers[strip] = uintBitsToFloat((254u << 23) - floatBitsToUint(row_floats(OWN_ROW(strip) + LANE / 4 * 2)));
    }
#endif
    TILE_SUMS(sums, TILE_COLUMNS);
    TILE_FOR_WORDS(tile_held_product(sums, min(padded_depth - FIRST_DEPTH, slice_depth)))
    EACH_STRIP TILE_UNROLL for (uint block = 0; block < TILE_COLUMNS / 16; block++) {
        store_block(sums[strip][block], 16 * block, OWN_ROW(strip));
    }
}
