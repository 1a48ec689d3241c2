/* Finds HLSL's declarations, and which of them each name refers to. */
#ifndef WEFT_COMPILER_FRONTENDS_HLSL_SCOPES_H
#define WEFT_COMPILER_FRONTENDS_HLSL_SCOPES_H

#include "compiler/frontends/hlsl/hlsl.h"

typedef enum wf_hlsl_decl_kind {
    WF_DECLARES_BLOCK, /* a scope with no name, such as the file or braces */
    WF_DECLARES_NAMESPACE,
    WF_DECLARES_STRUCT,
    WF_DECLARES_CBUFFER, /* its members belong to the scope around it */
    WF_DECLARES_TYPEDEF,
    WF_DECLARES_FUNCTION,
    WF_DECLARES_PARAMETER,
    WF_DECLARES_VARIABLE, /* or a member */
} wf_hlsl_decl_kind;

typedef struct wf_hlsl_decl {
    wf_hlsl_decl_kind kind;
    struct wf_hlsl_decl *next;     /* in the order of the source */
    struct wf_hlsl_decl *scope;    /* null for the file's own block */
    struct wf_hlsl_decl *overload; /* an earlier function of the same name */
    /* In "[attribute] static const n::T a = 1, b;" these are `[`, `static`, `T`, `a` or `b`, and
     * `;`. */
    wf_token *start, *qualifiers, *type, *name, *end;
    /* The start of the cbuffer or the `for` statement that declares it, or null. */
    wf_token *container;
    wf_token *loop_end;   /* the token after that `for` statement */
    bool outlives_loop;   /* it is used after that */
    bool named_from_file; /* it is used as ::name */
    bool is_constant;     /* the compiler can fold its value */
    const char *new_name; /* or null */
} wf_hlsl_decl;

/* Sets each name's `declaration`, and returns the first one, or null if there is no memory. What it
 * cannot read is skipped. Scopes are HLSL 2018's, where a loop's variable outlives the loop. */
wf_hlsl_decl *wf_hlsl_resolve(wf_symbol_table *table, wf_token *first);

/* Whether one of the words in front of the type is among `choices`. */
wf_token *wf_find_qualifier(const wf_hlsl_decl *declaration, const char *choices);
/* The name of a declaration's type, looking through typedefs. */
const wf_token *wf_plain_type(const wf_token *type);

static inline bool wf_declares(const wf_token *token, wf_hlsl_decl_kind kind) {
    return token->declaration && token->declaration->kind == kind;
}

static inline bool wf_is_global(const wf_hlsl_decl *declaration) {
    return !declaration->scope->scope || declaration->scope->kind == WF_DECLARES_NAMESPACE;
}

/* Moves a variable's whole declaration in front of `place`, leaving its semicolon. */
void wf_hlsl_hoist(wf_hlsl *hlsl, const wf_hlsl_decl *variable, wf_token *place);
/* Gives a declaration, which may be null, a name that no other scope has. */
void wf_hlsl_rename(wf_symbol_table *table, wf_hlsl_decl *declaration);
/* Puts the new names into the tokens and the resources. */
void wf_hlsl_apply_names(wf_hlsl *hlsl);

#endif
