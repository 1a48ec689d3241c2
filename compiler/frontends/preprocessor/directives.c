/* Reads files line by line, and obeys their directives. */
#include "compiler/frontends/preprocessor/state.h"

#include "base/util.h"

#include <stdlib.h>
#include <string.h>

/* The state of an open #if. */
enum { TAKING, SEEKING, SKIPPING, HAD_ELSE = 4 };

/* The length of a backslash and the line end that it cancels, or 0. */
static size_t splice_length(const char *text) {
    size_t length = *text == '\\' ? 1 + strspn(text + 1, " \t") : 0;
    return length && text[length] == '\n' ? length + 1 : 0;
}

/* Copies text, with comments made blank and spliced lines joined. A line end that this removes is
 * put after the next real one, so that later lines keep their numbers. Returns false if a comment
 * is never closed. */
static bool strip_comments(const char *from, char *to) {
    size_t owed_lines = 0;
    char first = 0; /* on this line */
    bool in_string = false;
    while (*from) {
        if (splice_length(from)) {
            from += splice_length(from);
            owed_lines++;
        } else if (*from == '\n') {
            to = (char *)memset(to, *from++, owed_lines + 1) + owed_lines + 1;
            owed_lines = 0;
            first = 0;
            in_string = false;
        } else if (!in_string && from[0] == '/' && from[1] == '/') {
            for (; *from && (*from != '\n' || from[-1] == '\\'); from++) {
                owed_lines += *from == '\n';
            }
        } else if (!in_string && from[0] == '/' && from[1] == '*') {
            const char *end = strstr(from + 2, "*/");
            if (!end) {
                return false;
            }
            for (; from < end + 2; from++) {
                if (*from == '\n' && (first == '#' || owed_lines)) {
                    owed_lines++;
                } else {
                    *to++ = *from == '\n' ? '\n' : ' ';
                }
            }
        } else {
            in_string ^= *from == '"' && !(in_string && from[-1] == '\\');
            if (!first && *from != ' ' && *from != '\t') {
                first = *from;
            }
            *to++ = *from++;
        }
    }
    return true;
}

void wf_pp_open(wf_preprocessor *pp, const char *path, const char *text) {
    wf_pp_file *file = wf_symbol_allocate(&pp->macros, sizeof *file + strlen(text) + 1);
    if (!file) {
        pp->status = wf_out_of_memory();
        return;
    }
    char *copy = (char *)(file + 1);
    *file = (wf_pp_file){.includer = pp->file,
                         .path = path,
                         .shown_path = path,
                         .at = copy,
                         .line_start = copy,
                         .line = 1,
                         .depth = pp->file ? pp->file->depth + 1 : 0,
                         .first_condition = pp->conditions.size};
    pp->file = file;
    if (!strip_comments(text, copy)) {
        for (const char *at = copy; (at = strchr(at, '\n')); at++) {
            file->line++;
        }
        wf_pp_fail(pp, WEFT_ERROR_COMPILE, "this comment is never closed");
    }
}

/* Gives WF_TOKEN_END at the end of the line. */
static wf_pp_token read_in_line(wf_pp_file *file) {
    size_t blanks = strspn(file->at, " \t\v\f");
    const char *text = file->at + blanks;
    wf_token_kind kind = WF_TOKEN_END;
    size_t length = *text == '\n' ? 0 : wf_measure_token(text, &kind);
    file->at = text + length;
    return (wf_pp_token){.text = text,
                         .length = (uint32_t)length,
                         .line = file->line,
                         .kind = kind,
                         .column = (uint8_t)wf_min((size_t)(text - file->line_start), UINT8_MAX),
                         .spaced = blanks || text == file->line_start};
}

static bool is_skipping(const wf_preprocessor *pp) {
    return pp->conditions.size &&
           (pp->conditions.data[pp->conditions.size - 1] & ~HAD_ELSE) != TAKING;
}

/* A directive's name and operands, and a WF_TOKEN_END. */
typedef struct directive {
    const wf_pp_token *name, *operands;
    size_t count;
    wf_bytes expanded;
} directive;

static const char *expand(wf_preprocessor *pp, directive *line) {
    wf_pp_expand_operands(pp, line->operands, line->count, &line->expanded);
    return line->expanded.data && !line->expanded.failed ? line->expanded.data : "";
}

static bool holds(wf_preprocessor *pp, directive *line) {
    if (wf_pp_is(line->name, "ifdef ifndef")) {
        return wf_pp_is_defined(pp, line->operands) == wf_pp_is(line->name, "ifdef");
    }
    int64_t value = 0;
    const char *text = expand(pp, line);
    weft_status status = wf_evaluate(text, &value);
    if (status == WEFT_ERROR_UNSUPPORTED) {
        wf_pp_fail(pp, status, WF_TOO_DEEP);
    } else if (status != WEFT_OK) {
        wf_pp_fail(pp, status, "cannot evaluate the condition '%s' as an integer", text);
    }
    return value != 0;
}

static void obey_conditional(wf_preprocessor *pp, directive *line) {
    if (wf_pp_is(line->name, "if ifdef ifndef")) {
        char state = (char)(is_skipping(pp) ? SKIPPING : holds(pp, line) ? TAKING : SEEKING);
        wf_bytes_append(&pp->conditions, &state, 1);
        return;
    }
    bool is_open = pp->conditions.size > pp->file->first_condition;
    char *state = is_open ? pp->conditions.data + pp->conditions.size - 1 : NULL;
    if (state && wf_pp_is(line->name, "endif")) {
        wf_bytes_truncate(&pp->conditions, pp->conditions.size - 1);
    } else if (!state || *state & HAD_ELSE) {
        wf_pp_fail(pp, WEFT_ERROR_COMPILE, "#%.*s has no #if", (int)line->name->length,
                   line->name->text);
    } else if (wf_pp_is(line->name, "else")) {
        *state = (char)((*state == SEEKING ? TAKING : SKIPPING) | HAD_ELSE);
    } else {
        *state = (char)(*state != SEEKING ? SKIPPING : holds(pp, line) ? TAKING : SEEKING);
    }
}

static void obey_include(wf_preprocessor *pp, directive *line) {
    const char *text =
        line->operands->kind == WF_TOKEN_WORD ? expand(pp, line) : line->operands->text;
    size_t length = *text ? strcspn(text + 1, *text == '<' ? ">\n" : "\"\n") : 0;
    if (!length || !strchr("<\"", *text) || text[1 + length] != (*text == '<' ? '>' : '"')) {
        wf_pp_fail(pp, WEFT_ERROR_COMPILE, "#include needs \"name\" or <name>");
        return;
    }
    const char *name = wf_symbol_printf(&pp->macros, "%.*s", (int)length, text + 1);
    const shaderc_include_result *found =
        wf_include(&pp->includer, name, 0, pp->file->path, pp->file->depth + 1);
    if (pp->includer.status != WEFT_OK) {
        wf_pp_fail(pp, pp->includer.status, "%s", found->content);
    } else if (found->content_length) {
        wf_pp_open(pp, found->source_name, found->content);
    }
}

static void obey_line(wf_preprocessor *pp, directive *line) {
    const char *text = expand(pp, line);
    char *rest = NULL;
    unsigned long number = strtoul(text, &rest, 10);
    const char *path = strchr(rest, '"');
    if (rest == text || number > INT32_MAX / 2) {
        wf_pp_fail(pp, WEFT_ERROR_COMPILE, "#line needs a line number");
        return;
    }
    pp->file->line = (uint32_t)wf_max(number, 1) - 1;
    if (path) {
        pp->file->shown_path =
            wf_symbol_printf(&pp->macros, "%.*s", (int)strcspn(path + 1, "\""), path + 1);
    }
}

static void obey(wf_preprocessor *pp, directive *line) {
    const wf_pp_token *name = line->name;
    int length = (int)(pp->file->at - name->text);
    if (wf_pp_is(name, "if ifdef ifndef elif else endif")) {
        obey_conditional(pp, line);
    } else if (is_skipping(pp)) {
        return;
    } else if (wf_pp_is(name, "define")) {
        wf_pp_define(pp, line->operands, line->count);
    } else if (wf_pp_is(name, "undef")) {
        wf_symbol_set(&pp->macros, NULL, line->operands->text, line->operands->length, NULL);
    } else if (wf_pp_is(name, "include")) {
        obey_include(pp, line);
    } else if (wf_pp_is(name, "line")) {
        obey_line(pp, line);
    } else if (wf_pp_is(name, "error")) {
        wf_pp_fail(pp, WEFT_ERROR_COMPILE, "#%.*s", length, name->text);
    } else if (!wf_pp_is(name, "pragma") || !wf_pp_is(line->operands, "once")) {
        /* The compiler obeys the others, or refuses them. */
        wf_pp_start_line(pp, name->line);
        wf_bytes_printf(pp->output, "#%.*s", length, name->text);
        wf_pp_start_line(pp, name->line + 1);
    }
}

static void read_directive(wf_preprocessor *pp) {
    enum { MAX_LINE_TOKENS = 1 << 20 };
    wf_bytes tokens = {0};
    wf_pp_token token;
    size_t count = 0;
    do {
        token = read_in_line(pp->file);
        wf_bytes_append(&tokens, &token, sizeof token);
    } while (token.kind && ++count < MAX_LINE_TOKENS);
    directive line = {.name = (const wf_pp_token *)tokens.data};
    if (token.kind) {
        wf_pp_fail(pp, WEFT_ERROR_UNSUPPORTED, "a directive has over %d tokens", MAX_LINE_TOKENS);
    } else if (count && !tokens.failed) {
        line.operands = line.name + 1;
        line.count = count - 1;
        obey(pp, &line);
    }
    if (tokens.failed || line.expanded.failed) {
        pp->status = wf_out_of_memory();
    }
    wf_bytes_free(&line.expanded);
    wf_bytes_free(&tokens);
}

wf_pp_token wf_pp_read_file(wf_preprocessor *pp) {
    while (pp->status == WEFT_OK) {
        wf_pp_file *file = pp->file;
        bool starts_line = file->at == file->line_start;
        wf_pp_token token = read_in_line(file);
        if (starts_line && wf_pp_is(&token, "#")) {
            read_directive(pp);
        } else if (token.kind && !is_skipping(pp)) {
            return token;
        } else if (*(file->at += strcspn(file->at, "\n"))) {
            file->line_start = ++file->at;
            file->line++;
        } else if (pp->conditions.size > file->first_condition) {
            wf_pp_fail(pp, WEFT_ERROR_COMPILE, "an #if has no #endif");
            wf_bytes_truncate(&pp->conditions, file->first_condition);
        } else if (file->includer) {
            pp->file = file->includer;
        } else {
            break;
        }
    }
    return (wf_pp_token){.text = ""};
}
