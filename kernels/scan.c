#include "kernels/chain.h"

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
        .file = "scan.comp",
        .defines = {{"EXCLUSIVE", options->exclusive},
                    {"IN_PLACE", in_place},
                    {"COMMUTATIVE", options->op != WEFT_OPERATOR_CUSTOM}},
        .access = wf_access_for(in, out, length),
        .value_type = combiner->type,
        .generator = combiner->generator,
        .arrays = arrays,
        .array_count = WF_COUNT(arrays),
        .push = &push,
        .push_size = sizeof push,
    };
    uint64_t tile = wf_chain_plan(op, length, piece_length, &launch);
    piece_length = wf_chain_length(op, tile, piece_length);
    weft_array states;
    WF_TRY(wf_chain_states(op, combiner->type, wf_divide_up(length, tile), &states));
    for (uint64_t first = 0; first < length; first += piece_length) {
        push.count = (uint32_t)wf_min(piece_length, length - first);
        push.carry_in = first > 0;
        uint64_t tiles = wf_divide_up(push.count, tile);
        arrays[0] = wf_part(in, first, push.count);
        arrays[1] = wf_part(out, first, push.count);
        wf_chain_bind(states, combiner->type, first / tile, tiles, &arrays[2]);
        WF_TRY(wf_op_launch(op, &launch, weft_grid1(tiles)));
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
