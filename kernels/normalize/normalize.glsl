// The main() of softmax and the norms. It summarizes a row, such as by its maximum and its sum, and
// then rescales it. A row that fits one tile is read once, as is one that several groups hold in
// registers (JOINT). For a longer row (LOOPS), the last tile stays in registers, and the others are
// read again in reverse order, since the latest are the likeliest to be in the cache.
//
// The including file defines these, where `anchor` is any one element of the row:
//     Summary, NOTHING                       the statistics of some elements, and those of none
//     FILL(anchor)                           the value that pads a tile past the row's end
//     summarize(anchor, tile, end)           summarizes the lane's elements in `held`
//     merge(a, b)                            combines two summaries
//     merge_team(summary, anchor, count)     combines those of a team, of `count` elements in all
//     to_stored(summary), from_stored(quad, count)   convert to and from a quad whose x is an anchor
//     Scaling, scaling_of(summary), rescale(quad, scaling)   turn elements into results

// The range that a team's tiles cover. With EDGES, a lane may also hold one element outside it.
struct Span {
    uint start;
    uint last; // where the last tile starts
    uint end;
    uint edge; // that element's index, which is inside the chunk even without `has_edge`
    bool has_edge;
};

Span span_of(Team team) {
    Span span = Span(team.start, 0, team.end, team.start, false);
#if EDGES
    span.start = team.start + 3 & ~3u;
    span.end = team.end & ~3u;
    uint head = span.start - team.start;
    uint edge = LANE < head ? team.start + LANE : span.end + LANE - head;
    span.has_edge = edge < team.end;
    span.edge = min(edge, team.end - 1);
#endif
    span.last = span.start + (LOOPS != 0 ? (span.end - span.start - 1) / TILE * TILE : 0);
    return span;
}

void hold(uint tile, VALUE fill) {
    UNROLLED(q, QUADS) {
        held[q] = VALUE4(source_get4(quad_in(tile, q), STEP));
    }
#if EDGES
    held[QUADS] = VALUE4(fill);
    holds_edge = false;
#endif
}

void hold_last(Span span, VALUE fill) {
#if FULL
    hold(span.last, fill);
#else
    UNROLLED(q, QUADS) {
        VALUE4 quad = VALUE4(source_get4_until(quad_in(span.last, q), STEP, span.end, 0));
        held[q] = mix(VALUE4(fill), quad, is_held(span.last, q, span.end));
    }
#endif
#if EDGES
    VALUE edge = VALUE(source_get(span.edge));
    held[QUADS] = VALUE4(span.has_edge ? edge : fill, fill, fill, fill);
    holds_edge = span.has_edge;
#endif
}

// Summaries are merged in two levels, RUN at a time, which keeps the rounding error small.
Summary this_run = NOTHING;
Summary earlier_runs = NOTHING;

void collect(Summary summary, uint index) {
    this_run = merge(this_run, summary);
    if (LOOPS > 1 && index % RUN == RUN - 1) {
        earlier_runs = merge(earlier_runs, this_run);
        this_run = NOTHING;
    }
}

Summary collected() {
    return LOOPS > 1 ? merge(earlier_runs, this_run) : this_run;
}

Summary summarize_chunk(Team team) {
    Span span = span_of(team);
    VALUE anchor = VALUE(source_get(team.start));
#if LOOPS
    [[dont_unroll]] for (uint tile = span.start; tile < span.last; tile += TILE) {
        hold(tile, FILL(anchor));
        collect(summarize(anchor, tile, tile + TILE), (tile - span.start) / TILE);
    }
#endif
    hold_last(span, FILL(anchor));
    Summary summary = summarize(anchor, span.last, span.end);
#if LOOPS
    summary = merge(collected(), summary);
#endif
    return merge_team(summary, anchor, VALUE(team.end - team.start));
}

#define LENGTH_OF_CHUNK(k) VALUE((k) + 1 < row_chunks ? rows.chunk : last_length)
#define LENGTH_OF_ROW (VALUE(row_chunks - 1) * rows.chunk + last_length)

#if PHASE == APPLY
Summary summarize_team(Team team) {
    hold_last(span_of(team), 0);
    uint first = team.row * row_chunks;
    [[dont_unroll]] for (uint k = LANE; k < row_chunks; k += LANES) {
        collect(from_stored(summaries[first + k], LENGTH_OF_CHUNK(k)), k / LANES);
    }
    return merge_team(collected(), summaries[first].x, LENGTH_OF_ROW);
}
#elif PHASE == JOINT
#include "normalize_joint.glsl"
#else
#define summarize_team summarize_chunk
#endif

#if PHASE != MEASURE
#if FULL
#define GET_COLUMNS(name, column) VALUE4(JOIN(name, _get4)(column, STEP))
#else
#define GET_COLUMNS(name, column) VALUE4(JOIN(name, _get4_until)(column, STEP, rows.row_length, 0))
#endif

#if EDGES
void store_edge(Team team, Span span, Scaling scaling) {
    VALUE value = rescale(held[QUADS], scaling).x;
#if TYPE_2 != ABSENT
    value *= VALUE(weight_get(span.edge - team.row_start));
#endif
#if TYPE_3 != ABSENT
    value += VALUE(bias_get(span.edge - team.row_start));
#endif
    if (span.has_edge) {
        result_set(span.edge, value);
    }
}
#endif

#if STAGED
shared VALUE staged[GROUP_SIZE * QUADS * 4];

// The group's rows lie one after another, so it stores them as one contiguous range.
void store_staged(Team team, uint tile) {
    uint first_row = gl_WorkGroupID.x * (GROUP_SIZE / LANES);
    uint start = first_row * rows.row_length;
    UNROLLED(q, QUADS) {
        UNROLLED(k, 4) {
            uint index = quad_in(tile, q) + k * STEP;
            if (index < (team.live ? team.end : 0)) {
                staged[index - start] = held[q][k];
            }
        }
    }
    barrier();
    uint end = min(first_row + GROUP_SIZE / LANES, rows.teams) * rows.row_length;
    UNROLLED(q, QUADS) {
        uvec4 at = quad_indices(4 * q * GROUP_SIZE + THREAD, GROUP_SIZE);
        result_set4_until(start + at.x, GROUP_SIZE, end,
                          VALUE4(staged[at.x], staged[at.y], staged[at.z], staged[at.w]));
    }
}
#endif

void store_held(Team team, uint tile, uint end, Scaling scaling) {
    UNROLLED(q, QUADS) {
        uint column = quad_in(tile, q) - team.row_start;
        held[q] = rescale(held[q], scaling);
#if TYPE_2 != ABSENT
        held[q] *= GET_COLUMNS(weight, column);
#endif
#if TYPE_3 != ABSENT
        held[q] += GET_COLUMNS(bias, column);
#endif
    }
#if STAGED
    store_staged(team, tile);
#else
    UNROLLED(q, QUADS) {
#if FULL
        result_set4(quad_in(tile, q), STEP, held[q]);
#else
        result_set4_until(quad_in(tile, q), STEP, end, held[q]);
#endif
    }
#endif
}
#endif

void main() {
    uint group = PHASE == APPLY ? gl_NumWorkGroups.x - 1 - gl_WorkGroupID.x : gl_WorkGroupID.x;
#if PHASE == JOINT
    // The reduction tells the compiler that this is uniform.
    if (is_retry != 0 && subgroupMax(given_up[group]) == 0) {
        return;
    }
#endif
    Team team = team_in(rows, group);
    Summary summary = summarize_team(team);
    if (STAGED == 0 && !team.live) {
        return;
    }
#if PHASE == MEASURE
    if (LANE == 0) {
        summaries[team.index] = to_stored(summary);
    }
#else
    Scaling scaling = scaling_of(summary);
    Span span = span_of(team);
    store_held(team, span.last, span.end, scaling);
#if EDGES
    store_edge(team, span, scaling);
#endif
#if LOOPS
    [[dont_unroll]] for (uint tile = span.last; tile > span.start;) {
        tile -= TILE;
        hold(tile, 0);
        store_held(team, tile, span.end, scaling);
    }
#endif
#endif
}
