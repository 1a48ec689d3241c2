/* Plans a product on matrix units, and packs the factors that they cannot read in place. */
#include "kernels/matmul/schedule.h"

#define PIECE_SIZE 16 /* bytes, the unit of every copy to matrix units */
#define LINE_SIZE 128 /* bytes, of a cache line */
#define LEAST_SIDE 64
#define LEAST_ROWS 5
#define LEAST_ROWS_ALONG_K 3 /* with a large factor that lies so, the skinny kernel is slower */
#define SHALLOW 128
#define TALLEST_WARPGROUPS 192 /* rows of a tile */

/* How a factor must lie in memory for matrix units: in lines of whole, aligned pieces. */
typedef struct layout {
    wf_axis lines, along;
    uint64_t piece; /* elements */
    uint64_t pitch, matrices;
    bool ready;     /* it lies so already, and needs no packed copy */
    bool straddles; /* its lines share cache lines, so copies should pass through the cache */
} layout;

static layout layout_of(const wf_product *p, int which) {
    const wf_operand *factor = &p->operands[which];
    wf_axis index = which == WF_A ? WF_M : WF_N;
    bool along_k = wf_is_along_k(factor) || factor->array.type == WEFT_TYPE_I8;
    layout l = {
        .lines = along_k ? index : WF_K,
        .along = along_k ? WF_K : index,
        .piece = factor->array.type == WEFT_TYPE_I8 ? PIECE_SIZE : PIECE_SIZE / 2,
        .matrices = factor->pitches[WF_BATCH] != 0 ? p->extents[WF_BATCH] : 1,
    };
    uint64_t line = LINE_SIZE / PIECE_SIZE * l.piece;
    uint64_t length = p->extents[l.along];
    l.pitch = wf_round_up(length, length < line ? l.piece : line);
    l.ready = factor->array.view.offset % PIECE_SIZE == 0 &&
              wf_has_whole_lines(p, factor, l.along, l.piece);
    l.straddles = l.ready && factor->pitches[l.lines] % (along_k ? line / 4 : line / 2) != 0;
    return l;
}

static uint64_t packed_size(const wf_product *p, const layout *l) {
    return l->matrices * p->extents[l->lines] * l->pitch / l->piece * PIECE_SIZE;
}

static weft_status pack(wf_op *op, wf_product *p, wf_operand *factor, const layout *l) {
    weft_type type = factor->array.type;
    uint64_t size = p->extents[l->lines] * l->pitch;
    weft_array arrays[] = {factor->array, factor->array};
    arrays[0].type = type == WEFT_TYPE_I8 ? type : WEFT_TYPE_U16;
    WF_TRY(wf_op_scratch(op, type, l->matrices * size, &arrays[1]));
    const uint32_t push[] = {
        (uint32_t)p->extents[l->lines],      (uint32_t)p->extents[l->along],
        (uint32_t)factor->pitches[l->lines], (uint32_t)factor->pitches[l->along],
        (uint32_t)factor->pitches[WF_BATCH], (uint32_t)(l->pitch / l->piece)};
    bool wide = wf_is_aligned(factor->array) && wf_has_whole_lines(p, factor, l->along, 4);
    wf_launch launch = {
        .file = "matmul/matmul_pack.comp",
        .group_size = wf_group_size(op, 256),
        .access = wide ? WF_WIDE : WF_NARROW,
        .arrays = arrays,
        .array_count = WF_COUNT(arrays),
        .push = push,
        .push_size = sizeof push,
    };
    *factor = (wf_operand){arrays[1], {l->matrices > 1 ? size : 0}};
    factor->pitches[l->lines] = l->pitch;
    factor->pitches[l->along] = 1;
    uint64_t groups = wf_divide_up(size / l->piece, launch.group_size);
    return wf_op_launch(op, &launch, weft_grid3(groups, 1, l->matrices));
}

/* A small tile leaves its compute unit room for another. */
static uint64_t wanted_groups(const wf_op *op, const weft_tile *tile) {
    return op->compute_units * (tile->m * tile->n < 128 * 128 ? 2 : 1);
}

/* Halves each side of the tile while the product would fill at most half of it. Then halves the
 * longer side until the tiles fill the device; a deep product needs fewer, since it is sliced. */
static void fit_tile(const wf_op *op, const wf_product *p, weft_tile *tile) {
    while (tile->m > LEAST_SIDE && tile->m >= 2 * p->extents[WF_M]) {
        tile->m /= 2;
    }
    while (tile->n > LEAST_SIDE && tile->n >= 2 * p->extents[WF_N]) {
        tile->n /= 2;
    }
    /* A shallow product is mostly stores, which only other groups can hide. */
    if (p->extents[WF_K] <= SHALLOW) {
        tile->n = (uint32_t)wf_min(tile->n, 128);
        tile->stages = (uint32_t)wf_min(tile->stages, 3);
    }
    uint64_t copies = p->extents[WF_BATCH] * wf_max(p->extents[WF_K] / 4096, 1);
    while (wf_max(tile->m, tile->n) > LEAST_SIDE &&
           4 * copies * wf_tile_count(p, tile->m, tile->n) < 3 * wanted_groups(op, tile)) {
        *(tile->n > tile->m ? &tile->n : &tile->m) /= 2;
    }
}

/* Sets the largest tile, if the device has matrix units that can take the product. */
static bool suits_units(const wf_op *op, const wf_product *p, weft_tile *tile) {
    weft_type type = p->operands[WF_A].array.type;
    if (op->cpu || type != p->operands[WF_B].array.type || weft_type_size(type) > 2 ||
        p->sum_type == WEFT_TYPE_F64 || p->extents[WF_K] < 16) {
        return false;
    }
    const layout layouts[] = {layout_of(p, WF_A), layout_of(p, WF_B)};
    *tile = wf_choose_tile(weft_queue_device(op->queue), op->tiling, type);
    /* Tests give a CPU driver a GPU's schedule, and the plain body then stands in for matrix units.
     */
    bool has_units = tile->body == WEFT_TILE_PLAIN ? op->device->type == WEFT_DEVICE_CPU
                                                   : op->features & WEFT_FEATURE_COOPERATIVE_MATRIX;
    return has_units && wf_max(packed_size(p, &layouts[WF_A]), packed_size(p, &layouts[WF_B])) <=
                            op->max_view_size;
}

/* From a few rows on, multiply-adds take longer than reading the large factor does. Packing that
 * factor would cost more than they do, and so does a body with no asynchronous copies. */
bool wf_few_rows_suit_units(const wf_op *op, const wf_product *p) {
    const uint64_t m = p->extents[WF_M], n = p->extents[WF_N];
    const int large = m > n ? WF_A : WF_B;
    const uint64_t least = wf_is_along_k(&p->operands[large]) ? LEAST_ROWS_ALONG_K : LEAST_ROWS;
    weft_tile tile;
    return wf_min(m, n) >= least && wf_max(m, n) >= LEAST_SIDE && suits_units(op, p, &tile) &&
           tile.body != WEFT_TILE_COOPERATIVE && layout_of(p, large).ready;
}

static wf_schedule schedule_for(weft_type type, const weft_tile *tile, bool cached,
                                bool tensor_copies, bool clustered) {
    return (wf_schedule){
        .launch.file = "matmul/matmul_units.comp",
        .launch.defines = {{type == WEFT_TYPE_I8    ? "TILE_I8"
                            : type == WEFT_TYPE_F16 ? "TILE_F16"
                                                    : "TILE_BF16",
                            1},
                           {"TILE_BODY", tile->body},
                           {"TILE_M", tile->m},
                           {"TILE_N", tile->n},
                           {"TILE_K", tile->k},
                           {"TILE_STAGES", tile->stages},
                           {"TILE_LANES", tile->lanes},
                           {"TILE_WARPS_DOWN", tile->warps_down},
                           {"TILE_WARPS_ACROSS", tile->warps_across},
                           {"TILE_CACHED", cached},
                           {tensor_copies ? "TILE_BOXES" : NULL, 1},
                           {tensor_copies ? "TILE_SERIES" : NULL, 1},
                           {clustered ? "TILE_PAIRS" : NULL, 1}},
        .subgroup_size = wf_uses_subgroups(tile->body) ? tile->lanes : 1,
        .tile_rows = (uint64_t)tile->m << clustered,
        .clustered = clustered,
        .tile_columns = tile->n,
        .least_depth = 512,
    };
}

weft_status wf_schedule_units(wf_op *op, wf_product *p, wf_schedule *schedule) {
    static const wf_knob knobs[] = {
        {"tile_rows", {64, 128, 192}}, {"tile_columns", {64, 128, 256}}, {0}};
    weft_tile tile;
    if (!suits_units(op, p, &tile)) {
        return WEFT_OK;
    }
    weft_type type = p->operands[WF_A].array.type;
    const layout layouts[] = {layout_of(p, WF_A), layout_of(p, WF_B)};
    const bool straddles = layouts[WF_A].straddles || layouts[WF_B].straddles;
    for (int which = WF_A; which <= WF_B; which++) {
        if (!layouts[which].ready) {
            WF_TRY(pack(op, p, &p->operands[which], &layouts[which]));
        }
    }
    tile.m = tile.body == WEFT_TILE_WARPGROUP ? TALLEST_WARPGROUPS : tile.m;
    uint32_t choice[] = {tile.m, tile.n};
    wf_op_tuned(op, knobs, type, 0, choice);
    tile.m = (uint32_t)wf_min(tile.m, choice[0]);
    tile.n = (uint32_t)wf_min(tile.n, choice[1]);
    if (tile.body != WEFT_TILE_WARPGROUP) {
        fit_tile(op, p, &tile);
        /* Copies that bypass the first-level cache are slow to write to padded lines. */
        bool padded =
            tile.body == WEFT_TILE_COOPERATIVE || tile.body == WEFT_TILE_COOPERATIVE_ASYNC;
        *schedule = schedule_for(type, &tile, straddles || padded, false, false);
        schedule->wanted_groups = wanted_groups(op, &tile);
        return WEFT_OK;
    }
    wf_warpgroup_plan plan = wf_plan_warpgroups(op, p, &tile);
    *schedule = schedule_for(type, &plan.tile, straddles && !plan.tensor_copies, plan.tensor_copies,
                             plan.cluster_size > 1);
    schedule->wanted_groups =
        plan.slices * p->extents[WF_BATCH] * wf_tile_count(p, schedule->tile_rows, plan.tile.n);
    schedule->least_depth = plan.tile.k;
    schedule->persistent_groups =
        plan.tensor_copies ? op->compute_units / plan.cluster_size * plan.cluster_size : 0;
    return WEFT_OK;
}
