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

/* ---- Loops of other shapes ---- */

/* The constants that a loop's exit conditions are made of. */
typedef struct magnitudes {
    uint64_t largest;
    uint64_t least_step; /* that is added to a phi; UINT64_MAX if none is */
} magnitudes;

static uint64_t magnitude_of(const wf_ir *ir, wf_id constant) {
    if (wf_type_of(ir, constant)->op != SpvOpTypeInt) {
        return UINT32_MAX; /* a float counter may take any number of steps */
    }
    int64_t value = wf_sign_extend(wf_constant_bits(ir, constant), wf_width_of(ir, constant));
    return value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
}

static void find_magnitudes(const wf_ir *ir, wf_id id, uint32_t depth, magnitudes *found) {
    const wf_inst *inst = wf_def(ir, id);
    if (inst->op == SpvOpConstant) {
        found->largest = wf_max(found->largest, magnitude_of(ir, id));
    } else if (inst->op == SpvOpPhi && inst->count == 4) {
        const wf_inst *next = wf_def(ir, inst->args[2]);
        bool adds = next->op == SpvOpIAdd && next->args[0] == id &&
                    wf_def(ir, next->args[1])->op == SpvOpConstant;
        found->least_step = wf_min(found->least_step, adds ? magnitude_of(ir, next->args[1]) : 1);
    }
    bool computed = wf_kind_of(inst->op) == WF_KIND_PURE || inst->op == SpvOpConstantComposite;
    for (uint32_t n = 0; computed && depth && n < wf_min(inst->count, 4); n++) {
        if (wf_arg_is_id(inst, n) && inst->args[n]) {
            find_magnitudes(ir, inst->args[n], depth - 1, found);
        }
    }
}

uint32_t wf_estimate_trip_count(const wf_ir *ir, const wf_inst *merge) {
    enum { DEPTH = 5 };
    magnitudes found = {0, UINT64_MAX};
    wf_id exit = merge->args[0],
          condition = 0; /* the latest, which guards a `break` that follows */
    for (const wf_inst *inst = merge->next; inst->id != exit; inst = inst->next) {
        if (inst->op == SpvOpLoopMerge) {
            inst = wf_def(ir, inst->args[0]); /* only its own merge block can leave this loop */
        }
        condition = inst->op == SpvOpBranchConditional ? inst->args[0] : condition;
        bool leaves = inst->op == SpvOpReturn;
        for (uint32_t n = 0; n < wf_successor_count(inst); n++) {
            leaves |= wf_successor(inst, n) == exit;
        }
        if (leaves && condition) {
            find_magnitudes(ir, condition, DEPTH, &found);
        }
    }
    return (uint32_t)wf_min(found.largest / wf_max(found.least_step, 1), WF_MAX_TRIPS + 1);
}
