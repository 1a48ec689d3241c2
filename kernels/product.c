/* Picks a kernel for a matrix product, and dispatches it. */
#include "kernels/product.h"

#include "kernels/expression.h"

#include <string.h>

#define SLICE_UNIT 64         /* a multiple of every kernel's step */
#define MAX_SLICE_DEPTH 32768 /* where scratch allows: a longer sum loses precision */

typedef struct schedule {
    wf_launch launch; /* its file, group size and constants */
    uint64_t tile_rows, tile_columns;
    uint64_t wanted_groups; /* to fill the device; short of that, the depth is sliced */
    uint64_t least_depth;   /* of a slice */
} schedule;

/* ---- Dispatches ---- */

static weft_status write_activation(const void *context, wf_bytes *text) {
    const wf_product *p = context;
    wf_variable x = {"x", p->type};
    wf_expression expression = {p->activation ? p->activation : "x", &x, 1,
                                wf_common_type(p->type, WEFT_TYPE_F32), p->type};
    wf_bytes_printf(text, p->activation ? "#include \"math.glsl\"\n" : "\n");
    return wf_expression_write(&expression, "activate", text);
}

/* Whether quads along `axis` can be accessed at once. */
static bool is_wide(const wf_product *p, const wf_operand *operand, wf_axis axis) {
    bool wide =
        wf_is_aligned(operand->array) && operand->pitches[axis] == 1 && p->extents[axis] % 4 == 0;
    for (wf_axis other = 0; other < WF_AXES; other++) {
        wide =
            wide && (other == axis || p->extents[other] == 1 || operand->pitches[other] % 4 == 0);
    }
    return wide;
}

static bool is_along_k(const wf_operand *factor) {
    return factor->pitches[WF_K] == 1;
}

static weft_status dispatch(const wf_op *op, const wf_product *p, wf_launch launch,
                            uint64_t slice_depth, weft_grid groups) {
    const wf_operand *a = &p->operands[WF_A];
    const wf_operand *b = &p->operands[WF_B];
    const wf_operand *c = &p->operands[WF_C];
    const uint64_t sizes[] = {
        p->extents[WF_M],
        p->extents[WF_N],
        p->extents[WF_K],
        slice_depth,
        a->pitches[is_along_k(a) ? WF_M : WF_K],
        a->pitches[WF_BATCH],
        b->pitches[is_along_k(b) ? WF_N : WF_K],
        b->pitches[WF_BATCH],
        c->pitches[WF_M],
        c->pitches[WF_N],
        c->pitches[WF_BATCH],
        p->extents[WF_M] * p->extents[WF_N],
    };
    uint32_t push[4 + WF_COUNT(sizes)];
    WF_TRY(wf_to_words("alpha", p->alpha, p->type, push));
    WF_TRY(wf_to_words("beta", p->beta, p->type, push + 2));
    for (size_t i = 0; i < WF_COUNT(sizes); i++) {
        push[4 + i] = (uint32_t)sizes[i]; /* a pitch that loses bits is of an axis of one line */
    }
    const wf_define defines[] = {
        {"A_ALONG_K", is_along_k(a)},
        {"B_ALONG_K", is_along_k(b)},
        {"A_ACCESS", is_wide(p, a, is_along_k(a) ? WF_K : WF_M) ? WF_WIDE : WF_NARROW},
        {"B_ACCESS", is_wide(p, b, is_along_k(b) ? WF_K : WF_N) ? WF_WIDE : WF_NARROW},
        {"BETA", p->beta != 0},
        {"BIAS_BY_ROW", p->operands[WF_BIAS].pitches[WF_M] != 0},
    };
    memcpy(launch.defines, defines, sizeof defines);
    const weft_array arrays[] = {a->array, b->array, c->array, p->operands[WF_BIAS].array};
    const char *activation = p->activation;
    launch.access = is_wide(p, c, WF_N) ? WF_WIDE : WF_NARROW;
    launch.value_type = p->type;
    launch.generator =
        (wf_generator){write_activation, p, {activation, activation ? strlen(activation) + 1 : 0}};
    launch.arrays = arrays;
    launch.array_count = WF_COUNT(arrays);
    launch.push = push;
    launch.push_size = sizeof push;
    return wf_op_launch(op, &launch, groups);
}

weft_status wf_product_into_scratch(wf_op *op, const wf_product *product, uint64_t slices,
                                    wf_product *sums) {
    uint64_t n = product->extents[WF_N];
    uint64_t size = slices * product->extents[WF_M] * n;
    *sums = *product;
    sums->type = product->sum_type;
    sums->alpha = 1;
    sums->beta = 0;
    sums->activation = NULL;
    sums->operands[WF_BIAS] = (wf_operand){0};
    sums->operands[WF_C] = (wf_operand){.pitches = {size, n, 1}};
    return wf_op_scratch(op, sums->type, product->extents[WF_BATCH] * size,
                         &sums->operands[WF_C].array);
}

weft_status wf_product_finish(const wf_op *op, const wf_product *product, weft_array sums,
                              uint64_t slices) {
    wf_product p = *product;
    sums.view.offset = 0;
    p.extents[WF_K] = slices;
    p.operands[WF_A] = (wf_operand){.array = sums};
    p.operands[WF_B] = (wf_operand){0};
    wf_launch launch = {.file = "matmul_finish.comp", .group_size = wf_group_size(op, 64)};
    uint64_t quads = p.extents[WF_M] * wf_divide_up(p.extents[WF_N], 4);
    return dispatch(op, &p, launch, 0,
                    weft_grid3(wf_divide_up(quads, launch.group_size), 1, p.extents[WF_BATCH]));
}

/* ---- Schedules ---- */

static uint64_t tile_count(const wf_product *p, uint64_t rows, uint64_t columns) {
    return wf_divide_up(p->extents[WF_M], rows) * wf_divide_up(p->extents[WF_N], columns);
}

static schedule skinny(const wf_op *op, const wf_product *p) {
    static const wf_knob knobs[] = {{"group_size", {64, 128, 256}},
                                    {"lanes", {8, 16, 32, 64}}, /* that read one line of b */
                                    {"blocks", {1, 2, 4}},
                                    {"groups_per_unit", {1, 2, 4, 8, 16}},
                                    {0}};
    const wf_operand *b = &p->operands[WF_B];
    uint32_t choice[] = {op->cpu ? 64 : 256, 32, 2, 4};
    wf_op_tuned(op, knobs, b->array.type, is_along_k(b) ? 4 : 2, choice);
    uint64_t sum_size = 4 * weft_type_size(p->sum_type);
    uint32_t rows = (uint32_t)wf_min(wf_power_of_two_up(p->extents[WF_M]), 128 / sum_size);
    uint32_t group_size = wf_group_size(op, wf_min(choice[0], 16384 / (rows * sum_size)));
    uint64_t quads = wf_power_of_two_up(wf_divide_up(p->extents[WF_N], 4));
    uint64_t steps = wf_power_of_two_up(wf_divide_up(p->extents[WF_K], 4));
    uint64_t lanes = wf_min(choice[1], group_size);
    uint64_t across =
        is_along_k(b) ? wf_max(group_size / steps, group_size / lanes) : wf_min(lanes, quads);
    across = op->cpu ? group_size : wf_max(across, group_size / 64);
    return (schedule){
        .launch = {"matmul_skinny.comp", .group_size = group_size,
                   .constants = {(uint32_t)across, rows, rows > 2 && !op->cpu ? 1 : choice[2]}},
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

static schedule tiled_with(const wf_op *op, const struct tile_shape *shape, uint32_t depth) {
    return (schedule){
        .launch = {"matmul_tiled.comp", .group_size = shape->across * shape->down,
                   .constants = {shape->across, shape->row_quads, shape->column_quads, depth}},
        .tile_rows = 4 * shape->down * shape->row_quads,
        .tile_columns = 4 * shape->across * shape->column_quads,
        .wanted_groups = op->compute_units,
        .least_depth = 256,
    };
}

/* Takes the largest tile that the device holds and the product fills. */
static schedule tiled(const wf_op *op, const wf_product *p) {
    static const wf_knob knobs[] = {{"shape", {3, 4, 5, 6, 7, 8}}, {"depth", {8, 16}}, {0}};
    uint64_t size = weft_type_size(p->sum_type);
    uint32_t choice[] = {op->cpu ? 3 : size == 8 ? 4 : 5, op->cpu ? 8 : 16};
    wf_op_tuned(op, knobs, p->operands[WF_B].array.type, 0, choice);
    for (uint32_t index = choice[0] - 1;; index = (uint32_t)wf_min(index - 1, 3)) {
        schedule s = tiled_with(op, &tile_shapes[index], choice[1]);
        uint64_t step_size = 2 * (s.tile_rows + s.tile_columns + 8) * size;
        if (choice[1] * step_size > op->device->limits.max_shared_size) {
            s = tiled_with(op, &tile_shapes[index], 8);
        }
        uint64_t groups = p->extents[WF_BATCH] * tile_count(p, s.tile_rows, s.tile_columns) *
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

/* The same product, transposed. */
static wf_product swapped(const wf_product *p) {
    wf_product t = *p;
    t.extents[WF_M] = p->extents[WF_N];
    t.extents[WF_N] = p->extents[WF_M];
    t.operands[WF_A] = p->operands[WF_B];
    t.operands[WF_B] = p->operands[WF_A];
    for (wf_operand *o = t.operands; o < t.operands + WF_OPERANDS; o++) {
        uint64_t pitch = o->pitches[WF_M];
        o->pitches[WF_M] = o->pitches[WF_N];
        o->pitches[WF_N] = pitch;
    }
    return t;
}

weft_status wf_product_run(wf_op *op, const wf_product *product) {
    enum { SKINNY_ROWS = 8 };
    uint64_t m = product->extents[WF_M];
    uint64_t n = product->extents[WF_N];
    uint64_t k = product->extents[WF_K];
    uint64_t batch = product->extents[WF_BATCH];
    /* Few rows suit the skinny kernel; otherwise, stores should run along the output's lines. */
    bool thin = wf_min(m, n) <= SKINNY_ROWS;
    bool swap = thin ? n < m : product->operands[WF_C].pitches[WF_N] != 1;
    wf_product p = swap ? swapped(product) : *product;
    /* A CPU driver that runs invocations one by one pays dearly for staging and barriers. */
    bool serial = op->cpu && op->subgroup_size == 1;
    op->subgroup_size = 1; /* neither kernel asks anything of subgroups */
    schedule s = thin || serial ? skinny(op, &p) : tiled(op, &p);

    uint64_t tiles = tile_count(&p, s.tile_rows, s.tile_columns);
    uint64_t room = wf_piece_length(op, &(weft_array){.type = p.sum_type}, 1) / (batch * m * n);
    uint64_t slices = wf_min(s.wanted_groups / (batch * tiles), k / s.least_depth);
    slices = wf_min(wf_max(slices, wf_divide_up(k, MAX_SLICE_DEPTH)), room);
    uint64_t depth = wf_round_up(wf_divide_up(k, slices), SLICE_UNIT);
    slices = wf_divide_up(k, depth);
    weft_grid groups = weft_grid3(tiles, slices, batch);
    if (slices == 1) {
        return dispatch(op, &p, s.launch, depth, groups);
    }
    wf_product sums;
    WF_TRY(wf_product_into_scratch(op, &p, slices, &sums));
    WF_TRY(dispatch(op, &sums, s.launch, depth, groups));
    return wf_product_finish(op, &p, sums.operands[WF_C].array, slices);
}
