#include "compiler/ir/build.h"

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
    return wf_build(ir, op, wf_bool_type(ir), a, b);
}

wf_id wf_binary_by(wf_ir *ir, uint32_t op, wf_id a, uint64_t b) {
    return wf_binary(ir, op, a, wf_constant(ir, wf_def(ir, a)->type, b));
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

void wf_refresh(wf_ir *ir, wf_inst *inst) {
    for (uint32_t n = 0; n < inst->count; n++) {
        if (inst->args[n] && wf_arg_is_id(inst, n)) {
            inst->args[n] = resolve(ir, inst->args[n]);
        }
    }
}

void wf_refresh_all(wf_ir *ir) {
    WF_EACH(inst, ir->body) {
        wf_refresh(ir, inst);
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
