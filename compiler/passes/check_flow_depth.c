/* Refuses control flow that inlining has nested deeper than SPIR-V allows. Later passes and the
 * emitters may therefore recurse once for each level. */
#include "compiler/passes/passes.h"

#define MAX_NESTING 1000 /* SPIR-V's limit is 1,023, and later passes add a few levels */

bool wf_check_flow_depth(wf_ir *ir) {
    wf_id merges[MAX_NESTING];
    uint32_t depth = 0;
    WF_EACH(inst, ir->body) {
        if (inst->op == SpvOpLoopMerge || inst->op == SpvOpSelectionMerge) {
            if (depth == MAX_NESTING) {
                wf_ir_refuse(ir, "control flow is nested more than %d deep once calls are inlined",
                             MAX_NESTING);
            }
            merges[depth++] = inst->args[0];
        } else if (depth && inst->id == merges[depth - 1]) {
            depth--;
        }
    }
    return false;
}
