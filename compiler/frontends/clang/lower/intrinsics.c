/* LLVM's intrinsic functions: those that its passes make, and those of clang's built-ins. */
#include "compiler/frontends/clang/lower/lower.h"

#include <string.h>

/* One component of a call. Integers are in their holders, and `i1` has become one. */
typedef struct call {
    wf_ir *ir;
    wf_scalar scalar; /* of the first operand */
    wf_id type;       /* its holder */
    wf_id x, y, z;
    uint32_t variant; /* from the table */
    wf_id overflowed; /* the second result, if there is one */
} call;

static wf_id constant(const call *c, uint64_t bits) {
    return wf_constant(c->ir, c->type, bits);
}

static wf_id glsl(const call *c, uint32_t op, wf_id x) {
    return wf_build(c->ir, WF_OP_GLSL, wf_def(c->ir, x)->type, op, x);
}

static wf_id glsl2(const call *c, uint32_t op, wf_id x, wf_id y) {
    return wf_build(c->ir, WF_OP_GLSL, c->type, op, x, y);
}

static wf_id is_signed(const call *c, wf_id value) {
    return wf_sign_upper(c->ir, value, c->scalar.bits);
}

static wf_id wrap(const call *c, wf_id value) {
    return wf_zero_upper(c->ir, value, c->scalar.bits);
}

static wf_id is_negative(const call *c, wf_id value) {
    return wf_compare(c->ir, SpvOpSLessThan, is_signed(c, value), constant(c, 0));
}

static wf_id same(call *c) {
    return c->x;
}

/* ---- Floats ---- */

static wf_id unary(call *c) {
    return glsl(c, c->variant, c->x);
}

static wf_id binary(call *c) {
    return glsl2(c, c->variant, c->x, c->y);
}

static wf_id precise_unary(call *c) {
    return wf_precise(c->ir, unary(c));
}

static wf_id fused(call *c) {
    return wf_precise(c->ir, wf_build(c->ir, WF_OP_GLSL, c->type, GLSLstd450Fma, c->x, c->y, c->z));
}

static wf_id multiply_add(call *c) {
    return wf_binary(c->ir, SpvOpFAdd, wf_binary(c->ir, SpvOpFMul, c->x, c->y), c->z);
}

static wf_id copy_sign(call *c) {
    wf_ir *ir = c->ir;
    uint64_t sign = 1ULL << (c->scalar.bits - 1);
    wf_id magnitude = wf_binary_by(ir, SpvOpBitwiseAnd, wf_to_bits(ir, c->x, c->scalar), sign - 1);
    wf_id taken = wf_binary_by(ir, SpvOpBitwiseAnd, wf_to_bits(ir, c->y, c->scalar), sign);
    return wf_from_bits(ir, wf_binary(ir, SpvOpBitwiseOr, magnitude, taken), c->scalar);
}

/* The mask's bits are, from 0: two kinds of NaN, and then -infinity to +infinity in eight classes.
 */
static wf_id float_class(call *c) {
    wf_ir *ir = c->ir;
    uint32_t width = c->scalar.bits, fraction = width == 16 ? 10 : width == 32 ? 23 : 52;
    uint64_t mask = wf_constant_bits(ir, c->y), sign = 1ULL << (width - 1);
    uint64_t infinity = sign - (1ULL << fraction), quiet = infinity | 1ULL << (fraction - 1);
    /* Zero, subnormal, normal, infinite, signalling and quiet each start at one of these. */
    const uint64_t starts[] = {0, 1, 1ULL << fraction, infinity, infinity + 1, quiet, sign};
    wf_id bits = wf_to_bits(ir, c->x, c->scalar), result = wf_zero(ir, wf_bool_type(ir));
    for (uint32_t n = 0; n < 12; n++) {
        uint32_t class = n % 6, negative = n / 6;
        uint32_t bit = class >= 4 ? class - 4 : negative ? 5 - class : 6 + class;
        if (mask >> bit & 1) {
            wf_id from = wf_binary_by(ir, SpvOpISub, bits, starts[class] + (negative ? sign : 0));
            wf_id count =
                wf_constant(ir, wf_def(ir, bits)->type, starts[class + 1] - starts[class]);
            result =
                wf_binary(ir, SpvOpLogicalOr, result, wf_compare(ir, SpvOpULessThan, from, count));
        }
    }
    return result;
}

/* ---- Integers ---- */

static wf_id signed_binary(call *c) {
    return wrap(c, glsl2(c, c->variant, is_signed(c, c->x), is_signed(c, c->y)));
}

static wf_id absolute(call *c) {
    return wrap(c, glsl(c, GLSLstd450SAbs, is_signed(c, c->x)));
}

/* Vulkan counts and reverses the bits of 32-bit integers alone. */
static wf_id word(const call *c, uint32_t n) {
    return wf_resize(c->ir, wf_binary_by(c->ir, SpvOpShiftRightLogical, c->x, 32 * n), 32);
}

static wf_id population(call *c) {
    wf_ir *ir = c->ir;
    wf_id count = wf_uint(ir, 0);
    for (uint32_t n = 0; 32 * n < c->scalar.bits; n++) {
        count = wf_binary(ir, SpvOpIAdd, count,
                          wf_build(ir, SpvOpBitCount, wf_int_type(ir, 32), word(c, n)));
    }
    return wf_build(ir, SpvOpUConvert, c->type, count);
}

/* The variant is FindUMsb for leading zeros and FindILsb for trailing ones. */
static wf_id count_zeros(call *c) {
    wf_ir *ir = c->ir;
    bool leading = c->variant == GLSLstd450FindUMsb;
    uint32_t words = (uint32_t)wf_divide_up(c->scalar.bits, 32);
    wf_id count = wf_uint(ir, c->scalar.bits);
    for (uint32_t step = 0; step < words; step++) {
        uint32_t n = leading ? step : words - 1 - step;
        wf_id part = word(c, n), found = glsl(c, c->variant, part);
        found = wf_binary_by(ir, SpvOpIAdd, found, 32 * n);
        found = leading ? wf_binary(ir, SpvOpISub, wf_uint(ir, c->scalar.bits - 1), found) : found;
        count = wf_select(ir, wf_compare(ir, SpvOpIEqual, part, wf_uint(ir, 0)), count, found);
    }
    return wf_build(ir, SpvOpUConvert, c->type, count);
}

static wf_id reverse_bits(call *c) {
    wf_ir *ir = c->ir;
    uint32_t width = wf_scalar_width(ir, c->type);
    wf_id words[2];
    for (uint32_t n = 0; n < width / 32; n++) {
        words[width / 32 - 1 - n] = wf_build(ir, SpvOpBitReverse, wf_int_type(ir, 32), word(c, n));
    }
    wf_id all =
        *wf_recast(ir, words, width / 32, (wf_scalar){.bits = 32}, (wf_scalar){.bits = width});
    return wf_binary_by(ir, SpvOpShiftRightLogical, all, width - c->scalar.bits);
}

static wf_id swap_bytes(call *c) {
    const wf_scalar byte = {.bits = 8};
    const wf_id *bytes = wf_recast(c->ir, &c->x, 1, c->scalar, byte);
    uint32_t count = c->scalar.bits / 8;
    wf_id swapped[8];
    for (uint32_t n = 0; n < count; n++) {
        swapped[n] = bytes[count - 1 - n];
    }
    return *wf_recast(c->ir, swapped, count, byte, c->scalar);
}

/* Shifts x and y as one integer, left if the variant is set. Two steps keep each count in range. */
static wf_id funnel_shift(call *c) {
    wf_ir *ir = c->ir;
    wf_id count = wf_binary_by(ir, SpvOpUMod, c->z, c->scalar.bits);
    wf_id rest = wf_binary(ir, SpvOpISub, constant(c, c->scalar.bits - 1), count);
    wf_id high = c->variant ? c->x : wf_binary_by(ir, SpvOpShiftLeftLogical, c->x, 1);
    wf_id low = c->variant ? wf_binary_by(ir, SpvOpShiftRightLogical, c->y, 1) : c->y;
    high = wf_binary(ir, SpvOpShiftLeftLogical, high, c->variant ? count : rest);
    low = wf_binary(ir, SpvOpShiftRightLogical, low, c->variant ? rest : count);
    return wrap(c, wf_binary(ir, SpvOpBitwiseOr, high, low));
}

enum { SIGNED = 1, SUBTRACTS = 2 }; /* variants */

static wf_id checked_sum(call *c) {
    wf_ir *ir = c->ir;
    bool subtracts = c->variant & SUBTRACTS;
    wf_id sum = wrap(c, wf_binary(ir, subtracts ? SpvOpISub : SpvOpIAdd, c->x, c->y));
    if (c->variant & SIGNED) {
        wf_id other = wf_binary(ir, SpvOpBitwiseXor, subtracts ? c->x : sum, c->y);
        c->overflowed = is_negative(
            c, wf_binary(ir, SpvOpBitwiseAnd, wf_binary(ir, SpvOpBitwiseXor, sum, c->x), other));
    } else {
        c->overflowed = wf_compare(ir, SpvOpULessThan, subtracts ? c->x : sum, c->y);
    }
    return sum;
}

static wf_id saturated_sum(call *c) {
    uint64_t most = wf_width_mask(c->scalar.bits);
    wf_id sum = checked_sum(c);
    wf_id limit = c->variant & SIGNED ? wf_select(c->ir, is_negative(c, c->x),
                                                  constant(c, most / 2 + 1), constant(c, most / 2))
                                      : constant(c, c->variant & SUBTRACTS ? 0 : most);
    return wf_select(c->ir, c->overflowed, limit, sum);
}

static wf_id checked_product(call *c) {
    wf_ir *ir = c->ir;
    wf_id divisor = glsl2(c, GLSLstd450UMax, c->y, constant(c, 1));
    wf_id most = wf_binary(ir, SpvOpUDiv, constant(c, wf_width_mask(c->scalar.bits)), divisor);
    c->overflowed = wf_compare(ir, SpvOpUGreaterThan, c->x, most);
    return wrap(c, wf_binary(ir, SpvOpIMul, c->x, c->y));
}

/* Gives -1, 0 or 1, for the caller to cut to the result's width. */
static wf_id three_way(call *c) {
    wf_ir *ir = c->ir;
    wf_id x = c->variant ? is_signed(c, c->x) : c->x, y = c->variant ? is_signed(c, c->y) : c->y;
    uint32_t less = c->variant ? SpvOpSLessThan : SpvOpULessThan;
    wf_id above = wf_select(ir, wf_compare(ir, less, y, x), constant(c, 1), constant(c, 0));
    return wf_select(ir, wf_compare(ir, less, x, y), constant(c, UINT64_MAX), above);
}

/* ---- The table ---- */

typedef struct intrinsic {
    const char *name;
    wf_id (*lower)(call *c); /* null for one that does nothing */
    uint32_t variant;
} intrinsic;

static const intrinsic intrinsics[] = {
    {"fabs", unary, GLSLstd450FAbs},
    {"floor", unary, GLSLstd450Floor},
    {"ceil", unary, GLSLstd450Ceil},
    {"trunc", unary, GLSLstd450Trunc},
    {"rint", unary, GLSLstd450RoundEven},
    {"nearbyint", unary, GLSLstd450RoundEven},
    {"roundeven", unary, GLSLstd450RoundEven},
    {"minnum", binary, GLSLstd450NMin},
    {"maxnum", binary, GLSLstd450NMax},
    {"sqrt", precise_unary, GLSLstd450Sqrt},
    {"exp2", precise_unary, GLSLstd450Exp2},
    {"fma", fused, 0},
    {"fmuladd", multiply_add, 0},
    {"copysign", copy_sign, 0},
    {"is.fpclass", float_class, 0},
    {"umin", binary, GLSLstd450UMin},
    {"umax", binary, GLSLstd450UMax},
    {"smin", signed_binary, GLSLstd450SMin},
    {"smax", signed_binary, GLSLstd450SMax},
    {"abs", absolute, 0},
    {"ctpop", population, 0},
    {"ctlz", count_zeros, GLSLstd450FindUMsb},
    {"cttz", count_zeros, GLSLstd450FindILsb},
    {"bitreverse", reverse_bits, 0},
    {"bswap", swap_bytes, 0},
    {"fshl", funnel_shift, true},
    {"fshr", funnel_shift, false},
    {"uadd.with.overflow", checked_sum, 0},
    {"sadd.with.overflow", checked_sum, SIGNED},
    {"usub.with.overflow", checked_sum, SUBTRACTS},
    {"ssub.with.overflow", checked_sum, SIGNED | SUBTRACTS},
    {"umul.with.overflow", checked_product, 0},
    {"uadd.sat", saturated_sum, 0},
    {"sadd.sat", saturated_sum, SIGNED},
    {"usub.sat", saturated_sum, SUBTRACTS},
    {"ssub.sat", saturated_sum, SIGNED | SUBTRACTS},
    {"ucmp", three_way, false},
    {"scmp", three_way, true},
    {"expect", same, 0},
    {"assume", NULL, 0},
    {"lifetime", NULL, 0},
    {"experimental.noalias.scope.decl", NULL, 0},
    {"prefetch", NULL, 0},
    {"sideeffect", NULL, 0},
    {"trap", NULL, 0}, /* `unreachable` follows it, which ends the invocation */
};

static const intrinsic *find(wf_lowering *l, const char *name) {
    for (const intrinsic *each = intrinsics; each < intrinsics + WF_COUNT(intrinsics); each++) {
        size_t length = strlen(each->name);
        if (strncmp(name, each->name, length) == 0 && (name[length] == '.' || !name[length])) {
            return each;
        }
    }
    wf_refuse(l, "the built-in function llvm.%s is not supported", name);
}

static wf_id operand_component(wf_lowering *l, LLVMValueRef inst, unsigned operand, uint32_t n) {
    if (operand >= wf_llvm.GetNumArgOperands(inst)) {
        return 0;
    }
    LLVMTypeRef type = wf_llvm.TypeOf(wf_operand(inst, operand));
    wf_scalar scalar = wf_scalar_of(l, type);
    wf_id value = wf_leaves_of(l, wf_operand(inst, operand))[wf_is_composite(type) ? n : 0].id;
    return scalar.real ? value : wf_to_bits(l->ir, value, scalar);
}

wf_leaf *wf_lower_intrinsic(wf_lowering *l, LLVMValueRef inst, const char *name) {
    wf_ir *ir = l->ir;
    const intrinsic *found = find(l, name);
    if (!found->lower) {
        return NULL;
    }
    LLVMTypeRef type = wf_llvm.TypeOf(inst), given = wf_llvm.TypeOf(wf_operand(inst, 0));
    bool pair = wf_llvm.GetTypeKind(type) == WF_LLVM_StructTypeKind;
    wf_scalar wanted = wf_scalar_of(l, pair ? given : type);
    wf_leaf *result = wf_new_leaves(l, type);
    for (uint32_t n = 0, count = wf_leaf_count(l, given); n < count; n++) {
        call c = {ir,
                  wf_scalar_of(l, given),
                  .x = operand_component(l, inst, 0, n),
                  .y = operand_component(l, inst, 1, n),
                  .z = operand_component(l, inst, 2, n),
                  .variant = found->variant};
        c.type = wf_def(ir, c.x)->type;
        result[n].id = found->lower(&c);
        if (found->lower == three_way) {
            wf_id wide = wf_build(ir, SpvOpSConvert, wf_holder(ir, wanted), result[n].id);
            result[n].id = wf_zero_upper(ir, wide, wanted.bits);
        } else if (wanted.bits == 1 && !c.scalar.real) {
            result[n].id = wf_from_bits(ir, result[n].id, wanted);
        }
        if (pair) {
            result[count + n].id = c.overflowed;
        }
    }
    return result;
}
