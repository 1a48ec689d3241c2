#version 450
// weft_linear() with plain multiply-adds: for few tokens, where its cost is that of reading the
// weights, and for devices with no matrix units. A group has TOKENS tokens and ACROSS strips, and
// each strip has DEEP times 32 lanes. In a round, each 32 take four steps, whose inputs the group
// has put in shared memory.
#include "common/common.glsl"
#include "linear.glsl"

layout(constant_id = 1) const uint TOKENS = 1;
layout(constant_id = 2) const uint DEEP = 1;

const uint ACROSS = GROUP_SIZE / 32 / DEEP;
const uint SLOTS = 32 * DEEP; // of a token in a round; a slot is one lane's columns of one block
#define ID gl_LocalInvocationID.x

// A slot has its 8 inputs, and then their sums: weighed by the codes' biases, plain, and squared.
const uint STAGED = 3 * TOKENS * SLOTS;
shared vec4 staged[STAGED > GROUP_SIZE ? STAGED : GROUP_SIZE];
#define STAGED_AT(part, token, slot) (((part) * TOKENS + (token)) * SLOTS + (slot))

void stage(uint first_step) {
    UNROLLED(turn, (TOKENS * SLOTS + GROUP_SIZE - 1) / GROUP_SIZE) {
        uint at = turn * GROUP_SIZE + ID, token = at / SLOTS, slot = at % SLOTS;
        if (TOKENS * SLOTS % GROUP_SIZE == 0 || token < TOKENS) {
            uint own = min(gl_WorkGroupID.x * TOKENS + token, tokens - 1), k = 64 * first_step + 8 * slot;
            float squares = 0;
            vec4 low = read_inputs(own, k, squares), high = read_inputs(own, k + 4, squares);
            vec4 both = low + high;
            vec2 pairs = both.xz + both.yw;
            staged[STAGED_AT(0, token, slot)] = low;
            staged[STAGED_AT(1, token, slot)] = high;
            staged[STAGED_AT(2, token, slot)] =
                vec4(-(pairs.x * pair_bias(0) + pairs.y * pair_bias(1)), squares, pairs.x + pairs.y, 0);
        }
    }
}

vec3 totals[TOKENS]; // of the two sides, and of the squares

float add_dot(float sum, vec4 a, vec4 b) {
    return fma(a.w, b.w, fma(a.z, b.z, fma(a.y, b.y, fma(a.x, b.x, sum))));
}

void add_block(Step step, uint block, uint slot) {
    vec4 codes[2][2];
    UNROLLED(i, 4) {
        codes[i / 2][i % 2] = vec4(widen_pair(code_pair(step, i / 2, block, i % 2 * 2)),
                                   widen_pair(code_pair(step, i / 2, block, i % 2 * 2 + 1)));
    }
    UNROLLED(token, TOKENS) {
        vec4 low = staged[STAGED_AT(0, token, slot)], high = staged[STAGED_AT(1, token, slot)];
        vec4 sums = staged[STAGED_AT(2, token, slot)];
        UNROLLED(side, 2) {
            vec2 scale = lane_scaling(step, side, block, ID);
            float sum = add_dot(add_dot(pair_bias(0) != 0 ? sums.x : 0, codes[side][0], low), codes[side][1], high);
            totals[token][side] = fma(scale.x, sum, totals[token][side]);
#if HAS_OFFSETS
            totals[token][side] = fma(scale.y, sums.z, totals[token][side]);
#endif
        }
        totals[token].z += TYPE_4 != ABSENT ? sums.y : 0;
    }
}

// Adds up first the DEEP shares of each lane, and then the four lanes of each row.
void finish_token(uint token, uint strip) {
    barrier();
    staged[ID] = vec4(totals[token], 0);
    barrier();
    if (DEEP > 1) {
        if (ID % SLOTS < 32) {
            vec4 sum = staged[ID];
            UNROLLED(share, DEEP - 1) {
                sum += staged[ID + 32 * (share + 1)];
            }
            staged[ID] = sum;
        }
        barrier();
    }
    if (ID % SLOTS < 32 && ID % 8 == 0) {
        vec4 near = vec4(0), far = vec4(0);
        UNROLLED(lane, 4) {
            near += staged[ID + lane];
            far += staged[ID + 4 + lane];
        }
        finish(gl_WorkGroupID.x * TOKENS + token, 16 * strip + ID % 32 / 2, vec4(near.xy, far.xy) * norm_factor(near.z));
    }
}

void main() {
    uint strip = gl_WorkGroupID.y * ACROSS + (ACROSS > 1 ? ID / SLOTS : 0);
    uint read_strip = min(strip, (rows - 1) / 16), share = ID % SLOTS / 32;
    Step held[4];
    UNROLLED(s, 4) {
        held[s] = load_step(read_strip, 4 * share + s, ID % 32);
    }
    UNROLLED(token, TOKENS) {
        totals[token] = vec3(0);
    }
    [[dont_unroll]] for (uint first = 0; first < steps; first += 4 * DEEP) {
        if (first != 0) {
            barrier();
        }
        stage(first);
        barrier();
        uint own = first + 4 * share;
        UNROLLED(s, 4) {
            if (own + s < steps) {
                UNROLLED(block, 2) {
                    add_block(held[s], block, 32 * share + 8 * s + 4 * block + ID % 4);
                }
            }
            if (own + 4 * DEEP + s < steps) {
                held[s] = load_step(read_strip, own + 4 * DEEP + s, ID % 32);
            }
        }
    }
    UNROLLED(token, TOKENS) {
        finish_token(token, strip);
    }
}
