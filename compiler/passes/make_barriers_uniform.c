/* Makes an invocation that has returned count as arrived at every later barrier, as in CUDA. Most
 * targets leave that undefined, so this pass has all invocations run all barriers, and do nothing
 * between them once they have returned.
 *
 * The code is cut at each barrier into segments, which have one entry each. Constructs with no
 * barrier stay as they are inside a segment. Each invocation keeps the number of the block that it
 * is to run next, and the whole group passes every segment and barrier in turn:
 *
 *     if (i >= n) return;          if (next == 0) { next = DONE; if (i < n) { a(); next = 3; } }
 *     a();                         barrier();
 *     barrier();                   if (next == 3) { b(); }
 *     b();
 *
 * So invocations that take different ways rejoin where structured flow has them do, which is what
 * emulate_subgroups.c needs of its barriers too.
 *
 * A loop with a barrier repeats until a vote in shared memory finds no invocation left in it.
 *
 * The IR must be simplified and have no phis yet, and only its last block may return. */
#include "compiler/passes/passes.h"

typedef struct block_state {
    uint32_t barriers_before; /* in the order of blocks */
    uint32_t segment_end;     /* of a segment's first block: the number of the block after it */
    uint32_t loop_end;        /* of the header of a loop that repeats a barrier: its merge block */
    bool placed;              /* it is in the new body */
} block_state;

typedef struct rewrite {
    wf_ir *ir;
    wf_cfg cfg;
    block_state *blocks; /* by number, with one more at the end */
    wf_id next;          /* the variable with the number of the invocation's next block */
    wf_id vote_count;    /* a variable, equal in all invocations */
    wf_id votes;         /* two words of shared memory, or 0 until they are needed */
} rewrite;

/* ---- Segments ---- */

/* Gives each barrier a block of its own, with the memory barriers that stand beside it. A block
 * that is marked WF_WHOLE_GROUP counts as one already. */
static bool isolate_barriers(wf_ir *ir) {
    bool found = false;
    const wf_inst *label = ir->body.first;
    WF_EACH(inst, ir->body) {
        label = inst->op == SpvOpLabel ? inst : label;
        found |= wf_is_group_barrier(ir, inst);
        if (!wf_is_group_barrier(ir, inst) || label->flags & WF_WHOLE_GROUP) {
            continue;
        }
        wf_inst *first = inst, *after = inst->next;
        while (first->previous->op == SpvOpMemoryBarrier) {
            first = first->previous;
        }
        while (after->op == SpvOpMemoryBarrier) {
            after = after->next;
        }
        wf_set_cursor(ir, first);
        wf_branch_into(ir, wf_label(ir));
        wf_set_cursor(ir, after);
        wf_branch_into(ir, wf_label(ir));
    }
    return found;
}

static uint32_t number_of(const rewrite *r, wf_id label) {
    return (uint32_t)(r->cfg.of_label[label] - r->cfg.blocks);
}

static bool has_barrier(const rewrite *r, uint32_t first, uint32_t end) {
    return r->blocks[end].barriers_before > r->blocks[first].barriers_before;
}

static bool is_merge(const wf_inst *inst) {
    return inst->op == SpvOpSelectionMerge || inst->op == SpvOpLoopMerge;
}

/* Back edges do not count. */
static bool has_one_entry(const wf_basic_block *block, const wf_basic_block *from) {
    return block->predecessor_count && block->predecessors[0] == from &&
           (block->predecessor_count == 1 || block->predecessors[1] >= block);
}

/* Returns the end of the segment that starts at block `n`. It removes the merge instructions of
 * constructs with barriers, whose branches will only choose the next segment. */
static uint32_t grow_segment(const rewrite *r, uint32_t n) {
    for (;;) {
        const wf_basic_block *block = &r->cfg.blocks[n];
        wf_inst *merge = is_merge(block->end->previous) ? block->end->previous : NULL;
        if (merge && !has_barrier(r, n, number_of(r, merge->args[0]))) {
            n = number_of(r, merge->args[0]);
            continue;
        }
        if (merge) {
            wf_unlink(&r->ir->body, merge);
        }
        if (merge && merge->op == SpvOpLoopMerge && r->cfg.of_label[merge->args[1]]->reached) {
            r->blocks[n].loop_end = number_of(r, merge->args[0]);
            return n + 1;
        }
        n++;
        if (n == r->cfg.count || block->end->op == SpvOpSwitch || has_barrier(r, n, n + 1) ||
            !has_one_entry(block + 1, block)) {
            return n;
        }
    }
}

static void find_segments(const rewrite *r) {
    uint32_t n = 0, barriers = 0;
    WF_EACH(inst, r->ir->body) {
        barriers += wf_is_group_barrier(r->ir, inst);
        if (wf_is_terminator(inst)) {
            r->blocks[++n].barriers_before = barriers;
        }
    }
    for (n = 0; n < r->cfg.count;) {
        if (r->cfg.blocks[n].reached && !has_barrier(r, n, n + 1)) {
            r->blocks[n].segment_end = grow_segment(r, n);
        }
        n = (uint32_t)wf_max(n + 1, r->blocks[n].segment_end);
    }
}

/* No segment will dominate another, so the values that pass between them go through variables. */
static void keep_values_in_variables(const rewrite *r) {
    wf_ir *ir = r->ir;
    const uint32_t *block_of = wf_number_blocks(ir); /* which counts from 1 */
    wf_id *variables = wf_ir_alloc(ir, ir->bound, sizeof *variables);
    uint32_t n = 0, segment = 0;
    WF_EACH(user, ir->body) {
        segment = r->blocks[n].segment_end ? n : segment;
        n += wf_is_terminator(user);
        for (uint32_t k = 0; k < user->count; k++) {
            wf_id value = wf_arg_is_id(user, k) ? user->args[k] : 0;
            if (!value || !block_of[value] || block_of[value] > segment ||
                wf_def(ir, value)->op == SpvOpLabel) {
                continue;
            }
            if (!variables[value]) {
                variables[value] = wf_local(ir, wf_def(ir, value)->type);
                wf_set_cursor(ir, wf_def(ir, value)->next);
                wf_store(ir, variables[value], value);
            }
            bool paired = is_merge(user->previous) || user->previous->op == WF_OP_PLACE;
            wf_set_cursor(ir, paired ? user->previous : user);
            user->args[k] = wf_load(ir, variables[value]);
        }
    }
}

/* ---- The new body ---- */

/* Appends instructions of the old body, from `first` to just before `end`. */
static void move(wf_ir *ir, wf_inst *first, const wf_inst *end) {
    for (wf_inst *inst = first, *following; inst != end; inst = following) {
        following = inst->next;
        wf_link(&ir->body, NULL, inst);
    }
}

/* Opens a block that runs only if the condition holds. Returns the label of the block after it. */
static wf_id open_if(wf_ir *ir, wf_id condition) {
    wf_id then = wf_label(ir), merge = wf_label(ir);
    wf_build(ir, SpvOpSelectionMerge, 0, merge, SpvSelectionControlMaskNone);
    wf_build(ir, SpvOpBranchConditional, 0, condition, then, merge);
    wf_start_block(ir, then);
    return merge;
}

static bool leaves_segment(const rewrite *r, uint32_t first, wf_id label) {
    uint32_t to = number_of(r, label);
    return to < first || to >= r->blocks[first].segment_end;
}

/* The first block of the segment that follows a branch from block `from`. */
static wf_id destination(const rewrite *r, uint32_t from, wf_id label) {
    uint32_t to = number_of(r, label);
    return wf_uint(r->ir, to <= from || has_barrier(r, to, to + 1) ? to + 1 : to);
}

/* Appends block `n` of the segment at `first`. Its branches to other segments set `next` and go to
 * `exit`. It sets `next` even if it may stay in the segment, as any later exit sets it again. */
static void place_block(const rewrite *r, uint32_t first, uint32_t n, wf_id exit) {
    wf_ir *ir = r->ir;
    wf_inst *branch = r->cfg.blocks[n].end;
    wf_inst *ending = is_merge(branch->previous) ? branch->previous : branch;
    move(ir, r->cfg.blocks[n].label, ending);
    r->blocks[n].placed = true;

    wf_id next = branch->op == SpvOpReturn ? wf_uint(ir, r->cfg.count) : 0;
    bool may_stay = false;
    for (uint32_t k = 0; k < wf_successor_count(branch); k++) {
        wf_id *label = wf_successor_operand(branch, k);
        if (!leaves_segment(r, first, *label)) {
            may_stay = true;
            continue;
        }
        wf_id to = destination(r, n, *label);
        if (!next) {
            next = to;
        } else if (branch->op == SpvOpSwitch) {
            next = wf_select(ir, wf_compare(ir, SpvOpIEqual, branch->args[0], label[-1]), to, next);
        } else {
            next = wf_select(ir, branch->args[0], next, to);
        }
        *label = exit;
    }
    if (next) {
        wf_store(ir, r->next, next);
    }
    if (next && !may_stay) {
        wf_build(ir, SpvOpBranch, 0, exit);
    } else {
        move(ir, ending, branch->next);
    }
}

static bool exits_early(const rewrite *r, uint32_t first) {
    for (uint32_t n = first; n + 1 < r->blocks[first].segment_end; n++) {
        const wf_inst *branch = r->cfg.blocks[n].end;
        for (uint32_t k = 0; k < wf_successor_count(branch); k++) {
            if (leaves_segment(r, first, wf_successor(branch, k))) {
                return true;
            }
        }
    }
    return false;
}

/* An early exit is a break from a loop that never repeats. */
static void place_segment(const rewrite *r, uint32_t first) {
    wf_ir *ir = r->ir;
    wf_id after =
        open_if(ir, wf_compare(ir, SpvOpIEqual, wf_load(ir, r->next), wf_uint(ir, first)));
    const wf_loop once = exits_early(r, first) ? wf_open_loop(ir) : (wf_loop){.merge = after};
    wf_build(ir, SpvOpBranch, 0, r->cfg.blocks[first].label->id);
    for (uint32_t n = first; n < r->blocks[first].segment_end; n++) {
        place_block(r, first, n, once.merge);
    }
    if (once.header) {
        wf_start_block(ir, once.continuing);
        wf_build(ir, SpvOpBranch, 0, once.header);
        wf_start_block(ir, once.merge);
        wf_build(ir, SpvOpBranch, 0, after);
    }
    wf_start_block(ir, after);
}

/* The block after `n`, passing over a loop that repeats a barrier. */
static uint32_t step(const rewrite *r, uint32_t n) {
    return r->blocks[n].loop_end ? r->blocks[n].loop_end : n + 1;
}

/* Places each segment up to `end` that no barrier still to come leads to. So what an invocation
 * stores on its way to a return is seen after the barrier, even if that arm is written last. */
static void place_ready_segments(const rewrite *r, uint32_t first, uint32_t end) {
    for (uint32_t n = first; n < end; n = step(r, n)) {
        const wf_basic_block *block = &r->cfg.blocks[n];
        bool ready = r->blocks[n].segment_end && !r->blocks[n].placed;
        for (uint32_t k = 0; ready && k < block->predecessor_count; k++) {
            const wf_basic_block *from = block->predecessors[k];
            ready = from >= block || r->blocks[from - r->cfg.blocks].placed;
        }
        if (ready) {
            place_segment(r, n);
        }
    }
}

/* Returns whether the barrier orders shared memory for the group. */
static bool place_barrier(const rewrite *r, uint32_t n) {
    const uint64_t wanted =
        SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsWorkgroupMemoryMask;
    const wf_basic_block *block = &r->cfg.blocks[n];
    const wf_inst *barrier = block->label;
    while (barrier->op != SpvOpControlBarrier) {
        barrier = barrier->next;
    }
    move(r->ir, block->label->next, block->end);
    r->blocks[n].placed = true;
    uint64_t scope = wf_constant_bits(r->ir, barrier->args[1]);
    return scope != SpvScopeSubgroup && scope != SpvScopeInvocation &&
           (wf_constant_bits(r->ir, barrier->args[2]) & wanted) == wanted;
}

/* ---- Loops ---- */

static wf_id vote_pointer(rewrite *r, wf_id vote) {
    wf_ir *ir = r->ir;
    wf_id word = wf_int_type(ir, 32);
    if (!r->votes) {
        wf_id pair = wf_intern(ir, SpvOpTypeArray, 0, WF_WORDS(word, wf_uint(ir, 2)));
        r->votes = wf_global_variable(ir, SpvStorageClassWorkgroup, pair);
    }
    return wf_build(ir, SpvOpAccessChain, wf_pointer_type(ir, SpvStorageClassWorkgroup, word),
                    r->votes, wf_binary_by(ir, SpvOpBitwiseAnd, vote, 1));
}

/* Leaves the loop of the blocks from `first` to `end` if no invocation is in it. Those that are
 * write the vote's number before block `barrier`, or before a new barrier if that is `end`.
 *
 * Votes use the two words in turn, so that one barrier is enough for each. The words need no first
 * value: a stale number that happens to match costs only an iteration in which nothing runs. */
static void vote_to_repeat(rewrite *r, const wf_loop *loop, uint32_t first, uint32_t end,
                           uint32_t barrier) {
    wf_ir *ir = r->ir;
    uint32_t flags = ir->vulkan_memory_model ? WF_NON_PRIVATE | WF_GROUP_COHERENT : 0;
    wf_id vote = wf_binary_by(ir, SpvOpIAdd, wf_load(ir, r->vote_count), 1);
    wf_store(ir, r->vote_count, vote);
    wf_id position = wf_binary_by(ir, SpvOpISub, wf_load(ir, r->next), first);
    wf_id voted = open_if(ir, wf_compare(ir, SpvOpULessThan, position, wf_uint(ir, end - first)));
    wf_store(ir, vote_pointer(r, vote), vote);
    ir->body.last->flags = flags;
    wf_branch_into(ir, voted);

    if (barrier == end || !place_barrier(r, barrier)) {
        wf_shared_barrier(ir);
    }
    wf_id result = wf_load(ir, vote_pointer(r, vote));
    ir->body.last->flags = flags | (ir->for_browser ? WF_WHOLE_GROUP : 0);
    wf_id goes_on = wf_label(ir);
    wf_build(ir, SpvOpBranchConditional, 0, wf_compare(ir, SpvOpIEqual, result, vote), goes_on,
             loop->merge);
    wf_start_block(ir, goes_on);
}

/* Places the blocks from `first` to `end`, which are the whole kernel or the body of `loop`. */
static void place_blocks(rewrite *r, uint32_t first, uint32_t end, const wf_loop *loop) {
    const wf_loop *unvoted = loop;
    place_ready_segments(r, first, end);
    for (uint32_t n = first; n < end; n = step(r, n)) {
        if (r->blocks[n].loop_end) {
            const wf_loop inner = wf_open_loop(r->ir);
            if (r->ir->target->quirks & WF_QUIRK_ENDS_BARRIER_LOOPS_EARLY) {
                wf_shared_barrier(r->ir);
            }
            place_blocks(r, n + 1, r->blocks[n].loop_end, &inner);
            wf_close_loop(r->ir, &inner);
        } else if (!has_barrier(r, n, n + 1)) {
            continue;
        } else if (unvoted) {
            vote_to_repeat(r, unvoted, first, end, n);
            unvoted = NULL;
        } else {
            place_barrier(r, n);
        }
        place_ready_segments(r, step(r, n), end);
    }
    if (unvoted) {
        vote_to_repeat(r, unvoted, first, end, end);
    }
}

bool wf_make_barriers_uniform(wf_ir *ir) {
    if (!isolate_barriers(ir)) {
        return false;
    }
    rewrite r = {ir, wf_build_cfg(ir), .next = wf_local(ir, wf_int_type(ir, 32)),
                 .vote_count = wf_local(ir, wf_int_type(ir, 32))};
    r.blocks = wf_ir_alloc(ir, r.cfg.count + 1, sizeof *r.blocks);
    find_segments(&r);
    keep_values_in_variables(&r);

    ir->body = (wf_list){0};
    wf_set_cursor(ir, NULL);
    wf_start_block(ir, wf_label(ir));
    wf_store(ir, r.next, wf_uint(ir, 0));
    wf_store(ir, r.vote_count, wf_uint(ir, 0));
    place_blocks(&r, 0, r.cfg.count, NULL);
    wf_insert(ir, wf_create(ir, SpvOpReturn, 0, 0, NULL));
    return true;
}
