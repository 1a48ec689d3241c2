/* Operators, with the results that WGSL defines where SPIR-V defines none. */
#include "compiler/frontends/wgsl/unit.h"

#include <math.h>

typedef struct operation {
    const char *sign;
    SpvOp real, is_signed, is_unsigned, boolean; /* 0 where it does not apply */
    bool compares;
} operation;

static const operation operations[] = {
    {"+", SpvOpFAdd, SpvOpIAdd, SpvOpIAdd, 0, false},
    {"-", SpvOpFSub, SpvOpISub, SpvOpISub, 0, false},
    {"*", SpvOpFMul, SpvOpIMul, SpvOpIMul, 0, false},
    {"/", SpvOpFDiv, SpvOpSDiv, SpvOpUDiv, 0, false},
    {"%", SpvOpFRem, SpvOpSRem, SpvOpUMod, 0, false},
    {"&", 0, SpvOpBitwiseAnd, SpvOpBitwiseAnd, SpvOpLogicalAnd, false},
    {"|", 0, SpvOpBitwiseOr, SpvOpBitwiseOr, SpvOpLogicalOr, false},
    {"^", 0, SpvOpBitwiseXor, SpvOpBitwiseXor, 0, false},
    {"<<", 0, SpvOpShiftLeftLogical, SpvOpShiftLeftLogical, 0, false},
    {">>", 0, SpvOpShiftRightArithmetic, SpvOpShiftRightLogical, 0, false},
    {"==", SpvOpFOrdEqual, SpvOpIEqual, SpvOpIEqual, SpvOpLogicalEqual, true},
    {"!=", SpvOpFUnordNotEqual, SpvOpINotEqual, SpvOpINotEqual, SpvOpLogicalNotEqual, true},
    {"<", SpvOpFOrdLessThan, SpvOpSLessThan, SpvOpULessThan, 0, true},
    {"<=", SpvOpFOrdLessThanEqual, SpvOpSLessThanEqual, SpvOpULessThanEqual, 0, true},
    {">", SpvOpFOrdGreaterThan, SpvOpSGreaterThan, SpvOpUGreaterThan, 0, true},
    {">=", SpvOpFOrdGreaterThanEqual, SpvOpSGreaterThanEqual, SpvOpUGreaterThanEqual, 0, true},
};

static bool is_shift(SpvOp op) {
    return op >= SpvOpShiftRightLogical && op <= SpvOpShiftLeftLogical;
}

static bool is_integer_division(SpvOp op) {
    return op == SpvOpSDiv || op == SpvOpUDiv || op == SpvOpSRem || op == SpvOpUMod;
}

static int64_t most_negative(const wf_wgsl_type *type) {
    return wf_sign_extend(1ULL << (8 * type->size - 1), 8 * type->size);
}

/* ---- Constants ---- */

static double compute_real(SpvOp op, double a, double b) {
    switch (op) {
    case SpvOpFAdd:
        return a + b;
    case SpvOpFSub:
        return a - b;
    case SpvOpFMul:
        return a * b;
    case SpvOpFDiv:
        return a / b;
    case SpvOpFRem:
        return fmod(a, b);
    case SpvOpFOrdEqual:
        return a == b;
    case SpvOpFUnordNotEqual:
        return a != b;
    case SpvOpFOrdLessThan:
        return a < b;
    case SpvOpFOrdLessThanEqual:
        return a <= b;
    case SpvOpFOrdGreaterThan:
        return a > b;
    default:
        return a >= b;
    }
}

/* Sums and products of concrete integers wrap. */
static bool overflows(SpvOp op, wf_wgsl_value a, int64_t b, wf_wgsl_value result) {
    int64_t exact;
    bool abstract = a.type->kind == WF_WGSL_ABSTRACT_INT;
    switch (op) {
    case SpvOpIAdd:
        return abstract && __builtin_add_overflow(a.integer, b, &exact);
    case SpvOpISub:
        return abstract && __builtin_sub_overflow(a.integer, b, &exact);
    case SpvOpIMul:
        return abstract && __builtin_mul_overflow(a.integer, b, &exact);
    case SpvOpSDiv:
    case SpvOpSRem:
        return b == -1 && a.integer == most_negative(a.type);
    case SpvOpShiftLeftLogical:
        return a.integer != (wf_wgsl_among(a.type, WF_WGSL_SIGNED)
                                 ? result.integer >> (b & 63)
                                 : (int64_t)((uint64_t)result.integer >> (b & 63)));
    default:
        return false;
    }
}

static wf_wgsl_value compute(wf_wgsl_unit *u, SpvOp op, wf_wgsl_type *type, wf_wgsl_value a,
                             wf_wgsl_value b) {
    if (wf_wgsl_among(a.type, WF_WGSL_FLOATS)) {
        double result = compute_real(op, a.real, b.real);
        return type->kind == WF_WGSL_BOOL ? wf_wgsl_integer(type, result != 0)
                                          : wf_wgsl_real(u, type, result);
    }
    uint32_t width = 8 * a.type->size;
    uint64_t bits = 0, mask = wf_width_mask(width);
    wf_evaluate_integer(op, (uint64_t)a.integer & mask, (uint64_t)b.integer & mask, width, &bits);
    wf_wgsl_value result = wf_wgsl_integer(type, (int64_t)bits);
    if (!u->now.lenient && overflows(op, a, b.integer, result)) {
        wf_wgsl_fail(u, "this constant overflows %s", type->name);
    }
    return result;
}

/* A constant divisor or shift is checked, whatever the other operand is. */
static void check_right_operand(wf_wgsl_unit *u, SpvOp op, const wf_wgsl_type *left,
                                wf_wgsl_value b) {
    for (uint32_t n = 0; b.constant && !u->now.lenient && n < wf_max(b.type->count, 1); n++) {
        if (is_integer_division(op) && wf_wgsl_extract(u, b, n).integer == 0) {
            wf_wgsl_fail(u, "this divides an integer by zero");
        }
        if (is_shift(op) && wf_wgsl_extract(u, b, n).integer >= 8LL * left->size) {
            wf_wgsl_fail(u, "%s can be shifted by at most %u", left->name, 8 * left->size - 1);
        }
    }
}

/* ---- At run time ---- */

/* Gives 1 in place of a divisor with which the quotient would be undefined. */
static wf_wgsl_value safe_divisor(wf_wgsl_unit *u, wf_wgsl_value a, wf_wgsl_value b) {
    wf_wgsl_type *leaf = b.type->leaf;
    bool is_signed = wf_wgsl_among(leaf, WF_WGSL_SIGNED), safe = b.constant;
    for (uint32_t n = 0; safe && n < wf_max(b.type->count, 1); n++) {
        safe = wf_wgsl_extract(u, b, n).integer != 0 && wf_wgsl_extract(u, b, n).integer != -1;
    }
    if (safe) {
        return b;
    }
    uint32_t count = b.type->count;
    wf_wgsl_value undefined = wf_wgsl_binary(u, "==", b, wf_wgsl_zero(b.type));
    if (is_signed) {
        wf_wgsl_value least = wf_wgsl_binary(
            u, "==", a, wf_wgsl_splat(u, wf_wgsl_integer(leaf, most_negative(leaf)), count));
        wf_wgsl_value flips =
            wf_wgsl_binary(u, "==", b, wf_wgsl_splat(u, wf_wgsl_integer(leaf, -1), count));
        undefined = wf_wgsl_binary(u, "|", undefined, wf_wgsl_binary(u, "&", least, flips));
    }
    return wf_wgsl_select(u, b, wf_wgsl_splat(u, wf_wgsl_integer(leaf, 1), count), undefined);
}

static wf_wgsl_value build(wf_wgsl_unit *u, SpvOp op, wf_wgsl_type *type, wf_wgsl_value a,
                           wf_wgsl_value b) {
    if (is_integer_division(op)) {
        b = safe_divisor(u, a, b);
    } else if (is_shift(op)) {
        b = wf_wgsl_binary(u, "&", b,
                           wf_wgsl_splat(u,
                                         wf_wgsl_integer(b.type->leaf, 8LL * type->leaf->size - 1),
                                         type->count));
        b = type->leaf->size == 8 ? wf_wgsl_cast(u, b, WF_WGSL_U64) : b;
    }
    wf_id x = wf_wgsl_id(u, a), y = wf_wgsl_id(u, b);
    if (op != SpvOpSRem && op != SpvOpFRem) {
        return WF_WGSL_EMIT(u, op, type, x, y);
    }
    /* Vulkan leaves OpSRem undefined for negative operands. */
    wf_wgsl_value quotient = WF_WGSL_EMIT(u, op == SpvOpSRem ? SpvOpSDiv : SpvOpFDiv, type, x, y);
    if (op == SpvOpFRem) {
        quotient = WF_WGSL_EMIT(u, WF_OP_GLSL, type, GLSLstd450Trunc, quotient.id);
    }
    return wf_wgsl_binary(u, "-", a, wf_wgsl_binary(u, "*", quotient, b));
}

/* ---- Operators ---- */

wf_wgsl_value wf_wgsl_dot(wf_wgsl_unit *u, wf_wgsl_value a, wf_wgsl_value b) {
    wf_wgsl_value sum = {0};
    for (uint32_t n = 0; n < a.type->count; n++) {
        wf_wgsl_value left = wf_wgsl_extract(u, a, n);
        wf_wgsl_value product = wf_wgsl_binary(u, "*", left, wf_wgsl_extract(u, b, n));
        sum = n ? wf_wgsl_binary(u, "+", sum, product) : product;
    }
    return sum;
}

/* Works column by column. Gives a value with no type if the shapes do not fit. */
static wf_wgsl_value on_matrices(wf_wgsl_unit *u, const char *sign, wf_wgsl_value a,
                                 wf_wgsl_value b) {
    wf_wgsl_type *x = a.type, *y = b.type;
    bool product = strcmp(sign, "*") == 0;
    if (product && x->kind == WF_WGSL_MATRIX && y->kind == WF_WGSL_VECTOR) {
        return x->count == y->count ? wf_wgsl_dot(u, a, b) : (wf_wgsl_value){0};
    }
    bool scales = product && (!x->count || !y->count), applies = product && !scales;
    if (applies ? x->count != y->element->count : !scales && (x != y || !strchr("+-", *sign))) {
        return (wf_wgsl_value){0};
    }
    wf_wgsl_value parts[4] = {0};
    uint32_t count = y->count ? y->count : x->count;
    for (uint32_t n = 0; n == 0 || n < count; n++) {
        wf_wgsl_value column = wf_wgsl_extract(u, b, n);
        parts[n] = applies ? wf_wgsl_dot(u, a, column)
                           : wf_wgsl_binary(u, sign, wf_wgsl_extract(u, a, n), column);
    }
    wf_wgsl_type *part = parts[0].type;
    return wf_wgsl_compose(
        u, part->count ? wf_wgsl_matrix(u, part, count) : wf_wgsl_vector(u, part, count), parts);
}

static wf_wgsl_value on_vectors(wf_wgsl_unit *u, const operation *row, wf_wgsl_value a,
                                wf_wgsl_value b) {
    wf_wgsl_type *leaf = a.type->leaf;
    SpvOp op = wf_wgsl_among(leaf, WF_WGSL_FLOATS)     ? row->real
               : wf_wgsl_among(leaf, WF_WGSL_SIGNED)   ? row->is_signed
               : wf_wgsl_among(leaf, WF_WGSL_UNSIGNED) ? row->is_unsigned
                                                       : row->boolean;
    if (row->real && !row->compares) {
        a = wf_wgsl_splat(u, a, b.type->count);
        b = wf_wgsl_splat(u, b, a.type->count);
    }
    if (!op || a.type->count != b.type->count) {
        return (wf_wgsl_value){0};
    }
    check_right_operand(u, op, leaf, b);
    wf_wgsl_type *type = row->compares ? wf_wgsl_with_leaf(u, a.type, WF_WGSL_BOOL) : a.type;
    if (!a.constant || !b.constant) {
        return build(u, op, type, a, b);
    }
    wf_wgsl_value parts[4];
    for (uint32_t n = 0; n < wf_max(type->count, 1); n++) {
        parts[n] = compute(u, op, type->leaf, wf_wgsl_extract(u, a, n), wf_wgsl_extract(u, b, n));
    }
    return wf_wgsl_compose(u, type, parts);
}

wf_wgsl_value wf_wgsl_binary(wf_wgsl_unit *u, const char *sign, wf_wgsl_value a, wf_wgsl_value b) {
    const operation *row = operations;
    while (strcmp(row->sign, sign) != 0) {
        row++;
    }
    wf_wgsl_value result = {0};
    bool shifts = is_shift(row->is_signed);
    wf_wgsl_type *leaf =
        wf_wgsl_common_leaf(shifts ? wf_wgsl_scalar(u, WF_WGSL_U32) : a.type, b.type);
    if (leaf && a.type->kind <= WF_WGSL_MATRIX && b.type->kind <= WF_WGSL_MATRIX) {
        wf_wgsl_value x = !shifts      ? wf_wgsl_cast(u, a, leaf->kind)
                          : b.constant ? a
                                       : wf_wgsl_concretize(u, a);
        wf_wgsl_value y = wf_wgsl_cast(u, b, leaf->kind);
        if (x.type->kind != WF_WGSL_MATRIX && y.type->kind != WF_WGSL_MATRIX) {
            result = on_vectors(u, row, x, y);
        } else if (!shifts) {
            result = on_matrices(u, sign, x, y);
        }
    }
    if (!result.type) {
        wf_wgsl_fail(u, "'%s' does not apply to %s and %s", sign, wf_wgsl_type_name(u, a.type),
                     wf_wgsl_type_name(u, b.type));
    }
    return result;
}

wf_wgsl_value wf_wgsl_unary(wf_wgsl_unit *u, char sign, wf_wgsl_value a) {
    wf_wgsl_type *type = a.type;
    if (!wf_wgsl_made_of(type, sign == '!'   ? WF_WGSL_BOOLS
                               : sign == '~' ? WF_WGSL_INTEGERS
                                             : WF_WGSL_SIGNED | WF_WGSL_FLOATS)) {
        wf_wgsl_fail(u, "'%c' does not apply to %s", sign, wf_wgsl_type_name(u, type));
    }
    bool real = wf_wgsl_made_of(type, WF_WGSL_FLOATS);
    if (!a.constant) {
        return WF_WGSL_EMIT(u,
                            sign == '!'   ? SpvOpLogicalNot
                            : sign == '~' ? SpvOpNot
                            : real        ? SpvOpFNegate
                                          : SpvOpSNegate,
                            type, a.id);
    }
    wf_wgsl_value minus_one =
        real ? wf_wgsl_real(u, type->leaf, -1) : wf_wgsl_integer(type->leaf, -1);
    return wf_wgsl_binary(u,
                          sign == '!'   ? "!="
                          : sign == '~' ? "^"
                                        : "*",
                          a, wf_wgsl_splat(u, minus_one, type->count));
}

wf_wgsl_value wf_wgsl_select(wf_wgsl_unit *u, wf_wgsl_value otherwise, wf_wgsl_value chosen,
                             wf_wgsl_value condition) {
    wf_wgsl_type *type = chosen.type;
    if (otherwise.constant && chosen.constant && condition.constant) {
        wf_wgsl_value parts[4];
        for (uint32_t n = 0; n < wf_max(type->count, 1); n++) {
            parts[n] = wf_wgsl_extract(
                u, wf_wgsl_extract(u, condition, n).integer ? chosen : otherwise, n);
        }
        return wf_wgsl_compose(u, type, parts);
    }
    wf_id test = wf_wgsl_id(u, wf_wgsl_splat(u, condition, type->count)),
          first = wf_wgsl_id(u, chosen);
    return WF_WGSL_EMIT(u, SpvOpSelect, type, test, first, wf_wgsl_id(u, otherwise));
}
