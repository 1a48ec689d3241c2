#version 450
// The second kernel of a radix sort's pass: each group sorts a tile by one digit in shared memory,
// so that keys with equal digits leave as a block. The host defines VALUE_WORDS (0 to 2); STABLE,
// unless the order of equal digits is free; and WINDOWED if not all of the output is bound.
#include "common.glsl"
#include "sort.glsl"

layout(binding = 1) readonly buffer TileStarts { uint tile_starts[]; };
layout(binding = 2) readonly buffer RunStarts { uint run_starts[]; };
layout(binding = 3) writeonly buffer SortedKeys { KEY sorted_keys[]; };

#if VALUE_WORDS == 2
#define PAYLOAD uvec2
#else
#define PAYLOAD uint
#endif
#if VALUE_WORDS > 0
layout(binding = 4) readonly buffer Values { PAYLOAD values[]; };
layout(binding = 5) writeonly buffer SortedValues { PAYLOAD sorted_values[]; };
#endif

const uint SUBGROUPS = GROUP_SIZE / SUBGROUP_SIZE;
#define LANE (THREAD % SUBGROUP_SIZE)
#define SUBGROUP (THREAD / SUBGROUP_SIZE)

// Each subgroup has a run of the tile, and a row here: first its count of each digit, then the place
// in the tile for its next key with that digit.
shared uint places[SUBGROUPS * DIGITS];
shared uint offsets[DIGITS]; // from a key's place in the tile to its place in the output
shared uint subgroup_totals[SUBGROUPS];

#if KEY_WORDS == 2 || VALUE_WORDS == 2
shared uvec2 exchange[TILE];
#define to_exchange uvec2
#else
shared uint exchange[TILE];
#define to_exchange uint
#endif

// The sum of `value` over earlier invocations of the group.
uint sum_before(uint value) {
    uint before = 0;
#if SUBGROUP_SIZE > 1
    before = subgroupExclusiveAdd(value);
#endif
    if (LANE == SUBGROUP_SIZE - 1) {
        subgroup_totals[SUBGROUP] = before + value;
    }
    barrier();
    UNROLLED(other, SUBGROUPS) {
        before += other < SUBGROUP ? subgroup_totals[other] : 0;
    }
    return before;
}

// Each invocation sees to this many consecutive digits, or none.
const uint OWN_DIGITS = (DIGITS + GROUP_SIZE - 1) / GROUP_SIZE;
#define EACH_OWN_DIGIT(k, digit) \
    for (uint k = 0, digit = THREAD * OWN_DIGITS; k < OWN_DIGITS && digit < DIGITS; k++, digit++)

void turn_counts_into_places() {
    uint total = 0;
    EACH_OWN_DIGIT(k, digit) {
        UNROLLED(row, SUBGROUPS) {
            total += places[row * DIGITS + digit];
        }
    }
    uint place = sum_before(total);
    EACH_OWN_DIGIT(k, digit) {
        offsets[digit] = runs == 0 ? 0 : offsets[digit] - place;
        UNROLLED(row, SUBGROUPS) {
            uint counted = places[row * DIGITS + digit];
            places[row * DIGITS + digit] = place;
            place += counted;
        }
    }
}

// Takes the next place for `digit`, in the order of the lanes.
uint take_place_in_order(uint digit) {
    uint slot = SUBGROUP * DIGITS + digit;
#if SUBGROUP_SIZE == 1
    return places[slot]++;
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
    uint place = places[slot] + ahead;
    subgroupBarrier();
    if (last) {
        places[slot] = place + 1;
    }
    subgroupBarrier();
    return place;
#endif
}

bool is_bound(uint place_in_tile, uint length, uint target) {
    return place_in_tile < length && (WINDOWED == 0 || target < window_length);
}

void main() {
    uint tile = gl_WorkGroupID.x;
    uint length = min(count - tile * TILE, TILE);
    uint first = tile * TILE + SUBGROUP * SUBGROUP_SIZE * ITEMS + LANE;
    load_items(first, SUBGROUP_SIZE);
    EACH_OWN_DIGIT(k, digit) {
        if (runs != 0) {
            offsets[digit] = run_starts[digit * runs + first_run + tile / run_tiles] +
                             tile_starts[tile * DIGITS + digit] - window_first;
        }
    }
    for (uint digit = LANE; digit < DIGITS; digit += SUBGROUP_SIZE) {
        places[SUBGROUP * DIGITS + digit] = 0;
    }
#if SUBGROUP_SIZE > 1
    subgroupBarrier();
    EACH_ITEM(i) {
        atomicAdd(places[SUBGROUP * DIGITS + digit_of(items[i])], 1);
    }
#else
    EACH_ITEM(i) {
        places[SUBGROUP * DIGITS + digit_of(items[i])]++;
    }
#endif
    barrier();
    turn_counts_into_places();
    barrier();

    // Stand-ins for missing keys must end up last, and every window must see the same order.
    uint item_places[ITEMS];
    if (STABLE == 1 || WINDOWED == 1 || SUBGROUP_SIZE == 1 || length < TILE) {
        EACH_ITEM(i) {
            item_places[i] = take_place_in_order(digit_of(items[i]));
            exchange[item_places[i]] = to_exchange(items[i]);
        }
    } else {
        EACH_ITEM(i) {
            uint place = atomicAdd(places[SUBGROUP * DIGITS + digit_of(items[i])], 1);
            exchange[place] = to_exchange(items[i]);
        }
    }
#if VALUE_WORDS > 0
    PAYLOAD payloads[ITEMS];
    EACH_ITEM(i) {
        payloads[i] = values[min(first + i * SUBGROUP_SIZE, count - 1)];
    }
#endif
    barrier();

    uint targets[ITEMS];
    EACH_ITEM(i) {
        uint place = i * GROUP_SIZE + THREAD;
        KEY key = KEY(exchange[place]);
        targets[i] = offsets[digit_of(key)] + place;
        if (is_bound(place, length, targets[i])) {
            sorted_keys[targets[i]] = key;
        }
    }
#if VALUE_WORDS > 0
    barrier();
    EACH_ITEM(i) {
        exchange[item_places[i]] = to_exchange(payloads[i]);
    }
    barrier();
    EACH_ITEM(i) {
        uint place = i * GROUP_SIZE + THREAD;
        if (is_bound(place, length, targets[i])) {
            sorted_values[targets[i]] = PAYLOAD(exchange[place]);
        }
    }
#endif
}
