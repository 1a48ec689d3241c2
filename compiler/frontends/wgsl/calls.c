/* Finds what a call calls, and constructs values. */
#include "compiler/frontends/text/text.h"
#include "compiler/frontends/wgsl/unit.h"

#include <stdio.h>

#define FRAGMENT_FUNCTIONS                                                                         \
    "dpdx dpdxCoarse dpdxFine dpdy dpdyCoarse dpdyFine fwidth fwidthCoarse fwidthFine "            \
    "textureSample textureSampleBias textureSampleCompare"

void wf_wgsl_mismatch(wf_wgsl_unit *u, const wf_wgsl_call *call) {
    char types[256] = "";
    for (uint32_t n = 0; n < call->count && strlen(types) + 1 < sizeof types; n++) {
        size_t used = strlen(types);
        (void)snprintf(types + used, sizeof types - used, "%s%s", n ? ", " : "",
                       wf_wgsl_type_name(u, call->arguments[n].type));
    }
    wf_wgsl_fail(u, "'%s' cannot be called with (%s)", call->name, types);
}

/* ---- Constructors ---- */

/* Completes a vector, matrix or array that has no template list. */
static wf_wgsl_type *infer(wf_wgsl_unit *u, wf_wgsl_type *shape, const wf_wgsl_call *call) {
    wf_wgsl_type *leaf = call->count ? call->arguments[0].type->leaf : shape->leaf;
    for (uint32_t n = 1; leaf && n < call->count; n++) {
        leaf = wf_wgsl_common_leaf(leaf, call->arguments[n].type);
    }
    if (leaf && shape->kind == WF_WGSL_MATRIX) {
        leaf = wf_wgsl_common_leaf(leaf, wf_wgsl_scalar(u, WF_WGSL_ABSTRACT_FLOAT));
    }
    if (!leaf ||
        (shape->kind == WF_WGSL_ARRAY ? !call->count : !wf_wgsl_among(leaf, WF_WGSL_SCALARS))) {
        wf_wgsl_mismatch(u, call);
    }
    if (shape->kind != WF_WGSL_ARRAY) {
        return wf_wgsl_with_leaf(u, shape, leaf->kind);
    }
    wf_wgsl_type *first = call->arguments[0].type;
    return wf_wgsl_array(
        u, wf_wgsl_among(leaf, WF_WGSL_SCALARS) ? wf_wgsl_with_leaf(u, first, leaf->kind) : first,
        call->count);
}

/* From scalars, and for a vector also from shorter vectors. */
static wf_wgsl_value from_scalars(wf_wgsl_unit *u, wf_wgsl_type *type, const wf_wgsl_call *call) {
    wf_wgsl_value scalars[16] = {0};
    bool matrix = type->kind == WF_WGSL_MATRIX;
    uint32_t rows = matrix ? type->element->count : 1, count = 0;
    for (uint32_t n = 0; n < call->count; n++) {
        wf_wgsl_value given = call->arguments[n];
        uint32_t length = (uint32_t)wf_max(given.type->count, 1);
        if (given.type->kind > (matrix ? WF_WGSL_F64 : WF_WGSL_VECTOR) ||
            count + length > type->count * rows ||
            wf_wgsl_common_leaf(given.type, type) != type->leaf) {
            wf_wgsl_mismatch(u, call);
        }
        for (uint32_t part = 0; part < length; part++) {
            scalars[count++] = wf_wgsl_convert(u, wf_wgsl_extract(u, given, part), type->leaf);
        }
    }
    if (count == 1 && !matrix) {
        return wf_wgsl_splat(u, *scalars, type->count);
    }
    if (count != type->count * rows) {
        wf_wgsl_mismatch(u, call);
    }
    for (size_t n = 0; matrix && n < type->count; n++) {
        scalars[n] = wf_wgsl_compose(u, type->element, scalars + n * rows);
    }
    return wf_wgsl_compose(u, type, scalars);
}

static wf_wgsl_value construct(wf_wgsl_unit *u, wf_wgsl_type *type, const wf_wgsl_call *call) {
    if (!wf_wgsl_is_constructible(type)) {
        wf_wgsl_fail(u, "a value of %s cannot be constructed", wf_wgsl_type_name(u, type));
    }
    if (!call->count) {
        return wf_wgsl_zero(type);
    }
    wf_wgsl_value first = call->arguments[0];
    if (call->count == 1 && type->kind <= WF_WGSL_MATRIX &&
        wf_wgsl_with_leaf(u, first.type, type->leaf->kind) == type) {
        return wf_wgsl_cast(u, first, type->leaf->kind);
    }
    if (type->kind == WF_WGSL_VECTOR || (type->kind == WF_WGSL_MATRIX && !first.type->count)) {
        return from_scalars(u, type, call);
    }
    if (call->count != type->count) {
        wf_wgsl_mismatch(u, call);
    }
    const wf_wgsl_node *argument = call->node->list;
    for (uint32_t n = 0; argument; n++, argument = argument->next) {
        wf_wgsl_point_at(u, argument);
        call->arguments[n] = wf_wgsl_convert(u, call->arguments[n], wf_wgsl_part_type(type, n));
    }
    return wf_wgsl_compose(u, type, call->arguments);
}

/* ---- Calls ---- */

static wf_wgsl_value call_built_in(wf_wgsl_unit *u, const wf_wgsl_call *call) {
    const wf_wgsl_node *templates = call->node->left->templates;
    if (strcmp(call->name, "bitcast") == 0) {
        if (wf_wgsl_count(templates) != 1 || call->count != 1) {
            wf_wgsl_fail(u, "expected bitcast<TYPE>(VALUE)");
        }
        return wf_wgsl_bitcast(u, call->arguments[0], wf_wgsl_resolve_type(u, templates));
    }
    if (wf_is_among(call->name, strlen(call->name), FRAGMENT_FUNCTIONS)) {
        wf_wgsl_fail(u, "'%s' is for fragment shaders, and cannot be used in a compute shader",
                     call->name);
    }
    wf_wgsl_value result = {0};
    if (templates ||
        !(wf_wgsl_call_library(u, call, &result) || wf_wgsl_call_shared(u, call, &result) ||
          wf_wgsl_call_texture(u, call, &result))) {
        wf_wgsl_fail(u, "'%s' is no function%s", call->name,
                     templates ? " that takes a template list" : " or type");
    }
    return result;
}

wf_wgsl_value wf_wgsl_evaluate_call(wf_wgsl_unit *u, const wf_wgsl_node *node,
                                    bool result_is_used) {
    bool inferred = false;
    wf_wgsl_type *type = wf_wgsl_find_type(u, node->left, &inferred);
    wf_wgsl_call call = {wf_wgsl_spelling(node), node, NULL, wf_wgsl_count(node->list)};
    call.arguments = wf_ir_alloc(u->ir, call.count, sizeof *call.arguments);
    uint32_t n = 0;
    for (const wf_wgsl_node *argument = node->list; argument; argument = argument->next) {
        call.arguments[n++] = wf_wgsl_value_of(u, argument, NULL);
    }
    wf_wgsl_point_at(u, node);
    wf_wgsl_global *global = wf_wgsl_find_global(u, node);
    bool must_use = true;
    wf_wgsl_value result;
    if (type) {
        result = construct(u, inferred ? infer(u, type, &call) : type, &call);
    } else if (wf_wgsl_find_local(u, node) ||
               (global && (global->node->kind != WF_WGSL_FUNCTION || node->left->templates))) {
        wf_wgsl_fail(u, "'%s' cannot be called", call.name);
    } else if (global) {
        must_use = wf_wgsl_attribute(global->node, "must_use");
        result = wf_wgsl_call_function(u, global, &call);
    } else {
        must_use = strncmp(call.name, "atomic", strlen("atomic")) != 0;
        result = call_built_in(u, &call);
    }
    if (must_use && result.type && !result_is_used) {
        wf_wgsl_point_at(u, node);
        wf_wgsl_fail(u, "the result of '%s' must be used", call.name);
    }
    return result;
}
