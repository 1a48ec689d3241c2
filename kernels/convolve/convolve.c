#include "kernels/tensor/tensor.h"

#include <inttypes.h>

#define SMALL_FILTER 49 /* taps */

typedef struct convolution {
    const weft_convolve_options *options;
    weft_array in, out, filter;
    weft_type type;
    uint64_t images, out_rows, out_columns;
    uint32_t top, left;
    uint32_t group_size, lanes, rows; /* as in convolve.comp */
} convolution;

/* Returns an upper bound on the kernel's shared memory. */
static uint64_t shared_size(const convolution *c) {
    const weft_convolve_options *o = c->options;
    uint64_t lines = c->group_size / c->lanes * c->rows + o->filter_rows - 1;
    uint64_t quads = c->lanes + (o->filter_columns + 5) / 4;
    return (4 * lines * quads + o->filter_rows * o->filter_columns + 4) * weft_type_size(c->type);
}

static void plan(const wf_op *op, convolution *c) {
    static const wf_knob knobs[] = {{"group_size", {64, 128, 256, 512}},
                                    {"lanes", {8, 16, 32, 64}},
                                    {"rows", {1, 2, 4, 8}},
                                    {0}};
    const weft_convolve_options *o = c->options;
    uint32_t choice[] = {op->cpu ? 64 : 256, op->cpu ? 16 : 32, 4};
    wf_op_tuned(op, knobs, c->in.type, wf_power_of_two_up(o->filter_columns), choice);
    c->lanes = (uint32_t)wf_min(wf_power_of_two_up(wf_divide_up(c->out_columns, 4)), choice[1]);
    c->group_size =
        wf_group_size(op, wf_min(choice[0], c->lanes * wf_power_of_two_up(c->out_rows)));
    c->rows = (uint32_t)wf_min(wf_divide_up(c->out_rows * c->lanes, c->group_size), choice[2]);
    /* Shrinks the tile until it fits. If even the smallest does not, the kernel is refused. */
    while (shared_size(c) > op->device->limits.max_shared_size) {
        if (c->rows > 1) {
            c->rows /= 2;
        } else if (c->lanes > 8 || c->group_size > wf_max(32, op->subgroup_size)) {
            c->lanes = (uint32_t)wf_max(c->lanes / 2, wf_min(c->lanes, 8));
            c->group_size = wf_group_size(op, wf_max(c->group_size / 2, 32));
        } else {
            break;
        }
    }
}

/* Computes `rows` rows of the output from `row` on: of one image, or all of several. */
static weft_status convolve_band(const wf_op *op, const convolution *c, uint64_t image,
                                 uint64_t images, uint64_t row, uint64_t rows) {
    const weft_convolve_options *o = c->options;
    uint64_t top = c->top - wf_min(row, c->top);
    uint64_t in_row = row + top - c->top;
    uint64_t in_rows = wf_min(rows + o->filter_rows - 1 - top, o->rows - in_row);
    const weft_array arrays[] = {
        wf_part(c->in, (image * o->rows + in_row) * o->columns, images * in_rows * o->columns),
        wf_part(c->out, (image * c->out_rows + row) * c->out_columns,
                images * rows * c->out_columns),
        c->filter,
    };
    const uint32_t push[] = {(uint32_t)in_rows,        (uint32_t)o->columns, (uint32_t)rows,
                             (uint32_t)c->out_columns, (uint32_t)top,        o->flip};
    bool wide = (o->columns | c->out_columns) % 4 == 0 && wf_is_aligned(arrays[0]) &&
                wf_is_aligned(arrays[1]);
    wf_launch launch = {
        .file = "convolve/convolve.comp",
        .defines = {{"CLAMP", o->border != WEFT_BORDER_ZERO},
                    {"SMALL", o->filter_rows * o->filter_columns <= SMALL_FILTER}},
        .group_size = c->group_size,
        .constants = {c->lanes, c->rows, o->filter_rows, o->filter_columns, c->left},
        .access = wide ? WF_WIDE : WF_NARROW,
        .value_type = c->type,
        .arrays = arrays,
        .array_count = WF_COUNT(arrays),
        .push = push,
        .push_size = sizeof push,
    };
    uint64_t tiles = wf_divide_up(c->out_columns, 4 * c->lanes) *
                     wf_divide_up(rows, c->group_size / c->lanes * c->rows);
    return wf_op_launch(op, &launch, weft_grid1(images * tiles));
}

static weft_status convolve_bands(const wf_op *op, const convolution *c) {
    const weft_convolve_options *o = c->options;
    uint64_t lines = wf_piece_length(op, &(weft_array){.type = c->type}, 1) / o->columns;
    if (lines < wf_min(o->filter_rows, o->rows)) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED,
                       "the image's rows under the filter pass the size of a binding, %" PRIu64
                       " bytes",
                       op->max_view_size);
    }
    uint64_t batch = wf_max(lines / o->rows, 1);
    uint64_t band = lines >= o->rows ? c->out_rows : lines - (o->filter_rows - 1);
    for (uint64_t image = 0; image < c->images; image += batch) {
        for (uint64_t row = 0; row < c->out_rows; row += band) {
            WF_TRY(convolve_band(op, c, image, wf_min(batch, c->images - image), row,
                                 wf_min(band, c->out_rows - row)));
        }
    }
    return WEFT_OK;
}

static weft_status check_shape(convolution *c) {
    const weft_convolve_options *o = c->options;
    WF_TRY(WF_CHECK_OPTIONS(o));
    if (o->filter_rows - 1 >= WEFT_MAX_FILTER_SIZE ||
        o->filter_columns - 1 >= WEFT_MAX_FILTER_SIZE) {
        return wf_fail(WEFT_ERROR_INVALID, "the filter is %u by %u, but each side must be 1 to %d",
                       o->filter_rows, o->filter_columns, WEFT_MAX_FILTER_SIZE);
    }
    if ((unsigned)o->border > WEFT_BORDER_VALID) {
        return wf_fail(WEFT_ERROR_INVALID, "unknown border %d", (int)o->border);
    }
    bool valid = o->border == WEFT_BORDER_VALID;
    c->top = valid ? 0 : (o->filter_rows - 1) / 2;
    c->left = valid ? 0 : (o->filter_columns - 1) / 2;
    c->out_rows = o->rows - (valid ? wf_min(o->filter_rows - 1, o->rows) : 0);
    c->out_columns = o->columns - (valid ? wf_min(o->filter_columns - 1, o->columns) : 0);
    WF_TRY(wf_count_matrices(c->in, o->rows, o->columns, &c->images));
    WF_TRY(wf_check_length("the filter", c->filter, o->filter_rows * o->filter_columns));
    return wf_check_length("the output", c->out, c->images * c->out_rows * c->out_columns);
}

static weft_status convolve(const wf_op *op, convolution *c) {
    WF_TRY(wf_check_array("the input", c->in, WF_FLOAT_TYPES));
    WF_TRY(wf_check_array("the output", c->out, WF_FLOAT_TYPES));
    WF_TRY(wf_check_array("the filter", c->filter, WF_FLOAT_TYPES));
    WF_TRY(wf_check_apart("the input", c->in, c->out, false));
    WF_TRY(wf_check_apart("the filter", c->filter, c->out, false));
    WF_TRY(check_shape(c));
    c->type = wf_common_type(wf_common_type(c->in.type, c->out.type), c->filter.type);
    WF_TRY(wf_check_arithmetic(op, c->type));
    if (c->out.view.size == 0) {
        return WEFT_OK;
    }
    plan(op, c);
    return convolve_bands(op, c);
}

weft_status weft_convolve(weft_queue *queue, weft_array out, weft_array in, weft_array filter,
                          const weft_convolve_options *options) {
    static const weft_convolve_options defaults;
    wf_op op;
    WF_TRY(wf_op_begin(&op, "convolve", queue));
    convolution c = {
        .options = options ? options : &defaults, .in = in, .out = out, .filter = filter};
    return wf_op_end(&op, convolve(&op, &c));
}

static weft_status convolve_tensors(wf_op *op, weft_tensor *out, weft_tensor *in,
                                    weft_tensor *filter, weft_convolve_options *o) {
    WF_TRY(wf_check_tensor("the input", in, WF_FLOAT_TYPES));
    WF_TRY(wf_check_output("the output", out, WF_FLOAT_TYPES));
    WF_TRY(wf_check_tensor("the filter", filter, WF_FLOAT_TYPES));
    if (in->rank < 2 || filter->rank != 2) {
        return wf_fail(WEFT_ERROR_INVALID, "the input needs two axes or more, and the filter two");
    }
    weft_tensor result = *in;
    for (uint32_t axis = 0; axis < 2 && o->border == WEFT_BORDER_VALID; axis++) {
        uint64_t *extent = &result.shape[in->rank - 2 + axis];
        *extent -= wf_min(filter->shape[axis] - 1, *extent);
    }
    WF_TRY(wf_check_shape("the output", out, &result));
    o->rows = in->shape[in->rank - 2];
    o->columns = in->shape[in->rank - 1];
    o->filter_rows = (uint32_t)wf_min(filter->shape[0], UINT32_MAX);
    o->filter_columns = (uint32_t)wf_min(filter->shape[1], UINT32_MAX);
    weft_tensor *inputs[] = {in, filter};
    for (size_t i = 0; i < WF_COUNT(inputs); i++) {
        WF_TRY(wf_keep_apart(op, inputs[i], out, false));
        WF_TRY(wf_stage_input(op, inputs[i], WF_DENSE_FORM));
    }
    WF_TRY(wf_stage_output(op, out, WF_DENSE_FORM, false));
    return convolve(
        op, &(convolution){o, wf_array_of(in), wf_array_of(out), .filter = wf_array_of(filter)});
}

weft_status weft_tensor_convolve(weft_queue *queue, weft_tensor out, weft_tensor in,
                                 weft_tensor filter, weft_border border, bool flip) {
    wf_op op;
    WF_TRY(wf_op_begin(&op, "convolve", queue));
    weft_convolve_options options = {.border = border, .flip = flip};
    return wf_op_end(&op, convolve_tensors(&op, &out, &in, &filter, &options));
}
