/* Sets the preprocessor up, and prints its tokens. */
#include "compiler/frontends/preprocessor/preprocessor.h"

#include "compiler/frontends/preprocessor/state.h"

#include <stdio.h>
#include <string.h>

void wf_pp_fail(wf_preprocessor *pp, weft_status status, const char *format, ...) {
    if (pp->status != WEFT_OK || (pp->is_glsl && status == WEFT_ERROR_COMPILE)) {
        return;
    }
    char cause[WF_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    pp->status = wf_fail(status, "%s:%u: error: %s", pp->file->shown_path, pp->file->line, cause);
}

void wf_pp_start_line(wf_preprocessor *pp, uint32_t line) {
    /* Blank lines are better than #line, which a macro's arguments cannot hold. */
    enum { MAX_BLANK_LINES = 1000 };
    const char *path = pp->file->shown_path;
    if (path == pp->printed_path && line > pp->printed_line &&
        line - pp->printed_line <= MAX_BLANK_LINES) {
        for (; pp->printed_line < line; pp->printed_line++) {
            wf_bytes_append(pp->output, "\n", 1);
        }
        return;
    }
    wf_bytes_printf(pp->output, "\n#line %u \"", line);
    for (const char *at = path; *at; at++) { /* glslang and DXC read escapes differently */
        wf_bytes_append(pp->output, *at == '\\' ? "/" : strchr("\"\n\r", *at) ? "?" : at, 1);
    }
    wf_bytes_append(pp->output, "\"\n", 2);
    pp->printed_path = path;
    pp->printed_line = line;
}

static void print_tokens(wf_preprocessor *pp) {
    const char *previous_end = NULL;
    size_t line_start = 0;
    size_t count = 0;
    for (wf_pp_token token; (token = wf_pp_read(pp)).kind; count++) {
        if (count == WF_MAX_TOKENS || pp->output->size > WF_MAX_SOURCE_SIZE) {
            wf_pp_fail(pp, WEFT_ERROR_UNSUPPORTED,
                       "the source is too large: with its macros expanded, it is over the limit of "
                       "%d tokens or %zu bytes",
                       WF_MAX_TOKENS, WF_MAX_SOURCE_SIZE);
        }
        if (token.line != pp->printed_line || pp->file->shown_path != pp->printed_path) {
            wf_pp_start_line(pp, token.line);
            line_start = pp->output->size;
        } else if (token.text != previous_end) { /* or two tokens could join into one */
            wf_bytes_append(pp->output, " ", 1);
        }
        for (size_t column = pp->output->size - line_start; column < token.column; column++) {
            wf_bytes_append(pp->output, " ", 1);
        }
        wf_bytes_append(pp->output, token.text, token.length);
        previous_end = token.text + token.length;
    }
    wf_bytes_append(pp->output, "\n", 1);
}

static weft_status append_define(const char *define, wf_bytes *text) {
    wf_token_kind kind;
    size_t name = wf_measure_token(define, &kind);
    if (kind != WF_TOKEN_WORD || !strchr("=(", define[name]) || strpbrk(define, "\r\n") ||
        define[strlen(define) - 1] == '\\') {
        return wf_fail(WEFT_ERROR_INVALID,
                       "the define \"%s\" is not NAME or NAME=VALUE on one line", define);
    }
    size_t head = strcspn(define, "=");
    wf_bytes_printf(text, "#define %.*s %s\n", (int)head, define,
                    define[head] ? define + head + 1 : "1");
    return WEFT_OK;
}

static weft_status run(wf_preprocessor *pp, const wf_source *source, wf_bytes *defines) {
    const weft_kernel_options *options = pp->includer.options;
    for (size_t i = 0; i < options->define_count; i++) {
        WF_TRY(append_define(options->defines[i], defines));
    }
    WF_TRY(wf_bytes_status(defines));
    wf_pp_open(pp, source->name, source->code.data);
    wf_pp_open(pp, "<defines>", defines->data);
    WF_TRY(pp->status);
    print_tokens(pp);
    WF_TRY(wf_bytes_status(&pp->pending));
    WF_TRY(wf_bytes_status(&pp->conditions));
    WF_TRY(pp->status);
    return wf_bytes_status(pp->output);
}

weft_status wf_preprocess(const wf_source *source, const weft_kernel_options *options,
                          const char *predefined, wf_bytes *consulted, wf_bytes *text) {
    wf_preprocessor pp = {
        .is_glsl = source->language == WEFT_LANGUAGE_GLSL,
        .includer = {.options = options, .consulted = consulted},
        .output = text,
    };
    wf_bytes defines = {0};
    wf_bytes_printf(&defines, "%s", predefined);
    weft_status status = run(&pp, source, &defines);
    wf_bytes_free(&defines);
    wf_bytes_free(&pp.pending);
    wf_bytes_free(&pp.conditions);
    wf_includer_free(&pp.includer);
    return wf_symbol_table_free(&pp.macros, status);
}
