#include "kernels/common/rows.h"
#include "kernels/scan/lookback.h"

enum { LINE_SIZE = 128, LONG_PER_UNIT = 1 << 15 };

/* An unaligned output needs scalar stores, which are slow. If it is long, the elements before its
 * first cache line get a dispatch of their own, so that the rest is aligned. Returns their count.
 */
static uint64_t head_length(const wf_op *op, const wf_strided *strided) {
    weft_array out = strided->array;
    if (strided->layout.rank || wf_is_aligned(out) ||
        wf_length(out) < (uint64_t)LONG_PER_UNIT * op->compute_units) {
        return 0;
    }
    return (LINE_SIZE - out.view.offset % LINE_SIZE) / weft_type_size(out.type);
}

typedef struct scan_call {
    wf_combiner combiner;
    bool exclusive, commutative;
    wf_strided in, out;
    weft_view length; /* on the device, of a single row */
} scan_call;

static weft_status scan_one_row(wf_op *op, const scan_call *s, uint64_t length) {
    const wf_combiner *combiner = &s->combiner;
    const weft_array widths[] = {s->in.array, s->out.array, {.type = combiner->type}};
    uint64_t piece_length = wf_piece_length(op, widths, WF_COUNT(widths));
    wf_strided arrays[4] = {0};
    struct {
        uint32_t identity[2], count, carry_in;
    } push = {.identity = {combiner->identity[0], combiner->identity[1]}};
    wf_launch launch = {
        .file = "scan/scan.comp",
        .defines = {{"EXCLUSIVE", s->exclusive},
                    {"IN_PLACE", wf_overlap(s->in.array, s->out.array)},
                    {"COMMUTATIVE", s->commutative}},
        .value_type = combiner->type,
        .generator = combiner->generator,
        .strided = arrays,
        .array_count = WF_COUNT(arrays),
        .push = &push,
        .push_size = sizeof push,
        .length = s->length,
    };
    uint64_t tile = wf_lookback_plan(op, length, piece_length, &launch);
    piece_length = wf_lookback_length(op, tile, piece_length);
    uint64_t head = head_length(op, &s->out);
    uint64_t all_tiles = (head != 0) + wf_divide_up(length - head, tile);
    weft_array states, bound[2];
    WF_TRY(wf_lookback_states(op, combiner->type, all_tiles, &states));
    for (uint64_t first = 0, first_tile = 0; first < length; first += push.count) {
        push.count = (uint32_t)(first < head ? head : wf_min(piece_length, length - first));
        push.carry_in = first > 0;
        uint64_t tiles = wf_divide_up(push.count, tile);
        arrays[0] = wf_strided_part(s->in, first, push.count);
        arrays[1] = wf_strided_part(s->out, first, push.count);
        bool whole = (length - first) % 4 == 0 && !s->length.buffer;
        launch.access = !wf_has_quads(&arrays[1]) ? WF_NARROW : whole ? WF_WIDE : WF_WIDE_RAGGED;
        launch.gathers = !wf_has_quads(&arrays[0]);
        launch.length_passed = first;
        wf_lookback_bind(states, combiner->type, first_tile, tiles, bound);
        arrays[2].array = bound[0];
        arrays[3].array = bound[1];
        WF_TRY(wf_op_launch(op, &launch, weft_grid1(tiles)));
        first_tile += tiles;
    }
    return WEFT_OK;
}

/* ---- Several rows ---- */

/* The bindings of scan_rows.comp. */
enum { SOURCE, RESULT, PREFIXES, TOTALS, BINDING_COUNT };

static weft_status run_rows(const wf_op *op, const scan_call *s, const wf_rows *rows,
                            weft_array prefixes, weft_array totals) {
    for (wf_piece piece = {0}; wf_next_piece(rows, &piece);) {
        wf_strided arrays[BINDING_COUNT] = {
            [SOURCE] = wf_strided_part(s->in, piece.first, piece.size),
            [PREFIXES].array = wf_part(prefixes, piece.first_team, piece.push.teams),
            [TOTALS].array = wf_part(totals, piece.first_team, piece.push.teams),
        };
        if (!totals.view.buffer) {
            arrays[RESULT] = wf_strided_part(s->out, piece.first, piece.size);
        }
        struct {
            struct wf_rows_push rows;
            uint32_t identity[2];
        } push = {piece.push, {s->combiner.identity[0], s->combiner.identity[1]}};
        wf_launch launch = {
            .file = "scan/scan_rows.comp",
            .defines = {{"EXCLUSIVE", s->exclusive}},
            .access = wf_piece_access(&piece, arrays, RESULT + 1),
            .value_type = s->combiner.type,
            .generator = s->combiner.generator,
            .strided = arrays,
            .array_count = BINDING_COUNT,
            .push = &push,
            .push_size = sizeof push,
        };
        WF_TRY(wf_launch_piece(op, rows, &piece, &launch));
    }
    return WEFT_OK;
}

/* A team walks its chunk in order. If a row has several, their totals are found and scanned first.
 */
static weft_status scan_rows(wf_op *op, const scan_call *s, wf_rows rows) {
    if (rows.count == 1) {
        return scan_one_row(op, s, rows.length);
    }
    const weft_array widths[] = {s->in.array, s->out.array, {.type = s->combiner.type}};
    rows.limit = wf_piece_length(op, widths, WF_COUNT(widths));
    if (rows.across) {
        wf_rows_fit_across(op, &rows, UINT64_MAX);
    } else {
        uint64_t share =
            rows.count * rows.length * op->subgroup_size / (512ULL * op->compute_units);
        rows.chunk = wf_power_of_two_up(
            wf_min(wf_max(share, 32ULL * op->subgroup_size), 1024ULL * op->subgroup_size));
        rows.chunk = wf_min(rows.chunk, rows.limit);
        rows.min_lanes = 8;
        wf_rows_fit_team(op, &rows, 4, op->subgroup_size, op->cpu ? 32 : 128);
    }
    const weft_array none = {0};
    weft_array totals = none;
    if (wf_chunks_in_row(&rows) > 1) {
        WF_TRY(wf_op_scratch(op, s->combiner.type, rows.count * wf_chunks_in_row(&rows), &totals));
        WF_TRY(run_rows(op, s, &rows, none, totals));
        scan_call of_totals = *s;
        of_totals.exclusive = true;
        of_totals.in = of_totals.out = (wf_strided){.array = totals};
        WF_TRY(scan_rows(op, &of_totals,
                         (wf_rows){.count = rows.count, .length = wf_chunks_in_row(&rows)}));
    }
    return run_rows(op, s, &rows, totals, none);
}

/* ---- Calls ---- */

static weft_status scan(wf_op *op, const weft_tensor *out, const weft_tensor *in, int axis,
                        const weft_scan_options *options) {
    static const weft_scan_options defaults;
    options = options ? options : &defaults;
    weft_tensor tensors[] = {*in, *out};
    uint32_t along = 0;
    scan_call s = {.exclusive = options->exclusive,
                   .commutative = options->op != WEFT_OPERATOR_CUSTOM};
    WF_TRY(WF_CHECK_OPTIONS(options));
    WF_TRY(wf_check_output("the output", out, WF_NUMBER_TYPES | WF_WITH_LENGTH));
    WF_TRY(wf_check_input("the input", &tensors[0], WF_NUMBER_TYPES | WF_WITH_LENGTH, out));
    WF_TRY(wf_check_axis(out, axis, &along));
    WF_TRY(wf_find_length(tensors, 2, &s.length));
    WF_TRY(wf_check_length_apart(s.length, out));
    WF_TRY(wf_combiner_init(&s.combiner, options->op, options->expression, options->identity,
                            in->type, out->type));
    WF_TRY(wf_check_arithmetic(op, s.combiner.type));
    if (wf_count(out) == 0) {
        return WEFT_OK;
    }
    WF_TRY(wf_keep_apart(op, &tensors[0], out, true));
    for (size_t i = 0; i < WF_COUNT(tensors); i++) {
        tensors[i] = wf_axis_last(tensors[i], along);
        tensors[i].length = s.length;
    }
    wf_order_axes(tensors, 2, 0, out->rank - 1);
    WF_TRY(wf_stage_input(op, &tensors[0], WF_STRIDED_FORM));
    WF_TRY(wf_stage_output(op, &tensors[1], WF_STRIDED_FORM, false));
    s.in = wf_strided_of(&tensors[0]);
    s.out = wf_strided_of(&tensors[1]);
    return scan_rows(op, &s, wf_rows_in(tensors, 1));
}

weft_status weft_tensor_scan(weft_queue *queue, weft_tensor out, weft_tensor in, int axis,
                             const weft_scan_options *options) {
    wf_op op;
    WF_TRY(wf_op_begin(&op, "scan", queue));
    return wf_op_end(&op, scan(&op, &out, &in, axis, options));
}

static weft_status scan_array(wf_op *op, weft_array out, weft_array in,
                              const weft_scan_options *options) {
    WF_TRY(wf_check_array("the input", in, WF_NUMBER_TYPES));
    WF_TRY(wf_check_array("the output", out, WF_NUMBER_TYPES));
    WF_TRY(wf_check_length("the output", out, wf_length(in)));
    WF_TRY(wf_check_apart("the input", in, out, true));
    const weft_tensor tensors[] = {wf_tensor_of(out), wf_tensor_of(in)};
    return scan(op, &tensors[0], &tensors[1], 0, options);
}

weft_status weft_scan(weft_queue *queue, weft_array out, weft_array in,
                      const weft_scan_options *options) {
    wf_op op;
    WF_TRY(wf_op_begin(&op, "scan", queue));
    return wf_op_end(&op, scan_array(&op, out, in, options));
}
