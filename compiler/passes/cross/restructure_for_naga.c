/* Rewrites the control flow and the constants that naga, the shader translator of wgpu, would read
 * wrongly. */

#include "compiler/passes/helpers.h"

#include <string.h>

/* naga loses some of the values that reach a phi from a switch, so all phis become variables. */
static void store_phis(wf_ir *ir) {
    wf_inst **ends = wf_ir_alloc(ir, ir->bound, sizeof *ends); /* by label: its merge or branch */
    wf_id label = 0;
    WF_EACH(inst, ir->body) {
        label = inst->op == SpvOpLabel ? inst->id : label;
        bool merges = ends[label] &&
                      (ends[label]->op == SpvOpLoopMerge || ends[label]->op == SpvOpSelectionMerge);
        ends[label] = merges ? ends[label] : inst;
    }
    WF_EACH(inst, ir->body) {
        if (inst->op == SpvOpPhi) {
            wf_id variable = wf_local(ir, inst->type);
            for (uint32_t n = 0; n < inst->count; n += 2) {
                wf_insert_unfolded(ir, ends[inst->args[n + 1]],
                                   wf_create(ir, SpvOpStore, 0, WF_WORDS(variable, inst->args[n])));
            }
            inst->op = SpvOpLoad;
            inst->args[0] = variable;
            inst->count = 1;
        }
    }
}

/* naga's logical operations take only scalars. */
static void select_for_logic(wf_ir *ir) {
    WF_EACH(inst, ir->body) {
        if ((inst->op == SpvOpLogicalOr || inst->op == SpvOpLogicalAnd) &&
            wf_part_count(ir, inst->type)) {
            wf_id a = inst->args[0];
            wf_id b = inst->args[1];
            bool either = inst->op == SpvOpLogicalOr;
            wf_replace(ir, inst,
                       wf_insert_unfolded(ir, inst,
                                          wf_create(ir, SpvOpSelect, inst->type,
                                                    WF_WORDS(a, either ? a : b, either ? b : a))));
        }
    }
    wf_update_all_operands(ir);
}

/* Some operands of naga's atomics must come from the block that they are in. */
static void reload_for_atomics(wf_ir *ir) {
    WF_EACH(inst, ir->body) {
        bool atomic = inst->op >= SpvOpAtomicStore && inst->op <= SpvOpAtomicXor;
        for (uint32_t n = 3; atomic && n < inst->count; n++) {
            wf_id type = wf_def(ir, inst->args[n])->type;
            wf_id variable = wf_local(ir, type);
            wf_insert_unfolded(ir, inst,
                               wf_create(ir, SpvOpStore, 0, WF_WORDS(variable, inst->args[n])));
            inst->args[n] =
                wf_insert_unfolded(ir, inst, wf_create(ir, SpvOpLoad, type, WF_WORDS(variable)));
        }
    }
}

static bool is_computed(const wf_inst *value) {
    return value->op == SpvOpBitcast || value->op == SpvOpCompositeConstruct;
}

/* WGSL has no infinite or NaN literals, so such constants are computed where the kernel starts. */
static void compute_special_constants(wf_ir *ir) {
    wf_inst *start = ir->body.first->next;
    WF_EACH(inst, ir->globals) {
        bool special = inst->op == SpvOpConstant && wf_def(ir, inst->type)->op == SpvOpTypeFloat &&
                       (inst->args[0] & 0x7F800000) == 0x7F800000;
        for (uint32_t n = 0; inst->op == SpvOpConstantComposite && n < inst->count; n++) {
            special |= is_computed(wf_def(ir, inst->args[n]));
        }
        if (special && inst->op == SpvOpConstant) {
            inst->args = memcpy(wf_ir_alloc(ir, 1, sizeof(wf_id)),
                                &(wf_id){wf_uint(ir, inst->args[0])}, sizeof(wf_id));
        }
        if (special) {
            inst->op = inst->op == SpvOpConstant ? SpvOpBitcast : SpvOpCompositeConstruct;
        }
    }
    for (wf_inst *inst = ir->globals.first, *next; inst; inst = next) {
        next = inst->next;
        if (is_computed(inst)) {
            wf_unlink(&ir->globals, inst);
            wf_insert_unfolded(ir, start, inst);
        }
    }
    WF_EACH(inst, ir->locals) {
        if (inst->count > 1 && is_computed(wf_def(ir, inst->args[1]))) {
            wf_insert_unfolded(ir, start,
                               wf_create(ir, SpvOpStore, 0, WF_WORDS(inst->id, inst->args[1])));
            inst->count = 1;
        }
    }
}

static bool is_branch(const wf_inst *inst) {
    return inst->op == SpvOpBranch || inst->op == SpvOpBranchConditional;
}

static bool is_case(const wf_inst *choice, wf_id label) {
    for (uint32_t n = 1; n < choice->count; n += 2) {
        if (choice->args[n] == label) {
            return true;
        }
    }
    return false;
}

/* Whether the switch goes to `label`. */
static wf_id selects(wf_ir *ir, const wf_inst *choice, wf_id label) {
    wf_id selected = wf_constant(ir, wf_bool_type(ir), choice->args[1] == label);
    for (uint32_t n = 2; n < choice->count; n += 2) {
        wf_id equal = wf_compare(ir, SpvOpIEqual, choice->args[0], choice->args[n]);
        selected = wf_select(
            ir, equal, wf_constant(ir, wf_bool_type(ir), choice->args[n + 1] == label), selected);
    }
    return selected;
}

/* The blocks of one case. */
typedef struct arm {
    wf_inst *first, *last;
    wf_id *fall; /* the operand by which it branches to another case, or null */
    bool entered_by_fall;
} arm;

static arm *find_arm(arm *arms, wf_id label) {
    while (arms->first->id != label) {
        arms++;
    }
    return arms;
}

/* Lists the cases, ending with one that stands for the merge block. */
static arm *list_arms(wf_ir *ir, const wf_inst *choice, wf_id merge) {
    arm *arms = wf_ir_alloc(ir, choice->count, sizeof *arms);
    arm *open = NULL;
    for (wf_inst *at = choice->next; !open || open->first->id != merge; at = at->next) {
        if (!open || (at->op == SpvOpLabel && (at->id == merge || is_case(choice, at->id)))) {
            open = open ? open + 1 : arms;
            open->first = at;
        }
        open->last = at;
        for (uint32_t n = 0; is_branch(at) && n < wf_min(at->count, 3); n++) {
            if (at->args[n] != merge && at->args[n] != open->first->id &&
                is_case(choice, at->args[n])) {
                open->fall = &at->args[n];
            }
        }
    }
    for (const arm *each = arms; each < open; each++) {
        if (each->fall) {
            find_arm(arms, *each->fall)->entered_by_fall = true;
        }
    }
    return arms;
}

/* Moves a case before `end`, behind a test in the block `test`. Returns the next test's label. */
static wf_id move_arm(wf_ir *ir, const arm *moved, wf_id condition, wf_id test, wf_inst *end) {
    wf_id next = wf_label(ir);
    wf_set_cursor(ir, end);
    wf_start_block(ir, test);
    wf_insert_unfolded(
        ir, end,
        wf_create(ir, SpvOpSelectionMerge, 0, WF_WORDS(next, SpvSelectionControlMaskNone)));
    wf_insert_unfolded(
        ir, end,
        wf_create(ir, SpvOpBranchConditional, 0, WF_WORDS(condition, moved->first->id, next)));
    for (wf_inst *at = moved->first, *following; at; at = following) {
        following = at == moved->last ? NULL : at->next;
        wf_unlink(&ir->body, at);
        wf_insert_unfolded(ir, end, at);
    }
    return next;
}

/* naga is wrong about which cases fall through. This leaves the switch only its default, so that
 * `break` still works, and there tests for each case in turn. A case that does not leave goes on
 * into the next. */
static void chain_cases(wf_ir *ir, wf_inst *choice) {
    wf_id merge = choice->previous->args[0];
    arm *arms = list_arms(ir, choice, merge);
    const arm *last = find_arm(arms, merge);
    wf_id first = wf_label(ir);
    wf_id test = first;
    for (const arm *head = arms; head < last; head++) {
        wf_id entered = wf_constant(ir, wf_bool_type(ir), false);
        for (const arm *each = head->entered_by_fall ? NULL : head; each;) {
            wf_set_cursor(ir, choice->previous);
            entered = wf_binary(ir, SpvOpLogicalOr, entered, selects(ir, choice, each->first->id));
            test = move_arm(ir, each, entered, test, last->first);
            wf_id *fall = each->fall;
            each = fall ? find_arm(arms, *fall) : NULL;
            if (fall) {
                *fall = test;
            }
        }
    }
    wf_set_cursor(ir, last->first);
    wf_start_block(ir, test);
    wf_insert_unfolded(ir, last->first,
                       is_case(choice, merge) ? wf_create(ir, SpvOpBranch, 0, WF_WORDS(merge))
                                              : wf_create(ir, SpvOpUnreachable, 0, 0, NULL));
    choice->args[1] = first;
    choice->count = 2;
}

/* The merge block of the innermost loop around an instruction, or 0. */
static wf_id loop_exit(const wf_inst *inst, wf_id *passed) {
    for (const wf_inst *at = inst; at; at = at->previous) {
        if (at->op == SpvOpLabel) {
            passed[at->id] = inst->id;
        } else if (at->op == SpvOpLoopMerge && passed[at->args[0]] != inst->id) {
            return at->args[0];
        }
    }
    return 0;
}

/* naga reads a branch from within a switch out of the enclosing loop as leaving only the switch.
 * This makes it leave only the switch, and set a flag that leaves the loop afterwards. */
static void leave_in_two_steps(wf_ir *ir, wf_inst *choice, wf_id exit) {
    wf_id merge = choice->previous->args[0];
    wf_id flag = 0;
    wf_inst *at = choice;
    for (; at->op != SpvOpLabel || at->id != merge; at = at->next) {
        for (uint32_t n = 0; is_branch(at) && n < wf_min(at->count, 3); n++) {
            if (at->args[n] == exit) {
                flag = flag ? flag : wf_local(ir, wf_bool_type(ir));
                wf_set_cursor(ir, at->previous->op == SpvOpSelectionMerge ? at->previous : at);
                wf_store(ir, flag,
                         n == 0   ? wf_constant(ir, wf_bool_type(ir), true)
                         : n == 1 ? at->args[0]
                                  : wf_build(ir, SpvOpLogicalNot, wf_bool_type(ir), at->args[0]));
                at->args[n] = merge;
            }
        }
    }
    if (flag) {
        wf_id leaves = wf_label(ir);
        wf_id stays = wf_label(ir);
        wf_set_cursor(ir, choice->previous);
        wf_store(ir, flag, wf_constant(ir, wf_bool_type(ir), false));
        wf_set_cursor(ir, at->next);
        wf_id set = wf_load(ir, flag);
        wf_build(ir, SpvOpSelectionMerge, 0, stays, SpvSelectionControlMaskNone);
        wf_build(ir, SpvOpBranchConditional, 0, set, leaves, stays);
        wf_start_block(ir, leaves);
        wf_build(ir, SpvOpBranch, 0, exit);
        wf_start_block(ir, stays);
    }
}

static void restructure_switches(wf_ir *ir) {
    wf_id *passed = wf_ir_alloc(ir, ir->bound, sizeof *passed);
    for (wf_inst *inst = ir->body.last; inst; inst = inst->previous) { /* inner ones first */
        wf_id exit = inst->op == SpvOpSwitch ? loop_exit(inst, passed) : 0;
        if (exit) {
            leave_in_two_steps(ir, inst, exit);
        }
    }
    WF_EACH(inst, ir->body) {
        if (inst->op == SpvOpSwitch && inst->count > 2) {
            chain_cases(ir, inst);
        }
    }
}

bool wf_restructure_for_naga(wf_ir *ir) {
    select_for_logic(ir);
    store_phis(ir);
    reload_for_atomics(ir);
    restructure_switches(ir);
    compute_special_constants(ir);
    return true;
}
