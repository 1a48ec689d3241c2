/* Expands macros by C's rules. An expansion is pushed on the stack of pending tokens and read
 * again, and its macro is disabled until the last of those tokens has been read. */
#include "compiler/frontends/preprocessor/state.h"

#include <string.h>

enum {
    MAX_WORK = 1 << 24, /* tokens copied; this bounds both time and memory */
    MAX_DEPTH = 1024,   /* of macro calls within arguments */
    MAX_PARAMETERS = 256,
};

typedef struct macro {
    bool has_parameters, variadic, disabled;
    size_t parameter_count, body_count;
    wf_pp_token tokens[]; /* the parameters, the body and a WF_TOKEN_END */
} macro;

/* A macro's argument, as written and, once that is needed, expanded. */
typedef struct argument {
    wf_bytes written, expanded;
} argument;

static const wf_pp_token end_token = {.text = ""};

static macro *find(const wf_preprocessor *pp, const wf_pp_token *name) {
    return wf_symbol_get(&pp->macros, NULL, name->text, name->length);
}

bool wf_pp_is_defined(const wf_preprocessor *pp, const wf_pp_token *name) {
    /* glslang has a macro for each extension that it knows. */
    bool is_extension =
        pp->is_glsl && strncmp(name->text, "GL_", 3) == 0 && !wf_pp_is(name, "GL_ES");
    return is_extension || find(pp, name) || wf_pp_is(name, "__LINE__ __FILE__");
}

/* Returns the token after the list, or null if the list is malformed. */
static const wf_pp_token *read_parameters(const wf_pp_token *at, macro *made) {
    static const wf_pp_token rest = {.text = "__VA_ARGS__", .length = sizeof "__VA_ARGS__" - 1};
    if (wf_pp_is(at, ")")) {
        return at + 1;
    }
    for (; made->parameter_count < MAX_PARAMETERS; at += 2) {
        made->variadic = wf_pp_is(at, "...");
        if (!made->variadic && at->kind != WF_TOKEN_WORD) {
            break;
        }
        made->tokens[made->parameter_count++] = made->variadic ? rest : *at;
        if (made->variadic || !wf_pp_is(at + 1, ",")) {
            return wf_pp_is(at + 1, ")") ? at + 2 : NULL;
        }
    }
    return NULL;
}

/* Counts work, and returns false once there has been too much. */
static bool charge(wf_preprocessor *pp, size_t tokens) {
    pp->work += tokens;
    if (pp->work > MAX_WORK) {
        wf_pp_fail(pp, WEFT_ERROR_UNSUPPORTED,
                   "the source is too large: expanding its macros is over the limit of %d steps",
                   MAX_WORK);
    }
    return pp->status == WEFT_OK;
}

void wf_pp_define(wf_preprocessor *pp, const wf_pp_token *tokens, size_t count) {
    enum { OVERHEAD = 4 };
    macro *made = charge(pp, OVERHEAD + count)
                      ? wf_symbol_allocate(&pp->macros, sizeof *made + count * sizeof *tokens)
                      : NULL;
    if (!made) {
        return;
    }
    const wf_pp_token *body = tokens->kind == WF_TOKEN_WORD ? tokens + 1 : NULL;
    if (body && wf_pp_is(body, "(") && !body->spaced) {
        made->has_parameters = true;
        body = read_parameters(body + 1, made);
    }
    if (!body) {
        wf_pp_fail(pp, WEFT_ERROR_COMPILE, "#define needs NAME or NAME(a, b), and then its text");
        return;
    }
    made->body_count = count - (size_t)(body - tokens);
    memcpy(made->tokens + made->parameter_count, body, (made->body_count + 1) * sizeof *body);
    wf_symbol_set(&pp->macros, NULL, tokens->text, tokens->length, made);
}

/* ---- Lists of tokens ---- */

static size_t count_of(const wf_bytes *list) {
    return list->size / sizeof(wf_pp_token);
}

static wf_pp_token *tokens_of(const wf_bytes *list) {
    return (wf_pp_token *)list->data;
}

static void append(wf_preprocessor *pp, wf_bytes *list, const wf_pp_token *tokens, size_t count) {
    if (charge(pp, count)) {
        wf_bytes_append(list, tokens, count * sizeof *tokens);
        pp->status = wf_bytes_status(list);
    }
}

static wf_pp_token pop(wf_bytes *list) {
    wf_pp_token token = tokens_of(list)[count_of(list) - 1];
    wf_bytes_truncate(list, list->size - sizeof token);
    return token;
}

/* Makes `tokens` and then `last` the next to be read. */
static void push(wf_preprocessor *pp, const wf_pp_token *tokens, size_t count, wf_pp_token last) {
    append(pp, &pp->pending, &last, 1);
    while (count--) {
        append(pp, &pp->pending, &tokens[count], 1);
    }
}

static wf_pp_token read_unexpanded(wf_preprocessor *pp) {
    while (pp->status == WEFT_OK) {
        wf_pp_token token = pp->pending.size ? pop(&pp->pending) : wf_pp_read_file(pp);
        macro *named = token.kind == WF_TOKEN_WORD ? find(pp, &token) : NULL;
        if (!token.ends_macro) {
            token.finished |= named && named->disabled;
            return token;
        }
        if (named) {
            named->disabled = false;
        }
    }
    return end_token;
}

static wf_pp_token make_token(const char *text) {
    wf_token_kind kind;
    size_t length = strlen(text);
    kind = wf_measure_token(text, &kind) == length ? kind : WF_TOKEN_MARK;
    return (wf_pp_token){.text = text, .length = (uint32_t)length, .kind = kind, .spaced = true};
}

/* ---- Substitution ---- */

static const wf_bytes *expand_argument(wf_preprocessor *pp, argument *given) {
    if (given->expanded.data || !given->written.size) {
        return &given->expanded;
    }
    if (++pp->depth > MAX_DEPTH) {
        wf_pp_fail(pp, WEFT_ERROR_UNSUPPORTED, "macro calls nest over %d deep", MAX_DEPTH);
    }
    push(pp, tokens_of(&given->written), count_of(&given->written), end_token);
    for (wf_pp_token token; (token = wf_pp_read(pp)).kind;) {
        append(pp, &given->expanded, &token, 1);
    }
    pp->depth--;
    return &given->expanded;
}

/* Makes a token of new text, whose bytes count as work. */
static wf_pp_token join(wf_preprocessor *pp, const wf_pp_token *tokens, size_t count, bool quoted) {
    wf_bytes text = {0};
    wf_bytes_append(&text, "\"", quoted);
    for (size_t i = 0; i < count && charge(pp, 1 + tokens[i].length); i++) {
        wf_bytes_append(&text, " ", quoted && i && tokens[i].spaced);
        for (const char *at = tokens[i].text; at < tokens[i].text + tokens[i].length; at++) {
            wf_bytes_append(&text, "\\", quoted && *at == '"');
            wf_bytes_append(&text, at, 1);
        }
    }
    wf_bytes_append(&text, "\"", quoted);
    pp->status = text.failed ? wf_out_of_memory() : pp->status;
    wf_pp_token made =
        make_token(wf_symbol_printf(&pp->macros, "%s", text.failed ? "" : text.data));
    wf_bytes_free(&text);
    return made;
}

static argument *argument_named(const macro *called, argument *arguments, const wf_pp_token *name) {
    for (size_t i = 0; name->kind == WF_TOKEN_WORD && i < called->parameter_count; i++) {
        if (called->tokens[i].length == name->length &&
            memcmp(called->tokens[i].text, name->text, name->length) == 0) {
            return &arguments[i];
        }
    }
    return NULL;
}

static void substitute(wf_preprocessor *pp, const macro *called, argument *arguments,
                       wf_bytes *result) {
    const wf_pp_token *body = called->tokens + called->parameter_count;
    bool has_left = false; /* the operand before a ## was not empty */
    for (const wf_pp_token *at = body; at->kind && charge(pp, 1); at++) {
        bool pasted = at > body && wf_pp_is(at, "##") && at[1].kind;
        at += pasted;
        wf_pp_token single = *at;
        const wf_pp_token *tokens = &single;
        size_t count = 1;
        argument *given = argument_named(called, arguments, at + wf_pp_is(at, "#"));
        if (given && wf_pp_is(at, "#")) {
            single = join(pp, tokens_of(&given->written), count_of(&given->written), true);
            at++;
        } else if (given) {
            const wf_bytes *list =
                pasted || wf_pp_is(at + 1, "##") ? &given->written : expand_argument(pp, given);
            tokens = tokens_of(list);
            count = count_of(list);
        }
        size_t joined = pasted && has_left && count && result->size;
        if (joined) {
            wf_pp_token *left = &tokens_of(result)[count_of(result) - 1];
            *left = join(pp, (const wf_pp_token[]){*left, *tokens}, 2, false);
        }
        if (count) {
            append(pp, result, tokens + joined, count - joined);
        }
        has_left = count || (pasted && has_left);
    }
}

/* Reads from after the "(" to the ")". Returns false if the call is malformed. */
static bool read_arguments(wf_preprocessor *pp, const macro *called, argument *arguments) {
    size_t index = 0;
    for (int depth = 0;;) {
        wf_pp_token token = read_unexpanded(pp);
        depth += wf_pp_is(&token, "(") - wf_pp_is(&token, ")");
        if (!token.kind) {
            append(pp, &pp->pending, &token, 1);
            return false;
        }
        if (depth < 0) {
            return called->parameter_count
                       ? index + 1 + called->variadic >= called->parameter_count &&
                             index < called->parameter_count
                       : !index && !arguments->written.size;
        }
        bool in_rest = called->variadic && index + 1 == called->parameter_count;
        if (!depth && !in_rest && wf_pp_is(&token, ",")) {
            index++;
        } else if (index <= called->parameter_count) {
            append(pp, &arguments[index].written, &token, 1);
        }
    }
}

static void expand(wf_preprocessor *pp, macro *called, wf_pp_token name) {
    argument arguments[called->parameter_count + 1];
    memset(arguments, 0, sizeof arguments);
    wf_bytes result = {0};
    if (called->has_parameters && !read_arguments(pp, called, arguments)) {
        wf_pp_fail(pp, WEFT_ERROR_COMPILE, "the macro %.*s needs %zu arguments and a ')'",
                   (int)name.length, name.text, called->parameter_count);
    } else {
        substitute(pp, called, arguments, &result);
    }
    for (size_t i = 0; i < count_of(&result); i++) {
        tokens_of(&result)[i].line = name.line;
        tokens_of(&result)[i].column = i ? 0 : name.column;
    }
    name.ends_macro = called->disabled = true;
    push(pp, tokens_of(&result), count_of(&result), name);
    wf_bytes_free(&result);
    for (size_t i = 0; i <= called->parameter_count; i++) {
        wf_bytes_free(&arguments[i].written);
        wf_bytes_free(&arguments[i].expanded);
    }
}

static wf_pp_token expand_built_in(wf_preprocessor *pp, wf_pp_token name) {
    if (!wf_pp_is(&name, "__LINE__ __FILE__")) {
        return name;
    }
    wf_pp_token made =
        make_token(wf_pp_is(&name, "__LINE__")
                       ? wf_symbol_printf(&pp->macros, "%u", name.line)
                       : wf_symbol_printf(&pp->macros, "\"%s\"", pp->file->shown_path));
    charge(pp, made.length);
    made.line = name.line;
    return made;
}

wf_pp_token wf_pp_read(wf_preprocessor *pp) {
    for (;;) {
        wf_pp_token token = read_unexpanded(pp);
        macro *named = token.kind == WF_TOKEN_WORD && !token.finished ? find(pp, &token) : NULL;
        if (!named) {
            return expand_built_in(pp, token);
        }
        if (named->has_parameters) {
            wf_pp_token next = read_unexpanded(pp);
            if (!wf_pp_is(&next, "(")) {
                append(pp, &pp->pending, &next, 1);
                return token;
            }
        }
        expand(pp, named, token);
    }
}

/* Reads "NAME" or "(NAME)" after `defined`. */
static const char *read_defined(wf_preprocessor *pp) {
    wf_pp_token name = read_unexpanded(pp);
    wf_pp_token last = name;
    bool bracketed = wf_pp_is(&name, "(");
    if (bracketed) {
        name = read_unexpanded(pp);
        last = name.kind ? read_unexpanded(pp) : name;
    }
    if (name.kind != WF_TOKEN_WORD || (bracketed && !wf_pp_is(&last, ")"))) {
        append(pp, &pp->pending, &last, 1);
        return "defined ?"; /* which does not evaluate */
    }
    return wf_pp_is_defined(pp, &name) ? "1" : "0";
}

void wf_pp_expand_operands(wf_preprocessor *pp, const wf_pp_token *tokens, size_t count,
                           wf_bytes *text) {
    const char *previous_end = NULL;
    push(pp, tokens, count, end_token);
    for (wf_pp_token token; (token = wf_pp_read(pp)).kind && charge(pp, token.length);) {
        token = wf_pp_is(&token, "defined") ? make_token(read_defined(pp)) : token;
        wf_bytes_append(text, " ", previous_end && token.text != previous_end);
        wf_bytes_append(text, token.text, token.length);
        previous_end = token.text + token.length;
    }
}
