/* How many times a loop runs. */
#include "compiler/analysis/analysis.h"
#include "compiler/ir/opcodes.h"

#define MAX_NODES 32
#define MAX_DEPTH 8 /* of the expressions that are looked through */

/* A value that the loop's test depends on: a constant, a phi of the header, or an operation. */
typedef struct node {
    const wf_inst *inst;
    const struct node *operands[2]; /* of a phi, the first is its input from the back edge */
    uint64_t value, next_value;
} node;

/* Each operation comes after its operands. */
typedef struct simulation {
    const wf_ir *ir;
    const wf_inst *merge;
    node nodes[MAX_NODES];
    uint32_t count;
} simulation;

static bool is_header_phi(const wf_inst *phi, const wf_inst *merge) {
    while (phi->op == SpvOpPhi) {
        phi = phi->next;
    }
    return phi == merge;
}

/* Returns null if the value depends on anything but constants and the loop's own counters. */
static const node *add_node(simulation *s, wf_id id, uint32_t depth) {
    const wf_ir *ir = s->ir;
    const wf_inst *inst = wf_def(ir, id);
    for (const node *known = s->nodes; known < s->nodes + s->count; known++) {
        if (known->inst == inst) {
            return known;
        }
    }
    uint32_t type = wf_type_of(ir, id)->op;
    if (!depth || (type != SpvOpTypeInt && type != SpvOpTypeBool)) {
        return NULL;
    }
    node added = {inst, .value = wf_constant_bits(ir, id)};
    if (inst->op == SpvOpPhi) {
        if (inst->count != 4 || !wf_is_constant(ir, inst->args[0]) ||
            !is_header_phi(inst, s->merge)) {
            return NULL;
        }
        added.value = wf_constant_bits(ir, inst->args[0]);
    } else if (!wf_is_constant(ir, id)) {
        if (!wf_evaluate_integer(inst->op, 0, 0, 32, &added.value) ||
            !(added.operands[0] = add_node(s, inst->args[0], depth - 1)) ||
            !(added.operands[1] = add_node(s, inst->args[inst->count - 1], depth - 1))) {
            return NULL;
        }
    }
    if (s->count == MAX_NODES) {
        return NULL;
    }
    node *stored = &s->nodes[s->count++];
    *stored = added;
    if (inst->op == SpvOpPhi && !(stored->operands[0] = add_node(s, inst->args[2], MAX_DEPTH))) {
        return NULL;
    }
    return stored;
}

/* Computes the operations, and then moves the phis on to the next iteration. */
static void step(simulation *s) {
    const wf_ir *ir = s->ir;
    node *end = s->nodes + s->count;
    for (node *each = s->nodes; each < end; each++) {
        const node *a = each->operands[0], *b = each->operands[1];
        if (b) {
            wf_evaluate_integer(each->inst->op, a->value, b->value, wf_width_of(ir, a->inst->id),
                                &each->value);
            bool boolean = wf_type_of(ir, each->inst->id)->op == SpvOpTypeBool;
            each->value &= boolean ? 1 : wf_width_mask(wf_width_of(ir, each->inst->id));
        }
    }
    for (node *each = s->nodes; each < end; each++) {
        each->next_value = (each->inst->op == SpvOpPhi ? each->operands[0] : each)->value;
    }
}

uint32_t wf_trip_count(const wf_ir *ir, const wf_inst *merge) {
    const wf_inst *test = wf_terminator(ir, merge->next->args[0]);
    wf_id exit = merge->args[0];
    if (test->op != SpvOpBranchConditional || (test->args[1] == exit) == (test->args[2] == exit)) {
        return WF_UNKNOWN_TRIPS;
    }
    simulation s = {ir, merge, .count = 0};
    const node *condition = add_node(&s, test->args[0], MAX_DEPTH);
    if (!condition) {
        return WF_UNKNOWN_TRIPS;
    }
    uint32_t trips = 0;
    for (step(&s); trips <= WF_MAX_TRIPS && condition->value != (test->args[1] == exit); step(&s)) {
        for (uint32_t n = 0; n < s.count; n++) {
            s.nodes[n].value = s.nodes[n].next_value;
        }
        trips++;
    }
    return trips;
}

/* ---- Estimates ----
 *
 * A driver's compiler folds more than the simulation above does: floats, members of structs, and
 * the counters of outer loops that it has unrolled. So for each value, one walk estimates how large
 * the part of it is that a compiler could know. What is known only at run time counts as 0. */

#define HUGE_MAGNITUDE UINT32_MAX

typedef struct estimate {
    uint32_t magnitude;
    uint32_t step; /* the least by which a counter in it moves; 0 if it has no counter */
} estimate;

static uint32_t magnitude_of(const wf_ir *ir, wf_id constant) {
    if (wf_type_of(ir, constant)->op != SpvOpTypeInt) {
        return HUGE_MAGNITUDE; /* a float counter may take any number of steps */
    }
    int64_t value = wf_sign_extend(wf_constant_bits(ir, constant), wf_width_of(ir, constant));
    return (uint32_t)wf_min(value < 0 ? 0 - (uint64_t)value : (uint64_t)value, HUGE_MAGNITUDE);
}

static estimate either(estimate a, estimate b) {
    return (estimate){(uint32_t)wf_max(a.magnitude, b.magnitude),
                      (uint32_t)(a.step && b.step ? wf_min(a.step, b.step) : a.step | b.step)};
}

static uint32_t step_of(const wf_ir *ir, const wf_inst *phi) {
    const wf_inst *next = wf_def(ir, phi->args[phi->count - 2]);
    if (next->op >= SpvOpShiftRightLogical && next->op <= SpvOpShiftLeftLogical) {
        return HUGE_MAGNITUDE; /* it runs out of bits long before it counts to its limit */
    }
    bool adds = (next->op == SpvOpIAdd || next->op == SpvOpISub) && next->args[0] == phi->id &&
                wf_def(ir, next->args[1])->op == SpvOpConstant;
    return adds ? magnitude_of(ir, next->args[1]) : 1;
}

static uint64_t combine_magnitudes(uint32_t op, uint64_t a, uint64_t b) {
    switch (op) {
    case SpvOpIAdd:
        return a + b;
    case SpvOpIMul:
        return a * b;
    case SpvOpShiftLeftLogical:
        return a << wf_min(b, 32);
    case SpvOpUDiv:
    case SpvOpSDiv:
        return a / wf_max(b, 1);
    default:
        break;
    }
    bool floats = op == SpvOpFAdd || op == SpvOpFSub || op == SpvOpFMul || op == SpvOpFDiv ||
                  (op >= SpvOpFOrdEqual && op <= SpvOpFUnordGreaterThanEqual);
    return floats ? wf_min(a, b) : wf_max(a, b);
}

/* A variable stands for all that has been stored in it so far, and may be a counter. */
static void estimate_access(const wf_ir *ir, const wf_inst *inst, estimate *of) {
    const wf_inst *variable = wf_root_variable(ir, inst->args[0]);
    if (variable && inst->op == SpvOpStore) {
        of[variable->id] = either(of[variable->id], of[inst->args[1]]);
    } else if (variable) {
        of[inst->id] = (estimate){of[variable->id].magnitude, 1};
    }
}

static void estimate_value(const wf_ir *ir, const wf_inst *inst, estimate *of) {
    estimate *result = &of[inst->id];
    if (inst->op == SpvOpConstant) {
        result->magnitude = magnitude_of(ir, inst->id);
        return;
    }
    if (inst->op == SpvOpLoad || inst->op == SpvOpStore) {
        estimate_access(ir, inst, of);
        return;
    }
    bool computed = wf_kind_of(inst->op) == WF_KIND_PURE || inst->op == SpvOpConstantComposite ||
                    inst->op == SpvOpVariable;
    for (uint32_t n = inst->op == SpvOpSelect; computed && n < inst->count; n++) {
        *result = wf_arg_is_id(inst, n) ? either(*result, of[inst->args[n]]) : *result;
    }
    if (!computed || inst->count != 2 || !wf_arg_is_id(inst, 0) || !wf_arg_is_id(inst, 1)) {
        return;
    }
    uint64_t magnitude =
        combine_magnitudes(inst->op, of[inst->args[0]].magnitude, of[inst->args[1]].magnitude);
    result->magnitude = (uint32_t)wf_min(magnitude, HUGE_MAGNITUDE);
    /* A counter reaches what it is compared with, and may then bound an inner loop. */
    for (uint32_t n = 0; inst->op >= SpvOpIEqual && inst->op <= SpvOpSLessThanEqual && n < 2; n++) {
        if (wf_def(ir, inst->args[n])->op == SpvOpPhi) {
            of[inst->args[n]].magnitude = result->magnitude;
        }
    }
}

static bool leaves_loop(const wf_inst *inst, const wf_inst *merge) {
    bool leaves = inst->op == SpvOpReturn;
    for (uint32_t n = 0; n < wf_successor_count(inst); n++) {
        leaves |= wf_successor(inst, n) == merge->args[0];
    }
    return leaves;
}

const uint32_t *wf_estimate_trip_counts(wf_ir *ir) {
    estimate *of = wf_ir_alloc(ir, ir->bound, sizeof *of);
    uint32_t *trips = wf_ir_alloc(ir, ir->bound, sizeof *trips);
    wf_id *outer = wf_ir_alloc(ir, ir->bound, sizeof *outer); /* by OpLoopMerge */
    WF_EACH(inst, ir->globals) {
        estimate_value(ir, inst, of);
    }
    WF_EACH(inst, ir->locals) {
        estimate_value(ir, inst, of);
    }
    wf_id loop = 0, condition = 0; /* the latest condition guards any `break` that follows */
    WF_EACH(inst, ir->body) {
        estimate_value(ir, inst, of);
        if (inst->op == SpvOpLoopMerge) {
            for (const wf_inst *phi = inst->previous; phi->op == SpvOpPhi; phi = phi->previous) {
                of[phi->id].step = step_of(ir, phi);
            }
            outer[inst->id] = loop;
            loop = inst->id;
        } else if (loop && inst->id == wf_def(ir, loop)->args[0]) {
            loop = outer[loop];
        } else if (inst->op == SpvOpBranchConditional) {
            condition = inst->args[0];
        }
        if (loop && of[condition].step && leaves_loop(inst, wf_def(ir, loop))) {
            uint32_t count = of[condition].magnitude / of[condition].step;
            trips[loop] = (uint32_t)wf_min(wf_max(trips[loop], count), WF_MAX_TRIPS + 1);
        }
    }
    return trips;
}
