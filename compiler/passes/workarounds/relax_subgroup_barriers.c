/* Lavapipe loses the lanes that skip a subgroup barrier. A CPU runs a subgroup's lanes in lockstep,
 * so this pass keeps only the barrier's effect on memory. */
#include "compiler/passes/passes.h"

enum {
    ORDERS = SpvMemorySemanticsAcquireMask | SpvMemorySemanticsReleaseMask |
             SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsSequentiallyConsistentMask,
    MEMORIES = SpvMemorySemanticsUniformMemoryMask | SpvMemorySemanticsWorkgroupMemoryMask,
};

bool wf_relax_subgroup_barriers(wf_ir *ir) {
    bool changed = false;
    WF_EACH(inst, ir->body) {
        if (inst->op != SpvOpControlBarrier ||
            wf_constant_bits(ir, inst->args[0]) != SpvScopeSubgroup) {
            continue;
        }
        uint64_t semantics = wf_constant_bits(ir, inst->args[2]);
        if (semantics & ORDERS &&
            semantics & MEMORIES) { /* else it orders nothing, and is invalid */
            wf_set_cursor(ir, inst);
            wf_build(ir, SpvOpMemoryBarrier, 0, inst->args[1], inst->args[2]);
        }
        wf_unlink(&ir->body, inst);
        changed = true;
    }
    return changed;
}
