/* Finds what mending must know beforehand, and what is to be refused. */
#include "compiler/frontends/hlsl/survey.h"

#include <string.h>

bool wf_has_name(const wf_bytes *names, const wf_token *token) {
    for (size_t at = 0; at < names->size; at += sizeof *token) {
        if (wf_tokens_equal((const wf_token *)(names->data + at), token)) {
            return true;
        }
    }
    return false;
}

static void add_name(wf_bytes *names, const wf_token *token) {
    if (!wf_has_name(names, token)) {
        wf_bytes_append(names, token, sizeof *token);
    }
}

const char *wf_shape_of(const wf_token *token, const char *scalar, int *length) {
    const char *shape = token->text + strlen(scalar);
    *length = token->length - (int)strlen(scalar);
    return wf_token_starts(token, scalar) && strspn(shape, "1234x") == (size_t)*length ? shape
                                                                                       : NULL;
}

static bool is_type(const wf_token *token, const char *scalar) {
    int length = 0;
    return wf_shape_of(token, scalar, &length) != NULL;
}

static bool is_real_type(const wf_token *token) {
    return is_type(token, "float") || is_type(token, "half") || is_type(token, "double");
}

bool wf_is_matrix_type(const wf_token *token) {
    return is_real_type(token) && token->text[token->length - 2] == 'x';
}

bool wf_names_no_variable(const wf_mender *state, const wf_token *token, const wf_token *end) {
    for (; token < end; token++) {
        bool variable = token->kind == WF_TOKEN_WORD && !wf_token_is(token + 1, "( ::") &&
                        !wf_token_is(token - 1, ".") && !wf_token_is(token, "true false") &&
                        !is_type(token, "int") && !is_type(token, "uint") && !is_real_type(token);
        if (variable && !wf_has_name(&state->constants, token)) {
            return false;
        }
    }
    return true;
}

/* Array sizes, case labels and the constants that they name must stay constant. glslang folds
 * integers rightly there, so such expressions are left alone. */
static bool keep_if_constant(const wf_mender *state, wf_token *token, const wf_token *end) {
    bool constant = wf_names_no_variable(state, token, end);
    for (; constant && token < end; token++) {
        token->folded = true;
    }
    return constant;
}

static bool has_remainder(const wf_token *token, const wf_token *end) {
    while (token < end && !wf_token_is(token, "%")) {
        token++;
    }
    return token < end;
}

static void survey_constants(wf_mender *state, wf_token *keyword) {
    wf_token *type = keyword + 1;
    while (wf_token_is(type, "static row_major column_major precise")) {
        type++;
    }
    if (wf_is_matrix_type(type) && type[1].kind && wf_token_is(type + 2, "= [")) {
        /* Constant matrices multiply as in GLSL. At file scope a plain one would be a uniform. */
        bool is_static = wf_token_is(keyword - 1, "static") || wf_token_is(keyword + 1, "static");
        keyword->instead = is_static || keyword < state->function_end ? "" : "static";
        return;
    }
    wf_token *name = type;
    for (wf_token *at = type; at->kind && at->to_partner >= 0 && !wf_token_is(at, ";");) {
        name = at->kind == WF_TOKEN_WORD ? at : name;
        wf_token *end = wf_token_is(at, "=") ? wf_expression_end(at + 1) : NULL;
        if (end && !(is_real_type(type) && has_remainder(at, end)) &&
            keep_if_constant(state, at, end)) {
            add_name(&state->constants, name);
        }
        at = end ? end : wf_token_after(at);
    }
}

weft_status wf_survey(wf_mender *state, wf_token *token) {
    bool declared = token[-1].kind == WF_TOKEN_WORD && !wf_token_is(token - 1, WF_BEFORE_VALUES);
    if (token >= state->function_end &&
        (wf_token_is(token, "(") ||
         (wf_token_is(token, "{") && !wf_token_is(token - 2 + !token[-1].kind, "namespace")))) {
        state->function_end = token + token->to_partner;
    } else if (wf_token_is(token, "const")) {
        survey_constants(state, token);
    } else if (wf_token_is(token, WF_COMPOUND_ASSIGNMENTS)) {
        for (wf_token *part = wf_assigned_variable(token); part && part < token;
             part = wf_token_after(part)) {
            part->saves_index = wf_token_is(part, "[") && part->to_partner > 2;
        }
    } else if (wf_token_is(token, "[")) {
        keep_if_constant(state, token, token + token->to_partner);
    } else if (wf_token_is(token, "case")) {
        keep_if_constant(state, token + 1, wf_expression_end(token + 1));
    } else if (wf_token_is(token, "ByteAddressBuffer RWByteAddressBuffer")) {
        for (wf_token *name = token; wf_token_is(name, ",") || name == token; name++) {
            add_name(&state->byte_buffers, name + 1);
            while (name[1].kind && name[1].to_partner >= 0 && !wf_token_is(name + 1, ", ;")) {
                name = wf_token_after(name + 1) - 1;
            }
        }
    } else if (declared && wf_token_is(token + 1, "(") &&
               wf_token_is(token, WF_REPLACED " " WF_REPLACED_IF_WIDE " " WF_OF_NUMBER
                                              " " WF_OF_CONDITION " msad4")) {
        add_name(&state->own_functions, token);
    } else if (wf_token_is(token, "msad4") && !wf_has_name(&state->own_functions, token)) {
        return wf_fail_at(WEFT_ERROR_UNSUPPORTED, token,
                          "glslang lacks it; give Weft SPIR-V from DXC");
    } else if (wf_token_is(token - 1, "::") && wf_token_is(token - 2, "vk") &&
               !wf_token_is(token, "binding builtin constant_id counter_binding push_constant")) {
        return wf_fail_at(WEFT_ERROR_UNSUPPORTED, token,
                          "glslang ignores or lacks this part of vk::; give Weft SPIR-V from DXC");
    }
    state->doubles |= is_type(token, "double") || is_type(token, "float64_t");
    state->longs |= is_type(token, "uint64_t");
    return WEFT_OK;
}
