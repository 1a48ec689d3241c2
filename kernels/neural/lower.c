/* Runs a convolution as a matrix product: pixels by depth, times depth by output channels.
 *
 * A pointwise layer is such a product as it stands. For the others, matrix units gather the windows
 * while they multiply (units.c). Without those, the windows are first unfolded into scratch memory.
 */
#include "kernels/neural/lower.h"

#define MAX_UNFOLDED_SIZE (1 << 28) /* bytes of scratch */
#define LEAST_OWN_OUTPUTS 8192      /* for each compute unit */
#define UNFOLD_STRIP 4

bool wf_is_pointwise(const wf_layer *layer) {
    bool same = true;
    for (uint32_t i = 0; i < 2; i++) {
        const wf_window *window = &layer->windows[i];
        same &= window->size == 1 && window->stride == 1 && window->start == 0 &&
                layer->out.shape[WF_HEIGHT + i] == layer->in.shape[WF_HEIGHT + i];
    }
    return same;
}

weft_status wf_unfold(wf_op *op, weft_tensor *images, uint64_t groups, const wf_window windows[2],
                      uint64_t height, uint64_t width) {
    wf_layer copy = {.in = *images, .windows = {windows[0], windows[1]}, .groups = groups};
    const uint64_t channels = images->shape[WF_CHANNELS] / groups;
    if (!wf_fits_binding(op, images) ||
        (images->strides[WF_CHANNELS] != 1 && channels >= WF_PIECE)) {
        WF_TRY(wf_stage_nhwc(op, &copy.in));
    }
    const uint64_t depth = channels * windows[0].size * windows[1].size;
    const uint64_t shape[] = {images->shape[0], groups * wf_round_up(depth, WF_PIECE), height,
                              width};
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

wf_product wf_product_of(const wf_layer *layer) {
    const uint64_t n = wf_group_outputs(layer), k = wf_depth_of(layer);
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

weft_status wf_move_residual(wf_op *op, const wf_layer *layer) {
    return has_own_residual(layer) ? wf_copy(op, &layer->out, &layer->residual) : WEFT_OK;
}

/* Runs the product once for each group, whose inputs are `input_step` elements apart. */
static weft_status multiply_groups(wf_op *op, const wf_layer *layer, const wf_product *first,
                                   uint64_t input_step) {
    const uint64_t n = wf_group_outputs(layer);
    const uint64_t steps[] = {input_step, n * wf_depth_of(layer), n, n};
    WF_TRY(wf_move_residual(op, layer));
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
    if (!wf_is_pointwise(layer)) {
        WF_TRY(wf_unfold(op, &rows, layer->groups, layer->windows, layer->out.shape[WF_HEIGHT],
                         layer->out.shape[WF_WIDTH]));
    } else if (wf_pixel_pitch(&rows) == 0) {
        WF_TRY(wf_stage_nhwc(op, &rows));
    }
    wf_product p = wf_product_of(layer);
    p.operands[WF_A] = (wf_operand){wf_array_of(&rows), {0, wf_pixel_pitch(&rows), 0, 1}};
    return multiply_groups(op, layer, &p, rows.shape[WF_CHANNELS] / layer->groups);
}

static bool unfolded_fits(const wf_op *op, const wf_layer *layer) {
    const uint64_t size = wf_pixel_count(&layer->out) * layer->groups *
                          wf_round_up(wf_depth_of(layer), WF_PIECE) *
                          weft_type_size(layer->in.type);
    return wf_is_pointwise(layer) || size <= wf_min(op->max_view_size, MAX_UNFOLDED_SIZE);
}

/* For a pointwise layer, dense NCHW images are a batch of transposed matrices. */
static weft_status multiply_planes(wf_op *op, const wf_layer *layer) {
    const uint64_t *shape = layer->out.shape;
    const uint64_t area = shape[WF_HEIGHT] * shape[WF_WIDTH];
    wf_product p = wf_product_of(layer);
    p.extents[WF_BATCH] = shape[WF_IMAGES];
    p.extents[WF_M] = area;
    p.operands[WF_A] =
        (wf_operand){wf_array_of(&layer->in), {wf_depth_of(layer) * area, 1, 0, area}};
    p.operands[WF_C] = (wf_operand){wf_array_of(&layer->out), {shape[WF_CHANNELS] * area, 1, area}};
    return multiply_groups(op, layer, &p, 0);
}

static bool has_planes(const wf_op *op, const weft_tensor *images) {
    return wf_pixel_pitch(images) == 0 && wf_is_dense(images) && wf_fits_binding(op, images);
}

/* ---- The choice ---- */

weft_status wf_convolve_by_product(wf_op *op, wf_layer *layer) {
    static const wf_layer_method unfolded = {multiply_unfolded, unfolded_fits, true};
    const bool plain = wf_is_pointwise(layer) && layer->groups == 1;
    const bool planes = plain && has_planes(op, &layer->in) && has_planes(op, &layer->out);
    /* The matrix product has no residual of its own, and on Hopper it stores large outputs slower.
     */
    const bool large = op->tiling->half.body == WEFT_TILE_WARPGROUP &&
                       wf_count(&layer->out) >= (uint64_t)op->compute_units * LEAST_OWN_OUTPUTS;
    if (!planes && (!plain || large || has_own_residual(layer)) && wf_suits_units(op, layer)) {
        return wf_convolve_on_units(op, layer);
    }
    if (wf_pixel_pitch(&layer->weights) != wf_group_inputs(layer)) {
        WF_TRY(wf_stage_nhwc(op, &layer->weights));
    }
    return planes ? multiply_planes(op, layer) : wf_run_layer(op, layer, &unfolded);
}
