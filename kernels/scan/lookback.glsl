// A single-pass scan with decoupled look-back, after Merrill and Garland. Each group reduces a tile
// and publishes its total. It then reads the states of earlier tiles, back to the nearest one that
// has published an inclusive prefix, and so learns its own prefix. This version differs in two ways.
//
// It needs no guarantee of forward progress. If an earlier tile publishes nothing in time, the
// waiting group "helps": it computes that tile's prefix itself, and then returns to its own tile.
//
// It is deterministic. Whichever inclusive prefix a group finds, it adds the later tiles' totals to
// it one at a time, from left to right. So float sums have the same bits whatever the timing.
//
// Declare these, then include this:
//     VALUE combine(VALUE a, VALUE b), and the expression IDENTITY
//     uint count       of elements
//     VALUE4 load_quad(uint q, uint first, bool inside)   a lane's quad `q`; IDENTITY past the end
//     CARRY_IN         whether the first state holds a prefix from an earlier dispatch
//     STATE_BINDING    holds that state, and then a zeroed one for each tile; the next binding
//                      holds the ticket counter, a zeroed word
//     EXCLUSIVE, COMMUTATIVE   0 or 1
//     IN_PLACE         1 if groups overwrite their tiles afterwards
layout(constant_id = 2) const uint WINDOW = 64;  // states read at once; at most GROUP_SIZE
layout(constant_id = 3) const uint MAX_POLLS = 1; // reads of a state before helping its tile
// A CPU driver gives each of its threads a long range of group ids, so the first group of a range
// would have to help all earlier ranges. With TICKETS, groups take their tiles from an atomic
// counter instead, in the order in which they start.
layout(constant_id = 4) const bool TICKETS = false;

const uint SUBGROUPS = GROUP_SIZE / SUBGROUP_SIZE;
const uint TILE = 4 * QUADS * GROUP_SIZE;

// ---- States ----

// Each word of a state holds a copy of the status in its high half, and 16 bits of the value in its
// low half. A state is valid when all its words have the same status, so it needs no fence and no
// wide atomic.
const uint EMPTY = 0, TOTAL = 1, INCLUSIVE = 2;

#if VALUE_TYPE == F64 || VALUE_TYPE == I64 || VALUE_TYPE == U64
#define STATE uvec4
STATE halves_of(VALUE value) {
#if VALUE_TYPE == F64
    uvec2 words = unpackDouble2x32(value);
#else
    uvec2 words = unpackUint2x32(uint64_t(value));
#endif
    return words.xxyy >> uvec4(0, 16, 0, 16) & 0xffffu;
}
VALUE value_of(STATE state) {
    return from_words(state.xz & 0xffffu | state.yw << 16);
}
#else
#define STATE uvec2
STATE halves_of(VALUE value) {
#if VALUE_TYPE == F32
    return uvec2(floatBitsToUint(value)) >> uvec2(0, 16) & 0xffffu;
#else
    return uvec2(value) >> uvec2(0, 16) & 0xffffu;
#endif
}
VALUE value_of(STATE state) {
    return from_words(uvec2(state.x & 0xffffu | state.y << 16));
}
#endif

layout(binding = STATE_BINDING) coherent volatile buffer States { STATE states[]; };

uint status_of(STATE state) {
    return state >> 16 == STATE(state.x >> 16) ? state.x >> 16 : EMPTY;
}

void publish(uint tile, uint status, VALUE value) {
    states[tile + 1] = halves_of(value) | status << 16;
}

// ---- Within a tile ----

// Each subgroup has a contiguous part of the tile, its run. In each step, every lane takes one quad.
uint quad_first(uint tile, uint q) {
    uint lane = THREAD % SUBGROUP_SIZE;
    return tile * TILE + 4 * ((THREAD - lane) * QUADS + lane) + 4 * SUBGROUP_SIZE * q;
}

bool is_whole(uint tile) {
    return tile < count / TILE;
}

VALUE4 quads[QUADS];

void load_tile(uint tile) {
    if (is_whole(tile)) {
        UNROLLED(q, QUADS) {
            quads[q] = load_quad(q, quad_first(tile, q), true);
        }
    } else {
        UNROLLED(q, QUADS) {
            quads[q] = load_quad(q, quad_first(tile, q), false);
        }
    }
}

// The first lane gets all lanes' values, combined in order.
VALUE combine_lanes(VALUE value) {
#if SUBGROUP_SIZE > 1
    [[unroll]] for (uint distance = 1; distance < SUBGROUP_SIZE; distance *= 2) {
        value = combine(value, subgroupShuffleXor(value, distance));
    }
#endif
    return value;
}

// Returns the total of the subgroup's run, in its first lane. Later tiles wait for this total, so it
// is computed before the scan itself.
VALUE run_total() {
    VALUE total = IDENTITY;
    UNROLLED(q, QUADS) {
        VALUE quad = combine(combine(quads[q].x, quads[q].y), combine(quads[q].z, quads[q].w));
        total = combine(total, COMMUTATIVE == 1 ? quad : combine_lanes(quad));
    }
    return COMMUTATIVE == 1 ? combine_lanes(total) : total;
}

#define SCAN_LANES SUBGROUP_SIZE
#include "scan_quad.glsl"

// ---- Between tiles ----

const uint NOWHERE = 0xffffffffu;

shared VALUE window[WINDOW]; // by distance: 0 is the previous tile
shared uint nearest_stop;    // the least result of look_back()
shared VALUE tile_prefix;
shared VALUE tile_end; // the prefix that includes the tile

// One invocation scans the totals of up to 32 runs. If there are more, bands of 16 runs are first
// scanned in parallel, and then the bands' totals.
const uint BAND = SUBGROUPS > 32 ? 16 : 1;
const uint BANDS = SUBGROUPS / BAND;
shared VALUE run_prefixes[BAND > 1 ? BANDS * (BAND + 1) : 1]; // padded against bank conflicts
shared VALUE band_prefixes[BANDS];

#define RUN (THREAD / SUBGROUP_SIZE)

// Turns `count` totals into prefixes, and leaves the total of all in `total`.
#define SCAN_TOTALS(totals, first, count, total)                                                   \
    UNROLLED(i, count) {                                                                           \
        VALUE next = totals[(first) + i];                                                          \
        totals[(first) + i] = total;                                                               \
        total = combine(total, next);                                                              \
    }

// Leaves the total of each band in `band_prefixes`, for after the next barrier.
void total_bands(VALUE run) {
    if (BAND == 1) {
        if (THREAD % SUBGROUP_SIZE == 0) {
            band_prefixes[RUN] = run;
        }
        return;
    }
    if (THREAD % SUBGROUP_SIZE == 0) {
        run_prefixes[RUN + RUN / BAND] = run;
    }
    barrier();
    if (THREAD < BANDS) {
        VALUE total = IDENTITY;
        SCAN_TOTALS(run_prefixes, THREAD * (BAND + 1), BAND, total)
        band_prefixes[THREAD] = total;
    }
}

VALUE run_prefix() {
    VALUE prefix = combine(tile_prefix, band_prefixes[RUN / BAND]);
    return BAND == 1 ? prefix : combine(prefix, run_prefixes[RUN + RUN / BAND]);
}

// Reads the state at `distance` into the window, and tells whether the look-back stops there. It
// returns 2 * distance for an inclusive prefix, 2 * distance + 1 for a tile that needs help, and
// NOWHERE for a total. The last state in the window needs help unless it is an inclusive prefix.
uint look_back(uint tile, uint distance, uint max_polls) {
    uint needed = distance == WINDOW - 1 ? INCLUSIVE : TOTAL;
    STATE state = halves_of(IDENTITY) | INCLUSIVE << 16;
    if (distance < tile || CARRY_IN) {
        uint polls = 0;
        do {
            state = states[tile - distance];
        } while (status_of(state) < needed && ++polls < max_polls);
    }
    window[distance] = value_of(state);
    uint status = status_of(state);
    return status == INCLUSIVE ? 2 * distance : status < needed ? 2 * distance + 1 : NOWHERE;
}

void finish_tile(uint tile, uint distance, VALUE total) {
    VALUE prefix = window[distance];
    [[dont_unroll]] for (; distance >= 8; distance -= 8) {
        UNROLLED(i, 8) {
            prefix = combine(prefix, window[distance - 1 - i]);
        }
    }
    [[dont_unroll]] for (; distance > 0; distance--) {
        prefix = combine(prefix, window[distance - 1]);
    }
    VALUE end = combine(prefix, total);
    publish(tile, INCLUSIVE, end);
    tile_prefix = prefix;
    tile_end = end;
}

layout(binding = STATE_BINDING + 1) buffer Tickets { uint next_ticket; };
shared uint ticket;

// The last ticket resets the counter for the next dispatch.
uint take_tile() {
    uint tile = gl_WorkGroupID.x;
    if (TICKETS) {
        if (THREAD == 0 && gl_NumWorkGroups.x > 1) {
            ticket = atomicAdd(next_ticket, 1);
            if (ticket == gl_NumWorkGroups.x - 1) {
                atomicExchange(next_ticket, 0);
            }
        }
        barrier(); // even in a single group: PoCL is slow where a barrier can be skipped
        tile = gl_NumWorkGroups.x > 1 ? ticket : tile;
    }
    return tile;
}

// Leaves this group's tile in `quads`, and returns the prefix of this subgroup's run.
VALUE find_prefix(uint own) {
    uint tile = own;
    bool helping = false;
    bool done = false;
    while (!done) {
        load_tile(tile);
        total_bands(run_total());
        if (THREAD == 0) {
            nearest_stop = NOWHERE;
        }
        if (IN_PLACE == 1 && helping) {
            memoryBarrierBuffer();
        }
        barrier();

        VALUE total = IDENTITY;
        if (THREAD == 0) {
            SCAN_TOTALS(band_prefixes, 0, BANDS, total)
            if (!helping) {
                publish(tile, TOTAL, total);
            }
        }
        uint own_stop = NOWHERE;
        if (THREAD < WINDOW && THREAD <= tile) {
            own_stop = look_back(tile, THREAD, helping ? 1 : MAX_POLLS);
        }
#if SUBGROUP_SIZE > 1
        // Lanes may still be diverged after polling, so each keeps its own result if that is the
        // least of those that take part in the reduction.
        own_stop = own_stop == subgroupMin(own_stop) ? own_stop : NOWHERE;
#endif
        if (own_stop != NOWHERE) {
            atomicMin(nearest_stop, own_stop);
        }
        barrier();

        uint stop = nearest_stop;
        bool found = stop % 2 == 0;
        // A tile that has finished meanwhile needs no help. In place, its group may also have
        // overwritten part of the input that this group has just read.
        if (THREAD == 0 && found && (tile == own || status_of(states[tile + 1]) != INCLUSIVE)) {
            finish_tile(tile, stop / 2, total);
            if (IN_PLACE == 1) {
                memoryBarrierBuffer();
            }
        }
        barrier();

        done = found && tile == own;
        tile = found ? tile + 1 : tile - 1 - stop / 2;
        helping = true;
    }
    return run_prefix();
}
