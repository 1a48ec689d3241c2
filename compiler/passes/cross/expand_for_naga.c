/* Builds from plain arithmetic the operations that naga lacks or gets wrong. */
#include "compiler/passes/helpers.h"

static wf_id high_product(wf_ir *ir, wf_id a, wf_id b, bool is_signed) {
    wf_id halves[2][2];
    for (int n = 0; n < 2; n++) {
        halves[n][0] = wf_binary_by(ir, SpvOpBitwiseAnd, n ? b : a, UINT16_MAX);
        halves[n][1] = wf_binary_by(ir, SpvOpShiftRightLogical, n ? b : a, 16);
    }
    wf_id low = wf_binary_by(ir, SpvOpShiftRightLogical,
                             wf_binary(ir, SpvOpIMul, halves[0][0], halves[1][0]), 16);
    wf_id first =
        wf_binary(ir, SpvOpIAdd, wf_binary(ir, SpvOpIMul, halves[0][1], halves[1][0]), low);
    wf_id carried = wf_binary_by(ir, SpvOpBitwiseAnd, first, UINT16_MAX);
    wf_id second =
        wf_binary(ir, SpvOpIAdd, wf_binary(ir, SpvOpIMul, halves[0][0], halves[1][1]), carried);
    wf_id high = wf_binary(ir, SpvOpIMul, halves[0][1], halves[1][1]);
    for (int n = 0; n < 2; n++) {
        high = wf_binary(ir, SpvOpIAdd, high,
                         wf_binary_by(ir, SpvOpShiftRightLogical, n ? second : first, 16));
        if (is_signed) {
            wf_id negative = wf_binary_by(ir, SpvOpShiftRightLogical, n ? b : a, 31);
            high = wf_binary(ir, SpvOpISub, high, wf_binary(ir, SpvOpIMul, negative, n ? a : b));
        }
    }
    return high;
}

/* Subnormal numbers count as zero, as Vulkan allows. */
static void split_exponent(wf_ir *ir, wf_id value, wf_id parts[2]) {
    wf_id type = wf_type_shaped_like(ir, wf_int_type(ir, 32), value);
    wf_id bits = wf_build(ir, SpvOpBitcast, type, value);
    wf_id biased = wf_binary_by(ir, SpvOpShiftRightLogical, wf_magnitude_bits(ir, value), 23);
    wf_id is_zero = wf_compare(ir, SpvOpIEqual, biased, wf_zero(ir, type));
    wf_id fraction = wf_binary_by(ir, SpvOpBitwiseOr,
                                  wf_binary_by(ir, SpvOpBitwiseAnd, bits, 0x807FFFFF), 0x3F000000);
    fraction =
        wf_select(ir, is_zero, wf_binary_by(ir, SpvOpBitwiseAnd, bits, 0x80000000), fraction);
    parts[0] = wf_build(ir, SpvOpBitcast, wf_def(ir, value)->type, fraction);
    parts[1] = wf_select(ir, is_zero, biased, wf_binary_by(ir, SpvOpISub, biased, 126));
}

/* Gives both members of an operation's result, or returns false for another operation. */
static bool expand_pair(wf_ir *ir, const wf_inst *inst, wf_id parts[2]) {
    wf_id a = inst->args[0];
    wf_id b = inst->args[1];
    if (inst->op == SpvOpIAddCarry || inst->op == SpvOpISubBorrow) {
        bool adds = inst->op == SpvOpIAddCarry;
        parts[0] = wf_binary(ir, adds ? SpvOpIAdd : SpvOpISub, a, b);
        parts[1] = wf_one_if_less(ir, adds ? parts[0] : a, b);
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

/* naga takes only vectors for these functions, so a scalar becomes the first component of one. */
static wf_id widen_geometry(wf_ir *ir, const wf_inst *inst) {
    wf_id pair = wf_vector_type(ir, inst->type, 2);
    wf_inst *wide = wf_create(ir, inst->op, pair, inst->count, inst->args);
    for (uint32_t n = 1; n < inst->count - wf_is_glsl(inst, GLSLstd450Refract); n++) {
        wide->args[n] =
            wf_build(ir, SpvOpCompositeConstruct, pair, inst->args[n], wf_zero(ir, inst->type));
    }
    return wf_extract(ir, wf_insert(ir, wide), 0);
}

/* naga gives its own outer product the transposed shape. */
static wf_id outer_product(wf_ir *ir, const wf_inst *inst) {
    wf_id columns[4];
    uint32_t count = wf_part_count(ir, inst->type);
    for (uint32_t n = 0; n < count; n++) {
        columns[n] =
            wf_binary(ir, SpvOpVectorTimesScalar, inst->args[0], wf_extract(ir, inst->args[1], n));
    }
    return wf_insert(ir, wf_create(ir, SpvOpCompositeConstruct, inst->type, count, columns));
}

static wf_id expand(wf_ir *ir, wf_inst *inst) {
    wf_id parts[2];
    if (inst->type && inst->count == 2 && expand_pair(ir, inst, parts)) {
        return wf_build(ir, SpvOpCompositeConstruct, inst->type, parts[0], parts[1]);
    }
    if (inst->op == SpvOpOuterProduct) {
        return outer_product(ir, inst);
    }
    if ((wf_is_glsl(inst, GLSLstd450Normalize) || wf_is_glsl(inst, GLSLstd450FaceForward) ||
         wf_is_glsl(inst, GLSLstd450Reflect) || wf_is_glsl(inst, GLSLstd450Refract)) &&
        !wf_part_count(ir, inst->type)) {
        return widen_geometry(ir, inst);
    }
    return wf_expand_for_nan(ir, inst);
}

bool wf_expand_for_naga(wf_ir *ir) {
    return wf_expand_each(ir, expand);
}
