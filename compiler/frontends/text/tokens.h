/* Preprocessed source as an array of tokens, with a blank one at either end. */
#ifndef WEFT_COMPILER_FRONTENDS_TEXT_TOKENS_H
#define WEFT_COMPILER_FRONTENDS_TEXT_TOKENS_H

#include "compiler/frontends/text/text.h"

/* The keywords that a value may follow. After any other word, a name is being declared. */
#define WF_BEFORE_VALUES "return else do case"

typedef struct wf_token {
    const char *text; /* blanks and directives lie between one token and the next */
    int length;
    wf_token_kind kind;
    const char *file;
    int file_length, line;
    int to_partner; /* the distance from a bracket to its match */

    /* The rest is for HLSL. These say how the token is printed for the compiler. */
    int closers; /* parentheses to add after it */
    const char *before, *instead, *after;
    struct wf_token_move *moves_after; /* other tokens that are printed after it */
    bool moved;                        /* it is printed by a wf_token_move, not in its place */
    bool folded;                       /* it is part of an expression that must stay constant */
    bool saves_index;                  /* it is a `[` whose value is needed again */
    bool assigns_texel; /* it is a compound assignment to a texel with such an index */
    bool packs_rows;    /* #pragma pack_matrix(row_major) is in force */
    struct wf_hlsl_decl *declaration; /* of a name, if the source declares it */
} wf_token;

/* The tokens point into `text` and `name`. */
weft_status wf_tokenize(const char *text, const char *name, wf_bytes *tokens);
/* Sets `to_partner`, or refuses brackets that do not match. */
weft_status wf_match_brackets(wf_token *first);

static inline wf_token *wf_first_token(const wf_bytes *tokens) {
    return (wf_token *)tokens->data + 1;
}

/* Whether the token is one of `choices`, which have spaces between them. */
static inline bool wf_token_is(const wf_token *token, const char *choices) {
    return wf_is_among(token->text, (size_t)token->length, choices);
}

bool wf_token_is_in_any_case(const wf_token *token, const char *word);
bool wf_token_starts(const wf_token *token, const char *prefix);
bool wf_tokens_equal(const wf_token *a, const wf_token *b);

/* The next token, past a whole bracketed group. */
static inline wf_token *wf_token_after(wf_token *token) {
    return token + (token->to_partner > 0 ? token->to_partner : 0) + 1;
}

/* The token that ends the assignment expression which starts at `token`. */
wf_token *wf_expression_end(wf_token *token);
/* The start of the variable, call, element or member that ends at `last`. */
wf_token *wf_operand_start(wf_token *last);
/* The start of an assignment's target, or null if that has parentheses outside its indices. */
wf_token *wf_assigned_variable(wf_token *assignment);
/* Leaves the tokens up to `end` out of what is printed. */
void wf_tokens_drop(wf_token *token, const wf_token *end);

/* The arguments for printing a token with "%.*s". */
#define WF_SPELLING(token) (token)->length, (token)->text

/* Fails with the token's file and line. */
#define wf_fail_at(status, token, format, ...)                                                     \
    wf_fail(status, "%.*s:%d: error: '%.*s' : " format, (token)->file_length, (token)->file,       \
            (token)->line, WF_SPELLING(token), ##__VA_ARGS__)

#endif
