/* Preprocessed HLSL as an array of tokens, with a blank one at either end. */
#ifndef WEFT_COMPILER_FRONTEND_HLSL_TOKENS_H
#define WEFT_COMPILER_FRONTEND_HLSL_TOKENS_H

#include "base/bytes.h"

/* Words that a value may follow, where after any other a name is being declared. */
#define WF_BEFORE_VALUES "return else do case"

typedef enum wf_token_kind {
    WF_TOKEN_END,
    WF_TOKEN_WORD,
    WF_TOKEN_NUMBER,
    WF_TOKEN_MARK
} wf_token_kind;

typedef struct wf_token {
    const char *text; /* blanks and directives lie between one token and the next */
    int length;
    wf_token_kind kind;
    const char *file;
    int file_length, line;
    int to_partner; /* from a bracket to its match */
    bool folded;    /* part of an expression that must stay constant */
    /* Edits. */
    const char *before, *instead;
    int closers;      /* parentheses to add after it */
    bool saves_index; /* a `[` whose value is needed again */
} wf_token;

/* The tokens point into `text` and `name`. Brackets that do not match are refused. */
weft_status wf_tokenize(const char *text, const char *name, wf_bytes *tokens);

/* Whether the token is one of `choices`, which have spaces between them. */
bool wf_token_is(const wf_token *token, const char *choices);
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
/* Leaves the tokens up to `end` out. */
void wf_tokens_drop(wf_token *token, const wf_token *end);

/* Fails with the token's file and line. */
#define wf_fail_at(status, token, format, ...)                                                     \
    wf_fail(status, "%.*s:%d: error: '%.*s' : " format, (token)->file_length, (token)->file,       \
            (token)->line, (token)->length, (token)->text, ##__VA_ARGS__)

#endif
