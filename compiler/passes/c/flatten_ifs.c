/* If-conversion: turns short `if`s into straight code, with selects for phis and guards for buffer
 * accesses.
 *
 * Front ends make a branch of each && and ?:, and a bounds check would nest another within it.
 * NVIDIA's compiler predicates one branch but not two, and spends a register on a bool that passes
 * through a phi. */
#include "compiler/passes/passes.h"

#define MAX_COST 24 /* instructions in an arm */

static bool is_cheap(const wf_ir *ir, const wf_inst *inst) {
    switch (inst->op) {
    case WF_OP_PLACE:
        return wf_place_of(ir, inst).space != SpvStorageClassWorkgroup;
    case SpvOpLoad:
    case SpvOpStore:
        return wf_def(ir, inst->args[0])->op == WF_OP_PLACE;
    case SpvOpUDiv:
    case SpvOpUMod:
        return wf_is_constant(ir, inst->args[1]);
    case WF_OP_BUILTIN:
    case SpvOpVectorShuffle:
    case SpvOpCompositeConstruct:
    case SpvOpCompositeExtract:
    case SpvOpConvertSToF:
    case SpvOpConvertUToF:
    case SpvOpUConvert:
    case SpvOpSConvert:
    case SpvOpFConvert:
    case SpvOpBitcast:
    case SpvOpVectorTimesScalar:
        break;
    default:
        if ((inst->op < SpvOpSNegate || inst->op > SpvOpFMul) &&
            (inst->op < SpvOpAny || inst->op > SpvOpNot)) {
            return false;
        }
    }
    uint32_t type = wf_def(ir, inst->type)->op;
    return type == SpvOpTypeBool || type == SpvOpTypeInt || type == SpvOpTypeFloat ||
           type == SpvOpTypeVector;
}

/* The end of an arm that starts at `at`, if it is one short block that leads to `merge`. */
static wf_inst *arm_end(const wf_ir *ir, wf_inst *at, wf_id merge) {
    uint32_t cost = 0;
    for (at = at->next; cost <= MAX_COST && is_cheap(ir, at); at = at->next) {
        cost++;
    }
    return at->op == SpvOpBranch && at->args[0] == merge ? at : NULL;
}

static bool can_flatten(const wf_ir *ir, const wf_inst *branch) {
    const wf_inst *header = branch->previous;
    if (branch->op != SpvOpBranchConditional || header->op != SpvOpSelectionMerge ||
        (header->args[1] & SpvSelectionControlDontFlattenMask) ||
        branch->args[1] == branch->args[2]) {
        return false;
    }
    wf_id merge = header->args[0];
    for (wf_inst *at = branch->next; at->id != merge; at = at->next) {
        if ((at->id != branch->args[1] && at->id != branch->args[2]) ||
            !(at = arm_end(ir, at, merge))) {
            return false;
        }
    }
    for (uint32_t side = 1; side <= 2; side++) { /* not a jump out of the construct */
        wf_id arm = branch->args[side];
        if (arm != merge && arm != branch->next->id &&
            (branch->next->id == merge || arm != arm_end(ir, branch->next, merge)->next->id)) {
            return false;
        }
    }
    const wf_inst *after = wf_def(ir, merge)->next;
    for (; after->op == SpvOpPhi; after = after->next) {
        if (after->count != 4 || wf_def(ir, after->type)->op == WF_OP_TYPE_COOPERATIVE) {
            return false;
        }
    }
    return after->op != SpvOpLoopMerge;
}

static void guard_arm(wf_ir *ir, wf_inst *label, wf_id condition, bool taken_if) {
    for (wf_inst *inst = label->next; inst->op != SpvOpBranch; inst = inst->next) {
        wf_update_operands(ir, inst);
        if (inst->op != WF_OP_PLACE) {
            continue;
        }
        wf_place place = wf_place_of(ir, inst);
        if (place.space != SpvStorageClassPushConstant || place.term_count > 0) {
            wf_set_cursor(ir, inst);
            wf_id taken =
                taken_if ? condition : wf_build(ir, SpvOpLogicalNot, wf_bool_type(ir), condition);
            inst->args[WF_PLACE_GUARD] = wf_both(ir, taken, place.guard);
        }
    }
}

/* Whether `value` is loaded in the arm that starts at `label`, and so zero when that is not taken.
 */
static bool is_guarded_load(const wf_ir *ir, wf_id value, wf_id label) {
    const wf_inst *at = wf_def(ir, value);
    if (at->op != SpvOpLoad || wf_def(ir, at->args[0])->op != WF_OP_PLACE ||
        wf_place_of(ir, wf_def(ir, at->args[0])).space == SpvStorageClassPushConstant) {
        return false;
    }
    for (uint32_t cost = 0; cost <= MAX_COST && at->op != SpvOpLabel; cost++) {
        at = at->previous;
    }
    return at->id == label;
}

static bool is_zero(const wf_ir *ir, wf_id value) {
    const wf_inst *inst = wf_def(ir, value);
    bool zero = inst->op == SpvOpConstantNull || inst->op == SpvOpConstantComposite;
    for (uint32_t n = 0; zero && n < inst->count; n++) {
        zero = is_zero(ir, inst->args[n]);
    }
    return zero || (inst->op == SpvOpConstant && wf_constant_bits(ir, value) == 0);
}

static wf_id choose(wf_ir *ir, const wf_inst *branch, const wf_inst *phi) {
    wf_id merge = branch->previous->args[0], condition = branch->args[0];
    bool first_is_true = branch->args[1] == merge ? phi->args[1] != branch->args[2]
                                                  : phi->args[1] == branch->args[1];
    wf_id yes = phi->args[first_is_true ? 0 : 2], no = phi->args[first_is_true ? 2 : 0];
    if (no == condition) {
        return wf_both(ir, condition, yes);
    }
    if (yes == condition) {
        return wf_binary(ir, SpvOpLogicalOr, condition, no);
    }
    if (is_guarded_load(ir, yes, branch->args[1]) && is_zero(ir, no)) {
        return yes;
    }
    return wf_select(ir, condition, yes, no);
}

/* Returns the last instruction before those of the merge block. */
static wf_inst *flatten(wf_ir *ir, wf_id header, wf_inst *branch) {
    wf_inst *merge = wf_def(ir, branch->previous->args[0]);
    for (uint32_t side = 1; side <= 2; side++) {
        if (branch->args[side] != merge->id) {
            guard_arm(ir, wf_def(ir, branch->args[side]), branch->args[0], side == 1);
        }
    }
    wf_set_cursor(ir, merge);
    for (wf_inst *phi = merge->next; phi->op == SpvOpPhi; phi = merge->next) {
        wf_update_operands(ir, phi);
        wf_replace(ir, phi, choose(ir, branch, phi));
    }
    for (wf_inst *inst = branch->previous; inst != merge; inst = inst->next) {
        if (inst->op == SpvOpLabel || inst->op == SpvOpSelectionMerge || wf_is_terminator(inst)) {
            wf_unlink(&ir->body, inst);
        }
    }
    wf_inst *last = merge->previous;
    wf_replace(ir, merge, header);
    return last;
}

bool wf_flatten_ifs(wf_ir *ir) {
    uint32_t walks = 0;
    for (bool changed = true; changed; walks++) {
        changed = false;
        wf_id label = 0;
        WF_EACH(inst, ir->body) {
            wf_update_operands(ir, inst);
            label = inst->op == SpvOpLabel ? inst->id : label;
            if (can_flatten(ir, inst)) {
                inst = flatten(ir, label, inst);
                changed = true;
            }
        }
        wf_update_all_operands(ir);
    }
    return walks > 1;
}
