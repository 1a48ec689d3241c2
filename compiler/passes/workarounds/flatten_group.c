/* Older lavapipe starts a new subgroup at each row of a workgroup, but numbers the subgroups as if
 * it did not. This makes the workgroup one row, and computes gl_LocalInvocationID from that.
 *
 * Code with warps needs the same, because a driver may form subgroups from tiles of the rows. */
#include "compiler/passes/helpers.h"

static wf_id id_from_index(wf_ir *ir, wf_inst *inst) {
    if (inst->op != WF_OP_BUILTIN || inst->args[0] != SpvBuiltInLocalInvocationId) {
        return 0;
    }
    wf_id rest = wf_builtin(ir, SpvBuiltInLocalInvocationId, 0);
    for (uint32_t axis = 0; axis < inst->args[1]; axis++) {
        rest = wf_binary_by(ir, SpvOpUDiv, rest, ir->group_size[axis]);
    }
    return wf_binary_by(ir, SpvOpUMod, rest, ir->group_size[inst->args[1]]);
}

bool wf_flatten_group(wf_ir *ir) {
    uint32_t count = wf_invocation_count(ir);
    if (count == ir->group_size[0]) {
        return false;
    }
    wf_expand_each(ir, id_from_index);
    ir->group_size[0] = count;
    ir->group_size[1] = ir->group_size[2] = 1;
    return true;
}
