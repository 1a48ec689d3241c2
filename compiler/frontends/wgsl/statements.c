/* Statements, as structured control flow. */
#include "compiler/frontends/wgsl/unit.h"

#include <stdio.h>

static void lower(wf_wgsl_unit *u, const wf_wgsl_node *node);

/* ---- Scopes ---- */

void wf_wgsl_bind(wf_wgsl_unit *u, const wf_wgsl_node *declaration, wf_wgsl_value value) {
    wf_wgsl_symbol *symbol = declaration->token->symbol;
    if (symbol->local && symbol->local->scope == u->scope) {
        wf_wgsl_point_at(u, declaration);
        wf_wgsl_fail(u, "'%s' is already declared here", symbol->text);
    }
    const wf_wgsl_exits *loop = u->now.function->exits;
    bool skipped = loop && loop->continues && !loop->in_continuing;
    wf_wgsl_local *local = wf_ir_alloc(u->ir, 1, sizeof *local);
    *local = (wf_wgsl_local){u->locals, symbol->local,         symbol, u->now.function,
                             u->scope,  skipped ? loop : NULL, value};
    u->locals = symbol->local = local;
}

void wf_wgsl_close_scope(wf_wgsl_unit *u) {
    for (; u->locals && u->locals->scope == u->scope; u->locals = u->locals->previous) {
        u->locals->symbol->local = u->locals->shadowed;
    }
    u->scope--;
}

void wf_wgsl_lower_statements(wf_wgsl_unit *u, const wf_wgsl_node *block) {
    for (const wf_wgsl_node *node = block->list; node; node = node->next) {
        lower(u, node);
    }
}

/* ---- Declarations and assignments ---- */

void wf_wgsl_check_assertion(wf_wgsl_unit *u, const wf_wgsl_node *node) {
    if (!wf_wgsl_constant_of(u, node->left, wf_wgsl_scalar(u, WF_WGSL_BOOL)).integer) {
        wf_wgsl_point_at(u, node);
        wf_wgsl_fail(u, "this assertion is false");
    }
}

static void declare(wf_wgsl_unit *u, const wf_wgsl_node *node) {
    wf_wgsl_type *type = node->type ? wf_wgsl_resolve_type(u, node->type) : NULL;
    if (node->kind == WF_WGSL_CONST) {
        wf_wgsl_bind(u, node, wf_wgsl_constant_of(u, node->right, type));
        return;
    }
    wf_wgsl_value value = node->right
                              ? wf_wgsl_concretize(u, wf_wgsl_value_of(u, node->right, type))
                              : wf_wgsl_zero(type);
    wf_wgsl_point_at(u, node);
    bool names_pointer = node->kind == WF_WGSL_LET && value.type->kind >= WF_WGSL_POINTER;
    if (!names_pointer && !wf_wgsl_is_constructible(value.type)) {
        wf_wgsl_fail(u, "a variable in a function cannot hold %s",
                     wf_wgsl_type_name(u, value.type));
    }
    if (node->templates && (!wf_wgsl_is(node->templates, "function") || node->templates->next)) {
        wf_wgsl_fail(u, "a variable in a function can only be var<function>");
    }
    if (node->kind == WF_WGSL_VAR) {
        value = wf_wgsl_temporary(u, value);
    } else if (value.constant) {
        value = (wf_wgsl_value){value.type, .id = wf_wgsl_id(u, value)};
    }
    wf_wgsl_bind(u, node, value);
}

static void assign(wf_wgsl_unit *u, const wf_wgsl_node *node) {
    if (!node->left) {
        wf_wgsl_value_of(u, node->right, NULL);
        return;
    }
    wf_wgsl_value target = wf_wgsl_evaluate(u, node->left);
    if (!target.reference || !(target.type->access & WEFT_ACCESS_WRITE)) {
        wf_wgsl_fail(u, "this cannot be assigned to, since it is %s",
                     target.reference ? "read-only" : "no variable, nor one part of a variable");
    }
    wf_wgsl_type *type = target.type->element;
    if (!wf_wgsl_is_constructible(type)) {
        wf_wgsl_fail(u, "%s cannot be assigned to%s", wf_wgsl_type_name(u, type),
                     type->kind == WF_WGSL_ATOMIC ? "; use atomicStore" : "");
    }
    if (wf_wgsl_is(node, "=")) {
        wf_wgsl_store(u, target, wf_wgsl_value_of(u, node->right, type));
        return;
    }
    wf_wgsl_value old = wf_wgsl_load(u, target);
    wf_wgsl_value operand = node->right
                                ? wf_wgsl_value_of(u, node->right, NULL)
                                : wf_wgsl_integer(wf_wgsl_scalar(u, WF_WGSL_ABSTRACT_INT), 1);
    wf_wgsl_point_at(u, node);
    if (!node->right && !wf_wgsl_among(type, WF_WGSL_INTEGERS)) {
        wf_wgsl_fail(u, "'%s' takes an integer, but this is %s", wf_wgsl_spelling(node),
                     wf_wgsl_type_name(u, type));
    }
    char sign[3] = "";
    (void)snprintf(sign, sizeof sign, "%.*s", (int)strlen(wf_wgsl_spelling(node)) - 1,
                   wf_wgsl_spelling(node));
    wf_wgsl_store(u, target, wf_wgsl_convert(u, wf_wgsl_binary(u, sign, old, operand), type));
}

/* ---- Flow ---- */

/* Ends the open block, if there is one, and notes that the label is reached. */
static void jump(wf_wgsl_unit *u, wf_id label, bool *reached) {
    *reached |= u->now.live;
    WF_WGSL_DO(u, SpvOpBranch, label);
    u->now.live = false;
}

/* Starts a block of a construct whose header was `live`. */
static void enter(wf_wgsl_unit *u, bool live, wf_id label) {
    u->now.live = live;
    wf_wgsl_start_block(u, label);
}

static void enter_merge(wf_wgsl_unit *u, bool live, wf_id label, bool reached) {
    enter(u, live, label);
    if (!reached) {
        wf_wgsl_insert(u, SpvOpUnreachable, 0, 0, NULL);
        u->now.live = false;
    }
}

static wf_id condition(wf_wgsl_unit *u, const wf_wgsl_node *node) {
    return wf_wgsl_id(u, wf_wgsl_value_of(u, node, wf_wgsl_scalar(u, WF_WGSL_BOOL)));
}

static void lower_if(wf_wgsl_unit *u, const wf_wgsl_node *node) {
    wf_id test = condition(u, node->left);
    wf_id taken = wf_label(u->ir), merge = wf_label(u->ir),
          other = node->right ? wf_label(u->ir) : merge;
    bool live = u->now.live, reached = !node->right;
    WF_WGSL_DO(u, SpvOpSelectionMerge, merge, SpvSelectionControlMaskNone);
    WF_WGSL_DO(u, SpvOpBranchConditional, test, taken, other);
    enter(u, live, taken);
    lower(u, node->body);
    jump(u, merge, &reached);
    if (node->right) {
        enter(u, live, other);
        lower(u, node->right);
        jump(u, merge, &reached);
    }
    enter_merge(u, live, merge, reached);
}

/* The operands of an OpSwitch, and the label of each clause. */
typedef struct jump_table {
    uint32_t words[2 + 2 * WF_WGSL_MAX_MEMBERS], count;
    wf_id labels[WF_WGSL_MAX_MEMBERS + 1];
} jump_table;

static void add_selector(wf_wgsl_unit *u, jump_table *table, const wf_wgsl_node *selector,
                         wf_wgsl_type *type, wf_id label) {
    wf_wgsl_point_at(u, selector);
    if (selector->kind == WF_WGSL_DEFAULT) {
        if (table->words[1]) {
            wf_wgsl_fail(u, "the switch has a default already");
        }
        table->words[1] = label;
        return;
    }
    uint32_t bits = (uint32_t)wf_wgsl_constant_of(u, selector, type).integer;
    for (uint32_t n = 2; n < table->count; n += 2) {
        if (table->words[n] == bits) {
            wf_wgsl_fail(u, "the switch has this case already");
        }
    }
    if (table->count == WF_COUNT(table->words)) {
        wf_wgsl_refuse(u, "a switch has over %d cases", WF_WGSL_MAX_MEMBERS);
    }
    table->words[table->count++] = bits;
    table->words[table->count++] = label;
}

/* An abstract value takes the type of the cases. */
static wf_wgsl_value switched_value(wf_wgsl_unit *u, const wf_wgsl_node *node) {
    wf_wgsl_value value = wf_wgsl_value_of(u, node->left, NULL);
    for (const wf_wgsl_node *clause = node->list; clause; clause = clause->next) {
        for (const wf_wgsl_node *each = clause->list;
             each && value.type->kind == WF_WGSL_ABSTRACT_INT; each = each->next) {
            value = each->kind == WF_WGSL_DEFAULT
                        ? value
                        : wf_wgsl_convert(u, value, wf_wgsl_constant_of(u, each, NULL).type);
        }
    }
    value = wf_wgsl_concretize(u, value);
    if (!wf_wgsl_among(value.type, 1 << WF_WGSL_I32 | 1 << WF_WGSL_U32)) {
        wf_wgsl_fail(u, "a switch takes i32 or u32, but this is %s",
                     wf_wgsl_type_name(u, value.type));
    }
    return value;
}

static void lower_switch(wf_wgsl_unit *u, const wf_wgsl_node *node) {
    wf_wgsl_value value = switched_value(u, node);
    wf_wgsl_spend(u, 256);
    jump_table *table = wf_ir_alloc(u->ir, 1, sizeof *table);
    table->words[0] = wf_wgsl_id(u, value);
    table->count = 2;
    uint32_t n = 0;
    for (const wf_wgsl_node *clause = node->list; clause; clause = clause->next) {
        wf_id label = wf_label(u->ir);
        for (const wf_wgsl_node *each = clause->list; each; each = each->next) {
            add_selector(u, table, each, value.type, label);
        }
        table->labels[n++] = label;
    }
    if (!table->words[1]) {
        wf_wgsl_point_at(u, node);
        wf_wgsl_fail(u, "a switch needs a default");
    }
    bool live = u->now.live;
    wf_wgsl_exits exits = {u->now.function->exits, .merge = wf_label(u->ir)};
    u->now.function->exits = &exits;
    WF_WGSL_DO(u, SpvOpSelectionMerge, exits.merge, SpvSelectionControlMaskNone);
    wf_wgsl_insert(u, SpvOpSwitch, 0, table->count, table->words);
    n = 0;
    for (const wf_wgsl_node *clause = node->list; clause; clause = clause->next) {
        enter(u, live, table->labels[n++]);
        lower(u, clause->body);
        jump(u, exits.merge, &exits.breaks);
    }
    u->now.function->exits = exits.outer;
    enter_merge(u, live, exits.merge, exits.breaks);
}

static void lower_continuing(wf_wgsl_unit *u, const wf_wgsl_node *block, wf_wgsl_exits *exits,
                             wf_id header, bool live) {
    wf_id leaves = 0;
    enter(u, live, exits->continuing);
    u->now.live = exits->continues;
    exits->in_continuing = true;
    u->scope++;
    for (const wf_wgsl_node *node = block ? block->list : NULL; node; node = node->next) {
        if (node->kind == WF_WGSL_BREAK_IF && !node->next) {
            leaves = condition(u, node->left);
        } else {
            lower(u, node);
        }
    }
    wf_wgsl_close_scope(u);
    if (exits->continues && !u->now.live) {
        wf_wgsl_fail(u, "the continuing block never ends");
    }
    u->now.live = live;
    if (leaves && exits->continues) {
        exits->breaks = true;
        WF_WGSL_DO(u, SpvOpBranchConditional, leaves, exits->merge, header);
    } else {
        WF_WGSL_DO(u, SpvOpBranch, header);
    }
}

static void lower_loop(wf_wgsl_unit *u, const wf_wgsl_node *node) {
    wf_id header = wf_label(u->ir), first = wf_label(u->ir);
    wf_wgsl_exits exits = {u->now.function->exits, wf_label(u->ir), .continuing = wf_label(u->ir)};
    bool live = u->now.live;
    WF_WGSL_DO(u, SpvOpBranch, header);
    wf_wgsl_start_block(u, header);
    WF_WGSL_DO(u, SpvOpLoopMerge, exits.merge, exits.continuing, SpvLoopControlMaskNone);
    WF_WGSL_DO(u, SpvOpBranch, first);
    wf_wgsl_start_block(u, first);
    if (node->left) {
        wf_id test = condition(u, node->left), body = wf_label(u->ir);
        WF_WGSL_DO(u, SpvOpBranchConditional, test, body, exits.merge);
        wf_wgsl_start_block(u, body);
        exits.breaks = true;
    }
    u->now.function->exits = &exits;
    u->scope++;
    if (wf_wgsl_is(node, "loop")) { /* Its continuing block sees the names of its body. */
        wf_wgsl_lower_statements(u, node->body);
    } else {
        lower(u, node->body);
    }
    jump(u, exits.continuing, &exits.continues);
    lower_continuing(u, node->right, &exits, header, live);
    wf_wgsl_close_scope(u);
    u->now.function->exits = exits.outer;
    enter_merge(u, live, exits.merge, exits.breaks);
}

static void leave(wf_wgsl_unit *u, const wf_wgsl_node *node) {
    wf_wgsl_exits *exits = u->now.function->exits;
    while (exits && node->kind == WF_WGSL_CONTINUE && !exits->continuing) {
        exits = exits->outer;
    }
    if (!exits || exits->in_continuing) {
        wf_wgsl_fail(u, "'%s' %s", wf_wgsl_spelling(node),
                     exits ? "cannot leave a continuing block" : "is outside any loop");
    }
    if (node->kind == WF_WGSL_BREAK) {
        jump(u, exits->merge, &exits->breaks);
    } else {
        jump(u, exits->continuing, &exits->continues);
    }
}

static void lower_return(wf_wgsl_unit *u, const wf_wgsl_node *node) {
    wf_wgsl_type *type = u->now.function->result;
    for (const wf_wgsl_exits *exits = u->now.function->exits; exits; exits = exits->outer) {
        if (exits->in_continuing) {
            wf_wgsl_fail(u, "'return' cannot leave a continuing block");
        }
    }
    if (!type != !node->left) {
        wf_wgsl_fail(u, "this function returns %s", type ? wf_wgsl_type_name(u, type) : "no value");
    }
    if (type) {
        WF_WGSL_DO(u, SpvOpReturnValue, wf_wgsl_id(u, wf_wgsl_value_of(u, node->left, type)));
    } else {
        wf_wgsl_insert(u, SpvOpReturn, 0, 0, NULL);
    }
    u->now.live = false;
}

static void lower(wf_wgsl_unit *u, const wf_wgsl_node *node) {
    wf_wgsl_point_at(u, node);
    wf_wgsl_descend(&u->text);
    wf_wgsl_spend(u, 1);
    if (u->file) {
        WF_WGSL_DO(u, SpvOpLine, u->file, node->token->line, 0);
    }
    switch (node->kind) {
    case WF_WGSL_BLOCK:
        u->scope++;
        wf_wgsl_lower_statements(u, node);
        wf_wgsl_close_scope(u);
        break;
    case WF_WGSL_ASSERT:
        wf_wgsl_check_assertion(u, node);
        break;
    case WF_WGSL_ASSIGNMENT:
        assign(u, node);
        break;
    case WF_WGSL_CALL:
        wf_wgsl_evaluate_call(u, node, false);
        break;
    case WF_WGSL_IF:
        lower_if(u, node);
        break;
    case WF_WGSL_SWITCH:
        lower_switch(u, node);
        break;
    case WF_WGSL_LOOP:
        lower_loop(u, node);
        break;
    case WF_WGSL_BREAK:
    case WF_WGSL_CONTINUE:
        leave(u, node);
        break;
    case WF_WGSL_RETURN:
        lower_return(u, node);
        break;
    case WF_WGSL_BREAK_IF:
        wf_wgsl_fail(u, "'break if' must be the last statement of a continuing block");
    case WF_WGSL_DISCARD:
        wf_wgsl_fail(u,
                     "'discard' is for fragment shaders, and cannot be used in a compute shader");
    default:
        declare(u, node);
    }
    u->text.depth--;
}
