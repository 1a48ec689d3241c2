#include "compiler/frontends/hlsl/scopes.h"

#define QUALIFIERS                                                                                 \
    "static const uniform extern volatile precise inline export groupshared shared "               \
    "globallycoherent row_major column_major unorm snorm in out inout typedef nointerpolation "    \
    "linear centroid noperspective"

typedef struct resolver {
    wf_symbol_table *table;
    wf_hlsl_decl **last;
    wf_hlsl_decl spare; /* stands in once memory has run out */
} resolver;

static wf_hlsl_decl *find_in(const resolver *state, const wf_hlsl_decl *scope,
                             const wf_token *name) {
    return wf_symbol_get(state->table, scope, name->text, (size_t)name->length);
}

static wf_hlsl_decl *declare(resolver *state, wf_hlsl_decl model) {
    wf_hlsl_decl *made = wf_symbol_allocate(state->table, sizeof *made);
    if (!made) {
        return &state->spare;
    }
    *made = model;
    *state->last = made;
    state->last = &made->next;
    if (model.name) {
        model.name->declaration = made;
    }
    if (model.name && model.kind != WF_DECLARES_CBUFFER) {
        wf_hlsl_decl *earlier = find_in(state, model.scope, model.name);
        made->overload = earlier && earlier->kind == WF_DECLARES_FUNCTION ? earlier : NULL;
        wf_symbol_set(state->table, model.scope, model.name->text, (size_t)model.name->length,
                      made);
    }
    return made;
}

static wf_hlsl_decl *open_block(resolver *state, wf_hlsl_decl *scope) {
    return declare(state, (wf_hlsl_decl){.kind = WF_DECLARES_BLOCK, .scope = scope});
}

static bool is_inside(const wf_token *token) {
    return token->kind && token->to_partner >= 0;
}

/* Resolves "a", "a::b" or "::a", and returns its last token. */
static wf_token *resolve_path(resolver *state, wf_hlsl_decl *scope, wf_token *at) {
    bool from_file = wf_token_is(at, "::");
    at += from_file;
    wf_hlsl_decl *found = NULL;
    for (; scope && !found; scope = scope->scope) {
        found = from_file && scope->scope ? NULL : find_in(state, scope, at);
    }
    if (found) {
        found->named_from_file |= from_file;
        found->outlives_loop |= found->loop_end && at >= found->loop_end;
    }
    for (at->declaration = found; wf_token_is(at + 1, "::") && at[2].kind == WF_TOKEN_WORD;) {
        at += 2;
        at->declaration = found = found ? find_in(state, found, at) : NULL;
    }
    return at;
}

static bool starts_path(const wf_token *at) {
    return (at + wf_token_is(at, "::"))->kind == WF_TOKEN_WORD;
}

static wf_token *resolve_range(resolver *state, wf_hlsl_decl *scope, wf_token *at, wf_token *end) {
    for (; at < end; at++) {
        if (starts_path(at) && !wf_token_is(at - 1, ".")) {
            at = resolve_path(state, scope, at);
        }
    }
    return end;
}

/* Resolves a token or a bracketed group, and returns what follows. */
static wf_token *resolve_group(resolver *state, wf_hlsl_decl *scope, wf_token *at) {
    return is_inside(at) ? resolve_range(state, scope, at, wf_token_after(at)) : at;
}

/* Only the arguments of attributes are names of the source's. */
static wf_token *read_attributes(resolver *state, wf_hlsl_decl *scope, wf_token *at) {
    for (; wf_token_is(at, "["); at = wf_token_after(at)) {
        for (wf_token *part = at; part < at + at->to_partner;) {
            part = wf_token_is(part, "(") ? resolve_group(state, scope, part) : part + 1;
        }
    }
    return at;
}

static wf_token *read_statement(resolver *state, wf_hlsl_decl *scope, wf_token *at,
                                wf_token *container);

/* Reads from the first statement of a block to its end. */
static wf_token *read_statements(resolver *state, wf_hlsl_decl *scope, wf_token *at,
                                 wf_token *container) {
    while (is_inside(at)) {
        at = read_statement(state, scope, at, container);
    }
    return at + (at->kind != WF_TOKEN_END);
}

/* Reads the qualifiers and the type, with a struct's members. Returns the first declared name, or
 * null if this is no declaration. */
static wf_token *read_type(resolver *state, wf_hlsl_decl *model, wf_token *at) {
    for (model->qualifiers = at; wf_token_is(at, QUALIFIERS);) {
        model->kind = wf_token_is(at++, "typedef") ? WF_DECLARES_TYPEDEF : model->kind;
    }
    bool is_struct = wf_token_is(at, "struct class");
    bool is_named = is_struct && at[1].kind == WF_TOKEN_WORD;
    if (is_struct && wf_token_is(at + 1 + is_named, "{")) {
        wf_hlsl_decl *made = declare(state, (wf_hlsl_decl){.kind = WF_DECLARES_STRUCT,
                                                           .scope = model->scope,
                                                           .start = model->start,
                                                           .name = is_named ? at + 1 : NULL});
        model->type = at + is_named;
        return read_statements(state, made, at + 2 + is_named, NULL);
    }
    at += is_struct ||
          (wf_token_is(at, "unsigned") && wf_token_is(at + 1, "int int1 int2 int3 int4"));
    if (!starts_path(at) || wf_token_is(at, WF_BEFORE_VALUES)) {
        return NULL;
    }
    model->type = at = resolve_path(state, model->scope, at);
    if (wf_token_is(++at, "<") && !model->type->declaration) {
        int depth = 0;
        do {
            depth += wf_token_is(at, "<") - wf_token_is(at, ">") - 2 * wf_token_is(at, ">>");
            at = wf_token_after(at);
        } while (depth > 0 && is_inside(at) && !wf_token_is(at, ";"));
        resolve_range(state, model->scope, model->type + 1, at);
    }
    at += wf_token_is(at, "const");
    return at->kind == WF_TOKEN_WORD ? at : NULL;
}

/* Reads a variable's name, lengths, semantics and initial value. */
static wf_token *read_variable(resolver *state, wf_hlsl_decl model, wf_token *at) {
    model.name = at++;
    while (wf_token_is(at, "[")) {
        at = resolve_group(state, model.scope, at);
    }
    declare(state, model);
    while (is_inside(at) && !wf_token_is(at, ", ; =")) {
        at = wf_token_after(at);
    }
    return wf_token_is(at, "=") ? resolve_range(state, model.scope, at, wf_expression_end(at)) : at;
}

static wf_token *read_function(resolver *state, wf_hlsl_decl model, wf_token *name) {
    model.kind = WF_DECLARES_FUNCTION;
    model.name = name;
    /* "void S::f() {}" defines what its scope has declared. */
    wf_hlsl_decl *function =
        wf_token_is(name - 1, "::") ? name->declaration : declare(state, model);
    wf_hlsl_decl *body = open_block(state, function ? function->scope : model.scope);
    for (wf_token *at = name + 2; is_inside(at); at += is_inside(at)) {
        wf_hlsl_decl parameter = {.kind = WF_DECLARES_PARAMETER, .scope = body, .start = at};
        wf_token *declared = read_type(state, &parameter, read_attributes(state, body, at));
        at = declared ? read_variable(state, parameter, declared) : wf_expression_end(at);
    }
    wf_token *at = name + 1;
    while (is_inside(at) && !wf_token_is(at, "{ ;")) {
        at = wf_token_after(at);
    }
    return wf_token_is(at, "{") ? read_statements(state, body, at + 1, NULL) : at;
}

/* Reads a declaration or an expression, with its `;`. */
static wf_token *read_simple(resolver *state, wf_hlsl_decl model, wf_token *at) {
    wf_token *name = read_type(state, &model, at);
    if (name && wf_token_is(name + 1, "::")) {
        name = resolve_path(state, model.scope, name);
    }
    if (name && name->kind == WF_TOKEN_WORD && wf_token_is(name + 1, "(")) {
        return read_function(state, model, name);
    }
    for (model.end = name ? name : at; is_inside(model.end) && !wf_token_is(model.end, ";");) {
        model.end = wf_token_after(model.end);
    }
    if (!name || wf_token_is(name - 1, "::")) {
        resolve_range(state, model.scope, at, model.end);
    } else {
        for (; name < model.end && name->kind == WF_TOKEN_WORD; name++) {
            name = read_variable(state, model, name);
        }
    }
    return model.end + is_inside(model.end);
}

/* The body of a branch or a loop is a scope even with no braces. */
static wf_token *read_body(resolver *state, wf_hlsl_decl *scope, wf_token *at) {
    return is_inside(at) ? read_statement(state, open_block(state, scope), at, NULL) : at;
}

static wf_token *read_for(resolver *state, wf_hlsl_decl *scope, wf_token *start, wf_token *header) {
    wf_hlsl_decl **first = state->last;
    wf_hlsl_decl model = {
        .kind = WF_DECLARES_VARIABLE, .scope = scope, .start = header + 1, .container = start};
    wf_token *test = read_simple(state, model, header + 1);
    wf_hlsl_decl **end = state->last;
    wf_token *at =
        read_body(state, scope, resolve_range(state, scope, test, wf_token_after(header)));
    for (; first != end; first = &(*first)->next) {
        (*first)->loop_end = at;
    }
    return at;
}

static wf_token *read_namespace(resolver *state, wf_hlsl_decl *scope, wf_token *name) {
    name->declaration = find_in(state, scope, name);
    wf_hlsl_decl *opened =
        wf_declares(name, WF_DECLARES_NAMESPACE)
            ? name->declaration
            : declare(state,
                      (wf_hlsl_decl){.kind = WF_DECLARES_NAMESPACE, .scope = scope, .name = name});
    return read_statements(state, opened, name + 2, NULL);
}

static wf_token *read_statement(resolver *state, wf_hlsl_decl *scope, wf_token *at,
                                wf_token *container) {
    wf_token *start = at;
    at = read_attributes(state, scope, at);
    if (wf_token_is(at, "{")) {
        return read_statements(state, open_block(state, scope), at + 1, NULL);
    }
    if (wf_token_is(at, "namespace") && wf_token_is(at + 2, "{")) {
        return read_namespace(state, scope, at + 1);
    }
    if (wf_token_is(at, "cbuffer tbuffer") && at[1].kind == WF_TOKEN_WORD) {
        declare(state, (wf_hlsl_decl){.kind = WF_DECLARES_CBUFFER, .scope = scope, .name = at + 1});
        while (is_inside(at) && !wf_token_is(at, "{")) {
            at = wf_token_after(at);
        }
        return is_inside(at) ? read_statements(state, scope, at + 1, start) : at;
    }
    if (wf_token_is(at, "for") && wf_token_is(at + 1, "(")) {
        return read_for(state, scope, start, at + 1);
    }
    if (wf_token_is(at, "if while switch")) {
        bool is_if = wf_token_is(at, "if");
        at = read_body(state, scope, resolve_group(state, scope, at + 1));
        return is_if && wf_token_is(at, "else") ? read_body(state, scope, at + 1) : at;
    }
    if (wf_token_is(at, "do")) {
        return read_body(state, scope, read_body(state, scope, at + 1));
    }
    if (wf_token_is(at, "case default")) {
        at = resolve_range(state, scope, at + 1, wf_expression_end(at + 1));
        return at + is_inside(at);
    }
    wf_hlsl_decl model = {
        .kind = WF_DECLARES_VARIABLE, .scope = scope, .start = start, .container = container};
    return read_simple(state, model, at);
}

wf_hlsl_decl *wf_hlsl_resolve(wf_symbol_table *table, wf_token *first) {
    wf_hlsl_decl *file = NULL;
    resolver state = {.table = table, .last = &file};
    read_statements(&state, open_block(&state, NULL), first, NULL);
    if (!table->blocks.failed) {
        return file;
    }
    for (; first->kind; first++) {
        first->declaration = NULL;
    }
    return NULL;
}

wf_token *wf_find_qualifier(const wf_hlsl_decl *declaration, const char *choices) {
    for (wf_token *at = declaration->qualifiers; at && at < declaration->type; at++) {
        if (wf_token_is(at, choices)) {
            return at;
        }
    }
    return NULL;
}

const wf_token *wf_plain_type(const wf_token *type) {
    while (wf_declares(type, WF_DECLARES_TYPEDEF) && type->declaration->type < type) {
        type = type->declaration->type;
    }
    return type;
}

void wf_hlsl_hoist(wf_hlsl *hlsl, const wf_hlsl_decl *variable, wf_token *place) {
    if (!variable->start->moved) {
        wf_hlsl_move(
            hlsl, place,
            (wf_token_move){.first = variable->start, .end = variable->end, .after = "; "});
    }
}

void wf_hlsl_rename(wf_symbol_table *table, wf_hlsl_decl *declaration) {
    if (!declaration || !declaration->name) {
        return;
    }
    if (declaration->overload) {
        declaration->new_name = declaration->overload->new_name;
    }
    if (!declaration->new_name) { /* each call allocates, so the number is never the same */
        declaration->new_name =
            wf_symbol_printf(table, "%.*s_wf%zu", WF_SPELLING(declaration->name),
                             table->blocks.size / sizeof(void *));
    }
}

void wf_hlsl_apply_names(wf_hlsl *hlsl) {
    for (wf_token *token = wf_first_token(&hlsl->tokens); token->kind; token++) {
        if (token->declaration && !token->instead && token != hlsl->entry_token) {
            token->instead = token->declaration->new_name;
        }
    }
    WF_EACH_RESOURCE(hlsl, resource) {
        const wf_hlsl_decl *declaration = resource->token->declaration;
        if (declaration && declaration->new_name) {
            resource->compiled_name = declaration->new_name;
        }
    }
}
