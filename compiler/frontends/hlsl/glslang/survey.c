/* Finds what mending must know beforehand, and what is to be refused. */
#include "compiler/frontends/hlsl/glslang/survey.h"

#include "base/util.h"
#include "compiler/frontends/hlsl/glslang/rewrite.h"

#include <string.h>

const char *wf_shape_of(const wf_token *token, const char *scalar, int *length) {
    if (!wf_token_starts(token, scalar)) {
        return NULL;
    }
    const char *shape = token->text + strlen(scalar);
    *length = token->length - (int)strlen(scalar);
    return strspn(shape, "1234x") == (size_t)*length ? shape : NULL;
}

int wf_component_count(const wf_token *type) {
    static const char *const scalars[] = {
        "float",     "int",        "uint",     "bool",      "half",      "double",
        "dword",     "min16float", "min16int", "min16uint", "float16_t", "float32_t",
        "float64_t", "int16_t",    "int32_t",  "uint16_t",  "uint32_t",  "uint64_t"};
    for (size_t i = 0; i < WF_COUNT(scalars); i++) {
        int length = 0;
        const char *shape = wf_shape_of(type, scalars[i], &length);
        if (shape) {
            return length ? (shape[0] - '0') * (length == 3 ? shape[2] - '0' : 1) : 1;
        }
    }
    return 0;
}

bool wf_is_matrix(const wf_token *type) {
    return wf_token_is(type, "matrix") ||
           (wf_component_count(type) && type->text[type->length - 2] == 'x');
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

bool wf_names_no_variable(const wf_token *token, const wf_token *end) {
    for (; token < end; token++) {
        bool variable = token->kind == WF_TOKEN_WORD && !wf_token_is(token + 1, "( ::") &&
                        !wf_token_is(token - 1, ".") && !wf_token_is(token, "true false") &&
                        !is_type(token, "int") && !is_type(token, "uint") && !is_real_type(token);
        if (variable && !wf_is_constant(token)) {
            return false;
        }
    }
    return true;
}

/* Array sizes, case labels and the constants that they name must stay constant. glslang folds
 * integers rightly there, so such expressions are left alone. */
static bool keep_if_constant(wf_token *token, const wf_token *end) {
    bool constant = wf_names_no_variable(token, end);
    for (; constant && token < end; token++) {
        token->folded = true;
    }
    return constant;
}

const char *wf_texel_index_type(const wf_token *bracket) {
    const wf_token *name = bracket - 1;
    if (wf_token_is(name, "]")) { /* an element of an array */
        name += name->to_partner - 1;
    }
    const wf_hlsl_decl *indexed = name->declaration;
    bool is_texel =
        indexed && indexed->type && (name == bracket - 1) != wf_token_is(indexed->name + 1, "[");
    return is_texel ? wf_image_index_type(wf_plain_type(indexed->type)) : NULL;
}

/* Marks the indices of the target, whose values are needed twice. */
static void survey_compound_assignment(wf_token *assignment) {
    wf_token *target = wf_assigned_variable(assignment);
    for (wf_token *part = target; part && part < assignment; part = wf_token_after(part)) {
        part->saves_index = wf_token_is(part, "[") && part->to_partner > 2;
        if (part->saves_index && wf_texel_index_type(part)) {
            target->before = "(";
            assignment->assigns_texel = true;
        }
    }
}

static bool has_remainder(const wf_token *token, const wf_token *end) {
    while (token < end && !wf_token_is(token, "%")) {
        token++;
    }
    return token < end;
}

static bool calls_function(const wf_token *token, const wf_token *end) {
    while (token < end && !wf_declares(token, WF_DECLARES_FUNCTION) &&
           !(wf_token_is(token, WF_REPLACED " " WF_REPLACED_IF_WIDE " " WF_REPLACED_IF_DOUBLES) &&
             wf_token_is(token + 1, "("))) {
        token++;
    }
    return token < end;
}

/* glslang counts a call in a global's initial value as made by the function that was defined last,
 * and crashes if that one is never called. So an empty function goes in front, and the entry point
 * calls it. */
static void add_caller(wf_mender *state, const wf_hlsl_decl *variable) {
    wf_symbol_table *symbols = &state->hlsl->symbols;
    const char *name = wf_symbol_printf(symbols, "_wf_caller%td", variable->start - state->first);
    if (!variable->start->before) {
        variable->start->before = wf_symbol_printf(symbols, "void %s() {} ", name);
        wf_bytes_printf(&state->uses, "void %s();\n", name);
        wf_bytes_printf(&state->first_calls, "%s(); ", name);
    }
}

/* glslang initialises a function's static variables as if they were globals. */
static weft_status survey_static_local(const wf_hlsl_decl *variable, wf_token *keyword) {
    const wf_token *token = variable->name;
    while (token < variable->end && !wf_declares(token, WF_DECLARES_PARAMETER)) {
        token++;
    }
    bool names_parameter = token < variable->end;
    if (!names_parameter && !calls_function(variable->name, variable->end)) {
        return WEFT_OK;
    }
    if (names_parameter || !wf_find_qualifier(variable, "const")) {
        return wf_fail_at(WEFT_ERROR_UNSUPPORTED, variable->name,
                          "glslang cannot initialise a function's static variable from a parameter "
                          "or a call; make it a global, or " WF_INSTALL_DXC);
    }
    keyword->instead = "";
    return WEFT_OK;
}

static void survey_constant(wf_hlsl_decl *variable) {
    wf_token *keyword = wf_find_qualifier(variable, "const");
    wf_token *equals = variable->name + 1;
    while (wf_token_is(equals, "[")) {
        equals = wf_token_after(equals);
    }
    if (!keyword || !wf_token_is(equals, "=")) {
        return;
    }
    const wf_token *type = wf_plain_type(variable->type);
    wf_token *end = wf_expression_end(equals + 1);
    if (wf_is_matrix_type(type)) {
        keyword->instead = ""; /* glslang would multiply constant matrices as in GLSL */
    } else if (!(is_real_type(type) && has_remainder(equals, end))) {
        variable->is_constant = keep_if_constant(equals, end);
    }
}

static weft_status survey_variable(wf_mender *state, wf_hlsl_decl *variable) {
    survey_constant(variable);
    wf_token *keyword = wf_find_qualifier(variable, "static");
    if (keyword && !wf_is_global(variable)) {
        return survey_static_local(variable, keyword);
    }
    if (keyword && calls_function(variable->name, variable->end)) {
        add_caller(state, variable);
    }
    return WEFT_OK;
}

weft_status wf_survey(wf_mender *state, wf_token *token) {
    if (wf_declares(token, WF_DECLARES_VARIABLE) && token->declaration->name == token) {
        WF_TRY(survey_variable(state, token->declaration));
    } else if (wf_declares(token, WF_DECLARES_FUNCTION) && wf_token_is(token, state->hlsl->entry) &&
               wf_token_is(wf_token_after(token + 1), "{")) {
        state->entry_body = wf_token_after(token + 1);
    } else if (wf_token_is(token - 1, "struct class") && wf_token_is(token + 1, ":")) {
        return wf_fail_at(WEFT_ERROR_UNSUPPORTED, token,
                          "glslang leaves out the members of its base; make the base a member, "
                          "or " WF_INSTALL_DXC);
    } else if (wf_token_is(token, WF_COMPOUND_ASSIGNMENTS)) {
        survey_compound_assignment(token);
    } else if (wf_token_is(token, "[")) {
        keep_if_constant(token, token + token->to_partner);
    } else if (wf_token_is(token, "case")) {
        keep_if_constant(token + 1, wf_expression_end(token + 1));
    } else if (wf_is_matrix(token) &&
               (is_type(token, "int") || is_type(token, "uint") || is_type(token, "bool"))) {
        return wf_fail_at(
            WEFT_ERROR_UNSUPPORTED, token,
            "glslang has matrices of floats only; use an array of vectors, or " WF_INSTALL_DXC);
    } else if (wf_token_is(token, "msad4 CheckAccessFullyMapped") && !token->declaration) {
        return wf_fail_at(WEFT_ERROR_UNSUPPORTED, token, "glslang lacks it; " WF_INSTALL_DXC);
    } else if (wf_token_is(token - 1, "::") && wf_token_is(token - 2, "vk") &&
               !wf_token_is(token, "binding builtin constant_id counter_binding push_constant")) {
        return wf_fail_at(WEFT_ERROR_UNSUPPORTED, token,
                          "glslang ignores or lacks this part of vk::; " WF_INSTALL_DXC);
    }
    state->doubles |= is_type(token, "double") || is_type(token, "float64_t");
    state->longs |= is_type(token, "uint64_t");
    return WEFT_OK;
}
