/* Lavapipe makes one load for a whole subgroup where all lanes have the same buffer address, and
 * makes it even if no lane is active. So a loop over a list reads through the null that ends it.
 * This hides that the address is uniform, and the driver then loads only for active lanes. */
#include "compiler/passes/helpers.h"

bool wf_mask_address_loads(wf_ir *ir) {
    bool changed = false;
    WF_EACH(inst, ir->body) {
        if (inst->op == WF_OP_PLACE &&
            wf_place_of(ir, inst).space == SpvStorageClassPhysicalStorageBuffer &&
            wf_place_access(inst) == WEFT_ACCESS_READ) {
            wf_set_cursor(ir, inst);
            wf_id lane = wf_builtin(ir, SpvBuiltInSubgroupLocalInvocationId, 0);
            wf_id zero = wf_resize(ir, wf_binary(ir, SpvOpIMul, lane, wf_opaque_zero(ir, 0)), 64);
            inst->args[WF_PLACE_BASE] = wf_binary(ir, SpvOpIAdd, inst->args[WF_PLACE_BASE], zero);
            changed = true;
        }
    }
    return changed;
}
