/* Reads the declarations at file scope: entry points, resources and push constants. */
#include "compiler/frontends/hlsl/hlsl.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_RESOURCES = 1024 };

#define UNIFORM_TYPES "cbuffer ConstantBuffer"
#define STORAGE_TYPES                                                                              \
    "StructuredBuffer RWStructuredBuffer AppendStructuredBuffer ConsumeStructuredBuffer "          \
    "ByteAddressBuffer RWByteAddressBuffer tbuffer TextureBuffer"
#define IMAGE_TYPES                                                                                \
    "Buffer RWBuffer Texture1D Texture2D Texture3D RWTexture1D RWTexture2D RWTexture3D "           \
    "Texture1DArray Texture2DArray RWTexture1DArray RWTexture2DArray TextureCube "                 \
    "TextureCubeArray SamplerState SamplerComparisonState"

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
    bool entry, push, is_image, is_static;
} attributes;

static uint32_t literal(const wf_token *token, uint32_t otherwise) {
    bool alone = token->kind == WF_TOKEN_NUMBER && wf_token_is(token + 1, ", )");
    return alone ? (uint32_t)strtoul(token->text, NULL, 0) : otherwise;
}

static weft_status read_attribute(const wf_token *name, attributes *read) {
    const wf_token *argument = name + 1 + wf_token_is(name + 1, "(");
    if (wf_token_is_in_any_case(name, "WaveSize")) {
        return wf_fail_at(WEFT_ERROR_UNSUPPORTED, name,
                          "remove it, and ask for the size with the option subgroup_size");
    }
    read->entry |= wf_token_is_in_any_case(name, "numthreads");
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

static weft_status qualify(outline *state, const char *scope, const wf_token *token,
                           const char *end, const char **name) {
    if (strlen(scope) + (size_t)token->length > WF_HLSL_MAX_NAME) {
        return wf_fail_at(WEFT_ERROR_UNSUPPORTED, token, "the name has over %d letters",
                          WF_HLSL_MAX_NAME);
    }
    *name = wf_symbol_printf(&state->hlsl->symbols, "%s%.*s%s", scope, WF_SPELLING(token), end);
    return wf_bytes_status(&state->hlsl->symbols.blocks);
}

static weft_status read_function(outline *state, const attributes *given, wf_token *name) {
    if (!given->entry) {
        return WEFT_OK;
    }
    wf_bytes_printf(&state->entries, "%s%.*s", state->entry_count++ ? ", " : "", name->length,
                    name->text);
    if (state->found) {
        return WEFT_OK;
    }
    state->hlsl->entry_token = name;
    WF_TRY(qualify(state, "", name, "", &state->hlsl->entry));
    state->found = strcmp(state->hlsl->entry, state->wanted ? state->wanted : "main") == 0;
    return WEFT_OK;
}

/* Reads ": register(t3, space1)" and drops it: bindings are given to the SPIR-V. */
static weft_status read_register(const wf_hlsl *hlsl, wf_token *colon, wf_hlsl_resource *resource) {
    wf_token *end = wf_token_after(colon + 2);
    if (strchr("cC", *colon[3].text) && isdigit((unsigned char)colon[3].text[1])) {
        /* This is no binding, but a place among the globals. */
        return hlsl->dxc
                   ? WEFT_OK
                   : wf_fail_at(
                         WEFT_ERROR_UNSUPPORTED, colon + 3,
                         "glslang ignores it; use a cbuffer with packoffset, or " WF_INSTALL_DXC);
    }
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
static weft_status read_declarator(outline *state, const attributes *given, const char *scope,
                                   wf_token **at) {
    wf_bytes *resources = &state->hlsl->resources;
    wf_hlsl_resource resource = given->resource;
    resource.token = *at;
    for (; (*at)->kind && (*at)->to_partner >= 0 && !wf_token_is(*at, ", ; { =");
         *at = wf_token_after(*at)) {
        if (wf_token_is(*at, ":") && wf_token_is(*at + 1, "register") &&
            wf_token_is(*at + 2, "(")) {
            WF_TRY(read_register(state->hlsl, *at, &resource));
        }
    }
    for (const wf_token *member = *at; member < *at + (*at)->to_partner; member++) {
        resource.hand_packed |= wf_token_is(member, "packoffset");
    }
    if (given->push) {
        state->hlsl->push_constants = resource.token;
    }
    if (given->is_static ||
        !(resource.buffer || given->is_image || resource.letter || resource.placed)) {
        return WEFT_OK;
    }
    if (resources->size == MAX_RESOURCES * sizeof resource) {
        return wf_fail_at(WEFT_ERROR_UNSUPPORTED, resource.token,
                          "a source can declare at most %d resources", MAX_RESOURCES);
    }
    WF_TRY(qualify(state, scope, resource.token, "", &resource.name));
    resource.compiled_name = resource.name + strlen(scope);
    wf_bytes_append(resources, &resource, sizeof resource);
    return wf_bytes_status(resources);
}

static weft_status read_declaration(outline *state, const char *scope, wf_token **at) {
    attributes given;
    WF_TRY(read_attributes(at, &given));
    bool is_type = wf_token_is(*at, "typedef");
    bool ends_with_body = false;
    for (int angles = 0; (*at)->kind && (*at)->to_partner >= 0;) {
        wf_token *token = *at;
        bool named = token->kind == WF_TOKEN_WORD && !angles && !is_type;
        *at = wf_token_after(token);
        angles += wf_token_is(token, "<") - wf_token_is(token, ">") - 2 * wf_token_is(token, ">>");
        given.is_image |= wf_token_is(token, IMAGE_TYPES);
        given.is_static |= wf_token_is(token, "static");
        ends_with_body |= wf_token_is(token, "cbuffer tbuffer");
        if (wf_token_is(token, ";") || (ends_with_body && wf_token_is(token, "{"))) {
            break;
        }
        if (!angles && wf_token_is(token, "=")) {
            *at = wf_expression_end(*at);
        } else if (wf_token_is(token, UNIFORM_TYPES " " STORAGE_TYPES)) {
            given.resource.buffer = !given.push;
            given.resource.uniform = wf_token_is(token, UNIFORM_TYPES);
        } else if (named && wf_token_is(token + 1, "(")) {
            ends_with_body = true;
            WF_TRY(read_function(state, &given, token));
        } else if (named && wf_token_is(token + 1, "[ : , ; {")) {
            *at = token;
            WF_TRY(read_declarator(state, &given, scope, at));
        }
    }
    return WEFT_OK;
}

static weft_status read_scope(outline *state, const char *scope, wf_token *at) {
    while (at->kind && at->to_partner >= 0) {
        if (wf_token_is(at, "namespace") && at[1].kind && wf_token_is(at + 2, "{")) {
            const char *inner = NULL;
            WF_TRY(qualify(state, scope, at + 1, "::", &inner));
            WF_TRY(read_scope(state, inner, at + 3));
            at = wf_token_after(at + 2);
        } else {
            WF_TRY(read_declaration(state, scope, &at));
        }
    }
    return wf_bytes_status(&state->entries);
}

static weft_status check_entry(const outline *state) {
    const char *name = state->hlsl->source->name;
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

static bool names_16_bit_type(const wf_token *token) {
    while (token->kind && !wf_token_starts(token, "float16_t") &&
           !wf_token_starts(token, "int16_t") && !wf_token_starts(token, "uint16_t")) {
        token++;
    }
    return token->kind;
}

weft_status wf_hlsl_outline(wf_hlsl *hlsl) {
    outline state = {.hlsl = hlsl, .wanted = hlsl->entry};
    hlsl->has_16_bit_types |= names_16_bit_type(wf_first_token(&hlsl->tokens));
    weft_status status = read_scope(&state, "", wf_first_token(&hlsl->tokens));
    status = status == WEFT_OK ? check_entry(&state) : status;
    wf_bytes_free(&state.entries);
    return status;
}
