#include "compiler/passes/loops/plain_loop.h"

/* ---- Shape ---- */

static uint32_t edges_to(const wf_plain_loop *l, wf_id label) {
    uint32_t count = 0;
    for (const wf_inst *inst = l->header; inst != l->end; inst = inst->next) {
        for (uint32_t n = 0; wf_is_terminator(inst) && n < wf_successor_count(inst); n++) {
            count += wf_successor(inst, n) == label;
        }
    }
    return count;
}

/* Follows the body past what is nested in it. Returns 0 unless that leads straight to the back
 * edge, with no `continue` on the way. */
static wf_id find_latch(const wf_plain_loop *l) {
    bool continued = false;
    for (wf_id label = l->test->args[l->stay]; label != l->end->id;) {
        const wf_inst *last = wf_terminator(l->ir, label);
        bool nests =
            last->previous->op == SpvOpSelectionMerge || last->previous->op == SpvOpLoopMerge;
        continued |= label == l->merge->args[1];
        if (!nests && last->op != SpvOpBranch) {
            return 0;
        }
        if (!nests && last->args[0] == l->header->id) {
            return continued && edges_to(l, l->merge->args[1]) == 1 ? label : 0;
        }
        label = nests ? last->previous->args[0] : last->args[0];
    }
    return 0;
}

bool wf_is_plain_loop(wf_ir *ir, wf_inst *merge, wf_plain_loop *l) {
    *l = (wf_plain_loop){
        .ir = ir, .header = merge->previous, .merge = merge, .end = wf_def(ir, merge->args[0])};
    for (; l->header->op == SpvOpPhi; l->header = l->header->previous) {
        if (l->phi_count == WF_MAX_LOOP_PHIS || l->header->count != 4) {
            return false;
        }
        l->phis[l->phi_count++] = l->header;
    }
    l->test = wf_terminator(ir, merge->next->next->id);
    if (l->test->op != SpvOpBranchConditional || l->test->previous->op == SpvOpSelectionMerge ||
        edges_to(l, l->end->id) != 1) {
        return false;
    }
    for (const wf_inst *inst = l->header; inst != l->end; inst = inst->next) {
        l->size++;
    }
    l->stay = l->test->args[1] == l->end->id ? 2 : 1;
    l->latch = l->test->args[3 - l->stay] == l->end->id ? find_latch(l) : 0;
    const wf_inst *entry = l->header->previous;
    return l->latch && wf_terminator(ir, l->latch)->next == l->end && entry->op == SpvOpBranch &&
           entry->args[0] == l->header->id;
}

/* ---- Copying ---- */

/* By id: what stands for an instruction of the loop in the latest copy. */
typedef struct copies {
    wf_id *of;
    uint32_t bound;
} copies;

static wf_id copy_of(const copies *made, wf_id id) {
    return id < made->bound && made->of[id] ? made->of[id] : id;
}

/* Peels one iteration: puts a copy of the body between the loop and the branch that leads to it. */
static void peel(const wf_plain_loop *l, const copies *made) {
    wf_ir *ir = l->ir;
    wf_inst *entry = l->header->previous;
    for (uint32_t n = 0; n < l->phi_count; n++) {
        made->of[l->phis[n]->id] = l->phis[n]->args[WF_PHI_ENTRY];
    }
    for (const wf_inst *inst = l->merge->next->next; inst != l->end; inst = inst->next) {
        wf_inst *copy = wf_clone(ir, inst);
        wf_link(&ir->body, l->header, copy);
        made->of[inst->id] = copy->id;
    }
    wf_become_branch(wf_def(ir, made->of[l->test->id]), l->test->args[l->stay]);
    for (wf_inst *copy = entry->next; copy != l->header; copy = copy->next) {
        for (uint32_t n = 0; n < copy->count; n++) {
            copy->args[n] = wf_arg_is_id(copy, n) ? copy_of(made, copy->args[n]) : copy->args[n];
        }
    }
    entry->args[0] = entry->next->id;
    for (uint32_t n = 0; n < l->phi_count; n++) {
        wf_inst *phi = l->phis[n];
        phi->args[WF_PHI_ENTRY] = copy_of(made, phi->args[WF_PHI_BACK_EDGE]);
    }
}

void wf_peel_loop(const wf_plain_loop *l, uint32_t count, wf_id *scratch, uint32_t bound) {
    for (uint32_t n = 0; n < count; n++) {
        peel(l, &(copies){scratch, bound});
    }
    for (const wf_inst *each = l->header; each != l->end; each = each->next) {
        scratch[each->id] = 0;
    }
}
