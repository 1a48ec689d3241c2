/* Structured blocks as statements. By now there are no phis, a switch has only its default, and no
 * branch leaves a loop from within a switch. */
#include "compiler/targets/wgsl/writer.h"

/* Where a branch goes if it is written as nothing, as `break` and as `continue`. */
typedef struct exits {
    wf_id end, broken, continued;
} exits;

static void write_run(wf_wgsl *w, wf_id label, exits to);

/* The braces are open. */
static void write_nested(wf_wgsl *w, wf_id label, exits to) {
    w->depth++;
    write_run(w, label, to);
    w->depth--;
    wf_wgsl_line(w, "}");
}

/* Returns the block's merge instruction if it has one, else its terminator. */
static const wf_inst *write_statements(const wf_wgsl *w, wf_id label) {
    const wf_inst *inst = wf_def(w->ir, label)->next;
    for (; inst->op != SpvOpLoopMerge && inst->op != SpvOpSelectionMerge && !wf_is_terminator(inst);
         inst = inst->next) {
        if (!wf_wgsl_access(w, inst)) {
            wf_wgsl_compute(w, inst);
        }
    }
    return inst;
}

static const wf_inst *loop_merge_of(const wf_ir *ir, wf_id label) {
    const wf_inst *inst = wf_def(ir, label);
    while (inst->op != SpvOpLoopMerge && !wf_is_terminator(inst)) {
        inst = inst->next;
    }
    return inst->op == SpvOpLoopMerge ? inst : NULL;
}

static void write_loop(wf_wgsl *w, wf_id header, const wf_inst *merge) {
    wf_id again = merge->args[1];
    wf_wgsl_line(w, "loop {");
    w->depth++;
    write_statements(w, header);
    write_run(w, merge->next->args[0], (exits){again, merge->args[0], again});
    wf_wgsl_line(w, "continuing {");
    write_nested(w, again, (exits){header, merge->args[0], 0});
    w->depth--;
    wf_wgsl_line(w, "}");
}

static void write_selection(wf_wgsl *w, const wf_inst *branch, exits to) {
    if (branch->op == SpvOpSwitch) {
        wf_wgsl_line(w, "switch 0 { default {");
        write_nested(w, branch->args[1], (exits){to.end, to.end, to.continued});
        wf_wgsl_put(w, "}");
        return;
    }
    wf_wgsl_line(w, "if v%u {", branch->args[0]);
    write_nested(w, branch->args[1], to);
    if (branch->args[2] != to.end) {
        wf_wgsl_put(w, " else {");
        write_nested(w, branch->args[2], to);
    }
}

/* A conditional branch that opens no construct. Returns the label to go on with. */
static wf_id write_exit(wf_wgsl *w, const wf_inst *branch, exits to) {
    for (uint32_t side = 1; side <= 2; side++) {
        wf_id target = branch->args[side];
        wf_id other = branch->args[3 - side];
        const char *negation = side == 2 ? "!" : "";
        if (target == to.broken && other == to.end && !to.continued && to.end != to.broken &&
            loop_merge_of(w->ir, other)) {
            wf_wgsl_line(w, "break if %sv%u;", negation, branch->args[0]);
            return other;
        }
        if (target != to.end && (target == to.broken || target == to.continued)) {
            wf_wgsl_line(w, "if %sv%u { %s; }", negation, branch->args[0],
                         target == to.broken ? "break" : "continue");
            return other;
        }
    }
    write_selection(w, branch, to);
    return to.end;
}

/* Writes a block, or all the construct that it heads. Returns the label to go on with. */
static wf_id write_block(wf_wgsl *w, wf_id label, exits to) {
    const wf_inst *loop = loop_merge_of(w->ir, label);
    if (loop) {
        write_loop(w, label, loop);
        return loop->args[0];
    }
    const wf_inst *last = write_statements(w, label);
    switch (last->op) {
    case SpvOpSelectionMerge:
        write_selection(w, last->next, (exits){last->args[0], to.broken, to.continued});
        return last->args[0];
    case SpvOpBranchConditional:
        return write_exit(w, last, to);
    case SpvOpBranch:
        return last->args[0];
    case SpvOpReturn:
        wf_wgsl_line(w, "return;");
        return to.end;
    default:
        return to.end;
    }
}

static void write_run(wf_wgsl *w, wf_id label, exits to) {
    while (label != to.end && label != to.broken && label != to.continued) {
        label = write_block(w, label, to);
    }
    if (label != to.end) {
        wf_wgsl_line(w, "%s;", label == to.broken ? "break" : "continue");
    }
}

void wf_wgsl_body(wf_wgsl *w) {
    write_run(w, w->ir->body.first->id, (exits){0});
}
