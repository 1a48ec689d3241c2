#version 450
// Adds the elements from `lowest` to `highest` to their bins. With SHIFTS the bins are integer ranges
// whose width is a power of two. Otherwise arithmetic estimates the bin, and for an element so near
// an edge that rounding could matter, a table of the exact edges settles it. PACKED is 1 if the
// counters in shared memory have 16 bits.
#include "common/common.glsl"

layout(constant_id = 1) const uint QUADS = 4;
layout(constant_id = 2) const uint LOCAL_BINS = 1; // above 1: a window of the bins, in shared memory
layout(constant_id = 3) const uint WINDOWS = 1;    // each tile is read by one group for each window

#define FIRST_BIN (gl_WorkGroupID.x % WINDOWS * LOCAL_BINS)

layout(push_constant) uniform Push {
    uvec2 lowest_words, highest_words;
    uint capacity;
    uint bin_count;
    uint shift;
    float scale, bias; // the estimate is (x - lowest) * scale + bias
    float max_error;   // and is off by less than this
    TRAILER
};
#include "common/length.glsl"

#define NAME source
#define BINDING 0
#include "common/input.glsl"
layout(binding = 1) buffer Bins { uint bins[]; };
#if !SHIFTS
layout(binding = 2) readonly buffer Edges { VALUE edges[]; }; // the least value in or past each bin
#endif

// With PACKED, a word has two counters. When one reaches SPILL, that amount is moved to the bin in
// global memory. A tile has too few elements to overflow the counter in the meantime.
const uint PER_WORD = PACKED + 1;
const uint SPILL = 0x8000;
shared uint local_bins[LOCAL_BINS / PER_WORD];

void add_locally(uint bin) {
#if PACKED
    uint shift = bin % 2 * 16;
    if ((atomicAdd(local_bins[bin / 2], 1u << shift) >> shift & 0xffffu) == SPILL - 1) {
        atomicAdd(local_bins[bin / 2], -SPILL << shift);
        atomicAdd(bins[FIRST_BIN + bin], SPILL);
    }
#else
    atomicAdd(local_bins[bin], 1);
#endif
}

uint local_count(uint bin) {
    return PACKED == 1 ? local_bins[bin / 2] >> bin % 2 * 16 & 0xffffu : local_bins[bin];
}

#if VALUE_TYPE == I32
#define distance_up(x, from) uint((x) - (from))
#elif VALUE_TYPE == I64
#define distance_up(x, from) uint64_t((x) - (from))
#else
#define distance_up(x, from) ((x) - (from))
#endif

uint bin_of(VALUE x) {
#if SHIFTS
    return uint(distance_up(x, from_words(lowest_words)) >> shift);
#else
    float estimate = float(distance_up(x, from_words(lowest_words))) * scale + bias;
    // Written so that an estimate of NaN or infinity searches the whole table.
    float top = float(bin_count - 1);
    bool usable = estimate < 4e9;
    uint low = usable ? uint(clamp(estimate - max_error, 0.0, top)) : 0;
    uint high = usable && estimate + max_error < top ? uint(estimate + max_error) : bin_count - 1;
    low = min(low, high);
    if (WINDOWS > 1) { // a bin in another group's window need not be found exactly
        bool below = high < FIRST_BIN;
        bool above = low >= FIRST_BIN + LOCAL_BINS;
        high = below || above ? low : high;
    }
    while (low < high) {
        uint middle = high - (high - low) / 2;
        bool reached = x >= edges[middle];
        low = reached ? middle : low;
        high = reached ? high : middle - 1;
    }
    return low;
#endif
}

void tally(VALUE x) {
    if (x >= from_words(lowest_words) && x <= from_words(highest_words)) {
        if (LOCAL_BINS > 1) {
            uint bin = bin_of(x) - FIRST_BIN;
            if (WINDOWS == 1 || bin < LOCAL_BINS) {
                add_locally(bin);
            }
        } else {
            atomicAdd(bins[bin_of(x)], 1);
        }
    }
}

void main() {
    const uint tile = 4 * QUADS * GROUP_SIZE;
    for (uint i = THREAD; i < LOCAL_BINS / PER_WORD; i += GROUP_SIZE) {
        local_bins[i] = 0;
    }
    barrier();
    uint count = limited(capacity);
    uint step = quad_step(GROUP_SIZE);
    uint stride = gl_NumWorkGroups.x / WINDOWS * tile;
    for (uint start = gl_WorkGroupID.x / WINDOWS * tile; start < count; start += stride) {
        VALUE4 quads[QUADS];
        uint first = start + quad_start(THREAD);
        UNROLLED(q, QUADS) {
            quads[q] = VALUE4(source_get4_until(first + 4 * GROUP_SIZE * q, step, count, 0));
        }
        UNROLLED(q, QUADS) {
            UNROLLED(k, 4) {
                if (first + 4 * GROUP_SIZE * q + k * step < count) {
                    tally(quads[q][k]);
                }
            }
        }
#if PACKED
        barrier();
#endif
    }
    barrier();
    uint own_bins = LOCAL_BINS > 1 ? min(bin_count - FIRST_BIN, LOCAL_BINS) : 0;
    for (uint i = THREAD; i < own_bins; i += GROUP_SIZE) {
        if (local_count(i) != 0) {
            atomicAdd(bins[FIRST_BIN + i], local_count(i));
        }
    }
}
