/* Replaces signed atomic minimum and maximum by loops of compare-and-swap. The cross compilers take
 * the sign from the memory's type, and that is unsigned. */
#include "compiler/passes/helpers.h"

/* Returns the label of the block that is open after the instruction. */
static wf_id lower_atomic(void *context, wf_inst *inst, wf_id label) {
    if (inst->op != SpvOpAtomicSMin && inst->op != SpvOpAtomicSMax) {
        return label;
    }
    wf_ir *ir = context;
    wf_update_operands(ir, inst);
    wf_set_cursor(ir, inst);
    wf_swap_loop loop = wf_open_swap_loop(ir, wf_zero(ir, inst->type), label);
    wf_id keeps = wf_compare(ir, inst->op == SpvOpAtomicSMin ? SpvOpSLessThan : SpvOpSGreaterThan,
                             loop.expected->id, inst->args[3]);
    wf_id wanted = wf_select(ir, keeps, loop.expected->id, inst->args[3]);
    wf_replace(ir, inst,
               wf_close_swap_loop(ir, &loop, inst->args[0], inst->args[1], inst->args[2], wanted));
    return loop.merge;
}

bool wf_lower_signed_atomics(wf_ir *ir) {
    uint32_t bound = ir->bound;
    wf_rewrite_blocks(ir, lower_atomic, ir);
    return ir->bound != bound;
}
