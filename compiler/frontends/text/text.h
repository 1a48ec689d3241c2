/* Splits the text of C-like languages into tokens. */
#ifndef WEFT_COMPILER_FRONTENDS_TEXT_TEXT_H
#define WEFT_COMPILER_FRONTENDS_TEXT_TEXT_H

#include "base/bytes.h"

#define WF_MAX_TOKENS (1 << 20) /* in a source, once it is preprocessed */

/* Compilers recurse once for each level of an expression. */
#define WF_MAX_EXPRESSION_DEPTH 8192
#define WF_TOO_DEEP "an expression is over 8192 operators deep; split it up"

typedef enum wf_token_kind {
    WF_TOKEN_END,
    WF_TOKEN_WORD,
    WF_TOKEN_NUMBER,
    WF_TOKEN_MARK /* an operator, a punctuation mark or a string */
} wf_token_kind;

const char *wf_skip_blanks_and_comments(const char *text);
/* Returns the length of the token that starts at `text`. */
size_t wf_measure_token(const char *text, wf_token_kind *kind);
/* Whether the text is one of `choices`, which have spaces between them. */
bool wf_is_among(const char *text, size_t length, const char *choices);

/* Evaluates an integer expression by the rules of #if: `true` is 1, and any other name is 0. A
 * malformed expression gives WEFT_ERROR_COMPILE, and one that is too deep WEFT_ERROR_UNSUPPORTED.
 * No message is set. */
weft_status wf_evaluate(const char *text, int64_t *value);

#endif
