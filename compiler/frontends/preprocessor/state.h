/* What the preprocessor's files share. directives.c reads files and obeys their directives,
 * macros.c expands what it gives, and preprocessor.c prints the result. */
#ifndef WEFT_COMPILER_FRONTENDS_PREPROCESSOR_STATE_H
#define WEFT_COMPILER_FRONTENDS_PREPROCESSOR_STATE_H

#include "compiler/frontends/include.h"
#include "compiler/frontends/text/symbols.h"
#include "compiler/frontends/text/text.h"

typedef struct wf_pp_token {
    const char *text;
    uint32_t length, line;
    uint8_t kind;    /* a wf_token_kind */
    uint8_t column;  /* in its file, for compilers' messages; 0 if it comes from a macro */
    bool spaced;     /* a blank precedes it */
    bool finished;   /* it named a macro within that macro's expansion, so it is never expanded */
    bool ends_macro; /* it is no token, but ends the expansion of the macro with this name */
} wf_pp_token;

typedef struct wf_pp_file {
    struct wf_pp_file *includer;
    const char *path;
    const char *shown_path; /* #line can change this */
    const char *at, *line_start;
    uint32_t line, depth;
    size_t first_condition; /* those before it were opened by other files */
} wf_pp_file;

typedef struct wf_preprocessor {
    bool is_glsl;
    wf_includer includer;
    wf_symbol_table macros;
    wf_pp_file *file;
    wf_bytes conditions; /* a byte for each open #if */
    wf_bytes pending;    /* a stack of tokens, which are read before the file's */
    size_t work;         /* counts the tokens that expansions have copied */
    int depth;           /* of macro arguments that are being expanded */
    wf_bytes *output;
    const char *printed_path;
    uint32_t printed_line;
    weft_status status; /* once this is set, all readers give WF_TOKEN_END */
} wf_preprocessor;

/* Fails with the current file and line, unless it has failed already. */
WF_PRINTF(3, 4) void wf_pp_fail(wf_preprocessor *pp, weft_status status, const char *format, ...);
/* Starts a line of output that stands for `line` of the current file. */
void wf_pp_start_line(wf_preprocessor *pp, uint32_t line);

/* Makes `text` the current file, until its end. */
void wf_pp_open(wf_preprocessor *pp, const char *path, const char *text);
/* The files' next token that is no part of a directive, and that no condition skips. */
wf_pp_token wf_pp_read_file(wf_preprocessor *pp);

/* Takes the tokens that follow #define. */
void wf_pp_define(wf_preprocessor *pp, const wf_pp_token *tokens, size_t count);
bool wf_pp_is_defined(const wf_preprocessor *pp, const wf_pp_token *name);
/* The next token, with macros expanded. */
wf_pp_token wf_pp_read(wf_preprocessor *pp);
/* Appends the text of a directive's operands, with macros expanded and `defined` evaluated. */
void wf_pp_expand_operands(wf_preprocessor *pp, const wf_pp_token *tokens, size_t count,
                           wf_bytes *text);

static inline bool wf_pp_is(const wf_pp_token *token, const char *choices) {
    return wf_is_among(token->text, token->length, choices);
}

#endif
