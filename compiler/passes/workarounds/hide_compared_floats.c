/* NVIDIA's compiler knows the range of `abs(x)` or `sin(x)`, and decides a comparison with a
 * constant by it, even for NaN. This hides how the other operand was computed. */
#include "compiler/passes/helpers.h"

static wf_id hide(wf_ir *ir, wf_inst *inst) {
    if (inst->op < SpvOpFOrdLessThan || inst->op > SpvOpFUnordGreaterThanEqual ||
        wf_width_of(ir, inst->args[0]) != 32) {
        return 0;
    }
    wf_id sides[] = {inst->args[0], inst->args[1]};
    bool second = wf_is_constant(ir, sides[0]);
    if (!wf_is_constant(ir, sides[!second]) || wf_def(ir, sides[second])->op == SpvOpLoad) {
        return 0;
    }
    sides[second] = wf_opaque_float(ir, sides[second]);
    return wf_compare(ir, inst->op, sides[0], sides[1]);
}

bool wf_hide_compared_floats(wf_ir *ir) {
    return wf_expand_each(ir, hide);
}
