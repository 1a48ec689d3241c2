/* Checks a convolution, and runs it directly if its groups are too small for a matrix product. */
#include "kernels/expression/expression.h"
#include "kernels/neural/layer.h"

#include <inttypes.h>

#define LEAST_PRODUCT_COLUMNS 16 /* output channels of a group */
#define MAX_UNROLLED_ROWS 7
#define STRIP 4

/* ---- Small groups ---- */

static weft_status dispatch_direct(wf_op *op, wf_layer *layer) {
    const uint64_t group_outputs = layer->out.shape[WF_CHANNELS] / layer->groups;
    const bool wide = wf_has_channel_runs(&layer->out, 4);
    const bool depthwise = wide && group_outputs == 1 && layer->weights.shape[WF_CHANNELS] == 1 &&
                           wf_has_channel_runs(&layer->in, 4);
    const uint32_t channels = depthwise || group_outputs % 4 == 0 ? 4 : 1;
    const wf_window *rows = &layer->windows[0];
    const bool unrolled = rows->size <= MAX_UNROLLED_ROWS && rows->dilation == 1 &&
                          rows->stride <= wf_min(rows->size, 2);
    const wf_launch launch = {
        .file = "neural/conv_direct.comp",
        .defines = {{"DEPTHWISE", depthwise},
                    {"ROWS", unrolled ? rows->size : 0},
                    {"ROW_STRIDE", unrolled ? rows->stride : 0}},
        .access = wide && channels == 4 ? WF_WIDE : WF_NARROW,
    };
    return wf_launch_positions(op, layer, launch, channels, STRIP);
}

/* The kernel's weights have the output channels last. */
static weft_status convolve_directly(wf_op *op, wf_layer *layer) {
    static const int order[] = {WF_HEIGHT, WF_WIDTH, WF_CHANNELS, WF_IMAGES}, back[] = {3, 2, 0, 1};
    weft_tensor packed = weft_tensor_permute(layer->weights, order);
    const bool aligned = wf_is_aligned(wf_array_of(&packed));
    WF_TRY(wf_stage_input(op, &packed, aligned ? WF_DENSE_FORM : WF_COPIED_FORM));
    layer->weights = weft_tensor_permute(packed, back);
    return wf_run_layer(op, layer, &(wf_layer_method){.run = dispatch_direct});
}

/* ---- Checks ---- */

static weft_status check_weights(const weft_tensor *weights, uint64_t channels) {
    WF_TRY(wf_check_tensor("the weights", weights, WF_SINGLE_TYPES));
    const uint64_t *shape = weights->shape;
    if (weights->rank != WF_IMAGE_AXES || wf_count(weights) == 0 ||
        wf_max(shape[WF_HEIGHT], shape[WF_WIDTH]) > UINT32_MAX) {
        return wf_fail(WEFT_ERROR_INVALID,
                       "the weights have the shape %s, but must have [output channels, channels "
                       "of a group, height, width], none of them empty",
                       wf_describe_shape(weights).text);
    }
    if (channels % shape[WF_CHANNELS] != 0 || shape[0] % (channels / shape[WF_CHANNELS]) != 0) {
        return wf_fail(WEFT_ERROR_INVALID,
                       "weights of the shape %s do not divide the input's %" PRIu64
                       " channels and their own %" PRIu64 " outputs into equal groups",
                       wf_describe_shape(weights).text, channels, shape[0]);
    }
    return WEFT_OK;
}

static weft_status describe(wf_layer *layer, const weft_tensor *in, const weft_tensor *weights,
                            const weft_conv2d_options *options) {
    options = options ? options : &(const weft_conv2d_options){0};
    WF_TRY(WF_CHECK_OPTIONS(options));
    *layer = (wf_layer){.in = *in,
                        .weights = *weights,
                        .bias = options->bias,
                        .residual = options->residual,
                        .activation = options->activation};
    WF_TRY(wf_take_images(&layer->in));
    WF_TRY(check_weights(weights, layer->in.shape[WF_CHANNELS]));
    layer->groups = layer->in.shape[WF_CHANNELS] / weights->shape[WF_CHANNELS];
    for (uint32_t i = 0; i < 2; i++) {
        layer->windows[i] = (wf_window){.size = (uint32_t)weights->shape[WF_HEIGHT + i],
                                        .stride = options->stride[i],
                                        .dilation = options->dilation[i]};
    }
    return wf_place_windows(layer, options->padding, options->extra_padding, false,
                            weights->shape[0]);
}

static weft_status check_additions(wf_layer *layer) {
    if (wf_is_given(&layer->bias)) {
        const weft_tensor channels = {.rank = 1, .shape = {layer->out.shape[WF_CHANNELS]}};
        WF_TRY(wf_check_input("the bias", &layer->bias, WF_SINGLE_TYPES, &channels));
    }
    if (wf_is_given(&layer->residual)) {
        WF_TRY(wf_check_input("the residual", &layer->residual, WF_TYPE_BIT(layer->out.type),
                              &layer->out));
    }
    return layer->activation ? wf_check_expression(layer->activation) : WEFT_OK;
}

static weft_status convolve(wf_op *op, const weft_tensor *out, const weft_tensor *in,
                            const weft_tensor *weights, const weft_conv2d_options *options) {
    wf_layer layer;
    WF_TRY(describe(&layer, in, weights, options));
    WF_TRY(wf_take_output(&layer, out, in->rank));
    WF_TRY(check_additions(&layer));
    if (wf_count(weights) * weft_type_size(weights->type) > op->max_view_size) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED,
                       "the weights do not fit a binding, which holds %" PRIu64 " bytes",
                       op->max_view_size);
    }
    if (wf_count(out) == 0) {
        return WEFT_OK;
    }
    WF_TRY(wf_keep_apart(op, &layer.in, &layer.out, false));
    WF_TRY(wf_keep_apart(op, &layer.weights, &layer.out, false));
    WF_TRY(wf_keep_apart(op, &layer.residual, &layer.out, true));
    if (layer.bias.buffer) {
        bool usable = wf_is_aligned(wf_array_of(&layer.bias)) && !wf_may_overlap(&layer.bias, out);
        WF_TRY(wf_stage_input(op, &layer.bias, usable ? WF_DENSE_FORM : WF_COPIED_FORM));
    }
    const bool small_groups =
        layer.groups > 1 && weights->shape[0] / layer.groups < LEAST_PRODUCT_COLUMNS;
    return small_groups ? convolve_directly(op, &layer) : wf_convolve_by_product(op, &layer);
}

weft_status weft_conv2d(weft_queue *queue, weft_tensor out, weft_tensor in, weft_tensor weights,
                        const weft_conv2d_options *options) {
    wf_op op;
    WF_TRY(wf_op_begin(&op, "conv2d", queue));
    return wf_op_end(&op, convolve(&op, &out, &in, &weights, options));
}

weft_status weft_conv2d_shape(weft_tensor in, weft_tensor weights,
                              const weft_conv2d_options *options, uint64_t shape[4]) {
    wf_layer layer;
    WF_TRY(describe(&layer, &in, &weights, options));
    return wf_give_shape(&layer, in.rank, shape);
}
