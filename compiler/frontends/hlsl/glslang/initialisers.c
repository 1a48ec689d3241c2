/* HLSL flattens an initialiser list, so "float2 taps[] = {1, 2, 3, 4}" has two elements. glslang
 * would make four, each with one number twice. */
#include "compiler/frontends/hlsl/glslang/rewrite.h"

/* The components of "name", "name[i]" or "name[i].xy", which ends at `end`; 0 if unknown. */
static int count_in_variable(wf_token *name, const wf_token *end) {
    const wf_hlsl_decl *variable = name->declaration;
    const wf_token *type = wf_plain_type(variable->type);
    wf_token *length = variable->name + 1;
    wf_token *at = name + 1;
    for (; wf_token_is(length, "[") && wf_token_is(at, "["); at = wf_token_after(at)) {
        length = wf_token_after(length);
    }
    if (!wf_component_count(type) && wf_token_is(type + 1, "<") && wf_token_is(at, "[")) {
        type = wf_plain_type(type + 2); /* of a buffer's element */
        at = wf_token_after(at);
    }
    if (wf_token_is(length, "[") || !wf_component_count(type)) {
        return 0;
    }
    return at == end                                                      ? wf_component_count(type)
           : wf_token_is(at, "[") && !wf_is_matrix(type)                  ? 1
           : wf_token_is(at, ".") && at + 2 == end && !wf_is_matrix(type) ? at[1].length
                                                                          : 0;
}

/* The components of an expression, or of several that are an intrinsic's arguments; 0 if unknown.
 */
static int count_in_expression(wf_token *at, const wf_token *end) {
    int most = 1;
    while (at < end) {
        wf_token *next = wf_token_after(at);
        int count = 1;
        if (wf_token_is(at, "(") && wf_component_count(at + 1) && at->to_partner == 2) {
            count = wf_component_count(at + 1);
        } else if (wf_token_is(at, "(")) {
            count = count_in_expression(at + 1, next - 1);
        } else if (at->kind == WF_TOKEN_WORD && wf_token_is(next, "(")) {
            const wf_token *type =
                wf_plain_type(wf_declares(at, WF_DECLARES_FUNCTION) ? at->declaration->type : at);
            next = wf_token_after(next);
            count = wf_component_count(type) || at->declaration ? wf_component_count(type)
                    : wf_token_is(at, "all any determinant distance dot length") ? 1
                    : wf_token_is(at, "mul lit")                                 ? 0
                                                 : count_in_expression(at + 2, next - 1);
        } else if (wf_declares(at, WF_DECLARES_VARIABLE) ||
                   wf_declares(at, WF_DECLARES_PARAMETER)) {
            while (next < end && wf_token_is(next, "[ .")) {
                next = wf_token_is(next, ".") ? next + 2 : wf_token_after(next);
            }
            count = count_in_variable(at, next);
        } else if (wf_token_is(at, ". [ {") ||
                   (at->kind == WF_TOKEN_WORD && !wf_token_is(at, "true false"))) {
            count = 0;
        }
        if (!count) {
            return 0;
        }
        most = count > most ? count : most;
        at = next;
    }
    return most;
}

/* As wf_component_count(), but also for vector<T, N> and matrix<T, N, M>. */
static int count_in_type(const wf_token *type) {
    if (!wf_token_is(type, "vector matrix") || !wf_token_is(type + 1, "<")) {
        return wf_component_count(type);
    }
    int count = 1;
    for (const wf_token *at = type + 3; wf_token_is(at, ","); at += 2) {
        count *= wf_token_is(at + 1, "1 2 3 4") ? *at[1].text - '0' : 0;
    }
    return count;
}

/* The components of the items in braces; 0 if unknown. */
static int count_in_list(wf_token *brace) {
    int total = 0;
    for (wf_token *item = brace + 1, *end; item->to_partner >= 0;
         item = end + (end == item || wf_token_is(end, ","))) {
        end = wf_expression_end(item);
        int count = count_in_expression(item, end);
        if (!count) {
            return 0;
        }
        total += count;
    }
    return total;
}

weft_status wf_hlsl_group_initialiser(const wf_hlsl_decl *variable) {
    wf_token *name = variable->name;
    wf_token *equals = wf_token_after(name + 1);
    int width = count_in_type(wf_plain_type(variable->type));
    for (; wf_token_is(equals, "["); equals = wf_token_after(equals)) {
        width = 0;
    }
    /* A width of 0 is for structs and arrays, whose lists are not regrouped. glslang
     * refuses a flat list for those itself, if the array has a length. */
    if (width == 1 || !wf_token_is(name + 1, "[") || (!width && !wf_token_is(name + 2, "]")) ||
        !wf_token_is(equals, "=") || !wf_token_is(equals + 1, "{")) {
        return WEFT_OK;
    }
    int filled = 0; /* components of the current element */
    for (wf_token *item = equals + 2, *end; item->to_partner >= 0;
         item = end + wf_token_is(end, ",")) {
        end = wf_expression_end(item);
        int count = end == item               ? -1
                    : !wf_token_is(item, "{") ? count_in_expression(item, end)
                    : width                   ? count_in_list(item)
                                              : 0;
        if (!filled && (!count || count == width)) {
            continue;
        }
        if (count <= 0 || filled + count > width || wf_token_is(item, "{")) {
            filled = -1;
            break;
        }
        if (!filled) {
            item->before = "{";
        }
        filled = (filled + count) % width;
        end[-1].after = filled ? NULL : "}";
    }
    return filled
               ? wf_fail_at(WEFT_ERROR_UNSUPPORTED, name,
                            "glslang cannot flatten this list; give each element its own braces, "
                            "or " WF_INSTALL_DXC)
               : WEFT_OK;
}
