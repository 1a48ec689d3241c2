#include "compiler/passes/cross/helpers.h"

wf_id wf_put(wf_ir *ir, wf_inst *before, wf_inst *made) {
    wf_link(&ir->body, before, made);
    return made->id;
}

wf_id wf_splat_bits(wf_ir *ir, wf_id type, uint64_t bits) {
    wf_id one = wf_constant(ir, wf_scalar_type(ir, type), bits);
    uint32_t count = wf_part_count(ir, type);
    return count ? wf_insert(ir, wf_create(ir, SpvOpCompositeConstruct, type, count,
                                           (wf_id[]){one, one, one, one}))
                 : one;
}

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

wf_id wf_borrow_of(wf_ir *ir, wf_id a, wf_id b) {
    wf_id type = wf_def(ir, a)->type;
    wf_id less = wf_compare_parts(ir, SpvOpULessThan, a, b);
    return wf_choose(ir, less, wf_splat_bits(ir, type, 1), wf_zero(ir, type));
}

wf_id wf_magnitude_bits(wf_ir *ir, wf_id value) {
    return wf_by(ir, SpvOpBitwiseAnd,
                 wf_build(ir, SpvOpBitcast, wf_shaped(ir, wf_int_type(ir, 32), value), value),
                 INT32_MAX);
}

wf_id wf_against_infinity(wf_ir *ir, uint32_t op, wf_id value) {
    wf_id bits = wf_magnitude_bits(ir, value);
    return wf_compare_parts(ir, op, bits, wf_splat_bits(ir, wf_def(ir, bits)->type, 0x7F800000));
}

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

wf_id wf_hidden_zero(wf_ir *ir, wf_id like) {
    wf_id zero = wf_borrow_of(ir, wf_builtin(ir, SpvBuiltInNumWorkgroups, 0), wf_uint(ir, 1));
    wf_id type = wf_shaped(ir, wf_int_type(ir, 32), like ? like : zero);
    uint32_t count = wf_part_count(ir, type);
    return count ? wf_insert(ir, wf_create(ir, SpvOpCompositeConstruct, type, count,
                                           (wf_id[]){zero, zero, zero, zero}))
                 : zero;
}

void wf_put_barrier(wf_ir *ir, wf_inst *before, wf_id scope, uint32_t storage) {
    wf_id semantics = wf_uint(ir, SpvMemorySemanticsAcquireReleaseMask | storage);
    wf_put(ir, before, wf_create(ir, SpvOpMemoryBarrier, 0, WF_WORDS(scope, semantics)));
}

bool wf_expand_each(wf_ir *ir, wf_id (*expand)(wf_ir *ir, wf_inst *inst)) {
    bool changed = false;
    WF_EACH(inst, ir->body) {
        if (changed) {
            wf_refresh(ir, inst);
        }
        wf_seek(ir, inst);
        wf_id value = expand(ir, inst);
        if (value) {
            wf_replace(ir, inst, value);
            changed = true;
        }
    }
    if (changed) { /* for the phis of loops */
        wf_refresh_all(ir);
    }
    return changed;
}
