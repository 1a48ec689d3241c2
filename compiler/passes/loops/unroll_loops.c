/* Unrolls loops for drivers that cannot be given a hint, or that ignore it. It takes each loop with
 * a constant trip count and no `break` or `continue` that is marked [[unroll]], and for ESSL also
 * the short ones that have no mark. */
#include "compiler/passes/loops/plain_loop.h"

enum {
    MAX_TRIPS = 256,
    MAX_ADDED = 200 * 1000, /* instructions, in all */
    SHORT_SIZE = 1024,      /* instructions of a loop once it is unrolled */
    /* Short loops within short loops multiply, so all those with no mark share a smaller budget. */
    MAX_UNASKED = 32 * 1024,
    MAX_UNASKED_ON_CPU = 2048,
};

/* Removes a loop whose iterations have all been peeled, and keeps only its last test. */
static void dissolve(const wf_plain_loop *l) {
    wf_ir *ir = l->ir;
    for (uint32_t n = 0; n < l->phi_count; n++) {
        wf_replace(ir, l->phis[n], l->phis[n]->args[WF_PHI_ENTRY]);
    }
    wf_unlink(&ir->body, l->merge);
    wf_become_branch(l->test, l->end->id);
    while (l->test->next != l->end) {
        wf_unlink(&ir->body, l->test->next);
    }
}

/* Whether a loop divides by a variable, and indexes a local array. AMD's compiler unrolls such a
 * loop too late to keep the array in registers. */
static bool divides_into_array(const wf_plain_loop *l) {
    const wf_ir *ir = l->ir;
    bool divides = false, indexes = false;
    for (const wf_inst *each = l->header; each != l->end; each = each->next) {
        divides |=
            (each->op == SpvOpUDiv || each->op == SpvOpUMod) && !wf_is_constant(ir, each->args[1]);
        indexes |= each->op == SpvOpAccessChain && each->count > 1 &&
                   wf_def(ir, each->type)->args[0] == SpvStorageClassFunction &&
                   !wf_is_constant(ir, each->args[1]);
    }
    return divides && indexes;
}

/* In instructions. */
typedef struct budgets {
    uint64_t all, unasked;
} budgets;

/* Loops within those that it unrolls are left for the next call, when their bounds have folded. */
static bool unroll_outermost(wf_ir *ir, bool short_ones, budgets *left) {
    const uint32_t bound = ir->bound;
    wf_id *scratch = wf_ir_alloc(ir, bound, sizeof *scratch);
    bool changed = false;
    WF_EACH(inst, ir->body) {
        wf_plain_loop l;
        bool asks = inst->op == SpvOpLoopMerge && inst->args[2] & SpvLoopControlUnrollMask;
        bool may = inst->op == SpvOpLoopMerge && !(inst->args[2] & SpvLoopControlDontUnrollMask);
        if (!(asks || (may && short_ones)) || !wf_is_plain_loop(ir, inst, &l)) {
            continue;
        }
        for (wf_inst *each = l.header; each != l.end; each = each->next) {
            wf_update_operands(ir, each);
        }
        if (ir->target->gfx && ir->target->language != WEFT_LANGUAGE_SPIRV &&
            !divides_into_array(&l)) {
            continue;
        }
        uint32_t trips = wf_trip_count(ir, inst);
        uint64_t size = (uint64_t)trips * l.size;
        if (trips <= MAX_TRIPS && size <= left->all &&
            (asks || size <= wf_min(SHORT_SIZE, left->unasked))) {
            left->all -= size;
            left->unasked -= asks ? 0 : size;
            wf_peel_loop(&l, trips, scratch, bound);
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
