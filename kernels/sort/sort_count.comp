#version 450
// The first kernel of a radix sort's pass: each group counts the digits in a run of tiles. The codes
// that pad the last tile are counted too, which is harmless because nothing follows them.
#include "common/common.glsl"
#define COUNTS_ACCESS writeonly
#include "sort_radix.glsl"

// Most groups have an invocation for each digit, so unrolling this would only waste registers.
#define EACH_DIGIT(digit) [[dont_unroll]] for (uint digit = THREAD; digit < DIGITS; digit += GROUP_SIZE)

shared uint counts[DIGITS];

#if SCANNED
KEY set_bits = KEY(0);
KEY clear_bits = KEY(0);
shared uint group_seen[2 * KEY_WORDS];

void note_bits(uint first) {
    int remaining = int(count - first);
    EACH_ITEM(i) {
        set_bits |= int(i * GROUP_SIZE) < remaining ? items[i] : KEY(0);
        clear_bits |= ~items[i];
    }
}

void report_bits() {
    if (THREAD == 0) {
        UNROLLED(word, 2 * KEY_WORDS) {
            group_seen[word] = 0;
        }
    }
    barrier();
    UNROLLED(word, KEY_WORDS) {
        atomicOr(group_seen[word], uvec2(set_bits)[word]);
        atomicOr(group_seen[KEY_WORDS + word], uvec2(clear_bits)[word]);
    }
    barrier();
    if (THREAD == 0) {
        UNROLLED(word, 2 * KEY_WORDS) {
            atomicOr(seen[word], group_seen[word]);
        }
    }
}
#endif

void main() {
    count = limited(capacity);
    if (FIRST == 0 && is_uniform(byte)) {
        return;
    }
    EACH_DIGIT(digit) {
        counts[digit] = 0;
    }
    uint first = gl_WorkGroupID.x * run_tiles;
    uint end = min(first + run_tiles, (count + TILE - 1) / TILE);
    for (uint tile = first; tile < end; tile++) {
        load_items(tile * TILE + THREAD, GROUP_SIZE);
        EACH_DIGIT(digit) {
            tile_starts[tile * DIGITS + digit] = counts[digit];
        }
#if FIRST
        note_bits(tile * TILE + THREAD);
#endif
        barrier();
        EACH_ITEM(i) {
            atomicAdd(counts[digit_of(items[i])], 1);
        }
        barrier();
    }
    EACH_DIGIT(digit) {
        run_counts[run_slot(first_run + gl_WorkGroupID.x, digit)] = counts[digit];
    }
#if FIRST
    report_bits();
#endif
}
