#version 450
// A matrix product with plain multiply-adds. A group has a tile of the output, and each invocation
// 4 * ROW_QUADS by 4 * COLUMN_QUADS sums of it. While DEPTH steps are multiplied from one half of
// shared memory, the next travel through registers into the other.
#include "common/common.glsl"
#include "product.glsl"
#include "factors.glsl"

layout(constant_id = 1) const uint ACROSS = 8; // invocations: a multiple of 8; of those down, of 4
layout(constant_id = 2) const uint ROW_QUADS = 1;
layout(constant_id = 3) const uint COLUMN_QUADS = 1;
layout(constant_id = 4) const uint DEPTH = 8;

const uint DOWN = GROUP_SIZE / ACROSS;
#define ID gl_LocalInvocationID.x

// Declares a factor's stage: SIDE quads for each step, by index whichever way the factor lies.
#define STAGE(F, SIDE, ALONG_K)                                                                    \
    const uint F##_PITCH = SIDE + ALONG_K; /* spreads transposing stores over the banks */         \
    const uint F##_LINE = ALONG_K != 0 ? DEPTH / 4 : SIDE;                                         \
    const uint F##_ROUNDS = (SIDE * DEPTH + GROUP_SIZE - 1) / GROUP_SIZE;                          \
    shared SUM4 F##_stage[2 * DEPTH * F##_PITCH];                                                  \
    SUM4 F##_coming[F##_ROUNDS];                                                                   \
                                                                                                   \
    /* Its index and its depth in the tile. */                                                     \
    uvec2 F##_place(uint round) {                                                                  \
        uint quad = round * GROUP_SIZE + ID;                                                       \
        uvec2 place = uvec2(quad % F##_LINE * 4, quad / F##_LINE);                                 \
        return ALONG_K != 0 ? place.yx : place;                                                    \
    }                                                                                              \
                                                                                                   \
    bool F##_takes_part() {                                                                        \
        return SIDE * DEPTH >= GROUP_SIZE || ID < SIDE * DEPTH;                                    \
    }                                                                                              \
                                                                                                   \
    void F##_fetch(uint first, uint depth, bool whole) {                                           \
        UNROLLED(round, F##_ROUNDS) {                                                              \
            uvec2 place = F##_place(round);                                                        \
            if (F##_takes_part()) {                                                                \
                F##_coming[round] = F##_quad(first + place.x, depth + place.y, whole);             \
            }                                                                                      \
        }                                                                                          \
    }                                                                                              \
                                                                                                   \
    void F##_put(uint side) {                                                                      \
        UNROLLED(round, F##_ROUNDS) {                                                              \
            uvec2 place = F##_place(round);                                                        \
            uint at = (side * DEPTH + place.y) * F##_PITCH + place.x / 4;                          \
            if (F##_takes_part() && ALONG_K != 0) {                                                \
                UNROLLED(j, 4) {                                                                   \
                    F##_stage[at + j * F##_PITCH][place.x % 4] = F##_coming[round][j];             \
                }                                                                                  \
            } else if (F##_takes_part()) {                                                         \
                F##_stage[at] = F##_coming[round];                                                 \
            }                                                                                      \
        }                                                                                          \
    }

const uint A_SIDE = DOWN * ROW_QUADS;
const uint B_SIDE = ACROSS * COLUMN_QUADS;
STAGE(a, A_SIDE, A_ALONG_K)
STAGE(b, B_SIDE, B_ALONG_K)

SUM4 sums[4 * ROW_QUADS][COLUMN_QUADS];
SUM4 a_step[2][ROW_QUADS]; // of this step and the next
SUM4 b_step[2][COLUMN_QUADS];

// Each 32 invocations stand 4 down and 8 across, in an order that lets pairs share their reads.
#define LANE_DOWN (ID / (4 * ACROSS) * 4 + ID / 16 % 2 * 2 + ID % 2)
#define LANE_ACROSS (ID % (4 * ACROSS) / 32 * 8 + ID / 2 % 8)

void fetch(uvec2 origin, uint depth) {
    if (depth + DEPTH <= DEPTH_END) {
        a_fetch(origin.x, depth, true);
        b_fetch(origin.y, depth, true);
    } else if (depth < DEPTH_END) {
        a_fetch(origin.x, depth, false);
        b_fetch(origin.y, depth, false);
    }
}

void put(uint side) {
    a_put(side);
    b_put(side);
    barrier();
}

void read_step(uint side, uint step) {
    UNROLLED(q, ROW_QUADS) {
        a_step[step % 2][q] = a_stage[(side * DEPTH + step) * a_PITCH + q * DOWN + LANE_DOWN];
    }
    UNROLLED(q, COLUMN_QUADS) {
        b_step[step % 2][q] = b_stage[(side * DEPTH + step) * b_PITCH + q * ACROSS + LANE_ACROSS];
    }
}

void multiply(uint step) {
    UNROLLED(r, 4 * ROW_QUADS) {
        UNROLLED(q, COLUMN_QUADS) {
            sums[r][q] = add_product(sums[r][q], a_step[step % 2][r / 4][r % 4], b_step[step % 2][q]);
        }
    }
}

void main() {
    uvec2 origin = tile_origin(gl_WorkGroupID.x, 4 * A_SIDE, 4 * B_SIDE);
    UNROLLED(r, 4 * ROW_QUADS) {
        UNROLLED(q, COLUMN_QUADS) {
            sums[r][q] = SUM4(0);
        }
    }
    uint side = 0;
    fetch(origin, DEPTH_START);
    put(side);
    read_step(side, 0);
    [[dont_unroll]] for (uint depth = DEPTH_START; depth < DEPTH_END; depth += DEPTH) {
        fetch(origin, depth + DEPTH);
        UNROLLED(step, DEPTH - 1) {
            read_step(side, step + 1);
            multiply(step);
        }
        side ^= 1;
        put(side);
        read_step(side, 0);
        multiply(DEPTH - 1);
    }
    UNROLLED(r, 4 * ROW_QUADS) {
        UNROLLED(q, COLUMN_QUADS) {
            store4(origin.x + (r / 4 * DOWN + LANE_DOWN) * 4 + r % 4,
                   origin.y + (q * ACROSS + LANE_ACROSS) * 4, sums[r][q]);
        }
    }
}
