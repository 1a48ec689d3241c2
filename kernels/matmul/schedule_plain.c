/* Plans a product that uses no matrix units: a skinny one, or one in tiles of multiply-adds. */
#include "kernels/matmul/schedule.h"

#include <math.h>

#define SKINNY_SHARED 16384 /* bytes, which every device has */
#define STREAMED_ROWS 4     /* with more, streaming takes too many registers */

/* Whether b can be read with non-temporal loads, which keep it from evicting a. */
static bool can_stream(const wf_op *op, const wf_product *p) {
    const wf_operand *b = &p->operands[WF_B];
    return op->subgroup_size > 1 && !op->cpu && (op->features & WEFT_FEATURE_NONTEMPORAL_LOADS) &&
           b->array.type != WEFT_TYPE_I8 && p->sum_type == WEFT_TYPE_F32 &&
           wf_is_wide(p, b, wf_is_along_k(b) ? WF_K : WF_N);
}

/* Where the tiles alone fill the device once, larger groups save slicing and a second pass. */
static void spare_slices(const wf_op *op, const wf_product *p, wf_schedule *s) {
    uint64_t tiles = p->extents[WF_BATCH] * wf_tile_count(p, s->tile_rows, s->tile_columns);
    uint64_t largest =
        wf_min(op->max_group_size, SKINNY_SHARED / (s->tile_rows * 4 * sizeof(float)));
    bool fills_once = tiles <= op->compute_units && 4 * tiles >= 3 * op->compute_units;
    bool deep = p->extents[WF_K] * s->tile_columns >= 256 * largest; /* elements an invocation */
    if (fills_once && deep && largest > s->launch.group_size) {
        s->launch.group_size = (uint32_t)largest;
        s->wanted_groups = tiles;
    }
}

wf_schedule wf_schedule_skinny(const wf_op *op, const wf_product *p) {
    static const wf_knob knobs[] = {{"group_size", {64, 128, 256}},
                                    {"lanes", {8, 16, 32, 64}}, /* that read one line of b */
                                    {"blocks", {1, 2, 4}},
                                    {"groups_per_unit", {1, 2, 4, 8, 16}},
                                    {0}};
    const wf_operand *b = &p->operands[WF_B];
    uint32_t choice[] = {op->cpu ? 64 : 256, wf_is_along_k(b) ? 64 : 32,
                         weft_type_size(b->array.type) <= 2 && !op->cpu ? 4 : 2, 4};
    wf_op_tuned(op, knobs, b->array.type, wf_is_along_k(b) ? 4 : 2, choice);
    uint64_t sum_size = 4 * weft_type_size(p->sum_type);
    uint32_t rows =
        (uint32_t)wf_min(wf_power_of_two_up(p->extents[WF_M]), WF_SKINNY_ROWS * 16 / sum_size);
    uint32_t group_size = wf_group_size(op, wf_min(choice[0], SKINNY_SHARED / (rows * sum_size)));
    uint64_t quads = wf_power_of_two_up(wf_divide_up(p->extents[WF_N], 4));
    uint64_t steps = wf_power_of_two_up(wf_divide_up(p->extents[WF_K], 4));
    uint64_t lanes = wf_min(choice[1], group_size);
    uint64_t across =
        wf_is_along_k(b) ? wf_max(group_size / steps, group_size / lanes) : wf_min(lanes, quads);
    across = op->cpu ? group_size : wf_max(across, group_size / 64);
    bool streamed = p->extents[WF_M] <= wf_min(rows, STREAMED_ROWS) && can_stream(op, p);
    wf_schedule schedule = {
        .launch = {"matmul/matmul_skinny.comp",
                   {{streamed ? "B_READ_ONCE" : NULL, 1}},
                   .group_size = group_size,
                   .constants = {(uint32_t)across, rows, rows > 2 && !op->cpu ? 1 : choice[2]}},
        .subgroup_size = 1,
        .tile_rows = rows,
        .tile_columns = 4 * across,
        .wanted_groups = choice[3] * op->compute_units,
        .least_depth = op->cpu ? 256 : 8 * wf_divide_up(group_size, wf_max(across, 1)),
    };
    if (streamed && !wf_is_along_k(b)) {
        spare_slices(op, p, &schedule);
    }
    return schedule;
}

/* The first few serve small products, and one of the last three the large ones. */
static const struct tile_shape {
    uint32_t across, down;            /* invocations */
    uint32_t row_quads, column_quads; /* of each */
    double speed;                     /* of a busy compute unit, as measured on an H100 */
    double busy;                      /* groups that keep one busy */
} tile_shapes[] = {
    {8, 4, 1, 1, 0.40, 12},   /* 16 by 32 */
    {8, 8, 1, 1, 0.50, 4},    /* 32 by 32 */
    {16, 8, 1, 2, 0.75, 3},   /* 32 by 128 */
    {8, 16, 2, 1, 0.70, 3},   /* 128 by 32 */
    {16, 8, 2, 1, 0.85, 3},   /* 64 by 64 */
    {16, 8, 2, 2, 0.94, 1.6}, /* 64 by 128 */
    {16, 16, 2, 2, 1, 1.2},   /* 128 by 128 */
    {8, 16, 2, 4, 1, 1.3},    /* 128 by 128 */
    {16, 16, 2, 4, 1, 1},     /* 128 by 256 */
};
enum { SQUARE_SHAPE = 1, SMALL_SHAPES = 6, LEAST_DEPTH = 128 };

static wf_schedule tiled_with(const struct tile_shape *shape, uint32_t depth) {
    return (wf_schedule){
        .launch = {"matmul/matmul_tiled.comp", .group_size = shape->across * shape->down,
                   .constants = {shape->across, shape->row_quads, shape->column_quads, depth}},
        .subgroup_size = 1,
        .tile_rows = 4 * shape->down * shape->row_quads,
        .tile_columns = 4 * shape->across * shape->column_quads,
        .least_depth = LEAST_DEPTH,
    };
}

/* The busiest compute unit's time, counted in its multiply-adds. */
static double estimate(const wf_op *op, const wf_product *p, const struct tile_shape *shape,
                       uint64_t groups, uint64_t slices) {
    const double steps_around_loop = 24, second_dispatch = 400000, each_partial_sum = 0.5;
    double area = 16.0 * shape->across * shape->down * shape->row_quads * shape->column_quads;
    double depth = (double)p->extents[WF_K] / (double)slices + steps_around_loop;
    double waves = fmax((double)wf_divide_up(groups, op->compute_units), shape->busy);
    double sums = (double)(slices * p->extents[WF_BATCH] * p->extents[WF_M] * p->extents[WF_N]);
    return waves * area * depth / shape->speed +
           (slices > 1 ? second_dispatch + sums * each_partial_sum : 0);
}

/* The number, counted from 1, of the largest shape whose sums fit an invocation's registers. */
static uint32_t largest_shape(const wf_op *op, weft_type sum_type) {
    uint32_t registers = sum_type == WEFT_TYPE_I32   ? op->tiling->integer_sums
                         : sum_type == WEFT_TYPE_F64 ? op->tiling->double_sums
                                                     : op->tiling->float_sums;
    uint64_t sums = registers * sizeof(float) / weft_type_size(sum_type);
    return sums >= 128 ? 8 : sums >= 64 ? (sum_type == WEFT_TYPE_F64 ? 6 : 7) : sums >= 32 ? 5 : 2;
}

wf_schedule wf_schedule_tiled(const wf_op *op, const wf_product *p) {
    static const wf_knob knobs[] = {{"shape", {5, 6, 7, 8, 9}}, {"depth", {8, 16}}, {0}};
    uint64_t size = weft_type_size(p->sum_type);
    uint32_t choice[] = {op->cpu ? 5 : largest_shape(op, p->sum_type), 8};
    wf_op_tuned(op, knobs, p->sum_type, 0, choice);
    wf_schedule best = tiled_with(tile_shapes, 8);
    double least = INFINITY;
    for (uint32_t i = 0; i < choice[0]; i++) {
        /* Small tiles take deep steps, since they have less work to hide a load behind. */
        bool largest = i + 1 == choice[0];
        bool deepest = i == SQUARE_SHAPE && size == 4 && !op->cpu && p->extents[WF_K] > 32;
        wf_schedule s = tiled_with(&tile_shapes[i], largest ? choice[1] : deepest ? 32 : 16);
        uint64_t step_size = 2 * (s.tile_rows + s.tile_columns + 8) * size;
        if ((i >= SMALL_SHAPES && !largest) || s.launch.group_size > op->max_group_size ||
            s.launch.constants[3] * step_size > op->device->limits.max_shared_size) {
            continue;
        }
        uint64_t tiles = p->extents[WF_BATCH] * wf_tile_count(p, s.tile_rows, s.tile_columns);
        uint64_t most = wf_min(p->extents[WF_K] / LEAST_DEPTH, 16 * op->compute_units / tiles);
        for (uint64_t slices = 1; slices == 1 || slices <= most; slices += 1 + slices / 3) {
            double time = estimate(op, p, &tile_shapes[i], tiles * slices, slices);
            if (time < least) {
                least = time;
                best = s;
                best.wanted_groups = tiles * slices;
            }
        }
    }
    return best;
}
