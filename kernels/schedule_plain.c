#include "kernels/schedule.h"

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
    uint32_t group_size = wf_group_size(op, wf_min(choice[0], 16384 / (rows * sum_size)));
    uint64_t quads = wf_power_of_two_up(wf_divide_up(p->extents[WF_N], 4));
    uint64_t steps = wf_power_of_two_up(wf_divide_up(p->extents[WF_K], 4));
    uint64_t lanes = wf_min(choice[1], group_size);
    uint64_t across =
        wf_is_along_k(b) ? wf_max(group_size / steps, group_size / lanes) : wf_min(lanes, quads);
    across = op->cpu ? group_size : wf_max(across, group_size / 64);
    return (wf_schedule){
        .launch = {"matmul_skinny.comp", .group_size = group_size,
                   .constants = {(uint32_t)across, rows, rows > 2 && !op->cpu ? 1 : choice[2]}},
        .subgroup_size = 1,
        .tile_rows = rows,
        .tile_columns = 4 * across,
        .wanted_groups = choice[3] * op->compute_units,
        .least_depth = op->cpu ? 256 : 8 * group_size / across,
    };
}

/* Invocations across and down, and each one's quads down and across. */
static const struct tile_shape {
    uint32_t across, down, row_quads, column_quads;
} tile_shapes[] = {
    {8, 4, 1, 1},   /* 16 by 32 */
    {8, 8, 1, 1},   /* 32 by 32 */
    {16, 8, 2, 1},  /* 64 by 64 */
    {16, 8, 2, 2},  /* 64 by 128 */
    {16, 16, 2, 2}, /* 128 by 128 */
    {8, 16, 2, 4},  /* 128 by 128 */
    {16, 8, 4, 2},  /* 128 by 128 */
    {16, 16, 2, 4}, /* 128 by 256 */
};

static wf_schedule tiled_with(const wf_op *op, const struct tile_shape *shape, uint32_t depth) {
    return (wf_schedule){
        .launch = {"matmul_tiled.comp", .group_size = shape->across * shape->down,
                   .constants = {shape->across, shape->row_quads, shape->column_quads, depth}},
        .subgroup_size = 1,
        .tile_rows = 4 * shape->down * shape->row_quads,
        .tile_columns = 4 * shape->across * shape->column_quads,
        .wanted_groups = op->compute_units,
        .least_depth = 256,
    };
}

/* Takes the largest tile that the device holds and the product fills. */
wf_schedule wf_schedule_tiled(const wf_op *op, const wf_product *p) {
    static const wf_knob knobs[] = {{"shape", {3, 4, 5, 6, 7, 8}}, {"depth", {8, 16}}, {0}};
    uint64_t size = weft_type_size(p->sum_type);
    uint32_t choice[] = {op->cpu ? 3 : size == 8 ? 4 : 6, 8};
    wf_op_tuned(op, knobs, p->sum_type, 0, choice);
    for (uint32_t index = choice[0] - 1;; index = (uint32_t)wf_min(index - 1, 3)) {
        wf_schedule s = tiled_with(op, &tile_shapes[index], choice[1]);
        uint64_t step_size = 2 * (s.tile_rows + s.tile_columns + 8) * size;
        if (choice[1] * step_size > op->device->limits.max_shared_size) {
            s = tiled_with(op, &tile_shapes[index], 8);
        }
        uint64_t groups = p->extents[WF_BATCH] * wf_tile_count(p, s.tile_rows, s.tile_columns) *
                          wf_max(p->extents[WF_K] / 1024, 1);
        bool fits = 8 * step_size <= op->device->limits.max_shared_size &&
                    s.launch.group_size <= op->max_group_size;
        bool filled = 2 * p->extents[WF_M] > s.tile_rows && 2 * p->extents[WF_N] > s.tile_columns &&
                      (index < 2 || 4 * groups >= 3 * op->compute_units);
        if ((fits && filled) || index == 0) {
            return s;
        }
    }
}
