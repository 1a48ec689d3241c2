/* Writes structured control flow, and tracks the mask of active lanes.
 *
 * No dialect tells which lanes took a branch together: __activemask() gives those that happen to be
 * converged, and compilers move the block before a `break` out of its loop. So where a subgroup
 * operation is in divergent flow, generated code keeps a variable `mask`. A ballot splits it at
 * each branch, and each merge restores it. Lanes that jump out of a divergent construct first stop
 * at its end, for a ballot that tells the others which lanes remain. */
#include "compiler/ir/cfg.h"
#include "compiler/targets/c/emitter.h"

#define RETURN UINT32_MAX /* as the target of a jump */
#define MAX_ESCAPES 8
#define MAX_NESTING 200 /* compilers stop at 256 braces */

/* A construct being written. A loop is two: the whole, and within it one pass of the body. */
typedef struct frame {
    struct frame *outer;
    wf_id exit;
    wf_id header;      /* of a whole loop; else 0 */
    const char *label; /* of its end */
    bool label_used;
    bool splits;       /* something within needs the mask */
    bool repeats_need; /* the same holds for a loop around it, or for itself as a loop */
    bool diverged;     /* its lanes may have diverged by now */
    const char *saved; /* its lanes, if something after it needs the mask; else null */
    /* With `saved`: the variable that says where a lane that stopped at the end goes next. */
    const char *escape;
    wf_id escapes[MAX_ESCAPES];
    uint32_t escape_count;
    uint32_t phase; /* at its start */
    struct arrival {
        const struct arrival *next;
        uint32_t phase;
    } const *arrivals;
} frame;

typedef struct flow {
    wf_emitter *e;
    wf_ir *ir;
    uint32_t *block_of;
    /* By block, how many of each come before it. */
    uint32_t *mask_users, *divergent_branches, *barriers;
    uint32_t block_count;
    wf_c_value *incoming; /* by id: what the edges into a phi's block assign, so all act at once */
    bool *is_case, *written; /* by id */
    frame kernel;            /* where returns go */
    bool joins_jumps;        /* see jump_through_join() */
    uint32_t phase,
        phase_count; /* what is being written belongs to this stretch between barriers */
    frame *top;
    uint32_t label_count;
    bool in_switch; /* within a C switch statement, where `break` would not leave a loop */
} flow;

static void write_sequence(flow *f, wf_id from, wf_id label, bool ends_frame);

/* ---- Frames ---- */

static void open_frame(flow *f, frame *new, wf_id first, wf_id exit, wf_id header) {
    wf_emitter *e = f->e;
    uint32_t start = f->block_of[first], end = f->block_of[exit];
    /* A selection starts with its header's branch. */
    uint32_t inside = start + (wf_terminator(f->ir, first)->previous->op == SpvOpSelectionMerge);
    *new = (frame){.outer = f->top, .exit = exit, .header = header, .phase = f->phase};
    new->label = wf_c_format(f->ir, "end%u", f->label_count++);
    new->splits = f->mask_users[end] > f->mask_users[inside];
    bool repeats_need = f->top && f->top->repeats_need;
    new->repeats_need = repeats_need || (header && new->splits);
    bool needed_after = repeats_need || f->mask_users[f->block_count] > f->mask_users[end];
    bool diverges = f->divergent_branches[end] > f->divergent_branches[start];
    if (diverges && needed_after && (!f->top || f->top->splits)) {
        new->saved = wf_c_let(e, e->lanes > 32 ? WF_C_U64 : WF_C_U32, "mask").text;
        new->escape = wf_c_let(e, WF_C_U32, "0").text;
    }
    new->diverged = diverges && (header || !new->splits);
    if (e->depth > MAX_NESTING) {
        wf_ir_refuse(f->ir, "control flow is nested more than %d deep", MAX_NESTING);
    }
    f->top = new;
}

static bool splits(const flow *f) {
    return f->top ? f->top->splits : f->mask_users[f->block_count] > 0;
}

static frame *innermost_loop(const flow *f) {
    frame *loop = f->top;
    while (loop && !loop->header) {
        loop = loop->outer;
    }
    return loop;
}

static bool is_back_edge(const flow *f, wf_id target) {
    const frame *loop = innermost_loop(f);
    return loop && loop->header == target;
}

/* Whether a branch to `target` is a jump, rather than the way to the next block to write. */
static bool is_jump(const flow *f, wf_id target) {
    for (const frame *at = f->top; at; at = at->outer) {
        if (at->exit == target) {
            return true;
        }
    }
    return target == RETURN || f->is_case[target] || is_back_edge(f, target);
}

/* The frame at whose end a jump lands or must stop; null for a return that goes straight out. */
static frame *landing(const flow *f, wf_id target) {
    frame *at = f->top;
    while (at && at->exit != target && !(at->saved && at->diverged)) {
        at = at->outer;
    }
    return at;
}

static void note_escape(flow *f, frame *at, wf_id target) {
    uint32_t n = 0;
    while (n < at->escape_count && at->escapes[n] != target) {
        n++;
    }
    if (n == MAX_ESCAPES) {
        wf_ir_refuse(f->ir, "a construct has more than %d ways out", MAX_ESCAPES);
    }
    at->escapes[n] = target;
    at->escape_count += n == at->escape_count;
    wf_c_line(f->e, "%s = %u;", at->escape, n + 1);
}

/* PoCL duplicates the code after a merge for each edge that reaches it from behind a barrier, and
 * then wrongly treats the branches that choose between those edges as uniform. So on a CPU, all the
 * jumps from one stretch between barriers first meet in a block of their own. */
static void jump_through_join(flow *f, frame *at) {
    const struct arrival *known = at->arrivals;
    while (known && known->phase != f->phase) {
        known = known->next;
    }
    if (!known) {
        struct arrival *new = wf_ir_alloc(f->ir, 1, sizeof *new);
        *new = (struct arrival){at->arrivals, f->phase};
        at->arrivals = new;
    }
    wf_c_line(f->e, "goto %s_%u;", at->label, f->phase);
}

static void write_joins(flow *f, frame *at) {
    for (const struct arrival *from = at->arrivals; from; from = from->next) {
        wf_c_line(f->e, "%s_%u: %sgoto %s;", at->label, from->phase,
                  at->arrivals->next ? "{ volatile u32 kept = 0; } " : "", at->label);
        at->label_used = true;
        f->phase = at->arrivals->next ? ++f->phase_count : from->phase;
    }
    if (at->label_used) {
        wf_c_line(f->e, "%s:;", at->label);
    }
}

/* With `ends_frame`, the end of the innermost frame is what follows anyway. */
static void jump(flow *f, wf_id target, bool ends_frame) {
    if (target != RETURN && f->is_case[target]) {
        wf_c_line(f->e, "goto case%u;", target);
        return;
    }
    if (is_back_edge(f, target)) {
        if (!ends_frame || !f->top->header) {
            wf_c_line(f->e, "continue;");
        }
        return;
    }
    frame *at = landing(f, target);
    if (at && at->exit != target) {
        note_escape(f, at, target);
    }
    if (f->joins_jumps) {
        jump_through_join(f, at ? at : &f->kernel);
    } else if (!at) {
        wf_c_line(f->e, "return;");
    } else if (at == innermost_loop(f) && !f->in_switch) {
        wf_c_line(f->e, "break;");
    } else if (at != f->top || !ends_frame) {
        at->label_used = true;
        wf_c_line(f->e, "goto %s;", at->label);
    }
}

/* Some lanes have jumped to `target`, and `mask` holds the rest. */
static void drop_jumped_lanes(flow *f, wf_id target) {
    frame *end = landing(f, target);
    for (frame *at = f->top; at != end; at = at->outer) {
        if (at->saved) {
            wf_c_line(f->e, "%s = mask;", at->saved);
        }
    }
    if (end) {
        end->diverged = true;
    }
}

static void close_frame(flow *f) {
    wf_emitter *e = f->e;
    frame *old = f->top;
    f->top = old->outer;
    write_joins(f, old);
    if (old->saved && old->diverged) {
        wf_c_line(e, "mask = %s;", old->saved);
    }
    for (uint32_t n = 0; n < old->escape_count; n++) {
        wf_c_line(e, "mask = wf_ballot(mask, %s != %u);", old->escape, n + 1);
        wf_c_line(e, "if (%s == %u) {", old->escape, n + 1);
        jump(f, old->escapes[n], false);
        wf_c_line(e, "}");
        drop_jumped_lanes(f, old->escapes[n]);
    }
}

/* ---- Blocks and edges ---- */

static wf_c_value incoming(flow *f, const wf_inst *phi) {
    wf_c_value *value = &f->incoming[phi->id];
    if (!value->at) {
        *value = wf_c_blank(f->e, phi->type);
        for (uint32_t n = 0; n < value->count; n++) {
            value->at[n] = wf_c_variable(f->e, value->at[n].type);
        }
    }
    return *value;
}

static void write_edge(flow *f, wf_id from, wf_id to) {
    for (const wf_inst *phi = wf_def(f->ir, to)->next; phi->op == SpvOpPhi; phi = phi->next) {
        for (uint32_t arg = 0; arg < phi->count; arg += 2) {
            if (phi->args[arg + 1] != from) {
                continue;
            }
            wf_c_value source = wf_c_value_of(f->e, phi->args[arg]);
            for (uint32_t n = 0; n < source.count; n++) {
                wf_c_line(f->e, "%s = %s;", incoming(f, phi).at[n].text, source.at[n].text);
            }
        }
    }
}

/* Writes all but the merge instruction and the terminator. */
static void write_block(flow *f, wf_id label) {
    wf_emitter *e = f->e;
    if (f->written[label]) {
        wf_ir_fail(f->ir, WEFT_ERROR_INVALID, "the control flow is not structured");
    }
    f->written[label] = true;
    e->block = wf_def(f->ir, label);
    for (const wf_inst *inst = e->block->next; !wf_is_terminator(inst); inst = inst->next) {
        if (inst->op == SpvOpPhi) {
            wf_c_value value = e->values[inst->id] = wf_c_blank(e, inst->type);
            for (uint32_t n = 0; n < value.count; n++) {
                const char *given = incoming(f, inst).at[n].text;
                /* PoCL takes a variable that is only ever set to constants as the same for all. */
                if (f->joins_jumps && f->ir->needs_uniform_barriers) {
                    wf_c_line(e, "{ volatile %s kept = %s; %s = kept; }",
                              wf_c_name(value.at[n].type, false), given, given);
                }
                value.at[n] = wf_c_let(e, value.at[n].type, "%s", given);
            }
        } else if (inst->op != SpvOpLoopMerge && inst->op != SpvOpSelectionMerge) {
            wf_c_write_instruction(e, inst);
            f->phase = wf_is_group_barrier(f->ir, inst) ? ++f->phase_count : f->phase;
        }
    }
}

/* ---- Constructs ---- */

/* The condition of a branch, after splitting the mask by it where that is needed. */
static const char *condition(flow *f, const wf_inst *branch) {
    const char *text = wf_c_value_of(f->e, branch->args[0]).at[0].text;
    if ((branch->flags & WF_DIVERGENT) && splits(f)) {
        wf_c_line(f->e, "mask = wf_alike(mask, %s);", text);
    }
    return text;
}

static void write_if(flow *f, wf_id from, const wf_inst *branch) {
    wf_emitter *e = f->e;
    wf_c_line(e, "if (%s) {", condition(f, branch));
    write_sequence(f, from, branch->args[1], true);
    size_t before = e->code->size;
    wf_c_line(e, "} else {");
    size_t after = e->code->size;
    f->phase = f->top->phase;
    write_sequence(f, from, branch->args[2], true);
    if (e->code->size == after) {
        wf_bytes_truncate(e->code, before);
    }
    wf_c_line(e, "}");
}

static bool is_first_case_of(const wf_inst *branch, uint32_t arg) {
    for (uint32_t n = 1; n < arg; n += 2) {
        if (branch->args[n] == branch->args[arg]) {
            return false;
        }
    }
    return true;
}

static void split_by_cases(flow *f, const wf_inst *branch, const char *selector) {
    for (uint32_t arg = 3; arg < branch->count; arg += 2) {
        if (!is_first_case_of(branch, arg)) {
            continue;
        }
        wf_c_scalar chosen = wf_c_let(f->e, WF_C_BOOL, "false");
        for (uint32_t n = arg; n < branch->count; n += 2) {
            if (branch->args[n] == branch->args[arg]) {
                wf_c_line(f->e, "%s |= %s == %s;", chosen.text, selector,
                          wf_c_value_of(f->e, branch->args[n - 1]).at[0].text);
            }
        }
        wf_c_line(f->e, "mask = wf_alike(mask, %s);", chosen.text);
    }
}

/* The C switch only jumps. The cases follow it, where `break` still means the enclosing loop. */
static void write_switch(flow *f, wf_id from, const wf_inst *branch) {
    wf_emitter *e = f->e;
    const char *selector = wf_c_value_of(e, branch->args[0]).at[0].text;
    if ((branch->flags & WF_DIVERGENT) && splits(f)) {
        split_by_cases(f, branch, selector);
    }
    wf_id *cases = wf_ir_alloc(f->ir, branch->count, sizeof *cases);
    uint32_t count = 0;
    wf_c_line(e, "switch (%s) {", selector);
    f->in_switch = true;
    for (uint32_t arg = 1; arg < branch->count; arg += 2) {
        wf_id target = branch->args[arg];
        if (!is_jump(f, target)) {
            f->is_case[target] = true;
            cases[count++] = target;
        }
        wf_c_line(e, "%s%s:", arg == 1 ? "default" : "case ",
                  arg == 1 ? "" : wf_c_value_of(e, branch->args[arg - 1]).at[0].text);
        write_sequence(f, from, target, false);
    }
    f->in_switch = false;
    wf_c_line(e, "}");
    for (const wf_inst *inst = branch; inst->id != f->top->exit; inst = inst->next) {
        for (uint32_t n = 0; n < count && inst->op == SpvOpLabel; n++) {
            if (cases[n] == inst->id) {
                wf_c_line(e, "case%u:;", inst->id);
                f->is_case[inst->id] = false;
                f->phase = f->top->phase;
                write_sequence(f, 0, inst->id, false);
            }
        }
    }
}

static void write_selection(flow *f, wf_id label, const wf_inst *branch) {
    frame selection;
    open_frame(f, &selection, label, branch->previous->args[0], 0);
    selection.diverged |= (branch->flags & WF_DIVERGENT) != 0;
    (branch->op == SpvOpSwitch ? write_switch : write_if)(f, label, branch);
    close_frame(f);
}

static void write_loop(flow *f, wf_id header, const wf_inst *branch) {
    const wf_inst *merge = branch->previous;
    wf_id continuing = merge->args[1];
    frame whole, body;
    /* PoCL puts a barrier before a loop that has one, so even its first test is in a new phase. */
    const bool has_barrier =
        f->barriers[f->block_of[merge->args[0]]] > f->barriers[f->block_of[header]];
    f->phase = has_barrier ? ++f->phase_count : f->phase;
    open_frame(f, &whole, header, merge->args[0], header);
    if (merge->args[2] == SpvLoopControlUnrollMask) {
        wf_c_line(f->e, "#pragma unroll");
    } else if (merge->args[2] == SpvLoopControlPartialCountMask) {
        wf_c_line(f->e, "#pragma unroll %u", merge->args[3]);
    }
    wf_c_line(f->e, "for (;;) {");
    write_block(f, header);
    if (continuing == header) {
        write_sequence(f, header, branch->args[0], true);
    } else {
        open_frame(f, &body, header, continuing, 0);
        write_sequence(f, header, branch->args[0], true);
        close_frame(f);
        write_sequence(f, 0, continuing, true);
    }
    /* If a last `if` gave a loop with a barrier two back edges, PoCL would nest it in another. */
    if (f->joins_jumps && has_barrier) {
        wf_c_line(f->e, "volatile u32 kept = 0;");
    }
    wf_c_line(f->e, "}");
    close_frame(f);
}

/* A branch with no merge block, one side of which jumps. Returns the other side. */
static wf_id write_exit(flow *f, wf_id from, const wf_inst *branch) {
    wf_id yes = branch->args[1], no = branch->args[2];
    if (yes == no) {
        return yes;
    }
    bool leaves_if_true = !is_jump(f, no) || is_back_edge(f, no) ||
                          (is_jump(f, yes) && !is_back_edge(f, yes) && no == f->top->exit);
    wf_id target = leaves_if_true ? yes : no;
    wf_c_line(f->e, "if (%s%s) {", leaves_if_true ? "" : "!", condition(f, branch));
    write_sequence(f, from, target, false);
    wf_c_line(f->e, "}");
    if (branch->flags & WF_DIVERGENT) {
        drop_jumped_lanes(f, target);
    }
    return leaves_if_true ? no : yes;
}

/* Takes the edge from `from`, unless that is 0, and writes blocks until one jumps. */
static void write_sequence(flow *f, wf_id from, wf_id label, bool ends_frame) {
    for (;;) {
        if (from) {
            write_edge(f, from, label);
        }
        if (is_jump(f, label)) {
            jump(f, label, ends_frame);
            return;
        }
        const wf_inst *end = wf_terminator(f->ir, label), *merge = end->previous;
        if (merge->op != SpvOpLoopMerge) {
            write_block(f, label);
        }
        from = label;
        if (merge->op == SpvOpLoopMerge || merge->op == SpvOpSelectionMerge) {
            (merge->op == SpvOpLoopMerge ? write_loop : write_selection)(f, label, end);
            from = 0;
            label = merge->args[0];
        } else if (end->op == SpvOpBranch) {
            label = end->args[0];
        } else if (end->op == SpvOpBranchConditional) {
            label = write_exit(f, from, end);
        } else if (end->op == SpvOpSwitch) {
            wf_ir_fail(f->ir, WEFT_ERROR_INVALID, "a switch has no merge block");
        } else {
            from = 0;
            label = RETURN;
        }
    }
}

static void count_by_block(flow *f) {
    f->block_count = f->block_of[f->ir->body.last->id] + 1;
    f->mask_users = wf_ir_alloc(f->ir, f->block_count + 1, sizeof *f->mask_users);
    f->divergent_branches = wf_ir_alloc(f->ir, f->block_count + 1, sizeof *f->divergent_branches);
    f->barriers = wf_ir_alloc(f->ir, f->block_count + 1, sizeof *f->barriers);
    uint32_t users = 0, branches = 0, barriers = 0;
    bool divergent = false;
    WF_EACH(inst, f->ir->body) {
        divergent = inst->op == SpvOpLabel ? inst->flags & WF_DIVERGENT : divergent;
        users += divergent && wf_needs_lane_mask(f->ir, inst);
        branches += wf_is_terminator(inst) && (inst->flags & WF_DIVERGENT);
        barriers += wf_is_group_barrier(f->ir, inst);
        f->barriers[f->block_of[inst->id] + 1] = barriers;
        f->mask_users[f->block_of[inst->id] + 1] = users;
        f->divergent_branches[f->block_of[inst->id] + 1] = branches;
    }
}

void wf_c_write_body(wf_emitter *e) {
    wf_ir *ir = e->ir;
    flow f = {.e = e, .ir = ir, .block_of = wf_number_blocks(ir), .kernel.label = "end"};
    f.incoming = wf_ir_alloc(ir, ir->bound, sizeof *f.incoming);
    f.is_case = wf_ir_alloc(ir, ir->bound, sizeof *f.is_case);
    f.written = wf_ir_alloc(ir, ir->bound, sizeof *f.written);
    count_by_block(&f);
    if (splits(&f)) {
        wf_c_line(e, "wf_mask mask = %s;", wf_c_entry_mask(e));
    }
    f.joins_jumps =
        e->target->quirks & WF_QUIRK_ASSUMES_UNIFORM_BRANCHES && f.barriers[f.block_count] > 0;
    write_sequence(&f, 0, ir->body.first->id, true);
    write_joins(&f, &f.kernel);
}
