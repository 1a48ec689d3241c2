/* Compares a candidate's outputs with the default choice's, on the device. */
#include "kernels/common/op.h"
#include "kernels/tuner/search.h"

#include <inttypes.h>

static weft_buffer *kept(const wf_bytes *list, size_t index) {
    return ((weft_buffer *const *)list->data)[index];
}

/* Adds a buffer of whole words to `list`, with zeros past the view's bytes. */
static weft_status keep_copy(weft_queue *queue, weft_view view, wf_bytes *list) {
    weft_buffer **slot = wf_bytes_extend(list, sizeof *slot);
    if (!slot) {
        return wf_out_of_memory();
    }
    WF_TRY(weft_buffer_create(queue, wf_round_up(view.size, 4), NULL, slot));
    return weft_copy(queue, weft_slice(*slot, 0, view.size), view);
}

static void release_all(wf_bytes *list) {
    for (size_t i = 0; i < list->size / sizeof(weft_buffer *); i++) {
        weft_buffer_release(kept(list, i));
    }
    wf_bytes_free(list);
}

weft_status wf_verifier_save_initial(wf_verifier *verifier, const wf_search *search) {
    for (size_t i = 0; i < search->written_count; i++) {
        WF_TRY(keep_copy(search->queue, search->written[i], &verifier->initial));
    }
    return WEFT_OK;
}

weft_status wf_verifier_restore(const wf_verifier *verifier, const wf_search *search) {
    for (size_t i = 0; i < search->written_count; i++) {
        weft_view view = search->written[i];
        WF_TRY(
            weft_copy(search->queue, view, weft_slice(kept(&verifier->initial, i), 0, view.size)));
    }
    return WEFT_OK;
}

weft_status wf_verifier_save_expected(wf_verifier *verifier, const wf_search *search) {
    for (size_t i = 0; i < search->output_count; i++) {
        WF_TRY(keep_copy(search->queue, search->outputs[i].view, &verifier->expected));
    }
    return WEFT_OK;
}

static double default_tolerance(weft_type type) {
    return type == WEFT_TYPE_F16    ? 2e-3
           : type == WEFT_TYPE_BF16 ? 2e-2
           : type == WEFT_TYPE_F64  ? 1e-10
                                    : 1e-4;
}

/* Sets `wrong` to 1 where floats differ by too much. */
static weft_status compare_floats(wf_op *op, weft_array wrong, weft_array got, weft_array want,
                                  double tolerance) {
    weft_type type = wf_common_type(want.type, want.type);
    weft_array sizes;
    weft_operand total = {.name = "total", .kind = WEFT_OPERAND_REPEATED};
    weft_operand count = {.name = "count", .kind = WEFT_OPERAND_REPEATED};
    weft_operand x = weft_input("x", want);
    WF_TRY(wf_op_scratch(op, type, wf_length(want), &sizes));
    WF_TRY(wf_op_scratch(op, type, 1, &total.array));
    WF_TRY(wf_op_scratch(op, type, 1, &count.array));
    /* Of the finite values. Both are scaled, so that the total cannot overflow. */
    WF_TRY(weft_map(op->queue, sizes, "isnan(x) || isinf(x) ? 0 : abs(x) * 1e-10", &x, 1));
    WF_TRY(weft_reduce(op->queue, total.array, sizes, NULL));
    WF_TRY(weft_map(op->queue, sizes, "isnan(x) || isinf(x) ? 0 : 1e-10", &x, 1));
    WF_TRY(weft_reduce(op->queue, count.array, sizes, NULL));
    const weft_operand operands[] = {
        weft_input("got", got), weft_input("want", want), total, count,
        weft_scalar("tolerance", tolerance != 0 ? tolerance : default_tolerance(want.type))};
    return weft_map(op->queue, wrong,
                    "isnan(got) || isnan(want) ? isnan(got) != isnan(want) : isinf(want) ? got != "
                    "want : abs(got - want) > tolerance * (abs(want) + total / count)",
                    operands, WF_COUNT(operands));
}

static weft_status compare(wf_op *op, weft_array output, weft_buffer *expected, double tolerance) {
    bool floats = (WF_TYPE_BIT(output.type) & WF_FLOAT_TYPES) != 0 &&
                  wf_check_arithmetic(op, output.type) == WEFT_OK;
    weft_array want = floats ? weft_elements(expected, output.type, 0, wf_length(output))
                             : weft_array_of(weft_whole(expected), WEFT_TYPE_U32);
    weft_array wrong;
    weft_array count;
    WF_TRY(wf_op_scratch(op, WEFT_TYPE_U32, wf_length(want), &wrong));
    WF_TRY(wf_op_scratch(op, WEFT_TYPE_F32, 1, &count));
    if (floats) {
        WF_TRY(compare_floats(op, wrong, output, want, tolerance));
    } else {
        WF_TRY(weft_fill(op->queue, wrong.view, 0));
        WF_TRY(
            weft_copy(op->queue, weft_slice(wrong.view.buffer, 0, output.view.size), output.view));
        const weft_operand operands[] = {weft_input("got", wrong), weft_input("want", want)};
        WF_TRY(weft_map(op->queue, wrong, "got != want", operands, WF_COUNT(operands)));
    }
    float wrong_count = 0;
    WF_TRY(weft_reduce(op->queue, count, wrong, NULL));
    WF_TRY(weft_read(op->queue, count.view, &wrong_count));
    if (wrong_count != 0) {
        return wf_fail(WEFT_ERROR_INVALID,
                       "%.0f of %" PRIu64 " %s differ from the default choice's", wrong_count,
                       wf_length(want), floats ? "values" : "words");
    }
    return WEFT_OK;
}

weft_status wf_verifier_compare(const wf_verifier *verifier, const wf_search *search,
                                double tolerance) {
    for (size_t i = 0; i < search->output_count; i++) {
        wf_op op;
        WF_TRY(wf_op_begin(&op, "checking the output", search->queue));
        WF_TRY(wf_op_end(
            &op, compare(&op, search->outputs[i], kept(&verifier->expected, i), tolerance)));
    }
    return WEFT_OK;
}

void wf_verifier_free(wf_verifier *verifier) {
    release_all(&verifier->initial);
    release_all(&verifier->expected);
}
