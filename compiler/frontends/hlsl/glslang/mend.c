/* Edits expressions so that glslang compiles them right, and prints them after prelude.hlsl. */
#include "base/util.h"
#include "compiler/frontends/hlsl/glslang/rewrite.h"
#include "compiler/frontends/hlsl/glslang/survey.h"

#include <stdlib.h>
#include <string.h>

extern const weft_source wf_hlsl_prelude[];

static void use(wf_mender *state, const char *name, int length) {
    wf_bytes_printf(&state->uses, "#define _wf_uses_%.*s\n", length, name);
}

#define USE(state, name) use(state, name, sizeof(name) - 1)

static void print(wf_mender *state, const char *text) {
    wf_bytes_append(&state->body, text, text ? strlen(text) : 0);
}

static void print_token(wf_mender *state, const wf_token *token) {
    wf_bytes_append(&state->body, token->text, (size_t)token->length);
}

/* Each of these prints the token and returns true, or does nothing. */

static bool mend_small_type(wf_mender *state, const wf_token *token) {
    static const char *const names[][2] = {{"float16_t", "half"},     {"int16_t", "min16int"},
                                           {"uint16_t", "min16uint"}, {"float32_t", "float"},
                                           {"int32_t", "int"},        {"uint32_t", "uint"},
                                           {"float64_t", "double"}};
    for (size_t i = 0; i < WF_COUNT(names); i++) {
        int length = 0;
        const char *shape = wf_shape_of(token, names[i][0], &length);
        if (shape) {
            wf_bytes_printf(&state->body, "%s%.*s", names[i][1], length, shape);
            return true;
        }
    }
    return false;
}

/* glslang takes 0xFFFFFFFF for -1. */
static bool mend_number(wf_mender *state, const wf_token *token) {
    char *end = NULL;
    unsigned long long value = strtoull(token->text, &end, 0);
    bool least_int = wf_token_is(token - 1, "-") && wf_token_is(token, "2147483648");
    if (end != token->text + token->length || value <= INT32_MAX || least_int) {
        return false;
    }
    print_token(state, token);
    print(state, "u");
    return true;
}

static bool mend_call(wf_mender *state, const wf_token *token) {
    bool replaced =
        wf_token_is(token, WF_REPLACED) ||
        (state->doubles && !token->folded && wf_token_is(token, WF_REPLACED_IF_DOUBLES)) ||
        ((state->doubles || state->longs) && wf_token_is(token, WF_REPLACED_IF_WIDE));
    if (!replaced || !wf_token_is(token + 1, "(") || wf_token_is(token - 1, ". ::") ||
        token->declaration || (token->folded && wf_token_is(token, "abs " WF_REPLACED_IF_WIDE))) {
        return false;
    }
    use(state, token->text, token->length);
    print(state, "_wf_");
    print_token(state, token);
    return true;
}

/* A constant scalar would become a diagonal matrix, and constant matrices multiply as in GLSL. */
static void mend_matrix(wf_token *type) {
    if (wf_token_is(type + 1, "(")) {
        type[2].before = "_wf_one * ";
    } else if (wf_token_is(type - 1, "(") && wf_token_is(type + 1, ")") && type[2].kind) {
        wf_token *end = type + 2;
        while (wf_token_is(end, "- +")) {
            end++;
        }
        end = wf_token_after(end);
        while (end[-1].kind && wf_token_is(end, "( [ .")) {
            end = wf_token_is(end, ".") && end[1].kind ? end + 2 : wf_token_after(end);
        }
        if (end[-1].kind && end->kind != WF_TOKEN_WORD) {
            type[2].before = "((float)_wf_one * ";
            end[-1].closers++;
        }
    }
}

/* To convert an intrinsic's only argument, glslang takes the operands of a call, a constructor or a
 * cast for the arguments, and gives 0 if no overload fits them. An operator hides them. */
static void mend_only_argument(wf_token *name) {
    bool of_number = wf_token_is(name, WF_OF_NUMBER);
    if (!(of_number || wf_token_is(name, WF_OF_CONDITION)) || wf_token_is(name - 1, ". ::") ||
        name->declaration) {
        return;
    }
    wf_token *close = wf_token_after(name + 1) - 1;
    if (wf_token_is(name + 2, "(") || wf_token_is(close - 1, ")")) {
        name[1].instead = of_number ? "(_wf_same(" : "(!!(";
        close->closers++;
    }
}

/* The values of an atomic on a byte-address buffer must be uint. A minimum or a maximum of an int
 * stays as it is, and fails to compile. */
static void convert_atomic_values(wf_token *method) {
    wf_token *comma = wf_expression_end(method + 2);
    int values = wf_token_is(method, "InterlockedCompareExchange") ? 2 : 1;
    for (; values > 0 && wf_token_is(comma, ","); values--) {
        wf_token *value = comma + 1;
        comma = wf_expression_end(value);
        bool literal = value->kind == WF_TOKEN_NUMBER && comma == value + 1;
        if (literal || !wf_token_is(method, "InterlockedMin InterlockedMax")) {
            value->before = "uint(";
            comma[-1].closers++;
        }
    }
}

/* Turns "buffer.Load<float3>(" into "_wf_typed_Load(buffer, float, 3, ". */
static bool mend_typed_access(wf_mender *state, wf_token *buffer) {
    static const char *const scalars[] = {"float", "int", "uint"};
    wf_token *method = buffer + 2;
    for (size_t i = 0; i < WF_COUNT(scalars); i++) {
        int length = 0;
        const char *width = wf_shape_of(method + 2, scalars[i], &length);
        if (width && length <= 1 && wf_token_is(method + 3, ">") && wf_token_is(method + 4, "(")) {
            USE(state, "asuint");
            USE(state, "Store");
            wf_bytes_printf(&state->body, "_wf_typed_%.*s(%.*s, %s, %c, ", method->length,
                            method->text, buffer->length, buffer->text, scalars[i],
                            length ? *width : '1');
            wf_tokens_drop(buffer + 1, method + 5);
            return true;
        }
    }
    return false;
}

static bool is_image(const wf_token *type) {
    return wf_token_starts(type, "Texture") || wf_token_starts(type, "RWTexture");
}

static bool mend_method(wf_mender *state, wf_token *object) {
    wf_token *method = object + 2;
    if (!wf_token_is(object + 1, ".") || !method->kind || !wf_token_is(method + 1, "( <")) {
        return false;
    }
    const wf_token *type = object->declaration ? object->declaration->type : NULL;
    if (!type || !wf_token_is(wf_plain_type(type), "ByteAddressBuffer RWByteAddressBuffer")) {
        if (wf_token_is(method, "GetDimensions") && !(type && is_image(wf_plain_type(type)))) {
            state->hlsl->asks_stride = wf_symbol_printf(
                &state->hlsl->symbols, "%.*s:%d: error: 'GetDimensions' :", method->file_length,
                method->file, method->line);
        }
        return false;
    }
    if (wf_token_is(method + 1, "<")) {
        return wf_token_is(method, "Load Store") && mend_typed_access(state, object);
    }
    if (wf_token_is(method, "Store Store2 Store3 Store4 GetDimensions InterlockedCompareStore")) {
        use(state, method->text, method->length);
        wf_bytes_printf(&state->body, "_wf_method_%.*s(%.*s, ", method->length, method->text,
                        object->length, object->text);
        wf_tokens_drop(object + 1, method + 2);
        return true;
    }
    if (wf_token_starts(method, "Interlocked")) {
        convert_atomic_values(method);
    }
    return false;
}

/* Hides the operands of what the optimiser would fold wrongly. A product binds at least as tightly
 * as these operators, so one more factor changes nothing. */
static void print_operator(wf_mender *state, const wf_token *token, int length) {
    bool shift = wf_token_starts(token, "<<") || wf_token_starts(token, ">>");
    wf_bytes_printf(&state->body, "%s%.*s %s", shift || *token->text == '%' ? "* _wf_one " : "",
                    length, token->text, shift ? "_wf_one * " : "");
}

/* A comparison of constant vectors would be folded to one bool. */
static bool compares_constant(wf_token *token) {
    const wf_token *left = wf_operand_start(token - 1);
    bool named = wf_token_is(token - 1, ")") || wf_is_constant(token - 1);
    bool in_template = !named || (wf_token_is(token, ">") && wf_token_is(left - 1, ","));
    return (wf_token_is(token, "== != <= >=") || (wf_token_is(token, "< >") && !in_template)) &&
           wf_names_no_variable(left, token);
}

/* Prints the target of an assignment again, with its indices as they were saved. */
static void repeat_target(wf_mender *state, wf_token *part, const wf_token *end) {
    for (; part < end; part = part->saves_index ? wf_token_after(part) : part + 1) {
        if (part->saves_index) {
            wf_bytes_printf(&state->body, "[_wf_index%td]", part - state->first);
        } else {
            print_token(state, part);
        }
    }
}

/* glslang converts the right side of "i *= 0.5" to an integer first. This makes "i = i * (0.5)".
 * It evaluates a texel's index after the right side, so "t[p.xy] *= 2" becomes
 * "(t[index = p.xy], t[index] = t[index] * (2))". */
static bool mend_compound_assignment(wf_mender *state, wf_token *token) {
    wf_token *target = wf_assigned_variable(token);
    wf_token *end = wf_expression_end(token + 1);
    if (!target || end == token + 1) {
        return false;
    }
    if (token->assigns_texel) {
        print(state, ", ");
        repeat_target(state, target, token);
        end[-1].closers++;
    }
    print(state, "= ");
    repeat_target(state, target, token);
    print_operator(state, token, token->length - 1);
    print(state, "(");
    end[-1].closers++;
    return true;
}

static bool mend_operator(wf_mender *state, wf_token *token) {
    if (token->saves_index) {
        wf_bytes_printf(&state->uses, "static %s _wf_index%td;\n",
                        wf_texel_index_type(token) ? wf_texel_index_type(token) : "int",
                        token - state->first);
        wf_bytes_printf(&state->body, "[_wf_index%td = (", token - state->first);
        token[token->to_partner - 1].closers++;
        return true;
    }
    if (token->folded) {
        return false;
    }
    if (wf_token_is(token, WF_COMPOUND_ASSIGNMENTS)) {
        return mend_compound_assignment(state, token);
    }
    if (wf_token_is(token, "% << >>")) {
        print_operator(state, token, token->length);
        return true;
    }
    if (wf_token_is(token, "== != < > <= >=") && token[-1].kind && compares_constant(token)) {
        print(state, "* _wf_one ");
    }
    return false;
}

static bool mend(void *state, wf_token *token) {
    switch (token->kind) {
    case WF_TOKEN_NUMBER:
        return mend_number(state, token);
    case WF_TOKEN_MARK:
        return mend_operator(state, token);
    default:
        if (wf_is_matrix_type(token)) {
            mend_matrix(token);
        } else if (wf_token_is(token, "any all") && wf_token_is(token + 1, "(") && !token->folded &&
                   wf_names_no_variable(token + 1, wf_token_after(token + 1))) {
            token[1].instead =
                "(_wf_one * ("; /* or numbers would be folded as if they were bools */
            wf_token_after(token + 1)[-1].closers++;
        } else if (wf_token_is(token + 1, "(")) {
            mend_only_argument(token);
        }
        /* "groupshared static" would be private. */
        return (wf_token_is(token, "static") && wf_token_is(token - 1, "groupshared")) ||
               mend_small_type(state, token) || mend_call(state, token) ||
               mend_method(state, token);
    }
}

static weft_status run(wf_mender *state, wf_bytes *text) {
    WF_TRY(wf_match_brackets(state->first));
    wf_hlsl_resolve(&state->hlsl->symbols, state->first);
    WF_TRY(wf_bytes_status(&state->hlsl->symbols.blocks));
    for (wf_token *token = state->first; token->kind; token++) {
        WF_TRY(wf_survey(state, token));
    }
    WF_TRY(wf_bytes_status(&state->first_calls));
    if (state->entry_body) {
        state->entry_body->after = state->first_calls.data;
    }
    wf_hlsl_print(state->first, mend, state, &state->body);
    wf_bytes_printf(text, "#line 1 \"" WF_PRELUDE_NAME "\"\n%s%s%s",
                    state->doubles ? "#define _wf_uses_double\n" : "",
                    state->longs ? "#define _wf_uses_uint64_t\n" : "",
                    state->hlsl->has_16_bit_types ? "#define _wf_small_types\n" : "");
    wf_bytes_append(text, state->uses.data, state->uses.size);
    wf_bytes_printf(text, "%s%s", (const char *)wf_hlsl_prelude[0].code,
                    state->doubles ? (const char *)wf_hlsl_prelude[1].code : "");
    wf_bytes_append(text, state->body.data, state->body.size);
    WF_TRY(wf_bytes_status(&state->uses));
    WF_TRY(wf_bytes_status(&state->body));
    return wf_bytes_status(text);
}

weft_status wf_hlsl_mend(wf_hlsl *hlsl, const wf_bytes *rewritten, wf_bytes *text) {
    wf_bytes tokens = {0};
    wf_mender state = {.hlsl = hlsl};
    weft_status status = wf_tokenize(rewritten->data, hlsl->source->name, &tokens);
    if (status == WEFT_OK) {
        state.first = wf_first_token(&tokens);
        status = run(&state, text);
    }
    wf_bytes_free(&tokens);
    wf_bytes_free(&state.uses);
    wf_bytes_free(&state.first_calls);
    wf_bytes_free(&state.body);
    return status;
}
