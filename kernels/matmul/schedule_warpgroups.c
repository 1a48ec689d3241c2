/* Chooses the tile, the cluster size and the slices of the depth for a product on Hopper's wgmma.
 *
 * Tiles are few and large, so what matters most is how well they fill the last wave of groups. A
 * cost model, fitted on an H100, estimates each candidate's time in cycles of a compute unit. */
#include "kernels/matmul/schedule.h"

#include <math.h>

#define LINE_SIZE 128 /* bytes: of a cache line, and of each line of a stage */
#define MAX_STAGES 8
#define LEAST_STEPS 4 /* of a slice */
#define SHALLOW_STEPS 2

static const uint32_t sides[][2] = {{64, 64},   {64, 128},  {128, 64},  {128, 128},
                                    {128, 192}, {128, 256}, {192, 192}, {192, 256}};

/* The time to fetch one line of a stage. One that straddles two cache lines takes two requests. */
static double line_time(const wf_operand *factor, wf_axis index) {
    uint64_t pitch = factor->pitches[wf_is_along_k(factor) ? index : WF_K];
    uint64_t bytes = pitch * weft_type_size(factor->array.type) | factor->array.view.offset;
    bytes |= LINE_SIZE;
    return 2.5 + 2.3 * (1 - (double)(bytes & -bytes) / LINE_SIZE);
}

/* The time for one stage is set by the matrix units, shared memory or the second-level cache. */
static double step_time(const wf_product *p, const wf_warpgroup_plan *plan) {
    double m = plan->tile.m, n = plan->tile.n;
    double fetch = fmin(m, (double)p->extents[WF_M]) * line_time(&p->operands[WF_A], WF_M) +
                   fmin(n, (double)p->extents[WF_N]) * line_time(&p->operands[WF_B], WF_N) /
                       plan->cluster_size;
    return fmax(fmax(m * n / 32, m * (64 + n) / 64 + m + n), fetch);
}

static uint64_t count_groups(const wf_product *p, const wf_warpgroup_plan *plan) {
    return plan->slices * p->extents[WF_BATCH] * plan->cluster_size *
           wf_tile_count(p, (uint64_t)plan->cluster_size * plan->tile.m, plan->tile.n);
}

static double estimate(const wf_op *op, const wf_product *p, const wf_warpgroup_plan *plan) {
    const weft_tile *tile = &plan->tile;
    const uint64_t slices = plan->slices, groups = count_groups(p, plan);
    const double each_sum = 0.09, each_tile = 400, second_dispatch = 4000, each_partial_sum = 0.004;
    const double each_cluster_launch = 3000;
    const double memory_rate = 15; /* bytes, for each compute unit */
    const uint64_t *extents = p->extents;
    uint64_t steps = wf_divide_up(extents[WF_K], slices * tile->k);
    double work = (double)wf_divide_up(groups, op->compute_units) *
                  ((double)steps * step_time(p, plan) + each_sum * tile->m * tile->n + each_tile);
    double elements = (double)(wf_span(p, &p->operands[WF_A]) + wf_span(p, &p->operands[WF_B]));
    double reading = elements * LINE_SIZE / tile->k / memory_rate / op->compute_units;
    double sums = (double)(slices * extents[WF_BATCH] * extents[WF_M] * extents[WF_N]);
    /* Arithmetic and reading from memory overlap, but not wholly. */
    return fmax(work, reading) + 0.1 * fmin(work, reading) +
           (plan->cluster_size > 1 ? each_cluster_launch : 0) +
           (slices > 1 ? second_dispatch + sums * each_partial_sum : 0);
}

/* Small tiles that need several waves share a compute unit, where they hide each other's latency.
 * Any other tile has the unit to itself, and so gets all the stages that fit. */
static void choose_copies(const wf_op *op, const wf_product *p, wf_warpgroup_plan *plan) {
    weft_tile *tile = &plan->tile;
    uint32_t area = tile->m * tile->n;
    bool shallow = p->extents[WF_K] <= (uint64_t)SHALLOW_STEPS * tile->k;
    plan->tensor_copies =
        plan->cluster_size > 1 || area > 128 * 128 || (area == 128 * 128 && !shallow);
    if (plan->tensor_copies || (count_groups(p, plan) <= op->compute_units && !shallow)) {
        uint32_t room =
            op->device->limits.max_shared_size - 16 * MAX_STAGES; /* less the mbarriers */
        tile->stages = (uint32_t)wf_min(room / ((tile->m + tile->n) * LINE_SIZE), MAX_STAGES);
    } else if (shallow) {
        tile->stages = 3;
    }
}

/* Tries a plan with several numbers of slices. */
static void consider(const wf_op *op, const wf_product *p, wf_warpgroup_plan plan,
                     wf_warpgroup_plan *best, double *least) {
    uint64_t most = wf_min(op->compute_units / count_groups(p, &plan),
                           p->extents[WF_K] / plan.tile.k / LEAST_STEPS);
    for (plan.slices = wf_max(most, 1); plan.slices > 0; plan.slices = plan.slices * 2 / 3) {
        double time = estimate(op, p, &plan);
        if (time < *least) {
            *least = time;
            *best = plan;
        }
    }
}

wf_warpgroup_plan wf_plan_warpgroups(const wf_op *op, const wf_product *p,
                                     const weft_tile *largest) {
    wf_warpgroup_plan plan = {.tile = *largest, .slices = 1, .cluster_size = 1}, best = plan;
    double least = INFINITY;
    for (size_t i = 0; i < WF_COUNT(sides); i++) {
        uint32_t m = plan.tile.m = sides[i][0], n = plan.tile.n = sides[i][1];
        bool fills = m < p->extents[WF_M] + 64 && n < p->extents[WF_N] + 128;
        if (!fills || m > largest->m || n > largest->n || 2 * m > op->max_group_size) {
            continue;
        }
        uint32_t most = m * n >= 128 * 128 && m < p->extents[WF_M] && op->compute_units > 1 ? 2 : 1;
        for (plan.cluster_size = 1; plan.cluster_size <= most; plan.cluster_size++) {
            consider(op, p, plan, &best, &least);
        }
    }
    choose_copies(op, p, &best);
    return best;
}
