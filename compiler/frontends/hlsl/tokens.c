#include "compiler/frontends/hlsl/tokens.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_NESTING = 256, MAX_TOKENS = 1 << 22 };

#define DIGITS "0123456789"
#define WORD_CHARACTERS DIGITS "_ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

static bool is_among(const char *text, size_t length, const char *choices) {
    while (*choices) {
        size_t size = strcspn(choices, " ");
        if (size == length && strncmp(text, choices, size) == 0) {
            return true;
        }
        choices += size + (choices[size] == ' ');
    }
    return false;
}

bool wf_token_is(const wf_token *token, const char *choices) {
    return is_among(token->text, (size_t)token->length, choices);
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

/* Moves to the next token's start, following #line. */
static void skip_gap(wf_token *next) {
    for (; *next->text && strchr(" \t\n#", *next->text); next->text++) {
        next->line += *next->text == '\n';
        if (strncmp(next->text, "#line ", 6) == 0) {
            char *rest = NULL;
            next->line = (int)strtol(next->text + 6, &rest, 10) - 1;
            if (strncmp(rest, " \"", 2) == 0) {
                next->file = rest + 2;
                next->file_length = (int)strcspn(next->file, "\"\n");
            }
        }
        if (*next->text == '#') {
            next->text += strcspn(next->text, "\n") - 1;
        }
    }
}

static size_t number_length(const char *text) {
    size_t length = strspn(text, WORD_CHARACTERS ".");
    bool hex = text[0] == '0' && (text[1] == 'x' || text[1] == 'X');
    if (!hex && strchr("eE", text[length - 1]) && text[length] && strchr("+-", text[length])) {
        length += 1 + strspn(text + length + 1, WORD_CHARACTERS);
    }
    return length;
}

static size_t mark_length(const char *text) {
    if (*text == '"') {
        size_t length = 1 + strcspn(text + 1, "\"\n");
        return length + (text[length] == '"');
    }
    return is_among(text, 3, "<<= >>=")                                                    ? 3
           : is_among(text, 2, "<< >> <= >= == != && || ++ -- += -= *= /= %= &= |= ^= ::") ? 2
                                                                                           : 1;
}

static void measure(wf_token *token) {
    const char *text = token->text;
    size_t word = strspn(text, WORD_CHARACTERS);
    token->kind = !*text                                  ? WF_TOKEN_END
                  : strspn(text + (*text == '.'), DIGITS) ? WF_TOKEN_NUMBER
                  : word                                  ? WF_TOKEN_WORD
                                                          : WF_TOKEN_MARK;
    token->length = (int)(token->kind == WF_TOKEN_NUMBER ? number_length(text)
                          : token->kind == WF_TOKEN_MARK ? mark_length(text)
                                                         : word);
}

static weft_status match_brackets(wf_token *token) {
    wf_token *open[MAX_NESTING];
    int depth = 0;
    for (; token->kind; token++) {
        if (wf_token_is(token, "( [ {")) {
            if (depth == MAX_NESTING) {
                return wf_fail_at(WEFT_ERROR_UNSUPPORTED, token, "brackets nest over %d deep",
                                  MAX_NESTING);
            }
            open[depth++] = token;
        } else if (wf_token_is(token, ") ] }")) {
            wf_token *match = depth ? open[--depth] : NULL;
            if (!match || strchr("()[]{}", *match->text)[1] != *token->text) {
                return wf_fail_at(WEFT_ERROR_COMPILE, token, "this bracket has no match");
            }
            match->to_partner = (int)(token - match);
            token->to_partner = -match->to_partner;
        }
    }
    return depth ? wf_fail_at(WEFT_ERROR_COMPILE, open[depth - 1], "this bracket is never closed")
                 : WEFT_OK;
}

weft_status wf_tokenize(const char *text, const char *name, wf_bytes *tokens) {
    wf_token token = {.text = text, .file = name, .file_length = (int)strlen(name), .line = 1};
    wf_bytes_append(tokens, &token, sizeof token);
    do {
        if (tokens->size / sizeof token == MAX_TOKENS) {
            return wf_fail(WEFT_ERROR_UNSUPPORTED, "%s has over %d tokens", name, MAX_TOKENS);
        }
        token.text += token.length;
        skip_gap(&token);
        measure(&token);
        wf_bytes_append(tokens, &token, sizeof token);
    } while (token.kind);
    WF_TRY(wf_bytes_status(tokens));
    return match_brackets((wf_token *)tokens->data + 1);
}
