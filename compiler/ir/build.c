#include "compiler/ir/build.h"

wf_inst *wf_clone(wf_ir *ir, const wf_inst *inst) {
    wf_inst *made = wf_create(ir, inst->op, inst->type, inst->count, inst->args);
    made->flags = inst->flags;
    made->line = inst->line;
    return made;
}

wf_id wf_label(wf_ir *ir) {
    return wf_create(ir, SpvOpLabel, 0, 0, NULL)->id;
}

void wf_start_block(wf_ir *ir, wf_id label) {
    wf_insert(ir, wf_def(ir, label));
}

wf_id wf_local(wf_ir *ir, wf_id type) {
    wf_id pointer = wf_pointer_type(ir, SpvStorageClassFunction, type);
    wf_inst *variable = wf_create(ir, SpvOpVariable, pointer, WF_WORDS(SpvStorageClassFunction, 0));
    variable->count = 1; /* with room for an initialiser */
    wf_link(&ir->locals, NULL, variable);
    return variable->id;
}

wf_id wf_global_variable(wf_ir *ir, SpvStorageClass space, wf_id type) {
    wf_inst *variable =
        wf_create(ir, SpvOpVariable, wf_pointer_type(ir, space, type), WF_WORDS(space));
    wf_link(&ir->globals, NULL, variable);
    return variable->id;
}

void wf_annotate(wf_ir *ir, uint32_t op, uint32_t count, const uint32_t *args) {
    wf_link(&ir->annotations, NULL, wf_create(ir, op, 0, count, args));
}

wf_id wf_load(wf_ir *ir, wf_id pointer) {
    return wf_build(ir, SpvOpLoad, wf_type_of(ir, pointer)->args[1], pointer);
}

void wf_store(wf_ir *ir, wf_id pointer, wf_id value) {
    wf_build(ir, SpvOpStore, 0, pointer, value);
}

wf_id wf_binary(wf_ir *ir, uint32_t op, wf_id a, wf_id b) {
    return wf_build(ir, op, wf_def(ir, a)->type, a, b);
}

wf_id wf_compare(wf_ir *ir, uint32_t op, wf_id a, wf_id b) {
    return wf_build(ir, op, wf_type_shaped_like(ir, wf_bool_type(ir), a), a, b);
}

wf_id wf_binary_by(wf_ir *ir, uint32_t op, wf_id a, uint64_t b) {
    return wf_binary(ir, op, a, wf_splat_bits(ir, wf_def(ir, a)->type, b));
}

wf_id wf_select(wf_ir *ir, wf_id condition, wf_id a, wf_id b) {
    return wf_build(ir, SpvOpSelect, wf_def(ir, a)->type, condition, a, b);
}

wf_id wf_unsigned_min(wf_ir *ir, wf_id a, wf_id b) {
    return wf_build(ir, WF_OP_GLSL, wf_def(ir, a)->type, GLSLstd450UMin, a, b);
}

wf_id wf_both(wf_ir *ir, wf_id a, wf_id b) {
    return a && b ? wf_binary(ir, SpvOpLogicalAnd, a, b) : a | b;
}

wf_id wf_resize(wf_ir *ir, wf_id value, uint32_t width) {
    return wf_build(ir, SpvOpUConvert, wf_int_type(ir, width), value);
}

wf_id wf_extract(wf_ir *ir, wf_id composite, uint32_t n) {
    wf_id type = wf_part_type(ir, wf_def(ir, composite)->type, n);
    return wf_build(ir, SpvOpCompositeExtract, type, composite, n);
}

wf_id wf_construct(wf_ir *ir, uint32_t count, const wf_id *parts) {
    wf_id type = wf_vector_type(ir, wf_def(ir, parts[0])->type, count);
    return count == 1 ? parts[0]
                      : wf_insert(ir, wf_create(ir, SpvOpCompositeConstruct, type, count, parts));
}

wf_id wf_splat(wf_ir *ir, wf_id type, wf_id scalar) {
    const wf_id parts[] = {scalar, scalar, scalar, scalar};
    return wf_construct(ir, (uint32_t)wf_max(wf_part_count(ir, type), 1), parts);
}

wf_id wf_splat_bits(wf_ir *ir, wf_id type, uint64_t bits) {
    return wf_splat(ir, type, wf_constant(ir, wf_scalar_type(ir, type), bits));
}

wf_id wf_component(wf_ir *ir, wf_id value, uint32_t n) {
    return wf_part_count(ir, wf_def(ir, value)->type) ? wf_extract(ir, value, n) : value;
}

wf_inst *wf_create_place(wf_ir *ir, const wf_place *place, const wf_term *terms) {
    wf_inst *inst = wf_create(ir, WF_OP_PLACE, wf_pointer_type(ir, place->space, place->pointee),
                              WF_PLACE_TERMS + WF_TERM_WORDS * place->term_count, NULL);
    inst->args[WF_PLACE_SLOT] = place->slot;
    inst->args[WF_PLACE_OFFSET] = place->offset;
    inst->args[WF_PLACE_BASE] = place->base;
    inst->args[WF_PLACE_GUARD] = place->guard;
    for (uint32_t n = 0; n < place->term_count; n++) {
        uint32_t *words = inst->args + WF_PLACE_TERMS + WF_TERM_WORDS * n;
        words[0] = terms[n].index;
        words[1] = terms[n].stride;
        words[2] = terms[n].length;
    }
    return inst;
}

wf_id wf_load_argument(wf_ir *ir, uint32_t offset, uint32_t width) {
    wf_place place = {SpvStorageClassPushConstant, wf_int_type(ir, width), .offset = offset};
    return wf_load(ir, wf_insert(ir, wf_create_place(ir, &place, NULL)));
}

wf_id wf_builtin(wf_ir *ir, SpvBuiltIn builtin, uint32_t component) {
    return wf_build(ir, WF_OP_BUILTIN, wf_int_type(ir, 32), builtin, component);
}

uint32_t wf_invocation_count(const wf_ir *ir) {
    return ir->group_size[0] * ir->group_size[1] * ir->group_size[2];
}

wf_id wf_local_id(wf_ir *ir, uint32_t axis) {
    return ir->group_size[axis] == 1 ? wf_uint(ir, 0)
                                     : wf_builtin(ir, SpvBuiltInLocalInvocationId, axis);
}

wf_id wf_global_id(wf_ir *ir, wf_id group_id, uint32_t axis) {
    wf_id local = wf_local_id(ir, axis);
    return wf_binary(ir, SpvOpIAdd, wf_binary_by(ir, SpvOpIMul, group_id, ir->group_size[axis]),
                     local);
}

wf_id wf_local_index(wf_ir *ir) {
    wf_id index = wf_local_id(ir, 2);
    for (uint32_t axis = 2; axis--;) {
        wf_id local = wf_local_id(ir, axis);
        index = wf_binary_by(ir, SpvOpIMul, index, ir->group_size[axis]);
        index = wf_binary(ir, SpvOpIAdd, index, local);
    }
    return index;
}

wf_id wf_subgroup_size(wf_ir *ir) {
    return ir->required_subgroup_size ? wf_uint(ir, ir->required_subgroup_size)
                                      : wf_builtin(ir, SpvBuiltInSubgroupSize, 0);
}

void wf_branch_into(wf_ir *ir, wf_id label) {
    wf_build(ir, SpvOpBranch, 0, label);
    wf_start_block(ir, label);
}

wf_loop wf_open_loop(wf_ir *ir) {
    wf_loop opened = {wf_label(ir), wf_label(ir), wf_label(ir)};
    wf_branch_into(ir, opened.header);
    wf_build(ir, SpvOpLoopMerge, 0, opened.merge, opened.continuing, SpvLoopControlMaskNone);
    wf_branch_into(ir, wf_label(ir));
    return opened;
}

void wf_continue_while_below(wf_ir *ir, const wf_loop *in, wf_id value, wf_id limit) {
    wf_id body = wf_label(ir);
    wf_id below = wf_compare(ir, SpvOpULessThan, value, limit);
    wf_build(ir, SpvOpBranchConditional, 0, below, body, in->merge);
    wf_start_block(ir, body);
}

void wf_close_loop(wf_ir *ir, const wf_loop *opened) {
    wf_branch_into(ir, opened->continuing);
    wf_build(ir, SpvOpBranch, 0, opened->header);
    wf_start_block(ir, opened->merge);
}

void wf_shared_barrier(wf_ir *ir) {
    wf_id scope = wf_uint(ir, SpvScopeWorkgroup);
    uint32_t semantics =
        SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsWorkgroupMemoryMask;
    if (ir->vulkan_memory_model) {
        semantics |= SpvMemorySemanticsMakeAvailableMask | SpvMemorySemanticsMakeVisibleMask;
    }
    wf_build(ir, SpvOpControlBarrier, 0, scope, scope, wf_uint(ir, semantics));
}

void wf_become_branch(wf_inst *terminator, wf_id target) {
    terminator->op = SpvOpBranch;
    terminator->args[0] = target;
    terminator->count = 1;
}

void wf_replace(wf_ir *ir, wf_inst *inst, wf_id value) {
    wf_unlink(&ir->body, inst);
    ir->defs[inst->id] = wf_def(ir, value);
}

/* Follows replacements, and shortens the way for next time. */
static wf_id resolve(wf_ir *ir, wf_id id) {
    wf_inst *found = wf_def(ir, id);
    while (wf_def(ir, found->id) != found) {
        found = wf_def(ir, found->id);
    }
    while (id != found->id) {
        wf_id next = wf_def(ir, id)->id;
        ir->defs[id] = found;
        id = next;
    }
    return id;
}

void wf_update_operands(wf_ir *ir, wf_inst *inst) {
    for (uint32_t n = 0; n < inst->count; n++) {
        if (inst->args[n] && wf_arg_is_id(inst, n)) {
            inst->args[n] = resolve(ir, inst->args[n]);
        }
    }
}

void wf_update_all_operands(wf_ir *ir) {
    WF_EACH(inst, ir->body) {
        wf_update_operands(ir, inst);
    }
}

void wf_rewrite_blocks(wf_ir *ir, wf_id (*rewrite)(void *, wf_inst *, wf_id), void *context) {
    uint32_t bound = ir->bound;
    wf_id *ends_in = wf_ir_alloc(ir, bound, sizeof *ends_in); /* by label: the last of its parts */
    wf_id label = 0;
    WF_EACH(inst, ir->body) {
        if (inst->op == SpvOpLabel) {
            label = ends_in[inst->id] = inst->id;
        } else {
            ends_in[label] = rewrite(context, inst, ends_in[label]);
        }
    }
    WF_EACH(inst, ir->body) {
        wf_update_operands(ir, inst);
        for (uint32_t n = 1; inst->op == SpvOpPhi && inst->id < bound && n < inst->count; n += 2) {
            inst->args[n] = ends_in[inst->args[n]];
        }
    }
}

wf_id wf_bool_type(wf_ir *ir) {
    return wf_intern(ir, SpvOpTypeBool, 0, 0, NULL);
}

wf_id wf_int_type(wf_ir *ir, uint32_t width) {
    return wf_intern(ir, SpvOpTypeInt, 0, WF_WORDS(width, 0));
}

wf_id wf_float_type(wf_ir *ir, uint32_t width) {
    return wf_intern(ir, SpvOpTypeFloat, 0, WF_WORDS(width));
}

wf_id wf_vector_type(wf_ir *ir, wf_id scalar, uint32_t count) {
    return count == 1 ? scalar : wf_intern(ir, SpvOpTypeVector, 0, WF_WORDS(scalar, count));
}

wf_id wf_type_shaped_like(wf_ir *ir, wf_id scalar, wf_id like) {
    return wf_vector_type(ir, scalar,
                          (uint32_t)wf_max(wf_part_count(ir, wf_def(ir, like)->type), 1));
}

wf_id wf_pointer_type(wf_ir *ir, SpvStorageClass space, wf_id pointee) {
    return wf_intern(ir, SpvOpTypePointer, 0, WF_WORDS(space, pointee));
}

wf_id wf_constant(wf_ir *ir, wf_id type, uint64_t bits) {
    if (wf_def(ir, type)->op == SpvOpTypeBool) {
        return wf_intern(ir, bits & 1 ? SpvOpConstantTrue : SpvOpConstantFalse, type, 0, NULL);
    }
    uint32_t width = wf_scalar_width(ir, type);
    bits &= wf_width_mask(width);
    uint32_t words[] = {(uint32_t)bits, (uint32_t)(bits >> 32)};
    return wf_intern(ir, SpvOpConstant, type, width > 32 ? 2 : 1, words);
}

wf_id wf_uint(wf_ir *ir, uint32_t value) {
    return wf_constant(ir, wf_int_type(ir, 32), value);
}

wf_id wf_zero(wf_ir *ir, wf_id type) {
    uint32_t op = wf_def(ir, type)->op;
    if (op == SpvOpTypeBool || op == SpvOpTypeInt || op == SpvOpTypeFloat) {
        return wf_constant(ir, type, 0);
    }
    return wf_intern(ir, op == SpvOpTypePointer ? SpvOpUndef : SpvOpConstantNull, type, 0, NULL);
}

wf_id wf_precise(wf_ir *ir, wf_id result) {
    wf_def(ir, result)->flags |= wf_is_constant(ir, result) ? 0 : WF_PRECISE;
    return result;
}
