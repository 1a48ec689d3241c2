#version 450
// A product with few rows, whose cost is that of reading b. A group has ROWS rows and ACROSS quads
// of columns. Its other invocations share out the depth, four steps at a time, and add up at the end.
// The host defines B_READ_ONCE if there are no more rows than ROWS, and b comes in quads of floats.
#include "common/common.glsl"
#include "product.glsl"
#include "factors.glsl"

layout(constant_id = 1) const uint ACROSS = 1;
layout(constant_id = 2) const uint ROWS = 1;
layout(constant_id = 3) const uint BLOCKS = 1; // of 4 by 4 of b, in flight in each invocation

const uint DEEP = GROUP_SIZE / ACROSS;
#define ID gl_LocalInvocationID.x

// Neighbouring invocations read neighbouring memory.
#define LANE_ACROSS (B_ALONG_K != 0 ? ID / DEEP : ID % ACROSS)
#define LANE_DEEP (DEEP == 1 ? 0 : B_ALONG_K != 0 ? ID % DEEP : ID / ACROSS)

shared SUM4 parts[DEEP > 1 ? ROWS * GROUP_SIZE : 1];
SUM4 sums[ROWS];

void add_to_rows(uint row, uint depth, SUM4 block[4], bool whole) {
    UNROLLED(r, ROWS) {
        sums[r] = add_block(sums[r], a_deep_quad(row + r, depth, whole), block);
    }
}

void main() {
    const uint stride = 4 * DEEP;
#ifdef B_READ_ONCE
    uvec2 origin = uvec2(0, gl_WorkGroupID.x * 4 * ACROSS);
#else
    uvec2 origin = tile_origin(gl_WorkGroupID.x, ROWS, 4 * ACROSS);
#endif
    uint column = origin.y + 4 * LANE_ACROSS;
    UNROLLED(r, ROWS) {
        sums[r] = SUM4(0);
    }
    SUM4 blocks[BLOCKS][4];
    uint depth = DEPTH_START + 4 * LANE_DEEP;
    [[dont_unroll]] for (; depth + (BLOCKS - 1) * stride + 4 <= DEPTH_END; depth += BLOCKS * stride) {
        UNROLLED(i, BLOCKS) {
            read_block(column, depth + i * stride, blocks[i], true);
        }
        UNROLLED(i, BLOCKS) {
            add_to_rows(origin.x, depth + i * stride, blocks[i], true);
        }
        if (DEEP == 1 && B_ALONG_K == 0) {
            barrier(); // a CPU then takes the group along a row of b, not each invocation down it
        }
    }
    [[dont_unroll]] for (; depth < DEPTH_END; depth += stride) {
        read_block(column, depth, blocks[0], false);
        add_to_rows(origin.x, depth, blocks[0], false);
    }

    if (DEEP == 1) {
        UNROLLED(r, ROWS) {
            store4(origin.x + r, column, sums[r]);
        }
        return;
    }
    UNROLLED(r, ROWS) {
        parts[LANE_DEEP * ROWS * ACROSS + (r * ACROSS + LANE_ACROSS + LANE_DEEP) % (ROWS * ACROSS)] = sums[r];
    }
    barrier();
    for (uint i = ID; i < ROWS * ACROSS; i += GROUP_SIZE) {
        SUM4 total = SUM4(0);
        UNROLLED(lane, DEEP) { // each lane's parts are rotated, to spread them over the banks
            total += parts[lane * ROWS * ACROSS + (i + lane) % (ROWS * ACROSS)];
        }
        store4(origin.x + i / ACROSS, origin.y + i % ACROSS * 4, total);
    }
}
