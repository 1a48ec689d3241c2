// A scan in one pass: each group scans a tile, and learns what precedes it from the states that
// earlier tiles publish (Merrill and Garland's decoupled look-back). Two things are added.
//
// No group depends on another making progress. One that waits too long does the missing tile's work
// itself, and then returns to its own.
//
// The result does not depend on timing. Whichever inclusive prefix a group finds, it folds the later
// tiles' totals onto it one by one, so every prefix is the same left fold, to the bit.
//
// Declare these, then include this:
//     VALUE combine(VALUE a, VALUE b), and the expression IDENTITY
//     uint count       of elements
//     VALUE4 load_quad(uint q, uint first, bool inside)   a lane's quad `q`; IDENTITY past the end
//     CARRY_IN         whether the first state holds a prefix from an earlier dispatch
//     STATE_BINDING    a state for that, then one for each tile, zeroed; at the next, a zeroed word
//     EXCLUSIVE, COMMUTATIVE   0 or 1
//     IN_PLACE         1 if groups overwrite their tiles afterwards
layout(constant_id = 2) const uint WINDOW = 64;  // states read at once; at most GROUP_SIZE
layout(constant_id = 3) const uint PATIENCE = 1; // reads of a state before doing without it
// A CPU driver gives each of its threads a long run of groups, which would have to help through all
// the runs before it. So there, groups take tiles in the order in which they start.
layout(constant_id = 4) const bool TICKETS = false;

const uint SUBGROUPS = GROUP_SIZE / SUBGROUP_SIZE;
const uint TILE = 4 * QUADS * GROUP_SIZE;

// ---- States ----

// Each word holds 16 bits of the value under a copy of the status, so that a state needs no fence
// and no wide atomic: it is whole when all its words agree.
const uint EMPTY = 0, TOTAL = 1, INCLUSIVE = 2;

#if VALUE_TYPE == F64
#define STATE uvec4
STATE halves_of(VALUE value) {
    return unpackDouble2x32(value).xxyy >> uvec4(0, 16, 0, 16) & 0xffffu;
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

// Each subgroup has a run of the tile, and goes through it a quad a lane at a time.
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

// For the first lane. Later tiles are waiting for this, so the scan proper comes afterwards.
VALUE run_total() {
    VALUE total = IDENTITY;
    UNROLLED(q, QUADS) {
        VALUE quad = combine(combine(quads[q].x, quads[q].y), combine(quads[q].z, quads[q].w));
        total = combine(total, COMMUTATIVE == 1 ? quad : combine_lanes(quad));
    }
    return COMMUTATIVE == 1 ? combine_lanes(total) : total;
}

// Scans one quad of each lane from `prefix`, which it moves past them all.
VALUE4 scan_quad(VALUE4 quad, inout VALUE prefix) {
    quad.y = combine(quad.x, quad.y);
    quad.z = combine(quad.y, quad.z);
    quad.w = combine(quad.z, quad.w);
    VALUE before = prefix;
    VALUE through = quad.w;
#if SUBGROUP_SIZE > 1
    [[unroll]] for (uint distance = 1; distance < SUBGROUP_SIZE; distance *= 2) {
        VALUE joined = combine(subgroupShuffleUp(through, distance), through);
        through = gl_SubgroupInvocationID >= distance ? joined : through;
    }
    VALUE joined = combine(prefix, subgroupShuffleUp(through, 1));
    before = gl_SubgroupInvocationID > 0 ? joined : prefix;
    through = subgroupShuffle(through, SUBGROUP_SIZE - 1);
#endif
    prefix = combine(prefix, through);
    quad = VALUE4(combine(before, quad.x), combine(before, quad.y), combine(before, quad.z),
                  combine(before, quad.w));
    return EXCLUSIVE == 1 ? VALUE4(before, quad.xyz) : quad;
}

// ---- Between tiles ----

const uint NOWHERE = 0xffffffffu;

shared VALUE window[WINDOW]; // by distance: 0 is the previous tile
shared uint nearest_stop;    // twice the distance of the first state that is no TOTAL; odd if EMPTY
shared VALUE tile_prefix;
shared VALUE tile_end; // the prefix that includes the tile

// One invocation scans at most 32 totals. More runs are first scanned in bands, side by side.
const uint BAND = SUBGROUPS > 32 ? 16 : 1;
const uint BANDS = SUBGROUPS / BAND;
shared VALUE run_prefixes[BAND > 1 ? BANDS * (BAND + 1) : 1]; // padded, to spread over the banks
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

// Reads one state into the window, and returns its bid for `nearest_stop`. Only an inclusive prefix
// will do at the window's far end.
uint look_back(uint tile, uint distance, uint patience) {
    uint needed = distance == WINDOW - 1 ? INCLUSIVE : TOTAL;
    STATE state = halves_of(IDENTITY) | INCLUSIVE << 16;
    if (distance < tile || CARRY_IN) {
        uint reads = 0;
        do {
            state = states[tile - distance];
        } while (status_of(state) < needed && ++reads < patience);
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
    if (!TICKETS || gl_NumWorkGroups.x == 1) {
        return gl_WorkGroupID.x;
    }
    if (THREAD == 0) {
        ticket = atomicAdd(next_ticket, 1);
        if (ticket == gl_NumWorkGroups.x - 1) {
            atomicExchange(next_ticket, 0);
        }
    }
    barrier();
    return ticket;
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
        uint bid = NOWHERE;
        if (THREAD < WINDOW && THREAD <= tile) {
            bid = look_back(tile, THREAD, helping ? 1 : PATIENCE);
        }
#if SUBGROUP_SIZE > 1
        // Lanes that have waited unequally long need not be together again here.
        bid = bid == subgroupMin(bid) ? bid : NOWHERE;
#endif
        if (bid != NOWHERE) {
            atomicMin(nearest_stop, bid);
        }
        barrier();

        uint stop = nearest_stop;
        bool found = stop % 2 == 0;
        // A tile that has finished meanwhile needs no help, and may have been read half overwritten.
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
