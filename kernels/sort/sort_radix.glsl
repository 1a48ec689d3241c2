// What the two kernels of a radix sort's pass share. The host defines SCANNED if it scans the runs'
// counts between them. If not, the runs are so few that each group adds them up for itself.
layout(constant_id = 1) const uint ITEMS = 16; // keys for each invocation in a tile

layout(push_constant) uniform Push {
    uvec2 flip;
    uint first_bit;
    uint bit_count;
    uint capacity;     // of keys in this piece
    uint byte;         // of the code: this pass's digit
    uint run_tiles;    // tiles in a run
    uint first_run;    // of this piece
    uint runs;         // in all pieces; 0 if there is one tile, and nothing was counted
    uint window_first; // the part of the output that is bound
    uint window_length;
    uint partner;      // the byte whose pass undoes this one's move between buffers, or NO_BYTE
    TRAILER
};

#include "sort_keys.glsl"

const uint DIGITS = 256;
const uint NO_BYTE = 8;
const uint TILE = ITEMS * GROUP_SIZE;

// For each tile and digit, the number of keys with that digit in the earlier tiles of its run.
layout(binding = 4) COUNTS_ACCESS buffer TileStarts { uint tile_starts[]; };
// For each run and digit, the number of such keys; after the scan, the output index of the first.
layout(binding = 5) COUNTS_ACCESS buffer RunCounts { uint run_counts[]; };

uint run_slot(uint run, uint digit) {
    return SCANNED == 1 ? digit * runs + run : run * DIGITS + digit;
}

// CPU schedules have tiles too long to unroll.
#if UNROLL
#define EACH_ITEM(i) UNROLLED(i, ITEMS)
#else
#define EACH_ITEM(i) [[dont_unroll]] for (uint i = 0; i < ITEMS; i++)
#endif

uint byte_of(KEY code, uint which) {
#if KEY_WORDS == 1
    return code >> 8 * which & DIGITS - 1;
#else
    return (which < 4 ? code.x : code.y) >> which % 4 * 8 & DIGITS - 1;
#endif
}

#define digit_of(code) byte_of(significant(code), byte)

// The first pass records the bits that are set in some code, and then those that are clear in some.
// A byte that has no bit in both is the same in all keys, and needs no sorting.
#if SCANNED
layout(binding = 6) buffer Seen { uint seen[]; };

bool is_uniform(uint which) {
    uint digit_mask = byte_of(significant(LAST_CODE), which);
    return (seen[which / 4] & seen[KEY_WORDS + which / 4] & digit_mask << which % 4 * 8) == 0;
}
#else
#define is_uniform(which) false
#endif

KEY load_code(uint index) {
    KEY code = encode(keys[min(index, count - 1)]);
    return index < count ? code : LAST_CODE;
}

KEY items[ITEMS];

// Loads the codes of the keys at `first` and at steps of `step` after it.
void load_items(uint first, uint step) {
    if (first + (ITEMS - 1) * step < count) {
        EACH_ITEM(i) {
            items[i] = encode(keys[first + i * step]);
        }
    } else {
        EACH_ITEM(i) {
            items[i] = load_code(first + i * step);
        }
    }
}
