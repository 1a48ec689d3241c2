/* SwiftShader turns each memory access into many blocks, and then takes minutes and gigabytes to
 * compile a kernel whose loops are unrolled. This withdraws every request to unroll. */
#include "compiler/passes/passes.h"

bool wf_forbid_unrolling(wf_ir *ir) {
    enum { CONTROL = 2 };
    bool changed = false;
    WF_EACH(inst, ir->body) {
        if (inst->op == SpvOpLoopMerge && inst->args[CONTROL] & SpvLoopControlUnrollMask) {
            inst->args[CONTROL] &= ~(uint32_t)SpvLoopControlUnrollMask;
            changed = true;
        }
    }
    return changed;
}
