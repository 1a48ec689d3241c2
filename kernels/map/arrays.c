/* The map on dense arrays. Its repeated and stretched operands need not share any shape, so each
 * gets a layout of its own. */
#include "kernels/map/map.h"

#include <inttypes.h>

typedef struct array_map {
    weft_array out;
    const weft_operand *operands;
    size_t count;
    wf_fusion fusion;
    weft_tensor_operand described[WEFT_MAX_OPERANDS];
} array_map;

static weft_status check_operand(const weft_operand *operand, weft_array out) {
    WF_TRY(WF_CHECK_OPTIONS(operand));
    if ((unsigned)operand->kind > WEFT_OPERAND_STRETCHED) {
        return wf_fail(WEFT_ERROR_INVALID, "it has the unknown kind %d", (int)operand->kind);
    }
    if (operand->kind == WEFT_OPERAND_SCALAR) {
        return WEFT_OK;
    }
    WF_TRY(wf_check_array("it", operand->array, WF_ALL_TYPES));
    WF_TRY(wf_check_apart("it", operand->array, out, true));
    uint64_t length = wf_length(operand->array);
    if (operand->kind == WEFT_OPERAND_ARRAY) {
        return wf_check_length("it", operand->array, wf_length(out));
    }
    if (wf_length(out) != 0 && (length == 0 || wf_length(out) % length != 0)) {
        return wf_fail(WEFT_ERROR_INVALID,
                       "its %" PRIu64 " elements do not divide the output's %" PRIu64, length,
                       wf_length(out));
    }
    return WEFT_OK;
}

/* Gives the operands the names, types and values that a fusion needs. */
static weft_status describe(const weft_operand *operands, size_t count,
                            weft_tensor_operand *described) {
    if (count > WEFT_MAX_OPERANDS || (count != 0 && !operands)) {
        return wf_fail(WEFT_ERROR_INVALID, "the operands must be an array of at most %d",
                       WEFT_MAX_OPERANDS);
    }
    for (size_t i = 0; i < count; i++) {
        bool is_scalar = operands[i].kind == WEFT_OPERAND_SCALAR;
        described[i] = (weft_tensor_operand){
            operands[i].name, is_scalar ? WEFT_OPERAND_SCALAR : WEFT_OPERAND_ARRAY,
            .tensor.type = operands[i].array.type, .value = operands[i].value};
    }
    return WEFT_OK;
}

/* Returns the number of output elements after which a repeated operand starts again, or a stretched
 * one moves to its next element. It is 0 for other operands. */
static uint64_t period_of(const array_map *call, const weft_operand *operand) {
    uint64_t length = wf_length(operand->array);
    if (operand->kind == WEFT_OPERAND_REPEATED) {
        return length;
    }
    return operand->kind == WEFT_OPERAND_STRETCHED && length ? wf_length(call->out) / length : 0;
}

/* A piece stops at the end of any period that is longer than a piece can be. */
static uint64_t piece_length(const array_map *call, uint64_t first, uint64_t limit) {
    uint64_t length = wf_min(wf_length(call->out) - first, limit);
    for (size_t i = 0; i < call->count; i++) {
        uint64_t period = period_of(call, &call->operands[i]);
        if (period > limit) {
            length = wf_min(length, period - first % period);
        }
    }
    return length;
}

static wf_strided part_of(const array_map *call, const weft_operand *operand, uint64_t first,
                          uint64_t length, uint64_t limit) {
    if (operand->kind == WEFT_OPERAND_SCALAR) {
        return (wf_strided){0};
    }
    const bool repeats = operand->kind == WEFT_OPERAND_REPEATED;
    const uint64_t period = period_of(call, operand), phase = period ? first % period : first;
    if (period == 0 || (repeats && period > limit)) {
        return (wf_strided){.array = wf_part(operand->array, phase, length)};
    }
    weft_array array =
        repeats ? operand->array
                : wf_part(operand->array, first / period, wf_divide_up(phase + length, period));
    if (wf_length(array) == 1) {
        return (wf_strided){array, {.rank = 1}};
    }
    return (wf_strided){array, {2, (uint32_t)phase, 0, {0, (uint32_t)period}, {!repeats, repeats}}};
}

static weft_status map_arrays(const wf_op *op, array_map *call, const char *text) {
    WF_TRY(wf_check_array("the output", call->out, WF_ALL_TYPES));
    WF_TRY(wf_check_arithmetic(op, call->out.type));
    WF_TRY(describe(call->operands, call->count, call->described));
    WF_TRY(wf_fusion_init(&call->fusion, text, call->described, call->count,
                          &(weft_tensor){.type = call->out.type}, 1));
    uint64_t limit = wf_piece_length(op, &call->out, 1);
    for (const weft_operand *each = call->operands; each < call->operands + call->count; each++) {
        WF_TRY(wf_blame_operand(each->name, check_operand(each, call->out)));
        limit = wf_min(limit, wf_piece_length(op, &each->array, 1));
    }
    WF_TRY(wf_fusion_take_scalars(op, &call->fusion));
    wf_strided arrays[1 + WEFT_MAX_OPERANDS];
    uint64_t first = 0;
    do { /* once at least, so that an empty map has its expression checked too */
        const uint64_t length = piece_length(call, first, limit);
        arrays[0] = (wf_strided){.array = wf_part(call->out, first, length)};
        for (size_t i = 0; i < call->count; i++) {
            arrays[1 + i] = part_of(call, &call->operands[i], first, length, limit);
        }
        WF_TRY(
            wf_map_launch(op, &call->fusion, &(wf_map_piece){arrays, .count = (uint32_t)length}));
        first += length;
    } while (first < wf_length(call->out));
    return WEFT_OK;
}

weft_status weft_map(weft_queue *queue, weft_array out, const char *expression,
                     const weft_operand *operands, size_t operand_count) {
    wf_op op;
    WF_TRY(wf_op_begin(&op, "map", queue));
    array_map call; /* It is large, and most of it is never used, so it is not zeroed. */
    call.out = out;
    call.operands = operands;
    call.count = operand_count;
    call.fusion.key = (wf_bytes){0};
    weft_status status = map_arrays(&op, &call, expression);
    wf_bytes_free(&call.fusion.key);
    return wf_op_end(&op, status);
}

weft_status weft_map_type(const char *expression, const weft_operand *operands,
                          size_t operand_count, weft_type *type) {
    WF_REQUIRE(type);
    weft_tensor_operand described[WEFT_MAX_OPERANDS];
    WF_TRY(describe(operands, operand_count, described));
    weft_type types[WEFT_MAX_RESULTS] = {0};
    size_t count = 0;
    WF_TRY(weft_tensor_map_types(expression, described, operand_count, types, &count));
    *type = types[0];
    return WEFT_OK;
}
