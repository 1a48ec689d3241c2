/* Splits WGSL into tokens, finds which angle brackets enclose template lists, and words errors. */
#include "compiler/frontends/text/text.h"
#include "compiler/frontends/wgsl/syntax.h"

#include <stdio.h>
#include <xxhash.h>

#define MAX_TOKEN_SIZE 1024
#define QUOTED_BYTES 100 /* on each side of an error */

static bool continues_character(char byte) {
    return (byte & 0xC0) == 0x80;
}

void wf_wgsl_report(wf_wgsl_text *text, weft_status status, const char *format, ...) {
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (!text->at) {
        wf_ir_fail(text->ir, status, "%s: %s", text->source->name, message);
    }
    const char *at = text->at->start, *first = at, *last = at;
    uint32_t column = 1;
    for (const char *c = at; c > text->source->code.data && c[-1] != '\n'; c--) {
        column += !continues_character(c[-1]);
        first = at - c < QUOTED_BYTES && !continues_character(c[-1]) ? c - 1 : first;
    }
    for (const char *c = at; *c && *c != '\n' && c - at < QUOTED_BYTES; c++) {
        last = continues_character(c[1]) ? last : c + 1;
    }
    char indent[QUOTED_BYTES + 1] = "";
    for (size_t length = 0; first + length < at; length++) {
        if (!continues_character(first[length])) {
            indent[strlen(indent)] = first[length] == '\t' ? '\t' : ' ';
        }
    }
    wf_ir_fail(text->ir, status, "%s:%u:%u: error: %s\n%.*s\n%s^", text->source->name,
               text->at->line, column, message, (int)(last - first), first, indent);
}

void wf_wgsl_descend(wf_wgsl_text *text) {
    if (++text->depth > WF_MAX_EXPRESSION_DEPTH) {
        wf_wgsl_report(text, WEFT_ERROR_UNSUPPORTED, WF_TOO_DEEP);
    }
}

/* ---- Characters ---- */

/* Returns the bytes of the character at `at`, or 0 if they are not UTF-8. */
static size_t decode(const char *at, uint32_t *point) {
    unsigned char lead = (unsigned char)*at;
    size_t size = lead < 0x80 ? 1 : lead < 0xC2 ? 0 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    *point = size > 1 ? lead & (0x7FU >> size) : lead;
    for (size_t n = 1; n < size; n++) {
        if (!continues_character(at[n])) {
            return 0;
        }
        *point = *point << 6 | (at[n] & 0x3F);
    }
    return size;
}

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

/* Beyond ASCII, this leaves out only the common blanks and signs that Unicode bars from names. */
static size_t letter_size(const char *at) {
    static const uint32_t others[][2] = {{0, '0' - 1},     {'9' + 1, 'A' - 1}, {'Z' + 1, '_' - 1},
                                         {'`', '`'},       {'z' + 1, 0xA9},    {0xAB, 0xB4},
                                         {0xB6, 0xB6},     {0xB8, 0xB9},       {0xBB, 0xBF},
                                         {0xD7, 0xD7},     {0xF7, 0xF7},       {0x2000, 0x203E},
                                         {0x2041, 0x206F}, {0x2190, 0x2BFF},   {0x3000, 0x3004},
                                         {0xFEFF, 0xFF0F}, {0xFF1A, 0xFF20},   {0x1F000, 0x1FAFF}};
    uint32_t point;
    size_t size = decode(at, &point);
    for (size_t n = 0; n < WF_COUNT(others) && point >= others[n][0]; n++) {
        size = point <= others[n][1] ? 0 : size;
    }
    return size;
}

/* With `breaks`, only blanks that end a line count. */
static size_t blank_size(const char *at, bool breaks) {
    uint32_t c;
    size_t size = decode(at, &c);
    bool ends_line = (c >= '\n' && c <= '\r') || c == 0x85 || c == 0x2028 || c == 0x2029;
    bool spaces = c == ' ' || c == '\t' || c == 0x200E || c == 0x200F;
    return ends_line || (spaces && !breaks) ? size : 0;
}

/* ---- Tokens ---- */

/* A '<' that may start a template list. */
typedef struct candidate {
    struct candidate *outer;
    wf_wgsl_token *token;
    uint32_t depth;
} candidate;

typedef struct lexer {
    wf_wgsl_text *text;
    const char *at;
    uint32_t line;
    candidate *candidates;
    uint32_t depth; /* in parentheses and square brackets */
} lexer;

static _Noreturn void fail(const lexer *l, weft_status status, const wf_wgsl_token *token,
                           const char *message) {
    l->text->at = token;
    wf_wgsl_report(l->text, status, "%s", message);
}

static bool starts_with(const char *at, const char *start) {
    return strncmp(at, start, strlen(start)) == 0;
}

/* Sets where `token` starts. */
static void skip_blanks(lexer *l, wf_wgsl_token *token) {
    for (uint32_t comments = 0;;) {
        if (!comments) {
            token->start = l->at;
            token->line = l->line;
        }
        if (starts_with(l->at, "/*") || (comments && starts_with(l->at, "*/"))) {
            comments = *l->at == '/' ? comments + 1 : comments - 1;
            l->at += 2;
        } else if (!comments && starts_with(l->at, "//")) {
            while (*l->at && !blank_size(l->at, true)) {
                l->at++;
            }
        } else if (comments && !*l->at) {
            fail(l, WEFT_ERROR_COMPILE, token, "this comment has no end");
        } else if (comments || blank_size(l->at, false)) {
            l->line += *l->at == '\n';
            l->at += comments ? 1 : blank_size(l->at, false);
        } else {
            return;
        }
    }
}

/* Takes all that may belong to a number. Its form is checked when it is evaluated. */
static size_t number_size(const char *at) {
    const char *exponents = starts_with(at, "0x") || starts_with(at, "0X") ? "pP" : "eE";
    size_t size = 1;
    while (at[size] == '.' || (letter_size(at + size) == 1) ||
           ((at[size] == '+' || at[size] == '-') && strchr(exponents, at[size - 1]))) {
        size++;
    }
    return size;
}

static size_t mark_size(const char *at) {
    if (starts_with(at, "<<=") || starts_with(at, ">>=")) {
        return 3;
    }
    if (at[1] && wf_is_among(at, 2, "&& || -> << >> ++ -- <= >= == != += -= *= /= %= &= |= ^=")) {
        return 2;
    }
    return strchr("&|^~!+-*/%<>=()[]{}@,.:;", *at) != NULL;
}

static size_t measure(const lexer *l, wf_wgsl_token *token) {
    const char *at = l->at;
    size_t size = 0;
    if (is_digit(*at) || (*at == '.' && is_digit(at[1]))) {
        token->kind = WF_WGSL_NUMBER;
        size = number_size(at);
    } else if (letter_size(at)) {
        token->kind = WF_WGSL_WORD;
        while (letter_size(at + size)) {
            size += letter_size(at + size);
        }
    } else if (*at == '>' && l->candidates && l->candidates->depth == l->depth) {
        token->kind = WF_WGSL_TEMPLATE_END;
        size = 1;
    } else if (*at) {
        token->kind = WF_WGSL_MARK;
        size = mark_size(at);
    }
    if (*at && !size) {
        uint32_t point;
        l->text->at = token;
        if (!decode(at, &point)) {
            wf_wgsl_report(l->text, WEFT_ERROR_COMPILE,
                           "this is not UTF-8; save the file as UTF-8");
        }
        wf_wgsl_report(l->text, WEFT_ERROR_COMPILE, "the character U+%04X has no meaning in WGSL%s",
                       point, point == '#' ? ", which has no preprocessor" : "");
    }
    if (size > MAX_TOKEN_SIZE) {
        fail(l, WEFT_ERROR_UNSUPPORTED, token, "a name or a number has over 1024 bytes");
    }
    return size;
}

static wf_wgsl_symbol *intern(wf_wgsl_text *text, const char *spelling, size_t size) {
    wf_wgsl_symbol **link = &text->symbols[XXH3_64bits(spelling, size) % WF_COUNT(text->symbols)];
    while (*link && (strncmp((*link)->text, spelling, size) != 0 || (*link)->text[size])) {
        link = &(*link)->next;
    }
    if (!*link) {
        *link = wf_ir_alloc(text->ir, 1, sizeof **link + size + 1);
        memcpy((*link)->text, spelling, size);
    }
    return *link;
}

/* The specification's "template list discovery". */
static void discover_templates(lexer *l, const wf_wgsl_token *previous, wf_wgsl_token *token,
                               size_t size) {
    const char *text = token->symbol->text;
    if (token->kind == WF_WGSL_TEMPLATE_END && l->candidates) {
        l->candidates->token->kind = WF_WGSL_TEMPLATE_START;
        l->candidates = l->candidates->outer;
    } else if (token->kind != WF_WGSL_MARK) {
        return;
    } else if (strcmp(text, "<") == 0 && previous->kind == WF_WGSL_WORD) {
        candidate *added = wf_ir_alloc(l->text->ir, 1, sizeof *added);
        *added = (candidate){l->candidates, token, l->depth};
        l->candidates = added;
    } else if (wf_is_among(text, size, "( [")) {
        l->depth++;
    } else if (wf_is_among(text, size, ") ] && ||")) {
        while (l->candidates && l->candidates->depth >= l->depth) {
            l->candidates = l->candidates->outer;
        }
        l->depth -= size == 1 && l->depth;
    } else if (wf_is_among(text, size, "; { : = += -= *= /= %= &= |= ^= <<= >>=")) {
        l->candidates = NULL;
        l->depth = 0;
    }
}

wf_wgsl_token *wf_wgsl_tokenize(wf_wgsl_text *text, const char *code) {
    lexer l = {.text = text, .at = code, .line = 1};
    wf_wgsl_token head = {.kind = WF_WGSL_MARK};
    uint32_t count = 0;
    for (wf_wgsl_token *last = &head; last->kind != WF_WGSL_END; last = last->next) {
        wf_wgsl_token *token = last->next = wf_ir_alloc(text->ir, 1, sizeof *token);
        skip_blanks(&l, token);
        size_t size = measure(&l, token);
        if (++count > WF_MAX_TOKENS) {
            fail(&l, WEFT_ERROR_UNSUPPORTED, token, "the source has over 1048576 tokens");
        }
        token->symbol = intern(text, l.at, size);
        discover_templates(&l, last, token, size);
        l.at += size;
    }
    return head.next;
}
