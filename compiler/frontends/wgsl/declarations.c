/* The types, constants, overrides and variables of the module. */
#include "compiler/frontends/overrides.h"
#include "compiler/frontends/wgsl/unit.h"

const wf_wgsl_node *wf_wgsl_attribute(const wf_wgsl_node *declaration, const char *name) {
    const wf_wgsl_node *attribute = declaration->attributes;
    while (attribute && !wf_wgsl_is(attribute, name)) {
        attribute = attribute->next;
    }
    return attribute;
}

static wf_wgsl_type *declare_struct(wf_wgsl_unit *u, const wf_wgsl_node *node) {
    uint32_t count = wf_wgsl_count(node->list), n = 0;
    if (count > WF_WGSL_MAX_MEMBERS) {
        wf_wgsl_refuse(u, "a struct has over %d members", WF_WGSL_MAX_MEMBERS);
    }
    wf_wgsl_member *members = wf_ir_alloc(u->ir, count, sizeof *members);
    for (const wf_wgsl_node *field = node->list; field; field = field->next, n++) {
        wf_wgsl_type *type = wf_wgsl_resolve_type(u, field->type);
        if (type->kind >= WF_WGSL_POINTER || type->length ||
            (type->unsized && (field->next || type->members))) {
            wf_wgsl_fail(u, "a struct cannot hold %s%s", wf_wgsl_type_name(u, type),
                         type->unsized && !type->members ? " but as its last member" : "");
        }
        members[n] = (wf_wgsl_member){wf_wgsl_spelling(field), .type = type};
        wf_wgsl_point_at(u, field);
        for (uint32_t other = 0; other < n; other++) {
            if (members[other].name == members[n].name) {
                wf_wgsl_fail(u, "the struct has a member '%s' already", members[n].name);
            }
        }
    }
    return wf_wgsl_structure(u, wf_wgsl_spelling(node), members, count, node->list);
}

/* The initialiser of an override or a variable, or zero. */
static wf_wgsl_value first_value(wf_wgsl_unit *u, const wf_wgsl_node *node) {
    wf_wgsl_type *type = node->type ? wf_wgsl_resolve_type(u, node->type) : NULL;
    return node->right ? wf_wgsl_concretize(u, wf_wgsl_value_of(u, node->right, type))
                       : wf_wgsl_zero(type);
}

/* ---- Overrides ---- */

static wf_id declare_constant(wf_wgsl_unit *u, wf_wgsl_value value, uint32_t number) {
    const wf_inst *plain = wf_def(u->ir, wf_wgsl_id(u, value));
    wf_id id = wf_wgsl_declare(u, plain->op + SpvOpSpecConstant - SpvOpConstant, plain->type,
                               plain->count, plain->args);
    WF_DECORATE(u->ir, id, SpvDecorationSpecId, number);
    return id;
}

static void mark(wf_wgsl_unit *u, wf_id constant, const char *meaning) {
    wf_add_text(u->ir, &u->ir->annotations, SpvOpDecorateString, meaning,
                WF_WORDS(constant, SpvDecorationUserSemantic));
}

static void declare_override(wf_wgsl_unit *u, wf_wgsl_global *global) {
    const wf_wgsl_node *node = global->node;
    wf_wgsl_value value = first_value(u, node);
    if (!wf_wgsl_among(value.type, WF_WGSL_SCALARS)) {
        wf_wgsl_fail(u, "an override must be a scalar, but this is %s",
                     wf_wgsl_type_name(u, value.type));
    }
    global->computed = !value.constant;
    if (global->computed || !node->right) {
        /* This is never used in a kernel, but sizes must be valid for it to be reflected. */
        value =
            wf_wgsl_cast(u, wf_wgsl_integer(wf_wgsl_scalar(u, WF_WGSL_BOOL), 1), value.type->kind);
    }
    global->value = (wf_wgsl_value){value.type, .id = declare_constant(u, value, global->number)};
    wf_wgsl_name(u, global->value.id, wf_wgsl_spelling(node));
    if (global->computed) {
        global->id =
            declare_constant(u, wf_wgsl_zero(wf_wgsl_scalar(u, WF_WGSL_BOOL)), global->number);
        mark(u, global->id, WF_CONSTANT_IS_GIVEN);
    }
}

static wf_wgsl_value read_override(wf_wgsl_unit *u, wf_wgsl_global *global) {
    if (!global->node->right && !global->used && !u->entry_is_built &&
        (u->now.live || u->now.specializing)) {
        global->used = true;
        mark(u, global->value.id, WF_CONSTANT_IS_REQUIRED);
    }
    if (!global->computed) {
        return global->value;
    }
    wf_wgsl_context before = u->now;
    u->now.function = NULL;
    wf_wgsl_value computed = first_value(u, global->node);
    u->now = before;
    return wf_wgsl_select(u, computed, global->value,
                          (wf_wgsl_value){wf_wgsl_scalar(u, WF_WGSL_BOOL), .id = global->id});
}

/* ---- Variables ---- */

static wf_id declare_global(wf_wgsl_unit *u, SpvStorageClass space, wf_id type, wf_id first) {
    return wf_wgsl_declare(u, SpvOpVariable, wf_pointer_type(u->ir, space, type), first ? 2 : 1,
                           (uint32_t[]){space, first});
}

static void bind_resource(wf_wgsl_unit *u, const wf_wgsl_node *node, wf_id variable) {
    const wf_wgsl_node *group = wf_wgsl_attribute(node, "group"),
                       *binding = wf_wgsl_attribute(node, "binding");
    if (!group || !binding) {
        wf_wgsl_point_at(u, node);
        wf_wgsl_fail(u, "'%s' needs @group and @binding", wf_wgsl_spelling(node));
    }
    WF_DECORATE(u->ir, variable, SpvDecorationDescriptorSet, wf_wgsl_number_of(u, group->list, 0));
    WF_DECORATE(u->ir, variable, SpvDecorationBinding, wf_wgsl_number_of(u, binding->list, 0));
}

/* SPIR-V wants a struct around all that has a layout. */
static wf_wgsl_value declare_block(wf_wgsl_unit *u, const wf_wgsl_node *node,
                                   wf_wgsl_type *pointer) {
    wf_wgsl_type *type = pointer->element;
    wf_wgsl_member only = {wf_wgsl_spelling(node), .type = type};
    wf_id block = wf_wgsl_declare_struct(
        u, type->members ? type : &(wf_wgsl_type){.count = 1, .members = &only});
    wf_id variable = declare_global(u, pointer->space, block, 0);
    WF_DECORATE(u->ir, block, SpvDecorationBlock);
    wf_wgsl_name(u, variable, wf_wgsl_spelling(node));
    if (pointer->space != SpvStorageClassPushConstant) {
        bind_resource(u, node, variable);
    } else if (u->has_push_constants) {
        wf_wgsl_fail(u, "an entry point can use only one variable of push constants");
    }
    if (pointer->space == SpvStorageClassStorageBuffer && !(pointer->access & WEFT_ACCESS_WRITE)) {
        WF_DECORATE(u->ir, variable, SpvDecorationNonWritable);
    }
    u->has_push_constants |= pointer->space == SpvStorageClassPushConstant;
    wf_wgsl_value whole = wf_wgsl_reference(u, pointer, variable);
    return type->members ? whole : wf_wgsl_step(u, whole, wf_uint(u->ir, 0), type);
}

static wf_wgsl_value declare_variable(wf_wgsl_unit *u, wf_wgsl_global *global) {
    const wf_wgsl_node *node = global->node;
    wf_wgsl_value first = first_value(u, node);
    wf_wgsl_point_at(u, node);
    if (!node->templates && first.type->kind < WF_WGSL_SAMPLER) {
        wf_wgsl_fail(u, "'%s' needs an address space, as in var<private>", wf_wgsl_spelling(node));
    }
    if (!node->templates) {
        wf_id variable = declare_global(u, SpvStorageClassUniformConstant,
                                        wf_wgsl_type_id(u, first.type, false), 0);
        wf_wgsl_name(u, variable, wf_wgsl_spelling(node));
        bind_resource(u, node, variable);
        return (wf_wgsl_value){first.type, .id = variable};
    }
    wf_wgsl_type *pointer =
        wf_wgsl_pointer_from(u, first.type, node->templates, node->templates->next);
    if (pointer->space == SpvStorageClassFunction ||
        (node->right && pointer->space != SpvStorageClassPrivate)) {
        wf_wgsl_fail(u, "a variable of the module cannot %s in '%s' memory",
                     node->right ? "have an initialiser" : "be", wf_wgsl_spelling(node->templates));
    }
    if (wf_wgsl_has_layout(pointer->space)) {
        return declare_block(u, node, pointer);
    }
    global->computed = !first.constant;
    wf_id type = wf_wgsl_type_id(u, first.type, false);
    /* The IR's folder knows no null scalars, so this one is kept from it. */
    wf_id initial = node->right && first.constant
                        ? wf_wgsl_id(u, first)
                        : wf_wgsl_declare(u, SpvOpConstantNull, type, 0, NULL);
    wf_id variable = declare_global(u, pointer->space, type, initial);
    wf_wgsl_name(u, variable, wf_wgsl_spelling(node));
    return wf_wgsl_reference(u, pointer, variable);
}

/* ---- All declarations ---- */

void wf_wgsl_resolve(wf_wgsl_unit *u, wf_wgsl_global *global) {
    const wf_wgsl_node *node = global->node;
    if (global->resolved || node->kind == WF_WGSL_FUNCTION) {
        return;
    }
    if (global->resolving) {
        wf_wgsl_fail(u, "'%s' is defined by itself", wf_wgsl_spelling(node));
    }
    wf_wgsl_context before = u->now;
    const wf_wgsl_token *at = u->text.at;
    u->now = (wf_wgsl_context){0};
    global->resolving = true;
    wf_wgsl_point_at(u, node);
    if (node->kind == WF_WGSL_STRUCT) {
        global->type = declare_struct(u, node);
    } else if (node->kind == WF_WGSL_ALIAS) {
        global->type = wf_wgsl_resolve_type(u, node->type);
    } else if (node->kind == WF_WGSL_CONST) {
        global->value = wf_wgsl_constant_of(
            u, node->right, node->type ? wf_wgsl_resolve_type(u, node->type) : NULL);
    } else if (node->kind == WF_WGSL_OVERRIDE) {
        declare_override(u, global);
    } else {
        global->value = declare_variable(u, global);
    }
    global->resolved = true;
    u->now = before;
    u->text.at = at;
}

wf_wgsl_value wf_wgsl_read_global(wf_wgsl_unit *u, wf_wgsl_global *global) {
    wf_wgsl_node_kind kind = global->node->kind;
    if (kind == WF_WGSL_VAR ? !u->now.function
                            : kind != WF_WGSL_CONST && kind != WF_WGSL_OVERRIDE) {
        wf_wgsl_fail(u, "'%s' is %s", wf_wgsl_spelling(global->node),
                     kind == WF_WGSL_VAR ? "a variable, which only a function can use"
                                         : "not a value");
    }
    wf_wgsl_resolve(u, global);
    return kind == WF_WGSL_OVERRIDE ? read_override(u, global) : global->value;
}
