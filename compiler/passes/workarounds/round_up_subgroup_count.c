/* Lavapipe 22.3 leaves a partial subgroup out of gl_NumSubgroups. This raises the count to the
 * number of subgroups that the group needs. */
#include "compiler/passes/passes.h"

bool wf_round_up_subgroup_count(wf_ir *ir) {
    bool changed = false;
    WF_EACH(inst, ir->body) {
        if (inst->op == WF_OP_BUILTIN && inst->args[0] == SpvBuiltInNumSubgroups) {
            wf_set_cursor(ir, inst);
            wf_id given = wf_builtin(ir, SpvBuiltInNumSubgroups, 0);
            wf_id last = wf_binary(ir, SpvOpUDiv, wf_uint(ir, wf_invocation_count(ir) - 1),
                                   wf_subgroup_size(ir));
            wf_replace(ir, inst,
                       wf_build(ir, WF_OP_GLSL, inst->type, GLSLstd450UMax, given,
                                wf_binary_by(ir, SpvOpIAdd, last, 1)));
            changed = true;
        }
    }
    if (changed) {
        wf_update_all_operands(ir);
    }
    return changed;
}
