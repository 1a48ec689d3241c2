/* Reads the global declarations of uniforms and buffers. glslang reports any mistakes in them. */
#include "compiler/frontends/glsl/engines.h"

typedef struct statement {
    wf_token *first, *end;
    bool is_resource, has_binding, is_block, has_initializer;
    wf_token *offset;
} statement;

static bool is_layout(const wf_token *token) {
    return wf_token_is(token, "layout") && token[1].to_partner > 0;
}

static void read_layout(wf_token *open, statement *s, wf_opengl *opengl) {
    for (wf_token *token = open + 1; token < open + open->to_partner;
         token = wf_token_after(token)) {
        if (wf_token_is(token - 1, "( ,")) {
            /* Neither push constants nor buffer addresses have a binding. */
            s->has_binding |= wf_token_is(token, "binding push_constant buffer_reference");
            s->offset = wf_token_is(token, "offset") ? token + 2 : s->offset;
            opengl->needs_relaxed_rules |= wf_token_is(token, "shared packed");
            opengl->is_for_vulkan |=
                wf_token_is(token, "set push_constant constant_id local_size_x_id");
        }
    }
}

/* A statement ends with a semicolon, or with the body of a function. */
static statement read_statement(wf_token *token, wf_opengl *opengl) {
    statement s = {.first = token};
    bool is_struct = false;
    for (; token->kind && !wf_token_is(token, ";"); token = wf_token_after(token)) {
        if (is_layout(token)) {
            read_layout(++token, &s, opengl);
        } else if (wf_token_is(token, "{") && wf_token_is(token - 1, ")")) {
            token += token->to_partner;
            break;
        }
        is_struct |= wf_token_is(token, "struct");
        s.is_resource |= wf_token_is(token, "uniform buffer");
        s.has_initializer |= wf_token_is(token, "=");
        s.is_block |= wf_token_is(token, "{") && !is_struct && !s.has_initializer;
        opengl->needs_relaxed_rules |= wf_token_is(token, "atomic_uint");
    }
    s.end = token;
    return s;
}

static size_t declaration_count(const wf_opengl *opengl) {
    return opengl->declarations.size / sizeof(wf_opengl_declaration);
}

/* A name is the last word before an initializer, a comma, the end, or a block's members. */
static void list_names(const statement *s, wf_opengl *opengl) {
    wf_opengl_declaration each = {.offset = s->offset, .has_binding = s->has_binding};
    for (wf_token *token = s->first; token <= s->end; token = wf_token_after(token)) {
        each.name = token->kind == WF_TOKEN_WORD && !each.has_initializer ? token : each.name;
        each.has_initializer |= wf_token_is(token, "=");
        bool opens_block = s->is_block && wf_token_is(token, "{");
        if (each.name && (opens_block || wf_token_is(token, ", ;"))) {
            wf_bytes_append(&opengl->declarations, &each, sizeof each);
            each = (wf_opengl_declaration){.has_binding = s->has_binding};
        }
        if (opens_block || !token->kind) {
            break;
        }
    }
}

/* Declares the names from the nth on again, as plain variables, so that glslang evaluates them. */
static void copy_initializers(const statement *s, size_t n, wf_opengl *opengl) {
    const wf_opengl_declaration *all = (const wf_opengl_declaration *)opengl->declarations.data;
    wf_bytes_printf(&opengl->defaults, "#line %d\n", s->first->line);
    for (const wf_token *token = s->first; token < s->end; token++) {
        if (is_layout(token)) {
            token += 1 + token[1].to_partner;
        } else if (!wf_token_is(token, "uniform")) {
            bool is_name = n < declaration_count(opengl) && all[n].name == token;
            wf_bytes_printf(&opengl->defaults, "%s%.*s ", is_name ? WF_DEFAULT_PREFIX : "",
                            WF_SPELLING(token));
            n += is_name;
        }
    }
    wf_bytes_printf(&opengl->defaults, ";\n");
}

weft_status wf_survey_opengl(wf_token *first, wf_opengl *opengl) {
    for (wf_token *token = first; token->kind;) {
        const statement s = read_statement(token, opengl);
        size_t n = declaration_count(opengl);
        if (s.is_resource) {
            list_names(&s, opengl);
            opengl->needs_relaxed_rules |= !s.has_binding;
        }
        if (s.is_resource && s.has_initializer) {
            copy_initializers(&s, n, opengl);
        }
        token = s.end + (s.end->kind != WF_TOKEN_END);
    }
    WF_TRY(wf_bytes_status(&opengl->declarations));
    return wf_bytes_status(&opengl->defaults);
}
