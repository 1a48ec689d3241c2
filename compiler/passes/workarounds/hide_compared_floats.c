/* NVIDIA's compiler knows the range of `abs(x)` or `sin(x)`, and decides a comparison with a
 * constant by it, even for NaN. This hides how the other operand was computed. */
#include "compiler/passes/helpers.h"

enum { MAX_DEPTH = 8 };

/* Weft folds no floats, but the driver does. Past `depth` steps a value is taken to be known. */
static bool is_known(const wf_ir *ir, wf_id value, int depth) {
    const wf_inst *inst = wf_def(ir, value);
    bool computes = (inst->op >= SpvOpConvertFToU && inst->op <= SpvOpFMod) ||
                    inst->op == SpvOpCompositeConstruct || inst->op == WF_OP_GLSL;
    if (!computes || depth == 0) {
        return computes || wf_is_constant(ir, value);
    }
    bool known = true;
    for (uint32_t n = inst->op == WF_OP_GLSL; known && n < inst->count; n++) {
        known = is_known(ir, inst->args[n], depth - 1);
    }
    return known;
}

static wf_id hide(wf_ir *ir, wf_inst *inst) {
    if (inst->op < SpvOpFOrdLessThan || inst->op > SpvOpFUnordGreaterThanEqual ||
        wf_width_of(ir, inst->args[0]) != 32) {
        return 0;
    }
    wf_id sides[] = {inst->args[0], inst->args[1]};
    bool hides = false;
    for (int n = 0; n < 2; n++) {
        if (!wf_is_constant(ir, sides[n]) && wf_def(ir, sides[n])->op != SpvOpLoad &&
            is_known(ir, inst->args[!n], MAX_DEPTH)) {
            sides[n] = wf_opaque_float(ir, sides[n]);
            hides = true;
        }
    }
    if (!hides) {
        return 0;
    }
    return wf_compare(ir, inst->op, sides[0], sides[1]);
}

bool wf_hide_compared_floats(wf_ir *ir) {
    return wf_expand_each(ir, hide);
}
