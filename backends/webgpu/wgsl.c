#include "backends/webgpu/wgsl.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

/* Skips blanks and comments, which nest. */
static const char *skip_blanks(const char *text) {
    for (int depth = 0; *text;) {
        if (starts_with(text, "/*") || (depth && starts_with(text, "*/"))) {
            depth += *text == '/' ? 1 : -1;
            text += 2;
        } else if (!depth && starts_with(text, "//")) {
            text += strcspn(text, "\r\n");
        } else if (depth || strchr(" \t\r\n\v\f", *text)) {
            text++;
        } else {
            break;
        }
    }
    return text;
}

/* Returns the length of the name, the number or the single sign at `text`. */
static size_t token_length(const char *text) {
    size_t length = 0;
    while (text[length] & 0x80 || text[length] == '_' || isalnum((unsigned char)text[length])) {
        length++;
    }
    return length ? length : *text != 0;
}

static const char *next_token(const char *text) {
    return skip_blanks(text + token_length(text));
}

/* If the token at `text` equals the first `length` characters of `token`, returns what follows it.
 * Otherwise, and if `text` is null, returns null. */
static const char *after_name(const char *text, const char *token, size_t length) {
    return text && token_length(text) == length && strncmp(text, token, length) == 0
               ? next_token(text)
               : NULL;
}

static const char *after(const char *text, const char *token) {
    return after_name(text, token, strlen(token));
}

static const char *attribute(const char *text, const char *name) {
    return after(after(after(text, "@"), name), "(");
}

/* Reads a lone number, or the name of a constant that is one. */
static bool read_number(const char *source, const char *text, unsigned long *number) {
    const char *value = text;
    for (const char *at = source; !isdigit((unsigned char)*text) && *at; at = next_token(at)) {
        const char *name = after(at, "const") ? after(at, "const") : after(at, "override");
        if (after_name(name, text, token_length(text))) {
            value = next_token(name + strcspn(name, "=;"));
            break;
        }
    }
    *number = strtoul(value, NULL, 0);
    return isdigit((unsigned char)*value) && strspn(next_token(value), ",);") &&
           strspn(next_token(text), ",)");
}

/* Leaves zeros if a size is an expression that read_number() cannot read. */
static void read_group_size(const char *source, const char *text, uint32_t size[3]) {
    size[0] = size[1] = size[2] = 1;
    for (int axis = 0; axis < 3 && text && *text != ')'; axis++) {
        unsigned long number = 0;
        if (!read_number(source, text, &number)) {
            size[0] = size[1] = size[2] = 0;
            return;
        }
        size[axis] = (uint32_t)number;
        text = after(next_token(text), ",");
    }
}

static weft_status note_binding(const wf_code *code, const char *source, const char *text,
                                wf_signature *signature) {
    unsigned long binding = 0;
    if (!read_number(source, text, &binding) || binding >= WEFT_MAX_BINDINGS) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED, "%s: a @binding must be a number under %d",
                       code->name, WEFT_MAX_BINDINGS);
    }
    for (; signature->count <= binding; signature->count++) {
        signature->parameters[signature->count].pointer = true;
    }
    return WEFT_OK;
}

static weft_status describe(const wf_code *code, wf_signature *signature) {
    const char *source = skip_blanks(code->text->data);
    const char *size = NULL; /* The @workgroup_size of the next function. */
    bool pushes = false;
    for (const char *at = source; *at; at = next_token(at)) {
        const char *binding = attribute(at, "binding");
        WF_TRY(binding ? note_binding(code, source, binding, signature) : WEFT_OK);
        pushes |= after(after(after(at, "var"), "<"), "push_constant") != NULL;
        size = attribute(at, "workgroup_size") ? attribute(at, "workgroup_size") : size;
        const char *function = after(at, "fn");
        if (function && size && (!code->entry || after(function, code->entry))) {
            read_group_size(source, size, signature->group_size);
        }
        size = function ? NULL : size;
    }
    signature->count += pushes;
    return WEFT_OK;
}

/* Rewrites every buffer as writable storage. Line numbers stay the same, for messages. */
static void make_writable(const char *source, wf_bytes *text) {
    const char *copied = source;
    for (const char *at = skip_blanks(source); *at; at = next_token(at)) {
        const char *space = after(after(at, "var"), "<");
        const char *rest =
            after(space, "storage") ? after(space, "storage") : after(space, "uniform");
        const char *access = after(rest, ",");
        if (rest && !after(access, "read_write")) {
            wf_bytes_append(text, copied, (size_t)(space - copied));
            wf_bytes_printf(text, "storage, read_write");
            copied = after(access, "read") ? access + strlen("read") : space + token_length(space);
        }
    }
    wf_bytes_printf(text, "%s", copied);
}

static bool has_loop(const char *source) {
    const char *at = skip_blanks(source);
    while (*at && !after(at, "for") && !after(at, "while") && !after(at, "loop")) {
        at = next_token(at);
    }
    return *at != 0;
}

weft_status wf_wg_prepare_wgsl(const wf_code *code, bool limits_loops, wf_bytes *text,
                               wf_signature *signature) {
    if (limits_loops && has_loop(code->text->data)) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED,
                       "%s: this driver ends long loops early, and Weft cannot detect that in "
                       "WGSL; use a portable kernel or a newer driver",
                       code->name);
    }
    if (code->native->define_count) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED,
                       "%s: WGSL has no preprocessor, so it takes no defines", code->name);
    }
    WF_TRY(describe(code, signature));
    make_writable(code->text->data, text);
    return wf_bytes_status(text);
}
