#include "compiler/passes/helpers.h"

wf_id wf_insert_unfolded(wf_ir *ir, wf_inst *before, wf_inst *made) {
    wf_link(&ir->body, before, made);
    return made->id;
}

wf_id wf_one_if_less(wf_ir *ir, wf_id a, wf_id b) {
    wf_id type = wf_def(ir, a)->type;
    wf_id less = wf_compare(ir, SpvOpULessThan, a, b);
    return wf_select(ir, less, wf_splat_bits(ir, type, 1), wf_zero(ir, type));
}

wf_id wf_magnitude_bits(wf_ir *ir, wf_id value) {
    return wf_binary_by(
        ir, SpvOpBitwiseAnd,
        wf_build(ir, SpvOpBitcast, wf_type_shaped_like(ir, wf_int_type(ir, 32), value), value),
        INT32_MAX);
}

wf_id wf_compare_to_infinity(wf_ir *ir, uint32_t op, wf_id value) {
    wf_id bits = wf_magnitude_bits(ir, value);
    return wf_compare(ir, op, bits, wf_splat_bits(ir, wf_def(ir, bits)->type, 0x7F800000));
}

wf_id wf_expand_for_nan(wf_ir *ir, const wf_inst *inst) {
    if (inst->op == SpvOpIsNan || inst->op == SpvOpIsInf) {
        return wf_compare_to_infinity(ir, inst->op == SpvOpIsNan ? SpvOpUGreaterThan : SpvOpIEqual,
                                      inst->args[0]);
    }
    if (inst->op >= SpvOpFOrdEqual && inst->op <= SpvOpFUnordGreaterThanEqual &&
        (inst->op - SpvOpFOrdEqual) % 2) {
        wf_id result = wf_compare(ir, inst->op - 1, inst->args[0], inst->args[1]);
        for (int n = 0; n < 2; n++) {
            result = wf_binary(ir, SpvOpLogicalOr, result,
                               wf_compare_to_infinity(ir, SpvOpUGreaterThan, inst->args[n]));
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
        wf_id passes =
            wf_compare(ir, least ? SpvOpFOrdLessThan : SpvOpFOrdGreaterThan, inst->args[n], result);
        passes = wf_binary(ir, SpvOpLogicalOr, passes,
                           wf_compare_to_infinity(ir, SpvOpUGreaterThan, result));
        result = wf_select(ir, passes, inst->args[n], result);
    }
    return result;
}

wf_id wf_opaque_zero(wf_ir *ir, wf_id like) {
    wf_id zero = wf_one_if_less(ir, wf_builtin(ir, SpvBuiltInNumWorkgroups, 0), wf_uint(ir, 1));
    return like ? wf_splat(ir, wf_type_shaped_like(ir, wf_int_type(ir, 32), like), zero) : zero;
}

wf_id wf_opaque_float(wf_ir *ir, wf_id value) {
    uint32_t width = wf_width_of(ir, value);
    wf_id type = wf_type_shaped_like(ir, wf_int_type(ir, width), value);
    wf_id zero = wf_splat(ir, type, wf_resize(ir, wf_opaque_zero(ir, 0), width));
    wf_id bits = wf_binary(ir, SpvOpBitwiseXor, wf_build(ir, SpvOpBitcast, type, value), zero);
    return wf_build(ir, SpvOpBitcast, wf_def(ir, value)->type, bits);
}

void wf_insert_barrier(wf_ir *ir, wf_inst *before, wf_id scope, uint32_t storage) {
    wf_id semantics = wf_uint(ir, SpvMemorySemanticsAcquireReleaseMask | storage);
    wf_insert_unfolded(ir, before,
                       wf_create(ir, SpvOpMemoryBarrier, 0, WF_WORDS(scope, semantics)));
}

bool wf_expand_each(wf_ir *ir, wf_id (*expand)(wf_ir *ir, wf_inst *inst)) {
    bool changed = false;
    WF_EACH(inst, ir->body) {
        if (changed) {
            wf_update_operands(ir, inst);
        }
        wf_set_cursor(ir, inst);
        wf_id value = expand(ir, inst);
        if (value) {
            wf_replace(ir, inst, value);
            changed = true;
        }
    }
    if (changed) { /* for the phis of loops */
        wf_update_all_operands(ir);
    }
    return changed;
}

wf_swap_loop wf_open_swap_loop(wf_ir *ir, wf_id first_guess, wf_id label) {
    wf_swap_loop loop = {.header = wf_label(ir)};
    loop.again = wf_label(ir);
    loop.merge = wf_label(ir);
    wf_branch_into(ir, loop.header);
    /* The second input is a placeholder until the loop is closed. */
    loop.expected = wf_create(ir, SpvOpPhi, wf_def(ir, first_guess)->type,
                              WF_WORDS(first_guess, label, loop.again, loop.again));
    wf_insert(ir, loop.expected);
    wf_build(ir, SpvOpLoopMerge, 0, loop.merge, loop.again, SpvLoopControlMaskNone);
    wf_branch_into(ir, wf_label(ir));
    return loop;
}

wf_id wf_close_swap_loop(wf_ir *ir, const wf_swap_loop *loop, wf_id pointer, wf_id scope,
                         wf_id semantics, wf_id wanted) {
    wf_inst *expected = loop->expected;
    wf_id seen = expected->args[2] =
        wf_build(ir, SpvOpAtomicCompareExchange, expected->type, pointer, scope, semantics,
                 wf_uint(ir, 0), wanted, expected->id);
    wf_id done = wf_compare(ir, SpvOpIEqual, seen, expected->id);
    wf_build(ir, SpvOpBranchConditional, 0, done, loop->merge, loop->again);
    wf_start_block(ir, loop->again);
    wf_build(ir, SpvOpBranch, 0, loop->header);
    wf_start_block(ir, loop->merge);
    return seen;
}
