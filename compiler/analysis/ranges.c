/* Range analysis. It finds an upper bound for each unsigned integer, and narrows that by the
 * conditions of the branches that lead to a block. This proves that most indices into shared and
 * local arrays need no check.
 *
 * A loop's phi starts with an optimistic guess, and the walk is repeated with a wider one until
 * every guess holds. */
#include "compiler/analysis/analysis.h"
#include "compiler/ir/build.h"
#include "compiler/ir/cfg.h"

#define MAX_WALKS 6
#define MAX_DIVISOR 256 /* divides the modulus of every integer type, so wrapping keeps it */
#define DIVISOR_DEPTH 6

typedef enum guess { GUESS_START, GUESS_NOT_NEGATIVE, GUESS_NOTHING } guess;

typedef struct analysis {
    wf_ir *ir;
    wf_cfg flow;
    wf_scopes upper;  /* by value, the highest that any of its components can be */
    uint64_t *inflow; /* by phi, the highest of the inputs that the walk has passed */
    uint8_t *guesses; /* by phi */
    uint32_t *proven;
    bool guessing, failed;
} analysis;

uint32_t wf_indices_of(const wf_ir *ir, const wf_inst *inst, wf_index indices[WF_MAX_TERMS]) {
    uint32_t count = 0;
    if (inst->op == SpvOpVectorExtractDynamic || inst->op == SpvOpVectorInsertDynamic) {
        indices[count++] =
            (wf_index){inst->count - 1, wf_part_count(ir, wf_def(ir, inst->args[0])->type)};
    } else if (inst->op == WF_OP_PLACE) {
        for (uint32_t arg = WF_PLACE_TERMS; arg < inst->count; arg += WF_TERM_WORDS, count++) {
            indices[count] = (wf_index){arg, wf_place_term(inst, count).length};
        }
    } else if (inst->op == SpvOpAccessChain) {
        wf_id type = wf_type_of(ir, inst->args[0])->args[1];
        for (uint32_t arg = 1; arg < inst->count; arg++) {
            indices[count++] = (wf_index){arg, wf_part_count(ir, type)};
            type = wf_part_type(ir, type, (uint32_t)wf_constant_bits(ir, inst->args[arg]));
        }
    }
    return count;
}

/* ---- Divisors ---- */

static uint64_t divisor(const wf_ir *ir, wf_id value, uint32_t depth);

/* A loop's counter keeps what divides both its start and its step. */
static uint64_t divisor_of_phi(const wf_ir *ir, const wf_inst *phi, uint32_t depth) {
    uint64_t least = phi->count <= 4 ? MAX_DIVISOR : 1;
    for (uint32_t n = 0; least > 1 && n < phi->count; n += 2) {
        const wf_inst *input = wf_def(ir, phi->args[n]);
        bool steps = input->op == SpvOpIAdd && input->args[0] == phi->id;
        least = wf_min(least, divisor(ir, steps ? input->args[1] : input->id, depth));
    }
    return least;
}

static uint64_t divisor(const wf_ir *ir, wf_id value, uint32_t depth) {
    const wf_inst *inst = wf_def(ir, value);
    if (inst->op == SpvOpConstant) {
        return 1ULL << __builtin_ctzll(wf_constant_bits(ir, value) | MAX_DIVISOR);
    }
    if (depth-- == 0) {
        return 1;
    }
    if (inst->op == SpvOpPhi) {
        return divisor_of_phi(ir, inst, depth);
    }
    if (inst->count != 2 || inst->op < SpvOpIAdd || inst->op > SpvOpBitwiseAnd) {
        return 1;
    }
    uint64_t x = divisor(ir, inst->args[0], depth), y = divisor(ir, inst->args[1], depth);
    uint64_t by = wf_is_constant(ir, inst->args[1]) ? wf_constant_bits(ir, inst->args[1]) : 64;
    switch (inst->op) {
    case SpvOpIAdd:
    case SpvOpISub:
    case SpvOpBitwiseOr:
    case SpvOpBitwiseXor:
        return wf_min(x, y);
    case SpvOpBitwiseAnd:
        return wf_max(x, y);
    case SpvOpIMul:
        return wf_min(x * y, MAX_DIVISOR);
    case SpvOpShiftLeftLogical:
        return by < 8 ? wf_min(x << by, MAX_DIVISOR) : x;
    case SpvOpShiftRightLogical:
        return by < 8 ? wf_max(x >> by, 1) : 1;
    case SpvOpUDiv:
        return wf_is_constant(ir, inst->args[1]) && by == y ? wf_max(x / y, 1) : 1;
    default:
        return 1;
    }
}

uint32_t wf_divisor_of(const wf_ir *ir, wf_id value) {
    return (uint32_t)divisor(ir, value, DIVISOR_DEPTH);
}

/* ---- Bounds ---- */

static uint64_t upper(const analysis *a, wf_id value) {
    return a->upper.values[value];
}

static uint64_t fill_below(uint64_t bits) {
    return bits ? UINT64_MAX >> __builtin_clzll(bits) : 0;
}

static uint64_t product(uint64_t x, uint64_t y) {
    uint64_t result;
    return __builtin_mul_overflow(x, y, &result) ? UINT64_MAX : result;
}

static uint64_t bound_builtin(const wf_ir *ir, const wf_inst *inst) {
    const uint32_t *size = ir->group_size;
    uint64_t threads = (uint64_t)size[0] * size[1] * size[2];
    switch (inst->args[0]) {
    case SpvBuiltInLocalInvocationId:
        return size[inst->args[1]] - 1;
    case SpvBuiltInSubgroupSize:
        return 128;
    case SpvBuiltInSubgroupLocalInvocationId:
        return 127;
    case SpvBuiltInSubgroupId:
        return threads - 1;
    case SpvBuiltInNumSubgroups:
        return threads;
    default:
        return UINT64_MAX;
    }
}

static uint64_t bound_extended(const analysis *a, const wf_inst *inst, uint64_t positive) {
    uint64_t x = upper(a, inst->args[1]);
    uint64_t last = upper(a, inst->args[inst->count - 1]);
    switch (inst->args[0]) {
    case GLSLstd450UMin:
        return wf_min(x, last);
    case GLSLstd450SMin:
        return wf_max(x, last) <= positive ? wf_min(x, last) : wf_max(x, last);
    case GLSLstd450UMax:
    case GLSLstd450SMax:
        return wf_max(x, last);
    default:
        return UINT64_MAX;
    }
}

static uint64_t bound_binary(const analysis *a, const wf_inst *inst, uint64_t positive) {
    uint64_t x = upper(a, inst->args[0]);
    uint64_t y = upper(a, inst->args[1]);
    uint64_t least = wf_constant_bits(a->ir, inst->args[1]); /* 0 unless it is a scalar constant */
    bool shifts = y < wf_scalar_width(a->ir, inst->type);
    switch (inst->op) {
    case SpvOpIAdd:
        return x + y < x ? UINT64_MAX : x + y;
    case SpvOpIMul:
        return product(x, y);
    case SpvOpShiftLeftLogical:
        return shifts ? product(x, 1ULL << y) : UINT64_MAX;
    case SpvOpShiftRightArithmetic:
    case SpvOpShiftRightLogical:
        return x <= positive || inst->op == SpvOpShiftRightLogical ? x >> (shifts ? least : 0)
                                                                   : UINT64_MAX;
    case SpvOpSDiv:
    case SpvOpUDiv:
        return least && (wf_max(x, y) <= positive || inst->op == SpvOpUDiv) ? x / least
                                                                            : UINT64_MAX;
    case SpvOpSRem:
    case SpvOpSMod:
    case SpvOpUMod:
        return least && (wf_max(x, y) <= positive || inst->op == SpvOpUMod) ? wf_min(x, least - 1)
                                                                            : UINT64_MAX;
    case SpvOpBitwiseAnd:
        return wf_min(x, y);
    case SpvOpBitwiseOr:
    case SpvOpBitwiseXor:
        return wf_min(fill_below(x | y), x + y < x ? UINT64_MAX : x + y);
    default:
        return UINT64_MAX;
    }
}

/* The highest of the operands from `first` on that are ids. */
static uint64_t upper_of_operands(const analysis *a, const wf_inst *inst, uint32_t first) {
    uint64_t result = 0;
    for (uint32_t n = first; n < inst->count && wf_arg_is_id(inst, n); n++) {
        result = wf_max(result, upper(a, inst->args[n]));
    }
    return result;
}

static uint64_t bound_load(const analysis *a, const wf_inst *load) {
    const wf_inst *variable = wf_root_variable(a->ir, load->args[0]);
    return variable && variable->count == 2 ? upper(a, variable->args[1]) : UINT64_MAX;
}

/* Returns an upper bound for an instruction's result. One that exceeds the type's range means that
 * nothing is known. */
static uint64_t bound(const analysis *a, const wf_inst *inst, uint64_t positive) {
    switch (inst->op) {
    case SpvOpConstant:
    case SpvOpConstantNull:
        return wf_constant_bits(a->ir, inst->id);
    case SpvOpConstantComposite:
    case SpvOpCompositeConstruct:
    case SpvOpCompositeExtract:
    case SpvOpCompositeInsert:
    case SpvOpVectorShuffle:
    case SpvOpUConvert:
        return upper_of_operands(a, inst, 0);
    case SpvOpSelect:
        return upper_of_operands(a, inst, 1);
    case SpvOpSConvert:
        return upper(a, inst->args[0]) <= wf_width_mask(wf_width_of(a->ir, inst->args[0])) >> 1
                   ? upper(a, inst->args[0])
                   : UINT64_MAX;
    case SpvOpBitFieldUExtract:
        return wf_width_mask((uint32_t)wf_min(upper(a, inst->args[2]), 64));
    case SpvOpLoad:
        return bound_load(a, inst);
    case WF_OP_BUILTIN:
        return bound_builtin(a->ir, inst);
    case WF_OP_GLSL:
        return bound_extended(a, inst, positive);
    default:
        return inst->count == 2 && wf_arg_is_id(inst, 1) ? bound_binary(a, inst, positive)
                                                         : UINT64_MAX;
    }
}

static uint64_t bound_phi(const analysis *a, const wf_inst *phi, bool header, uint64_t positive) {
    guess level = a->guessing ? (guess)a->guesses[phi->id] : GUESS_NOTHING;
    if (!header || level == GUESS_START) {
        return a->inflow[phi->id];
    }
    return level == GUESS_NOT_NEGATIVE ? wf_max(a->inflow[phi->id], positive) : UINT64_MAX;
}

static void visit(analysis *a, const wf_inst *inst, bool header) {
    if (!inst->type) {
        return;
    }
    uint64_t all = UINT64_MAX;
    if (wf_def(a->ir, wf_scalar_type(a->ir, inst->type))->op == SpvOpTypeInt) {
        all = wf_width_mask(wf_scalar_width(a->ir, inst->type));
    }
    uint64_t found =
        inst->op == SpvOpPhi ? bound_phi(a, inst, header, all >> 1) : bound(a, inst, all >> 1);
    a->upper.values[inst->id] = wf_min(found, all);
    if (inst->op == SpvOpPhi) {
        a->inflow[inst->id] = upper(a, inst->id);
    }

    wf_index indices[WF_MAX_TERMS];
    uint32_t count = wf_indices_of(a->ir, inst, indices);
    a->proven[inst->id] = 0;
    for (uint32_t n = 0; n < count; n++) {
        a->proven[inst->id] |= (uint32_t)(upper(a, inst->args[indices[n].arg]) < indices[n].length)
                               << n;
    }
}

/* Records that `low < high`, or without `strict` that `low <= high`. */
static void narrow(analysis *a, wf_id low, wf_id high, bool is_signed, bool strict) {
    uint64_t positive = wf_width_mask(wf_width_of(a->ir, low)) >> 1;
    uint64_t limit = upper(a, high) - (strict && upper(a, high));
    limit -= limit % wf_divisor_of(a->ir, low);
    if (limit < upper(a, low) && !wf_is_constant(a->ir, low) &&
        (!is_signed || upper(a, low) <= positive)) {
        wf_set_in_scope(a->ir, &a->upper, low, limit);
    }
}

static void assume(analysis *a, wf_id condition, bool holds, uint32_t depth) {
    const wf_inst *inst = wf_def(a->ir, condition);
    uint32_t op = inst->op;
    if (depth && op == SpvOpLogicalNot) {
        assume(a, inst->args[0], !holds, depth - 1);
    } else if (depth && op == (holds ? SpvOpLogicalAnd : SpvOpLogicalOr)) {
        assume(a, inst->args[0], holds, depth - 1);
        assume(a, inst->args[1], holds, depth - 1);
    } else if (op == (holds ? SpvOpIEqual : SpvOpINotEqual)) {
        narrow(a, inst->args[0], inst->args[1], false, false);
    } else if (op >= SpvOpUGreaterThan && op <= SpvOpSLessThanEqual) {
        /* These come in the order >, >=, <, <=, each unsigned and then signed. */
        uint32_t relation = op - SpvOpUGreaterThan;
        bool less = (relation >= 4) == holds;
        narrow(a, inst->args[!less], inst->args[less], relation & 1, !(relation & 2) == holds);
    }
}

/* Gives the phis of `to` their inputs; over a back edge, that tests their guesses. */
static void flow_into(analysis *a, const wf_basic_block *from, const wf_basic_block *to) {
    for (const wf_inst *phi = to->label->next; phi->op == SpvOpPhi; phi = phi->next) {
        /* With very many predecessors, searching for each would take too long. */
        uint64_t input = phi->count > 64 ? UINT64_MAX : 0;
        for (uint32_t n = 0; !input && n < phi->count; n += 2) {
            input = phi->args[n + 1] == from->label->id ? upper(a, phi->args[n]) : 0;
        }
        if (to > from) {
            a->inflow[phi->id] = wf_max(a->inflow[phi->id], input);
        } else if (input > a->inflow[phi->id]) {
            a->guesses[phi->id]++;
            a->failed = true;
        }
    }
}

static void visit_block(analysis *a, const wf_basic_block *block) {
    const wf_inst *branch = block->predecessor_count == 1 ? block->predecessors[0]->end : NULL;
    if (branch && branch->op == SpvOpBranchConditional && branch->args[1] != branch->args[2]) {
        assume(a, branch->args[0], branch->args[1] == block->label->id, 4);
    }
    for (const wf_inst *inst = block->label; inst != block->end; inst = inst->next) {
        visit(a, inst, block->end->previous->op == SpvOpLoopMerge);
    }
    for (uint32_t n = 0; block->reached && n < wf_successor_count(block->end); n++) {
        flow_into(a, block, a->flow.of_label[wf_successor(block->end, n)]);
    }
}

const uint32_t *wf_prove_indices(wf_ir *ir) {
    analysis a = {.ir = ir,
                  .flow = wf_build_cfg(ir),
                  .upper.values = wf_ir_alloc(ir, ir->bound, sizeof *a.upper.values),
                  .inflow = wf_ir_alloc(ir, ir->bound, sizeof *a.inflow),
                  .guesses = wf_ir_alloc(ir, ir->bound, sizeof *a.guesses),
                  .proven = wf_ir_alloc(ir, ir->bound, sizeof *a.proven),
                  .failed = true};
    WF_EACH(inst, ir->globals) {
        visit(&a, inst, false);
    }
    for (uint32_t walk = 0; a.failed && walk <= MAX_WALKS; walk++) {
        a.guessing = walk < MAX_WALKS;
        a.failed = false;
        WF_EACH(inst, ir->body) {
            a.inflow[inst->id] = 0;
        }
        for (wf_basic_block *block = a.flow.blocks; block;
             block = wf_next_dominated(block, &a.upper)) {
            visit_block(&a, block);
        }
    }
    return a.proven;
}
