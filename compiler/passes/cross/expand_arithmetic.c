/* Builds from plain arithmetic the operations that both cross compilers lack or get wrong: integer
 * dot products, OpQuantizeToF16 and signed remainders. */
#include "compiler/passes/helpers.h"

/* SPIRV-Cross writes OpQuantizeToF16 in a form that drivers fold away. */
static wf_id quantize_by_bits(wf_ir *ir, wf_id value) {
    wf_id size = wf_magnitude_bits(ir, value);
    wf_id type = wf_def(ir, size)->type;
    wf_id odd =
        wf_binary_by(ir, SpvOpBitwiseAnd, wf_binary_by(ir, SpvOpShiftRightLogical, size, 13), 1);
    wf_id bits = wf_binary_by(
        ir, SpvOpBitwiseAnd,
        wf_binary(ir, SpvOpIAdd, wf_binary_by(ir, SpvOpIAdd, size, 0xFFF), odd), 0xFFFFE000);
    wf_id tiny = wf_compare(ir, SpvOpULessThan, bits, wf_splat_bits(ir, type, 0x38800000));
    wf_id finite = wf_compare(ir, SpvOpULessThan, bits, wf_splat_bits(ir, type, 0x47800000));
    bits = wf_select(ir, finite, wf_select(ir, tiny, wf_zero(ir, type), bits),
                     wf_splat_bits(ir, type, 0x7F800000));
    bits = wf_select(ir, wf_compare_to_infinity(ir, SpvOpUGreaterThan, value), size, bits);
    wf_id sign =
        wf_binary_by(ir, SpvOpBitwiseAnd, wf_build(ir, SpvOpBitcast, type, value), 0x80000000);
    return wf_build(ir, SpvOpBitcast, wf_def(ir, value)->type,
                    wf_binary(ir, SpvOpBitwiseOr, bits, sign));
}

/* From magnitudes, as drivers differ on the remainders of negative numbers. */
static wf_id signed_remainder(wf_ir *ir, const wf_inst *inst) {
    wf_id signs[2];
    wf_id sizes[2];
    wf_id zero = wf_zero(ir, inst->type);
    for (int n = 0; n < 2; n++) {
        signs[n] = wf_compare(ir, SpvOpUGreaterThan, inst->args[n],
                              wf_splat_bits(ir, inst->type, INT32_MAX));
        sizes[n] =
            wf_select(ir, signs[n], wf_binary(ir, SpvOpISub, zero, inst->args[n]), inst->args[n]);
    }
    wf_id size = wf_binary(ir, SpvOpUMod, sizes[0], sizes[1]);
    wf_id rest = wf_select(ir, signs[0], wf_binary(ir, SpvOpISub, zero, size), size);
    if (inst->op == SpvOpSRem) {
        return rest;
    }
    wf_id moves = wf_binary(ir, SpvOpLogicalAnd, wf_compare(ir, SpvOpINotEqual, size, zero),
                            wf_binary(ir, SpvOpLogicalNotEqual, signs[0], signs[1]));
    return wf_select(ir, moves, wf_binary(ir, SpvOpIAdd, rest, inst->args[1]), rest);
}

static wf_id dot_operand(wf_ir *ir, wf_id operand, uint32_t n, bool is_signed) {
    if (wf_part_count(ir, wf_def(ir, operand)->type)) {
        return wf_extract(ir, operand, n);
    }
    wf_id byte = wf_binary_by(ir, SpvOpBitwiseAnd,
                              wf_binary_by(ir, SpvOpShiftRightLogical, operand, 8ULL * n), 0xFF);
    return is_signed
               ? wf_binary_by(ir, SpvOpISub, wf_binary_by(ir, SpvOpBitwiseXor, byte, 0x80), 0x80)
               : byte;
}

static wf_id saturating_sum(wf_ir *ir, wf_id a, wf_id b, bool is_signed) {
    wf_id sum = wf_binary(ir, SpvOpIAdd, a, b);
    if (!is_signed) {
        return wf_select(ir, wf_compare(ir, SpvOpULessThan, sum, a), wf_uint(ir, UINT32_MAX), sum);
    }
    wf_id turned = wf_binary(ir, SpvOpBitwiseAnd, wf_binary(ir, SpvOpBitwiseXor, sum, a),
                             wf_binary(ir, SpvOpBitwiseXor, sum, b));
    wf_id limit =
        wf_binary_by(ir, SpvOpIAdd, wf_binary_by(ir, SpvOpShiftRightLogical, a, 31), INT32_MAX);
    return wf_select(ir, wf_compare(ir, SpvOpUGreaterThan, turned, wf_uint(ir, INT32_MAX)), limit,
                     sum);
}

static wf_id integer_dot(wf_ir *ir, const wf_inst *inst) {
    bool accumulates = inst->op >= SpvOpSDotAccSat;
    uint32_t kind = inst->op - (accumulates ? SpvOpSDotAccSat - SpvOpSDot : 0);
    uint32_t count = wf_part_count(ir, wf_def(ir, inst->args[0])->type);
    wf_id sum = wf_zero(ir, inst->type);
    for (uint32_t n = 0; n < (count ? count : 4); n++) {
        wf_id a = dot_operand(ir, inst->args[0], n, kind != SpvOpUDot);
        wf_id b = dot_operand(ir, inst->args[1], n, kind == SpvOpSDot);
        sum = wf_binary(ir, SpvOpIAdd, sum, wf_binary(ir, SpvOpIMul, a, b));
    }
    return accumulates ? saturating_sum(ir, sum, inst->args[2], kind != SpvOpUDot) : sum;
}

static wf_id expand(wf_ir *ir, wf_inst *inst) {
    if (inst->op >= SpvOpSDot && inst->op <= SpvOpSUDotAccSat) {
        return integer_dot(ir, inst);
    }
    return inst->op == SpvOpQuantizeToF16                   ? quantize_by_bits(ir, inst->args[0])
           : inst->op == SpvOpSMod || inst->op == SpvOpSRem ? signed_remainder(ir, inst)
                                                            : 0;
}

bool wf_expand_arithmetic(wf_ir *ir) {
    return wf_expand_each(ir, expand);
}
