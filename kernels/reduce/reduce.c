#include "kernels/common/rows.h"

#define POSITION_TYPES                                                                             \
    (WF_TYPE_BIT(WEFT_TYPE_I32) | WF_TYPE_BIT(WEFT_TYPE_U32) | WF_TYPE_BIT(WEFT_TYPE_I64) |        \
     WF_TYPE_BIT(WEFT_TYPE_U64))

/* The bindings of reduce.comp. The first two are streamed. */
enum { SOURCE, FACTOR, RESULT, EARLIER_POSITIONS, POSITIONS, BINDING_COUNT };

typedef struct reduction {
    wf_combiner combiner;
    int search; /* 1 for ARGMAX, -1 for ARGMIN, else 0 */
    weft_array out;
    wf_rows rows;                     /* of the current pass */
    weft_array arrays[BINDING_COUNT]; /* of the current pass */
} reduction;

static void plan_pass(const wf_op *op, wf_rows *rows, weft_type type) {
    static const wf_knob knobs[] = {{"group_size", {32, 128, 256, 512, 1024}},
                                    {"quads", {2, 4, 8}},
                                    {"tiles", {1, 4, 16, 64, 256}},
                                    {0}};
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

static weft_status run_pass(const wf_op *op, const reduction *r) {
    for (wf_piece piece = {0}; wf_next_piece(&r->rows, &piece);) {
        weft_array arrays[BINDING_COUNT];
        for (int i = 0; i < BINDING_COUNT; i++) {
            arrays[i] = i == RESULT || i == POSITIONS
                            ? wf_part(r->arrays[i], piece.first_team, piece.push.teams)
                            : wf_part(r->arrays[i], piece.first, piece.size);
        }
        struct {
            struct wf_rows_push rows;
            uint32_t identity[2], first_column[2];
        } push = {piece.push,
                  {r->combiner.identity[0], r->combiner.identity[1]},
                  {(uint32_t)piece.column, (uint32_t)(piece.column >> 32)}};
        wf_launch launch = {
            .file = "reduce/reduce.comp",
            .defines = {{"DOT", arrays[FACTOR].view.buffer != NULL}, {"SEARCH", r->search}},
            .access = wf_piece_access(&piece, arrays, FACTOR + 1),
            .value_type = r->combiner.type,
            .generator = r->combiner.generator,
            .arrays = arrays,
            .array_count = BINDING_COUNT,
            .push = &push,
            .push_size = sizeof push,
        };
        WF_TRY(wf_launch_piece(op, &r->rows, &piece, &launch));
    }
    return WEFT_OK;
}

static weft_status run_passes(wf_op *op, reduction *r) {
    weft_array *arrays = r->arrays;
    weft_array widest = {.type = r->search ? WEFT_TYPE_U64 : r->combiner.type};
    r->rows.limit = wf_piece_length(op, &widest, 1);
    for (;;) {
        plan_pass(op, &r->rows, arrays[SOURCE].type);
        uint64_t chunks = wf_chunks_in_row(&r->rows);
        arrays[RESULT] = arrays[POSITIONS] = (weft_array){0};
        if (chunks == 1) {
            arrays[r->search ? POSITIONS : RESULT] = r->out;
            return run_pass(op, r);
        }
        WF_TRY(wf_op_scratch(op, r->combiner.type, r->rows.count * chunks, &arrays[RESULT]));
        if (r->search) {
            WF_TRY(wf_op_scratch(op, WEFT_TYPE_U64, r->rows.count * chunks, &arrays[POSITIONS]));
        }
        WF_TRY(run_pass(op, r));
        r->rows.length = chunks;
        arrays[SOURCE] = arrays[RESULT];
        arrays[FACTOR] = (weft_array){0};
        arrays[EARLIER_POSITIONS] = arrays[POSITIONS];
    }
}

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

static weft_status choose_combiner(const wf_op *op, reduction *r,
                                   const weft_reduce_options *options) {
    weft_type type = wf_common_type(r->arrays[SOURCE].type, r->arrays[SOURCE].type);
    weft_operator combine = options->op;
    if (r->search) {
        combine = r->search > 0 ? WEFT_OPERATOR_MAX : WEFT_OPERATOR_MIN;
    } else if (WF_TYPE_BIT(r->out.type) & WF_FLOAT_TYPES) {
        type = wf_common_type(type, r->out.type);
    }
    if (combine == WEFT_OPERATOR_DOT) {
        combine = WEFT_OPERATOR_SUM;
        type = wf_common_type(type, options->other.type);
    }
    WF_TRY(wf_check_arithmetic(op, type));
    return wf_combiner_init(&r->combiner, combine, options->expression, options->identity, type);
}

static weft_status reduce(wf_op *op, weft_array out, weft_array in,
                          const weft_reduce_options *options) {
    reduction r = {
        .search = (options->op == WEFT_OPERATOR_ARGMAX) - (options->op == WEFT_OPERATOR_ARGMIN),
        .out = out,
        .arrays = {in, options->other},
    };
    WF_TRY(WF_CHECK_OPTIONS(options));
    WF_TRY(wf_check_array("the input", in, WF_NUMBER_TYPES));
    WF_TRY(wf_check_array("the output", out, r.search ? POSITION_TYPES : WF_NUMBER_TYPES));
    WF_TRY(wf_check_apart("the input", in, out, false));
    WF_TRY(check_factor(out, in, options));
    WF_TRY(choose_combiner(op, &r, options));
    WF_TRY(wf_rows_of(in, options->row_length, &r.rows));
    if (in.view.size == 0) {
        r.rows = (wf_rows){.count = wf_length(out)};
        return r.search ? weft_fill(op->queue, out.view, UINT32_MAX) : run_passes(op, &r);
    }
    WF_TRY(wf_check_length("the output", out, r.rows.count));
    if (r.search && weft_type_size(out.type) == 4 &&
        r.rows.length - 1 > (out.type == WEFT_TYPE_I32 ? INT32_MAX : UINT32_MAX)) {
        return wf_fail(WEFT_ERROR_INVALID, "positions in rows this long need a 64-bit output");
    }
    return run_passes(op, &r);
}

weft_status weft_reduce(weft_queue *queue, weft_array out, weft_array in,
                        const weft_reduce_options *options) {
    static const weft_reduce_options defaults;
    wf_op op;
    WF_TRY(wf_op_begin(&op, "reduce", queue));
    return wf_op_end(&op, reduce(&op, out, in, options ? options : &defaults));
}
