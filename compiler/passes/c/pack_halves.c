/* Vectorises arithmetic on f16. Where two halves come from the same operation and are then put into
 * one vector, this computes both with one operation on pairs. GPUs have instructions for that.
 * Vulkan drivers find such pairs, and C compilers do not. */
#include "compiler/passes/passes.h"

#define MAX_DEPTH 64

typedef struct pairing {
    wf_ir *ir;
    uint32_t *uses; /* by id, for those that were there at the start */
} pairing;

static bool has_paired_form(const wf_inst *inst) {
    return inst->op == SpvOpFAdd || inst->op == SpvOpFSub || inst->op == SpvOpFMul ||
           (inst->op == WF_OP_GLSL && inst->args[0] == GLSLstd450Fma);
}

/* Whether one instruction can take the place of both. */
static bool are_alike(const pairing *p, wf_id low, wf_id high) {
    const wf_inst *a = wf_def(p->ir, low), *b = wf_def(p->ir, high);
    return has_paired_form(a) && has_paired_form(b) && a->op == b->op && a->flags == b->flags &&
           p->uses[low] == 1 && p->uses[high] == 1;
}

static wf_id pair_of(const pairing *p, wf_id low, wf_id high, uint32_t depth) {
    wf_ir *ir = p->ir;
    const wf_inst *a = wf_def(ir, low), *b = wf_def(ir, high);
    wf_id type = wf_vector_type(ir, a->type, 2);
    if (depth == 0 || !are_alike(p, low, high)) {
        return wf_build(ir, SpvOpCompositeConstruct, type, low, high);
    }
    wf_inst *pair = wf_create(ir, a->op, type, a->count, a->args);
    pair->flags = a->flags;
    for (uint32_t n = a->op == WF_OP_GLSL; n < a->count; n++) {
        pair->args[n] = pair_of(p, a->args[n], b->args[n], depth - 1);
    }
    return wf_insert(ir, pair);
}

/* Replaces neighbouring operands of a vector of halves by pairs, where that saves work. */
static bool pair_operands(const pairing *p, wf_inst *vector) {
    wf_ir *ir = p->ir;
    if (wf_def(ir, vector->type)->op != SpvOpTypeVector ||
        !wf_is_half(ir, wf_scalar_type(ir, vector->type)) ||
        vector->count != wf_part_count(ir, vector->type)) {
        return false;
    }
    uint32_t count = 0, scalars = vector->count;
    wf_set_cursor(ir, vector);
    for (uint32_t n = 0; n < scalars; n++) {
        const uint32_t *next = &vector->args[n];
        bool paired = n % 2 == 0 && n + 1 < scalars && are_alike(p, next[0], next[1]);
        vector->args[count++] = paired ? pair_of(p, next[0], next[1], MAX_DEPTH) : next[0];
        n += paired;
    }
    vector->count = count;
    return count < scalars;
}

bool wf_pack_halves(wf_ir *ir) {
    pairing p = {ir, wf_count_uses(ir)};
    bool changed = false;
    WF_EACH(inst, ir->body) {
        changed |= inst->op == SpvOpCompositeConstruct && pair_operands(&p, inst);
    }
    return changed;
}
