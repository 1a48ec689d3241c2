/* Text, scalar types, literals and variables. */
#include "compiler/targets/c/emitter.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* Of one value. More would take the driver's compiler minutes. */
#define MAX_SCALARS (1U << 18)

static const struct {
    const char *name, *signed_name;
    char letter; /* in the names of variables */
    uint32_t width, fraction_width;
} types[WF_C_TYPE_COUNT] = {
    [WF_C_BOOL] = {"bool", "bool", 'b', 32, 0}, [WF_C_U8] = {"u8", "i8", 'c', 8, 0},
    [WF_C_U16] = {"u16", "i16", 's', 16, 0},    [WF_C_U32] = {"u32", "i32", 'u', 32, 0},
    [WF_C_U64] = {"u64", "i64", 'l', 64, 0},    [WF_C_F16] = {"f16", "f16", 'h', 16, 10},
    [WF_C_BF16] = {"b16", "b16", 'g', 16, 7},   [WF_C_F32] = {"f32", "f32", 'f', 32, 23},
    [WF_C_F64] = {"f64", "f64", 'd', 64, 52},
};

/* ---- Text ---- */

WF_PRINTF(2, 0) static const char *vformat(wf_ir *ir, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    size_t size = (size_t)vsnprintf(NULL, 0, format, again) + 1;
    va_end(again);
    char *text = wf_ir_alloc(ir, size, 1);
    vsnprintf(text, size, format, arguments);
    return text;
}

const char *wf_c_format(wf_ir *ir, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = vformat(ir, format, arguments);
    va_end(arguments);
    return text;
}

static void indent(wf_emitter *e) {
    wf_bytes_printf(e->code, "%*s", 2 * (int)wf_min(e->depth, 32), "");
}

void wf_c_line(wf_emitter *e, const char *format, ...) {
    e->depth -= format[0] == '}';
    indent(e);
    va_list arguments;
    va_start(arguments, format);
    wf_bytes_vprintf(e->code, format, arguments);
    va_end(arguments);
    wf_bytes_append(e->code, "\n", 1);
    e->depth += format[strlen(format) - 1] == '{';
}

/* ---- Types ---- */

wf_c_type wf_c_unsigned(uint32_t width) {
    return width == 8 ? WF_C_U8 : width == 16 ? WF_C_U16 : width == 32 ? WF_C_U32 : WF_C_U64;
}

wf_c_type wf_c_type_of(const wf_emitter *e, wf_id scalar_type) {
    const wf_inst *type = wf_def(e->ir, scalar_type);
    switch (type->op) {
    case SpvOpTypeBool:
        return WF_C_BOOL;
    case SpvOpTypeInt:
        return wf_c_unsigned(type->args[0]);
    case SpvOpTypeFloat:
        return wf_is_bfloat(e->ir, scalar_type) ? WF_C_BF16
               : type->args[0] == 16            ? WF_C_F16
               : type->args[0] == 32            ? WF_C_F32
                                                : WF_C_F64;
    default: /* a pointer, held as its distance from the start of shared memory */
        return WF_C_U32;
    }
}

uint32_t wf_c_width(wf_c_type type) {
    return types[type].width;
}

const char *wf_c_name(wf_c_type type, bool is_signed) {
    return is_signed ? types[type].signed_name : types[type].name;
}

uint32_t wf_c_part_count(const wf_emitter *e, wf_id type) {
    return wf_def(e->ir, type)->op == WF_OP_TYPE_COOPERATIVE ? wf_c_matrix_length(e, type)
                                                             : wf_part_count(e->ir, type);
}

uint32_t wf_c_scalars_before(const wf_emitter *e, wf_id type, uint32_t part) {
    uint64_t count = 0;
    if (wf_def(e->ir, type)->op == SpvOpTypeStruct) {
        for (uint32_t n = 0; n < part; n++) {
            count += wf_c_scalar_count(e, wf_part_type(e->ir, type, n));
        }
    } else {
        count = (uint64_t)part * wf_c_scalar_count(e, wf_part_type(e->ir, type, 0));
    }
    if (count > MAX_SCALARS) {
        wf_ir_refuse(e->ir, "a value or a variable holds more than %u numbers", MAX_SCALARS);
    }
    return (uint32_t)count;
}

uint32_t wf_c_scalar_count(const wf_emitter *e, wf_id type) {
    uint32_t parts = wf_c_part_count(e, type);
    bool composite = parts > 0 || wf_def(e->ir, type)->op == SpvOpTypeStruct;
    return composite ? wf_c_scalars_before(e, type, parts) : 1;
}

static wf_c_scalar *list_types(const wf_emitter *e, wf_id type, wf_c_scalar *to) {
    uint32_t parts = wf_c_part_count(e, type);
    if (parts == 0 && wf_def(e->ir, type)->op != SpvOpTypeStruct) {
        to++->type = wf_c_type_of(e, type);
    }
    for (uint32_t n = 0; n < parts; n++) {
        to = list_types(e, wf_part_type(e->ir, type, n), to);
    }
    return to;
}

wf_c_value wf_c_blank(wf_emitter *e, wf_id type) {
    uint32_t count = wf_c_scalar_count(e, type);
    wf_c_value value = {wf_ir_alloc(e->ir, count + 1, sizeof *value.at), count};
    list_types(e, type, value.at);
    return value;
}

/* ---- Constants ---- */

/* In hexadecimal, which is exact and needs no locale's decimal point. */
static const char *float_literal(wf_ir *ir, wf_c_type type, uint64_t bits) {
    uint32_t width = types[type].width, fraction_width = types[type].fraction_width;
    int highest = (1 << (width - 1 - fraction_width)) - 1;
    int exponent = (int)(bits >> fraction_width) & highest;
    if (exponent == highest) {
        return wf_c_format(ir, "wf_as_%s(0x%" PRIx64 "u)", types[type].name, bits);
    }
    uint32_t digits = (fraction_width + 3) / 4;
    uint64_t fraction = (bits & ((1ULL << fraction_width) - 1)) << (4 * digits - fraction_width);
    int power = exponent > 0 ? exponent - highest / 2 : fraction > 0 ? 1 - highest / 2 : 0;
    for (; digits > 1 && fraction % 16 == 0; digits--) {
        fraction /= 16;
    }
    const char *size = wf_c_format(ir, "0x%d.%0*" PRIx64 "p%d%s", exponent > 0, (int)digits,
                                   fraction, power, width == 32 ? "f" : "");
    return bits >> (width - 1) ? wf_c_format(ir, "(-%s)", size) : size;
}

wf_c_scalar wf_c_literal(wf_emitter *e, wf_c_type type, uint64_t bits) {
    switch (type) {
    case WF_C_BOOL:
        return (wf_c_scalar){.text = bits ? "true" : "false", .type = type};
    case WF_C_U32:
        return (wf_c_scalar){.text = wf_c_format(e->ir, "%" PRIu64 "u", bits), .type = type};
    case WF_C_F32:
    case WF_C_F64:
        return (wf_c_scalar){.text = float_literal(e->ir, type, bits), .type = type};
    default:
        return (wf_c_scalar){
            .text = wf_c_format(e->ir, "(%s)0x%" PRIx64 "u", types[type].name, bits), .type = type};
    }
}

wf_c_scalar wf_c_number(wf_emitter *e, wf_c_type type, uint32_t number) {
    if (!wf_c_is_float(type) || number == 0) {
        return wf_c_literal(e, type, number);
    }
    uint32_t fraction_width = types[type].fraction_width;
    uint32_t power = 31 - __builtin_clz(number);
    uint64_t bias = (1ULL << (types[type].width - 2 - fraction_width)) - 1;
    uint64_t significand = (uint64_t)number << (fraction_width - power);
    return wf_c_literal(e, type, ((bias + power - 1) << fraction_width) + significand);
}

static wf_c_scalar *list_constant(wf_emitter *e, wf_id id, bool as_bits, wf_c_scalar *to) {
    const wf_inst *constant = wf_def(e->ir, id);
    if (constant->op == SpvOpConstantComposite) {
        /* That of a cooperative matrix has one operand for all its parts. */
        for (uint32_t n = 0; n < wf_c_part_count(e, constant->type); n++) {
            to = list_constant(e, constant->args[n % constant->count], as_bits, to);
        }
        return to;
    }
    uint64_t bits = constant->op == SpvOpConstantNull ? 0
                    : constant->op == SpvOpUndef      ? UINT32_MAX /* a pointer to nowhere */
                                                      : wf_constant_bits(e->ir, id);
    for (uint32_t n = wf_c_scalar_count(e, constant->type); n > 0; n--, to++) {
        wf_c_type type = as_bits ? wf_c_unsigned(wf_c_width(to->type)) : to->type;
        to->text = wf_c_literal(e, type, bits).text;
    }
    return to;
}

wf_c_value wf_c_constant(wf_emitter *e, wf_id constant, bool as_bits) {
    wf_c_value value = wf_c_blank(e, wf_def(e->ir, constant)->type);
    list_constant(e, constant, as_bits, value.at);
    return value;
}

/* ---- Values ---- */

wf_c_value wf_c_value_of(wf_emitter *e, wf_id id) {
    if (e->values[id].at) {
        return e->values[id];
    }
    if (!wf_is_constant(e->ir, id) && wf_def(e->ir, id)->op != SpvOpUndef) {
        wf_ir_fail(e->ir, WEFT_ERROR_INVALID, "the result of Op%s is used before it is made",
                   wf_op_name(wf_def(e->ir, id)->op));
    }
    return e->values[id] = wf_c_constant(e, id, false);
}

wf_c_value wf_c_arg(wf_emitter *e, uint32_t n) {
    return wf_c_value_of(e, e->inst->args[n]);
}

wf_c_scalar wf_c_scalar_arg(wf_emitter *e, uint32_t n) {
    return wf_c_arg(e, n).at[0];
}

wf_c_scalar wf_c_variable(wf_emitter *e, wf_c_type type) {
    uint32_t number = e->variable_counts[type]++;
    return (wf_c_scalar){.text = wf_c_format(e->ir, "v%c%u", types[type].letter, number),
                         .type = type};
}

wf_c_scalar wf_c_let(wf_emitter *e, wf_c_type type, const char *format, ...) {
    wf_c_scalar variable = wf_c_variable(e, type);
    indent(e);
    wf_bytes_printf(e->code, "%s = ", variable.text);
    va_list arguments;
    va_start(arguments, format);
    wf_bytes_vprintf(e->code, format, arguments);
    va_end(arguments);
    wf_bytes_append(e->code, ";\n", 2);
    return variable;
}

void wf_c_declare_variables(wf_emitter *e) {
    enum { PER_LINE = 12 };
    for (wf_c_type type = 0; type < WF_C_TYPE_COUNT; type++) {
        uint32_t count = e->variable_counts[type];
        for (uint32_t n = 0; n < count; n++) {
            if (n % PER_LINE == 0) {
                wf_bytes_printf(e->code, "  %s", types[type].name);
            }
            bool last = n + 1 == count || (n + 1) % PER_LINE == 0;
            wf_bytes_printf(e->code, " v%c%u%s", types[type].letter, n, last ? ";\n" : ",");
        }
    }
}
