#include "kernels/scan/lookback.h"
#include "kernels/tensor/tensor.h"

#include <inttypes.h>

#define MOVABLE_TYPES (WF_NUMBER_TYPES | WF_TYPE_BIT(WEFT_TYPE_C64))
#define COUNT_TYPES (WF_TYPE_BIT(WEFT_TYPE_U32) | WF_TYPE_BIT(WEFT_TYPE_U64))

enum { MAX_TILE = 8192 };

/* The bindings of compact.comp. */
enum { SOURCE, FLAGS, RESULT, ENDS, TOTAL, STATES, TICKETS, BINDING_COUNT };

static weft_array as_bits(weft_array array) {
    return weft_array_of(array.view,
                         weft_type_size(array.type) < 4 ? wf_bits_type(array.type) : WEFT_TYPE_U32);
}

/* An output that is too large for a binding is bound one window at a time. Only the device knows
 * where a piece of the input lands, so each piece is dispatched for each window that it may reach.
 */
static weft_status run_pieces(wf_op *op, weft_array out, weft_array count, weft_array in,
                              weft_array flags, weft_view device_length) {
    uint64_t length = wf_length(in);
    weft_array arrays[BINDING_COUNT] = {[SOURCE] = in, [FLAGS] = flags, [TOTAL] = as_bits(count)};
    uint64_t piece_length = wf_piece_length(op, arrays, FLAGS + 1);
    struct {
        uint32_t window_first[2], window_length, count, piece, counts;
    } push;
    wf_launch launch = {
        .file = "compact/compact.comp",
        .defines = {{"WORDS", weft_type_size(in.type) == 8 ? 2 : 1}, {"BATCH", op->cpu ? 2 : 12}},
        .access = length % 4 == 0 ? WF_WIDE : WF_WIDE_RAGGED,
        .gathers = !wf_is_aligned(flags) << FLAGS,
        .value_type = WEFT_TYPE_U32,
        .arrays = arrays,
        .array_count = BINDING_COUNT,
        .push = &push,
        .push_size = sizeof push,
        .length = device_length,
    };
    /* A tile needs a word of shared memory for each element. */
    uint64_t room = (op->device->limits.max_shared_size - WF_LOOKBACK_SHARED_SIZE) / 4;
    uint64_t tile =
        wf_lookback_plan(op, length, wf_min(wf_min(piece_length, room), MAX_TILE), &launch);
    uint64_t window_length = piece_length - piece_length % tile;
    piece_length = wf_lookback_length(op, tile, piece_length);
    uint64_t pieces = wf_divide_up(length, piece_length);
    uint64_t tiles = wf_divide_up(length, tile);
    weft_array states;
    WF_TRY(wf_lookback_states(op, WEFT_TYPE_U32, tiles, &states));
    WF_TRY(wf_op_scratch(op, WEFT_TYPE_U32, 2 * pieces, &arrays[ENDS]));
    for (uint64_t first = 0; first < length; first += piece_length) {
        push.count = (uint32_t)wf_min(piece_length, length - first);
        launch.length_passed = first;
        push.piece = (uint32_t)(first / piece_length);
        tiles = wf_divide_up(push.count, tile);
        arrays[SOURCE] = as_bits(wf_part(in, first, push.count));
        arrays[FLAGS] = wf_part(flags, first, push.count);
        wf_lookback_bind(states, WEFT_TYPE_U32, first / tile, tiles, &arrays[STATES]);
        for (uint64_t window = 0;
             window == 0 || (window < first + push.count && window < wf_length(out));
             window += window_length) {
            push.window_first[0] = (uint32_t)window;
            push.window_first[1] = (uint32_t)(window >> 32);
            push.window_length = (uint32_t)wf_min(window_length, wf_length(out) - window);
            push.counts = window == 0 ? (uint32_t)wf_length(arrays[TOTAL]) : 0;
            arrays[RESULT] = as_bits(wf_part(out, window, push.window_length));
            WF_TRY(wf_op_launch(op, &launch, weft_grid1(tiles)));
        }
    }
    return WEFT_OK;
}

static weft_status compact(wf_op *op, weft_array out, weft_array count, weft_array in,
                           weft_array flags, weft_view device_length) {
    WF_TRY(wf_check_array("the input", in, MOVABLE_TYPES));
    WF_TRY(wf_check_array("the output", out, WF_TYPE_BIT(in.type)));
    WF_TRY(wf_check_array("the array of flags", flags, WF_NUMBER_TYPES));
    WF_TRY(wf_check_array("the count", count, COUNT_TYPES));
    WF_TRY(wf_check_length("the array of flags", flags, wf_length(in)));
    WF_TRY(wf_check_length("the count", count, 1));
    WF_TRY(wf_check_arithmetic(op, flags.type));
    const weft_array outputs[] = {out, count};
    for (size_t i = 0; i < WF_COUNT(outputs); i++) {
        WF_TRY(wf_check_apart("the input", in, outputs[i], false));
        WF_TRY(wf_check_apart("the array of flags", flags, outputs[i], false));
    }
    WF_TRY(wf_check_apart("the count", count, out, false));
    if (count.type == WEFT_TYPE_U32 && wf_length(in) > UINT32_MAX) {
        return wf_fail(WEFT_ERROR_INVALID, "%" PRIu64 " elements need a u64 count", wf_length(in));
    }
    return wf_length(in) ? run_pieces(op, out, count, in, flags, device_length)
                         : weft_fill(op->queue, count.view, 0);
}

weft_status weft_compact(weft_queue *queue, weft_array out, weft_array count, weft_array in,
                         weft_array flags) {
    wf_op op;
    WF_TRY(wf_op_begin(&op, "compact", queue));
    return wf_op_end(&op, compact(&op, out, count, in, flags, (weft_view){0}));
}

static weft_status compact_tensors(wf_op *op, weft_tensor *out, const weft_tensor *count,
                                   weft_tensor inputs[2]) {
    weft_view length;
    WF_TRY(wf_check_tensor("the input", &inputs[SOURCE], MOVABLE_TYPES | WF_WITH_LENGTH));
    WF_TRY(wf_check_input("the array of flags", &inputs[FLAGS], WF_NUMBER_TYPES | WF_WITH_LENGTH,
                          inputs));
    WF_TRY(wf_check_output("the output", out, WF_TYPE_BIT(inputs[SOURCE].type) | WF_WITH_LENGTH));
    WF_TRY(wf_check_output("the count", count, COUNT_TYPES));
    WF_TRY(wf_find_length(inputs, 2, &length));
    WF_TRY(wf_check_length_apart(length, count));
    WF_TRY(wf_check_length_apart(length, out));
    if (wf_may_overlap(out, count)) {
        return wf_fail(WEFT_ERROR_INVALID, "the count overlaps the output");
    }
    for (int i = SOURCE; i <= FLAGS; i++) {
        WF_TRY(wf_keep_apart(op, &inputs[i], count, false));
        WF_TRY(wf_keep_apart(op, &inputs[i], out, false));
        WF_TRY(wf_stage_input(op, &inputs[i], WF_DENSE_FORM));
    }
    out->length = (weft_view){0}; /* It may be the count itself. */
    WF_TRY(wf_stage_output(op, out, WF_DENSE_FORM, true));
    return compact(op, wf_array_of(out), wf_array_of(count), wf_array_of(&inputs[SOURCE]),
                   wf_array_of(&inputs[FLAGS]), length);
}

weft_status weft_tensor_compact(weft_queue *queue, weft_tensor out, weft_tensor count,
                                weft_tensor in, weft_tensor flags) {
    wf_op op;
    WF_TRY(wf_op_begin(&op, "compact", queue));
    return wf_op_end(&op, compact_tensors(&op, &out, &count, (weft_tensor[]){in, flags}));
}
