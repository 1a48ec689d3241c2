/* Constants, the parts of values, and conversions. */
#include "compiler/frontends/wgsl/unit.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* ---- Constants ---- */

wf_wgsl_value wf_wgsl_integer(wf_wgsl_type *type, int64_t number) {
    uint64_t bits =
        (uint64_t)number & wf_width_mask(type->kind == WF_WGSL_BOOL ? 1 : 8 * type->size);
    return (wf_wgsl_value){type, true,
                           .integer = wf_wgsl_among(type, WF_WGSL_SIGNED)
                                          ? wf_sign_extend(bits, 8 * type->size)
                                          : (int64_t)bits};
}

wf_wgsl_value wf_wgsl_real(wf_wgsl_unit *u, wf_wgsl_type *type, double number) {
    double rounded = wf_float_value(wf_float_bits(number, 8 * type->size), 8 * type->size);
    if (!isfinite(rounded) && !u->now.lenient) {
        wf_wgsl_fail(u, "this constant is %s as %s", isnan(rounded) ? "not a number" : "infinite",
                     type->name);
    }
    return (wf_wgsl_value){type, true, .real = rounded};
}

wf_wgsl_value wf_wgsl_zero(wf_wgsl_type *type) {
    return (wf_wgsl_value){type, true, .integer = 0};
}

static uint64_t bits_of(wf_wgsl_value scalar) {
    uint32_t width = 8 * scalar.type->size;
    return wf_wgsl_among(scalar.type, WF_WGSL_FLOATS)
               ? wf_float_bits(scalar.real, width)
               : (uint64_t)scalar.integer & wf_width_mask(width);
}

wf_id wf_wgsl_id(wf_wgsl_unit *u, wf_wgsl_value value) {
    if (!value.constant) {
        return value.id;
    }
    wf_id type = wf_wgsl_type_id(u, value.type, false);
    if (wf_wgsl_among(value.type, WF_WGSL_SCALARS)) {
        return wf_constant(u->ir, type, bits_of(value));
    }
    if (!value.parts && value.type->kind != WF_WGSL_VECTOR) {
        return wf_zero(u->ir, type);
    }
    wf_id *parts = wf_ir_alloc(u->ir, value.type->count, sizeof *parts);
    for (uint32_t n = 0; n < value.type->count; n++) {
        parts[n] = wf_wgsl_id(u, wf_wgsl_extract(u, value, n));
    }
    return wf_intern(u->ir, SpvOpConstantComposite, type, value.type->count, parts);
}

/* ---- Literals ---- */

typedef struct numeral {
    bool hexadecimal, real;
    char digits[1100]; /* with no point, which strtod() would take from the locale */
    long exponent;
    const char *suffix;
} numeral;

static bool scan(const char *text, numeral *n) {
    n->hexadecimal = text[0] == '0' && (text[1] == 'x' || text[1] == 'X');
    const char *set = n->hexadecimal ? "0123456789abcdefABCDEF" : "0123456789";
    const char *whole = text + (n->hexadecimal ? 2 : 0), *at = whole + strspn(whole, set);
    int whole_size = (int)(at - whole), fraction_size = *at == '.' ? (int)strspn(at + 1, set) : 0;
    (void)snprintf(n->digits, sizeof n->digits, "%s%.*s%.*s", n->hexadecimal ? "0x" : "",
                   whole_size, whole, fraction_size, at + 1);
    n->real = *at == '.';
    at += n->real + fraction_size;
    if (*at && strchr(n->hexadecimal ? "pP" : "eE", *at)) {
        char *end = NULL;
        n->exponent = (long)fmax(-1e6, fmin(1e6, (double)strtol(at + 1, &end, 10)));
        at = end == at + 1 ? at : end;
        n->real = true;
    }
    n->exponent -= (long)fraction_size * (n->hexadecimal ? 4 : 1);
    n->suffix = at;
    return whole_size + fraction_size &&
           (n->real || n->hexadecimal || *whole != '0' || whole_size == 1);
}

wf_wgsl_value wf_wgsl_literal(wf_wgsl_unit *u, const wf_wgsl_node *node) {
    static const char *const suffixes[] = {
        [WF_WGSL_ABSTRACT_INT] = "", [WF_WGSL_I32] = "i",  [WF_WGSL_I64] = "li",
        [WF_WGSL_U32] = "u",         [WF_WGSL_U64] = "lu", [WF_WGSL_ABSTRACT_FLOAT] = "",
        [WF_WGSL_F16] = "h",         [WF_WGSL_F32] = "f",  [WF_WGSL_F64] = "lf"};
    if (node->token->kind == WF_WGSL_WORD) {
        return wf_wgsl_integer(wf_wgsl_scalar(u, WF_WGSL_BOOL), wf_wgsl_is(node, "true"));
    }
    numeral n = {0};
    bool valid = scan(wf_wgsl_spelling(node), &n);
    uint32_t kind = n.real ? WF_WGSL_ABSTRACT_FLOAT : WF_WGSL_ABSTRACT_INT;
    while (kind < WF_COUNT(suffixes) && strcmp(n.suffix, suffixes[kind]) != 0) {
        kind++;
    }
    if (!valid || kind == WF_COUNT(suffixes)) {
        wf_wgsl_fail(u, "'%s' is not a valid number", wf_wgsl_spelling(node));
    }
    wf_wgsl_type *type = wf_wgsl_scalar(u, (wf_wgsl_kind)kind);
    if (kind == WF_WGSL_F16 && !u->has_f16) {
        wf_wgsl_fail(u, "f16 needs 'enable f16;' at the start of the source");
    }
    if (wf_wgsl_among(type, WF_WGSL_FLOATS)) {
        size_t size = strlen(n.digits);
        (void)snprintf(n.digits + size, sizeof n.digits - size, "%c%ld", n.hexadecimal ? 'p' : 'e',
                       n.exponent);
        return wf_wgsl_real(u, type,
                            kind == WF_WGSL_F32 ? strtof(n.digits, NULL) : strtod(n.digits, NULL));
    }
    errno = 0;
    uint64_t number = strtoull(n.digits, NULL, n.hexadecimal ? 16 : 10);
    if (errno || number > wf_width_mask(8 * type->size - wf_wgsl_among(type, WF_WGSL_SIGNED))) {
        wf_wgsl_fail(u, "%s does not fit in %s", wf_wgsl_spelling(node), type->name);
    }
    return wf_wgsl_integer(type, (int64_t)number);
}

/* ---- Parts ---- */

wf_wgsl_value wf_wgsl_extract(wf_wgsl_unit *u, wf_wgsl_value value, uint32_t n) {
    wf_wgsl_spend(u, 1);
    if (wf_wgsl_among(value.type, WF_WGSL_SCALARS)) {
        return value;
    }
    wf_wgsl_type *type = wf_wgsl_part_type(value.type, n);
    if (!value.constant) {
        return WF_WGSL_EMIT(u, SpvOpCompositeExtract, type, value.id, n);
    }
    return value.parts ? value.parts[n] : wf_wgsl_zero(type);
}

wf_wgsl_value wf_wgsl_compose(wf_wgsl_unit *u, wf_wgsl_type *type, const wf_wgsl_value *parts) {
    if (wf_wgsl_among(type, WF_WGSL_SCALARS)) {
        return *parts;
    }
    bool constant = true;
    for (uint32_t n = 0; n < type->count; n++) {
        constant &= parts[n].constant;
    }
    if (constant) {
        wf_wgsl_value *kept = wf_ir_alloc(u->ir, type->count, sizeof *kept);
        return (wf_wgsl_value){type, true,
                               .parts = memcpy(kept, parts, type->count * sizeof *kept)};
    }
    wf_id *ids = wf_ir_alloc(u->ir, type->count, sizeof *ids);
    for (uint32_t n = 0; n < type->count; n++) {
        ids[n] = wf_wgsl_id(u, parts[n]);
    }
    return wf_wgsl_emit(u, SpvOpCompositeConstruct, type, type->count, ids);
}

wf_wgsl_value wf_wgsl_splat(wf_wgsl_unit *u, wf_wgsl_value value, uint32_t count) {
    return value.type->count ? value
                             : wf_wgsl_compose(u, wf_wgsl_vector(u, value.type, count),
                                               (wf_wgsl_value[]){value, value, value, value});
}

/* ---- Conversions ---- */

static bool widens(const wf_wgsl_type *from, const wf_wgsl_type *to) {
    return from == to ||
           (from->kind == WF_WGSL_ABSTRACT_INT && wf_wgsl_among(to, WF_WGSL_NUMBERS)) ||
           (from->kind == WF_WGSL_ABSTRACT_FLOAT && wf_wgsl_among(to, WF_WGSL_FLOATS));
}

wf_wgsl_type *wf_wgsl_common_leaf(wf_wgsl_type *a, wf_wgsl_type *b) {
    return widens(a->leaf, b->leaf) ? b->leaf : widens(b->leaf, a->leaf) ? a->leaf : NULL;
}

/* A float saturates at the outermost values that both its type and the integer type have. */
static void find_range(const wf_wgsl_type *real, const wf_wgsl_type *integer, double range[2]) {
    int bits = (int)(8 * integer->size - wf_wgsl_among(integer, WF_WGSL_SIGNED));
    int precision = real->size == 8 ? 53 : 24;
    range[1] = real->size == 2 ? 65504
                               : ldexp(1, bits) - ldexp(1, bits > precision ? bits - precision : 0);
    range[0] = wf_wgsl_among(integer, WF_WGSL_UNSIGNED) ? 0
               : real->size == 2                        ? -65504
                                                        : -ldexp(1, bits);
}

static wf_wgsl_value cast_constant(wf_wgsl_unit *u, wf_wgsl_value value, wf_wgsl_type *to) {
    bool real = wf_wgsl_among(value.type, WF_WGSL_FLOATS);
    if (to->kind == WF_WGSL_BOOL) {
        return wf_wgsl_integer(to, real ? value.real != 0 : value.integer != 0);
    }
    if (wf_wgsl_among(to, WF_WGSL_FLOATS)) {
        return wf_wgsl_real(u, to,
                            real                              ? value.real
                            : value.type->kind == WF_WGSL_U64 ? (double)(uint64_t)value.integer
                                                              : (double)value.integer);
    }
    if (real) {
        double range[2];
        find_range(value.type, to, range);
        double clamped = fmin(fmax(value.real, range[0]), range[1]);
        return wf_wgsl_integer(to, clamped < 0 ? (int64_t)clamped : (int64_t)(uint64_t)clamped);
    }
    wf_wgsl_value result = wf_wgsl_integer(to, value.integer);
    if (value.type->kind == WF_WGSL_ABSTRACT_INT && !u->now.lenient &&
        (result.integer != value.integer ||
         (value.integer < 0 && wf_wgsl_among(to, WF_WGSL_UNSIGNED)))) {
        wf_wgsl_fail(u, "%lld does not fit in %s", (long long)value.integer, to->name);
    }
    return result;
}

/* Takes a scalar or a vector that is no constant. */
static wf_wgsl_value cast_at_run_time(wf_wgsl_unit *u, wf_wgsl_value value, wf_wgsl_type *to) {
    wf_wgsl_type *from = value.type->leaf;
    if (to->leaf->kind == WF_WGSL_BOOL) {
        return wf_wgsl_binary(u, "!=", value, wf_wgsl_zero(value.type));
    }
    if (from->kind == WF_WGSL_BOOL) {
        wf_wgsl_value one = cast_constant(u, wf_wgsl_integer(from, 1), to->leaf);
        return wf_wgsl_select(u, wf_wgsl_zero(to), wf_wgsl_splat(u, one, to->count), value);
    }
    bool is_signed = wf_wgsl_among(from, WF_WGSL_SIGNED);
    if (wf_wgsl_made_of(to, WF_WGSL_FLOATS)) {
        return WF_WGSL_EMIT(u,
                            wf_wgsl_among(from, WF_WGSL_FLOATS) ? SpvOpFConvert
                            : is_signed                         ? SpvOpConvertSToF
                                                                : SpvOpConvertUToF,
                            to, value.id);
    }
    if (wf_wgsl_among(from, WF_WGSL_FLOATS)) {
        double range[2];
        find_range(from, to->leaf, range);
        wf_id least = wf_wgsl_id(u, wf_wgsl_splat(u, wf_wgsl_real(u, from, range[0]), to->count));
        wf_id most = wf_wgsl_id(u, wf_wgsl_splat(u, wf_wgsl_real(u, from, range[1]), to->count));
        value = WF_WGSL_EMIT(u, WF_OP_GLSL, value.type, GLSLstd450FClamp, value.id, least, most);
        return WF_WGSL_EMIT(
            u, wf_wgsl_made_of(to, WF_WGSL_SIGNED) ? SpvOpConvertFToS : SpvOpConvertFToU, to,
            value.id);
    }
    if (from->size != to->leaf->size) {
        wf_wgsl_type *resized =
            wf_wgsl_with_leaf(u, to, to->leaf->size == 8 ? WF_WGSL_U64 : WF_WGSL_U32);
        value = WF_WGSL_EMIT(u, is_signed ? SpvOpSConvert : SpvOpUConvert, resized, value.id);
    }
    return WF_WGSL_EMIT(u, SpvOpBitcast, to, value.id);
}

wf_wgsl_value wf_wgsl_cast(wf_wgsl_unit *u, wf_wgsl_value value, wf_wgsl_kind leaf) {
    wf_wgsl_type *type = wf_wgsl_with_leaf(u, value.type, leaf);
    if (type == value.type) {
        return value;
    }
    if (!value.constant && type->kind <= WF_WGSL_VECTOR) {
        return cast_at_run_time(u, value, type);
    }
    if (type->kind < WF_WGSL_VECTOR) {
        return cast_constant(u, value, type);
    }
    wf_wgsl_spend(u, type->count);
    wf_wgsl_value *parts = wf_ir_alloc(u->ir, type->count, sizeof *parts);
    for (uint32_t n = 0; n < type->count; n++) {
        parts[n] = wf_wgsl_cast(u, wf_wgsl_extract(u, value, n), leaf);
    }
    return wf_wgsl_compose(u, type, parts);
}

wf_wgsl_value wf_wgsl_convert(wf_wgsl_unit *u, wf_wgsl_value value, wf_wgsl_type *type) {
    if (value.type == type) {
        return value;
    }
    if (!wf_wgsl_among(value.type->leaf, WF_WGSL_ABSTRACT) ||
        !widens(value.type->leaf, type->leaf) ||
        wf_wgsl_with_leaf(u, value.type, type->leaf->kind) != type) {
        wf_wgsl_fail(u, "expected %s, but this is %s", wf_wgsl_type_name(u, type),
                     wf_wgsl_type_name(u, value.type));
    }
    return wf_wgsl_cast(u, value, type->leaf->kind);
}

wf_wgsl_value wf_wgsl_concretize(wf_wgsl_unit *u, wf_wgsl_value value) {
    const wf_wgsl_type *leaf = value.type->leaf;
    return wf_wgsl_among(leaf, WF_WGSL_ABSTRACT)
               ? wf_wgsl_cast(u, value,
                              leaf->kind == WF_WGSL_ABSTRACT_INT ? WF_WGSL_I32 : WF_WGSL_F32)
               : value;
}

wf_wgsl_value wf_wgsl_bitcast(wf_wgsl_unit *u, wf_wgsl_value value, wf_wgsl_type *type) {
    bool to_unsigned =
        value.type->leaf->kind == WF_WGSL_ABSTRACT_INT && type->leaf->kind == WF_WGSL_U32;
    bool negative = false;
    for (uint32_t n = 0;
         to_unsigned && value.type->kind <= WF_WGSL_VECTOR && n < wf_max(value.type->count, 1);
         n++) {
        negative |= wf_wgsl_extract(u, value, n).integer < 0;
    }
    value = to_unsigned && !negative ? wf_wgsl_cast(u, value, WF_WGSL_U32)
                                     : wf_wgsl_concretize(u, value);
    if (!wf_wgsl_made_of(type, WF_WGSL_NUMBERS) || !wf_wgsl_made_of(value.type, WF_WGSL_NUMBERS) ||
        type->size != value.type->size) {
        wf_wgsl_fail(u, "%s cannot be bitcast to %s", wf_wgsl_type_name(u, value.type),
                     wf_wgsl_type_name(u, type));
    }
    if (!value.constant) {
        return WF_WGSL_EMIT(u, SpvOpBitcast, type, value.id);
    }
    uint32_t from_size = value.type->leaf->size, size = type->leaf->size;
    wf_wgsl_value parts[4];
    for (uint32_t n = 0; n < wf_max(type->count, 1); n++) {
        uint64_t bits = 0;
        for (uint32_t byte = 0, at = n * size; byte < size; byte++, at++) {
            bits |=
                (bits_of(wf_wgsl_extract(u, value, at / from_size)) >> 8 * (at % from_size) & 0xFF)
                << 8 * byte;
        }
        parts[n] = wf_wgsl_made_of(type, WF_WGSL_FLOATS)
                       ? wf_wgsl_real(u, type->leaf, wf_float_value(bits, 8 * size))
                       : wf_wgsl_integer(type->leaf, (int64_t)bits);
    }
    return wf_wgsl_compose(u, type, parts);
}
