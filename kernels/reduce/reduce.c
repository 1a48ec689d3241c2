#include "kernels/common/rows.h"
#include "kernels/expression/fusion.h"

#include <stdio.h>
#include <string.h>

#define POSITION_TYPES                                                                             \
    (WF_TYPE_BIT(WEFT_TYPE_I32) | WF_TYPE_BIT(WEFT_TYPE_U32) | WF_TYPE_BIT(WEFT_TYPE_I64) |        \
     WF_TYPE_BIT(WEFT_TYPE_U64))

/* The bindings of reduce.comp. */
enum { SOURCE, RESULT, EARLIER_POSITIONS, POSITIONS, OPERANDS };

typedef struct reduction {
    wf_combiner combiner;
    int search; /* 1 for ARGMAX, -1 for ARGMIN, else 0 */
    wf_strided out;
    /* These describe the current pass. Only the first can have a fusion or a length. */
    wf_rows rows;
    const wf_fusion *fusion;
    weft_view length;
    wf_strided arrays[OPERANDS + WF_MAX_FUSED];
} reduction;

static void plan_pass(const wf_op *op, wf_rows *rows, weft_type type) {
    static const wf_knob knobs[] = {{"group_size", {32, 128, 256, 512, 1024}},
                                    {"quads", {2, 4, 8}},
                                    {"tiles", {1, 4, 16, 64, 256}},
                                    {0}};
    if (rows->across) {
        wf_rows_fit_across(op, rows, UINT64_MAX);
        return;
    }
    uint32_t choice[] = {op->cpu ? 32 : 256, 4, op->cpu ? 256 : 16};
    wf_op_tuned(op, knobs, type, 0, choice);
    uint32_t lanes = op->cpu ? op->subgroup_size : wf_group_size(op, choice[0]);
    uint64_t tile = 4 * lanes * choice[1];
    /* Long chunks cost least, as long as they fill the device many times over. */
    uint64_t share = rows->count * rows->length / ((op->cpu ? 8ULL : 64ULL) * op->compute_units);
    rows->chunk = wf_min(wf_max(wf_power_of_two_up(share), tile), tile * choice[2]);
    rows->chunk = wf_max(rows->chunk, 1024);
    /* A row that the largest group reads in the time of a dispatch is not worth a second pass. */
    uint64_t one_pass = (op->slow_dispatch ? 128ULL : 32ULL) * op->max_group_size;
    one_pass = op->cpu ? rows->chunk : one_pass;
    if (rows->length > rows->chunk && rows->length <= one_pass) {
        rows->chunk = one_pass;
        lanes = op->max_group_size;
    }
    rows->chunk = wf_min(rows->chunk, rows->limit);
    /* Short rows get small teams, which have little to combine. The cache makes up for their loads,
     * which do not coalesce. */
    rows->min_lanes = rows->length % 4 == 0 ? 2 : 1;
    wf_rows_fit_team(op, rows, choice[1], lanes, choice[0]);
}

static weft_status write_kernel(const void *context, wf_bytes *text) {
    const reduction *r = context;
    WF_TRY(r->combiner.generator.write(&r->combiner, text));
    return wf_fusion_write(r->fusion, text);
}

static weft_status run_pass(const wf_op *op, const reduction *r) {
    const wf_fusion *fusion = r->fusion;
    const size_t count = OPERANDS + (fusion ? fusion->expression.variable_count : 0);
    for (wf_piece piece = {0}; wf_next_piece(&r->rows, &piece);) {
        wf_strided arrays[WF_COUNT(r->arrays)];
        wf_access access = wf_piece_access(&piece, NULL, 0);
        for (size_t i = 0; i < count; i++) {
            bool is_table = fusion && i >= OPERANDS && fusion->variables[i - OPERANDS].table_rank;
            bool is_output = i == RESULT || i == POSITIONS;
            arrays[i] = is_table ? r->arrays[i]
                        : is_output
                            ? wf_strided_part(r->arrays[i], piece.first_team, piece.push.teams)
                            : wf_strided_part(r->arrays[i], piece.first, piece.size);
            bool streamed = !is_table && !is_output && i != EARLIER_POSITIONS;
            access = streamed && wf_piece_access(&piece, &arrays[i], 1) == WF_NARROW ? WF_NARROW
                                                                                     : access;
        }
        struct {
            struct wf_rows_push rows;
            uint32_t identity[2], first_column[2];
        } push = {piece.push,
                  {r->combiner.identity[0], r->combiner.identity[1]},
                  {(uint32_t)piece.column, (uint32_t)(piece.column >> 32)}};
        wf_launch launch = {
            .file = "reduce/reduce.comp",
            .defines = {{"MAPPED", fusion != NULL}, {"SEARCH", r->search}},
            .access = r->length.buffer && access == WF_WIDE ? WF_WIDE_RAGGED : access,
            .value_type = r->combiner.type,
            .generator = r->combiner.generator,
            .strided = arrays,
            .array_count = count,
            .push = &push,
            .push_size = sizeof push,
            .length = r->length,
        };
        if (fusion) {
            launch.generator = (wf_generator){write_kernel,
                                              r,
                                              {fusion->key.data, fusion->key.size},
                                              r->combiner.generator.is_plain && fusion->is_plain};
            launch.words = fusion->words;
            launch.word_count = fusion->word_count;
        }
        WF_TRY(wf_launch_piece(op, &r->rows, &piece, &launch));
    }
    return WEFT_OK;
}

static weft_status run_passes(wf_op *op, reduction *r, weft_type type, weft_type widest) {
    wf_strided *arrays = r->arrays;
    const weft_array widths[] = {
        {.type = r->search ? WEFT_TYPE_U64 : r->combiner.type}, {.type = widest}, r->out.array};
    r->rows.limit = wf_piece_length(op, widths, WF_COUNT(widths));
    arrays[EARLIER_POSITIONS] = (wf_strided){0};
    for (;; type = r->combiner.type) {
        plan_pass(op, &r->rows, type);
        uint64_t chunks = wf_chunks_in_row(&r->rows);
        arrays[RESULT] = arrays[POSITIONS] = (wf_strided){0};
        if (chunks == 1) {
            arrays[r->search ? POSITIONS : RESULT] = r->out;
            return run_pass(op, r);
        }
        WF_TRY(wf_op_scratch(op, r->combiner.type, r->rows.count * chunks, &arrays[RESULT].array));
        if (r->search) {
            WF_TRY(
                wf_op_scratch(op, WEFT_TYPE_U64, r->rows.count * chunks, &arrays[POSITIONS].array));
        }
        WF_TRY(run_pass(op, r));
        r->rows.length = chunks;
        r->rows.across = false;
        r->fusion = NULL;
        r->length = (weft_view){0};
        arrays[SOURCE] = arrays[RESULT];
        arrays[EARLIER_POSITIONS] = arrays[POSITIONS];
    }
}

/* ---- Tensors ---- */

/* A call's tensors: the input, the output with the input's rank, and those of a fusion. */
enum { IN, OUT, FUSED };

static weft_status choose_combiner(const wf_op *op, reduction *r,
                                   const weft_tensor_reduce_options *options, weft_type in,
                                   weft_type out) {
    weft_operator combine = r->search > 0   ? WEFT_OPERATOR_MAX
                            : r->search < 0 ? WEFT_OPERATOR_MIN
                                            : options->op;
    WF_TRY(wf_check_type("what is reduced", in, WF_NUMBER_TYPES));
    WF_TRY(wf_combiner_init(&r->combiner, combine, options->expression, options->identity, in,
                            r->search ? in : out));
    return wf_check_arithmetic(op, r->combiner.type);
}

/* Moves the reduced axes to the end, and sets the rows. A position keeps their order. */
static void arrange(reduction *r, weft_tensor *tensors, size_t count) {
    const uint32_t rank = tensors[IN].rank;
    uint32_t reduced = 0;
    for (uint32_t axis = 0; axis + reduced < rank;) {
        if (tensors[OUT].shape[axis] != 1) {
            axis++;
            continue;
        }
        for (size_t i = 0; i < count; i++) {
            tensors[i] = wf_axis_last(tensors[i], axis);
        }
        reduced++;
    }
    wf_order_axes(tensors, count, 0, rank - reduced);
    wf_order_axes(tensors, count, r->search ? rank : rank - reduced, rank);
    r->rows = wf_rows_in(&tensors[IN], reduced);
}

static weft_status check_positions(const reduction *r, weft_type type) {
    if (r->search && weft_type_size(type) == 4 &&
        r->rows.length > (type == WEFT_TYPE_I32 ? INT32_MAX : UINT32_MAX) + 1ULL) {
        return wf_fail(WEFT_ERROR_INVALID, "positions in rows this long need a 64-bit output");
    }
    return WEFT_OK;
}

/* If an operand is too large to be read in place, the map is a pass of its own. */
static weft_status map_first(wf_op *op, wf_fusion *fusion, weft_tensor *tensors) {
    const weft_tensor out = tensors[OUT];
    WF_TRY(wf_scratch_like(op, fusion->expression.results[0], &tensors[IN], &tensors[IN]));
    tensors[OUT] = tensors[IN];
    fusion->first_binding = 1;
    WF_TRY(wf_map(op, fusion, &tensors[OUT]));
    tensors[OUT] = out;
    return WEFT_OK;
}

static weft_status run(wf_op *op, reduction *r, wf_fusion *fusion, weft_tensor *tensors) {
    const size_t fused = fusion ? fusion->expression.variable_count : 0;
    WF_TRY(wf_find_length(tensors, FUSED + fused, &r->length));
    if (r->length.buffer && tensors[OUT].shape[0] != 1) {
        return wf_fail(WEFT_ERROR_INVALID,
                       "an input with a length on the device is reduced to one element");
    }
    tensors[IN].length = r->length;
    arrange(r, tensors, FUSED + fused);
    WF_TRY(check_positions(r, tensors[OUT].type));
    r->fusion = fusion;
    weft_type widest = tensors[IN].type;
    for (const weft_tensor *each = tensors + FUSED; each < tensors + FUSED + fused; each++) {
        r->fusion =
            (each->buffer && wf_is_dense(each)) || wf_fits_binding(op, each) ? r->fusion : NULL;
        widest = weft_type_size(each->type) > weft_type_size(widest) ? each->type : widest;
    }
    if (r->fusion) {
        fusion->first_binding = OPERANDS;
        r->arrays[SOURCE] = (wf_strided){0};
        for (size_t i = 0; i < fused; i++) {
            r->arrays[OPERANDS + i] = wf_fusion_array(fusion, i, &tensors[FUSED + i]);
        }
    } else {
        WF_TRY(fusion ? map_first(op, fusion, tensors)
                      : wf_stage_input(op, &tensors[IN], WF_STRIDED_FORM));
        r->rows.across &= !wf_is_dense(&tensors[IN]);
        r->arrays[SOURCE] = wf_strided_of(&tensors[IN]);
    }
    WF_TRY(wf_stage_output(op, &tensors[OUT], WF_STRIDED_FORM, false));
    r->out = wf_strided_of(&tensors[OUT]);
    return run_passes(op, r, tensors[IN].type, widest);
}

static weft_status run_mapped(wf_op *op, reduction *r, wf_fusion *fusion, weft_tensor *tensors,
                              const weft_tensor_reduce_options *options, bool is_plain) {
    const size_t count = options->operand_count + 1;
    if (count > WEFT_MAX_OPERANDS || count == 0 || (count > 1 && !options->operands)) {
        return wf_fail(WEFT_ERROR_INVALID, "the operands must be an array of at most %d",
                       WEFT_MAX_OPERANDS - 1);
    }
    weft_tensor_operand operands[WF_MAX_FUSED];
    operands[0] = weft_tensor_input("x", tensors[IN]);
    for (size_t i = 1; i < count; i++) {
        operands[i] = options->operands[i - 1];
    }
    WF_TRY(wf_fusion_init(fusion, options->map, operands, count, &tensors[OUT], 1));
    fusion->is_plain = is_plain;
    /* The values are converted to the type in which they are combined, which is known for a plain
     * product without parsing it. */
    weft_type type = wf_common_type(tensors[IN].type, operands[count - 1].tensor.type);
    if (!is_plain) {
        WF_TRY(wf_expression_infer(&fusion->expression));
        type = fusion->expression.results[0];
    }
    WF_TRY(choose_combiner(op, r, options, type, tensors[OUT].type));
    fusion->expression.results[0] = r->combiner.type;
    fusion->expression.result_count = 1;
    wf_bytes_append(&fusion->key, r->combiner.expression, strlen(r->combiner.expression));
    WF_TRY(wf_bytes_status(&fusion->key));
    WF_TRY(wf_fusion_take(op, fusion, &tensors[IN], &tensors[OUT], 1, false, tensors + FUSED));
    return run(op, r, fusion, tensors);
}

/* Gives the output the input's rank. */
static weft_status align_output(const weft_tensor *in, weft_tensor *out) {
    if (weft_tensor_broadcast(*out, in->rank, in->shape).fault) {
        return wf_fail(WEFT_ERROR_INVALID,
                       "the output has the shape %s, but needs that of the input, %s, with 1 on "
                       "the axes to reduce",
                       wf_describe_shape(out).text, wf_describe_shape(in).text);
    }
    uint64_t shape[WEFT_MAX_AXES];
    for (uint32_t axis = 0, added = in->rank - out->rank; axis < in->rank; axis++) {
        shape[axis] = axis < added ? 1 : out->shape[axis - added];
    }
    *out = weft_tensor_broadcast(*out, in->rank, shape);
    return WEFT_OK;
}

static weft_status reduce(wf_op *op, const weft_tensor *out, const weft_tensor *in,
                          const weft_tensor_reduce_options *options, bool is_plain) {
    reduction r; /* It is large, and most of it is never used, so it is not zeroed. */
    r.search = (options->op == WEFT_OPERATOR_ARGMAX) - (options->op == WEFT_OPERATOR_ARGMIN);
    weft_tensor tensors[FUSED + WF_MAX_FUSED + 1];
    tensors[IN] = *in;
    tensors[OUT] = *out;
    WF_TRY(WF_CHECK_OPTIONS(options));
    WF_TRY(wf_check_tensor("the input", in,
                           (options->map ? WF_ALL_TYPES : WF_NUMBER_TYPES) | WF_WITH_LENGTH));
    WF_TRY(wf_check_output("the output", out, r.search ? POSITION_TYPES : WF_NUMBER_TYPES));
    WF_TRY(align_output(in, &tensors[OUT]));
    if (options->map) {
        wf_fusion fusion;
        fusion.key = (wf_bytes){0};
        weft_status status = run_mapped(op, &r, &fusion, tensors, options, is_plain);
        wf_bytes_free(&fusion.key);
        return status;
    }
    WF_TRY(choose_combiner(op, &r, options, in->type, out->type));
    WF_TRY(wf_keep_apart(op, &tensors[IN], out, false));
    return run(op, &r, NULL, tensors);
}

weft_status weft_tensor_reduce(weft_queue *queue, weft_tensor out, weft_tensor in,
                               const weft_tensor_reduce_options *options) {
    static const weft_tensor_reduce_options defaults;
    wf_op op;
    WF_TRY(wf_op_begin(&op, "reduce", queue));
    return wf_op_end(&op, reduce(&op, &out, &in, options ? options : &defaults, false));
}

/* ---- Arrays ---- */

static weft_status check_factor(weft_array out, weft_array in, const weft_reduce_options *options) {
    if (options->op != WEFT_OPERATOR_DOT) {
        return options->other.view.buffer
                   ? wf_fail(WEFT_ERROR_INVALID, "a second factor needs WEFT_OPERATOR_DOT")
                   : WEFT_OK;
    }
    WF_TRY(wf_check_array("the second factor", options->other, WF_NUMBER_TYPES));
    WF_TRY(wf_check_length("the second factor", options->other, wf_length(in)));
    return wf_check_apart("the second factor", options->other, out, false);
}

static weft_status reduce_array(wf_op *op, weft_array out, weft_array in,
                                const weft_reduce_options *options) {
    weft_tensor matrix;
    WF_TRY(WF_CHECK_OPTIONS(options));
    WF_TRY(wf_check_array("the input", in, WF_NUMBER_TYPES));
    WF_TRY(wf_check_array("the output", out, WF_NUMBER_TYPES));
    WF_TRY(wf_check_apart("the input", in, out, false));
    WF_TRY(check_factor(out, in, options));
    WF_TRY(wf_rows_of(in, options->row_length, &matrix));
    if (in.view.size == 0) {
        matrix = weft_tensor_of(in.view, in.type, WEFT_SHAPE(wf_length(out), 0));
    }
    WF_TRY(wf_check_length("the output", out, matrix.shape[0]));
    const weft_tensor column = weft_tensor_of(out.view, out.type, WEFT_SHAPE(wf_length(out), 1));
    weft_tensor_reduce_options given = {options->op, options->expression,
                                        .identity = options->identity};
    if (options->op != WEFT_OPERATOR_DOT) {
        return reduce(op, &column, &matrix, &given, false);
    }
    /* The factors are multiplied in the type of the sum. */
    wf_combiner sum;
    WF_TRY(wf_combiner_init(&sum, WEFT_OPERATOR_SUM, NULL, 0,
                            wf_common_type(in.type, options->other.type), out.type));
    char product[32];
    snprintf(product, sizeof product, "%s(x) * %s(y)", weft_type_name(sum.type),
             weft_type_name(sum.type));
    const weft_tensor_operand other = weft_tensor_input(
        "y", weft_tensor_of(options->other.view, options->other.type, 2, matrix.shape));
    given = (weft_tensor_reduce_options){
        .expression = options->expression, .map = product, .operands = &other, .operand_count = 1};
    return reduce(op, &column, &matrix, &given, true);
}

weft_status weft_reduce(weft_queue *queue, weft_array out, weft_array in,
                        const weft_reduce_options *options) {
    static const weft_reduce_options defaults;
    wf_op op;
    WF_TRY(wf_op_begin(&op, "reduce", queue));
    return wf_op_end(&op, reduce_array(&op, out, in, options ? options : &defaults));
}
