/* Cuts a layer into parts that fit the device's bindings, and dispatches its kernels. */
#include "kernels/neural/layer.h"

#include "kernels/expression/expression.h"

#include <string.h>

/* ---- Copies ---- */

weft_status wf_scratch_images(wf_op *op, weft_type type, const uint64_t shape[4],
                              weft_tensor *images) {
    const weft_tensor like = {
        .rank = WF_IMAGE_AXES,
        .shape = {shape[WF_IMAGES], shape[WF_HEIGHT], shape[WF_WIDTH], shape[WF_CHANNELS]}};
    WF_TRY(wf_scratch_like(op, type, &like, images));
    *images = weft_tensor_from_nhwc(*images);
    return WEFT_OK;
}

weft_status wf_stage_nhwc(wf_op *op, weft_tensor *images) {
    const weft_tensor given = *images;
    WF_TRY(wf_scratch_images(op, given.type, given.shape, images));
    return wf_copy(op, images, &given);
}

/* ---- Parts ---- */

static int64_t clamp(int64_t value, int64_t least, int64_t most) {
    return value < least ? least : value > most ? most : value;
}

/* The layer for some indices of one of the output's axes. */
static wf_layer part_of(const wf_layer *whole, uint32_t axis, uint64_t first, uint64_t count) {
    wf_layer part = *whole;
    wf_narrow(&part.out, axis, first, count);
    if (part.residual.buffer) {
        wf_narrow(&part.residual, axis, first, count);
    }
    if (axis < WF_HEIGHT) {
        wf_narrow(&part.in, axis, first, count);
        part.groups = axis == WF_CHANNELS ? count : part.groups;
        return part;
    }
    /* The part keeps a pixel of the input even if its windows hold only padding. */
    wf_window *window = &part.windows[axis - WF_HEIGHT];
    const int64_t last_pixel = (int64_t)part.in.shape[axis] - 1;
    const int64_t start = window->start + (int64_t)(first * window->stride);
    const uint64_t reach = (count - 1) * window->stride + (window->size - 1ULL) * window->dilation;
    const int64_t from = clamp(start, 0, last_pixel);
    const int64_t to = clamp(start + (int64_t)reach, 0, last_pixel);
    wf_narrow(&part.in, axis, (uint64_t)from, (uint64_t)(to - from + 1));
    window->start = start - from;
    window->end -= from;
    return part;
}

static bool can_cut(const wf_layer *layer, uint32_t axis) {
    return layer->out.shape[axis] > 1 &&
           (axis == WF_CHANNELS ? !layer->weights.buffer
                                : axis == WF_IMAGES || layer->windows[0].size != 0);
}

/* Kernels read the residual at the output's places and with its alignment, so any other is copied
 * to the output first. */
static weft_status align_residual(wf_op *op, wf_layer *layer) {
    bool alike = layer->residual.offset % 16 == layer->out.offset % 16 &&
                 layer->residual.strides[WF_CHANNELS] == layer->out.strides[WF_CHANNELS];
    for (uint32_t axis = 0; axis < WF_IMAGE_AXES; axis++) {
        alike &= wf_step(&layer->residual, axis) == wf_step(&layer->out, axis);
    }
    if (layer->residual.buffer && !alike && !wf_same_elements(&layer->residual, &layer->out)) {
        WF_TRY(wf_copy(op, &layer->out, &layer->residual));
        layer->residual = layer->out;
    }
    return WEFT_OK;
}

static weft_status run_part(wf_op *op, const wf_layer *given, const wf_layer_method *method) {
    wf_layer part = *given;
    const bool staged = !wf_fits_binding(op, &part.out) ||
                        (method->needs_pixel_pitch && wf_pixel_pitch(&part.out) == 0);
    WF_TRY(staged ? wf_scratch_images(op, part.out.type, given->out.shape, &part.out) : WEFT_OK);
    WF_TRY(wf_fits_binding(op, &part.in) ? WEFT_OK : wf_stage_nhwc(op, &part.in));
    WF_TRY(align_residual(op, &part));
    WF_TRY(method->run(op, &part));
    return staged ? wf_copy(op, &given->out, &part.out) : WEFT_OK;
}

weft_status wf_run_layer(const wf_op *op, const wf_layer *layer, const wf_layer_method *method) {
    if (wf_count(&layer->in) * weft_type_size(layer->in.type) <= op->max_view_size &&
        wf_count(&layer->out) * weft_type_size(layer->out.type) <= op->max_view_size &&
        (!method->fits || method->fits(op, layer))) {
        wf_op own = *op;
        own.scratch_count = 0;
        weft_status status = run_part(&own, layer, method);
        wf_op_release_scratch(&own, 0);
        return status;
    }
    for (uint32_t axis = 0; axis < WF_IMAGE_AXES; axis++) {
        if (can_cut(layer, axis)) {
            const uint64_t extent = layer->out.shape[axis], half = extent / 2;
            wf_layer part = part_of(layer, axis, 0, half);
            WF_TRY(wf_run_layer(op, &part, method));
            part = part_of(layer, axis, half, extent - half);
            return wf_run_layer(op, &part, method);
        }
    }
    return wf_fail(WEFT_ERROR_UNSUPPORTED,
                   "the pixels that one window spans do not fit a binding of this device");
}

/* ---- Dispatches ---- */

/* The push constants of layer.glsl. */
typedef struct layer_push {
    uint32_t in_shape[4], in_strides[4], out_shape[4], out_strides[4];
    uint32_t size[2], stride[2], dilation[2], start[2], end[2];
    uint32_t reciprocals[7][2];
    uint32_t grid_columns, grid_rows, channel_tiles;
    uint32_t in_base, out_base;
    uint32_t groups, group_inputs, group_outputs;
    uint32_t depth, slice_depth, group_weights;
    uint32_t pixel_count, pixel_pitch, input_pitch, no_pitch;
} layer_push;

static weft_status write_activation(const void *context, wf_bytes *text) {
    const wf_variable x = {"x", WEFT_TYPE_F32, 0};
    const wf_expression expression = {context, &x, 1, WEFT_TYPE_F32, {WEFT_TYPE_F32}, 1};
    return wf_expression_write(&expression, "activate", text);
}

/* For divide() in layer.glsl. */
static void find_reciprocal(uint64_t divisor, uint32_t reciprocal[2]) {
    const uint64_t power = wf_power_of_two_up(divisor);
    reciprocal[0] = (uint32_t)(((power - divisor) << 32) / divisor + 1);
    reciprocal[1] = (uint32_t)__builtin_ctzll(power);
}

weft_status wf_launch_layer(const wf_op *op, const wf_layer *layer, wf_launch launch,
                            wf_layer_tiles tiles, weft_grid groups) {
    layer_push push = {
        .grid_columns = (uint32_t)tiles.columns,
        .grid_rows = (uint32_t)tiles.rows,
        .channel_tiles = (uint32_t)tiles.channels,
        .in_base = (uint32_t)wf_reach_of(&layer->in).below,
        .out_base = (uint32_t)wf_reach_of(&layer->out).below,
        .groups = (uint32_t)layer->groups,
        .group_inputs = (uint32_t)(layer->in.shape[WF_CHANNELS] / layer->groups),
        .group_outputs = (uint32_t)(layer->out.shape[WF_CHANNELS] / layer->groups),
        .slice_depth = (uint32_t)tiles.slice_depth,
        .pixel_count = (uint32_t)(layer->in.shape[WF_IMAGES] * layer->out.shape[WF_HEIGHT] *
                                  layer->out.shape[WF_WIDTH]),
        .input_pitch = (uint32_t)wf_pixel_pitch(&layer->in),
        .pixel_pitch = (uint32_t)wf_pixel_pitch(&layer->out),
    };
    for (uint32_t axis = 0; axis < WF_IMAGE_AXES; axis++) {
        push.in_shape[axis] = (uint32_t)layer->in.shape[axis];
        push.in_strides[axis] = (uint32_t)wf_step(&layer->in, axis);
        push.out_shape[axis] = (uint32_t)layer->out.shape[axis];
        push.out_strides[axis] = (uint32_t)wf_step(&layer->out, axis);
    }
    for (uint32_t i = 0; i < 2; i++) {
        const wf_window *window = &layer->windows[i];
        push.size[i] = window->size;
        push.stride[i] = window->stride;
        push.dilation[i] = window->dilation;
        push.start[i] = (uint32_t)window->start;
        push.end[i] = (uint32_t)window->end;
    }
    push.depth = push.size[0] * push.size[1] * push.group_inputs;
    push.group_weights = push.depth * push.group_outputs;
    const uint64_t divisors[] = {tiles.columns,     tiles.rows,         tiles.channels, push.groups,
                                 push.group_inputs, push.group_outputs, push.size[1]};
    for (size_t i = 0; i < WF_COUNT(divisors); i++) {
        find_reciprocal(wf_max(divisors[i], 1), push.reciprocals[i]);
    }

    const weft_tensor *tensors[] = {&layer->in, &layer->out, &layer->weights, &layer->bias,
                                    &layer->residual};
    weft_array arrays[WF_COUNT(tensors)];
    for (size_t i = 0; i < WF_COUNT(tensors); i++) {
        arrays[i] = tensors[i]->buffer ? wf_array_of(tensors[i]) : (weft_array){0};
    }
    if (layer->weights.buffer) {
        const char *text = layer->activation ? layer->activation : "x";
        launch.generator = (wf_generator){write_activation, text, {text, strlen(text) + 1}, false};
    }
    launch.value_type = WEFT_TYPE_F32;
    launch.arrays = arrays;
    launch.array_count = WF_COUNT(arrays);
    launch.push = &push;
    launch.push_size = sizeof push;
    return wf_op_launch(op, &launch, groups);
}

weft_status wf_launch_positions(const wf_op *op, const wf_layer *layer, wf_launch launch,
                                uint32_t channels, uint32_t strip) {
    const uint64_t *shape = layer->out.shape;
    wf_add_define(&launch, "CHANNELS", channels);
    wf_add_define(&launch, "STRIP", strip);
    wf_add_define(&launch, "CHANNELS_LAST", layer->out.strides[WF_CHANNELS] == 1);
    launch.group_size = wf_group_size(op, 128);
    const wf_layer_tiles tiles = {.channels = shape[WF_CHANNELS] / channels,
                                  .rows = wf_divide_up(shape[WF_HEIGHT], strip),
                                  .columns = shape[WF_WIDTH]};
    const uint64_t positions = shape[WF_IMAGES] * tiles.channels * tiles.rows * tiles.columns;
    return wf_launch_layer(op, layer, launch, tiles,
                           weft_grid1(wf_divide_up(positions, launch.group_size)));
}
