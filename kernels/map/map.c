#include "kernels/expression/expression.h"

#include <inttypes.h>
#include <string.h>

/* How an operand is read. operand.glsl has the same values, except SCALAR, a push constant. */
enum { EACH, SINGLE, REPEATED, REPEATED_QUADS, STRETCHED, STRETCHED_QUADS, SCALAR };

typedef struct map_call {
    weft_array out;
    const weft_operand *operands;
    size_t count;
    wf_expression expression;
    wf_variable variables[WEFT_MAX_OPERANDS];
    /* The members below describe the current piece. */
    weft_array arrays[1 + WEFT_MAX_OPERANDS];
    uint8_t forms[WEFT_MAX_OPERANDS];
    struct {
        uint32_t count, padding;
        uint32_t details[WEFT_MAX_OPERANDS][2];
    } push;
} map_call;

/* ---- The kernel's text ---- */

static void write_call(const map_call *call, bool from_quads, wf_bytes *text) {
    wf_bytes_printf(text, "expression(");
    for (size_t i = 0; i < call->count; i++) {
        const char *comma = i ? ", " : "";
        if (call->forms[i] == SCALAR) {
            wf_bytes_printf(text, "%swords_to_%s(details[%zu])", comma,
                            wf_glsl_type(call->variables[i].type), i);
        } else {
            wf_bytes_printf(text, from_quads ? "%squad%zu[k]" : "%sx%zu_at(i)", comma, i);
        }
    }
    wf_bytes_printf(text, ")");
}

static weft_status write_kernel(const void *context, wf_bytes *text) {
    const map_call *call = context;
    WF_TRY(wf_expression_write(&call->expression, "expression", text));
    for (size_t i = 0; i < call->count; i++) {
        if (call->forms[i] != SCALAR) {
            wf_bytes_printf(text,
                            "#define OPERAND x%zu\n#define PLACE %zu\n#define FORM %d\n"
                            "#include \"map/operand.glsl\"\n",
                            i, i + 1, call->forms[i]);
        }
    }
    wf_bytes_printf(text, "VALUE evaluate(uint i) {\n    return ");
    write_call(call, false, text);
    wf_bytes_printf(text, ";\n}\nVALUE4 evaluate4(uint first, uint step) {\n    VALUE4 values;\n");
    for (size_t i = 0; i < call->count; i++) {
        if (call->forms[i] != SCALAR) {
            weft_type type = call->variables[i].type;
            const char *prefix = type == WEFT_TYPE_F32 ? "" : wf_glsl_type(type);
            wf_bytes_printf(text, "    %.1svec4 quad%zu = x%zu_at4(first, step);\n", prefix, i, i);
        }
    }
    wf_bytes_printf(text, "    UNROLLED(k, 4) {\n        values[k] = ");
    write_call(call, true, text);
    wf_bytes_printf(text, ";\n    }\n    return values;\n}\n");
    return WEFT_OK;
}

/* Writes all that the generated text depends on, apart from the types of the arrays. */
static void write_key(const map_call *call, wf_bytes *key) {
    wf_bytes_append(key, call->expression.text, strlen(call->expression.text) + 1);
    for (size_t i = 0; i < call->count; i++) {
        const uint8_t traits[] = {call->forms[i], (uint8_t)call->variables[i].type};
        wf_bytes_append(key, call->variables[i].name, strlen(call->variables[i].name) + 1);
        wf_bytes_append(key, traits, sizeof traits);
    }
}

/* ---- Checks ---- */

static weft_status check_operand(const wf_op *op, const weft_operand *operand, weft_array out) {
    WF_TRY(WF_CHECK_OPTIONS(operand));
    if ((unsigned)operand->kind > WEFT_OPERAND_STRETCHED) {
        return wf_fail(WEFT_ERROR_INVALID, "it has the unknown kind %d", (int)operand->kind);
    }
    WF_TRY(wf_check_arithmetic(op, operand->array.type));
    if (operand->kind == WEFT_OPERAND_SCALAR) {
        return WEFT_OK;
    }
    WF_TRY(wf_check_array("it", operand->array, WF_NUMBER_TYPES));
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

static weft_status check_name(const weft_operand *operands, size_t index) {
    if (!wf_is_identifier(operands[index].name)) {
        return wf_fail(WEFT_ERROR_INVALID,
                       "operand %zu needs a name of ASCII letters, digits and '_' that starts with "
                       "no digit",
                       index);
    }
    for (size_t i = 0; i < index; i++) {
        if (strcmp(operands[i].name, operands[index].name) == 0) {
            return wf_fail(WEFT_ERROR_INVALID, "two operands are named '%s'", operands[i].name);
        }
    }
    return WEFT_OK;
}

static weft_status blame(const weft_operand *operand, weft_status status) {
    return status == WEFT_OK
               ? WEFT_OK
               : wf_fail(status, "operand '%s': %s", operand->name, weft_last_error());
}

/* Checks the names and types of the operands, and settles the types of the expression. */
static weft_status settle_types(map_call *call, const char *text) {
    WF_TRY(wf_check_expression(text));
    if (call->count > WEFT_MAX_OPERANDS || (call->count != 0 && !call->operands)) {
        return wf_fail(WEFT_ERROR_INVALID, "the operands must be an array of at most %d",
                       WEFT_MAX_OPERANDS);
    }
    weft_type real = wf_common_type(call->out.type, WEFT_TYPE_F32);
    for (size_t i = 0; i < call->count; i++) {
        const weft_operand *operand = &call->operands[i];
        WF_TRY(check_name(call->operands, i));
        WF_TRY(blame(operand, wf_check_type("it", operand->array.type, WF_NUMBER_TYPES)));
        real = wf_common_type(real, operand->array.type);
    }
    for (size_t i = 0; i < call->count; i++) {
        const weft_operand *operand = &call->operands[i];
        weft_type type = wf_common_type(operand->array.type, operand->array.type);
        bool widens = operand->kind == WEFT_OPERAND_SCALAR && type == WEFT_TYPE_F32;
        call->variables[i] = (wf_variable){operand->name, widens ? real : type};
    }
    call->expression = (wf_expression){text, call->variables, call->count, real,
                                       wf_common_type(call->out.type, call->out.type)};
    return WEFT_OK;
}

/* Checks the call, and settles its types and scalars. */
static weft_status prepare(const wf_op *op, map_call *call, const char *text) {
    WF_TRY(wf_check_array("the output", call->out, WF_NUMBER_TYPES));
    WF_TRY(wf_check_arithmetic(op, call->out.type));
    WF_TRY(settle_types(call, text));
    for (size_t i = 0; i < call->count; i++) {
        const weft_operand *operand = &call->operands[i];
        WF_TRY(blame(operand, check_operand(op, operand, call->out)));
        if (operand->kind == WEFT_OPERAND_SCALAR) {
            WF_TRY(blame(operand, wf_to_words("it", operand->value, call->variables[i].type,
                                              call->push.details[i])));
        }
    }
    return WEFT_OK;
}

/* ---- Pieces ---- */

/* Returns the number of output elements after which a repeated operand starts again, or a stretched
 * one moves to its next element. It is 0 for other operands. */
static uint64_t period_of(const map_call *call, const weft_operand *operand) {
    uint64_t length = wf_length(operand->array);
    if (operand->kind == WEFT_OPERAND_REPEATED) {
        return length;
    }
    return operand->kind == WEFT_OPERAND_STRETCHED && length ? wf_length(call->out) / length : 0;
}

/* A piece stops at the end of any period that is longer than a piece can be. */
static uint64_t piece_length(const map_call *call, uint64_t first, uint64_t limit) {
    uint64_t length = wf_min(wf_length(call->out) - first, limit);
    for (size_t i = 0; i < call->count; i++) {
        uint64_t period = period_of(call, &call->operands[i]);
        if (period > limit) {
            length = wf_min(length, period - first % period);
        }
    }
    return length;
}

static void bind_operand(map_call *call, size_t i, uint64_t first, uint64_t limit) {
    const weft_operand *operand = &call->operands[i];
    weft_array *array = &call->arrays[1 + i];
    uint64_t length = call->push.count;
    uint64_t period = period_of(call, operand);
    if (operand->kind == WEFT_OPERAND_SCALAR) {
        *array = (weft_array){0};
        call->forms[i] = SCALAR;
        return;
    }
    uint64_t phase = period ? first % period : first;
    call->push.details[i][0] = (uint32_t)period;
    call->push.details[i][1] = (uint32_t)phase;
    if (period == 0 || (operand->kind == WEFT_OPERAND_REPEATED && period > limit)) {
        *array = wf_part(operand->array, phase, length);
        call->forms[i] = EACH;
    } else if (operand->kind == WEFT_OPERAND_REPEATED) {
        *array = operand->array;
        call->forms[i] = period == 1 ? SINGLE : REPEATED;
    } else {
        *array = wf_part(operand->array, first / period, wf_divide_up(phase + length, period));
        call->forms[i] = array->view.size == weft_type_size(array->type) ? SINGLE : STRETCHED;
    }
}

/* Chooses wide access if the arrays are aligned, and then the quad form of each operand that can
 * have one. */
static wf_access choose_access(map_call *call) {
    bool wide = wf_is_aligned(call->arrays[0]);
    for (size_t i = 0; i < call->count; i++) {
        wide = wide && (call->forms[i] != EACH || wf_is_aligned(call->arrays[1 + i]));
    }
    for (size_t i = 0; wide && i < call->count; i++) {
        bool quads = (call->push.details[i][0] | call->push.details[i][1]) % 4 == 0;
        if (quads && call->forms[i] == REPEATED && wf_is_aligned(call->arrays[1 + i])) {
            call->forms[i] = REPEATED_QUADS;
        } else if (quads && call->forms[i] == STRETCHED) {
            call->forms[i] = STRETCHED_QUADS;
        }
    }
    return wide ? WF_WIDE : WF_NARROW;
}

static weft_status map_piece(const wf_op *op, map_call *call) {
    static const wf_knob knobs[] = {
        {"group_size", {32, 64, 128, 256, 512, 1024}}, {"quads", {1, 2, 4, 8}}, {0}};
    uint32_t choice[] = {256, weft_type_size(call->out.type) == 2 && !op->cpu ? 2 : 1};
    wf_op_tuned(op, knobs, call->out.type, 0, choice);
    uint32_t group_size = wf_group_size(op, choice[0]);
    bool fills_device = call->push.count >= 16 * group_size * choice[1] * op->compute_units;
    uint32_t quads = fills_device ? choice[1] : 1;
    size_t details = wf_max(call->count, 1);
    wf_launch launch = {
        .file = "map/map.comp",
        .defines = {{"DETAILS", (int64_t)details}},
        .group_size = group_size,
        .constants = {quads},
        .access = choose_access(call),
        .value_type = call->expression.result,
        .arrays = call->arrays,
        .array_count = 1 + call->count,
        .push = &call->push,
        .push_size = 8 + 8 * details,
    };
    wf_bytes key = {0};
    write_key(call, &key);
    launch.generator = (wf_generator){write_kernel, call, {key.data, key.size}, false};
    weft_grid groups = weft_grid1(wf_divide_up(call->push.count, 4 * quads * group_size));
    weft_status status = key.failed ? wf_out_of_memory() : wf_op_launch(op, &launch, groups);
    wf_bytes_free(&key);
    return status;
}

static weft_status map(const wf_op *op, map_call *call, const char *text) {
    WF_TRY(prepare(op, call, text));
    uint64_t limit = wf_piece_length(op, &(weft_array){.type = call->expression.real}, 1);
    uint64_t first = 0;
    do { /* once at least, so that an empty map has its expression checked too */
        call->push.count = (uint32_t)piece_length(call, first, limit);
        call->arrays[0] = wf_part(call->out, first, call->push.count);
        for (size_t i = 0; i < call->count; i++) {
            bind_operand(call, i, first, limit);
        }
        WF_TRY(map_piece(op, call));
        first += call->push.count;
    } while (first < wf_length(call->out));
    return WEFT_OK;
}

weft_status weft_map(weft_queue *queue, weft_array out, const char *expression,
                     const weft_operand *operands, size_t operand_count) {
    wf_op op;
    WF_TRY(wf_op_begin(&op, "map", queue));
    map_call call = {.out = out, .operands = operands, .count = operand_count};
    return wf_op_end(&op, map(&op, &call, expression));
}

weft_status weft_map_type(const char *expression, const weft_operand *operands,
                          size_t operand_count, weft_type *type) {
    WF_REQUIRE(type);
    map_call call = {.out.type = WEFT_TYPE_F32, .operands = operands, .count = operand_count};
    WF_TRY(settle_types(&call, expression));
    return wf_expression_type(&call.expression, type);
}
