/* The user's functions, and the entry point with its built-in values. */
#include "compiler/frontends/wgsl/unit.h"

#define MAX_CALL_DEPTH 64

/* A function that is being built. Its callers' code waits here. */
typedef struct frame {
    wf_wgsl_function function;
    wf_wgsl_context outer;
    wf_list outer_body, outer_locals;
    wf_list parameters;
    wf_id arguments[WF_WGSL_MAX_PARAMETERS],
        types[1 + WF_WGSL_MAX_PARAMETERS]; /* the result's type is first */
    uint32_t count;
} frame;

static void open_frame(wf_wgsl_unit *u, frame *f, wf_wgsl_type *result) {
    wf_ir *ir = u->ir;
    *f = (frame){.function.result = result,
                 .outer = u->now,
                 .outer_body = ir->body,
                 .outer_locals = ir->locals};
    f->types[0] =
        result ? wf_wgsl_type_id(u, result, false) : wf_intern(ir, SpvOpTypeVoid, 0, 0, NULL);
    ir->body = ir->locals = (wf_list){0};
    u->now = (wf_wgsl_context){&f->function, .live = true};
    u->scope++;
    wf_wgsl_start_block(u, wf_label(ir));
}

static void move_all(wf_list *to, wf_list *from) {
    while (from->first) {
        wf_inst *inst = from->first;
        wf_unlink(from, inst);
        wf_link(to, NULL, inst);
    }
}

static void lower_body(wf_wgsl_unit *u, wf_wgsl_global *global) {
    const wf_wgsl_node *node = global->node;
    if (++u->call_depth > MAX_CALL_DEPTH) {
        wf_wgsl_refuse(u, "calls are nested over %d deep", MAX_CALL_DEPTH);
    }
    global->resolving = true;
    wf_wgsl_lower_statements(u, node->body);
    global->resolving = false;
    u->call_depth--;
    if (u->now.live && u->now.function->result) {
        wf_wgsl_point_at(u, node);
        wf_wgsl_fail(u, "'%s' can reach its end without a return", wf_wgsl_spelling(node));
    }
    wf_wgsl_insert(u, SpvOpReturn, 0, 0, NULL);
}

/* Adds the function to the module, and goes back to its caller. */
static wf_id close_frame(wf_wgsl_unit *u, frame *f) {
    wf_ir *ir = u->ir;
    wf_id type = wf_intern(ir, SpvOpTypeFunction, 0, 1 + f->count, f->types);
    wf_inst *function =
        wf_create(ir, SpvOpFunction, f->types[0], WF_WORDS(SpvFunctionControlMaskNone, type));
    wf_inst *label = ir->body.first;
    wf_unlink(&ir->body, label);
    wf_link(&u->functions, NULL, function);
    move_all(&u->functions, &f->parameters);
    wf_link(&u->functions, NULL, label);
    move_all(&u->functions, &ir->locals);
    move_all(&u->functions, &ir->body);
    wf_link(&u->functions, NULL, wf_create(ir, SpvOpFunctionEnd, 0, 0, NULL));
    wf_wgsl_close_scope(u);
    ir->body = f->outer_body;
    ir->locals = f->outer_locals;
    u->now = f->outer;
    return function->id;
}

/* ---- Calls ---- */

/* Returns the parameter that stands for an id of the caller's. */
static wf_id pass(wf_wgsl_unit *u, frame *f, wf_id argument) {
    if (f->count == WF_WGSL_MAX_PARAMETERS) {
        wf_wgsl_refuse(u, "a function has over %d parameters", WF_WGSL_MAX_PARAMETERS);
    }
    wf_inst *parameter =
        wf_create(u->ir, SpvOpFunctionParameter, wf_def(u->ir, argument)->type, 0, NULL);
    wf_link(&f->parameters, NULL, parameter);
    f->arguments[f->count++] = argument;
    f->types[f->count] = parameter->type;
    return parameter->id;
}

/* SPIR-V passes only whole variables, so the indices go beside them. */
static const wf_wgsl_path *pass_path(wf_wgsl_unit *u, frame *f, const wf_wgsl_path *path,
                                     bool local) {
    wf_wgsl_path *copy = wf_ir_alloc(u->ir, 1, sizeof *copy);
    copy->outer = path->outer ? pass_path(u, f, path->outer, local) : NULL;
    bool passed = path->outer ? !wf_is_constant(u->ir, path->id) : local;
    copy->id = passed ? pass(u, f, path->id) : path->id;
    return copy;
}

/* A type in a function's signature, which sees no local names. */
static wf_wgsl_type *signature_type(wf_wgsl_unit *u, const wf_wgsl_node *node) {
    wf_wgsl_context before = u->now;
    u->now = (wf_wgsl_context){0};
    wf_wgsl_type *type = wf_wgsl_resolve_type(u, node);
    u->now = before;
    if (type->kind < WF_WGSL_POINTER && !wf_wgsl_is_constructible(type)) {
        wf_wgsl_fail(u, "%s cannot be passed or returned as a value", wf_wgsl_type_name(u, type));
    }
    return type;
}

static void check_call(wf_wgsl_unit *u, wf_wgsl_global *callee, const wf_wgsl_call *call) {
    const wf_wgsl_node *node = callee->node;
    if (!u->now.function) {
        wf_wgsl_fail(u, "'%s' can only be called in a function", call->name);
    }
    if (callee->resolving) {
        wf_wgsl_fail(u, "'%s' calls itself, but WGSL has no recursion", call->name);
    }
    if (wf_wgsl_attribute(node, "compute") || wf_wgsl_attribute(node, "vertex") ||
        wf_wgsl_attribute(node, "fragment")) {
        wf_wgsl_fail(u, "'%s' is an entry point, and cannot be called", call->name);
    }
    if (call->count != wf_wgsl_count(node->list)) {
        wf_wgsl_fail(u, "'%s' takes %u arguments, but is given %u", call->name,
                     wf_wgsl_count(node->list), call->count);
    }
    callee->type = node->type ? signature_type(u, node->type) : NULL;
    if (callee->type && callee->type->kind >= WF_WGSL_POINTER) {
        wf_wgsl_fail(u, "a function cannot return %s", wf_wgsl_type_name(u, callee->type));
    }
    wf_wgsl_value *value = call->arguments;
    for (const wf_wgsl_node *parameter = node->list, *argument = call->node->list; parameter;
         parameter = parameter->next, argument = argument->next, value++) {
        wf_wgsl_type *type = signature_type(u, parameter->type);
        wf_wgsl_point_at(u, argument);
        *value = wf_wgsl_convert(u, *value, type);
    }
}

wf_wgsl_value wf_wgsl_call_function(wf_wgsl_unit *u, wf_wgsl_global *callee,
                                    const wf_wgsl_call *call) {
    check_call(u, callee, call);
    wf_id words[1 + WF_WGSL_MAX_PARAMETERS] = {callee->id};
    uint32_t count = call->count;
    for (uint32_t n = 0; callee->id && n < count; n++) {
        words[1 + n] = wf_wgsl_id(u, call->arguments[n]);
    }
    if (!callee->id) {
        frame f;
        bool reusable = true;
        open_frame(u, &f, callee->type);
        const wf_wgsl_value *argument = call->arguments;
        for (const wf_wgsl_node *parameter = callee->node->list; parameter;
             parameter = parameter->next) {
            wf_wgsl_value value = *argument++;
            reusable &= value.type->kind < WF_WGSL_POINTER;
            if (value.type->kind < WF_WGSL_POINTER) {
                value = (wf_wgsl_value){value.type, .id = pass(u, &f, wf_wgsl_id(u, value))};
            } else if (value.type->kind == WF_WGSL_POINTER) {
                value.path =
                    pass_path(u, &f, value.path, value.type->space == SpvStorageClassFunction);
            }
            wf_wgsl_bind(u, parameter, value);
        }
        lower_body(u, callee);
        words[0] = close_frame(u, &f);
        callee->id = reusable ? words[0] : 0;
        count = f.count;
        memcpy(words + 1, f.arguments, count * sizeof *words);
    }
    if (u->file) {
        WF_WGSL_DO(u, SpvOpLine, u->file, call->node->token->line, 0);
    }
    wf_id result =
        wf_wgsl_insert(u, SpvOpFunctionCall, wf_def(u->ir, words[0])->type, 1 + count, words);
    return (wf_wgsl_value){callee->type, .id = result};
}

/* ---- The entry point ---- */

static wf_wgsl_value built_in_value(wf_wgsl_unit *u, const wf_wgsl_node *declaration,
                                    wf_wgsl_type *type) {
    static const struct {
        const char *name;
        SpvBuiltIn builtin;
        uint32_t count;
    } values[] = {
        {"global_invocation_id", SpvBuiltInGlobalInvocationId, 3},
        {"local_invocation_id", SpvBuiltInLocalInvocationId, 3},
        {"local_invocation_index", SpvBuiltInLocalInvocationIndex, 1},
        {"workgroup_id", SpvBuiltInWorkgroupId, 3},
        {"num_workgroups", SpvBuiltInNumWorkgroups, 3},
        {"subgroup_invocation_id", SpvBuiltInSubgroupLocalInvocationId, 1},
        {"subgroup_size", SpvBuiltInSubgroupSize, 1},
        {"subgroup_id", SpvBuiltInSubgroupId, 1},
        {"num_subgroups", SpvBuiltInNumSubgroups, 1},
    };
    const wf_wgsl_node *attribute = wf_wgsl_attribute(declaration, "builtin");
    wf_wgsl_point_at(u, attribute ? attribute->list : declaration);
    size_t n = 0;
    while (!attribute || !wf_wgsl_is(attribute->list, values[n].name)) {
        if (++n == WF_COUNT(values)) {
            wf_wgsl_fail(u, "a compute shader's inputs must be its built-in values, such as "
                            "@builtin(global_invocation_id)");
        }
    }
    wf_wgsl_type *wanted = wf_wgsl_vector(u, wf_wgsl_scalar(u, WF_WGSL_U32), values[n].count);
    if (type != wanted || u->inputs >> n & 1) {
        wf_wgsl_fail(u, "%s can be declared once, as %s", values[n].name,
                     wf_wgsl_type_name(u, wanted));
    }
    u->inputs |= 1U << n;
    if (strstr(values[n].name, "subgroup")) {
        wf_wgsl_require(u, SpvCapabilityGroupNonUniform);
    }
    wf_wgsl_type *pointer = wf_wgsl_pointer(u, type, SpvStorageClassInput, WEFT_ACCESS_READ);
    wf_id variable = wf_wgsl_declare(u, SpvOpVariable, wf_wgsl_type_id(u, pointer, false),
                                     WF_WORDS(SpvStorageClassInput));
    WF_DECORATE(u->ir, variable, SpvDecorationBuiltIn, values[n].builtin);
    return WF_WGSL_EMIT(u, SpvOpLoad, type, variable);
}

static wf_wgsl_value input(wf_wgsl_unit *u, const wf_wgsl_node *parameter) {
    wf_wgsl_type *type = signature_type(u, parameter->type);
    if (!type->members) {
        return built_in_value(u, parameter, type);
    }
    wf_wgsl_value *parts = wf_ir_alloc(u->ir, type->count, sizeof *parts);
    uint32_t n = 0;
    for (const wf_wgsl_node *field = type->fields; field; field = field->next, n++) {
        parts[n] = built_in_value(u, field, type->members[n].type);
    }
    return wf_wgsl_compose(u, type, parts);
}

/* Sets the private variables whose initialisers depend on overrides. */
static void initialize_variables(wf_wgsl_unit *u) {
    u->now = (wf_wgsl_context){.live = true};
    for (const wf_wgsl_node *node = u->declarations; node; node = node->next) {
        const wf_wgsl_global *global = node->token->symbol->global;
        if (node->kind == WF_WGSL_VAR && global->computed) {
            wf_wgsl_store(u, global->value,
                          wf_wgsl_value_of(u, node->right, global->value.type->element));
        }
    }
}

wf_id wf_wgsl_build_entry_point(wf_wgsl_unit *u, wf_wgsl_global *entry) {
    const wf_wgsl_node *node = entry->node;
    if (node->type) {
        wf_wgsl_point_at(u, node->type);
        wf_wgsl_fail(u, "a compute shader returns no value");
    }
    frame f;
    open_frame(u, &f, NULL);
    for (const wf_wgsl_node *parameter = node->list; parameter; parameter = parameter->next) {
        wf_wgsl_bind(u, parameter, input(u, parameter));
    }
    wf_branch_into(u->ir, wf_label(u->ir));
    wf_inst *prologue_end = u->ir->body.last->previous;
    lower_body(u, entry);
    wf_set_cursor(u->ir, prologue_end);
    initialize_variables(u);
    wf_set_cursor(u->ir, NULL);
    return close_frame(u, &f);
}
