/* Nests the blocks of a reducible graph into ifs and loops, as SPIR-V requires.
 *
 * A block with one predecessor goes into that one's branch. Any other block follows the code of its
 * dominator, or the loop that it is an exit of. A jump to it just leaves the branches that it is
 * in. If control can also arrive there on its way to another block, a flag says which is meant. So
 * invocations rejoin as early as they can, no code is copied, and nested source needs no flags. */
#include "compiler/frontends/clang/lower/lower.h"

#define MAX_BLOCKS 8000

typedef struct wf_llvm_block block;

/* A set, sorted by the blocks' order. */
typedef struct block_list {
    struct block_list *next;
    block *member;
} block_list;

struct wf_llvm_block {
    LLVMBasicBlockRef source;
    uint32_t order; /* reverse postorder, in which only a loop's back edges lead back */
    block *successors[2];
    uint32_t successor_count;
    block_list *predecessors;
    block *dominator;
    block *loop;           /* the header of its innermost loop, which may be itself */
    block *outer;          /* of a header: that of the loop around its own */
    block_list *followers; /* the blocks that follow its code */
    block_list *exits;     /* of a header: those that follow its loop */
    block_list *breaks;    /* of a header: where the jumps out of its loop lead */
    bool follows;          /* it is in one of those lists */
    wf_id flag;            /* a variable: the last jump was to this block */
};

typedef enum node_kind { CODE, BRANCH, GUARD, LOOP, BREAK, RETURN } node_kind;

/* Code, and the blocks that control may be on its way to when it leaves the end of that. */
typedef struct sequence {
    struct node *first, *last;
    block_list *targets;
} sequence;

typedef struct node {
    struct node *next;
    node_kind kind;
    block *of;
    sequence arms[2]; /* of a branch on true and on false; a guard and a loop have the first */
    bool completes;   /* control can pass its end */
} node;

/* ---- Sets ---- */

static block_list *with(wf_ir *ir, block_list *set, block *added) {
    if (set && set->member == added) {
        return set;
    }
    bool first = !set || added->order < set->member->order;
    block_list *made = wf_ir_alloc(ir, 1, sizeof *made);
    *made =
        first ? (block_list){set, added} : (block_list){with(ir, set->next, added), set->member};
    return made;
}

static block_list *united(wf_ir *ir, block_list *set, const block_list *more, const block *except) {
    for (; more; more = more->next) {
        set = more->member == except ? set : with(ir, set, more->member);
    }
    return set;
}

/* ---- Analysis ---- */

static bool only_returns(const block *b) {
    return !b->successor_count &&
           wf_llvm.GetFirstInstruction(b->source) == wf_llvm.GetBasicBlockTerminator(b->source);
}

/* Fills `ordered` from its end, in postorder. */
static block *visit(wf_lowering *l, LLVMBasicBlockRef source, block **ordered, uint32_t *unused) {
    wf_llvm_entry *entry = wf_entry_of(l, source);
    if (entry->block) {
        return entry->block;
    }
    block *b = entry->block = wf_ir_alloc(l->ir, 1, sizeof *b);
    b->source = source;
    l->current = wf_llvm.GetBasicBlockTerminator(source);
    b->successor_count = wf_llvm.GetNumSuccessors(l->current);
    if (b->successor_count &&
        (unsigned)wf_llvm.GetNumOperands(l->current) != 2 * b->successor_count - 1) {
        wf_refuse_current(l); /* it is no plain branch */
    }
    for (uint32_t n = b->successor_count; n--;) {
        LLVMValueRef last = wf_llvm.GetBasicBlockTerminator(source);
        b->successors[n] = visit(l, wf_llvm.GetSuccessor(last, n), ordered, unused);
    }
    b->successor_count -= b->successor_count == 2 && b->successors[0] == b->successors[1];
    b->order = --*unused;
    ordered[b->order] = b;
    return b;
}

static block *common_dominator(block *a, block *b) {
    while (a && a != b) {
        if (a->order > b->order) {
            a = a->dominator;
        } else {
            b = b->dominator;
        }
    }
    return b;
}

static bool is_header(const block *b) {
    return b->loop == b;
}

static bool is_within(const block *b, const block *header) {
    const block *loop = b->loop;
    while (loop && loop != header) {
        loop = loop->outer;
    }
    return loop == header;
}

/* Adds a block, and all that leads to it, to the loop of `header`. Inner loops are found already.
 */
static void add_to_loop(wf_lowering *l, block *header, block *b) {
    if (b->order < header->order) {
        wf_refuse(l, "a loop with several entries is not supported");
    }
    if (is_within(b, header)) {
        return;
    }
    while (b->loop && (b->loop != b || b->outer)) {
        b = b->loop == b ? b->outer : b->loop;
    }
    *(b->loop ? &b->outer : &b->loop) = header;
    for (const block_list *from = b->predecessors; from; from = from->next) {
        add_to_loop(l, header, from->member);
    }
}

static void place(wf_ir *ir, block *b) {
    uint32_t entries = 0;
    for (const block_list *from = b->predecessors; from; from = from->next) {
        entries += from->member->order < b->order;
    }
    block *left = NULL; /* the outermost loop that holds the dominator, but not the block */
    for (block *loop = b->dominator->loop; loop && !is_within(b, loop); loop = loop->outer) {
        left = loop;
    }
    b->follows = (left || entries > 1) && !only_returns(b);
    if (b->follows) {
        block_list **list = left ? &left->exits : &b->dominator->followers;
        *list = with(ir, *list, b);
    }
}

static block *analyse(wf_lowering *l) {
    uint32_t count = wf_llvm.CountBasicBlocks(l->unit->kernel), first = count;
    if (count > MAX_BLOCKS) {
        wf_refuse(l, "the kernel is too large: it has over %d blocks once inlined", MAX_BLOCKS);
    }
    block **ordered = wf_ir_alloc(l->ir, count, sizeof *ordered);
    block *entry = visit(l, wf_llvm.GetFirstBasicBlock(l->unit->kernel), ordered, &first);
    for (uint32_t n = first; n < count; n++) {
        block *b = ordered[n];
        for (block **to = b->successors; to < b->successors + b->successor_count; to++) {
            block_list *edge = wf_ir_alloc(l->ir, 1, sizeof *edge);
            *edge = (block_list){(*to)->predecessors, b};
            (*to)->predecessors = edge;
            if ((*to)->order > b->order) {
                (*to)->dominator = common_dominator((*to)->dominator, b);
            }
        }
    }
    for (uint32_t n = count; n-- > first;) {
        for (const block_list *from = ordered[n]->predecessors; from; from = from->next) {
            if (from->member->order >= n) {
                ordered[n]->loop = ordered[n];
                add_to_loop(l, ordered[n], from->member);
            }
        }
    }
    for (uint32_t n = count; --n > first;) {
        place(l->ir, ordered[n]);
    }
    return entry;
}

/* ---- Nesting ---- */

static void nest(wf_ir *ir, sequence *into, block *b);

static node *append(wf_ir *ir, sequence *into, node_kind kind, block *of) {
    node *added = wf_ir_alloc(ir, 1, sizeof *added);
    *added = (node){.kind = kind, .of = of, .completes = kind != BREAK && kind != RETURN};
    *(into->last ? &into->last->next : &into->first) = added;
    into->last = added;
    return added;
}

/* Ends a sequence with a jump from within `loop`, which may be null. */
static void jump(wf_ir *ir, sequence *into, block *loop, block *to) {
    into->targets = NULL;
    if (loop && !is_within(to, loop)) {
        append(ir, into, BREAK, NULL);
        loop->breaks = with(ir, loop->breaks, to);
    } else if (only_returns(to)) {
        append(ir, into, RETURN, NULL);
    } else if (to == loop || to->follows) {
        into->targets = with(ir, NULL, to);
    } else {
        nest(ir, into, to);
    }
}

/* Where the code for one of a sequence's targets goes: at its end, under a flag if it has others.
 */
static sequence *arrive(wf_ir *ir, sequence *at, block *target) {
    if (!at->targets || !at->targets->next) {
        return at;
    }
    target->flag = target->flag ? target->flag : wf_local(ir, wf_bool_type(ir));
    return &append(ir, at, GUARD, target)->arms[0];
}

static void depart(wf_ir *ir, sequence *at, const sequence *arm, const block *target) {
    if (arm != at) {
        at->targets = united(ir, arm->targets, at->targets, target);
    }
}

static void follow(wf_ir *ir, sequence *into, const block_list *followers) {
    for (; followers; followers = followers->next) {
        sequence *arm = arrive(ir, into, followers->member);
        nest(ir, arm, followers->member);
        depart(ir, into, arm, followers->member);
    }
}

/* An arm that never completes lets the other follow the branch, which keeps the nesting shallow. */
static void nest_branch(wf_ir *ir, sequence *into, block *b) {
    node *branch = append(ir, into, BRANCH, b);
    sequence *arms = branch->arms;
    jump(ir, &arms[0], b->loop, b->successors[0]);
    jump(ir, &arms[1], b->loop, b->successors[1]);
    into->targets = united(ir, arms[0].targets, arms[1].targets, NULL);
    if (arms[0].targets && arms[1].targets) {
        return;
    }
    bool first_stays = !arms[0].targets && (arms[1].targets || arms[1].first != arms[1].last);
    sequence *moved = &arms[first_stays];
    branch->next = moved->first;
    into->last = moved->last ? moved->last : branch;
    *moved = (sequence){0};
}

static void nest_code(wf_ir *ir, sequence *into, block *b) {
    append(ir, into, CODE, b);
    if (b->successor_count == 2) {
        nest_branch(ir, into, b);
    } else if (b->successor_count == 1) {
        jump(ir, into, b->loop, b->successors[0]);
    } else {
        append(ir, into, RETURN, NULL);
        into->targets = NULL;
    }
    follow(ir, into, b->followers);
}

static void nest(wf_ir *ir, sequence *into, block *b) {
    if (!is_header(b)) {
        nest_code(ir, into, b);
        return;
    }
    node *loop = append(ir, into, LOOP, b);
    nest_code(ir, &loop->arms[0], b);
    loop->completes = b->breaks != NULL;
    into->targets = b->breaks;
    for (const block_list *each = b->breaks; each; each = each->next) {
        /* SPIR-V breaks out of one loop at a time. */
        if (!is_within(each->member, b->outer) || only_returns(each->member)) {
            sequence *arm = arrive(ir, into, each->member);
            jump(ir, arm, b->outer, each->member);
            depart(ir, into, arm, each->member);
        }
    }
    follow(ir, into, b->exits);
}

/* ---- Writing ---- */

static void end_with(wf_ir *ir, uint32_t op) {
    wf_insert(ir, wf_create(ir, op, 0, 0, NULL));
}

static void clear_flag(wf_ir *ir, const block *b) {
    if (b->flag) {
        wf_store(ir, b->flag, wf_zero(ir, wf_bool_type(ir)));
    }
}

static void clear_flags(wf_ir *ir, const block_list *blocks) {
    for (; blocks; blocks = blocks->next) {
        clear_flag(ir, blocks->member);
    }
}

/* Returns the condition of the block's branch, if it has one. */
static wf_id write_code(wf_lowering *l, const block *b) {
    wf_ir *ir = l->ir;
    clear_flag(ir, b); /* which a jump back to a header may test again */
    clear_flags(ir, b->followers);
    wf_lower_block(l, b->source);
    wf_id taken = wf_constant(ir, wf_bool_type(ir), true);
    if (b->successor_count == 2) {
        taken =
            wf_leaves_of(l, wf_llvm.GetCondition(wf_llvm.GetBasicBlockTerminator(b->source)))->id;
    }
    for (uint32_t n = 0; n < b->successor_count; n++) {
        if (b->successors[n]->flag) {
            wf_store(ir, b->successors[n]->flag,
                     n ? wf_build(ir, SpvOpLogicalNot, wf_bool_type(ir), taken) : taken);
        }
    }
    return taken;
}

static void write_sequence(wf_lowering *l, const sequence *code, wf_id loop_exit, wf_id next);

static bool only_breaks(const sequence *arm) {
    return arm->first && arm->first->kind == BREAK;
}

static void write_selection(wf_lowering *l, const sequence *arms, wf_id condition,
                            wf_id loop_exit) {
    wf_ir *ir = l->ir;
    if (!arms[0].first && !arms[1].first) {
        return;
    }
    /* A conditional break needs no construct, and drivers count a loop's trips by that form. */
    bool breaks = only_breaks(&arms[0]) || only_breaks(&arms[1]);
    breaks &= !arms[0].first || !arms[1].first;
    wf_id merge = wf_label(ir), labels[2];
    for (uint32_t n = 0; n < 2; n++) {
        labels[n] = !arms[n].first ? merge : breaks ? loop_exit : wf_label(ir);
    }
    if (!breaks) {
        wf_build(ir, SpvOpSelectionMerge, 0, merge, SpvSelectionControlMaskNone);
    }
    wf_build(ir, SpvOpBranchConditional, 0, condition, labels[0], labels[1]);
    for (uint32_t n = 0; n < 2 && !breaks; n++) {
        if (arms[n].first) {
            wf_start_block(ir, labels[n]);
            write_sequence(l, &arms[n], loop_exit, merge);
        }
    }
    wf_start_block(ir, merge);
}

static void write_loop(wf_lowering *l, const node *loop) {
    wf_ir *ir = l->ir;
    clear_flags(ir, loop->of->exits);
    wf_loop opened = wf_open_loop(ir);
    write_sequence(l, &loop->arms[0], opened.merge, opened.continuing);
    wf_start_block(ir, opened.continuing);
    wf_build(ir, SpvOpBranch, 0, opened.header);
    wf_start_block(ir, opened.merge);
    if (!loop->completes) {
        end_with(ir, SpvOpUnreachable);
    }
}

/* Ends the open block, with a branch to `next` if control can get there. */
static void write_sequence(wf_lowering *l, const sequence *code, wf_id loop_exit, wf_id next) {
    wf_ir *ir = l->ir;
    wf_id condition = 0;
    for (const node *each = code->first; each; each = each->next) {
        if (each->kind == CODE) {
            condition = write_code(l, each->of);
        } else if (each->kind == BRANCH || each->kind == GUARD) {
            condition = each->kind == GUARD ? wf_load(ir, each->of->flag) : condition;
            write_selection(l, each->arms, condition, loop_exit);
        } else if (each->kind == LOOP) {
            write_loop(l, each);
        } else if (each->kind == BREAK) {
            wf_build(ir, SpvOpBranch, 0, loop_exit);
        } else {
            end_with(ir, SpvOpReturn);
        }
    }
    if (code->last->completes) {
        wf_build(ir, SpvOpBranch, 0, next);
    }
}

void wf_lower_flow(wf_lowering *l) {
    sequence kernel = {0};
    nest(l->ir, &kernel, analyse(l));
    write_sequence(l, &kernel, 0, 0);
}
