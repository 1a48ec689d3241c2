/* Folds constants, removes the branches that they rule out and merges blocks, keeping control flow
 * structured. One walk does all that. It is repeated only if a loop's phis may now fold too. */
#include "compiler/passes/passes.h"

#define MAX_WALKS 4

/* What the walk knows of a label. */
typedef struct state {
    uint32_t entries; /* edges that can be taken to it */
    bool conditional; /* one of those is not an OpBranch */
    bool seen, live;
    bool merges, continues; /* a construct that is kept names it */
    wf_id only_target;      /* of its terminator, if a constant decides that */
    wf_id header;           /* of a continue target */
    wf_inst *decided;       /* of a merge block: its header's branch, if a constant decides that */
} state;

typedef struct walk {
    wf_ir *ir;
    state *labels;
    uint32_t bound;    /* of `labels`; later ones are of blocks that the walk adds */
    bool flow_changed; /* a phi or a branch did */
    bool changed;      /* anything else did */
    bool has_phis;
} walk;

static void drop_dead_inputs(walk *w, wf_inst *phi, wf_id label) {
    uint32_t kept = 0;
    for (uint32_t n = 0; n < phi->count; n += 2) {
        const state *from = &w->labels[phi->args[n + 1]];
        bool back_edge = !from->seen || phi->args[n + 1] == label;
        if (back_edge || (from->live && (!from->only_target || from->only_target == label))) {
            phi->args[kept++] = phi->args[n];
            phi->args[kept++] = phi->args[n + 1];
        }
    }
    w->changed |= kept < phi->count;
    phi->count = kept;
}

static wf_id decide(const wf_ir *ir, const wf_inst *terminator) {
    if (terminator->op == SpvOpBranchConditional) {
        return terminator->args[wf_constant_bits(ir, terminator->args[0]) ? 1 : 2];
    }
    for (uint32_t n = 2; n < terminator->count; n += 2) {
        if (terminator->args[n] == terminator->args[0]) {
            return terminator->args[n + 1];
        }
    }
    return terminator->args[1];
}

static void prune(walk *w, wf_inst *terminator, state *block) {
    const wf_inst *merge = terminator->previous;
    wf_id target = decide(w->ir, terminator);
    if (terminator->op == SpvOpSwitch) {
        w->flow_changed |= terminator->count > 2;
        terminator->args[1] = target;
        terminator->count = 2;
    } else if (merge->op == SpvOpSelectionMerge) {
        w->labels[merge->args[0]].decided = terminator;
    } else if (w->labels[terminator->args[1]].seen || w->labels[terminator->args[2]].seen) {
        return; /* a loop keeps its back edge */
    } else {
        wf_become_branch(terminator, target);
        w->flow_changed = true;
    }
    block->only_target = target;
}

static void follow(walk *w, wf_inst *terminator, state *block) {
    if (wf_successor_count(terminator) && terminator->op != SpvOpBranch &&
        wf_is_constant(w->ir, terminator->args[0])) {
        prune(w, terminator, block);
    }
    for (uint32_t n = 0; n < wf_successor_count(terminator); n++) {
        wf_id target = wf_successor(terminator, n);
        if (!block->only_target || block->only_target == target) {
            w->labels[target].entries++;
            w->labels[target].conditional |= terminator->op != SpvOpBranch && !block->only_target;
        }
    }
}

static void add_inst(wf_ir *ir, wf_inst *before, uint32_t op, uint32_t count, wf_id arg) {
    wf_link(&ir->body, before, wf_create(ir, op, 0, count, &arg));
}

/* Removes a selection whose condition is constant. It is kept if the arm that is taken has several
 * ways out, since those need the merge block. */
static void settle_selection(walk *w, wf_inst *label, state *block) {
    wf_ir *ir = w->ir;
    wf_inst *branch = block->decided;
    wf_id target = decide(ir, branch);
    if ((block->entries <= 1 && !block->conditional) || target == label->id) {
        wf_unlink(&ir->body, branch->previous);
        wf_become_branch(branch, target);
        block->merges = false;
        w->flow_changed = true;
    } else {
        w->changed = true;
        add_inst(ir, label, SpvOpLabel, 0, 0);
        branch->args[wf_constant_bits(ir, branch->args[0]) ? 2 : 1] = label->previous->id;
        add_inst(ir, label, SpvOpUnreachable, 0, 0);
    }
}

/* Returns the block's terminator. */
static wf_inst *simplify_block(walk *w, wf_inst *label, state *block) {
    wf_inst *inst = label->next;
    for (;; inst = inst->next) {
        wf_update_operands(w->ir, inst);
        if (inst->op == SpvOpPhi) {
            w->has_phis = true;
            drop_dead_inputs(w, inst, label->id);
        } else if (inst->op == SpvOpSelectionMerge || inst->op == SpvOpLoopMerge) {
            w->labels[inst->args[0]].merges = true;
        }
        if (inst->op == SpvOpLoopMerge) {
            w->labels[inst->args[1]].continues = true;
            w->labels[inst->args[1]].header = label->id;
        } else if (wf_is_terminator(inst)) {
            follow(w, inst, block);
            return inst;
        }
        /* Folding may also simplify the operands in place. */
        uint32_t count = inst->count, first = count ? inst->args[0] : 0;
        wf_id guard = inst->op == WF_OP_PLACE ? inst->args[WF_PLACE_GUARD] : 0;
        wf_id value = wf_fold(w->ir, inst);
        w->changed |= value || count != inst->count || (count && first != inst->args[0]) ||
                      (guard && !inst->args[WF_PLACE_GUARD]);
        if (value) {
            w->flow_changed |= inst->op == SpvOpPhi;
            wf_replace(w->ir, inst, value);
        }
    }
}

/* Makes an unreached block the one that holds a loop's back edge. */
static void take_back_edge(walk *w, wf_id label, wf_id header) {
    for (wf_inst *phi = wf_def(w->ir, header)->next; phi->op == SpvOpPhi; phi = phi->next) {
        for (uint32_t n = 0; n < phi->count; n += 2) {
            if (!w->labels[phi->args[n + 1]].live) {
                w->flow_changed |= phi->args[n] != phi->id;
                phi->args[n] = phi->id;
                phi->args[n + 1] = label;
            }
        }
    }
}

/* The header that a block branches back to, if that loop is kept and has no other back edge. */
static wf_id needed_back_edge(const walk *w, const wf_inst *terminator) {
    for (uint32_t n = 0; n < wf_successor_count(terminator); n++) {
        wf_id target = wf_successor(terminator, n);
        const wf_inst *merge = wf_def(w->ir, target);
        if (w->labels[target].live) {
            while (merge->op != SpvOpLoopMerge) {
                merge = merge->next;
            }
            return w->labels[merge->args[1]].live ? target : 0;
        }
    }
    return 0;
}

/* Empties or removes an unreached block. Returns an instruction whose `next` is the next label. */
static wf_inst *clear_block(walk *w, wf_inst *label, const state *block) {
    wf_ir *ir = w->ir;
    wf_inst *last;
    w->changed = true;
    do {
        last = label->next;
        wf_unlink(&ir->body, last);
    } while (!wf_is_terminator(last));
    wf_id header = block->continues ? block->header : needed_back_edge(w, last);
    if (header) {
        take_back_edge(w, label->id, header);
        add_inst(ir, label->next, SpvOpBranch, 1, header);
    } else if (block->merges) {
        add_inst(ir, label->next, SpvOpUnreachable, 0, 0);
    } else {
        wf_unlink(&ir->body, label);
    }
    return last;
}

/* Joins each block to the one before, where nothing else leads to it or names it. */
static void join_blocks(walk *w) {
    wf_ir *ir = w->ir;
    wf_id current = 0;
    WF_EACH(inst, ir->body) {
        if (inst->op != SpvOpLabel) {
            continue;
        }
        wf_inst *branch = inst->previous;
        const state *block = &w->labels[inst->id < w->bound ? inst->id : 0];
        if (block->entries == 1 && !block->merges && !block->continues && branch &&
            branch->op == SpvOpBranch && branch->args[0] == inst->id &&
            branch->previous->op != SpvOpLoopMerge && inst->next->op != SpvOpPhi &&
            inst->next->op != SpvOpLoopMerge) {
            wf_unlink(&ir->body, branch);
            wf_replace(ir, inst, current);
            w->changed = true;
        } else {
            current = inst->id;
        }
    }
}

static walk walk_once(wf_ir *ir) {
    walk w = {ir, wf_ir_alloc(ir, ir->bound, sizeof *w.labels), .bound = ir->bound};
    for (wf_inst *label = ir->body.first; label;) {
        state *block = &w.labels[label->id];
        block->seen = true;
        block->live = block->entries || !label->previous;
        if (block->decided) {
            settle_selection(&w, label, block);
        }
        label =
            (block->live ? simplify_block(&w, label, block) : clear_block(&w, label, block))->next;
    }
    join_blocks(&w);
    wf_update_all_operands(ir);
    return w;
}

bool wf_simplify(wf_ir *ir) {
    walk w = walk_once(ir);
    bool changed = w.changed || w.flow_changed;
    for (int count = 1; count < MAX_WALKS && w.flow_changed && w.has_phis; count++) {
        w = walk_once(ir);
    }
    return changed;
}
