#version 450
// A group stages a tile of the image and its halo in shared memory. Each invocation then sums
// ROWS quads, one under the other, so that it uses each value many times from registers.
//     CLAMP    1 to repeat the image's edges, 0 for zeros
//     SMALL    1 to unroll over the whole filter
#include "common/common.glsl"

layout(constant_id = 1) const uint LANES = 1; // across a tile
layout(constant_id = 2) const uint ROWS = 1;
layout(constant_id = 3) const uint FILTER_ROWS = 1;
layout(constant_id = 4) const uint FILTER_COLUMNS = 1;
layout(constant_id = 5) const uint LEFT = 0; // the filter's columns before its center

const uint MARGIN = (LEFT + 3) / 4 * 4; // keeps staged quads aligned with the image's
const uint SKIPPED = MARGIN - LEFT;
const uint WINDOW_QUADS = (SKIPPED + FILTER_COLUMNS + 2) / 4 + 1;
const uint TILE_ROWS = GROUP_SIZE / LANES * ROWS;
const uint STAGED_LANES = LANES + WINDOW_QUADS - 1;
const uint STAGED_QUADS = (TILE_ROWS + FILTER_ROWS - 1) * STAGED_LANES;
const uint TAPS = FILTER_ROWS * FILTER_COLUMNS;

layout(push_constant) uniform Push {
    uint in_rows; // of this band of the image
    uint in_columns;
    uint out_rows;
    uint out_columns;
    uint top; // the band's output row y starts at its input row y - top
    uint flip;
};

#define NAME source
#define BINDING 0
#include "common/input.glsl"
#define NAME result
#define BINDING 1
#include "common/output.glsl"
#define NAME tap
#define BINDING 2
#include "common/input.glsl"

shared VALUE4 staged[STAGED_QUADS];
shared VALUE taps[TAPS];

VALUE4 image_quad(uint image, int y, int x) {
    int last = int(in_columns) - 1;
    int near_y = clamp(y, 0, int(in_rows) - 1);
    uint line = (image * in_rows + near_y) * in_columns;
    ivec4 wanted = x + ivec4(0, 1, 2, 3);
    ivec4 near = clamp(wanted, 0, last);
#if ACCESS == WIDE
    VALUE4 quad = VALUE4(source_get4(line + clamp(x, 0, last - 3), 1));
    quad = x < 0 ? quad.xxxx : x > last ? quad.wwww : quad;
#else
    VALUE4 quad = VALUE4(source_get(line + near.x), source_get(line + near.y),
                         source_get(line + near.z), source_get(line + near.w));
#endif
    return CLAMP != 0 ? quad : mix(VALUE4(0), quad, equal(near_y == y ? near : ~wanted, wanted));
}

void stage(uint image, uint row, uint column) {
    const uint rounds = (STAGED_QUADS + GROUP_SIZE - 1) / GROUP_SIZE;
    VALUE4 quads[rounds];
    UNROLLED(k, rounds) {
        uint place = min(k * GROUP_SIZE + gl_LocalInvocationID.x, STAGED_QUADS - 1);
        quads[k] = image_quad(image, int(row + place / STAGED_LANES - top),
                              int(column + place % STAGED_LANES * 4 - MARGIN));
    }
    for (uint i = gl_LocalInvocationID.x; i < TAPS; i += GROUP_SIZE) {
        taps[i] = VALUE(tap_get(flip != 0 ? TAPS - 1 - i : i));
    }
    UNROLLED(k, rounds) {
        uint place = k * GROUP_SIZE + gl_LocalInvocationID.x;
        if (place < STAGED_QUADS) {
            staged[place] = quads[k];
        }
    }
}

// Applies one row of the filter to the staged quads from `first` on, and adds the result to `sum`.
VALUE4 add_taps(VALUE4 sum, uint filter_row, uint first) {
    VALUE window[4 * WINDOW_QUADS];
    UNROLLED(q, WINDOW_QUADS) {
        VALUE4 quad = staged[first + q];
        UNROLLED(k, 4) {
            window[4 * q + k] = quad[k];
        }
    }
    UNROLLED(i, FILTER_COLUMNS) {
        uint at = SKIPPED + i;
        sum = add_product(sum, taps[filter_row * FILTER_COLUMNS + i],
                          VALUE4(window[at], window[at + 1], window[at + 2], window[at + 3]));
    }
    return sum;
}

// Exchanges sums through shared memory so that neighbouring lanes hold neighbouring elements, which
// makes scalar stores coalesce.
void interleave(inout VALUE4 sums[ROWS], uint down, uint lane) {
    barrier();
    UNROLLED(r, ROWS) {
        staged[(down + r) * LANES + lane] = sums[r];
    }
    barrier();
    UNROLLED(r, ROWS) {
        UNROLLED(k, 4) {
            uint at = lane + k * LANES;
            sums[r][k] = staged[(down + r) * LANES + at / 4][at % 4];
        }
    }
}

void main() {
    uint tiles_across = (out_columns + 4 * LANES - 1) / (4 * LANES);
    uint tiles_down = (out_rows + TILE_ROWS - 1) / TILE_ROWS;
    uint column = gl_WorkGroupID.x % tiles_across * 4 * LANES;
    uint row = gl_WorkGroupID.x / tiles_across % tiles_down * TILE_ROWS;
    uint image = gl_WorkGroupID.x / tiles_across / tiles_down;
    stage(image, row, column);
    barrier();

    uint lane = gl_LocalInvocationID.x % LANES;
    uint down = gl_LocalInvocationID.x / LANES * ROWS;
    VALUE4 sums[ROWS];
    UNROLLED(r, ROWS) {
        sums[r] = VALUE4(0);
    }
#if SMALL
    [[unroll]]
#else
    [[dont_unroll]]
#endif
    for (uint j = 0; j < FILTER_ROWS; j++) {
        UNROLLED(r, ROWS) {
            sums[r] = add_taps(sums[r], j, (down + r + j) * STAGED_LANES + lane);
        }
    }
#if ACCESS == NARROW
    interleave(sums, down, lane);
#endif
    UNROLLED(r, ROWS) {
        if (row + down + r < out_rows) {
            uint line = (image * out_rows + row + down + r) * out_columns;
            result_set4_until(line + column + quad_start(lane), quad_step(LANES), line + out_columns,
                              sums[r]);
        }
    }
}
