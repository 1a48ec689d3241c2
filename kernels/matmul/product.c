/* Picks a kernel for a matrix product, and dispatches it. */
#include "kernels/matmul/product.h"

#include "kernels/expression/expression.h"
#include "kernels/matmul/schedule.h"

#include <string.h>

#define SMALL_AREA 256 /* of an output too small for a group of its own */
#define SMALL_DEPTH 64
#define SLICE_UNIT 128        /* bytes of a factor: slices start aligned, and hold whole stages */
#define FINISH_LANES 16       /* invocations that add up four sums, if there are many slices */
#define MAX_SLICE_DEPTH 32768 /* where scratch allows: a longer sum loses precision */

static weft_status write_activation(const void *context, wf_bytes *text) {
    const wf_product *p = context;
    wf_variable x = {"x", p->type, 0};
    wf_expression expression = {p->activation ? p->activation : "x",    &x,        1,
                                wf_common_type(p->type, WEFT_TYPE_F32), {p->type}, 1};
    return wf_expression_write(&expression, "activate", text);
}

bool wf_has_whole_lines(const wf_product *p, const wf_operand *operand, wf_axis axis,
                        uint64_t count) {
    bool whole = operand->pitches[axis] == 1 && p->extents[axis] % count == 0;
    for (wf_axis other = 0; other < WF_AXES; other++) {
        whole &= other == axis || p->extents[other] == 1 || operand->pitches[other] % count == 0;
    }
    return whole;
}

bool wf_is_wide(const wf_product *p, const wf_operand *operand, wf_axis axis) {
    return wf_is_aligned(operand->array) && wf_has_whole_lines(p, operand, axis, 4);
}

static weft_status dispatch(const wf_op *op, const wf_product *p, wf_launch launch,
                            uint64_t slice_depth, weft_grid groups) {
    const wf_operand *a = &p->operands[WF_A];
    const wf_operand *b = &p->operands[WF_B];
    const wf_operand *c = &p->operands[WF_C];
    const uint64_t sizes[] = {
        p->extents[WF_BATCH],
        p->extents[WF_M],
        p->extents[WF_N],
        p->extents[WF_K],
        slice_depth,
        a->pitches[wf_is_along_k(a) ? WF_M : WF_K],
        a->pitches[WF_BATCH],
        b->pitches[wf_is_along_k(b) ? WF_N : WF_K],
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
        push[4 + i] = (uint32_t)sizes[i]; /* only the unused pitch of a single line can overflow */
    }
    const wf_define defines[] = {
        {"A_ALONG_K", wf_is_along_k(a)},
        {"B_ALONG_K", wf_is_along_k(b)},
        {"A_ACCESS", wf_is_wide(p, a, wf_is_along_k(a) ? WF_K : WF_M) ? WF_WIDE : WF_NARROW},
        {"B_ACCESS", wf_is_wide(p, b, wf_is_along_k(b) ? WF_K : WF_N) ? WF_WIDE : WF_NARROW},
        {"BETA", p->beta != 0},
        {"BIAS_BY_ROW", p->operands[WF_BIAS].pitches[WF_M] != 0},
    };
    memmove(launch.defines + WF_COUNT(defines), launch.defines,
            sizeof launch.defines - sizeof defines);
    memcpy(launch.defines, defines, sizeof defines);
    const weft_array arrays[] = {a->array, b->array, c->array, p->operands[WF_BIAS].array};
    const char *activation = p->activation;
    launch.access = wf_is_wide(p, c, WF_N) ? WF_WIDE : WF_NARROW;
    launch.value_type = p->type;
    launch.generator = (wf_generator){
        write_activation, p, {activation, activation ? strlen(activation) + 1 : 0}, false};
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
    uint32_t deep = slices > 16 && !op->cpu ? FINISH_LANES : 1;
    wf_launch launch = {.file = "matmul/matmul_finish.comp",
                        .group_size = wf_group_size(op, deep > 1 ? 128 : 64),
                        .constants = {deep}};
    uint64_t quads = p.extents[WF_M] * wf_divide_up(p.extents[WF_N], 4);
    uint64_t groups = wf_divide_up(quads, launch.group_size / deep);
    return dispatch(op, &p, launch, 0, weft_grid3(groups, 1, p.extents[WF_BATCH]));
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

static weft_status choose_schedule(wf_op *op, wf_product *p, wf_schedule *schedule) {
    /* Few rows suit the skinny kernel; otherwise, stores should run along the output's lines. */
    bool thin = wf_min(p->extents[WF_M], p->extents[WF_N]) <= WF_SKINNY_ROWS &&
                !wf_few_rows_suit_units(op, p);
    if (thin ? p->extents[WF_N] < p->extents[WF_M] : p->operands[WF_C].pitches[WF_N] != 1) {
        *p = swapped(p);
    }
    /* A CPU driver that runs invocations one by one pays dearly for staging and barriers. */
    if (thin || (op->cpu && op->subgroup_size == 1)) {
        *schedule = wf_schedule_skinny(op, p);
        return WEFT_OK;
    }
    *schedule = (wf_schedule){.subgroup_size = 1};
    WF_TRY(wf_schedule_units(op, p, schedule));
    if (!schedule->launch.file) {
        *schedule = wf_schedule_tiled(op, p);
    }
    return WEFT_OK;
}

weft_status wf_product_run(wf_op *op, const wf_product *product) {
    uint64_t m = product->extents[WF_M];
    uint64_t n = product->extents[WF_N];
    uint64_t k = product->extents[WF_K];
    uint64_t batch = product->extents[WF_BATCH];
    if (m * n <= SMALL_AREA && k <= SMALL_DEPTH) {
        wf_launch launch = {.file = "matmul/matmul_small.comp",
                            .group_size = wf_group_size(op, 128)};
        uint64_t quads = batch * m * wf_divide_up(n, 4);
        return dispatch(op, product, launch, k, weft_grid1(wf_divide_up(quads, launch.group_size)));
    }
    wf_product p = *product;
    wf_schedule s;
    WF_TRY(choose_schedule(op, &p, &s));
    op->subgroup_size = s.subgroup_size;
    uint64_t tiles = wf_tile_count(&p, s.tile_rows, s.tile_columns);
    uint64_t room = wf_piece_length(op, &(weft_array){.type = p.sum_type}, 1) / (batch * m * n);
    uint64_t slices = wf_min(s.wanted_groups / (batch * tiles), k / s.least_depth);
    slices = wf_min(wf_max(slices, wf_divide_up(k, MAX_SLICE_DEPTH)), room);
    uint64_t unit = SLICE_UNIT / wf_min(weft_type_size(p.operands[WF_A].array.type), 2);
    uint64_t depth = wf_round_up(wf_divide_up(k, slices), unit);
    slices = wf_divide_up(k, depth);
    weft_grid groups =
        s.persistent_groups
            ? weft_grid2(wf_min(batch * tiles << s.clustered, s.persistent_groups), slices)
            : weft_grid3(tiles, slices, batch);
    if (slices == 1) {
        return dispatch(op, &p, s.launch, depth, groups);
    }
    wf_product sums;
    WF_TRY(wf_product_into_scratch(op, &p, slices, &sums));
    WF_TRY(dispatch(op, &sums, s.launch, depth, groups));
    return wf_product_finish(op, &p, sums.operands[WF_C].array, slices);
}
