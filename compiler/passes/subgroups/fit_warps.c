/* Runs code that is written for warps on subgroups that are at least as wide. A wider subgroup
 * holds several warps, so each operation is confined to the invocation's own. A shuffle up or down
 * from beyond the warp gives a lane its own value, which only PTX promises by itself. */
#include "compiler/ir/opcodes.h"
#include "compiler/passes/helpers.h"

static wf_id subgroup_lane(wf_ir *ir) {
    return wf_builtin(ir, SpvBuiltInSubgroupLocalInvocationId, 0);
}

static wf_id warp_lane(wf_ir *ir) {
    wf_id lane = subgroup_lane(ir);
    bool wider = ir->target->subgroup_size > ir->warp_size;
    return wider ? wf_binary_by(ir, SpvOpBitwiseAnd, lane, ir->warp_size - 1) : lane;
}

static wf_id keep_own_value(wf_ir *ir, const wf_inst *shuffle) {
    bool up = shuffle->op == SpvOpGroupNonUniformShuffleUp;
    wf_id lane = warp_lane(ir);
    wf_id source =
        wf_binary(ir, up ? SpvOpISub : SpvOpIAdd, lane, wf_resize(ir, shuffle->args[2], 32));
    wf_id inside = wf_compare(ir, SpvOpULessThan, source, wf_uint(ir, ir->warp_size));
    return wf_select(ir, inside, wf_insert(ir, wf_clone(ir, shuffle)), shuffle->args[1]);
}

static wf_id own_part_of_ballot(wf_ir *ir, const wf_inst *ballot) {
    wf_id words = wf_insert(ir, wf_clone(ir, ballot)), lane = subgroup_lane(ir);
    wf_id own = wf_extract(ir, words, 0), zero = wf_uint(ir, 0);
    for (uint32_t n = 1; n < ir->target->subgroup_size / 32; n++) {
        wf_id earlier = wf_compare(ir, SpvOpULessThan, lane, wf_uint(ir, 32 * n));
        own = wf_select(ir, earlier, own, wf_extract(ir, words, n));
    }
    return wf_construct(ir, 4, (wf_id[]){own, zero, zero, zero});
}

/* The front end uses no other operations than these. */
static wf_id confine(wf_ir *ir, const wf_inst *inst) {
    uint32_t op = inst->op;
    if (op == WF_OP_BUILTIN && inst->args[0] == SpvBuiltInSubgroupLocalInvocationId) {
        return warp_lane(ir);
    }
    if (op == SpvOpGroupNonUniformBallot) {
        return own_part_of_ballot(ir, inst);
    }
    if (op == SpvOpGroupNonUniformShuffle) {
        wf_id first = wf_binary_by(ir, SpvOpBitwiseAnd, subgroup_lane(ir), ~(ir->warp_size - 1));
        return wf_build(ir, op, inst->type, inst->args[0], inst->args[1],
                        wf_binary(ir, SpvOpBitwiseOr, first, wf_resize(ir, inst->args[2], 32)));
    }
    if (op >= SpvOpGroupNonUniformIAdd && op <= SpvOpGroupNonUniformLogicalXor &&
        inst->args[1] == SpvGroupOperationReduce) {
        return wf_build(ir, op, inst->type, inst->args[0], SpvGroupOperationClusteredReduce,
                        inst->args[2], wf_uint(ir, ir->warp_size));
    }
    if ((wf_kind_of(op) == WF_KIND_SUBGROUP && op != SpvOpGroupNonUniformShuffleXor) ||
        (op == WF_OP_BUILTIN && inst->args[0] >= SpvBuiltInSubgroupSize)) {
        wf_ir_refuse(ir, "Op%s is not supported in warps that are parts of a subgroup",
                     wf_op_name(op));
    }
    return 0;
}

static wf_id fit(wf_ir *ir, wf_inst *inst) {
    if (inst->op == SpvOpGroupNonUniformShuffleUp || inst->op == SpvOpGroupNonUniformShuffleDown) {
        return ir->target->sm ? 0 : keep_own_value(ir, inst);
    }
    return ir->target->subgroup_size > ir->warp_size ? confine(ir, inst) : 0;
}

bool wf_fit_warps(wf_ir *ir) {
    if (ir->target->subgroup_size < ir->warp_size) {
        wf_ir_refuse(ir, "the kernel needs warps of %u, and subgroups have %u", ir->warp_size,
                     ir->target->subgroup_size);
    }
    return wf_expand_each(ir, fit);
}
