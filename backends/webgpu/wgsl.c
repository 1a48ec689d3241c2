/* Native WGSL: its parameters are the buffers at @group(0) @binding(0), (1) and so on. */
#include "backends/webgpu/device.h"

#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\n"

/* Comments nest. */
static const char *skip_comment(const char *text) {
    if (strncmp(text, "//", 2) == 0) {
        return text + strcspn(text, "\n");
    }
    for (int depth = 0; *text && (depth || strncmp(text, "/*", 2) == 0);) {
        int change = (strncmp(text, "/*", 2) == 0) - (strncmp(text, "*/", 2) == 0);
        depth += change;
        text += change ? 2 : 1;
    }
    return text;
}

/* The text after `word` and `mark`, if they come next, or null. */
static const char *after(const char *text, const char *word, char mark) {
    if (strncmp(text, word, strlen(word)) != 0) {
        return NULL;
    }
    text += strlen(word);
    text += strspn(text, BLANKS);
    return *text == mark ? text + 1 + strspn(text + 1, BLANKS) : NULL;
}

static weft_status note_binding(const wf_code *code, const char *number, wf_signature *signature) {
    char *end = NULL;
    unsigned long binding = strtoul(number, &end, 10);
    if (end == number || binding >= WEFT_MAX_BINDINGS) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED, "%s: a @binding must be a number under %d",
                       code->name, WEFT_MAX_BINDINGS);
    }
    for (; signature->count <= binding; signature->count++) {
        signature->parameters[signature->count].pointer = true;
    }
    return WEFT_OK;
}

weft_status wf_wg_prepare_wgsl(const wf_code *code, wf_bytes *text, wf_signature *signature) {
    if (code->native && code->native->define_count) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED,
                       "%s: WGSL has no preprocessor, so it takes no defines", code->name);
    }
    for (const char *at = code->text->data; *at;) {
        const char *end = skip_comment(at);
        const char *number = after(at, "@binding", '(');
        const char *space = after(at, "var", '<');
        WF_TRY(number ? note_binding(code, number, signature) : WEFT_OK);
        if (space && (strncmp(space, "storage", 7) == 0 || strncmp(space, "uniform", 7) == 0)) {
            wf_bytes_printf(text, "var<storage, read_write");
            at = space + strcspn(space, ">");
        } else {
            end += end == at;
            wf_bytes_append(text, at, (size_t)(end - at));
            at = end;
        }
    }
    wf_bytes_extend(text, 0);
    return wf_bytes_status(text);
}
