#include "kernels/scan/lookback.h"

enum { LINE_SIZE = 128, LONG_PER_UNIT = 1 << 15 };

/* An unaligned output needs scalar stores, which are slow. If it is long, the elements before its
 * first cache line get a dispatch of their own, so that the rest is aligned. Returns their count.
 */
static uint64_t head_length(const wf_op *op, weft_array out) {
    if (wf_is_aligned(out) || wf_length(out) < (uint64_t)LONG_PER_UNIT * op->compute_units) {
        return 0;
    }
    return (LINE_SIZE - out.view.offset % LINE_SIZE) / weft_type_size(out.type);
}

static weft_status run_pieces(wf_op *op, weft_array out, weft_array in, const wf_combiner *combiner,
                              const weft_scan_options *options) {
    uint64_t length = wf_length(in);
    weft_array arrays[4] = {in, out, {.type = combiner->type}};
    uint64_t piece_length = wf_piece_length(op, arrays, WF_COUNT(arrays));
    struct {
        uint32_t identity[2], count, carry_in;
    } push = {.identity = {combiner->identity[0], combiner->identity[1]}};
    bool in_place = in.view.buffer == out.view.buffer && in.view.offset == out.view.offset;
    wf_launch launch = {
        .file = "scan/scan.comp",
        .defines = {{"EXCLUSIVE", options->exclusive},
                    {"IN_PLACE", in_place},
                    {"COMMUTATIVE", options->op != WEFT_OPERATOR_CUSTOM}},
        .value_type = combiner->type,
        .generator = combiner->generator,
        .arrays = arrays,
        .array_count = WF_COUNT(arrays),
        .push = &push,
        .push_size = sizeof push,
    };
    uint64_t tile = wf_lookback_plan(op, length, piece_length, &launch);
    piece_length = wf_lookback_length(op, tile, piece_length);
    uint64_t head = head_length(op, out);
    uint64_t all_tiles = (head != 0) + wf_divide_up(length - head, tile);
    weft_array states;
    WF_TRY(wf_lookback_states(op, combiner->type, all_tiles, &states));
    for (uint64_t first = 0, first_tile = 0; first < length; first += push.count) {
        push.count = (uint32_t)(first < head ? head : wf_min(piece_length, length - first));
        push.carry_in = first > 0;
        uint64_t tiles = wf_divide_up(push.count, tile);
        arrays[0] = wf_part(in, first, push.count);
        arrays[1] = wf_part(out, first, push.count);
        launch.access = wf_access_for(arrays[1], arrays[1], length - first);
        launch.gathers = !wf_is_aligned(arrays[0]);
        wf_lookback_bind(states, combiner->type, first_tile, tiles, &arrays[2]);
        WF_TRY(wf_op_launch(op, &launch, weft_grid1(tiles)));
        first_tile += tiles;
    }
    return WEFT_OK;
}

static weft_status scan(wf_op *op, weft_array out, weft_array in,
                        const weft_scan_options *options) {
    WF_TRY(WF_CHECK_OPTIONS(options));
    WF_TRY(wf_check_array("the input", in, WF_NUMBER_TYPES));
    WF_TRY(wf_check_array("the output", out, WF_NUMBER_TYPES));
    WF_TRY(wf_check_length("the output", out, wf_length(in)));
    WF_TRY(wf_check_apart("the input", in, out, true));
    bool to_float = WF_TYPE_BIT(out.type) & WF_FLOAT_TYPES;
    weft_type type = wf_common_type(in.type, to_float ? out.type : in.type);
    WF_TRY(wf_check_arithmetic(op, type));
    wf_combiner combiner;
    WF_TRY(wf_combiner_init(&combiner, options->op, options->expression, options->identity, type));
    return run_pieces(op, out, in, &combiner, options);
}

weft_status weft_scan(weft_queue *queue, weft_array out, weft_array in,
                      const weft_scan_options *options) {
    static const weft_scan_options defaults;
    wf_op op;
    WF_TRY(wf_op_begin(&op, "scan", queue));
    return wf_op_end(&op, scan(&op, out, in, options ? options : &defaults));
}
