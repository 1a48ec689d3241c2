/* Expressions, apart from calls. */
#include "compiler/frontends/wgsl/unit.h"

/* ---- Names ---- */

const wf_wgsl_local *wf_wgsl_find_local(const wf_wgsl_unit *u, const wf_wgsl_node *name) {
    const wf_wgsl_local *local = name->token->symbol->local;
    return local && local->owner == u->now.function && !u->now.arguments ? local : NULL;
}

wf_wgsl_global *wf_wgsl_find_global(const wf_wgsl_unit *u, const wf_wgsl_node *name) {
    return u->now.arguments ? NULL : name->token->symbol->global;
}

static wf_wgsl_value read_name(wf_wgsl_unit *u, const wf_wgsl_node *name) {
    if (u->now.arguments) {
        return u->now.arguments[*wf_wgsl_spelling(name) - 'a'];
    }
    if (name->templates) {
        wf_wgsl_fail(u, "expected a value, but '%s' has a template list", wf_wgsl_spelling(name));
    }
    const wf_wgsl_local *local = wf_wgsl_find_local(u, name);
    if (local && local->skipped_in && local->skipped_in->in_continuing && !local->value.constant) {
        wf_wgsl_fail(u, "a 'continue' skips the declaration of '%s'", wf_wgsl_spelling(name));
    }
    if (local) {
        return local->value;
    }
    wf_wgsl_global *global = wf_wgsl_find_global(u, name);
    if (!global) {
        wf_wgsl_fail(u, "'%s' is not declared", wf_wgsl_spelling(name));
    }
    return wf_wgsl_read_global(u, global);
}

/* ---- Parts ---- */

static bool is_pointer(wf_wgsl_value value) {
    return value.type->kind == WF_WGSL_POINTER;
}

static wf_wgsl_value evaluate_present(wf_wgsl_unit *u, const wf_wgsl_node *node) {
    wf_wgsl_value value = wf_wgsl_evaluate(u, node);
    if (!value.type) {
        wf_wgsl_fail(u, "'%s' gives no value", wf_wgsl_spelling(node));
    }
    return value;
}

static wf_wgsl_value take_part(wf_wgsl_unit *u, wf_wgsl_value whole, uint32_t n) {
    return is_pointer(whole) ? wf_wgsl_step(u, whole, wf_uint(u->ir, n),
                                            wf_wgsl_part_type(whole.type->element, n))
                             : wf_wgsl_extract(u, whole, n);
}

static wf_wgsl_value index_into(wf_wgsl_unit *u, const wf_wgsl_node *node) {
    wf_wgsl_value whole = evaluate_present(u, node->left);
    wf_wgsl_value index = wf_wgsl_concretize(u, wf_wgsl_value_of(u, node->right, NULL));
    wf_wgsl_type *type = is_pointer(whole) ? whole.type->element : whole.type;
    if (!wf_wgsl_among(index.type, 1 << WF_WGSL_I32 | 1 << WF_WGSL_U32)) {
        wf_wgsl_fail(u, "an index must be i32 or u32, but this is %s",
                     wf_wgsl_type_name(u, index.type));
    }
    if (type->kind < WF_WGSL_VECTOR || type->kind > WF_WGSL_ARRAY) {
        wf_wgsl_point_at(u, node);
        wf_wgsl_fail(u, "%s cannot be indexed", wf_wgsl_type_name(u, type));
    }
    if (index.constant && index.integer >= 0 && (!type->count || index.integer < type->count)) {
        return take_part(u, whole, (uint32_t)index.integer);
    }
    if (index.constant && !u->now.lenient) {
        wf_wgsl_fail(u, "the index %lld is outside %s", (long long)index.integer,
                     wf_wgsl_type_name(u, type));
    }
    if (is_pointer(whole)) {
        return wf_wgsl_step(u, whole, wf_wgsl_id(u, index), type->element);
    }
    whole = wf_wgsl_concretize(u, whole);
    return wf_wgsl_load(
        u, wf_wgsl_step(u, wf_wgsl_temporary(u, whole), wf_wgsl_id(u, index), whole.type->element));
}

static wf_wgsl_value swizzle(wf_wgsl_unit *u, wf_wgsl_value whole, const wf_wgsl_type *type,
                             const char *name) {
    size_t count = strlen(name);
    const char *letters = strchr("xyzw", *name) ? "xyzw" : "rgba";
    wf_wgsl_value parts[4];
    for (size_t n = 0; n < count; n++) {
        const char *letter = memchr(letters, name[n], type->count);
        if (!letter || n == WF_COUNT(parts)) {
            wf_wgsl_fail(u, "%s has no component '%s'", wf_wgsl_type_name(u, type), name);
        }
        whole = count > 1 && is_pointer(whole) ? wf_wgsl_load(u, whole) : whole;
        parts[n] = take_part(u, whole, (uint32_t)(letter - letters));
    }
    return wf_wgsl_compose(u, wf_wgsl_vector(u, type->element, (uint32_t)count), parts);
}

static wf_wgsl_value member_of(wf_wgsl_unit *u, const wf_wgsl_node *node) {
    wf_wgsl_value whole = evaluate_present(u, node->left);
    const wf_wgsl_type *type = is_pointer(whole) ? whole.type->element : whole.type;
    wf_wgsl_point_at(u, node);
    if (type->kind == WF_WGSL_VECTOR) {
        return swizzle(u, whole, type, wf_wgsl_spelling(node));
    }
    for (uint32_t n = 0; type->members && n < type->count; n++) {
        if (wf_wgsl_is(node, type->members[n].name)) {
            wf_wgsl_spend(u, n / 8);
            return take_part(u, whole, n);
        }
    }
    wf_wgsl_fail(u, "%s has no member '%s'", wf_wgsl_type_name(u, type), wf_wgsl_spelling(node));
}

/* ---- Operators ---- */

static wf_wgsl_value apply_unary(wf_wgsl_unit *u, const wf_wgsl_node *node) {
    char sign = *wf_wgsl_spelling(node);
    wf_wgsl_value operand =
        sign == '&' ? evaluate_present(u, node->left) : wf_wgsl_value_of(u, node->left, NULL);
    wf_wgsl_point_at(u, node);
    if (sign != '&' && sign != '*') {
        return wf_wgsl_unary(u, sign, operand);
    }
    if (sign == '&' ? !operand.reference : !is_pointer(operand)) {
        wf_wgsl_fail(u, "'%c' takes a %s, but this is a value of %s", sign,
                     sign == '&' ? "variable" : "pointer", wf_wgsl_type_name(u, operand.type));
    }
    operand.reference = sign == '*';
    return operand;
}

static wf_wgsl_value short_circuit(wf_wgsl_unit *u, const wf_wgsl_node *node) {
    wf_wgsl_type *boolean = wf_wgsl_scalar(u, WF_WGSL_BOOL);
    bool is_or = wf_wgsl_is(node, "||");
    wf_wgsl_value left = wf_wgsl_value_of(u, node->left, boolean);
    if (left.constant && left.integer == is_or) {
        wf_wgsl_context before = u->now;
        u->now.live = false;
        u->now.lenient = true;
        wf_wgsl_value_of(u, node->right, boolean);
        u->now = before;
        return left;
    }
    if (left.constant || u->now.specializing) {
        return wf_wgsl_binary(u, is_or ? "|" : "&", left,
                              wf_wgsl_value_of(u, node->right, boolean));
    }
    wf_wgsl_value result = wf_wgsl_temporary(u, left);
    wf_id undecided = wf_label(u->ir), merge = wf_label(u->ir);
    WF_WGSL_DO(u, SpvOpSelectionMerge, merge, SpvSelectionControlMaskNone);
    WF_WGSL_DO(u, SpvOpBranchConditional, left.id, is_or ? merge : undecided,
               is_or ? undecided : merge);
    wf_wgsl_start_block(u, undecided);
    wf_wgsl_store(u, result, wf_wgsl_value_of(u, node->right, boolean));
    WF_WGSL_DO(u, SpvOpBranch, merge);
    wf_wgsl_start_block(u, merge);
    return wf_wgsl_load(u, result);
}

static wf_wgsl_value apply_binary(wf_wgsl_unit *u, const wf_wgsl_node *node) {
    if (wf_wgsl_is(node, "&&") || wf_wgsl_is(node, "||")) {
        return short_circuit(u, node);
    }
    wf_wgsl_value left = wf_wgsl_value_of(u, node->left, NULL);
    wf_wgsl_value right = wf_wgsl_value_of(u, node->right, NULL);
    wf_wgsl_point_at(u, node);
    return wf_wgsl_binary(u, wf_wgsl_spelling(node), left, right);
}

/* ---- Whole expressions ---- */

wf_wgsl_value wf_wgsl_evaluate(wf_wgsl_unit *u, const wf_wgsl_node *node) {
    wf_wgsl_point_at(u, node);
    wf_wgsl_descend(&u->text);
    wf_wgsl_spend(u, 1);
    wf_wgsl_value value = node->kind == WF_WGSL_LITERAL  ? wf_wgsl_literal(u, node)
                          : node->kind == WF_WGSL_NAME   ? read_name(u, node)
                          : node->kind == WF_WGSL_CALL   ? wf_wgsl_evaluate_call(u, node, true)
                          : node->kind == WF_WGSL_UNARY  ? apply_unary(u, node)
                          : node->kind == WF_WGSL_BINARY ? apply_binary(u, node)
                          : node->kind == WF_WGSL_INDEX  ? index_into(u, node)
                                                         : member_of(u, node);
    u->text.depth--;
    wf_wgsl_point_at(u, node);
    return value;
}

wf_wgsl_value wf_wgsl_value_of(wf_wgsl_unit *u, const wf_wgsl_node *node, wf_wgsl_type *type) {
    wf_wgsl_value value = evaluate_present(u, node);
    value = value.reference ? wf_wgsl_load(u, value) : value;
    return type ? wf_wgsl_convert(u, value, type) : value;
}

wf_wgsl_value wf_wgsl_constant_of(wf_wgsl_unit *u, const wf_wgsl_node *node, wf_wgsl_type *type) {
    wf_wgsl_value value = wf_wgsl_value_of(u, node, type);
    if (!value.constant) {
        wf_wgsl_fail(u, "this must be a constant expression");
    }
    return value;
}

static void check_number(wf_wgsl_unit *u, wf_wgsl_value value, uint32_t least) {
    if (!wf_wgsl_among(value.type,
                       1 << WF_WGSL_ABSTRACT_INT | 1 << WF_WGSL_I32 | 1 << WF_WGSL_U32)) {
        wf_wgsl_fail(u, "expected i32 or u32, but this is %s", wf_wgsl_type_name(u, value.type));
    }
    if (value.constant && (value.integer < least || value.integer > INT32_MAX)) {
        wf_wgsl_fail(u, "this is %lld, but must be from %u to %d", (long long)value.integer, least,
                     INT32_MAX);
    }
}

uint32_t wf_wgsl_number_of(wf_wgsl_unit *u, const wf_wgsl_node *node, uint32_t least) {
    wf_wgsl_value value = wf_wgsl_constant_of(u, node, NULL);
    check_number(u, value, least);
    return (uint32_t)value.integer;
}

wf_wgsl_value wf_wgsl_size_of(wf_wgsl_unit *u, const wf_wgsl_node *node) {
    wf_wgsl_context before = u->now;
    u->now.specializing = !u->now.function;
    wf_wgsl_value value =
        u->now.function ? wf_wgsl_constant_of(u, node, NULL) : wf_wgsl_value_of(u, node, NULL);
    u->now = before;
    check_number(u, value, 1);
    return value;
}
