#version 450
// The second kernel of a radix sort's pass: each group sorts a tile by one digit in shared memory,
// so that keys with equal digits are stored together. The host defines:
//     LANES             the size of a team
//     WINDOWED          1 if only a window of the output is bound
//     RANK_BY_ATOMICS   1 to rank keys with shared atomics, 0 to rank them with ballots
#include "common/common.glsl"
#define COUNTS_ACCESS readonly
#include "sort_radix.glsl"

// A team is a subgroup, or where there are none, LANES invocations that talk through shared memory.
const uint TEAMS = GROUP_SIZE / LANES;
#define LANE (THREAD % LANES)
#define TEAM (THREAD / LANES)
#if SUBGROUP_SIZE > 1
#define team_barrier() subgroupBarrier()
#elif LANES > 1
#define team_barrier() barrier()
shared uint match_masks[TEAMS * DIGITS]; // a bit for each lane whose key has that digit
#else
#define team_barrier()
#endif

// Each team has a contiguous part of the tile, and a row of this table. At first the row holds the
// team's count of each digit. Later it holds the place in the sorted tile for its next such key.
shared uint places[TEAMS * DIGITS];
shared uint offsets[DIGITS]; // from a key's place in the tile to its place in the output
shared uvec2 team_totals[TEAMS];

#if KEY_WORDS == 2 || VALUE_WORDS == 2
shared uvec2 exchange[TILE];
#define to_exchange uvec2
#else
shared uint exchange[TILE];
#define to_exchange uint
#endif

// ---- Where each digit goes ----

// Each invocation handles this many consecutive digits, or none.
const uint OWN_DIGITS = (DIGITS + GROUP_SIZE - 1) / GROUP_SIZE;
#define EACH_OWN_DIGIT(k, digit) \
    for (uint k = 0, digit = THREAD * OWN_DIGITS; k < OWN_DIGITS && digit < DIGITS; k++, digit++)

#if SCANNED
uvec2 own_offsets[OWN_DIGITS]; // nothing waits for these loads until the tile is counted
// With one digit each, the index is a constant, which keeps the array in registers on Intel's GPUs.
#define own_offset(k) own_offsets[OWN_DIGITS == 1 ? 0 : k]
#define offset_of(k, digit) (own_offset(k).x + own_offset(k).y - window_first)
#define total_of(digit) 0

void load_offsets(uint tile) {
    EACH_OWN_DIGIT(k, digit) {
        own_offset(k) = uvec2(run_counts[run_slot(first_run + tile / run_tiles, digit)],
                              tile_starts[tile * DIGITS + digit]);
    }
}
#else
layout(binding = 5) readonly buffer RunQuads { uvec4 run_quads[]; };
shared uint totals[DIGITS]; // over all tiles
#define offset_of(k, digit) offsets[digit]
#define total_of(digit) totals[digit]

// Adds up every `step`th run from `first` on, for four digits.
void add_up_runs(uint own_run, uint quad, uint first, uint step) {
    const uint batch = UNROLL == 1 ? 8 : 1;
    uvec4 before = uvec4(0);
    uvec4 all = uvec4(0);
    for (uint start = 0; start < runs; start += batch * step) {
        uvec4 counted[batch];
        UNROLLED(i, batch) {
            counted[i] = run_quads[run_slot(min(start + first + i * step, runs - 1), 0) / 4 + quad];
        }
        UNROLLED(i, batch) {
            uint run = start + first + i * step;
            before += counted[i] * uint(run < own_run);
            all += counted[i] * uint(run < runs);
        }
    }
    UNROLLED(k, 4) {
        atomicAdd(offsets[4 * quad + k], before[k]);
        atomicAdd(totals[4 * quad + k], all[k]);
    }
}

// These offsets do not count the keys with smaller digits; turn_counts_into_places() adds those.
void load_offsets(uint tile) {
    EACH_OWN_DIGIT(k, digit) {
        offsets[digit] = tile_starts[tile * DIGITS + digit] - window_first;
        totals[digit] = 0;
    }
    barrier();
    const uint quads = DIGITS / 4;
    const uint slices = (GROUP_SIZE + quads - 1) / quads;
    for (uint at = 0; at < quads; at += GROUP_SIZE) {
        add_up_runs(first_run + tile / run_tiles, at + THREAD % quads, THREAD / quads, slices);
    }
}
#endif

void count_digits() {
    for (uint digit = LANE; digit < DIGITS; digit += LANES) {
        places[TEAM * DIGITS + digit] = 0;
#if LANES > SUBGROUP_SIZE
        match_masks[TEAM * DIGITS + digit] = 0;
#endif
    }
    team_barrier();
    EACH_ITEM(i) {
#if LANES > 1
        atomicAdd(places[TEAM * DIGITS + digit_of(items[i])], 1);
#else
        places[TEAM * DIGITS + digit_of(items[i])]++;
#endif
    }
}

// An exclusive sum of `value` over the group.
uvec2 sum_before(uvec2 value) {
    uvec2 before = uvec2(0);
#if SUBGROUP_SIZE > 1
    before = uvec2(subgroupExclusiveAdd(value.x), SCANNED == 1 ? 0 : subgroupExclusiveAdd(value.y));
#elif LANES > 1
    exchange[2 * THREAD] = to_exchange(value.x);
    exchange[2 * THREAD + 1] = to_exchange(value.y);
    barrier();
    for (uint other = THREAD - LANE; other < THREAD; other++) {
        before += uvec2(uint(exchange[2 * other]), SCANNED == 1 ? 0 : uint(exchange[2 * other + 1]));
    }
#endif
    if (LANE == LANES - 1) {
        team_totals[TEAM] = before + value;
    }
    barrier();
    UNROLLED(other, TEAMS) {
        before += other < TEAM ? team_totals[other] : uvec2(0);
    }
    return before;
}

void turn_counts_into_places() {
    uvec2 own = uvec2(0);
    EACH_OWN_DIGIT(k, digit) {
        UNROLLED(row, TEAMS) {
            own.x += places[row * DIGITS + digit];
        }
        own.y += total_of(digit);
    }
    uvec2 before = sum_before(own);
    uint place = before.x;
    uint lesser = SCANNED == 1 ? 0 : before.y;
    EACH_OWN_DIGIT(k, digit) {
        offsets[digit] = runs == 0 ? 0 : offset_of(k, digit) + lesser - place;
        lesser += total_of(digit);
        UNROLLED(row, TEAMS) {
            uint counted = places[row * DIGITS + digit];
            places[row * DIGITS + digit] = place;
            place += counted;
        }
    }
}

// ---- Where each key goes ----

// Takes the next place for `digit`, in the order of the lanes.
uint take_place_in_order(uint digit) {
    uint slot = TEAM * DIGITS + digit;
#if LANES == 1
    return places[slot]++;
#else
#if SUBGROUP_SIZE == 1
    atomicOr(match_masks[slot], 1u << LANE);
    barrier();
    uint ahead = bitCount(match_masks[slot] & (1u << LANE) - 1);
    bool last = match_masks[slot] >> LANE == 1;
#else
    // The lanes with the same digit are those that vote alike on each of its bits.
    uvec4 peers = uvec4(~0u);
    UNROLLED(bit, 8) {
        bool set = (digit & 1u << bit) != 0;
        peers &= subgroupBallot(set) ^ (set ? 0u : ~0u);
    }
#if SUBGROUP_SIZE == 32
    uint ahead = bitCount(peers.x & gl_SubgroupLtMask.x);
    bool last = (peers.x & gl_SubgroupGtMask.x) == 0;
#else
    uint ahead = subgroupBallotExclusiveBitCount(peers);
    bool last = ahead + 1 == subgroupBallotBitCount(peers);
#endif
#endif
    uint place = places[slot] + ahead;
    team_barrier();
    if (last) {
        places[slot] = place + 1;
#if SUBGROUP_SIZE == 1
        match_masks[slot] = 0;
#endif
    }
    team_barrier();
    return place;
#endif
}

// A tag is what is sorted in shared memory. It is the key's code, if nothing tells equal codes apart.
// With values or other bits, it is the key's digit and its index in the tile, by which the key and
// the value are fetched afterwards.
#define BY_INDEX (VALUE_WORDS > 0 || RANGED)
#if BY_INDEX
#define TAG uint
#define tag_of(code, index) (digit_of(code) << 16 | (index))
#define digit_in(tag) ((tag) >> 16)
#define index_in(tag) ((tag) & 0xffffu)
#else
#define TAG KEY
#define tag_of(code, index) (code)
#define digit_in(tag) digit_of(tag)
#endif

// The index in the tile of this invocation's item `i`, and the place of its tag `i`.
#define INDEX(i) (TEAM * LANES * ITEMS + (i) * LANES + LANE)
#define PLACE(i) ((i) * GROUP_SIZE + THREAD)

TAG tags[ITEMS];

void collect_tags() {
    barrier();
    EACH_ITEM(i) {
        tags[i] = TAG(exchange[PLACE(i)]);
    }
}

#if RANK_BY_ATOMICS
shared uint misplacements;

// Codes need only be in the order of the bytes so far.
bool goes_before(TAG a, TAG b) {
#if BY_INDEX
    return a < b;
#else
    uint word = ~0u >> 24 - byte % 4 * 8;
    KEY so_far = KEY(byte < 4 ? uvec2(word, 0) : uvec2(~0u, word));
    return is_less(a & so_far, b & so_far);
#endif
}

bool is_out_of_order(uint length) {
    bool out_of_order = UNROLL == 0 && length < TILE; // a CPU's plan keeps place_again() in use
    EACH_ITEM(i) {
        uint previous = i == 0 ? max(THREAD, 1) - 1 : PLACE(i) - 1;
        bool falls = goes_before(tags[i], TAG(exchange[previous]));
        out_of_order = out_of_order || falls;
    }
#if !BY_INDEX
    // The codes that pad the last tile must have stayed behind all keys.
    [[dont_unroll]] for (uint place = length + THREAD; place < TILE; place += GROUP_SIZE) {
        out_of_order = out_of_order || KEY(exchange[place]) != LAST_CODE;
    }
#endif
    return out_of_order;
}

// This is rare, so it reads the keys again instead of holding registers.
void place_again(uint start) {
    [[dont_unroll]] for (uint i = 0; i < ITEMS; i++) {
        atomicAdd(places[TEAM * DIGITS + digit_of(load_code(start + INDEX(i)))], ~0u);
    }
    barrier();
    [[dont_unroll]] for (uint i = 0; i < ITEMS; i++) {
        KEY code = load_code(start + INDEX(i));
        exchange[take_place_in_order(digit_of(code))] = to_exchange(tag_of(code, INDEX(i)));
    }
    collect_tags();
}

// Atomics rank keys much faster than ballots do, but the sort is stable only if a subgroup's atomics
// run in the order of its lanes. Chips do that without promising it, so the result is checked, and
// a tile that is out of order is ranked again with ballots.
void place_items(uint start, uint length) {
    if (THREAD == 0) {
        misplacements = 0;
    }
    EACH_ITEM(i) {
        uint place = atomicAdd(places[TEAM * DIGITS + digit_of(items[i])], 1);
        exchange[place] = to_exchange(tag_of(items[i], INDEX(i)));
    }
    collect_tags();
    if (is_out_of_order(length)) {
        atomicAdd(misplacements, 1);
    }
    barrier();
    if (subgroupMax(misplacements) != 0) { // the reduction shows the compiler that this is uniform
        place_again(start);
    }
}
#else
void place_items(uint start, uint length) {
    EACH_ITEM(i) {
        exchange[take_place_in_order(digit_of(items[i]))] = to_exchange(tag_of(items[i], INDEX(i)));
    }
    collect_tags();
}
#endif

// ---- Moving ----

// Whether a key is to be stored. `whole` is constant, so that a full tile needs no comparisons.
bool is_bound(bool whole, uint i, uint length, uint target) {
    return (whole || PLACE(i) < length) && (WINDOWED == 0 || target < window_length);
}

#define STORE_ITEM(whole, array, element)                                                          \
    {                                                                                              \
        uint target = offsets[digit_in(tags[i])] + PLACE(i);                                    \
        if (is_bound(whole, i, length, target)) {                                                  \
            array[target] = element;                                                               \
        }                                                                                          \
    }
#define STORE_SORTED(array, element)                                                               \
    if (UNROLL == 1 && length == TILE) {                                                           \
        EACH_ITEM(i) STORE_ITEM(true, array, element)                                              \
    } else {                                                                                       \
        EACH_ITEM(i) STORE_ITEM(false, array, element)                                             \
    }

#if BY_INDEX
// Puts the keys in shared memory in their original order, and stores them in the order of the tags.
// Then it does the same with any values.
void store_items(uint start, uint length) {
    barrier();
    EACH_ITEM(i) {
        exchange[INDEX(i)] = to_exchange(decode(items[i]));
    }
#if VALUE_WORDS > 0
    PAYLOAD payloads[ITEMS];
    if (length == TILE) {
        EACH_ITEM(i) {
            payloads[i] = values[start + INDEX(i)];
        }
    } else {
        EACH_ITEM(i) {
            payloads[i] = values[min(start + INDEX(i), count - 1)];
        }
    }
#endif
    barrier();
    STORE_SORTED(sorted_keys, KEY(exchange[index_in(tags[i])]))
#if VALUE_WORDS > 0
    barrier();
    EACH_ITEM(i) {
        exchange[INDEX(i)] = to_exchange(payloads[i]);
    }
    barrier();
    STORE_SORTED(sorted_values, PAYLOAD(exchange[index_in(tags[i])]))
#endif
}
#else
void store_items(uint start, uint length) {
    STORE_SORTED(sorted_keys, decode(tags[i]))
}
#endif

void copy_tile(uint tile, uint length) {
    uint first = tile * TILE + THREAD;
    load_items(first, GROUP_SIZE);
    EACH_ITEM(i) {
        uint target = first_run * run_tiles * TILE - window_first + first + i * GROUP_SIZE;
        if (is_bound(false, i, length, target)) {
            sorted_keys[target] = decode(items[i]);
#if VALUE_WORDS > 0
            sorted_values[target] = values[first + i * GROUP_SIZE];
#endif
        }
    }
}

void main() {
    uint tile = gl_WorkGroupID.x;
    count = limited(capacity);
    if (LENGTH_WORDS > 0 && tile * TILE >= count) {
        return;
    }
    uint length = min(count - tile * TILE, TILE);
    if (is_uniform(byte)) {
        // A pair of passes moves the keys from the output to the scratch and back. If both of its
        // bytes are uniform, neither has to copy.
        if (partner == NO_BYTE || !is_uniform(partner)) {
            copy_tile(tile, length);
        }
        return;
    }
    uint start = tile * TILE;
    load_offsets(tile);
    load_items(start + INDEX(0), LANES);
    count_digits();
    barrier();
    turn_counts_into_places();
    barrier();
    place_items(start, length);
    store_items(start, length);
}
