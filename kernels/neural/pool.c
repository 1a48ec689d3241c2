/* Pooling. */
#include "kernels/neural/layer.h"

#define MAX_SERIAL_WINDOW                                                                          \
    256 /* pixels: in global pooling, several invocations share a larger one */

static weft_status reduce_globally(const wf_op *op, const wf_layer *layer, uint64_t area) {
    const weft_tensor_operand share = weft_tensor_scalar("share", 1 / (double)area);
    const weft_tensor_reduce_options maximum = {.op = WEFT_OPERATOR_MAX};
    const weft_tensor_reduce_options mean = {
        .map = "x * share", .operands = &share, .operand_count = 1};
    return weft_tensor_reduce(op->queue, layer->out, layer->in,
                              layer->pooling == WEFT_POOL_MAX ? &maximum : &mean);
}

static weft_status dispatch(wf_op *op, wf_layer *layer) {
    const bool wide = wf_has_channel_runs(&layer->in, 4) && wf_has_channel_runs(&layer->out, 4);
    const wf_launch launch = {
        .file = "neural/pool.comp",
        .defines = {{"KIND", layer->pooling}, {"ADAPTIVE", layer->windows[0].size == 0}},
        .access = wide ? WF_WIDE : WF_NARROW,
    };
    return wf_launch_positions(op, layer, launch, wide ? 4 : 1, 1);
}

static weft_status describe(wf_layer *layer, const weft_tensor *in,
                            const weft_pool2d_options *options) {
    options = options ? options : &(const weft_pool2d_options){0};
    WF_TRY(WF_CHECK_OPTIONS(options));
    if ((unsigned)options->kind > WEFT_POOL_AVERAGE_INSIDE) {
        return wf_fail(WEFT_ERROR_INVALID, "%d is no kind of pooling", (int)options->kind);
    }
    *layer = (wf_layer){.in = *in, .pooling = options->kind};
    WF_TRY(wf_take_images(&layer->in));
    layer->groups = layer->in.shape[WF_CHANNELS];
    for (uint32_t i = 0; i < 2; i++) {
        const uint32_t size = options->size[i], stride = options->stride[i];
        if (size == 0 && (options->size[1 - i] || stride || options->dilation[i] ||
                          options->padding[i] || options->ceil_mode)) {
            return wf_fail(WEFT_ERROR_INVALID, "the window needs both a height and a width, "
                                               "unless its other settings are left out too");
        }
        if (options->padding[i] > size / 2) {
            return wf_fail(WEFT_ERROR_INVALID, "the padding, %u, is over half the window, %u",
                           options->padding[i], size);
        }
        layer->windows[i] = (wf_window){
            .size = size, .stride = stride ? stride : size, .dilation = options->dilation[i]};
    }
    return wf_place_windows(layer, options->padding, (const uint32_t[2]){0}, options->ceil_mode,
                            layer->groups);
}

static weft_status pool(wf_op *op, const weft_tensor *out, const weft_tensor *in,
                        const weft_pool2d_options *options) {
    wf_layer layer;
    WF_TRY(describe(&layer, in, options));
    for (uint32_t i = 0; i < 2 && layer.windows[0].size == 0 && out->rank == in->rank; i++) {
        layer.out.shape[WF_HEIGHT + i] = out->shape[out->rank - 2 + i];
    }
    WF_TRY(wf_take_output(&layer, out, in->rank));
    if (wf_count(out) == 0) {
        return WEFT_OK;
    }
    const uint64_t area = layer.in.shape[WF_HEIGHT] * layer.in.shape[WF_WIDTH];
    if (layer.windows[0].size == 0 && area > MAX_SERIAL_WINDOW &&
        wf_pixel_count(&layer.out) == layer.out.shape[WF_IMAGES]) {
        return reduce_globally(op, &layer, area);
    }
    WF_TRY(wf_keep_apart(op, &layer.in, &layer.out, false));
    return wf_run_layer(op, &layer, &(wf_layer_method){.run = dispatch});
}

weft_status weft_pool2d(weft_queue *queue, weft_tensor out, weft_tensor in,
                        const weft_pool2d_options *options) {
    wf_op op;
    WF_TRY(wf_op_begin(&op, "pool2d", queue));
    return wf_op_end(&op, pool(&op, &out, &in, options));
}

weft_status weft_pool2d_shape(weft_tensor in, const weft_pool2d_options *options,
                              uint64_t shape[4]) {
    wf_layer layer;
    WF_TRY(describe(&layer, &in, options));
    return wf_give_shape(&layer, in.rank, shape);
}
