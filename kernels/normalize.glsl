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
    UNROLLED(q, QUADS) {
        uint first = quad_in(tile, q);
        held[q] = mix(VALUE4(fill), VALUE4(source_get4_until(first, STEP, end, 0)),
                      quad_inside(first, STEP, end));
    }
}

#if PHASE == APPLY
Summary summarize_team(Team team, uint last) {
    hold_until(last, team.end, 0);
    uint first = team.row * row_chunks;
    Summary summary = NOTHING;
    for (uint k = LANE; k < row_chunks; k += LANES) {
        VALUE count = VALUE(k + 1 < row_chunks ? rows.chunk : last_length);
        summary = merge(summary, from_stored(summaries[first + k], count));
    }
    return merge_team(summary, summaries[first].x, VALUE(row_chunks - 1) * rows.chunk + last_length);
}
#else
Summary summarize_team(Team team, uint last) {
    VALUE anchor = VALUE(source_get(team.start));
#if LOOPS
    Summary earlier = NOTHING;
    [[dont_unroll]] for (uint tile = team.start; tile < last; tile += TILE) {
        hold(tile);
        earlier = merge(earlier, summarize(anchor, tile, 0xffffffffu));
    }
#endif
    hold_until(last, team.end, FILL(anchor));
    Summary summary = summarize(anchor, last, team.end);
#if LOOPS
    summary = merge(earlier, summary);
#endif
    return merge_team(summary, anchor, VALUE(team.end - team.start));
}
#endif

#if PHASE != MEASURE
void store_held(Team team, uint tile, Scaling scaling) {
    UNROLLED(q, QUADS) {
        uint column = quad_in(tile, q) - team.row_start;
        held[q] = rescale(held[q], scaling);
#if TYPE_2 != ABSENT
        held[q] *= VALUE4(weight_get4_until(column, STEP, rows.row_length, 0));
#endif
#if TYPE_3 != ABSENT
        held[q] += VALUE4(bias_get4_until(column, STEP, rows.row_length, 0));
#endif
    }
    UNROLLED(q, QUADS) {
        result_set4_until(quad_in(tile, q), STEP, team.end, held[q]);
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
