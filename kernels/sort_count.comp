#version 450
// The first kernel of a radix sort's pass: each group counts the digits in a run of tiles. The keys
// that fill up the last tile are counted too, which is harmless because nothing follows them.
#include "common.glsl"
#include "sort.glsl"

// [tile][digit]: how many the run has before this tile.
layout(binding = 1) writeonly buffer TileStarts { uint tile_starts[]; };
// [digit][run]: scanned in this order, they become the place of each run's first such key.
layout(binding = 2) writeonly buffer RunCounts { uint run_counts[]; };

shared uint counts[DIGITS];

void main() {
    EACH_DIGIT(digit) {
        counts[digit] = 0;
    }
    uint first = gl_WorkGroupID.x * run_tiles;
    uint end = min(first + run_tiles, (count - 1) / TILE + 1);
    for (uint tile = first; tile < end; tile++) {
        load_items(tile * TILE + THREAD, GROUP_SIZE);
        EACH_DIGIT(digit) {
            tile_starts[tile * DIGITS + digit] = counts[digit];
        }
        barrier();
        EACH_ITEM(i) {
            atomicAdd(counts[digit_of(items[i])], 1);
        }
        barrier();
    }
    EACH_DIGIT(digit) {
        run_counts[digit * runs + first_run + gl_WorkGroupID.x] = counts[digit];
    }
}
