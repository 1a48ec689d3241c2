/* Replaces each operation that the driver is known to get wrong by others with the same result. */
#include "compiler/passes/helpers.h"

/* In ESSL the result has low precision, so a -1 that is made unsigned may have only 16 bits.
 * This sets the others from the operand, whose precision is high. */
static wf_id scan_bits(wf_ir *ir, wf_id type, uint32_t operation, wf_id x) {
    wf_id found = wf_build(ir, WF_OP_GLSL, type, operation, x);
    if (ir->target->cross_compiler != WF_CROSS_COMPILER_SPIRV_CROSS) {
        return found;
    }
    wf_id any = wf_unsigned_min(ir, x, wf_splat_bits(ir, type, 1));
    return wf_binary(ir, SpvOpBitwiseOr, found, wf_binary_by(ir, SpvOpISub, any, 1));
}

/* The highest bit that differs from the sign bit. */
static wf_id signed_msb(wf_ir *ir, const wf_inst *inst) {
    wf_id sign = wf_binary_by(ir, SpvOpShiftRightArithmetic, inst->args[1], 31);
    return scan_bits(ir, inst->type, GLSLstd450FindUMsb,
                     wf_binary(ir, SpvOpBitwiseXor, inst->args[1], sign));
}

static wf_id sign_by_bits(wf_ir *ir, const wf_inst *inst) {
    wf_id x = inst->args[1];
    wf_id negative = wf_binary_by(ir, SpvOpShiftRightArithmetic, x, wf_width_of(ir, x) - 1);
    return wf_binary(ir, SpvOpBitwiseOr, negative,
                     wf_unsigned_min(ir, x, wf_splat_bits(ir, inst->type, 1)));
}

/* Both halves convert exactly, so the sum is the only rounding. */
static wf_id float_from_halves(wf_ir *ir, const wf_inst *inst) {
    wf_id high = wf_binary_by(ir, SpvOpShiftRightLogical, inst->args[0], 16);
    wf_id low = wf_binary_by(ir, SpvOpBitwiseAnd, inst->args[0], UINT16_MAX);
    high = wf_binary_by(ir, SpvOpFMul, wf_build(ir, SpvOpConvertUToF, inst->type, high),
                        wf_float_bits(65536, 32));
    return wf_binary(ir, SpvOpFAdd, high, wf_build(ir, SpvOpConvertUToF, inst->type, low));
}

static wf_id all_equal_by_component(wf_ir *ir, const wf_inst *inst) {
    wf_id all = 0;
    for (uint32_t n = 0; n < wf_part_count(ir, wf_def(ir, inst->args[1])->type); n++) {
        wf_id part = wf_extract(ir, inst->args[1], n);
        all = wf_both(ir, all, wf_build(ir, inst->op, inst->type, inst->args[0], part));
    }
    return all;
}

/* The driver converts only what stays finite, and each half by itself. */
static wf_id half_bits(wf_ir *ir, wf_id value) {
    const uint32_t rounds_to_infinity = 0x477FF000; /* 65520.0F */
    wf_id word = wf_int_type(ir, 32);
    const wf_id pair[] = {value, wf_zero(ir, wf_def(ir, value)->type)};
    wf_id packed =
        wf_build(ir, WF_OP_GLSL, word, GLSLstd450PackHalf2x16, wf_construct(ir, 2, pair));
    wf_id high =
        wf_binary_by(ir, SpvOpShiftRightLogical, wf_build(ir, SpvOpBitcast, word, value), 16);
    wf_id special = wf_select(ir, wf_compare_to_infinity(ir, SpvOpUGreaterThan, value),
                              wf_uint(ir, 0x7E00), wf_uint(ir, 0x7C00));
    special =
        wf_binary(ir, SpvOpBitwiseOr, special, wf_binary_by(ir, SpvOpBitwiseAnd, high, 0x8000));
    wf_id finite = wf_compare(ir, SpvOpULessThan, wf_magnitude_bits(ir, value),
                              wf_uint(ir, rounds_to_infinity));
    return wf_select(ir, finite, packed, special);
}

static wf_id pack_by_halves(wf_ir *ir, const wf_inst *inst) {
    wf_id low = half_bits(ir, wf_extract(ir, inst->args[1], 0));
    wf_id high = half_bits(ir, wf_extract(ir, inst->args[1], 1));
    return wf_binary(ir, SpvOpBitwiseOr, low, wf_binary_by(ir, SpvOpShiftLeftLogical, high, 16));
}

static bool is_transcendental_of_one(const wf_inst *inst) {
    return inst->op == WF_OP_GLSL && inst->args[0] >= GLSLstd450Sin &&
           inst->args[0] <= GLSLstd450Log2 && inst->count == 2;
}

static wf_id pass_nan_on(wf_ir *ir, const wf_inst *inst) {
    wf_id nan = wf_compare_to_infinity(ir, SpvOpUGreaterThan, inst->args[1]);
    return wf_select(ir, nan, inst->args[1], wf_insert(ir, wf_clone(ir, inst)));
}

/* Half of a tie is no tie, and rounds to half of the even neighbour. */
static wf_id round_ties_by_halves(wf_ir *ir, const wf_inst *inst) {
    wf_id x = inst->args[1], half = wf_splat_bits(ir, inst->type, wf_float_bits(0.5, 64));
    wf_id rounded = wf_insert(ir, wf_clone(ir, inst));
    wf_id error =
        wf_build(ir, WF_OP_GLSL, inst->type, GLSLstd450FAbs, wf_binary(ir, SpvOpFSub, x, rounded));
    wf_id even = wf_build(ir, WF_OP_GLSL, inst->type, GLSLstd450RoundEven,
                          wf_binary(ir, SpvOpFMul, x, half));
    return wf_select(ir, wf_compare(ir, SpvOpFOrdEqual, error, half),
                     wf_binary(ir, SpvOpFAdd, even, even), rounded);
}

static wf_id expand(wf_ir *ir, wf_inst *inst) {
    wf_quirks quirks = ir->target->quirks;
    if (quirks & WF_QUIRK_WRONG_BIT_SCANS_AND_SIGNS && wf_is_glsl(inst, GLSLstd450FindSMsb)) {
        return signed_msb(ir, inst);
    }
    if (ir->target->cross_compiler == WF_CROSS_COMPILER_SPIRV_CROSS &&
        (wf_is_glsl(inst, GLSLstd450FindILsb) || wf_is_glsl(inst, GLSLstd450FindUMsb))) {
        return scan_bits(ir, inst->type, inst->args[0], inst->args[1]);
    }
    if (quirks & WF_QUIRK_WRONG_BIT_SCANS_AND_SIGNS && wf_is_glsl(inst, GLSLstd450SSign)) {
        return sign_by_bits(ir, inst);
    }
    if (quirks & WF_QUIRK_ROUNDS_UNSIGNED_TWICE && inst->op == SpvOpConvertUToF &&
        wf_width_of(ir, inst->id) == 32 && wf_width_of(ir, inst->args[0]) == 32) {
        return float_from_halves(ir, inst);
    }
    if (quirks & WF_QUIRK_WRONG_ALL_EQUAL_OF_VECTORS && inst->op == SpvOpGroupNonUniformAllEqual) {
        return all_equal_by_component(ir, inst);
    }
    if (quirks & WF_QUIRK_MISPACKS_SPECIAL_HALVES && wf_is_glsl(inst, GLSLstd450PackHalf2x16)) {
        return pack_by_halves(ir, inst);
    }
    if (quirks & WF_QUIRK_FUNCTIONS_LOSE_NAN && is_transcendental_of_one(inst)) {
        return pass_nan_on(ir, inst);
    }
    if (quirks & WF_QUIRK_TRUNCATES_DOUBLE_TIES && wf_is_glsl(inst, GLSLstd450RoundEven) &&
        wf_width_of(ir, inst->id) == 64) {
        return round_ties_by_halves(ir, inst);
    }
    return 0;
}

bool wf_expand_faulty_operations(wf_ir *ir) {
    return wf_expand_each(ir, expand);
}
