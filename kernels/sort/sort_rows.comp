#version 450
// A bitonic sort of short runs in shared memory, which can keep just the first entries of each. An
// entry is a key's code and its column, so no two are equal and the sort is stable. A group's tile
// holds whole runs. A row is cut into one or more runs, and the last is padded.
#include "common/common.glsl"

layout(push_constant) uniform Push {
    uvec2 flip;
    uint first_bit;
    uint bit_count;
    uint runs;        // in all rows
    uint row_runs;
    uint row_length;
    uint run_bits;    // a run has 2^run_bits entries
    uint kept_bits;   // the first 2^kept_bits of each are found
    uint stored;      // and this many of those are stored
    uint is_last;     // if not, padding is stored too, with the position PADDING
    TRAILER
};
#include "common/length.glsl"
#include "sort_codes.glsl"

#define NAME keys
#define BINDING 0
#include "common/input.glsl"

#if TYPE_1 != ABSENT
#define NAME sorted_keys
#define BINDING 1
#include "common/output.glsl"
#endif

// Where each key was in the user's row, if an earlier pass has moved it.
#if TYPE_2 != ABSENT
layout(binding = 2) readonly buffer Positions { uint positions[]; };
#endif

#if TYPE_3 != ABSENT
#define NAME sorted_positions
#define BINDING 3
#include "common/output.glsl"
#endif

const uint ITEMS = 8; // which an invocation takes through three stages at a time
const uint TILE = ITEMS * GROUP_SIZE;
const uint PADDING = 1u << 31; // set in the column of an entry that is no key
#define ID gl_LocalInvocationID.x

// ---- Entries ----

// An entry has its column in x, and then its code. This order spreads every step's accesses over
// the banks.
#define slot_of(i) ((i) ^ (i) >> 3 & 15)

#if KEY_WORDS == 1
#define ENTRY uvec2
#define key_at(i) uint(keys_get(i))
#define code_in(entry) (entry).y
#define bits_of(key) (key)
#define precedes(a, b) (packUint2x32(a) < packUint2x32(b))
shared uvec2 entries[TILE];
#define entry_at(slot) entries[slot]
#define set_entry(slot, entry) entries[slot] = entry
#else
#define ENTRY uvec3
#define key_at(i) unpackUint2x32(keys_get(i))
#define code_in(entry) (entry).yz
#define bits_of(key) packUint2x32(key)
shared uint columns[TILE];
shared uvec2 codes[TILE];
#define entry_at(slot) uvec3(columns[slot], codes[slot])

bool precedes(ENTRY a, ENTRY b) {
    bool by_high = a.z < b.z, tied = a.z == b.z, by_rest = packUint2x32(a.xy) < packUint2x32(b.xy);
    bool by_tie = tied && by_rest;
    return by_high || by_tie;
}

void set_entry(uint slot, ENTRY entry) {
    columns[slot] = entry.x;
    codes[slot] = entry.yz;
}
#endif

ENTRY items[ITEMS];

// ---- The network ----

void compare_items(uint distance, bvec2 falling, uint half_size) {
    UNROLLED(k, ITEMS) {
        if ((k & distance) == 0) {
            ENTRY a = items[k], b = items[k + distance];
            bool swaps = precedes(b, a) != ((k & half_size) == 0 ? falling.x : falling.y);
            items[k] = swaps ? b : a;
            items[k + distance] = swaps ? a : b;
        }
    }
}

// Takes the entries whose indices differ in the three bits from `low` on through the stages of the
// lowest `stages` of those bits. Entries are to fall if their index has the bit `falling_bit`.
void run_stages(uint low, uint stages, uint falling_bit, bool from_scratch) {
    uint first = ID >> low << low + 3 | ID & (1u << low) - 1;
    UNROLLED(k, ITEMS) {
        items[k] = entry_at(slot_of(first) ^ slot_of(k << low));
    }
    if (from_scratch) {
        compare_items(1, bvec2(false, true), 2);
        compare_items(2, bvec2(false, true), 4);
        compare_items(1, bvec2(false, true), 4);
    }
    UNROLLED(stage, 3) {
        if (3 - stage <= stages) {
            compare_items(4u >> stage, bvec2((first & falling_bit) != 0), 0);
        }
    }
    UNROLLED(k, ITEMS) {
        set_entry(slot_of(first) ^ slot_of(k << low), items[k]);
    }
}

// Sorts each bitonic sequence of 2^bits among the first `live` entries. They rise and fall in turn,
// unless each is a whole run.
void merge(uint bits, uint live, bool is_whole) {
    [[dont_unroll]] for (int top = int(bits); top > 0; top -= 3) {
        if (ID < live / ITEMS) {
            run_stages(max(top - 3, 0), min(top, 3), is_whole ? 0 : 1u << bits, false);
        }
        barrier();
    }
}

// Of a rising and a falling sequence, the lesser entry of each pair belongs to the first half. Those
// form a bitonic sequence, and are packed at the tile's start.
void keep_first_halves(uint live) {
    UNROLLED(k, ITEMS / 2) {
        uint i = k * GROUP_SIZE + ID, from = i + (i >> kept_bits << kept_bits);
        if (i < live) {
            ENTRY a = entry_at(slot_of(from)), b = entry_at(slot_of(from + (1u << kept_bits)));
            items[k] = precedes(b, a) ? b : a;
        }
    }
    barrier();
    UNROLLED(k, ITEMS / 2) {
        uint i = k * GROUP_SIZE + ID;
        if (i < live) {
            set_entry(slot_of(i), items[k]);
        }
    }
    barrier();
}

// ---- Moving ----

uint row_of(uint run) {
    return row_runs == 1 ? run : run / row_runs;
}

void load_tile(uint first_run) {
    UNROLLED(k, ITEMS) {
        uint i = k * GROUP_SIZE + ID;
        uint run = min(first_run + (i >> run_bits), runs - 1), row = row_of(run);
        uint column = run - row * row_runs << run_bits | i & (1u << run_bits) - 1;
        uint from = row * row_length + min(column, row_length - 1);
        bool is_key = column < limited(row_length);
#if TYPE_2 != ABSENT
        bool was_key = positions[from] != PADDING;
        is_key = is_key && was_key;
#endif
        KEY code = significant(encode(key_at(from)));
        items[k] = is_key ? ENTRY(column, code) : ENTRY(column | PADDING, LAST_CODE);
    }
    UNROLLED(k, ITEMS) {
        set_entry(slot_of(k * GROUP_SIZE + ID), items[k]);
    }
    barrier();
}

void store_entry(ENTRY entry, uint run, uint to) {
    bool is_key = entry.x < PADDING;
    uint from = row_of(run) * row_length + (is_key ? entry.x : 0);
    if (is_key || is_last == 0) {
#if TYPE_1 != ABSENT
        sorted_keys_set(to, bits_of(RANGED == 1 ? key_at(from) : decode(code_in(entry))));
#endif
#if TYPE_3 != ABSENT && TYPE_2 != ABSENT
        sorted_positions_set(to, is_key ? positions[from] : PADDING);
#elif TYPE_3 != ABSENT
        sorted_positions_set(to, is_key ? entry.x : PADDING);
#endif
    }
}

void main() {
    uint first_run = gl_WorkGroupID.x * (TILE >> run_bits);
    load_tile(first_run);
    run_stages(0, 3, run_bits == 3 ? 0 : ITEMS, true);
    barrier();
    // The sequences grow to the size that is kept. From then on, each merge drops half the entries.
    uint live = TILE;
    [[dont_unroll]] for (uint bits = 4; bits <= run_bits; bits++) {
        if (bits > kept_bits) {
            live /= 2;
            keep_first_halves(live);
        }
        merge(min(bits, kept_bits), live, bits == run_bits);
    }
    [[dont_unroll]] for (uint i = ID; i < live; i += GROUP_SIZE) {
        uint run = first_run + (i >> kept_bits), rank = i & (1u << kept_bits) - 1;
        if (run < runs && rank < stored) {
            store_entry(entry_at(slot_of(i)), run, run * stored + rank);
        }
    }
}
