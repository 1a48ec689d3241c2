/* Unrolls the loops for drivers that cannot be given the hint. */
#include "compiler/ir/opcodes.h"
#include "compiler/passes/passes.h"

enum {
    MAX_ROUNDS = 256,
    MAX_PHIS = 64,
    MAX_DEPTH = 6,          /* of the expressions that count rounds */
    MAX_ADDED = 200 * 1000, /* instructions, in all */
    SHORT_SIZE = 1024,      /* instructions of a loop once it is unrolled */
};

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

static wf_inst *terminator_of(wf_inst *inst) {
    while (!wf_is_terminator(inst)) {
        inst = inst->next;
    }
    return inst;
}

/* Where a phi of the header has its input from the back edge, or from before the loop. */
static uint32_t input(const loop *l, const wf_inst *phi, bool back) {
    return (phi->args[1] == l->latch) == back ? 0 : 2;
}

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
        const wf_inst *last = terminator_of(wf_def(l->ir, label));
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
    l->test = terminator_of(merge->next->next);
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
    return l->latch && terminator_of(wf_def(ir, l->latch))->next == l->end &&
           entry->op == SpvOpBranch && entry->args[0] == l->header->id;
}

/* ---- Counting ---- */

/* The constant that `id` is while the phis are `values`; else 0. */
static wf_id evaluate(const loop *l, const wf_id *values, wf_id id, int depth) {
    const wf_inst *inst = wf_def(l->ir, id);
    if (wf_is_constant(l->ir, id)) {
        return id;
    }
    for (uint32_t n = 0; n < l->phi_count; n++) {
        if (l->phis[n] == inst) {
            return values[n];
        }
    }
    if (!depth || inst->op == SpvOpPhi || wf_kind_of(inst->op) != WF_KIND_PURE ||
        inst->count != 2 || !wf_arg_is_id(inst, 0) || !wf_arg_is_id(inst, 1)) {
        return 0;
    }
    wf_id args[] = {evaluate(l, values, inst->args[0], depth - 1),
                    evaluate(l, values, inst->args[1], depth - 1)};
    wf_inst known = {.op = inst->op, .type = inst->type, .count = 2, .args = args};
    wf_id value = args[0] && args[1] ? wf_fold(l->ir, &known) : 0;
    return value && wf_is_constant(l->ir, value) ? value : 0;
}

/* Returns more than MAX_ROUNDS if they cannot be counted. */
static uint32_t count_rounds(const loop *l) {
    wf_id values[2][MAX_PHIS] = {0};
    for (uint32_t round = 0; round <= MAX_ROUNDS; round++) {
        wf_id *now = values[round % 2];
        for (uint32_t n = 0; n < l->phi_count; n++) {
            wf_id given = l->phis[n]->args[input(l, l->phis[n], round > 0)];
            now[n] = evaluate(l, values[(round + 1) % 2], given, MAX_DEPTH);
        }
        wf_id condition = evaluate(l, now, l->test->args[0], MAX_DEPTH);
        if (!condition) {
            break;
        }
        if ((wf_constant_bits(l->ir, condition) ? 1U : 2U) != l->stay) {
            return round;
        }
    }
    return MAX_ROUNDS + 1;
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

/* Puts a copy of the first round between the loop and the branch that leads to it. */
static void peel(const loop *l, const copies *made) {
    wf_ir *ir = l->ir;
    wf_inst *entry = l->header->previous;
    for (uint32_t n = 0; n < l->phi_count; n++) {
        made->of[l->phis[n]->id] = l->phis[n]->args[input(l, l->phis[n], false)];
    }
    for (const wf_inst *inst = l->merge->next->next; inst != l->end; inst = inst->next) {
        wf_inst *copy = wf_create(ir, inst->op, inst->type, inst->count, inst->args);
        copy->flags = inst->flags;
        copy->line = inst->line;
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
        phi->args[input(l, phi, false)] = copy_of(made, phi->args[input(l, phi, true)]);
    }
}

/* Leaves only the test that ends the loop. */
static void dissolve(const loop *l) {
    wf_ir *ir = l->ir;
    for (uint32_t n = 0; n < l->phi_count; n++) {
        wf_replace(ir, l->phis[n], l->phis[n]->args[input(l, l->phis[n], false)]);
    }
    wf_unlink(&ir->body, l->merge);
    wf_become_branch(l->test, l->end->id);
    while (l->test->next != l->end) {
        wf_unlink(&ir->body, l->test->next);
    }
}

/* Loops within those that it unrolls are left for the next call, when their bounds have folded. */
static bool unroll_outermost(wf_ir *ir, bool short_ones, uint64_t *added) {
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
            wf_refresh(ir, each);
        }
        uint32_t rounds = count_rounds(&l);
        uint64_t size = (uint64_t)rounds * l.size;
        if (rounds <= MAX_ROUNDS && *added + size <= MAX_ADDED && (asks || size <= SHORT_SIZE)) {
            *added += size;
            for (uint32_t round = 0; round < rounds; round++) {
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
    uint64_t added = 0;
    while (unroll_outermost(ir, short_ones, &added)) {
        wf_refresh_all(ir);
        wf_simplify(ir);
        wf_remove_dead_code(ir);
        changed = true;
    }
    return changed;
}
