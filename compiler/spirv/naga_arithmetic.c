/* Operations that naga lacks, from plain arithmetic. */
#include "compiler/opcodes.h"
#include "compiler/spirv/onward.h"

wf_id wf_by(wf_ir *ir, uint32_t op, wf_id a, uint64_t b) {
    return wf_binary(ir, op, a, wf_splat_bits(ir, wf_def(ir, a)->type, b));
}

wf_id wf_shaped(wf_ir *ir, wf_id scalar, wf_id like) {
    return wf_vector_type(ir, scalar,
                          (uint32_t)wf_max(wf_part_count(ir, wf_def(ir, like)->type), 1));
}

wf_id wf_compare_parts(wf_ir *ir, uint32_t op, wf_id a, wf_id b) {
    return wf_build(ir, op, wf_shaped(ir, wf_bool_type(ir), a), a, b);
}

wf_id wf_choose(wf_ir *ir, wf_id condition, wf_id a, wf_id b) {
    return wf_build(ir, SpvOpSelect, wf_def(ir, a)->type, condition, a, b);
}

static wf_id magnitude_bits(wf_ir *ir, wf_id value) {
    return wf_by(ir, SpvOpBitwiseAnd,
                 wf_build(ir, SpvOpBitcast, wf_shaped(ir, wf_int_type(ir, 32), value), value),
                 INT32_MAX);
}

wf_id wf_against_infinity(wf_ir *ir, uint32_t op, wf_id value) {
    wf_id bits = magnitude_bits(ir, value);
    return wf_compare_parts(ir, op, bits, wf_splat_bits(ir, wf_def(ir, bits)->type, 0x7F800000));
}

wf_id wf_quantize_by_bits(wf_ir *ir, wf_id value) {
    wf_id size = magnitude_bits(ir, value);
    wf_id type = wf_def(ir, size)->type;
    wf_id odd = wf_by(ir, SpvOpBitwiseAnd, wf_by(ir, SpvOpShiftRightLogical, size, 13), 1);
    wf_id bits =
        wf_by(ir, SpvOpBitwiseAnd, wf_binary(ir, SpvOpIAdd, wf_by(ir, SpvOpIAdd, size, 0xFFF), odd),
              0xFFFFE000);
    wf_id tiny = wf_compare_parts(ir, SpvOpULessThan, bits, wf_splat_bits(ir, type, 0x38800000));
    wf_id finite = wf_compare_parts(ir, SpvOpULessThan, bits, wf_splat_bits(ir, type, 0x47800000));
    bits = wf_choose(ir, finite, wf_choose(ir, tiny, wf_zero(ir, type), bits),
                     wf_splat_bits(ir, type, 0x7F800000));
    bits = wf_choose(ir, wf_against_infinity(ir, SpvOpUGreaterThan, value), size, bits);
    wf_id sign = wf_by(ir, SpvOpBitwiseAnd, wf_build(ir, SpvOpBitcast, type, value), 0x80000000);
    return wf_build(ir, SpvOpBitcast, wf_def(ir, value)->type,
                    wf_binary(ir, SpvOpBitwiseOr, bits, sign));
}

static wf_id borrow_of(wf_ir *ir, wf_id a, wf_id b) {
    wf_id type = wf_def(ir, a)->type;
    wf_id less = wf_compare_parts(ir, SpvOpULessThan, a, b);
    return wf_choose(ir, less, wf_splat_bits(ir, type, 1), wf_zero(ir, type));
}

static wf_id high_product(wf_ir *ir, wf_id a, wf_id b, bool is_signed) {
    wf_id halves[2][2];
    for (int n = 0; n < 2; n++) {
        halves[n][0] = wf_by(ir, SpvOpBitwiseAnd, n ? b : a, UINT16_MAX);
        halves[n][1] = wf_by(ir, SpvOpShiftRightLogical, n ? b : a, 16);
    }
    wf_id low =
        wf_by(ir, SpvOpShiftRightLogical, wf_binary(ir, SpvOpIMul, halves[0][0], halves[1][0]), 16);
    wf_id first =
        wf_binary(ir, SpvOpIAdd, wf_binary(ir, SpvOpIMul, halves[0][1], halves[1][0]), low);
    wf_id carried = wf_by(ir, SpvOpBitwiseAnd, first, UINT16_MAX);
    wf_id second =
        wf_binary(ir, SpvOpIAdd, wf_binary(ir, SpvOpIMul, halves[0][0], halves[1][1]), carried);
    wf_id high = wf_binary(ir, SpvOpIMul, halves[0][1], halves[1][1]);
    for (int n = 0; n < 2; n++) {
        high = wf_binary(ir, SpvOpIAdd, high,
                         wf_by(ir, SpvOpShiftRightLogical, n ? second : first, 16));
        if (is_signed) {
            wf_id negative = wf_by(ir, SpvOpShiftRightLogical, n ? b : a, 31);
            high = wf_binary(ir, SpvOpISub, high, wf_binary(ir, SpvOpIMul, negative, n ? a : b));
        }
    }
    return high;
}

/* Subnormal numbers count as zero, as Vulkan allows. */
static void split_exponent(wf_ir *ir, wf_id value, wf_id parts[2]) {
    wf_id type = wf_shaped(ir, wf_int_type(ir, 32), value);
    wf_id bits = wf_build(ir, SpvOpBitcast, type, value);
    wf_id biased = wf_by(ir, SpvOpShiftRightLogical, magnitude_bits(ir, value), 23);
    wf_id is_zero = wf_compare_parts(ir, SpvOpIEqual, biased, wf_zero(ir, type));
    wf_id fraction =
        wf_by(ir, SpvOpBitwiseOr, wf_by(ir, SpvOpBitwiseAnd, bits, 0x807FFFFF), 0x3F000000);
    fraction = wf_choose(ir, is_zero, wf_by(ir, SpvOpBitwiseAnd, bits, 0x80000000), fraction);
    parts[0] = wf_build(ir, SpvOpBitcast, wf_def(ir, value)->type, fraction);
    parts[1] = wf_choose(ir, is_zero, biased, wf_by(ir, SpvOpISub, biased, 126));
}

/* Gives both members of an operation's result, or returns false for another operation. */
static bool expand_pair(wf_ir *ir, const wf_inst *inst, wf_id parts[2]) {
    wf_id a = inst->args[0];
    wf_id b = inst->args[1];
    if (inst->op == SpvOpIAddCarry || inst->op == SpvOpISubBorrow) {
        bool adds = inst->op == SpvOpIAddCarry;
        parts[0] = wf_binary(ir, adds ? SpvOpIAdd : SpvOpISub, a, b);
        parts[1] = borrow_of(ir, adds ? parts[0] : a, b);
    } else if (inst->op == SpvOpUMulExtended || inst->op == SpvOpSMulExtended) {
        parts[0] = wf_binary(ir, SpvOpIMul, a, b);
        parts[1] = high_product(ir, a, b, inst->op == SpvOpSMulExtended);
    } else if (wf_is_glsl(inst, GLSLstd450ModfStruct)) {
        parts[1] = wf_build(ir, WF_OP_GLSL, wf_def(ir, b)->type, GLSLstd450Trunc, b);
        parts[0] = wf_binary(ir, SpvOpFSub, b, parts[1]);
    } else if (wf_is_glsl(inst, GLSLstd450FrexpStruct)) {
        split_exponent(ir, b, parts);
    } else {
        return false;
    }
    return true;
}

/* naga makes every comparison ordered, and knows no minimum that passes over NaN. */
wf_id wf_expand_for_nan(wf_ir *ir, const wf_inst *inst) {
    if (inst->op == SpvOpIsNan || inst->op == SpvOpIsInf) {
        return wf_against_infinity(ir, inst->op == SpvOpIsNan ? SpvOpUGreaterThan : SpvOpIEqual,
                                   inst->args[0]);
    }
    if (inst->op >= SpvOpFOrdEqual && inst->op <= SpvOpFUnordGreaterThanEqual &&
        (inst->op - SpvOpFOrdEqual) % 2) {
        wf_id result = wf_compare_parts(ir, inst->op - 1, inst->args[0], inst->args[1]);
        for (int n = 0; n < 2; n++) {
            result = wf_binary(ir, SpvOpLogicalOr, result,
                               wf_against_infinity(ir, SpvOpUGreaterThan, inst->args[n]));
        }
        return result;
    }
    bool clamps = wf_is_glsl(inst, GLSLstd450NClamp);
    if (!clamps && !wf_is_glsl(inst, GLSLstd450NMin) && !wf_is_glsl(inst, GLSLstd450NMax)) {
        return 0;
    }
    wf_id result = inst->args[1];
    for (uint32_t n = 2; n < inst->count; n++) {
        bool least = clamps ? n == 3 : wf_is_glsl(inst, GLSLstd450NMin);
        wf_id passes = wf_compare_parts(ir, least ? SpvOpFOrdLessThan : SpvOpFOrdGreaterThan,
                                        inst->args[n], result);
        passes = wf_binary(ir, SpvOpLogicalOr, passes,
                           wf_against_infinity(ir, SpvOpUGreaterThan, result));
        result = wf_choose(ir, passes, inst->args[n], result);
    }
    return result;
}

static wf_id floored_remainder(wf_ir *ir, wf_inst *inst) {
    wf_id divisor = inst->args[1];
    wf_id rest = wf_put(ir, inst,
                        wf_create(ir, SpvOpSRem, wf_signed_type(ir, inst->type),
                                  WF_WORDS(wf_as_signed(ir, inst, inst->args[0]),
                                           wf_as_signed(ir, inst, divisor))));
    rest = wf_cast(ir, inst, rest, inst->type);
    wf_id unlike =
        wf_by(ir, SpvOpShiftRightLogical, wf_binary(ir, SpvOpBitwiseXor, rest, divisor), 31);
    wf_id moved = wf_binary(ir, SpvOpIAdd, rest, wf_binary(ir, SpvOpIMul, unlike, divisor));
    return wf_choose(ir, wf_compare_parts(ir, SpvOpIEqual, rest, wf_zero(ir, inst->type)), rest,
                     moved);
}

/* naga takes only vectors here. A scalar is the first component of one. */
static wf_id widen_geometry(wf_ir *ir, const wf_inst *inst) {
    wf_id pair = wf_vector_type(ir, inst->type, 2);
    wf_inst *wide = wf_create(ir, inst->op, pair, inst->count, inst->args);
    for (uint32_t n = 1; n < inst->count - wf_is_glsl(inst, GLSLstd450Refract); n++) {
        wide->args[n] =
            wf_build(ir, SpvOpCompositeConstruct, pair, inst->args[n], wf_zero(ir, inst->type));
    }
    return wf_extract(ir, wf_insert(ir, wide), 0);
}

/* naga's has the transposed shape. */
static wf_id outer_product(wf_ir *ir, const wf_inst *inst) {
    wf_id columns[4];
    uint32_t count = wf_part_count(ir, inst->type);
    for (uint32_t n = 0; n < count; n++) {
        columns[n] =
            wf_binary(ir, SpvOpVectorTimesScalar, inst->args[0], wf_extract(ir, inst->args[1], n));
    }
    return wf_insert(ir, wf_create(ir, SpvOpCompositeConstruct, inst->type, count, columns));
}

static wf_id expand_value(wf_ir *ir, wf_inst *inst) {
    if (inst->op == SpvOpAtomicCompareExchange || inst->op == SpvOpAtomicSMin ||
        inst->op == SpvOpAtomicSMax) {
        wf_ir_refuse(ir,
                     "Op%s is not supported on WebGPU, whose reader of SPIR-V loses the result of "
                     "a compare-and-swap",
                     wf_op_name(inst->op));
    }
    if (inst->op == SpvOpOuterProduct) {
        return outer_product(ir, inst);
    }

    if (inst->op == SpvOpSMod) {
        return floored_remainder(ir, inst);
    }
    if ((wf_is_glsl(inst, GLSLstd450Normalize) || wf_is_glsl(inst, GLSLstd450FaceForward) ||
         wf_is_glsl(inst, GLSLstd450Reflect) || wf_is_glsl(inst, GLSLstd450Refract)) &&
        !wf_part_count(ir, inst->type)) {
        return widen_geometry(ir, inst);
    }
    return wf_expand_for_nan(ir, inst);
}

bool wf_naga_expand(wf_ir *ir, wf_inst *inst) {
    wf_id parts[2];
    bool pair = inst->type && inst->count == 2 && expand_pair(ir, inst, parts);
    wf_id value = pair ? wf_build(ir, SpvOpCompositeConstruct, inst->type, parts[0], parts[1])
                       : expand_value(ir, inst);
    if (value) {
        wf_replace(ir, inst, value);
    }
    return value;
}

/* A float scalar or vector, after an exclusive or with a zero that depends on the grid. */
static wf_id hide(wf_ir *ir, wf_id value) {
    wf_id type = wf_def(ir, value)->type;
    uint32_t count = wf_part_count(ir, type);
    if (wf_is_constant(ir, value) || wf_scalar_width(ir, type) != 32) {
        return value;
    }
    wf_id bits = wf_shaped(ir, wf_int_type(ir, 32), value);
    wf_id groups = wf_build(ir, WF_OP_BUILTIN, wf_int_type(ir, 32), SpvBuiltInNumWorkgroups, 0);
    wf_id zero = borrow_of(ir, groups, wf_uint(ir, 1));
    zero = count ? wf_insert(ir, wf_create(ir, SpvOpCompositeConstruct, bits, count,
                                           (wf_id[]){zero, zero, zero, zero}))
                 : zero;
    value = wf_binary(ir, SpvOpBitwiseXor, wf_build(ir, SpvOpBitcast, bits, value), zero);
    return wf_build(ir, SpvOpBitcast, type, value);
}

/* Hiding the result alone would let a driver regroup `a - (b + c)`, of which only the difference is
 * precise. */
void wf_naga_hide_precise(wf_ir *ir) {
    WF_EACH(inst, ir->body) {
        wf_refresh(ir, inst);
        bool rounds = inst->op == SpvOpFAdd || inst->op == SpvOpFSub || inst->op == SpvOpFMul ||
                      inst->op == SpvOpFDiv || inst->op == SpvOpVectorTimesScalar ||
                      inst->op == SpvOpDot || wf_is_glsl(inst, GLSLstd450Fma);
        if (rounds && inst->flags & WF_PRECISE) {
            wf_seek(ir, inst);
            wf_inst *copy = wf_create(ir, inst->op, inst->type, inst->count, inst->args);
            for (uint32_t n = inst->op == WF_OP_GLSL; n < inst->count; n++) {
                bool opaque = wf_def(ir, inst->args[n])->op == SpvOpBitcast;
                copy->args[n] = opaque ? inst->args[n] : hide(ir, inst->args[n]);
            }
            wf_replace(ir, inst, hide(ir, wf_put(ir, inst, copy)));
        }
    }
    wf_refresh_all(ir);
}
