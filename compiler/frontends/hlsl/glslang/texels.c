/* glslang loses what a function writes to a texel that is its `out` or `inout` argument. So
 * "f(image[p])" becomes
 *
 *     (index = p, texel = image[index], result = f(texel), image[index] = texel, result)
 *
 * It cannot assign to some components of a texel either, so that goes through a copy too. */
#include "compiler/frontends/hlsl/glslang/rewrite.h"
#include "compiler/frontends/hlsl/glslang/survey.h"

/* Whether an overload writes to the argument at `position`. */
static bool writes_argument(const wf_token *called, int position) {
    if (!called->declaration) {
        return (position > 0 && wf_token_is(called, "sincos modf frexp")) ||
               (position == 2 + wf_token_is(called, "InterlockedCompareExchange") &&
                wf_token_starts(called, "Interlocked") &&
                !wf_token_is(called, "InterlockedCompareStore"));
    }
    for (const wf_hlsl_decl *function = called->declaration; function;
         function = function->overload) {
        wf_token *at = function->name + 2;
        for (int i = 0; at->to_partner >= 0; at = wf_token_after(at)) {
            i += wf_token_is(at, ",");
            if (i == position && wf_token_is(at, "out inout")) {
                return true;
            }
        }
    }
    return false;
}

const char *wf_image_index_type(const wf_token *type) {
    return wf_token_is(type, "RWBuffer RWTexture1D")           ? "uint"
           : wf_token_is(type, "RWTexture2D RWTexture1DArray") ? "uint2"
           : wf_token_is(type, "RWTexture3D RWTexture2DArray") ? "uint3"
                                                               : NULL;
}

/* The type that all overloads return, if it is void or built in; else null. */
static const wf_token *result_type_of(const wf_hlsl_decl *function) {
    const wf_token *type = wf_plain_type(function->type);
    for (; function; function = function->overload) {
        if (!wf_tokens_equal(wf_plain_type(function->type), type)) {
            return NULL;
        }
    }
    return wf_component_count(type) || wf_token_is(type, "void") ? type : NULL;
}

static bool starts_texel(const wf_token *image) {
    return image->declaration && image->declaration->type && wf_token_is(image + 1, "[") &&
           wf_image_index_type(wf_plain_type(image->declaration->type)) &&
           !wf_token_is(image->declaration->name + 1, "[");
}

/* Edits one argument, and appends the assignment that stores it back. */
static void copy_texel(wf_hlsl *hlsl, wf_token *call, wf_token *image, wf_bytes *stores,
                       wf_bytes *text) {
    const wf_token *type = wf_plain_type(image->declaration->type);
    const wf_token *element = wf_plain_type(type + 2 + wf_token_is(type + 2, "unorm snorm"));
    const char *name = image->instead
                           ? image->instead
                           : wf_symbol_printf(&hlsl->symbols, "%.*s", WF_SPELLING(image));
    ptrdiff_t id = image - wf_first_token(&hlsl->tokens);
    wf_bytes_printf(text, "static %s _wf_at%td; static %.*s _wf_texel%td;\n",
                    wf_image_index_type(type), id, WF_SPELLING(element), id);
    wf_token *close = wf_token_after(image + 1) - 1;
    wf_hlsl_move(hlsl, call,
                 (wf_token_move){.before = wf_symbol_printf(&hlsl->symbols, "%s_wf_at%td = (",
                                                            stores->size ? "" : "(", id),
                                 .first = image + 2,
                                 .end = close,
                                 .after = wf_symbol_printf(&hlsl->symbols,
                                                           "), _wf_texel%td = %s[_wf_at%td], ", id,
                                                           name, id)});
    image->instead = wf_symbol_printf(&hlsl->symbols, "_wf_texel%td", id);
    image[1].instead = close->instead = "";
    wf_bytes_printf(stores, ", %s[_wf_at%td] = _wf_texel%td", name, id, id);
}

static weft_status finish_call(wf_hlsl *hlsl, wf_token *call, wf_token *called,
                               const wf_bytes *stores, wf_bytes *text) {
    WF_TRY(wf_bytes_status(stores));
    wf_token *close = wf_token_after(called + 1) - 1;
    const wf_token *type = called->declaration ? result_type_of(called->declaration) : NULL;
    bool is_statement = wf_token_is(close + 1, ";") && wf_token_is(call - 1, "; { } else");
    if (is_statement || (type ? wf_token_is(type, "void")
                              : !called->declaration && !wf_token_is(called, "modf frexp"))) {
        close->after = wf_symbol_printf(&hlsl->symbols, "%s)", stores->data);
        return WEFT_OK;
    }
    if (!type) {
        return wf_fail_at(WEFT_ERROR_UNSUPPORTED, called,
                          "glslang cannot pass a texel to it as an out argument; pass a variable, "
                          "or " WF_INSTALL_DXC);
    }
    ptrdiff_t id = called - wf_first_token(&hlsl->tokens);
    wf_bytes_printf(text, "static %.*s _wf_result%td;\n", WF_SPELLING(type), id);
    wf_hlsl_move(
        hlsl, call,
        (wf_token_move){.before = wf_symbol_printf(&hlsl->symbols, "_wf_result%td = ", id)});
    close->after = wf_symbol_printf(&hlsl->symbols, "%s, _wf_result%td)", stores->data, id);
    return WEFT_OK;
}

weft_status wf_hlsl_copy_texels(wf_hlsl *hlsl, wf_token *called, wf_bytes *text) {
    if (called->declaration && (called->declaration->kind != WF_DECLARES_FUNCTION ||
                                called->declaration->name == called)) {
        return WEFT_OK;
    }
    wf_bytes stores = {0};
    wf_token *call = wf_operand_start(called);
    wf_token *argument = called + 2;
    for (int position = 0; argument->to_partner >= 0; position++) {
        wf_token *image = argument;
        while (wf_token_is(image + 1, "::")) {
            image += 2;
        }
        if (starts_texel(image) && writes_argument(called, position)) {
            copy_texel(hlsl, call, image, &stores, text);
        }
        argument = wf_expression_end(argument);
        argument += argument->to_partner >= 0;
    }
    weft_status status =
        stores.size || stores.failed ? finish_call(hlsl, call, called, &stores, text) : WEFT_OK;
    wf_bytes_free(&stores);
    return status;
}

weft_status wf_hlsl_copy_swizzled_texel(wf_hlsl *hlsl, wf_token *image, wf_bytes *text) {
    if (!starts_texel(image) || image->declaration->name == image) {
        return WEFT_OK;
    }
    wf_token *start = wf_operand_start(image), *dot = wf_token_after(image + 1);
    bool assigns = wf_token_is(dot, ".") && dot[1].kind == WF_TOKEN_WORD &&
                   wf_token_is(dot + 2, "= &= |= ^= ++ -- " WF_COMPOUND_ASSIGNMENTS);
    if (!assigns || !wf_token_is(start - 1, "; { } ) else")) {
        return WEFT_OK;
    }
    wf_token *end = wf_expression_end(dot + 2);
    wf_bytes stores = {0};
    if (wf_token_is(end, ";")) { /* It is a statement, so nothing uses its value. */
        copy_texel(hlsl, start, image, &stores, text);
        end->instead = stores.failed ? NULL : wf_symbol_printf(&hlsl->symbols, "%s);", stores.data);
    }
    weft_status status = wf_bytes_status(&stores);
    wf_bytes_free(&stores);
    return status;
}
