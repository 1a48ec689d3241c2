/* WGSL's tokens and syntax tree. All of it lives in the arena of an IR. */
#ifndef WEFT_COMPILER_FRONTENDS_WGSL_SYNTAX_H
#define WEFT_COMPILER_FRONTENDS_WGSL_SYNTAX_H

#include "compiler/frontends/frontend.h"
#include "compiler/ir/build.h"

#include <string.h>

/* Of a struct's members, a switch's selectors, and a function's parameters. */
#define WF_WGSL_MAX_MEMBERS 1023
#define WF_WGSL_MAX_PARAMETERS 255

/* One spelling, and what it means at the moment. */
typedef struct wf_wgsl_symbol {
    struct wf_wgsl_symbol *next; /* in its bucket */
    struct wf_wgsl_global *global;
    struct wf_wgsl_local *local;
    char text[];
} wf_wgsl_symbol;

typedef enum wf_wgsl_token_kind {
    WF_WGSL_END,
    WF_WGSL_WORD,
    WF_WGSL_NUMBER,
    WF_WGSL_MARK,
    WF_WGSL_TEMPLATE_START,
    WF_WGSL_TEMPLATE_END,
} wf_wgsl_token_kind;

typedef struct wf_wgsl_token {
    struct wf_wgsl_token *next;
    wf_wgsl_token_kind kind;
    uint32_t line;
    const char *start; /* in the source */
    wf_wgsl_symbol *symbol;
} wf_wgsl_token;

/* Each comment names the members of the node that are used. */
typedef enum wf_wgsl_node_kind {
    WF_WGSL_LITERAL,
    WF_WGSL_NAME,      /* token<templates> */
    WF_WGSL_CALL,      /* left(list) */
    WF_WGSL_UNARY,     /* token left */
    WF_WGSL_BINARY,    /* left token right */
    WF_WGSL_INDEX,     /* left[right] */
    WF_WGSL_MEMBER,    /* left.token */
    WF_WGSL_ATTRIBUTE, /* @token(list) */

    WF_WGSL_VAR, /* var<templates> token: type = right, and likewise the next three */
    WF_WGSL_LET,
    WF_WGSL_CONST,
    WF_WGSL_OVERRIDE,
    WF_WGSL_ALIAS,    /* token = type */
    WF_WGSL_FIELD,    /* token: type, in a struct or as a parameter */
    WF_WGSL_STRUCT,   /* token { list } */
    WF_WGSL_FUNCTION, /* token(list) -> type body */
    WF_WGSL_ASSERT,   /* left */
    WF_WGSL_ENABLE,

    WF_WGSL_BLOCK,      /* { list } */
    WF_WGSL_ASSIGNMENT, /* left token right, with no left for `_` and no right for ++ and -- */
    WF_WGSL_IF,         /* if left body else right */
    WF_WGSL_SWITCH,     /* switch left { list } */
    WF_WGSL_CASE,       /* case list body */
    WF_WGSL_DEFAULT,
    WF_WGSL_LOOP,     /* while left body continuing right, for all three kinds of loop */
    WF_WGSL_BREAK_IF, /* left */
    WF_WGSL_BREAK,
    WF_WGSL_CONTINUE,
    WF_WGSL_RETURN, /* left */
    WF_WGSL_DISCARD,
} wf_wgsl_node_kind;

typedef struct wf_wgsl_node {
    wf_wgsl_node_kind kind;
    const wf_wgsl_token *token;
    struct wf_wgsl_node *next; /* in a list */
    struct wf_wgsl_node *attributes, *templates, *type, *left, *right, *list, *body;
} wf_wgsl_node;

typedef struct wf_wgsl_text {
    wf_ir *ir;
    const wf_source *source;
    const wf_wgsl_token *at; /* what an error points at */
    uint32_t depth;
    wf_wgsl_symbol *symbols[1 << 14];
} wf_wgsl_text;

static inline const char *wf_wgsl_spelling(const wf_wgsl_node *node) {
    return node->token->symbol->text;
}

static inline bool wf_wgsl_is(const wf_wgsl_node *node, const char *spelling) {
    return strcmp(wf_wgsl_spelling(node), spelling) == 0;
}

static inline uint32_t wf_wgsl_count(const wf_wgsl_node *list) {
    uint32_t count = 0;
    for (; list; list = list->next) {
        count++;
    }
    return count;
}

/* Fails with the line, the column and the source of `text->at`. */
WF_PRINTF(3, 4)
_Noreturn void wf_wgsl_report(wf_wgsl_text *text, weft_status status, const char *format, ...);
/* Call this before each recursive step, and decrement `depth` after it. */
void wf_wgsl_descend(wf_wgsl_text *text);

wf_wgsl_token *wf_wgsl_tokenize(wf_wgsl_text *text, const char *code);
/* Returns the list of directives and declarations. */
wf_wgsl_node *wf_wgsl_parse_module(wf_wgsl_text *text);
wf_wgsl_node *wf_wgsl_parse_formula(wf_wgsl_text *text, const char *formula);

#endif
