/* Reads the declarations at file scope: entry points, resources and push constants. */
#include "compiler/frontends/hlsl/hlsl.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define UNIFORM_TYPES "cbuffer ConstantBuffer"
#define COUNTED_TYPES "RWStructuredBuffer AppendStructuredBuffer ConsumeStructuredBuffer"
#define STORAGE_TYPES                                                                              \
    COUNTED_TYPES " StructuredBuffer ByteAddressBuffer RWByteAddressBuffer tbuffer TextureBuffer"

typedef struct outline {
    wf_hlsl *hlsl;
    const char *wanted;
    wf_bytes entries; /* their names, for messages */
    size_t entry_count;
    bool found;
} outline;

/* What a declaration's attributes say. */
typedef struct attributes {
    wf_hlsl_resource resource;
    bool entry, push;
} attributes;

static uint32_t literal(const wf_token *token, uint32_t otherwise) {
    bool alone = token->kind == WF_TOKEN_NUMBER && wf_token_is(token + 1, ", )");
    return alone ? (uint32_t)strtoul(token->text, NULL, 0) : otherwise;
}

static bool is_in_any_case(const wf_token *token, const char *word) {
    return (size_t)token->length == strlen(word) &&
           strncasecmp(token->text, word, strlen(word)) == 0;
}

static weft_status read_attribute(const wf_token *name, attributes *read) {
    const wf_token *argument = name + 1 + wf_token_is(name + 1, "(");
    if (is_in_any_case(name, "WaveSize")) {
        return wf_fail_at(WEFT_ERROR_UNSUPPORTED, name,
                          "remove it, and ask for the size with the option subgroup_size");
    }
    read->entry |= is_in_any_case(name, "numthreads");
    read->push |= wf_token_is(name, "push_constant");
    if (wf_token_is(name, "binding")) {
        read->resource.placed = true;
        read->resource.binding = literal(argument, WF_HLSL_UNSET);
        read->resource.set =
            argument->kind && wf_token_is(argument + 1, ",") ? literal(argument + 2, 0) : 0;
    } else if (wf_token_is(name, "counter_binding")) {
        read->resource.counter_binding = literal(argument, WF_HLSL_UNSET);
        if (read->resource.counter_binding == WF_HLSL_UNSET) {
            return wf_fail_at(WEFT_ERROR_UNSUPPORTED, name, "give it a plain number");
        }
    }
    return WEFT_OK;
}

static weft_status read_attributes(wf_token **at, attributes *read) {
    *read = (attributes){.resource = {.binding = WF_HLSL_UNSET, .counter_binding = WF_HLSL_UNSET}};
    for (; wf_token_is(*at, "["); *at = wf_token_after(*at)) {
        wf_token *name = *at + 1 + wf_token_is(*at + 1, "[");
        for (; name->to_partner >= 0; name = wf_token_after(name)) {
            WF_TRY(read_attribute(name, read));
        }
    }
    return WEFT_OK;
}

static weft_status qualify(char *name, const char *scope, const wf_token *token, const char *end) {
    if (snprintf(name, WF_HLSL_NAME_SIZE, "%s%.*s%s", scope, token->length, token->text, end) >=
        WF_HLSL_NAME_SIZE) {
        return wf_fail_at(WEFT_ERROR_UNSUPPORTED, token, "the name has over %d letters",
                          WF_HLSL_NAME_SIZE - 1);
    }
    return WEFT_OK;
}

static weft_status read_function(outline *state, const attributes *given, wf_token *name) {
    for (const wf_token *part = name + 2; part < wf_token_after(name + 1); part++) {
        if (wf_token_is(part, COUNTED_TYPES)) {
            return wf_fail_at(WEFT_ERROR_UNSUPPORTED, part,
                              "glslang cannot pass this to a function; use the global buffer "
                              "there, or give Weft SPIR-V from DXC");
        }
    }
    if (!given->entry) {
        return WEFT_OK;
    }
    wf_bytes_printf(&state->entries, "%s%.*s", state->entry_count++ ? ", " : "", name->length,
                    name->text);
    if (state->found) {
        return WEFT_OK;
    }
    WF_TRY(qualify(state->hlsl->entry, "", name, ""));
    state->found = strcmp(state->hlsl->entry, state->wanted ? state->wanted : "main") == 0;
    return WEFT_OK;
}

/* Reads ": register(t3, space1)" and drops it: bindings are given to the SPIR-V. */
static weft_status read_register(wf_token *colon, wf_hlsl_resource *resource) {
    wf_token *end = wf_token_after(colon + 2);
    for (const wf_token *part = colon + 3; part < end - 1; part++) {
        char letter = (char)tolower((unsigned char)part->text[0]);
        size_t prefix = wf_token_starts(part, "space") ? strlen("space") : 1;
        char *rest = NULL;
        unsigned long number = strtoul(part->text + prefix, &rest, 10);
        if (wf_token_is(part, ",")) {
            continue;
        }
        if (rest != part->text + part->length || rest == part->text + prefix ||
            !strchr("btus", letter) || number >= INT32_MAX) {
            return wf_fail_at(WEFT_ERROR_UNSUPPORTED, part,
                              "give a b, t, u or s register, and perhaps a space");
        }
        if (prefix == 1) {
            resource->letter = letter;
        }
        *(prefix == 1 ? &resource->number : &resource->space) = (uint32_t)number;
    }
    wf_tokens_drop(colon, end);
    return WEFT_OK;
}

/* Reads from a variable's or a cbuffer's name to its end. */
static weft_status read_declarator(outline *state, wf_hlsl_resource resource, const char *scope,
                                   wf_token **at) {
    WF_TRY(qualify(resource.name, scope, *at, ""));
    for (; (*at)->kind && (*at)->to_partner >= 0 && !wf_token_is(*at, ", ; { =");
         *at = wf_token_after(*at)) {
        if (wf_token_is(*at, ":") && wf_token_is(*at + 1, "register") &&
            wf_token_is(*at + 2, "(")) {
            WF_TRY(read_register(*at, &resource));
        }
    }
    for (const wf_token *member = *at; member < *at + (*at)->to_partner; member++) {
        resource.hand_packed |= wf_token_is(member, "packoffset");
    }
    if (resource.buffer || resource.letter || resource.placed) {
        wf_bytes_append(&state->hlsl->resources, &resource, sizeof resource);
    }
    return wf_bytes_status(&state->hlsl->resources);
}

/* glslang heeds the attribute only on a ConstantBuffer or a cbuffer. */
static weft_status wrap_push_constants(wf_token *type) {
    if (wf_token_is(type, UNIFORM_TYPES)) {
        return WEFT_OK;
    }
    for (; wf_token_is(type, "const uniform"); type++) {
        type->instead = "";
    }
    if (type->kind != WF_TOKEN_WORD || type[1].kind != WF_TOKEN_WORD ||
        !wf_token_is(type + 2, "; :")) {
        return wf_fail_at(WEFT_ERROR_UNSUPPORTED, type,
                          "declare a struct first, then '[[vk::push_constant]] Struct name;'");
    }
    type[0].before = "ConstantBuffer<";
    type[1].before = "> ";
    return WEFT_OK;
}

static weft_status read_declaration(outline *state, const char *scope, wf_token **at) {
    attributes given;
    WF_TRY(read_attributes(at, &given));
    WF_TRY(given.push ? wrap_push_constants(*at) : WEFT_OK);
    bool is_type = wf_token_is(*at, "typedef");
    bool ends_with_body = false;
    for (int angles = 0; (*at)->kind && (*at)->to_partner >= 0;) {
        wf_token *token = *at;
        bool named = token->kind == WF_TOKEN_WORD && !angles && !is_type;
        *at = wf_token_after(token);
        angles += wf_token_is(token, "<") - wf_token_is(token, ">");
        ends_with_body |= wf_token_is(token, "cbuffer tbuffer");
        if (wf_token_is(token, ";") || (ends_with_body && wf_token_is(token, "{"))) {
            break;
        }
        if (wf_token_is(token, "=")) {
            *at = wf_expression_end(*at);
        } else if (wf_token_is(token, UNIFORM_TYPES " " STORAGE_TYPES)) {
            given.resource.buffer = !given.push;
            given.resource.uniform = wf_token_is(token, UNIFORM_TYPES);
        } else if (named && wf_token_is(token + 1, "(")) {
            ends_with_body = true;
            WF_TRY(read_function(state, &given, token));
        } else if (named && wf_token_is(token + 1, "[ : , ; {")) {
            *at = token;
            WF_TRY(read_declarator(state, given.resource, scope, at));
        }
    }
    return WEFT_OK;
}

static weft_status read_scope(outline *state, const char *scope, wf_token *at) {
    while (at->kind && at->to_partner >= 0) {
        if (wf_token_is(at, "namespace") && at[1].kind && wf_token_is(at + 2, "{")) {
            char inner[WF_HLSL_NAME_SIZE];
            WF_TRY(qualify(inner, scope, at + 1, "::"));
            WF_TRY(read_scope(state, inner, at + 3));
            at = wf_token_after(at + 2);
        } else {
            WF_TRY(read_declaration(state, scope, &at));
        }
    }
    return wf_bytes_status(&state->entries);
}

/* Without its entry point, glslang would make an empty kernel and say nothing. */
static weft_status check_entry(const outline *state) {
    const char *name = state->hlsl->name;
    if (state->found || (!state->wanted && state->entry_count == 1)) {
        return WEFT_OK;
    }
    if (!state->entry_count) {
        return wf_fail(WEFT_ERROR_COMPILE, "%s: no function has [numthreads(X, Y, Z)]", name);
    }
    return state->wanted
               ? wf_fail(WEFT_ERROR_INVALID, "%s has no entry point '%s'; it has %s", name,
                         state->wanted, state->entries.data)
               : wf_fail(WEFT_ERROR_INVALID, "%s has several entry points; name one of %s", name,
                         state->entries.data);
}

weft_status wf_hlsl_outline(wf_hlsl *hlsl, const char *entry) {
    outline state = {.hlsl = hlsl, .wanted = entry};
    weft_status status = read_scope(&state, "", (wf_token *)hlsl->tokens.data + 1);
    status = status == WEFT_OK ? check_entry(&state) : status;
    wf_bytes_free(&state.entries);
    return status;
}
