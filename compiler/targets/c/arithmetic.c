/* Instructions that work on each scalar alone: arithmetic, comparisons and conversions. */
#include "compiler/targets/c/emitter.h"

#include <string.h>

#define MAX_OPERANDS 4

/* Instructions that become a call of the prelude. A leading `-` selects the signed version. */
static const struct {
    SpvOp op;
    const char *name;
} calls[] = {
    {SpvOpIAdd, "add"},
    {SpvOpISub, "sub"},
    {SpvOpIMul, "mul"},
    {SpvOpUDiv, "div"},
    {SpvOpSDiv, "-div"},
    {SpvOpUMod, "rem"},
    {SpvOpSRem, "-rem"},
    {SpvOpSMod, "-mod"},
    {SpvOpFNegate, "neg"},
    {SpvOpFAdd, "add"},
    {SpvOpFSub, "sub"},
    {SpvOpFMul, "mul"},
    {SpvOpFDiv, "div"},
    {SpvOpFRem, "rem"},
    {SpvOpFMod, "mod"},
    {SpvOpVectorTimesScalar, "mul"},
    {SpvOpMatrixTimesScalar, "mul"},
    {SpvOpQuantizeToF16, "quantize"},
    {SpvOpIsInf, "isinf"},
    {SpvOpBitFieldInsert, "insert"},
    {SpvOpBitFieldSExtract, "-extract"},
    {SpvOpBitFieldUExtract, "extract"},
    {SpvOpBitReverse, "reverse"},
    {SpvOpBitCount, "popcount"},
};

/* Instructions that become a C expression. In a form, `a` and `b` are the operands. `A` and `B` are
 * the same operands as signed integers, or as floats of at least 32 bits. `m` is the width less 1,
 * which keeps a shift count in the range that C defines. */
static const struct {
    SpvOp op;
    const char *form;
} forms[] = {
    {SpvOpSNegate, "0 - a"},
    {SpvOpNot, "~a"},
    {SpvOpBitwiseOr, "a | b"},
    {SpvOpBitwiseXor, "a ^ b"},
    {SpvOpBitwiseAnd, "a & b"},
    {SpvOpShiftLeftLogical, "a << (b & m)"},
    {SpvOpShiftRightLogical, "a >> (b & m)"},
    {SpvOpShiftRightArithmetic, "A >> (b & m)"},
    {SpvOpLogicalEqual, "a == b"},
    {SpvOpLogicalNotEqual, "a != b"},
    {SpvOpLogicalOr, "a | b"},
    {SpvOpLogicalAnd, "a & b"},
    {SpvOpLogicalNot, "!a"},
    {SpvOpIEqual, "a == b"},
    {SpvOpINotEqual, "a != b"},
    {SpvOpUGreaterThan, "a > b"},
    {SpvOpSGreaterThan, "A > B"},
    {SpvOpUGreaterThanEqual, "a >= b"},
    {SpvOpSGreaterThanEqual, "A >= B"},
    {SpvOpULessThan, "a < b"},
    {SpvOpSLessThan, "A < B"},
    {SpvOpULessThanEqual, "a <= b"},
    {SpvOpSLessThanEqual, "A <= B"},
    {SpvOpFOrdEqual, "A == B"},
    {SpvOpFUnordEqual, "!((A < B) | (A > B))"},
    {SpvOpFOrdNotEqual, "(A < B) | (A > B)"},
    {SpvOpFUnordNotEqual, "A != B"},
    {SpvOpFOrdLessThan, "A < B"},
    {SpvOpFUnordLessThan, "!(A >= B)"},
    {SpvOpFOrdGreaterThan, "A > B"},
    {SpvOpFUnordGreaterThan, "!(A <= B)"},
    {SpvOpFOrdLessThanEqual, "A <= B"},
    {SpvOpFUnordLessThanEqual, "!(A > B)"},
    {SpvOpFOrdGreaterThanEqual, "A >= B"},
    {SpvOpFUnordGreaterThanEqual, "!(A < B)"},
    {SpvOpIsNan, "A != A"},
};

/* ---- Float controls ---- */

static bool has_mode(uint8_t widths, wf_c_type type) {
    return wf_c_is_float(type) && type != WF_C_BF16 && (widths & wf_c_width(type));
}

static bool rounds_to_zero(const wf_emitter *e, wf_c_type type) {
    return (e->inst->flags & WF_ROUND_ZERO) ||
           (!(e->inst->flags & WF_ROUND_EVEN) && has_mode(e->ir->float_controls.round_zero, type));
}

static wf_c_scalar flushed(wf_emitter *e, wf_c_scalar x) {
    if (!has_mode(e->ir->float_controls.flush_denormals, x.type)) {
        return x;
    }
    return wf_c_let(e, x.type, "wf_flush_%s(%s)", wf_c_name(x.type, false), x.text);
}

/* Whether no float control or `precise` restricts the arithmetic on a type. */
static bool is_unconstrained(const wf_emitter *e, wf_c_type type) {
    const wf_float_controls *controls = &e->ir->float_controls;
    return !(e->inst->flags & WF_PRECISE) &&
           !has_mode(controls->flush_denormals | controls->round_zero, type);
}

/* ---- Calls ---- */

/* The C operator for one of the three operations that can be fused and rounded, or 0. */
static char basic_operator(const char *name) {
    return (char)(strcmp(name, "add") == 0   ? '+'
                  : strcmp(name, "sub") == 0 ? '-'
                  : strcmp(name, "mul") == 0 ? '*'
                                             : 0);
}

static const char *name_prefix(const wf_emitter *e, const char *name, wf_c_type type) {
    if (!wf_c_is_float(type)) {
        return "";
    }
    if (basic_operator(name) && rounds_to_zero(e, type)) {
        return "rtz_";
    }
    bool exact = basic_operator(name) || strcmp(name, "div") == 0 || strcmp(name, "sqrt") == 0;
    return exact && (e->inst->flags & WF_PRECISE) ? "precise_" : "";
}

wf_c_scalar wf_c_call(wf_emitter *e, const char *name, wf_c_type result, uint32_t count,
                      const wf_c_scalar *operands) {
    bool is_signed = name[0] == '-';
    name += is_signed;
    wf_c_type type = operands[0].type;
    const char *prefix = name_prefix(e, name, type);
    char symbol = basic_operator(name);
    bool infix = symbol && !*prefix && wf_c_width(type) >= 32;
    const char *list = flushed(e, operands[0]).text;
    for (uint32_t n = 1; n < count; n++) {
        const char *next = flushed(e, operands[n]).text;
        list = infix ? wf_c_format(e->ir, "%s %c %s", list, symbol, next)
                     : wf_c_format(e->ir, "%s, %s", list, next);
    }
    return flushed(e, infix ? wf_c_let(e, result, "%s", list)
                            : wf_c_let(e, result, "wf_%s%s_%s(%s)", prefix, name,
                                       wf_c_name(type, is_signed), list));
}

wf_c_scalar wf_c_unary(wf_emitter *e, const char *name, wf_c_scalar a) {
    return wf_c_call(e, name, a.type, 1, &a);
}

wf_c_scalar wf_c_binary(wf_emitter *e, const char *name, wf_c_scalar a, wf_c_scalar b) {
    return wf_c_call(e, name, a.type, 2, (wf_c_scalar[]){a, b});
}

wf_c_scalar wf_c_multiply_add(wf_emitter *e, wf_c_scalar a, wf_c_scalar b, wf_c_scalar c) {
    if (wf_c_is_float(a.type) && is_unconstrained(e, a.type)) {
        return wf_c_call(e, "mad", a.type, 3, (wf_c_scalar[]){a, b, c});
    }
    return wf_c_binary(e, "add", wf_c_binary(e, "mul", a, b), c);
}

static wf_c_scalar repeated(wf_c_value value, uint32_t n) {
    return value.at[value.count > 1 ? n : 0];
}

/* Whether the target has one instruction for the operation on two halves. */
static bool has_pairs(const wf_emitter *e, const char *name, wf_c_type type) {
    return type == WF_C_F16 && e->ptx && e->target->sm >= 60 && is_unconstrained(e, type) &&
           (basic_operator(name) || strcmp(name, "fma") == 0);
}

static void call_pair(wf_emitter *e, const char *name, uint32_t first, uint32_t n,
                      wf_c_scalar *results) {
    const char *list = "";
    for (uint32_t arg = first; arg < e->inst->count; arg++) {
        wf_c_value operand = wf_c_arg(e, arg);
        wf_c_scalar halves[] = {repeated(operand, n), repeated(operand, n + 1)};
        wf_c_scalar word = {.type = WF_C_U32};
        wf_c_bitcast(e, (wf_c_value){halves, 2}, (wf_c_value){&word, 1});
        list = wf_c_format(e->ir, "%s%s%s", list, *list ? ", " : "", word.text);
    }
    wf_c_scalar pair = wf_c_let(e, WF_C_U32, "wf_pair_%s_f16(%s)", name, list);
    wf_c_bitcast(e, (wf_c_value){&pair, 1}, (wf_c_value){results, 2});
}

void wf_c_map(wf_emitter *e, const char *name, uint32_t first, wf_c_value result) {
    uint32_t count = (uint32_t)wf_min(e->inst->count - first, MAX_OPERANDS);
    for (uint32_t n = 0; n < result.count; n++) {
        if (n + 1 < result.count && has_pairs(e, name, result.at[n].type)) {
            call_pair(e, name, first, n, &result.at[n]);
            n++;
            continue;
        }
        wf_c_scalar operands[MAX_OPERANDS] = {repeated(wf_c_arg(e, first), n)};
        for (uint32_t arg = 1; arg < count; arg++) {
            operands[arg] = repeated(wf_c_arg(e, first + arg), n);
        }
        result.at[n] = wf_c_call(e, name, result.at[n].type, count, operands);
    }
}

/* OpenCL C may fuse a product and a sum only within one expression, so it is given one. */
static bool fuse_sum(wf_emitter *e, wf_c_value result) {
    for (uint32_t side = 0; side < 2 && e->dialect->fuses_expressions && !e->ptx; side++) {
        const wf_inst *product = wf_def(e->ir, e->inst->args[side]);
        if ((product->op != SpvOpFMul && product->op != SpvOpVectorTimesScalar) ||
            (product->flags & WF_PRECISE) || !is_unconstrained(e, result.at[0].type)) {
            continue;
        }
        for (uint32_t n = 0; n < result.count; n++) {
            result.at[n] = wf_c_multiply_add(e, wf_c_value_of(e, product->args[0]).at[n],
                                             repeated(wf_c_value_of(e, product->args[1]), n),
                                             wf_c_arg(e, 1 - side).at[n]);
        }
        return true;
    }
    return false;
}

/* ---- Forms ---- */

/* As a signed integer, or as a float that C has operators for. */
static const char *as_number(wf_emitter *e, wf_c_scalar x) {
    if (!wf_c_is_float(x.type)) {
        return wf_c_format(e->ir, "(%s)%s", wf_c_name(x.type, true), x.text);
    }
    x = flushed(e, x);
    return wf_c_width(x.type) == 16
               ? wf_c_format(e->ir, "wf_widen_%s(%s)", wf_c_name(x.type, false), x.text)
               : x.text;
}

static wf_c_scalar apply_form(wf_emitter *e, const char *form, wf_c_type result, wf_c_scalar a,
                              wf_c_scalar b) {
    const char *text = "";
    while (*form) {
        int plain = (int)strcspn(form, "abABm");
        char letter = form[plain];
        const char *operand = letter == 'a'   ? a.text
                              : letter == 'b' ? b.text
                              : letter == 'A' ? as_number(e, a)
                              : letter == 'B' ? as_number(e, b)
                              : letter == 'm' ? wf_c_format(e->ir, "%u", wf_c_width(a.type) - 1)
                                              : "";
        text = wf_c_format(e->ir, "%s%.*s%s", text, plain, form, operand);
        form += plain + (letter != '\0');
    }
    return wf_c_let(e, result, "%s", text);
}

wf_c_scalar wf_c_compare(wf_emitter *e, wf_c_scalar a, const char *relation, wf_c_scalar b) {
    const char *form = wf_c_format(e->ir, wf_c_is_float(a.type) ? "A %s B" : "a %s b", relation);
    return apply_form(e, form, WF_C_BOOL, a, b);
}

wf_c_scalar wf_c_select(wf_emitter *e, wf_c_scalar condition, wf_c_scalar yes, wf_c_scalar no) {
    return wf_c_let(e, yes.type, "%s ? %s : %s", condition.text, yes.text, no.text);
}

/* ---- Conversions ---- */

wf_c_scalar wf_c_convert(wf_emitter *e, wf_c_scalar from, wf_c_type to, bool is_signed) {
    bool from_float = wf_c_is_float(from.type);
    /* as_number() widens a 16-bit float. */
    const char *source =
        wf_c_name(from_float && from.type != WF_C_F64 ? WF_C_F32 : from.type, is_signed);
    const char *text = from_float || is_signed ? as_number(e, from) : from.text;
    if (from_float && !wf_c_is_float(to)) {
        return wf_c_let(e, to, "wf_cast_%s_%s(%s)",
                        wf_c_name(to == WF_C_U64 ? to : WF_C_U32, is_signed), source, text);
    }
    bool exact = from_float && (to == from.type || wf_c_width(to) > wf_c_width(from.type));
    if (wf_c_is_float(to) && !exact && rounds_to_zero(e, to)) {
        return flushed(e, wf_c_let(e, to, "wf_rtz_%s_%s(%s)", wf_c_name(to, false), source, text));
    }
    if (to == WF_C_BF16) {
        return wf_c_let(e, to, "wf_bfloat_%s(%s)", source, text);
    }
    if (to == WF_C_F16) { /* f32 holds every integer in the range of f16 exactly */
        source = from_float ? source : "f32";
        return flushed(e, wf_c_let(e, to, "wf_narrow_%s((%s)%s)", source, source, text));
    }
    return flushed(e, wf_c_let(e, to, "(%s)%s", wf_c_name(to, is_signed), text));
}

static const char *bits_of(wf_emitter *e, wf_c_scalar x) {
    return x.type == WF_C_F32 || x.type == WF_C_F64
               ? wf_c_format(e->ir, "wf_bits_%s(%s)", wf_c_name(x.type, false), x.text)
               : x.text;
}

static wf_c_scalar from_bits(wf_emitter *e, wf_c_type type, const char *bits) {
    return type == WF_C_F32 || type == WF_C_F64
               ? wf_c_let(e, type, "wf_as_%s(%s)", wf_c_name(type, false), bits)
               : wf_c_let(e, type, "%s", bits);
}

/* The bits of `count` scalars side by side, the first lowest. */
static const char *join_bits(wf_emitter *e, const wf_c_scalar *parts, uint32_t count) {
    uint32_t width = wf_c_width(parts[0].type);
    bool whole = parts[0].word && count * width == 32;
    for (uint32_t n = 0; n < count; n++) {
        whole &= parts[n].word == parts[0].word && parts[n].part == n;
    }
    if (whole) {
        return parts[0].word;
    }
    if (count == 2 && parts[0].type == WF_C_F16) {
        if (e->ptx && parts[0].word && parts[1].word && parts[0].word != parts[1].word) {
            return wf_c_format(e->ir, "wf_pick_halves(%s, %u, %s, %u)", parts[0].word,
                               parts[0].part, parts[1].word, parts[1].part);
        }
        return wf_c_format(e->ir, "wf_join_f16(%s, %s)", parts[0].text, parts[1].text);
    }
    const char *bits = bits_of(e, parts[0]);
    for (uint32_t n = 1; n < count; n++) {
        bits = wf_c_format(e->ir, "%s | (%s)%s << %u", bits, count * width > 32 ? "u64" : "u32",
                           bits_of(e, parts[n]), n * width);
    }
    return bits;
}

static wf_c_scalar split_bits(wf_emitter *e, wf_c_scalar whole, wf_c_type type, uint32_t part) {
    const char *bits = bits_of(e, whole);
    bool word = wf_c_width(whole.type) == 32;
    wf_c_scalar result =
        type == WF_C_F16 && word
            ? wf_c_let(e, type, "wf_%s_f16(%s)", part ? "high" : "low", bits)
            : from_bits(e, type,
                        wf_c_format(e->ir, "(u32)(%s >> %u)", bits, part * wf_c_width(type)));
    result.word = word ? bits : NULL;
    result.part = part;
    return result;
}

void wf_c_bitcast(wf_emitter *e, wf_c_value from, wf_c_value to) {
    for (uint32_t n = 0; n < to.count; n++) {
        wf_c_type type = to.at[n].type;
        if (from.count < to.count) {
            uint32_t ratio = to.count / from.count;
            to.at[n] = split_bits(e, from.at[n / ratio], type, n % ratio);
        } else if (from.at[n].type == type) {
            to.at[n] = from.at[n];
        } else {
            uint32_t ratio = from.count / to.count;
            to.at[n] = from_bits(e, type, join_bits(e, &from.at[n * ratio], ratio));
        }
    }
}

/* ---- Instructions ---- */

/* The result is a struct of the low parts and the high parts. */
static void extended(wf_emitter *e, wf_c_value result) {
    uint32_t count = result.count / 2, op = e->inst->op;
    for (uint32_t n = 0; n < count; n++) {
        wf_c_scalar a = wf_c_arg(e, 0).at[n], b = wf_c_arg(e, 1).at[n];
        const char *name = op == SpvOpIAddCarry ? "add" : op == SpvOpISubBorrow ? "sub" : "mul";
        wf_c_scalar low = result.at[n] = wf_c_binary(e, name, a, b);
        result.at[count + n] =
            op == SpvOpIAddCarry ? apply_form(e, "a < b", a.type, low, a)
            : op == SpvOpISubBorrow
                ? apply_form(e, "a < b", a.type, a, b)
                : wf_c_binary(e, op == SpvOpSMulExtended ? "-mulhi" : "mulhi", a, b);
    }
}

static void convert(wf_emitter *e, bool is_signed, wf_c_value result) {
    wf_c_value from = wf_c_arg_like_result(e);
    for (uint32_t n = 0; n < result.count; n++) {
        result.at[n] = wf_c_convert(e, from.at[n], result.at[n].type, is_signed);
    }
}

/* Works round WF_QUIRK_COMPARES_BY_RANGE in a kernel that has asked for NaN to be kept. */
static bool compare_unordered(wf_emitter *e, wf_c_value result) {
    /* These are in the order of the opcodes, each ordered and then unordered. */
    static const char *const calls_by_opcode[] = {
        "!wf_unordered_ge", "wf_unordered_lt", "!wf_unordered_le", "wf_unordered_gt",
        "!wf_unordered_gt", "wf_unordered_le", "!wf_unordered_lt", "wf_unordered_ge",
    };
    uint32_t index = e->inst->op - SpvOpFOrdLessThan;
    bool takes_ptx = e->ptx || e->target->language == WEFT_LANGUAGE_HIP;
    if (index >= WF_COUNT(calls_by_opcode) || !(e->target->quirks & WF_QUIRK_COMPARES_BY_RANGE) ||
        !takes_ptx || !(e->ir->strict_math || e->ir->float_controls.preserve_specials) ||
        wf_c_scalar_arg(e, 0).type == WF_C_F64) {
        return false;
    }
    /* C source gets what the vendor's compiler gives it, but for the cases that are known. */
    if (e->ir->from_c && !wf_is_constant(e->ir, e->inst->args[0]) &&
        !wf_is_constant(e->ir, e->inst->args[1])) {
        return false;
    }
    for (uint32_t n = 0; n < result.count; n++) {
        const char *a = as_number(e, wf_c_arg(e, 0).at[n]), *b = as_number(e, wf_c_arg(e, 1).at[n]);
        result.at[n] = wf_c_let(e, WF_C_BOOL, "%s(%s, %s)", calls_by_opcode[index], a, b);
    }
    return true;
}

static bool without_overflow(wf_emitter *e, wf_c_value result) {
    uint32_t op = e->inst->op;
    const char *form = op == SpvOpIAdd   ? "A + B"
                       : op == SpvOpISub ? "A - B"
                       : op == SpvOpIMul ? "A * B"
                       : op == SpvOpSDiv ? "A / B"
                                         : NULL;
    /* C source never divides by zero, and on NVIDIA's chips no quirk needs the helper. */
    bool defined = op == SpvOpSDiv ? e->ir->from_c && e->ir->unchecked && e->ptx &&
                                         wf_c_width(result.at[0].type) >= 32
                                   : e->inst->flags & WF_NO_SIGNED_WRAP;
    if (!form || !defined || result.count > 1) {
        return false;
    }
    result.at[0] =
        apply_form(e, form, result.at[0].type, wf_c_scalar_arg(e, 0), wf_c_scalar_arg(e, 1));
    return true;
}

static bool from_tables(wf_emitter *e, wf_c_value result) {
    for (size_t entry = 0; entry < WF_COUNT(calls); entry++) {
        if (calls[entry].op == e->inst->op) {
            wf_c_map(e, calls[entry].name, 0, result);
            return true;
        }
    }
    for (size_t entry = 0; entry < WF_COUNT(forms); entry++) {
        if (forms[entry].op == e->inst->op) {
            wf_c_value a = wf_c_arg(e, 0), b = wf_c_arg(e, e->inst->count - 1);
            for (uint32_t n = 0; n < result.count; n++) {
                result.at[n] =
                    apply_form(e, forms[entry].form, result.at[n].type, a.at[n], b.at[n]);
            }
            return true;
        }
    }
    return false;
}

bool wf_c_arithmetic(wf_emitter *e, wf_c_value result) {
    uint32_t op = e->inst->op;
    switch (op) {
    case SpvOpConvertFToU:
    case SpvOpConvertFToS:
    case SpvOpConvertSToF:
    case SpvOpConvertUToF:
    case SpvOpUConvert:
    case SpvOpSConvert:
    case SpvOpFConvert:
        convert(e, op == SpvOpConvertFToS || op == SpvOpConvertSToF || op == SpvOpSConvert, result);
        return true;
    case SpvOpBitcast:
        wf_c_bitcast(e, wf_c_arg(e, 0), result);
        return true;
    case SpvOpSelect:
        for (uint32_t n = 0; n < result.count; n++) {
            result.at[n] = wf_c_select(e, repeated(wf_c_arg(e, 0), n), wf_c_arg(e, 1).at[n],
                                       wf_c_arg(e, 2).at[n]);
        }
        return true;
    case SpvOpIAddCarry:
    case SpvOpISubBorrow:
    case SpvOpUMulExtended:
    case SpvOpSMulExtended:
        extended(e, result);
        return true;
    default:
        return (op == SpvOpFAdd && fuse_sum(e, result)) || compare_unordered(e, result) ||
               without_overflow(e, result) || from_tables(e, result);
    }
}
