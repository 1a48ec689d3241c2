/* Runs a convolution on matrix units, which gather the windows while they multiply. */
#include "kernels/neural/lower.h"

#define MAX_WINDOW_SIDES 31 /* height plus width: gather.glsl has a bit for each */
#define NARROW_SIDE 64

static const wf_window pointwise = {.size = 1, .stride = 1, .dilation = 1};

/* ---- Whole pieces ---- */

/* The channels of a group must fill whole pieces. Where they are few, as in a picture, a pixel
 * takes in a whole row of its window, which wastes less than padding each pixel would. */
static bool folds_rows(const wf_layer *layer) {
    return wf_group_inputs(layer) < WF_PIECE;
}

static uint64_t padded_depth(const wf_layer *layer) {
    const uint64_t columns = layer->windows[1].size, channels = wf_group_inputs(layer);
    return layer->windows[0].size * (folds_rows(layer) ? wf_round_up(columns * channels, WF_PIECE)
                                                       : columns * wf_round_up(channels, WF_PIECE));
}

static weft_status fill_pieces(wf_op *op, wf_layer *layer) {
    const bool folds = folds_rows(layer);
    wf_window windows[] = {pointwise, folds ? layer->windows[1] : pointwise};
    WF_TRY(wf_unfold(op, &layer->in, layer->groups, windows, layer->in.shape[WF_HEIGHT],
                     (folds ? &layer->out : &layer->in)->shape[WF_WIDTH]));
    windows[1] = (wf_window){.size = windows[1].size, .stride = 1, .dilation = 1};
    layer->windows[1] = folds ? pointwise : layer->windows[1];
    return wf_unfold(op, &layer->weights, 1, windows, layer->windows[0].size,
                     layer->windows[1].size);
}

/* Both the padded input and the windows, were they unfolded, must fit a binding. */
static bool fits(const wf_op *op, const wf_layer *layer) {
    const weft_tensor *in = &layer->in;
    const uint64_t width = (folds_rows(layer) ? &layer->out : in)->shape[WF_WIDTH];
    const uint64_t depth = padded_depth(layer), most = op->max_view_size / 2 / layer->groups;
    const uint64_t taps =
        layer->windows[0].size * (folds_rows(layer) ? 1ULL : layer->windows[1].size);
    return in->shape[WF_IMAGES] * in->shape[WF_HEIGHT] * width <= most / (depth / taps) &&
           wf_pixel_count(&layer->out) <= most / wf_round_up(depth, WF_STAGE_DEPTH);
}

/* ---- Dispatches ---- */

/* Plans the product of so many unfolded windows, with factors that are aligned. The schedule has no
 * file if there are no matrix units for it. */
static wf_schedule schedule_product(wf_op *op, const wf_layer *layer, uint64_t pixels) {
    const uint64_t n = wf_group_outputs(layer), k = padded_depth(layer);
    const uint64_t channels = wf_round_up(wf_group_inputs(layer), WF_PIECE);
    wf_product p = {
        .extents = {layer->groups, pixels, n, k},
        .operands = {{wf_array_of(&layer->in), {channels, layer->groups * channels, 0, 1}},
                     {wf_array_of(&layer->weights), {n * k, 0, k, 1}}},
        .sum_type = WEFT_TYPE_F32,
    };
    p.operands[WF_A].array.view.offset = p.operands[WF_B].array.view.offset = 0;
    wf_schedule s = {0};
    weft_status status = wf_schedule_units(op, &p, &s);
    const wf_tiling *usual = op->tiling;
    if (status == WEFT_OK && usual->narrow_convolution.m &&
        wf_min(s.tile_rows, s.tile_columns) <= NARROW_SIDE) {
        op->tiling = &(wf_tiling){.lanes = usual->lanes, .half = usual->narrow_convolution};
        status = wf_schedule_units(op, &p, &s);
        op->tiling = usual;
    }
    return status == WEFT_OK ? s : (wf_schedule){0};
}

bool wf_suits_units(wf_op *op, const wf_layer *layer) {
    return (uint64_t)layer->windows[0].size + layer->windows[1].size <= MAX_WINDOW_SIDES &&
           schedule_product(op, layer, 1).launch.file != NULL;
}

/* The matrix product's own plan, unless Hopper's warpgroups have a better one. */
static wf_units_plan plan_layer(const wf_op *op, const wf_layer *layer, wf_schedule s) {
    const uint64_t pixels = wf_pixel_count(&layer->out), k = wf_depth_of(layer);
    const uint64_t across = wf_divide_up(wf_group_outputs(layer), s.tile_columns);
    const uint64_t tiles = layer->groups * across * wf_divide_up(pixels, s.tile_rows);
    const uint64_t room = op->max_view_size / sizeof(float) / wf_count(&layer->out);
    const uint64_t most = layer->groups > 1 ? 1 : wf_min(k / s.least_depth, room);
    const uint64_t slices = wf_max(wf_min(s.wanted_groups / tiles, most), 1);
    wf_units_plan plan = {
        .launch = s.launch,
        .subgroup_size = s.subgroup_size,
        .tiles = {across, layer->out.shape[WF_HEIGHT], layer->out.shape[WF_WIDTH],
                  wf_round_up(wf_divide_up(k, slices), WF_STAGE_DEPTH)},
        .tile_columns = s.tile_columns,
        .group_count = tiles,
    };
    plan.launch.file = "neural/conv_units.comp";
    if (s.subgroup_size == 1 && (s.persistent_groups || tiles > op->compute_units)) {
        wf_plan_turns(op, layer, &plan);
    }
    return plan;
}

static weft_status dispatch(const wf_op *op, const wf_layer *layer, const wf_units_plan *plan,
                            uint64_t slices) {
    wf_op own = *op;
    own.subgroup_size = plan->subgroup_size;
    wf_launch launch = plan->launch;
    const bool wide = wf_group_outputs(layer) % 4 == 0 && wf_has_channel_runs(&layer->out, 4);
    wf_add_define(&launch, "WHOLE_TILES",
                  plan->tiles.channels * plan->tile_columns == wf_group_outputs(layer));
    const bool lines = weft_type_size(layer->out.type) == 2 &&
                       wf_group_outputs(layer) % WF_PIECE == 0 &&
                       wf_has_channel_runs(&layer->out, WF_PIECE);
    wf_add_define(&launch, "WHOLE_LINES", lines);
    launch.access = wide ? WF_WIDE : WF_NARROW;
    return wf_launch_layer(&own, layer, launch, plan->tiles, weft_grid2(plan->group_count, slices));
}

/* The sums of several slices of the depth go to scratch memory, and are added up from there. */
static weft_status run_slices(wf_op *op, const wf_layer *layer, const wf_units_plan *plan,
                              uint64_t slices) {
    wf_layer sums = *layer;
    weft_tensor all = layer->out;
    all.shape[WF_IMAGES] *= slices;
    WF_TRY(wf_scratch_images(op, WEFT_TYPE_F32, all.shape, &sums.out));
    sums.bias = sums.residual = (weft_tensor){0};
    sums.activation = NULL;
    WF_TRY(dispatch(op, &sums, plan, slices));
    WF_TRY(wf_move_residual(op, layer));
    const wf_product p = wf_product_of(layer);
    return wf_product_finish(op, &p, wf_array_of(&sums.out), slices);
}

static weft_status run(wf_op *op, wf_layer *layer) {
    if (wf_group_inputs(layer) % WF_PIECE != 0) {
        WF_TRY(fill_pieces(op, layer));
    } else if (!wf_has_channel_runs(&layer->in, WF_PIECE)) {
        WF_TRY(wf_stage_nhwc(op, &layer->in));
    }
    const wf_schedule s = schedule_product(op, layer, wf_pixel_count(&layer->out));
    if (s.tile_rows == 0 || s.tile_columns == 0) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED, "the matrix units cannot take a part of this size");
    }
    const wf_units_plan plan = plan_layer(op, layer, s);
    const uint64_t slices = wf_divide_up(wf_depth_of(layer), plan.tiles.slice_depth);
    return slices == 1 ? dispatch(op, layer, &plan, 1) : run_slices(op, layer, &plan, slices);
}

weft_status wf_convolve_on_units(wf_op *op, wf_layer *layer) {
    const uint64_t channels = wf_group_inputs(layer);
    const bool ready = wf_pixel_pitch(&layer->weights) == channels &&
                       wf_has_channel_runs(&layer->weights, WF_PIECE);
    WF_TRY(ready || channels % WF_PIECE != 0 ? WEFT_OK : wf_stage_nhwc(op, &layer->weights));
    return wf_run_layer(op, layer, &(wf_layer_method){run, fits, true});
}
