#include "kernels/expression/fusion.h"

#include <string.h>

weft_tensor_operand weft_tensor_input(const char *name, weft_tensor tensor) {
    return (weft_tensor_operand){name, WEFT_OPERAND_ARRAY, .tensor = tensor};
}

weft_tensor_operand weft_tensor_scalar(const char *name, double value) {
    return (weft_tensor_operand){name, WEFT_OPERAND_SCALAR, .value = value};
}

weft_tensor_operand weft_tensor_table(const char *name, weft_tensor tensor) {
    return (weft_tensor_operand){name, WEFT_OPERAND_TABLE, .tensor = tensor};
}

weft_tensor_operand weft_tensor_index(const char *name, int axis) {
    return (weft_tensor_operand){name, WEFT_OPERAND_INDEX, .axis = axis};
}

weft_status wf_blame_operand(const char *name, weft_status status) {
    return status == WEFT_OK ? WEFT_OK
                             : wf_fail(status, "operand '%s': %s", name, weft_last_error());
}

/* ---- Names and types ---- */

static weft_status check_name(const weft_tensor_operand *operands, size_t index) {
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

static weft_status check_kind(const weft_tensor_operand *operand) {
    WF_TRY(WF_CHECK_OPTIONS(operand));
    if (operand->kind > WEFT_OPERAND_INDEX || operand->kind == WEFT_OPERAND_REPEATED ||
        operand->kind == WEFT_OPERAND_STRETCHED) {
        return wf_fail(WEFT_ERROR_INVALID, "it has the unknown kind %d", (int)operand->kind);
    }
    if (operand->kind == WEFT_OPERAND_TABLE && operand->tensor.rank - 1 >= WEFT_MAX_AXES) {
        return wf_fail(WEFT_ERROR_INVALID, "a table has from 1 to %d axes", WEFT_MAX_AXES);
    }
    return wf_check_type("it", operand->tensor.type, WF_ALL_TYPES);
}

static bool has_doubles(weft_type type) {
    return type == WEFT_TYPE_F64 || type == WEFT_TYPE_C128;
}

static void add_variable(wf_fusion *fusion, size_t i) {
    const weft_tensor_operand *operand = &fusion->operands[i];
    weft_type type =
        operand->kind == WEFT_OPERAND_INDEX ? WEFT_TYPE_I32 : wf_promoted(operand->tensor.type);
    if (operand->kind == WEFT_OPERAND_SCALAR && wf_is(type, WF_FLOAT_TYPES | WF_COMPLEX_TYPES)) {
        type = wf_common_type(type, fusion->expression.real);
    }
    uint32_t rank = operand->kind == WEFT_OPERAND_TABLE ? operand->tensor.rank : 0;
    fusion->variables[i] = (wf_variable){operand->name, type, rank};
    const uint8_t traits[] = {(uint8_t)operand->kind, (uint8_t)type, (uint8_t)rank};
    wf_bytes_append(&fusion->key, operand->name, strlen(operand->name) + 1);
    wf_bytes_append(&fusion->key, traits, sizeof traits);
}

weft_status wf_fusion_init(wf_fusion *fusion, const char *text, const weft_tensor_operand *operands,
                           size_t count, const weft_tensor *outs, size_t out_count) {
    memset(fusion, 0, offsetof(wf_fusion, variables));
    WF_TRY(wf_check_expression(text));
    wf_expression *e = &fusion->expression;
    *e = (wf_expression){text, fusion->variables, count, WEFT_TYPE_F32, .result_count = out_count};
    fusion->operands = operands;
    fusion->first_binding = (uint32_t)out_count;
    for (size_t i = 0; i < out_count; i++) {
        e->results[i] = outs[i].type;
        e->real = has_doubles(outs[i].type) ? WEFT_TYPE_F64 : e->real;
    }
    for (size_t i = 0; i < count; i++) {
        WF_TRY(check_name(operands, i));
        WF_TRY(wf_blame_operand(operands[i].name, check_kind(&operands[i])));
        e->real = has_doubles(operands[i].tensor.type) ? WEFT_TYPE_F64 : e->real;
    }
    const uint8_t traits[] = {(uint8_t)out_count, (uint8_t)e->real};
    wf_bytes_append(&fusion->key, text, strlen(text) + 1);
    wf_bytes_append(&fusion->key, traits, sizeof traits);
    for (size_t i = 0; i < count; i++) {
        add_variable(fusion, i);
    }
    return wf_bytes_status(&fusion->key);
}

/* ---- Values ---- */

static weft_status take_scalar(wf_fusion *fusion, size_t i) {
    const weft_tensor_operand *operand = &fusion->operands[i];
    weft_type type = fusion->variables[i].type;
    uint32_t *words = &fusion->words[fusion->word_count];
    size_t count = weft_type_size(type) / 4;
    fusion->word_count += count;
    if (wf_is(type, WF_COMPLEX_TYPES)) {
        WF_TRY(wf_to_words("it", operand->value, fusion->expression.real, words));
        return wf_to_words("it", operand->imaginary, fusion->expression.real, words + count / 2);
    }
    if (count == 1 || type == WEFT_TYPE_F64) {
        return wf_to_words("it", operand->value + (double)operand->integer, type, words);
    }
    uint64_t value = 0;
    WF_TRY(wf_to_words("it", operand->value, type, words));
    memcpy(&value, words, sizeof value);
    value += (uint64_t)operand->integer;
    memcpy(words, &value, sizeof value);
    return WEFT_OK;
}

static weft_status take_table(const wf_op *op, wf_fusion *fusion, size_t i,
                              const weft_tensor *table) {
    if (!wf_fits_binding(op, table)) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED, "a table must fit a binding of this device");
    }
    fusion->tables[i] = wf_array_of(table);
    fusion->words[fusion->word_count++] = (uint32_t)wf_reach_of(table).below;
    for (uint32_t axis = 0; axis < table->rank; axis++) {
        fusion->words[fusion->word_count++] = (uint32_t)table->shape[axis];
        fusion->words[fusion->word_count++] = (uint32_t)table->strides[axis];
    }
    return WEFT_OK;
}

static weft_status check_room(const wf_op *op, const wf_fusion *fusion, size_t i) {
    if (fusion->word_count >= WEFT_MAX_PUSH_SIZE / 4) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED,
                       "the scalars and the tables' shapes take over %d bytes", WEFT_MAX_PUSH_SIZE);
    }
    return wf_check_arithmetic(op, fusion->variables[i].type);
}

weft_status wf_fusion_take_scalars(const wf_op *op, wf_fusion *fusion) {
    for (size_t i = 0; i < fusion->expression.variable_count; i++) {
        weft_status status = check_room(op, fusion, i);
        if (status == WEFT_OK && fusion->operands[i].kind == WEFT_OPERAND_SCALAR) {
            status = take_scalar(fusion, i);
        }
        WF_TRY(wf_blame_operand(fusion->operands[i].name, status));
    }
    return WEFT_OK;
}

static weft_status take_indices(int axis, const weft_tensor *like, weft_tensor *tensor) {
    uint32_t checked = 0;
    WF_TRY(wf_check_axis(like, axis, &checked));
    *tensor = wf_axis_indices(like, checked);
    return like->shape[checked] > 1ULL << 31
               ? wf_fail(WEFT_ERROR_UNSUPPORTED, "the axis has indices past those of i32")
               : WEFT_OK;
}

static weft_status take_operand(wf_op *op, wf_fusion *fusion, size_t i, const weft_tensor *like,
                                const weft_tensor *outs, size_t out_count, bool in_place,
                                weft_tensor *tensor) {
    const weft_tensor_operand *operand = &fusion->operands[i];
    *tensor = (weft_tensor){0};
    if (operand->kind == WEFT_OPERAND_SCALAR) {
        return WEFT_OK;
    }
    if (operand->kind == WEFT_OPERAND_INDEX) {
        return take_indices(operand->axis, like, tensor);
    }
    bool is_table = operand->kind == WEFT_OPERAND_TABLE;
    weft_tensor given = operand->tensor;
    WF_TRY(wf_check_tensor("it", &given, WF_ALL_TYPES | (is_table ? 0 : WF_WITH_LENGTH)));
    for (size_t out = 0; out < out_count; out++) {
        WF_TRY(wf_keep_apart(op, &given, &outs[out], in_place && !is_table));
    }
    if (is_table) {
        WF_TRY(check_room(op, fusion, i));
        return take_table(op, fusion, i, &given);
    }
    *tensor = given;
    return wf_check_input("it", tensor, WF_ALL_TYPES | WF_WITH_LENGTH, like);
}

weft_status wf_fusion_take(wf_op *op, wf_fusion *fusion, const weft_tensor *like,
                           const weft_tensor *outs, size_t out_count, bool in_place,
                           weft_tensor *tensors) {
    WF_TRY(wf_fusion_take_scalars(op, fusion));
    for (size_t i = 0; i < fusion->expression.variable_count; i++) {
        WF_TRY(wf_blame_operand(
            fusion->operands[i].name,
            take_operand(op, fusion, i, like, outs, out_count, in_place, &tensors[i])));
    }
    return WEFT_OK;
}

/* ---- The kernel's text. The words of all scalars come before those of the tables. ---- */

static void write_scalar(size_t i, weft_type type, size_t word, wf_bytes *text) {
    bool complex = wf_is(type, WF_COMPLEX_TYPES);
    size_t part_words = weft_type_size(type) / (complex ? 8 : 4);
    const char *part = wf_glsl_type(!complex          ? type
                                    : part_words == 2 ? WEFT_TYPE_F64
                                                      : WEFT_TYPE_F32);
    wf_bytes_printf(text, "#define x%zu_get(i) %s(", i, wf_glsl_type(type));
    for (size_t n = 0; n <= complex; n++, word += part_words) {
        wf_bytes_printf(text, "%swords_to_%s(uvec2(WORD(%zu), WORD(%zu)))", n ? ", " : "", part,
                        word, word + part_words - 1);
    }
    wf_bytes_printf(text, ")\n");
}

static void write_table(size_t i, const wf_variable *table, size_t word, wf_bytes *text) {
    const char *type = wf_glsl_type(table->type);
    wf_bytes_printf(text, "%s x%zu_at(", type, i);
    for (uint32_t axis = 0; axis < table->table_rank; axis++) {
        wf_bytes_printf(text, "%suint i%u", axis ? ", " : "", axis);
    }
    wf_bytes_printf(text, ") {\n    uint place = WORD(%zu), outside = 0;\n", word);
    for (uint32_t axis = 0; axis < table->table_rank; axis++, word += 2) {
        wf_bytes_printf(text,
                        "    outside |= uint(i%u >= WORD(%zu));\n    place += i%u * WORD(%zu);\n",
                        axis, word + 1, axis, word + 2);
    }
    wf_bytes_printf(text,
                    "    %s value = x%zu_load(outside == 0 ? place : 0);\n"
                    "    return outside == 0 ? value : %s(0);\n}\n",
                    type, i, type);
}

static void write_operands(const wf_fusion *fusion, wf_bytes *text) {
    size_t word = 0;
    for (size_t i = 0; i < fusion->expression.variable_count; i++) {
        size_t binding = fusion->first_binding + i;
        if (fusion->operands[i].kind == WEFT_OPERAND_SCALAR) {
            write_scalar(i, fusion->variables[i].type, word, text);
            word += weft_type_size(fusion->variables[i].type) / 4;
        } else if (fusion->operands[i].kind == WEFT_OPERAND_INDEX) {
            wf_bytes_printf(text, "#define x%zu_get(i) int(PLACE_%zu(i))\n", i, binding);
        } else {
            wf_bytes_printf(
                text, "#define NAME x%zu\n#define BINDING %zu\n#include \"common/input.glsl\"\n", i,
                binding);
        }
    }
    for (size_t i = 0; i < fusion->expression.variable_count; i++) {
        if (fusion->variables[i].table_rank) {
            write_table(i, &fusion->variables[i], word, text);
            word += 1 + 2 * fusion->variables[i].table_rank;
        }
    }
}

/* Writes a statement that evaluates element i, which with `in_quad` is element k of a quad. */
static void write_call(const wf_fusion *fusion, bool in_quad, wf_bytes *text) {
    const char *comma = "", *element = in_quad ? "[k]" : "";
    wf_bytes_printf(text, "results.r0%s = expression(", element);
    for (size_t i = 0; i < fusion->expression.variable_count; i++) {
        bool loaded = in_quad && fusion->operands[i].kind == WEFT_OPERAND_ARRAY;
        if (!fusion->variables[i].table_rank) {
            wf_bytes_printf(text, loaded ? "%squad%zu[k]" : "%sx%zu_get(i)", comma, i);
            comma = ", ";
        }
    }
    for (size_t i = 1; i < fusion->expression.result_count; i++, comma = ", ") {
        wf_bytes_printf(text, "%sresults.r%zu%s", comma, i, element);
    }
    wf_bytes_printf(text, ");\n");
}

static void write_struct(const wf_expression *e, const char *name,
                         const char *(*type_name)(weft_type), wf_bytes *text) {
    wf_bytes_printf(text, "struct %s {\n", name);
    for (size_t i = 0; i < e->result_count; i++) {
        wf_bytes_printf(text, "    %s r%zu;\n", type_name(wf_promoted(e->results[i])), i);
    }
    wf_bytes_printf(text, "};\n");
}

weft_status wf_fusion_write(const wf_fusion *fusion, wf_bytes *text) {
    const wf_expression *e = &fusion->expression;
    write_operands(fusion, text);
    WF_TRY(wf_expression_write(e, "expression", text));
    write_struct(e, "Values", wf_glsl_type, text);
    write_struct(e, "Quads", wf_glsl_quad_type, text);
    wf_bytes_printf(text, "Values evaluate(uint i) {\n    Values results;\n    ");
    write_call(fusion, false, text);
    wf_bytes_printf(text, "    return results;\n}\n"
                          "Quads evaluate4(uint first, uint step, uint end, bool whole) {\n");
    for (size_t i = 0; i < e->variable_count; i++) {
        weft_type type = fusion->variables[i].type;
        if (fusion->operands[i].kind == WEFT_OPERAND_ARRAY) {
            wf_bytes_printf(text,
                            "    %s quad%zu = whole ? x%zu_get4(first, step) : "
                            "x%zu_get4_until(first, step, end, %s(0));\n",
                            wf_glsl_quad_type(type), i, i, i, wf_glsl_type(type));
        }
    }
    wf_bytes_printf(
        text,
        "    Quads results;\n    UNROLLED(k, 4) {\n        uint i = first + k * step;\n        ");
    write_call(fusion, true, text);
    wf_bytes_printf(text, "    }\n    return results;\n}\n");
    return wf_bytes_status(text);
}
