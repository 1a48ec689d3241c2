#include "compiler/ir/cfg.h"

typedef struct wf_change {
    struct wf_change *next;
    uint32_t depth;
    wf_id id;
    uint64_t old;
} wf_change;

static void find_blocks(wf_ir *ir, wf_cfg *flow) {
    WF_EACH(inst, ir->body) {
        flow->count += inst->op == SpvOpLabel;
    }
    flow->blocks = wf_ir_alloc(ir, flow->count, sizeof *flow->blocks);
    flow->of_label = wf_ir_alloc(ir, ir->bound, sizeof *flow->of_label);
    wf_basic_block *block = flow->blocks;
    WF_EACH(inst, ir->body) {
        if (inst->op == SpvOpLabel) {
            block->label = inst;
            flow->of_label[inst->id] = block;
        } else if (wf_is_terminator(inst)) {
            block++->end = inst;
        }
    }
}

static void find_predecessors(wf_ir *ir, const wf_cfg *flow) {
    wf_basic_block *end = flow->blocks + flow->count;
    for (const wf_basic_block *from = flow->blocks; from < end; from++) {
        for (uint32_t n = 0; n < wf_successor_count(from->end); n++) {
            flow->of_label[wf_successor(from->end, n)]->predecessor_count++;
        }
    }
    for (wf_basic_block *block = flow->blocks; block < end; block++) {
        block->predecessors = wf_ir_alloc(ir, block->predecessor_count, sizeof(wf_basic_block *));
        block->predecessor_count = 0;
    }
    for (wf_basic_block *from = flow->blocks; from < end; from++) {
        for (uint32_t n = 0; n < wf_successor_count(from->end); n++) {
            wf_basic_block *to = flow->of_label[wf_successor(from->end, n)];
            if (!to->predecessor_count || to->predecessors[to->predecessor_count - 1] != from) {
                to->predecessors[to->predecessor_count++] = from;
            }
        }
    }
}

static wf_basic_block *common_dominator(wf_basic_block *a, wf_basic_block *b) {
    while (a != b) {
        if (a > b) {
            a = a->dominator;
        } else {
            b = b->dominator;
        }
    }
    return a;
}

/* One pass is enough, because blocks are in reverse postorder and every loop has one entry. Taking
 * the last predecessor first keeps the time linear for a long run of early exits. */
static void find_dominators(const wf_cfg *flow) {
    flow->blocks->reached = true;
    for (wf_basic_block *block = flow->blocks + 1; block < flow->blocks + flow->count; block++) {
        wf_basic_block *dominator = NULL;
        for (uint32_t n = block->predecessor_count; n--;) {
            wf_basic_block *from = block->predecessors[n];
            if (from->reached) {
                dominator = dominator ? common_dominator(dominator, from) : from;
            }
        }
        block->reached = dominator != NULL;
        block->dominator = dominator ? dominator : flow->blocks;
        block->depth = block->dominator->depth + 1;
    }
    for (wf_basic_block *block = flow->blocks + flow->count - 1; block > flow->blocks; block--) {
        block->next_sibling = block->dominator->first_child;
        block->dominator->first_child = block;
    }
}

wf_cfg wf_build_cfg(wf_ir *ir) {
    wf_cfg flow = {0};
    find_blocks(ir, &flow);
    find_predecessors(ir, &flow);
    find_dominators(&flow);
    return flow;
}

wf_basic_block *wf_next_dominated(wf_basic_block *current, wf_scopes *scopes) {
    wf_basic_block *next = current->first_child;
    for (; !next && current; current = current->dominator) {
        next = current->next_sibling;
    }
    scopes->depth = next ? next->depth : 0;
    while (scopes->changes && scopes->changes->depth >= scopes->depth) {
        wf_change *change = scopes->changes;
        scopes->values[change->id] = change->old;
        scopes->changes = change->next;
        change->next = scopes->spare;
        scopes->spare = change;
    }
    return next;
}

void wf_set_in_scope(wf_ir *ir, wf_scopes *scopes, wf_id id, uint64_t value) {
    wf_change *change = scopes->spare ? scopes->spare : wf_ir_alloc(ir, 1, sizeof *change);
    scopes->spare = change->next;
    *change = (wf_change){scopes->changes, scopes->depth, id, scopes->values[id]};
    scopes->changes = change;
    scopes->values[id] = value;
}

uint32_t *wf_number_blocks(wf_ir *ir) {
    uint32_t *numbers = wf_ir_alloc(ir, ir->bound, sizeof *numbers), count = 0;
    WF_EACH(inst, ir->body) {
        count += inst->op == SpvOpLabel;
        numbers[inst->id] = count;
    }
    return numbers;
}
