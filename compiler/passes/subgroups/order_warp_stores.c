/* Old CUDA code passes data within a warp through volatile shared memory, and counts on the lanes
 * to run in lockstep. This puts a subgroup barrier on each side of such a store, so that all lanes
 * have made their earlier loads before it, and see it in their later ones. */
#include "compiler/passes/passes.h"

bool wf_is_warp_store(const wf_ir *ir, const wf_inst *inst) {
    return inst->op == SpvOpStore && inst->flags & WF_VOLATILE &&
           wf_type_of(ir, inst->args[0])->args[0] == SpvStorageClassWorkgroup;
}

bool wf_order_warp_stores(wf_ir *ir) {
    bool changed = false;
    WF_EACH(inst, ir->body) {
        if (!wf_is_warp_store(ir, inst)) {
            continue;
        }
        wf_id scope = wf_uint(ir, SpvScopeSubgroup);
        wf_id semantics = wf_uint(ir, SpvMemorySemanticsAcquireReleaseMask |
                                          SpvMemorySemanticsWorkgroupMemoryMask);
        wf_set_cursor(ir, inst->previous->op == WF_OP_PLACE ? inst->previous : inst);
        wf_build(ir, SpvOpControlBarrier, 0, scope, scope, semantics);
        wf_set_cursor(ir, inst->next);
        wf_build(ir, SpvOpControlBarrier, 0, scope, scope, semantics);
        changed = true;
    }
    return changed;
}
