#include "compiler/frontends/text/tokens.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

bool wf_token_is_in_any_case(const wf_token *token, const char *word) {
    return (size_t)token->length == strlen(word) &&
           strncasecmp(token->text, word, strlen(word)) == 0;
}

bool wf_token_starts(const wf_token *token, const char *prefix) {
    return strlen(prefix) <= (size_t)token->length &&
           strncmp(token->text, prefix, strlen(prefix)) == 0;
}

bool wf_tokens_equal(const wf_token *a, const wf_token *b) {
    return a->length == b->length && memcmp(a->text, b->text, (size_t)a->length) == 0;
}

wf_token *wf_expression_end(wf_token *token) {
    for (int open_choices = 0; token->kind && token->to_partner >= 0;
         token = wf_token_after(token)) {
        open_choices += wf_token_is(token, "?") - wf_token_is(token, ":");
        if (open_choices < 0 || wf_token_is(token, open_choices ? ";" : ", ;")) {
            break;
        }
    }
    return token;
}

wf_token *wf_operand_start(wf_token *last) {
    for (;;) {
        wf_token *start = last + (last->to_partner < 0 ? last->to_partner : 0);
        bool called = wf_token_is(start, "(") && start[-1].kind == WF_TOKEN_WORD &&
                      !wf_token_is(start - 1, WF_BEFORE_VALUES);
        if (called || (wf_token_is(start, "[") && start[-1].kind)) {
            last = start - 1;
        } else if (start->kind && wf_token_is(start - 1, ". ::") && start[-2].kind) {
            last = start - 2;
        } else {
            return start;
        }
    }
}

wf_token *wf_assigned_variable(wf_token *assignment) {
    wf_token *start = assignment[-1].kind ? wf_operand_start(assignment - 1) : assignment;
    for (wf_token *part = start; part < assignment; part = wf_token_after(part)) {
        if (wf_token_is(part, "(")) {
            return NULL;
        }
    }
    return start->kind == WF_TOKEN_WORD ? start : NULL;
}

void wf_tokens_drop(wf_token *token, const wf_token *end) {
    for (; token < end; token++) {
        token->instead = "";
    }
}

/* Takes note of "#line 7 "file"" or "#pragma pack_matrix(row_major)". */
static void read_directive(wf_token *next, size_t length) {
    if (strncmp(next->text, "#line ", strlen("#line ")) == 0) {
        char *rest = NULL;
        next->line = (int)strtol(next->text + strlen("#line "), &rest, 10) - 1;
        if (strncmp(rest, " \"", 2) == 0) {
            next->file = rest + 2;
            next->file_length = (int)strcspn(next->file, "\"\n");
        }
    } else if (memmem(next->text, length, "pack_matrix", strlen("pack_matrix"))) {
        next->packs_rows = memmem(next->text, length, "row_major", strlen("row_major")) != NULL;
    }
}

/* Moves to the next token's start, past blanks, comments and directives. */
static void skip_gap(wf_token *next) {
    for (;;) {
        const char *start = next->text;
        for (const char *end = wf_skip_blanks_and_comments(start); next->text < end; next->text++) {
            next->line += *next->text == '\n';
        }
        if (*next->text != '#' || next->text == start || next->text[-1] != '\n') {
            return;
        }
        size_t length = strcspn(next->text, "\n");
        read_directive(next, length);
        next->text += length;
    }
}

weft_status wf_match_brackets(wf_token *first) {
    /* Until it is closed, a bracket's `to_partner` leads to the open bracket around it. */
    wf_token *open = first - 1;
    for (wf_token *token = first; token->kind; token++) {
        if (wf_token_is(token, "( [ {")) {
            token->to_partner = (int)(open - token);
            open = token;
        } else if (wf_token_is(token, ") ] }")) {
            if (!open->kind || strchr("()[]{}", *open->text)[1] != *token->text) {
                return wf_fail_at(WEFT_ERROR_COMPILE, token, "this bracket has no match");
            }
            wf_token *outer = open + open->to_partner;
            open->to_partner = (int)(token - open);
            token->to_partner = -open->to_partner;
            open = outer;
        }
    }
    return open->kind ? wf_fail_at(WEFT_ERROR_COMPILE, open, "this bracket is never closed")
                      : WEFT_OK;
}

weft_status wf_tokenize(const char *text, const char *name, wf_bytes *tokens) {
    wf_token token = {.text = text, .file = name, .file_length = (int)strlen(name), .line = 1};
    wf_bytes_append(tokens, &token, sizeof token);
    do {
        if (tokens->size / sizeof token > WF_MAX_TOKENS + 1) {
            return wf_fail(WEFT_ERROR_UNSUPPORTED, "%s is over the limit of %d tokens", name,
                           WF_MAX_TOKENS);
        }
        token.text += token.length;
        skip_gap(&token);
        token.length = (int)wf_measure_token(token.text, &token.kind);
        wf_bytes_append(tokens, &token, sizeof token);
    } while (token.kind);
    /* More blank tokens let a reader look a few ahead without checking for the end. */
    for (int i = 0; i < 4; i++) {
        wf_bytes_append(tokens, &token, sizeof token);
    }
    return wf_bytes_status(tokens);
}
