/* Chooses the tile and the slices for Hopper's warpgroups, by a model that was fitted on an H100.
 * With so few and so large tiles, it matters most how well they fill the last round of groups. Time
 * is counted in cycles of a compute unit. */
#include "kernels/schedule.h"

#include <math.h>

#define LINE_SIZE 128 /* bytes: of a cache line, and of each line of a stage */
#define MAX_STAGES 8
#define LEAST_STEPS 4 /* of a slice */
#define SHALLOW_STEPS 2

static const uint32_t sides[][2] = {{64, 64},   {64, 128},  {128, 64},  {128, 128},
                                    {128, 192}, {128, 256}, {192, 192}, {192, 256}};

/* Of fetching a line of a stage. One that straddles two cache lines takes two requests. */
static double line_time(const wf_operand *factor, wf_axis index) {
    uint64_t pitch = factor->pitches[wf_is_along_k(factor) ? index : WF_K];
    uint64_t bytes = pitch * weft_type_size(factor->array.type) | factor->array.view.offset;
    bytes |= LINE_SIZE;
    return 2.5 + 2.3 * (1 - (double)(bytes & -bytes) / LINE_SIZE);
}

/* A stage is bound by the matrix units, by shared memory, or by the way from the cache. */
static double step_time(const wf_product *p, const weft_tile *tile) {
    double m = tile->m, n = tile->n;
    double fetch = fmin(m, (double)p->extents[WF_M]) * line_time(&p->operands[WF_A], WF_M) +
                   fmin(n, (double)p->extents[WF_N]) * line_time(&p->operands[WF_B], WF_N);
    return fmax(fmax(m * n / 32, m * (64 + n) / 64 + m + n), fetch);
}

static double estimate(const wf_op *op, const wf_product *p, const weft_tile *tile,
                       uint64_t slices) {
    const double each_sum = 0.09, each_tile = 400, second_dispatch = 4000, each_partial_sum = 0.004;
    const double memory_rate = 15; /* bytes, for each compute unit */
    const uint64_t *extents = p->extents;
    uint64_t groups = slices * extents[WF_BATCH] * wf_tile_count(p, tile->m, tile->n);
    uint64_t steps = wf_divide_up(extents[WF_K], slices * tile->k);
    double work = (double)wf_divide_up(groups, op->compute_units) *
                  ((double)steps * step_time(p, tile) + each_sum * tile->m * tile->n + each_tile);
    double elements = (double)(wf_span(p, &p->operands[WF_A]) + wf_span(p, &p->operands[WF_B]));
    double reading = elements * LINE_SIZE / tile->k / memory_rate / op->compute_units;
    double sums = (double)(slices * extents[WF_BATCH] * extents[WF_M] * extents[WF_N]);
    /* The two overlap, but not wholly. */
    return fmax(work, reading) + 0.1 * fmin(work, reading) +
           (slices > 1 ? second_dispatch + sums * each_partial_sum : 0);
}

/* Small tiles that come in several rounds share a compute unit, which hides their waits and stores.
 * Any other has the unit to itself, and so all the stages that fit. */
static void choose_copies(const wf_op *op, const wf_product *p, wf_warpgroup_plan *plan) {
    weft_tile *tile = &plan->tile;
    uint64_t groups = plan->slices * p->extents[WF_BATCH] * wf_tile_count(p, tile->m, tile->n);
    uint32_t area = tile->m * tile->n;
    bool shallow = p->extents[WF_K] <= (uint64_t)SHALLOW_STEPS * tile->k;
    plan->boxes = area > 128 * 128 || (area == 128 * 128 && !shallow);
    if (plan->boxes || (groups <= op->compute_units && !shallow)) {
        uint32_t room = op->device->limits.max_shared_size - 16 * MAX_STAGES; /* for the signals */
        tile->stages = (uint32_t)wf_min(room / ((tile->m + tile->n) * LINE_SIZE), MAX_STAGES);
    } else if (shallow) {
        tile->stages = 3;
    }
}

wf_warpgroup_plan wf_plan_warpgroups(const wf_op *op, const wf_product *p,
                                     const weft_tile *largest) {
    wf_warpgroup_plan best = {*largest, 1, false};
    double least = INFINITY;
    for (size_t i = 0; i < WF_COUNT(sides); i++) {
        weft_tile tile = *largest;
        tile.m = sides[i][0];
        tile.n = sides[i][1];
        bool fills = tile.m < p->extents[WF_M] + 64 && tile.n < p->extents[WF_N] + 128;
        if (!fills || tile.m > largest->m || tile.n > largest->n ||
            2 * tile.m > op->max_group_size) {
            continue;
        }
        uint64_t tiles = p->extents[WF_BATCH] * wf_tile_count(p, tile.m, tile.n);
        uint64_t most = wf_min(op->compute_units / tiles, p->extents[WF_K] / tile.k / LEAST_STEPS);
        for (uint64_t slices = wf_max(most, 1); slices > 0; slices = slices * 2 / 3) {
            double time = estimate(op, p, &tile, slices);
            if (time < least) {
                least = time;
                best = (wf_warpgroup_plan){tile, slices, false};
            }
        }
    }
    choose_copies(op, p, &best);
    return best;
}
