#version 450
// The second kernel of a radix sort's pass: each group sorts a tile by one digit in shared memory,
// so that keys with equal digits leave as a block. The host defines LANES, WINDOWED if not all of the
// output is bound, and HASTY to place keys by atomics.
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
shared uint claims[TEAMS * DIGITS]; // a bit for each lane that has the digit at hand
#else
#define team_barrier()
#endif

// Each team has a run of the tile, and a row here: first its count of each digit, then the place in
// the tile for its next key with that digit.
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

// Each invocation sees to this many consecutive digits, or none.
const uint OWN_DIGITS = (DIGITS + GROUP_SIZE - 1) / GROUP_SIZE;
#define EACH_OWN_DIGIT(k, digit) \
    for (uint k = 0, digit = THREAD * OWN_DIGITS; k < OWN_DIGITS && digit < DIGITS; k++, digit++)

#if SCANNED
uvec2 own_offsets[OWN_DIGITS]; // nothing waits for these loads until the tile is counted
#define offset_of(k, digit) (own_offsets[k].x + own_offsets[k].y - window_first)
#define total_of(digit) 0

void load_offsets(uint tile) {
    EACH_OWN_DIGIT(k, digit) {
        own_offsets[k] = uvec2(run_counts[run_slot(first_run + tile / run_tiles, digit)],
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

// These still lack the keys with lesser digits.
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
        claims[TEAM * DIGITS + digit] = 0;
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

// The sum of `value` over earlier invocations of the group.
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
    atomicOr(claims[slot], 1u << LANE);
    barrier();
    uint ahead = bitCount(claims[slot] & (1u << LANE) - 1);
    bool last = claims[slot] >> LANE == 1;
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
        claims[slot] = 0;
#endif
    }
    team_barrier();
    return place;
#endif
}

// What is sorted in shared memory: the code, or with values, its digit and its index in the tile.
#if VALUE_WORDS > 0
#define TICKET uint
#define ticket_of(code, index) (digit_of(code) << 16 | (index))
#define digit_in(ticket) ((ticket) >> 16)
#define index_in(ticket) ((ticket) & 0xffffu)
#else
#define TICKET KEY
#define ticket_of(code, index) (code)
#define digit_in(ticket) digit_of(ticket)
#endif

// The index in the tile of this invocation's item `i`, and the place of its ticket `i`.
#define INDEX(i) (TEAM * LANES * ITEMS + (i) * LANES + LANE)
#define PLACE(i) ((i) * GROUP_SIZE + THREAD)

TICKET tickets[ITEMS];

void collect_tickets() {
    barrier();
    EACH_ITEM(i) {
        tickets[i] = TICKET(exchange[PLACE(i)]);
    }
}

#if HASTY
shared uint misplacements;

// Keys with no values need only be in the order of the bytes so far.
bool goes_before(TICKET a, TICKET b) {
#if VALUE_WORDS > 0
    return a < b;
#else
    uint word = ~0u >> 24 - byte % 4 * 8;
    KEY so_far = KEY(byte < 4 ? uvec2(word, 0) : uvec2(~0u, word));
    return is_less(a & so_far, b & so_far);
#endif
}

bool sees_disorder(uint length) {
    bool disorder = UNROLL == 0 && length < TILE; // a CPU's plan keeps place_again() in use
    EACH_ITEM(i) {
        uint previous = i == 0 ? max(THREAD, 1) - 1 : PLACE(i) - 1;
        bool falls = goes_before(tickets[i], TICKET(exchange[previous]));
        disorder = disorder || falls;
    }
#if VALUE_WORDS == 0
    // The codes that fill up the last tile must have stayed behind all keys.
    [[dont_unroll]] for (uint place = length + THREAD; place < TILE; place += GROUP_SIZE) {
        disorder = disorder || KEY(exchange[place]) != LAST_CODE;
    }
#endif
    return disorder;
}

// This is rare, so it reads the keys again instead of holding registers.
void place_again(uint start) {
    [[dont_unroll]] for (uint i = 0; i < ITEMS; i++) {
        atomicAdd(places[TEAM * DIGITS + digit_of(load_code(start + INDEX(i)))], ~0u);
    }
    barrier();
    [[dont_unroll]] for (uint i = 0; i < ITEMS; i++) {
        KEY code = load_code(start + INDEX(i));
        exchange[take_place_in_order(digit_of(code))] = to_exchange(ticket_of(code, INDEX(i)));
    }
    collect_tickets();
}

// Chips serve the atomics of a subgroup in the order of its lanes, at a fraction of the votes' cost.
// None promises to, so the outcome is checked.
void place_items(uint start, uint length) {
    if (THREAD == 0) {
        misplacements = 0;
    }
    EACH_ITEM(i) {
        uint place = atomicAdd(places[TEAM * DIGITS + digit_of(items[i])], 1);
        exchange[place] = to_exchange(ticket_of(items[i], INDEX(i)));
    }
    collect_tickets();
    if (sees_disorder(length)) {
        atomicAdd(misplacements, 1);
    }
    barrier();
    if (subgroupMax(misplacements) != 0) { // the reduction tells that this is uniform
        place_again(start);
    }
}
#else
void place_items(uint start, uint length) {
    EACH_ITEM(i) {
        exchange[take_place_in_order(digit_of(items[i]))] = to_exchange(ticket_of(items[i], INDEX(i)));
    }
    collect_tickets();
}
#endif

// ---- Moving ----

// `whole` spares the usual tile its comparisons, and the branches that come with them.
bool is_bound(bool whole, uint i, uint length, uint target) {
    return (whole || PLACE(i) < length) && (WINDOWED == 0 || target < window_length);
}

#define STORE_ITEM(whole, array, element)                                                          \
    {                                                                                              \
        uint target = offsets[digit_in(tickets[i])] + PLACE(i);                                    \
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

#if VALUE_WORDS > 0
// The keys and then the values are laid out in their old order, for the tickets to fetch.
void store_items(uint start, uint length) {
    barrier();
    EACH_ITEM(i) {
        exchange[INDEX(i)] = to_exchange(decode(items[i]));
    }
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
    barrier();
    STORE_SORTED(sorted_keys, KEY(exchange[index_in(tickets[i])]))
    barrier();
    EACH_ITEM(i) {
        exchange[INDEX(i)] = to_exchange(payloads[i]);
    }
    barrier();
    STORE_SORTED(sorted_values, PAYLOAD(exchange[index_in(tickets[i])]))
}
#else
void store_items(uint start, uint length) {
    STORE_SORTED(sorted_keys, decode(tickets[i]))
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
    uint length = min(count - tile * TILE, TILE);
    if (is_uniform(byte)) {
        // Past the first two, a pair of passes goes from the output to the scratch and back.
        if (byte < 2 || !is_uniform(byte ^ 1)) {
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
