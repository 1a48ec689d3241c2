/* Divergence analysis. It sets WF_DIVERGENT on each value and branch that may differ between the
 * lanes that run it, and on the label of each block that only some lanes of a subgroup may run.
 * Marks spread until nothing changes. A kernel with no subgroup operations gets none.
 *
 * The same analysis, with the whole group for a subgroup, finds barriers that some may miss. */
#include "compiler/passes/passes.h"

typedef struct analysis {
    wf_ir *ir;
    uint32_t lanes; /* in a subgroup */
    uint32_t *block_of;
    /* By block: the latest divergent branch from which it can be reached before lanes
     * reconverge. */
    wf_id *reached_from;
    /* By block: the merge block of an enclosing loop that lanes leave in different iterations, or
     * 0. */
    uint32_t *left_at;
    bool *joins; /* by block: lanes may arrive by different edges */
    bool changed;

    bool whole_group;
    bool *may_return; /* by block: no barrier need lie between its end and a return */
    bool misses_barrier;
} analysis;

/* ---- Branches ---- */

/* Marks a whole loop as divergent, because some lanes repeat it without the others. Returns the
 * number of its merge block. */
static uint32_t spread_through_loop(analysis *a, wf_id header, wf_id branch) {
    wf_id merge = wf_terminator(a->ir, header)->previous->args[0];
    uint32_t end = a->block_of[merge];
    for (wf_inst *inst = wf_def(a->ir, header); inst->id != merge; inst = inst->next) {
        uint32_t block = a->block_of[inst->id];
        inst->flags |= inst->op == SpvOpLabel ? WF_DIVERGENT : 0;
        a->left_at[block] = a->left_at[block] ? (uint32_t)wf_min(a->left_at[block], end) : end;
        a->reached_from[block] = branch;
    }
    return end;
}

/* Marks the blocks from a divergent branch up to the first one at which all its lanes have
 * reconverged. */
static void spread(analysis *a, wf_inst *branch) {
    uint32_t end = a->block_of[branch->id] + 1, outermost_loop = UINT32_MAX;
    if (branch->previous->op == SpvOpSelectionMerge) {
        end = a->block_of[branch->previous->args[0]];
    }
    uint32_t first = a->block_of[branch->id];
    a->reached_from[first] = branch->id;
    for (wf_inst *inst = branch; inst && a->block_of[inst->id] < end; inst = inst->next) {
        uint32_t block = a->block_of[inst->id];
        if (a->reached_from[block] != branch->id) {
            continue;
        }
        inst->flags |= inst->op == SpvOpLabel ? WF_DIVERGENT : 0;
        a->misses_barrier |=
            (a->may_return[first] || a->ir->emulates_subgroups) && wf_is_group_barrier(a->ir, inst);
        if (inst->op == SpvOpReturn) {
            end = UINT32_MAX;
        }
        for (uint32_t n = 0; wf_is_terminator(inst) && n < wf_successor_count(inst); n++) {
            wf_id label = wf_successor(inst, n);
            uint32_t next = a->block_of[label];
            if (next > block) {
                a->joins[next] |= a->reached_from[next] == branch->id;
                a->reached_from[next] = branch->id;
                end = (uint32_t)wf_max(end, next);
            } else if (next <= first && next < outermost_loop) {
                outermost_loop = next;
                end = (uint32_t)wf_max(end, spread_through_loop(a, label, branch->id));
                inst = wf_def(a->ir, label); /* its other exits count too */
                break;
            }
        }
    }
}

/* ---- Values ---- */

static bool is_multiple_of_lanes(const analysis *a, wf_id value) {
    return wf_is_constant(a->ir, value) && wf_def(a->ir, value)->op == SpvOpConstant &&
           wf_constant_bits(a->ir, value) % a->lanes == 0;
}

static bool differs_at(const analysis *a, wf_id value, const wf_inst *user) {
    uint32_t left_at = a->left_at[a->block_of[value]];
    return (wf_def(a->ir, value)->flags & WF_DIVERGENT) ||
           (left_at && a->block_of[user->id] >= left_at);
}

/* Whether a value is the lane's number plus a multiple of the subgroup size that all share. */
static bool is_lane_plus_uniform(const analysis *a, wf_id value, const wf_inst *user) {
    const wf_inst *inst = wf_def(a->ir, value);
    if (inst->op == WF_OP_BUILTIN) {
        return inst->args[0] == SpvBuiltInLocalInvocationId && inst->args[1] == 0 &&
               a->ir->group_size[0] % a->lanes == 0;
    }
    for (uint32_t side = 0; side < 2 && inst->op == SpvOpIAdd; side++) {
        const wf_inst *term = wf_def(a->ir, inst->args[side]);
        if (term->op == SpvOpIMul && !differs_at(a, term->id, user) &&
            (is_multiple_of_lanes(a, term->args[0]) || is_multiple_of_lanes(a, term->args[1]))) {
            return is_lane_plus_uniform(a, inst->args[1 - side], user);
        }
    }
    return false;
}

/* Whether an operation with a constant gives the same for all values from one multiple of the
 * subgroup size up to the next. */
static bool drops_lane(const analysis *a, const wf_inst *inst, uint64_t constant) {
    switch (inst->op) {
    case SpvOpSDiv: /* which rounds a negative value the other way */
        return wf_def(a->ir, inst->args[0])->op == WF_OP_BUILTIN && constant % a->lanes == 0;
    case SpvOpUDiv:
    case SpvOpBitwiseAnd:
    case SpvOpULessThan:
    case SpvOpSLessThan:
    case SpvOpUGreaterThanEqual:
    case SpvOpSGreaterThanEqual:
        return constant % a->lanes == 0;
    case SpvOpUGreaterThan:
    case SpvOpSGreaterThan:
    case SpvOpULessThanEqual:
    case SpvOpSLessThanEqual:
        return (constant + 1) % a->lanes == 0;
    case SpvOpShiftRightLogical:
    case SpvOpShiftRightArithmetic:
        return 1U << constant % 32 >= a->lanes;
    default:
        return false;
    }
}

/* Whether a value is uniform although its operand is not, as gl_LocalInvocationID.x / 32 and
 * gl_LocalInvocationID.x < 32 are in subgroups of 32. */
static bool is_same_for_subgroup(const analysis *a, const wf_inst *inst) {
    return !a->whole_group && inst->count == 2 && wf_arg_is_id(inst, 1) && inst->args[1] &&
           wf_def(a->ir, inst->args[1])->op == SpvOpConstant &&
           drops_lane(a, inst, wf_constant_bits(a->ir, inst->args[1])) &&
           is_lane_plus_uniform(a, inst->args[0], inst);
}

static bool builtin_differs(const analysis *a, const wf_inst *inst) {
    const uint32_t *size = a->ir->group_size, axis = inst->args[1];
    if (inst->args[0] != SpvBuiltInLocalInvocationId) {
        return inst->args[0] == SpvBuiltInSubgroupLocalInvocationId ||
               (a->whole_group && inst->args[0] == SpvBuiltInSubgroupId);
    }
    return size[axis] > 1 && (a->whole_group || axis == 0 || size[0] % a->lanes != 0);
}

/* The invocation's own variable that a load or store is of, or null. */
static wf_inst *own_variable(const analysis *a, const wf_inst *access) {
    wf_inst *root = wf_pointer_root(a->ir, access->args[0]);
    bool own = wf_def(a->ir, root->type)->args[0] == SpvStorageClassFunction && root->count < 2;
    return own ? root : NULL;
}

/* For a whole group, a variable differs only once mark_variable() says so. */
static bool load_may_differ(const analysis *a, const wf_inst *load) {
    return (!a->whole_group && own_variable(a, load)) || load->flags & (WF_VOLATILE | WF_COHERENT);
}

static void mark_variable(analysis *a, const wf_inst *store, const wf_inst *label) {
    wf_inst *variable = own_variable(a, store);
    if (variable && (store->flags | label->flags) & ~variable->flags & WF_DIVERGENT) {
        variable->flags |= WF_DIVERGENT;
        a->changed = true;
    }
}

/* A vote, broadcast, minimum or maximum of a value that all share is the same in every subgroup. */
static bool differs_between_subgroups(const analysis *a, const wf_inst *inst) {
    uint32_t op = inst->op;
    if (op >= SpvOpGroupNonUniformAll && op <= SpvOpGroupNonUniformBroadcastFirst) {
        return differs_at(a, inst->args[1], inst);
    }
    bool selects = op >= SpvOpGroupNonUniformSMin && op <= SpvOpGroupNonUniformBitwiseOr;
    return !selects || inst->args[1] != SpvGroupOperationReduce ||
           differs_at(a, inst->args[2], inst);
}

static bool differs(const analysis *a, const wf_inst *inst) {
    uint32_t op = inst->op;
    if (op == WF_OP_BUILTIN) {
        return builtin_differs(a, inst);
    }
    if (a->whole_group && wf_needs_lane_mask(a->ir, inst)) {
        return differs_between_subgroups(a, inst);
    }
    if (op >= SpvOpGroupNonUniformIAdd && op <= SpvOpGroupNonUniformLogicalXor) {
        return inst->args[1] != SpvGroupOperationReduce;
    }
    if (op >= SpvOpGroupNonUniformAll && op <= SpvOpGroupNonUniformBallot) {
        return op == SpvOpGroupNonUniformBroadcast && differs_at(a, inst->args[2], inst);
    }
    if (op == SpvOpGroupNonUniformShuffle) {
        return differs_at(a, inst->args[2], inst);
    }
    if (wf_needs_lane_mask(a->ir, inst) || wf_is_atomic(inst) || op == WF_OP_INTRINSIC ||
        op == WF_OP_COOPERATIVE_LOAD || op == WF_OP_COOPERATIVE_MUL_ADD ||
        op == SpvOpGroupNonUniformInverseBallot ||
        (op == SpvOpGroupNonUniformBallotBitCount && inst->args[1] != SpvGroupOperationReduce) ||
        (op == SpvOpLoad && load_may_differ(a, inst)) ||
        (op == SpvOpPhi && a->joins[a->block_of[inst->id]])) {
        return true;
    }
    for (uint32_t n = 0; n < inst->count && !is_same_for_subgroup(a, inst); n++) {
        wf_id arg = wf_arg_is_id(inst, n) ? inst->args[n] : 0;
        if (arg && wf_def(a->ir, arg)->op != SpvOpLabel && differs_at(a, arg, inst)) {
            return true;
        }
    }
    return false;
}

/* ---- The whole kernel ---- */

static void find_ways_to_return(const analysis *a) {
    bool *from_start = wf_ir_alloc(a->ir, a->ir->bound, sizeof *from_start); /* by label */
    for (bool changed = true; changed;) {
        changed = false;
        bool returns = false;
        for (const wf_inst *inst = a->ir->body.last; inst; inst = inst->previous) {
            if (wf_is_terminator(inst)) {
                returns = inst->op == SpvOpReturn;
                for (uint32_t n = 0; n < wf_successor_count(inst); n++) {
                    returns |= from_start[wf_successor(inst, n)];
                }
                a->may_return[a->block_of[inst->id]] = returns;
            }
            returns &= !wf_is_group_barrier(a->ir, inst);
            if (inst->op == SpvOpLabel) {
                changed |= returns != from_start[inst->id];
                from_start[inst->id] = returns;
            }
        }
    }
}

/* Returns whether it marked anything. */
static bool mark_divergence(analysis *a) {
    wf_ir *ir = a->ir;
    a->block_of = wf_number_blocks(ir);
    uint32_t blocks = a->block_of[ir->body.last->id] + 1;
    a->reached_from = wf_ir_alloc(ir, blocks, sizeof *a->reached_from);
    a->left_at = wf_ir_alloc(ir, blocks, sizeof *a->left_at);
    a->joins = wf_ir_alloc(ir, blocks, sizeof *a->joins);
    a->may_return = wf_ir_alloc(ir, blocks, sizeof *a->may_return);
    if (a->whole_group) {
        find_ways_to_return(a);
    }
    uint32_t walks = 0;
    do {
        a->changed = false;
        const wf_inst *label = ir->body.first;
        WF_EACH(inst, ir->body) {
            label = inst->op == SpvOpLabel ? inst : label;
            if (!(inst->flags & WF_DIVERGENT) && differs(a, inst)) {
                inst->flags |= WF_DIVERGENT;
                a->changed = true;
                if (wf_is_terminator(inst)) {
                    spread(a, inst);
                }
            }
            if (a->whole_group && inst->op == SpvOpStore) {
                mark_variable(a, inst, label);
            }
        }
        walks++;
    } while (a->changed);
    return walks > 1;
}

static bool has_any(const wf_ir *ir, bool (*fits)(const wf_ir *, const wf_inst *)) {
    WF_EACH(inst, ir->body) {
        if (fits(ir, inst)) {
            return true;
        }
    }
    return false;
}

bool wf_find_divergence(wf_ir *ir) {
    analysis a = {.ir = ir, .lanes = ir->target->subgroup_size};
    return a.lanes > 1 && has_any(ir, wf_needs_lane_mask) && mark_divergence(&a);
}

bool wf_may_miss_barrier(wf_ir *analysed) {
    analysis a = {.ir = analysed, .lanes = wf_invocation_count(analysed), .whole_group = true};
    return a.lanes > 1 && has_any(analysed, wf_is_group_barrier) && mark_divergence(&a) &&
           a.misses_barrier;
}
