/* Unrolls loops for drivers that cannot be given a hint, or that ignore it. It takes each loop with
 * a constant trip count and no `break` or `continue` that is marked [[unroll]], and for ESSL also
 * the short ones that have no mark. */
#include "compiler/passes/passes.h"

enum {
    MAX_TRIPS = 256,
    MAX_PHIS = 64,
    MAX_ADDED = 200 * 1000, /* instructions, in all */
    SHORT_SIZE = 1024,      /* instructions of a loop once it is unrolled */
    /* Short loops within short loops multiply, so all those with no mark share a smaller budget. */
    MAX_UNASKED = 32 * 1024,
    MAX_UNASKED_ON_CPU = 2048,
};

enum { ENTRY = 0, BACK_EDGE = 2 }; /* operands of a header's phi */

/* A loop that is left only by the branch of the block after its header. */
typedef struct loop {
    wf_ir *ir;
    wf_inst *header, *merge, *test; /* its label, its OpLoopMerge, and that branch */
    wf_inst *end;                   /* the label of the merge block */
    uint32_t stay;                  /* the operand of `test` that goes on with the loop */
    wf_id latch;                    /* the block of the back edge */
    uint32_t size;
    uint32_t phi_count;
    wf_inst *phis[MAX_PHIS];
} loop;

/* ---- Shape ---- */

static uint32_t edges_to(const loop *l, wf_id label) {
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
static wf_id find_latch(const loop *l) {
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

static bool has_plain_shape(wf_ir *ir, wf_inst *merge, loop *l) {
    *l = (loop){
        .ir = ir, .header = merge->previous, .merge = merge, .end = wf_def(ir, merge->args[0])};
    for (; l->header->op == SpvOpPhi; l->header = l->header->previous) {
        if (l->phi_count == MAX_PHIS || l->header->count != 4) {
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
static void peel(const loop *l, const copies *made) {
    wf_ir *ir = l->ir;
    wf_inst *entry = l->header->previous;
    for (uint32_t n = 0; n < l->phi_count; n++) {
        made->of[l->phis[n]->id] = l->phis[n]->args[ENTRY];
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
        phi->args[ENTRY] = copy_of(made, phi->args[BACK_EDGE]);
    }
}

/* Removes a loop whose iterations have all been peeled, and keeps only its last test. */
static void dissolve(const loop *l) {
    wf_ir *ir = l->ir;
    for (uint32_t n = 0; n < l->phi_count; n++) {
        wf_replace(ir, l->phis[n], l->phis[n]->args[ENTRY]);
    }
    wf_unlink(&ir->body, l->merge);
    wf_become_branch(l->test, l->end->id);
    while (l->test->next != l->end) {
        wf_unlink(&ir->body, l->test->next);
    }
}

/* In instructions. */
typedef struct budgets {
    uint64_t all, unasked;
} budgets;

/* Loops within those that it unrolls are left for the next call, when their bounds have folded. */
static bool unroll_outermost(wf_ir *ir, bool short_ones, budgets *left) {
    copies made = {wf_ir_alloc(ir, ir->bound, sizeof *made.of), ir->bound};
    bool changed = false;
    WF_EACH(inst, ir->body) {
        loop l;
        bool asks = inst->op == SpvOpLoopMerge && inst->args[2] & SpvLoopControlUnrollMask;
        bool may = inst->op == SpvOpLoopMerge && !(inst->args[2] & SpvLoopControlDontUnrollMask);
        if (!(asks || (may && short_ones)) || !has_plain_shape(ir, inst, &l)) {
            continue;
        }
        for (wf_inst *each = l.header; each != l.end; each = each->next) {
            wf_update_operands(ir, each);
        }
        uint32_t trips = wf_trip_count(ir, inst);
        uint64_t size = (uint64_t)trips * l.size;
        if (trips <= MAX_TRIPS && size <= left->all &&
            (asks || size <= wf_min(SHORT_SIZE, left->unasked))) {
            left->all -= size;
            left->unasked -= asks ? 0 : size;
            for (uint32_t n = 0; n < trips; n++) {
                peel(&l, &made);
            }
            for (const wf_inst *each = l.header; each != l.end; each = each->next) {
                made.of[each->id] = 0;
            }
            dissolve(&l);
            inst = l.test;
            changed = true;
        }
    }
    return changed;
}

bool wf_unroll_loops(wf_ir *ir) {
    bool short_ones = ir->target->cross_compiler == WF_CROSS_COMPILER_SPIRV_CROSS, changed = false;
    budgets left = {MAX_ADDED, ir->target->cpu ? MAX_UNASKED_ON_CPU : MAX_UNASKED};
    while (unroll_outermost(ir, short_ones, &left)) {
        wf_update_all_operands(ir);
        wf_simplify(ir);
        wf_remove_dead_code(ir);
        changed = true;
    }
    return changed;
}
