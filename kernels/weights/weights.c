/* Packs weights, and looks up their rows. */
#include "kernels/weights/weights.h"

#include <inttypes.h>
#include <stdlib.h>

enum { LINE_SIZE = 128, WORD_PLANE_SIZE = 4 * WF_STRIP_ROWS, MAX_COLUMNS = 1 << 20 };

static const struct format {
    const char *name;
    uint32_t block_length, block_size; /* as stored */
    uint32_t code_bits;
    bool has_scales, has_supers, has_row_factors; /* as in formats.glsl */
} formats[] = {
    [WEFT_WEIGHTS_F16] = {"f16", 1, 2, .code_bits = 16},
    [WEFT_WEIGHTS_BF16] = {"bf16", 1, 2, .code_bits = 16},
    [WEFT_WEIGHTS_F8_E4M3] = {"f8_e4m3", 1, 1, 8, .has_row_factors = true},
    [WEFT_WEIGHTS_F8_E5M2] = {"f8_e5m2", 1, 1, 8, .has_row_factors = true},
    [WEFT_WEIGHTS_Q8_0] = {"q8_0", 32, 34, 8, .has_scales = true},
    [WEFT_WEIGHTS_Q4_0] = {"q4_0", 32, 18, 4, .has_scales = true},
    [WEFT_WEIGHTS_Q4_K] = {"q4_k", 256, 144, 4, .has_scales = true, .has_supers = true},
    [WEFT_WEIGHTS_Q6_K] = {"q6_k", 256, 210, 6, .has_scales = true, .has_supers = true},
};

const char *weft_weight_format_name(weft_weight_format format) {
    return (size_t)format < WF_COUNT(formats) ? formats[format].name : NULL;
}

uint64_t weft_weight_row_size(weft_weight_format format, uint64_t columns) {
    if (!weft_weight_format_name(format) || columns % formats[format].block_length != 0) {
        return 0;
    }
    return columns / formats[format].block_length * formats[format].block_size;
}

/* Half of a binding leaves room for rows as stored, which can be larger than packed ones, and for
 * a result of each. */
bool wf_next_weight_rows(const wf_op *op, const weft_weights *weights, wf_weight_rows *part) {
    part->first += part->push.rows;
    uint64_t strips = wf_max(op->max_view_size / 2 / weights->strip_size, 1);
    uint64_t rows = wf_min(weights->rows - part->first, strips * WF_STRIP_ROWS);
    part->packed =
        weft_array_of(weft_slice(weights->buffer, part->first / WF_STRIP_ROWS * weights->strip_size,
                                 wf_divide_up(rows, WF_STRIP_ROWS) * weights->strip_size),
                      WEFT_TYPE_U32);
    part->push = (struct wf_weights_push){(uint32_t)rows, (uint32_t)weights->columns,
                                          weights->steps, weights->strip_size / 8};
    return rows != 0;
}

/* ---- Packing ---- */

static weft_status describe(const wf_op *op, const weft_weights_options *options,
                            weft_weights *weights) {
    WF_TRY(WF_CHECK_OPTIONS(options));
    if (!weft_weight_format_name(options->format)) {
        return wf_fail(WEFT_ERROR_INVALID, "%d is no format of weights", (int)options->format);
    }
    const struct format *format = &formats[options->format];
    if (options->columns == 0 || options->columns % format->block_length != 0) {
        return wf_fail(WEFT_ERROR_INVALID,
                       "a row of %s is blocks of %u, which %" PRIu64 " columns are not",
                       format->name, format->block_length, options->columns);
    }
    const uint64_t steps = wf_divide_up(wf_min(options->columns, MAX_COLUMNS), WF_STEP_DEPTH);
    const uint64_t word_planes = format->has_scales * steps +
                                 format->has_supers * wf_divide_up(steps, 4) +
                                 (format->has_row_factors || options->format == WEFT_WEIGHTS_BF16);
    const uint64_t strip_size =
        wf_round_up(steps * WF_STRIP_ROWS * WF_STEP_DEPTH * format->code_bits / 8 +
                        word_planes * WORD_PLANE_SIZE,
                    LINE_SIZE);
    if (options->columns > MAX_COLUMNS || options->rows > INT32_MAX ||
        strip_size > op->max_view_size) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED, "weights have under 2^31 rows and at most 2^20 "
                                               "columns, and 16 rows must fit a binding");
    }
    *weights = (weft_weights){NULL,
                              options->format,
                              options->rows,
                              options->columns,
                              format->code_bits,
                              (uint32_t)steps,
                              (uint32_t)strip_size};
    return WEFT_OK;
}

static weft_status check_contents(const weft_weights *weights, weft_array stored,
                                  weft_tensor *scales) {
    WF_TRY(wf_check_array("the data", stored, WF_ALL_TYPES));
    uint64_t size = weights->rows * weft_weight_row_size(weights->format, weights->columns);
    if (stored.view.size != size) {
        return wf_fail(
            WEFT_ERROR_INVALID,
            "the data has %" PRIu64 " bytes, but %" PRIu64 " by %" PRIu64 " of %s take %" PRIu64,
            stored.view.size, weights->rows, weights->columns, formats[weights->format].name, size);
    }
    if (!wf_is_given(scales)) {
        return WEFT_OK;
    }
    if (!formats[weights->format].has_row_factors) {
        return wf_fail(WEFT_ERROR_INVALID, "only FP8 takes scales");
    }
    return wf_check_input("the scales", scales, WF_SINGLE_TYPES,
                          &(weft_tensor){.rank = 1, .shape = {weights->rows}});
}

/* Finds the largest finite magnitude in each row of bf16. */
static weft_status measure_rows(wf_op *op, const weft_weights *weights, weft_array stored,
                                weft_tensor *sizes) {
    const weft_tensor values =
        weft_tensor_of(stored.view, WEFT_TYPE_BF16, WEFT_SHAPE(weights->rows, weights->columns));
    WF_TRY(wf_scratch_like(op, WEFT_TYPE_F32, &(weft_tensor){.rank = 1, .shape = {weights->rows}},
                           sizes));
    const weft_tensor_reduce_options largest = {WEFT_OPERATOR_MAX,
                                                .map = "isnan(x) || isinf(x) ? 0 : abs(x)"};
    return weft_tensor_reduce(op->queue, weft_tensor_reshape(*sizes, WEFT_SHAPE(weights->rows, 1)),
                              values, &largest);
}

static weft_status pack(wf_op *op, const weft_weights *weights, weft_array stored,
                        weft_tensor *scales) {
    const uint64_t row_size = weft_weight_row_size(weights->format, weights->columns);
    /* A device with no 8-bit storage reads whole words, which the buffer may lack. And bf16 must be
     * aligned. */
    if (stored.view.offset % 2 != 0 || wf_round_up(stored.view.offset + stored.view.size, 4) >
                                           weft_buffer_size(stored.view.buffer)) {
        weft_tensor bytes = wf_tensor_of(stored);
        WF_TRY(wf_stage_input(op, &bytes, WF_COPIED_FORM));
        stored = wf_array_of(&bytes);
    }
    WF_TRY(weights->format == WEFT_WEIGHTS_BF16 ? measure_rows(op, weights, stored, scales)
                                                : wf_stage_input(op, scales, WF_STRIDED_FORM));
    for (wf_weight_rows part = {0}; wf_next_weight_rows(op, weights, &part);) {
        const wf_strided arrays[] = {
            {.array = wf_part(stored, part.first * row_size, part.push.rows * row_size)},
            {.array = part.packed},
            wf_strided_part(wf_strided_of(scales), part.first, part.push.rows)};
        const struct {
            struct wf_weights_push weights;
            uint32_t row_size;
        } push = {part.push, (uint32_t)row_size};
        const wf_launch launch = {
            .file = "weights/pack.comp",
            .defines = {{"FORMAT", weights->format}},
            .group_size = wf_group_size(op, 128),
            .strided = arrays,
            .array_count = WF_COUNT(arrays),
            .push = &push,
            .push_size = sizeof push,
        };
        WF_TRY(wf_op_launch(op, &launch,
                            weft_grid2(wf_divide_up(32ULL * weights->steps, launch.group_size),
                                       wf_divide_up(part.push.rows, WF_STRIP_ROWS))));
    }
    return WEFT_OK;
}

static weft_status create(wf_op *op, weft_view data, const weft_weights_options *options,
                          weft_weights *weights) {
    const weft_array stored = weft_array_of(data, WEFT_TYPE_U8);
    weft_tensor scales = options->scales;
    WF_TRY(describe(op, options, weights));
    WF_TRY(check_contents(weights, stored, &scales));
    WF_TRY(weft_buffer_create(op->queue,
                              wf_divide_up(weights->rows, WF_STRIP_ROWS) * weights->strip_size,
                              &(weft_buffer_options){.uninitialized = true}, &weights->buffer));
    return pack(op, weights, stored, &scales);
}

weft_status weft_weights_create(weft_queue *queue, weft_view data,
                                const weft_weights_options *options, weft_weights **weights) {
    WF_REQUIRE(weights);
    *weights = NULL;
    WF_REQUIRE(options);
    wf_op op;
    WF_TRY(wf_op_begin(&op, "weights", queue));
    weft_weights *made = calloc(1, sizeof *made);
    weft_status status =
        wf_op_end(&op, made ? create(&op, data, options, made) : wf_out_of_memory());
    if (status != WEFT_OK) {
        weft_weights_release(made);
        return status;
    }
    *weights = made;
    return WEFT_OK;
}

void weft_weights_release(weft_weights *weights) {
    if (weights) {
        weft_buffer_release(weights->buffer);
        free(weights);
    }
}

/* ---- Rows of tensors ---- */

weft_status wf_as_rows(wf_op *op, weft_tensor *tensor, bool is_output, bool read) {
    const uint64_t columns = tensor->shape[tensor->rank - 1];
    const uint64_t shape[] = {wf_count(tensor) / columns, columns};
    weft_tensor matrix = weft_tensor_reshape(*tensor, 2, shape);
    if (matrix.fault || (columns > 1 && matrix.strides[1] != 1) || matrix.strides[0] < 0) {
        WF_TRY(is_output ? wf_stage_output(op, tensor, WF_DENSE_FORM, read)
                         : wf_stage_input(op, tensor, WF_DENSE_FORM));
        matrix = weft_tensor_reshape(*tensor, 2, shape);
    }
    matrix.strides[0] = shape[0] > 1 ? matrix.strides[0] : 0;
    *tensor = matrix;
    return WEFT_OK;
}

uint64_t wf_rows_in_binding(const wf_op *op, const weft_tensor *matrix) {
    uint64_t pitch = wf_max(wf_stride_size(matrix, 0), matrix->shape[1]);
    return wf_max(op->max_view_size / sizeof(float) / pitch, 1);
}

wf_access wf_row_access(const weft_tensor *matrix) {
    bool whole = ((uint64_t)matrix->strides[0] | matrix->shape[1]) % 4 == 0;
    return whole && wf_is_aligned(wf_array_of(matrix)) ? WF_WIDE : WF_NARROW;
}

/* ---- Embeddings ---- */

static weft_status look_up(const wf_op *op, const weft_weights *weights, const weft_tensor *out,
                           wf_strided indices) {
    for (wf_weight_rows part = {0}; wf_next_weight_rows(op, weights, &part);) {
        const wf_strided arrays[] = {{.array = part.packed}, indices, {.array = wf_array_of(out)}};
        const struct {
            struct wf_weights_push weights;
            uint32_t first_row, all_rows, out_pitch;
        } push = {part.push, (uint32_t)part.first, (uint32_t)weights->rows,
                  (uint32_t)out->strides[0]};
        const wf_launch launch = {
            .file = "weights/embedding.comp",
            .defines = {{"FORMAT", weights->format}, {"STREAMS", 0}},
            .group_size = wf_group_size(op, 64),
            .access = wf_row_access(out),
            .strided = arrays,
            .array_count = WF_COUNT(arrays),
            .push = &push,
            .push_size = sizeof push,
        };
        WF_TRY(wf_op_launch(
            op, &launch,
            weft_grid2(wf_divide_up(4ULL * weights->steps, launch.group_size), out->shape[0])));
    }
    return WEFT_OK;
}

static weft_status embed(wf_op *op, weft_tensor *out, weft_tensor *indices,
                         const weft_weights *weights) {
    if (!weights || weights->rows == 0) {
        return wf_fail(WEFT_ERROR_INVALID, "the weights are null, or have no rows");
    }
    WF_TRY(wf_check_output("the output", out, WF_SINGLE_TYPES));
    if (out->rank == 0 || out->shape[out->rank - 1] != weights->columns) {
        return wf_fail(WEFT_ERROR_INVALID,
                       "the output has the shape %s, but the weights have %" PRIu64 " columns",
                       wf_describe_shape(out).text, weights->columns);
    }
    weft_tensor leading = *out;
    leading.rank--;
    WF_TRY(wf_check_input("the indices", indices, WF_INTEGER_TYPES, &leading));
    WF_TRY(wf_keep_apart(op, indices, out, false));
    WF_TRY(wf_stage_input(op, indices, WF_STRIDED_FORM));
    WF_TRY(wf_as_rows(op, out, true, false));
    const uint64_t most = wf_min(wf_rows_in_binding(op, out), op->max_view_size / 8);
    for (uint64_t first = 0; first < out->shape[0]; first += most) {
        const weft_tensor rows =
            weft_tensor_slice(*out, 0, first, wf_min(most, out->shape[0] - first), 1);
        WF_TRY(look_up(op, weights, &rows,
                       wf_strided_part(wf_strided_of(indices), first, rows.shape[0])));
    }
    return WEFT_OK;
}

weft_status weft_embedding(weft_queue *queue, weft_tensor out, weft_tensor indices,
                           const weft_weights *weights) {
    wf_op op;
    WF_TRY(wf_op_begin(&op, "embedding", queue));
    return wf_op_end(&op, embed(&op, &out, &indices, weights));
}
