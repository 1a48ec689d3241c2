/* Replaces signed atomic minimum and maximum by loops of compare-and-swap. The cross compilers take
 * the sign from the memory's type, and that is unsigned. */
#include "compiler/passes/passes.h"

/* Returns the label of the block that is open after the instruction. */
static wf_id lower_atomic(void *context, wf_inst *inst, wf_id label) {
    if (inst->op != SpvOpAtomicSMin && inst->op != SpvOpAtomicSMax) {
        return label;
    }
    wf_ir *ir = context;
    wf_update_operands(ir, inst);
    wf_set_cursor(ir, inst);
    wf_id header = wf_label(ir);
    wf_id merge = wf_label(ir);
    wf_id body = wf_label(ir);
    wf_id again = wf_label(ir);
    wf_id zero = wf_zero(ir, inst->type);
    wf_build(ir, SpvOpBranch, 0, header);
    wf_start_block(ir, header);
    wf_inst *expected = wf_create(ir, SpvOpPhi, inst->type, WF_WORDS(zero, label, zero, again));
    wf_link(&ir->body, inst, expected);
    wf_build(ir, SpvOpLoopMerge, 0, merge, again, SpvLoopControlMaskNone);
    wf_build(ir, SpvOpBranch, 0, body);
    wf_start_block(ir, body);
    wf_id keeps = wf_compare(ir, inst->op == SpvOpAtomicSMin ? SpvOpSLessThan : SpvOpSGreaterThan,
                             expected->id, inst->args[3]);
    wf_id wanted = wf_select(ir, keeps, expected->id, inst->args[3]);
    wf_id seen = expected->args[2] =
        wf_build(ir, SpvOpAtomicCompareExchange, inst->type, inst->args[0], inst->args[1],
                 inst->args[2], wf_uint(ir, 0), wanted, expected->id);
    wf_id done = wf_compare(ir, SpvOpIEqual, seen, expected->id);
    wf_build(ir, SpvOpBranchConditional, 0, done, merge, again);
    wf_start_block(ir, again);
    wf_build(ir, SpvOpBranch, 0, header);
    wf_start_block(ir, merge);
    wf_replace(ir, inst, seen);
    return merge;
}

bool wf_lower_signed_atomics(wf_ir *ir) {
    uint32_t bound = ir->bound;
    wf_rewrite_blocks(ir, lower_atomic, ir);
    return ir->bound != bound;
}
