#version 450
// weft_linear() without matrix units: for few tokens, where its cost is that of reading the weights,
// and for devices that have none. A group has TOKENS tokens and ACROSS strips, and each strip has
// DEEP times 32 lanes. In a round, each 32 take four steps, whose inputs the group has put in shared
// memory. Other groups hide the wait for a round's loads, so the kernel must need few registers.
#include "common/common.glsl"
#include "linear.glsl"

layout(constant_id = 1) const uint TOKENS = 1;
layout(constant_id = 2) const uint DEEP = 1;

const uint ACROSS = GROUP_SIZE / 32 / DEEP;
const uint SLOTS = 32 * DEEP; // of a token in a round; a slot is one lane's columns of one block
#define ID THREAD

const uint STAGED = (INTEGERS != 0 ? 2 : 3) * TOKENS * SLOTS;
shared uvec4 staged[STAGED > GROUP_SIZE ? STAGED : GROUP_SIZE];
#define SLOT(part, at) staged[(part) * TOKENS * SLOTS + (at)]
#if INTEGERS
#include "slot_integers.glsl"
#else
#include "slot_floats.glsl"
#endif

// With one strip, each 32 lanes read only the slots that they wrote.
void share_slots() {
#if SUBGROUP_SIZE >= 32
    if (ACROSS == 1) {
        subgroupBarrier();
        return;
    }
#endif
    barrier();
}

// With BRANCHES, the condition is one that no compiler can drop. It keeps the loads of weights above
// it in flight together, where they would be sunk to their uses to save registers.
void stage(uint first_step) {
    UNROLLED(turn, (TOKENS * SLOTS + GROUP_SIZE - 1) / GROUP_SIZE) {
        uint at = turn * GROUP_SIZE + ID, token = at / SLOTS, slot = at % SLOTS;
        if (BRANCHES != 0 ? token < min(TOKENS, tokens) : TOKENS * SLOTS % GROUP_SIZE == 0 || token < TOKENS) {
            uint own = min(gl_WorkGroupID.x * TOKENS + (TOKENS > 1 ? token : 0), tokens - 1), k = 64 * first_step + 8 * slot;
            float squares = 0;
            vec4 low = read_inputs(own, k, squares), high = read_inputs(own, k + 4, squares);
            write_slot(at, low, high, squares);
        }
    }
}

vec3 totals[TOKENS]; // of the two sides, and of the squares

void add_block(Step step, uint block, uint slot) {
    UNROLLED(token, TOKENS) {
        UNROLLED(side, 2) {
            vec2 scale = lane_scaling(step, side, block, ID);
            vec3 sums = multiply_slot(step, side, block, token * SLOTS + slot);
            totals[token][side] = fma(scale.x, sums.x, totals[token][side]);
#if HAS_OFFSETS
            totals[token][side] = fma(scale.y, sums.z, totals[token][side]);
#endif
#if TYPE_4 != ABSENT
            if (side == 0) {
                totals[token].z += sums.y;
            }
#endif
        }
    }
}

// Takes step `s` of the round.
void add_step(Step step, uint s) {
    UNROLLED(block, 2) {
        add_block(step, block, 8 * s + 4 * block + ID % 4);
    }
}

#define total_at(lane) uintBitsToFloat(staged[lane])

// Adds up first the DEEP shares of each lane, and then the four lanes of each row.
void finish_token(uint token, uint strip) {
    barrier();
    staged[ID] = floatBitsToUint(vec4(totals[token], 0));
    barrier();
    if (DEEP > 1) {
        if (ID % SLOTS < 32) {
            vec4 sum = total_at(ID);
            UNROLLED(share, DEEP - 1) {
                sum += total_at(ID + 32 * (share + 1));
            }
            staged[ID] = floatBitsToUint(sum);
        }
        barrier();
    }
    if (ID % SLOTS < 32 && ID % 8 == 0) {
        vec4 near = vec4(0), far = vec4(0);
        UNROLLED(lane, 4) {
            near += total_at(ID + lane);
            far += total_at(ID + 4 + lane);
        }
        finish(gl_WorkGroupID.x * TOKENS + token, 16 * strip + ID % 32 / 2, vec4(near.xy, far.xy) * norm_factor(near.z));
    }
}

void main() {
    uint strip = gl_WorkGroupID.y * ACROSS + (ACROSS > 1 ? ID / SLOTS : 0);
    uint read_strip = min(strip, (rows - 1) / 16), share = ID % SLOTS / 32;
#if STREAMS
    prefetch_steps(read_strip, 4 * share, 4, ID % 32);
#endif
    UNROLLED(token, TOKENS) {
        totals[token] = vec3(0);
    }
    uint first = 0;
    [[dont_unroll]] do {
#if STREAMS
        Step held[4];
        UNROLLED(s, 4) {
            held[s] = load_step(read_strip, first + 4 * share + s, ID % 32);
        }
        stage(first);
        share_slots();
        UNROLLED(s, 4) {
            add_step(held[s], 4 * share + s);
        }
#else
        stage(first);
        share_slots();
        [[dont_unroll]] for (uint s = 4 * share; s < 4 * share + 4; s++) {
            add_step(load_step(read_strip, first + s, ID % 32), s);
        }
#endif
        share_slots();
        first += 4 * DEEP;
    } while (first < steps);
    UNROLLED(token, TOKENS) {
        finish_token(token, strip);
    }
}
