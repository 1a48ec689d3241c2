/* Runs a convolution as a matrix product: pixels by depth, times depth by output channels.
 *
 * A pointwise layer is such a product as it stands. For the others, matrix units gather the windows
 * while they multiply. Without those, the windows are first unfolded into scratch memory. */
#include "kernels/matmul/schedule.h"
#include "kernels/neural/layer.h"

#define PIECE 8                    /* elements that matrix units load at once */
#define MAX_WINDOW_SIDES 31        /* height plus width: conv_units.comp has a bit for each */
#define MAX_UNFOLDED_SIZE (1 << 28) /* bytes of scratch */
#define STAGE_DEPTH 64 /* no stage is deeper */
#define UNFOLD_STRIP 4

static const wf_window pointwise = {.size = 1, .stride = 1, .dilation = 1};

static uint64_t group_inputs(const wf_layer *layer) {
    return layer->weights.shape[WF_CHANNELS];
}

static uint64_t group_outputs(const wf_layer *layer) {
    return layer->weights.shape[0] / layer->groups;
}

static uint64_t depth_of(const wf_layer *layer) {
    return wf_count(&layer->weights) / layer->weights.shape[0];
}

static bool is_pointwise(const wf_layer *layer) {
    bool same = true;
    for (uint32_t i = 0; i < 2; i++) {
        const wf_window *window = &layer->windows[i];
        same &= window->size == 1 && window->stride == 1 && window->start == 0 &&
                layer->out.shape[WF_HEIGHT + i] == layer->in.shape[WF_HEIGHT + i];
    }
    return same;
}

/* Replaces images with `height` by `width` pixels, each of which holds a window of the old ones:
 * for each group, its depth and then zeros up to a whole piece. */
static weft_status unfold(wf_op *op, weft_tensor *images, uint64_t groups,
                          const wf_window windows[2], uint64_t height, uint64_t width) {
    wf_layer copy = {.in = *images, .windows = {windows[0], windows[1]}, .groups = groups};
    const uint64_t channels = images->shape[WF_CHANNELS] / groups;
    if (!wf_fits_binding(op, images) || (images->strides[WF_CHANNELS] != 1 && channels >= PIECE)) {
        WF_TRY(wf_stage_nhwc(op, &copy.in));
    }
    const uint64_t depth = channels * windows[0].size * windows[1].size;
    const uint64_t shape[] = {images->shape[0], groups * wf_round_up(depth, PIECE), height, width};
    WF_TRY(wf_scratch_images(op, images->type, shape, &copy.out));
    *images = copy.out;
    const wf_launch launch = {
        .file = "neural/unfold.comp",
        .defines = {{"RUNS", channels % 4 == 0 && wf_has_channel_runs(&copy.in, 4)}},
        .access = WF_WIDE,
    };
    return wf_launch_positions(op, &copy, launch, 4, UNFOLD_STRIP);
}

/* ---- The product ---- */

/* With no left factor yet. The output has evenly spaced pixels. */
static wf_product product_of(const wf_layer *layer) {
    const uint64_t n = group_outputs(layer), k = depth_of(layer);
    wf_product p = {
        .extents = {1, wf_pixel_count(&layer->out), n, k},
        .operands[WF_B] = {wf_array_of(&layer->weights), {[WF_N] = k, [WF_K] = 1}},
        .operands[WF_C] = {wf_array_of(&layer->out), {0, wf_pixel_pitch(&layer->out), 1}},
        .sum_type = WEFT_TYPE_F32,
        .type = WEFT_TYPE_F32,
        .alpha = 1,
        .beta = layer->residual.buffer != NULL,
        .activation = layer->activation,
    };
    if (layer->bias.buffer) {
        p.operands[WF_BIAS] = (wf_operand){wf_array_of(&layer->bias), {[WF_N] = 1}};
    }
    return p;
}

static bool has_own_residual(const wf_layer *layer) {
    return layer->residual.buffer && !wf_same_elements(&layer->residual, &layer->out);
}

/* A matrix product adds only what its output holds already. */
static weft_status move_residual(wf_op *op, const wf_layer *layer) {
    return has_own_residual(layer) ? wf_copy(op, &layer->out, &layer->residual) : WEFT_OK;
}

/* Runs the product once for each group, whose inputs are `input_step` elements apart. */
static weft_status multiply_groups(wf_op *op, const wf_layer *layer, const wf_product *first,
                                   uint64_t input_step) {
    const uint64_t n = group_outputs(layer);
    const uint64_t steps[] = {input_step, n * depth_of(layer), n, n};
    WF_TRY(move_residual(op, layer));
    for (uint64_t group = 0; group < layer->groups; group++) {
        wf_product p = *first;
        for (int i = 0; i < WF_OPERANDS; i++) {
            wf_operand *operand = &p.operands[i];
            operand->array = wf_part(operand->array, group * steps[i], wf_span(&p, operand));
        }
        const size_t kept = op->scratch_count;
        const uint32_t subgroup_size = op->subgroup_size;
        WF_TRY(wf_product_run(op, &p));
        op->subgroup_size = subgroup_size;
        wf_op_release_scratch(op, kept);
    }
    return WEFT_OK;
}

static weft_status multiply_unfolded(wf_op *op, wf_layer *layer) {
    weft_tensor rows = layer->in;
    if (!is_pointwise(layer)) {
        WF_TRY(unfold(op, &rows, layer->groups, layer->windows, layer->out.shape[WF_HEIGHT],
                      layer->out.shape[WF_WIDTH]));
    } else if (wf_pixel_pitch(&rows) == 0) {
        WF_TRY(wf_stage_nhwc(op, &rows));
    }
    wf_product p = product_of(layer);
    p.operands[WF_A] = (wf_operand){wf_array_of(&rows), {0, wf_pixel_pitch(&rows), 0, 1}};
    return multiply_groups(op, layer, &p, rows.shape[WF_CHANNELS] / layer->groups);
}

static bool unfolded_fits(const wf_op *op, const wf_layer *layer) {
    const uint64_t size = wf_pixel_count(&layer->out) * layer->groups *
                          wf_round_up(depth_of(layer), PIECE) * weft_type_size(layer->in.type);
    return is_pointwise(layer) || size <= wf_min(op->max_view_size, MAX_UNFOLDED_SIZE);
}

/* For a pointwise layer, dense NCHW images are a batch of transposed matrices. */
static weft_status multiply_planes(wf_op *op, const wf_layer *layer) {
    const uint64_t *shape = layer->out.shape;
    const uint64_t area = shape[WF_HEIGHT] * shape[WF_WIDTH];
    wf_product p = product_of(layer);
    p.extents[WF_BATCH] = shape[WF_IMAGES];
    p.extents[WF_M] = area;
    p.operands[WF_A] = (wf_operand){wf_array_of(&layer->in), {depth_of(layer) * area, 1, 0, area}};
    p.operands[WF_C] = (wf_operand){wf_array_of(&layer->out), {shape[WF_CHANNELS] * area, 1, area}};
    return multiply_groups(op, layer, &p, 0);
}

static bool has_planes(const wf_op *op, const weft_tensor *images) {
    return wf_pixel_pitch(images) == 0 && wf_is_dense(images) && wf_fits_binding(op, images);
}

/* ---- Matrix units ---- */

/* The channels of a group must fill whole pieces. Where they are few, as in a picture, a pixel
 * takes in a whole row of its window, which wastes less than padding each pixel would. */
static bool folds_rows(const wf_layer *layer) {
    return group_inputs(layer) < PIECE;
}

static uint64_t padded_depth(const wf_layer *layer) {
    const uint64_t columns = layer->windows[1].size, channels = group_inputs(layer);
    return layer->windows[0].size * (folds_rows(layer) ? wf_round_up(columns * channels, PIECE)
                                                       : columns * wf_round_up(channels, PIECE));
}

static weft_status fill_pieces(wf_op *op, wf_layer *layer) {
    const bool folds = folds_rows(layer);
    wf_window windows[] = {pointwise, folds ? layer->windows[1] : pointwise};
    WF_TRY(unfold(op, &layer->in, layer->groups, windows, layer->in.shape[WF_HEIGHT],
                  (folds ? &layer->out : &layer->in)->shape[WF_WIDTH]));
    windows[1] = (wf_window){.size = windows[1].size, .stride = 1, .dilation = 1};
    layer->windows[1] = folds ? pointwise : layer->windows[1];
    return unfold(op, &layer->weights, 1, windows, layer->windows[0].size, layer->windows[1].size);
}

/* Both the padded input and the windows, were they unfolded, must fit a binding. */
static bool gathered_fits(const wf_op *op, const wf_layer *layer) {
    const weft_tensor *in = &layer->in;
    const uint64_t width = (folds_rows(layer) ? &layer->out : in)->shape[WF_WIDTH];
    const uint64_t depth = padded_depth(layer), most = op->max_view_size / 2 / layer->groups;
    const uint64_t taps = layer->windows[0].size * (folds_rows(layer) ? 1ULL : layer->windows[1].size);
    return in->shape[WF_IMAGES] * in->shape[WF_HEIGHT] * width <= most / (depth / taps) &&
           wf_pixel_count(&layer->out) <= most / wf_round_up(depth, STAGE_DEPTH);
}

/* Plans the product of so many unfolded windows, with factors that are aligned. The schedule has no
 * file if there are no matrix units for it. */
static weft_status schedule_units(wf_op *op, const wf_layer *layer, uint64_t pixels, wf_schedule *s) {
    const uint64_t n = group_outputs(layer), k = padded_depth(layer);
    const uint64_t channels = wf_round_up(group_inputs(layer), PIECE);
    wf_product p = {
        .extents = {layer->groups, pixels, n, k},
        .operands = {{wf_array_of(&layer->in), {channels, layer->groups * channels, 0, 1}},
                     {wf_array_of(&layer->weights), {n * k, 0, k, 1}}},
        .sum_type = WEFT_TYPE_F32,
    };
    p.operands[WF_A].array.view.offset = p.operands[WF_B].array.view.offset = 0;
    *s = (wf_schedule){0};
    return wf_schedule_units(op, &p, s);
}

static weft_status launch_units(const wf_op *op, const wf_layer *layer, const wf_schedule *s,
                                uint64_t slice_depth, weft_grid groups) {
    wf_op own = *op;
    own.subgroup_size = s->subgroup_size;
    wf_launch launch = s->launch;
    launch.file = "neural/conv_units.comp";
    const bool wide = group_outputs(layer) % 4 == 0 && wf_has_channel_runs(&layer->out, 4);
    launch.access = wide ? WF_WIDE : WF_NARROW;
    return wf_launch_layer(&own, layer, launch, (uint32_t)slice_depth, groups);
}

/* The sums of several slices of the depth go to scratch memory, and are added up from there. */
static weft_status launch_slices(wf_op *op, const wf_layer *layer, const wf_schedule *s,
                                 uint64_t slice_depth, weft_grid groups) {
    wf_layer sums = *layer;
    weft_tensor all = layer->out;
    all.shape[WF_IMAGES] *= groups.y;
    WF_TRY(wf_scratch_images(op, WEFT_TYPE_F32, all.shape, &sums.out));
    sums.bias = sums.residual = (weft_tensor){0};
    sums.activation = NULL;
    WF_TRY(launch_units(op, &sums, s, slice_depth, groups));
    WF_TRY(move_residual(op, layer));
    const wf_product p = product_of(layer);
    return wf_product_finish(op, &p, wf_array_of(&sums.out), groups.y);
}

static weft_status multiply_gathered(wf_op *op, wf_layer *layer) {
    if (group_inputs(layer) % PIECE != 0) {
        WF_TRY(fill_pieces(op, layer));
    } else if (!wf_has_channel_runs(&layer->in, PIECE)) {
        WF_TRY(wf_stage_nhwc(op, &layer->in));
    }
    const uint64_t pixels = wf_pixel_count(&layer->out), k = depth_of(layer);
    wf_schedule s;
    WF_TRY(schedule_units(op, layer, pixels, &s));
    const uint64_t tiles = layer->groups * wf_divide_up(pixels, s.tile_rows) *
                           wf_divide_up(group_outputs(layer), s.tile_columns);
    const uint64_t room = op->max_view_size / sizeof(float) / wf_count(&layer->out);
    const uint64_t most = layer->groups > 1 ? 1 : wf_min(k / s.least_depth, room);
    const uint64_t slices = wf_max(wf_min(s.wanted_groups / tiles, most), 1);
    const uint64_t depth = wf_round_up(wf_divide_up(k, slices), STAGE_DEPTH);
    const uint64_t most_groups = s.persistent_groups ? s.persistent_groups : UINT64_MAX;
    const weft_grid groups =
        weft_grid2(wf_min(tiles << s.clustered, most_groups), wf_divide_up(k, depth));
    return (groups.y == 1 ? launch_units(op, layer, &s, depth, groups)
                          : launch_slices(op, layer, &s, depth, groups));
}

/* ---- The choice ---- */

weft_status wf_convolve_by_product(wf_op *op, wf_layer *layer) {
    static const wf_layer_method gathered = {multiply_gathered, gathered_fits, true};
    static const wf_layer_method unfolded = {multiply_unfolded, unfolded_fits, true};
    const bool plain = is_pointwise(layer) && layer->groups == 1;
    const bool planes = plain && has_planes(op, &layer->in) && has_planes(op, &layer->out);
    wf_schedule s = {0};
    if (!planes && (!plain || has_own_residual(layer)) &&
        (uint64_t)layer->windows[0].size + layer->windows[1].size <= MAX_WINDOW_SIDES) {
        WF_TRY(schedule_units(op, layer, 1, &s));
    }
    const bool gathers = s.launch.file != NULL;
    const bool dense = wf_pixel_pitch(&layer->weights) == group_inputs(layer);
    if (gathers ? group_inputs(layer) % PIECE == 0 && !(dense && wf_has_channel_runs(&layer->weights, PIECE))
                : !dense) {
        WF_TRY(wf_stage_nhwc(op, &layer->weights));
    }
    return planes ? multiply_planes(op, layer) : wf_run_layer(op, layer, gathers ? &gathered : &unfolded);
}
