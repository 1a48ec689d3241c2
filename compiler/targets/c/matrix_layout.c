#include "compiler/targets/c/matrix_layout.h"

#include "compiler/targets/c/emitter.h"

static wf_matrix_unit unit_of(const wf_target *target) {
    uint32_t gfx = target->gfx;
    if (gfx == 0x908 || gfx == 0x90a || (gfx >= 0x940 && gfx < 0x1000)) {
        return WF_UNIT_MFMA;
    }
    if (gfx >> 8 == 0x11 && target->subgroup_size == 32) {
        return WF_UNIT_WMMA;
    }
    if (gfx >> 4 == 0x120 && target->subgroup_size == 32) {
        return WF_UNIT_WMMA_GFX12;
    }
    if (target->dpas_lanes && target->subgroup_size == target->dpas_lanes) {
        return WF_UNIT_DPAS;
    }
    return wf_c_has_ptx(target) && target->sm >= 75 ? WF_UNIT_MMA : WF_UNIT_NONE;
}

bool wf_unit_takes(const wf_target *target, weft_type factor) {
    switch (unit_of(target)) {
    case WF_UNIT_MMA:
        return factor != WEFT_TYPE_BF16 || target->sm >= 80;
    case WF_UNIT_MFMA:
        return factor != WEFT_TYPE_U8 && (factor != WEFT_TYPE_BF16 || target->gfx != 0x908);
    default:
        return unit_of(target) != WF_UNIT_NONE;
    }
}

wf_matrix_tile wf_matrix_tile_for(const wf_target *target, uint32_t width) {
    wf_matrix_unit unit = unit_of(target);
    if (unit == WF_UNIT_DPAS) {
        return (wf_matrix_tile){8, target->dpas_lanes, width == 8 ? 32 : 16};
    }
    bool deep = unit == WF_UNIT_MMA || (unit == WF_UNIT_MFMA && target->gfx >= 0x940);
    return (wf_matrix_tile){16, unit == WF_UNIT_MMA ? 8 : 16, deep && width == 8 ? 32 : 16};
}

static wf_matrix_layout block_layout(const wf_target *target, wf_matrix_unit unit,
                                     wf_matrix_use use, uint32_t width) {
    bool sum = use == WF_MATRIX_SUM;
    uint32_t depth = wf_matrix_tile_for(target, sum ? 32 : width).k;
    wf_matrix_layout layout = {
        .unit = unit,
        .lines_are_columns = use == WF_MATRIX_B || (sum && unit != WF_UNIT_MMA),
        .block_lines = 16,
        .lanes_per_line = 1,
        .lanes_per_group = 16,
        .element_step = 1,
    };
    switch (unit) {
    case WF_UNIT_MMA:
        layout.block_lines = 8;
        layout.lanes_per_line = layout.groups = 4;
        layout.lanes_per_group = 1;
        layout.run = layout.group_step = depth / 8;
        break;
    case WF_UNIT_MFMA:
        layout.groups = 4;
        layout.run = layout.group_step = depth / 4;
        break;
    case WF_UNIT_WMMA: /* both halves of the wave hold the factors */
        layout.groups = layout.element_step = sum ? 2 : 1;
        layout.run = 16 / layout.groups;
        layout.group_step = 1;
        break;
    case WF_UNIT_WMMA_GFX12:
        layout.groups = 2;
        layout.run = layout.group_step = 8;
        break;
    case WF_UNIT_DPAS: /* a lane holds a whole column, but of A a part of each row */
        layout.block_lines = use == WF_MATRIX_A ? 1 : target->dpas_lanes;
        layout.groups = use == WF_MATRIX_A ? target->dpas_lanes : 1;
        layout.lanes_per_group = 1;
        layout.run = layout.group_step = sum ? 8 : depth / layout.groups;
        break;
    default:
        layout.block_lines = layout.lanes_per_group = (uint32_t)wf_min(target->subgroup_size, 8);
        layout.groups = target->subgroup_size / layout.block_lines;
        layout.run = layout.group_step = 1;
    }
    return layout;
}

wf_matrix_layout wf_matrix_layout_for(const wf_target *target, wf_matrix_use use, uint32_t width,
                                      uint32_t rows, uint32_t columns) {
    wf_matrix_tile tile = wf_matrix_tile_for(target, width);
    bool fits = rows % (use == WF_MATRIX_B ? tile.k : tile.m) == 0 &&
                columns % (use == WF_MATRIX_A ? tile.k : tile.n) == 0;
    wf_matrix_layout layout =
        block_layout(target, fits ? unit_of(target) : WF_UNIT_NONE, use, width);
    layout.line_count = layout.lines_are_columns ? columns : rows;
    layout.line_length = layout.lines_are_columns ? rows : columns;
    return layout;
}

uint32_t wf_matrix_length(const wf_matrix_layout *layout) {
    return layout->line_count / layout->block_lines * (layout->line_length / layout->groups);
}

wf_matrix_position wf_lane_position(const wf_matrix_layout *layout, uint32_t lane) {
    return (wf_matrix_position){lane / layout->lanes_per_line % layout->block_lines,
                                lane / layout->lanes_per_group % layout->groups *
                                    layout->group_step};
}

wf_matrix_position wf_element_position(const wf_matrix_layout *layout, uint32_t element) {
    uint32_t block = element / layout->run, across = layout->line_count / layout->block_lines;
    return (wf_matrix_position){block % across * layout->block_lines,
                                block / across * layout->groups * layout->run +
                                    element % layout->run * layout->element_step};
}

uint32_t wf_list_matrix_shapes(const wf_target *target,
                               weft_matrix_shape shapes[WF_MAX_MATRIX_SHAPES]) {
    static const weft_type types[][2] = {
        {WEFT_TYPE_F16, WEFT_TYPE_F32},  {WEFT_TYPE_F16, WEFT_TYPE_F16},
        {WEFT_TYPE_BF16, WEFT_TYPE_F32}, {WEFT_TYPE_I8, WEFT_TYPE_I32},
        {WEFT_TYPE_U8, WEFT_TYPE_U32},
    };
    /* Every target lists 16 by 16, and then its unit's own tile if that is smaller. */
    wf_target on_unit = *target;
    on_unit.subgroup_size = target->dpas_lanes ? target->dpas_lanes : target->subgroup_size;
    const wf_matrix_tile tiles[] = {{16, 16, 16}, wf_matrix_tile_for(&on_unit, 16)};
    uint32_t count = 0;
    for (size_t i = 0; i < (tiles[1].m * tiles[1].n < 256 ? 2U : 1U); i++) {
        for (size_t pair = 0; pair < WF_COUNT(types); pair++) {
            weft_type factor = types[pair][0];
            shapes[count++] = (weft_matrix_shape){
                .m = tiles[i].m,
                .n = tiles[i].n,
                .k = 32 / (uint32_t)weft_type_size(factor),
                .factor = factor,
                .sum = types[pair][1],
                .accelerated = wf_unit_takes(&on_unit, factor),
            };
        }
    }
    return count;
}
