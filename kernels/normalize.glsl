// What softmax and the norms share: summarize a row, then rescale it. A row that fits one tile is
// read once. Of a longer one (LOOPS), the last tile stays in registers, and the others are read
// again from the back, where they are likeliest to be in a cache.
//
// The including file defines, with `anchor` as any one of the elements:
//     Summary, NOTHING                       of some elements, and of none
//     FILL(anchor)                           what stands in past a row's end
//     summarize(anchor, tile, end)           of `held`
//     merge(a, b)
//     merge_team(summary, anchor, count)     of a whole team, with `count` elements in all
//     to_stored(summary), from_stored(quad, count)   where the quad's x is an anchor
//     Scaling, scaling_of(summary), rescale(quad, scaling)

void hold(uint tile) {
    UNROLLED(q, QUADS) {
        held[q] = VALUE4(source_get4(quad_in(tile, q), STEP));
    }
}

void hold_until(uint tile, uint end, VALUE fill) {
#if FULL
    hold(tile);
#else
    UNROLLED(q, QUADS) {
        VALUE4 quad = VALUE4(source_get4_until(quad_in(tile, q), STEP, end, 0));
        held[q] = mix(VALUE4(fill), quad, is_held(tile, q, end));
    }
#endif
}

// Summaries are merged in runs, which keeps the chain of roundings short.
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

#if PHASE == APPLY
Summary summarize_team(Team team, uint last) {
    hold_until(last, team.end, 0);
    uint first = team.row * row_chunks;
    [[dont_unroll]] for (uint k = LANE; k < row_chunks; k += LANES) {
        VALUE count = VALUE(k + 1 < row_chunks ? rows.chunk : last_length);
        collect(from_stored(summaries[first + k], count), k / LANES);
    }
    VALUE count = VALUE(row_chunks - 1) * rows.chunk + last_length;
    return merge_team(collected(), summaries[first].x, count);
}
#else
Summary summarize_team(Team team, uint last) {
    VALUE anchor = VALUE(source_get(team.start));
#if LOOPS
    [[dont_unroll]] for (uint tile = team.start; tile < last; tile += TILE) {
        hold(tile);
        collect(summarize(anchor, tile, tile + TILE), (tile - team.start) / TILE);
    }
#endif
    hold_until(last, team.end, FILL(anchor));
    Summary summary = summarize(anchor, last, team.end);
#if LOOPS
    summary = merge(collected(), summary);
#endif
    return merge_team(summary, anchor, VALUE(team.end - team.start));
}
#endif

#if PHASE != MEASURE
#if FULL
#define GET_COLUMNS(name, column) VALUE4(JOIN(name, _get4)(column, STEP))
#else
#define GET_COLUMNS(name, column) VALUE4(JOIN(name, _get4_until)(column, STEP, rows.row_length, 0))
#endif

void store_held(Team team, uint tile, Scaling scaling) {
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
    UNROLLED(q, QUADS) {
#if FULL
        result_set4(quad_in(tile, q), STEP, held[q]);
#else
        result_set4_until(quad_in(tile, q), STEP, team.end, held[q]);
#endif
    }
}
#endif

void main() {
    uint group = PHASE == APPLY ? gl_NumWorkGroups.x - 1 - gl_WorkGroupID.x : gl_WorkGroupID.x;
    Team team = team_in(rows, group);
    uint tile = team.start + (LOOPS != 0 ? (team.end - team.start - 1) / TILE * TILE : 0);
    Summary summary = summarize_team(team, tile);
    if (!team.live) {
        return;
    }
#if PHASE == MEASURE
    if (LANE == 0) {
        summaries[team.index] = to_stored(summary);
    }
#else
    Scaling scaling = scaling_of(summary);
    store_held(team, tile, scaling);
#if LOOPS
    [[dont_unroll]] while (tile > team.start) {
        tile -= TILE;
        hold(tile);
        store_held(team, tile, scaling);
    }
#endif
#endif
}
