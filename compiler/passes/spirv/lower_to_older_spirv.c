/* Replaces or refuses what a driver for SPIR-V 1.3 or 1.4 does not take. */
#include "compiler/passes/passes.h"

/* Before SPIR-V 1.4, OpSelect takes scalars, or vectors with a condition for each component. */
static wf_id select_parts(wf_ir *ir, wf_id condition, wf_id a, wf_id b) {
    wf_id type = wf_def(ir, a)->type;
    uint32_t count = wf_part_count(ir, type);
    if (!count) {
        return wf_select(ir, condition, a, b);
    }
    wf_inst *whole = wf_create(ir, SpvOpCompositeConstruct, type, count, NULL);
    for (uint32_t n = 0; n < count; n++) {
        wf_id part = wf_extract(ir, a, n);
        whole->args[n] = select_parts(ir, condition, part, wf_extract(ir, b, n));
    }
    return wf_insert(ir, whole);
}

static bool lower_to_1_3(wf_ir *ir, wf_inst *inst) {
    enum { HINTS = SpvLoopControlUnrollMask | SpvLoopControlDontUnrollMask };
    if (inst->op >= SpvOpPtrEqual && inst->op <= SpvOpPtrDiff) {
        wf_ir_refuse(ir, "Op%s needs a driver for SPIR-V 1.4", wf_op_name(inst->op));
    }
    if (inst->op == SpvOpSelect && wf_type_of(ir, inst->args[0])->op == SpvOpTypeBool &&
        wf_part_count(ir, inst->type)) {
        wf_set_cursor(ir, inst);
        wf_replace(ir, inst, select_parts(ir, inst->args[0], inst->args[1], inst->args[2]));
        return true;
    }
    if (inst->op == SpvOpLoopMerge && inst->args[2] & ~HINTS) {
        inst->args[2] &= HINTS;
        inst->count = 3;
        return true;
    }
    return false;
}

bool wf_lower_to_older_spirv(wf_ir *ir) {
    bool changed = false;
    WF_EACH(inst, ir->body) {
        wf_update_operands(ir, inst);
        if ((inst->op == SpvOpGroupNonUniformBroadcast ||
             inst->op == SpvOpGroupNonUniformQuadBroadcast) &&
            !wf_is_constant(ir, inst->args[2])) {
            wf_ir_refuse(ir, "Op%s from a lane that is no constant needs a driver for SPIR-V 1.5",
                         wf_op_name(inst->op));
        }
        changed |= ir->target->spirv_version < WF_SPIRV_VERSION(1, 4) && lower_to_1_3(ir, inst);
    }
    wf_update_all_operands(ir);
    return changed;
}
