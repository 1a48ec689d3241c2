#include "compiler/frontends/hlsl/glslang/rewrite.h"

#include "compiler/frontends/hlsl/glslang/survey.h"

#include <string.h>

/* ---- Scopes ---- */

static bool is_static_member(const wf_hlsl_decl *declaration) {
    return declaration->kind == WF_DECLARES_VARIABLE &&
           declaration->scope->kind == WF_DECLARES_STRUCT &&
           wf_find_qualifier(declaration, "static");
}

/* glslang takes a static member for an ordinary one, so it becomes a variable beside its struct or
 * cbuffer. */
static void hoist_static_member(wf_hlsl *hlsl, wf_hlsl_decl *member) {
    const wf_hlsl_decl *outermost = member;
    while (outermost->scope->kind == WF_DECLARES_STRUCT) {
        outermost = outermost->scope;
    }
    wf_hlsl_hoist(hlsl, member, outermost == member ? member->container : outermost->start);
    member->end->instead = "";
    if (outermost != member) {
        wf_hlsl_rename(&hlsl->symbols, member);
    }
}

/* Turns "for (int i = 0; ...)" into "int i_wf7 = 0; for (; ...)". */
static void hoist_loop_variables(wf_hlsl *hlsl, const wf_hlsl_decl *variable) {
    wf_hlsl_hoist(hlsl, variable, variable->container);
    for (wf_token *token = variable->start; token < variable->end; token++) {
        if (token->declaration && token->declaration->name == token) {
            wf_hlsl_rename(&hlsl->symbols, token->declaration);
        }
    }
}

/* The members of all structs are listed by name, under these two scopes. */
static const char static_members, other_members;

static void list_member(wf_hlsl *hlsl, wf_hlsl_decl *member) {
    const wf_token *name = member->name;
    bool first_static =
        is_static_member(member) &&
        !wf_symbol_get(&hlsl->symbols, &static_members, name->text, (size_t)name->length);
    wf_symbol_set(&hlsl->symbols, first_static ? &static_members : &other_members, name->text,
                  (size_t)name->length, member);
}

/* Turns "cells[i].SIDES" into the hoisted static member. */
static weft_status rewrite_member_access(wf_hlsl *hlsl, wf_token *name) {
    size_t length = (size_t)name->length;
    wf_hlsl_decl *member = wf_symbol_get(&hlsl->symbols, &static_members, name->text, length);
    if (!member) {
        return WEFT_OK;
    }
    wf_token *object = wf_operand_start(name - 2);
    bool is_plain = !wf_symbol_get(&hlsl->symbols, &other_members, name->text, length);
    if (!is_plain) { /* glslang finds an ordinary member, or refuses */
        return WEFT_OK;
    }
    for (const wf_token *part = object; part < name; part++) {
        if (wf_token_is(part, "++ -- = " WF_COMPOUND_ASSIGNMENTS) ||
            wf_declares(part, WF_DECLARES_FUNCTION)) {
            return wf_fail_at(
                WEFT_ERROR_UNSUPPORTED, name,
                "glslang lacks static members; write Struct::%.*s, or " WF_INSTALL_DXC,
                WF_SPELLING(name));
        }
    }
    wf_tokens_drop(object, name);
    name->declaration = member;
    return WEFT_OK;
}

/* Drops "namespace n {", its "}", and qualifiers that the new names make needless. */
static void drop_scope_syntax(wf_token *token) {
    if (wf_token_is(token, "namespace") && wf_token_is(token + 2, "{")) {
        wf_tokens_drop(token, token + 3);
        wf_token_after(token + 2)[-1].instead = "";
    } else if (wf_token_is(token, "::") && token[1].declaration) {
        if (wf_declares(token - 1, WF_DECLARES_NAMESPACE) ||
            is_static_member(token[1].declaration)) {
            wf_tokens_drop(token - 1, token + 1);
        } else if (!token[-1].declaration) {
            token->instead = "";
        }
    }
}

/* ---- Declarations ---- */

static wf_token *find_matrix_order(const wf_hlsl_decl *declaration) {
    wf_token *order = wf_find_qualifier(declaration, "row_major column_major");
    const wf_token *type = declaration->type;
    return order || !wf_declares(type, WF_DECLARES_TYPEDEF) || type->declaration->type >= type
               ? order
               : find_matrix_order(type->declaration);
}

bool wf_is_row_major(const wf_hlsl_decl *variable) {
    const wf_token *order = find_matrix_order(variable);
    return order ? wf_token_is(order, "row_major") : variable->name->packs_rows;
}

/* glslang loses the order in a typedef, and applies the last #pragma pack_matrix to all. */
static void state_matrix_order(const wf_hlsl_decl *variable) {
    if (wf_is_matrix(wf_plain_type(variable->type)) &&
        !wf_find_qualifier(variable, "row_major column_major")) {
        variable->qualifiers->before = wf_is_row_major(variable) ? "row_major " : "column_major ";
    }
}

static bool has_attribute(const wf_hlsl_decl *declaration, const char *names) {
    const wf_token *token = declaration->start;
    while (token < declaration->qualifiers && !wf_token_is(token, names)) {
        token++;
    }
    return token < declaration->qualifiers;
}

/* glslang takes ConstantBuffer<T> for a type of its own, which is no T and loses the order of T's
 * matrices. "cbuffer x { T x; }" has the same layout and neither fault. */
static void unwrap_constant_buffer(wf_hlsl *hlsl, const wf_hlsl_decl *variable) {
    wf_token *name = variable->name;
    if (!wf_token_is(name - 1, ">") || wf_token_is(name + 1, "[") ||
        wf_token_is(wf_expression_end(name), ",") || has_attribute(variable, "push_constant")) {
        return;
    }
    wf_tokens_drop(variable->qualifiers, variable->type + 2);
    name[-1].instead = "";
    variable->type->instead =
        variable->new_name ? wf_symbol_printf(&hlsl->symbols, "cbuffer %s { ", variable->new_name)
                           : wf_symbol_printf(&hlsl->symbols, "cbuffer %.*s { ", WF_SPELLING(name));
    name->before = " ";
    variable->end->instead = "; };";
}

/* glslang heeds the attribute only on a ConstantBuffer or a cbuffer. */
static weft_status wrap_push_constants(const wf_hlsl_decl *variable) {
    if (wf_token_is(variable->type, "ConstantBuffer")) {
        return WEFT_OK;
    }
    if (!variable->type->declaration || variable->type + 1 != variable->name) {
        return wf_fail_at(WEFT_ERROR_UNSUPPORTED, variable->name,
                          "for glslang, declare a struct first, and then '[[vk::push_constant]] "
                          "Struct name;', or " WF_INSTALL_DXC);
    }
    for (wf_token *at = variable->qualifiers; wf_token_is(at, "const uniform"); at++) {
        at->instead = "";
    }
    variable->qualifiers->before = "ConstantBuffer<";
    variable->name->before = "> ";
    return WEFT_OK;
}

/* A global that is not static is a uniform, even if it is const or has an initial value. */
static weft_status rewrite_uniform(wf_hlsl *hlsl, const wf_hlsl_decl *variable) {
    if (has_attribute(variable, "push_constant")) {
        return wrap_push_constants(variable);
    }
    wf_token *name = variable->name;
    wf_token *constant = wf_find_qualifier(variable, "const");
    if (constant || wf_token_is(name - 1, "const")) {
        (constant ? constant : name - 1)->instead = "";
    }
    wf_token *end = name;
    while (end < variable->end && !wf_token_is(end, "= ,")) {
        end = wf_token_after(end);
    }
    if (wf_token_is(end, "=") && !wf_token_is(name + 2, "]")) {
        wf_tokens_drop(end, wf_expression_end(end));
        wf_bytes_printf(
            &hlsl->warnings,
            "%.*s:%d: warning: '%.*s' : a global that is not static is a uniform, so its "
            "initial value is ignored; write 'static const' for a constant\n",
            name->file_length, name->file, name->line, WF_SPELLING(name));
    } else if (wf_token_is(end, "=")) {
        return wf_fail_at(
            WEFT_ERROR_UNSUPPORTED, name,
            "a global that is not static is a uniform, whose initial value is ignored; "
            "write 'static const' for a constant, or give the array a length");
    }
    if (wf_token_is(name + 1, "[") && wf_token_is(name + 2, "]")) {
        return wf_fail_at(
            WEFT_ERROR_UNSUPPORTED, name,
            "glslang lacks unbounded arrays of resources; give '%.*s' a length, or " WF_INSTALL_DXC,
            WF_SPELLING(name));
    }
    if (wf_token_is(variable->type, "ConstantBuffer")) {
        unwrap_constant_buffer(hlsl, variable);
    }
    state_matrix_order(variable);
    return WEFT_OK;
}

static weft_status rewrite_variable(wf_hlsl *hlsl, wf_hlsl_decl *variable) {
    bool is_member = variable->scope->kind == WF_DECLARES_STRUCT;
    bool is_static = wf_find_qualifier(variable, "static groupshared");
    if (is_member) {
        list_member(hlsl, variable);
    }
    if (variable->outlives_loop) {
        hoist_loop_variables(hlsl, variable);
    } else if (is_static && (is_member || (wf_is_global(variable) && variable->container))) {
        hoist_static_member(hlsl, variable);
    } else if (is_member) {
        state_matrix_order(variable);
    } else if (wf_is_global(variable) && !is_static && !has_attribute(variable, "constant_id")) {
        return rewrite_uniform(hlsl, variable);
    }
    return wf_hlsl_group_initialiser(variable);
}

static weft_status rewrite_declaration(wf_hlsl *hlsl, wf_hlsl_decl *declaration) {
    if (!declaration->name) {
        return WEFT_OK;
    }
    /* glslang would take a helper that is named like the entry point for the entry point. */
    bool is_helper = declaration->kind == WF_DECLARES_FUNCTION && wf_is_global(declaration) &&
                     wf_tokens_equal(declaration->name, hlsl->entry_token);
    if (is_helper || declaration->named_from_file ||
        declaration->scope->kind == WF_DECLARES_NAMESPACE) {
        wf_hlsl_rename(&hlsl->symbols, declaration);
    }
    if (declaration->kind == WF_DECLARES_PARAMETER &&
        wf_token_is(wf_plain_type(declaration->type),
                    "RWStructuredBuffer AppendStructuredBuffer ConsumeStructuredBuffer")) {
        return wf_fail_at(WEFT_ERROR_UNSUPPORTED, declaration->type,
                          "glslang cannot pass this to a function; use the global buffer there, "
                          "or " WF_INSTALL_DXC);
    }
    return declaration->kind == WF_DECLARES_VARIABLE ? rewrite_variable(hlsl, declaration)
                                                     : WEFT_OK;
}

/* "unsigned int3" is uint3. */
static void rewrite_unsigned(wf_token *token) {
    int length = 0;
    bool has_int = wf_shape_of(token + 1, "int", &length) != NULL;
    token->instead = has_int ? "" : "uint";
    token[1].before = has_int ? "u" : token[1].before;
}

weft_status wf_hlsl_rewrite(wf_hlsl *hlsl, wf_bytes *text) {
    wf_token *first = wf_first_token(&hlsl->tokens);
    wf_hlsl_decl *declaration = wf_hlsl_resolve(&hlsl->symbols, first);
    for (; declaration; declaration = declaration->next) {
        WF_TRY(rewrite_declaration(hlsl, declaration));
    }
    for (wf_token *token = first; token->kind; token++) {
        drop_scope_syntax(token);
        if (wf_token_is(token, "unsigned") && !token->instead) {
            rewrite_unsigned(token);
        } else if (token->kind == WF_TOKEN_WORD && wf_token_is(token - 1, ".") && token[-2].kind) {
            WF_TRY(rewrite_member_access(hlsl, token));
        }
    }
    wf_hlsl_apply_names(hlsl);
    for (wf_token *token = first; token->kind; token++) {
        if (token->kind == WF_TOKEN_WORD && wf_token_is(token + 1, "(")) {
            WF_TRY(wf_hlsl_copy_texels(hlsl, token, text));
        }
        WF_TRY(wf_hlsl_copy_swizzled_texel(hlsl, token, text));
    }
    wf_hlsl_print(first, NULL, NULL, text);
    WF_TRY(wf_bytes_status(&hlsl->symbols.blocks));
    return wf_bytes_status(text);
}
