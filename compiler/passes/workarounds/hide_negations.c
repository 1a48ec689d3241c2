/* Intel's OpenCL compiler for CPUs replaces `x > 0 ? -1 : 0` by the sign bits of -x, at every
 * width. That is wrong for the least value, which is its own negation. This pass combines each
 * negation with a zero that the compiler cannot see, so that it does not find the pattern. */
#include "compiler/passes/passes.h"

static bool is_minus_one(const wf_ir *ir, wf_id value) {
    const wf_inst *made = wf_def(ir, value);
    if (made->op == SpvOpConstantComposite || made->op == SpvOpCompositeConstruct) {
        bool any = false;
        for (uint32_t n = 0; n < made->count; n++) {
            any |= is_minus_one(ir, made->args[n]);
        }
        return any;
    }
    return made->op == SpvOpConstant &&
           wf_constant_bits(ir, value) == wf_width_mask(wf_width_of(ir, value));
}

static bool is_inverted(const wf_ir *ir, wf_id value) {
    const wf_inst *made = wf_def(ir, value);
    return made->op == SpvOpNot ||
           (made->op == SpvOpBitwiseXor &&
            (is_minus_one(ir, made->args[0]) || is_minus_one(ir, made->args[1])));
}

/* In any of the spellings that a compiler knows. */
static bool may_negate(const wf_ir *ir, const wf_inst *inst) {
    const uint32_t *args = inst->args;
    switch (inst->op) {
    case SpvOpSNegate:
        return true;
    case SpvOpISub:
        return wf_is_constant(ir, args[0]) || is_inverted(ir, args[0]);
    case SpvOpIMul:
    case SpvOpSDiv:
        return is_minus_one(ir, args[0]) || is_minus_one(ir, args[1]);
    case SpvOpIAdd:
        return is_inverted(ir, args[0]) || is_inverted(ir, args[1]);
    default:
        return is_inverted(ir, inst->id);
    }
}

/* A zero that depends on the grid. */
static wf_id opaque_zero(wf_ir *ir, wf_id type) {
    wf_id groups = wf_build(ir, WF_OP_BUILTIN, wf_int_type(ir, 32), SpvBuiltInNumWorkgroups, 0);
    wf_id scalar = wf_scalar_type(ir, type);
    wf_id zero = wf_select(ir, wf_compare(ir, SpvOpIEqual, groups, wf_uint(ir, 0)),
                           wf_constant(ir, scalar, UINT64_MAX), wf_zero(ir, scalar));
    return wf_splat(ir, type, zero);
}

bool wf_hide_negations(wf_ir *ir) {
    bool *negates = wf_ir_alloc(ir, ir->bound, sizeof *negates);
    uint32_t bound = ir->bound;
    WF_EACH(inst, ir->body) {
        negates[inst->id] =
            may_negate(ir, inst) && wf_def(ir, inst->type)->op != WF_OP_TYPE_COOPERATIVE;
    }
    WF_EACH(inst, ir->body) {
        if (inst->id < bound && negates[inst->id]) {
            wf_set_cursor(ir, inst);
            wf_inst *copy = wf_create(ir, inst->op, inst->type, inst->count, inst->args);
            wf_link(&ir->body, inst, copy);
            wf_replace(ir, inst,
                       wf_binary(ir, SpvOpBitwiseXor, copy->id, opaque_zero(ir, inst->type)));
        }
    }
    wf_update_all_operands(ir);
    return ir->bound != bound;
}
