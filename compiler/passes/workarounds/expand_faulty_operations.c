/* Replaces each operation that the driver is known to get wrong by others with the same result. */
#include "compiler/passes/cross/helpers.h"

/* The highest bit that differs from the sign bit. */
static wf_id signed_msb(wf_ir *ir, const wf_inst *inst) {
    wf_id sign = wf_by(ir, SpvOpShiftRightArithmetic, inst->args[1], 31);
    return wf_build(ir, WF_OP_GLSL, inst->type, GLSLstd450FindUMsb,
                    wf_binary(ir, SpvOpBitwiseXor, inst->args[1], sign));
}

/* Both halves convert exactly, so the sum is the only rounding. */
static wf_id float_from_halves(wf_ir *ir, const wf_inst *inst) {
    wf_id high = wf_by(ir, SpvOpShiftRightLogical, inst->args[0], 16);
    wf_id low = wf_by(ir, SpvOpBitwiseAnd, inst->args[0], UINT16_MAX);
    high = wf_by(ir, SpvOpFMul, wf_build(ir, SpvOpConvertUToF, inst->type, high),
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

static wf_id expand(wf_ir *ir, wf_inst *inst) {
    wf_quirks quirks = ir->target->quirks;
    if (quirks & WF_QUIRK_WRONG_MSB_OF_CONVERSIONS && wf_is_glsl(inst, GLSLstd450FindSMsb)) {
        return signed_msb(ir, inst);
    }
    if (quirks & WF_QUIRK_ROUNDS_UNSIGNED_TWICE && inst->op == SpvOpConvertUToF &&
        wf_width_of(ir, inst->id) == 32 && wf_width_of(ir, inst->args[0]) == 32) {
        return float_from_halves(ir, inst);
    }
    if (quirks & WF_QUIRK_WRONG_ALL_EQUAL_OF_VECTORS && inst->op == SpvOpGroupNonUniformAllEqual) {
        return all_equal_by_component(ir, inst);
    }
    return 0;
}

bool wf_expand_faulty_operations(wf_ir *ir) {
    return wf_expand_each(ir, expand);
}
