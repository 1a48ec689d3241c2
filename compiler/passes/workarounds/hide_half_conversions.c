/* NVIDIA's compilers drop a conversion to f16 and back even under NoContraction. In ESSL they also
 * merge clamp(x, 0, 1) with the packing of halves around it, and get another value. This hides what
 * passes between those operations. */
#include "compiler/passes/helpers.h"

static bool is_unpacked_half(const wf_ir *ir, wf_id value) {
    const wf_inst *inst = wf_def(ir, value);
    bool rearranges = inst->op == SpvOpCompositeExtract || inst->op == SpvOpCompositeConstruct;
    return rearranges ? is_unpacked_half(ir, inst->args[0])
                      : wf_is_glsl(inst, GLSLstd450UnpackHalf2x16);
}

static wf_id hide(wf_ir *ir, wf_inst *inst) {
    if (inst->op == SpvOpFConvert && wf_is_half(ir, wf_def(ir, inst->args[0])->type) &&
        ir->target->features & WEFT_FEATURE_INT16) {
        const wf_inst *narrowed = wf_def(ir, inst->args[0]);
        return narrowed->op == SpvOpFConvert && narrowed->flags & WF_PRECISE
                   ? wf_build(ir, SpvOpFConvert, inst->type, wf_opaque_float(ir, narrowed->id))
                   : 0;
    }
    if (wf_is_glsl(inst, GLSLstd450FClamp) && is_unpacked_half(ir, inst->args[1])) {
        wf_inst *clamp = wf_clone(ir, inst);
        clamp->args[1] = wf_opaque_float(ir, inst->args[1]);
        return wf_opaque_float(ir, wf_insert(ir, clamp));
    }
    return 0;
}

bool wf_hide_half_conversions(wf_ir *ir) {
    return wf_expand_each(ir, hide);
}
