/* Older llvmpipe runs a kernel's loops in the lanes of a partial subgroup that no invocation uses.
 * Those lanes read zeros, and may never leave a loop. They then spend the budget of iterations that
 * detect_cut_loops.c describes. This makes them return before the kernel starts. */
#include "compiler/passes/helpers.h"

enum { WIDEST_SUBGROUP = 16 };

bool wf_retire_unused_lanes(wf_ir *ir) {
    bool loops = false;
    WF_EACH(inst, ir->body) {
        loops |= inst->op == SpvOpLoopMerge;
    }
    uint32_t width = ir->group_size[0];
    if (!loops || width % WIDEST_SUBGROUP == 0) {
        return false;
    }
    /* With a width of 1, the driver would take the id to be 0 in every lane. */
    ir->group_size[0] += width == 1;

    wf_id kernel = ir->body.first->id;
    wf_id leave = wf_label(ir);
    wf_set_cursor(ir, ir->body.first);
    wf_start_block(ir, wf_label(ir));
    wf_id limit = wf_binary_by(ir, SpvOpIAdd, wf_opaque_zero(ir, 0), width);
    wf_id id = wf_builtin(ir, SpvBuiltInLocalInvocationId, 0);
    wf_id unused = wf_compare(ir, SpvOpUGreaterThanEqual, id, limit);
    wf_build(ir, SpvOpSelectionMerge, 0, kernel, SpvSelectionControlMaskNone);
    wf_build(ir, SpvOpBranchConditional, 0, unused, leave, kernel);
    wf_start_block(ir, leave);
    wf_insert(ir, wf_create(ir, SpvOpReturn, 0, 0, NULL));
    return true;
}
