#include "compiler/passes/emulation/retype.h"

static wf_id retype_constant(const wf_retyping *r, const wf_inst *constant) {
    wf_ir *ir = r->ir;
    wf_id type = wf_retyped(r, constant->type);
    if (constant->op == SpvOpConstantComposite) {
        const wf_inst *copy = wf_retyped_copy(r, constant);
        return wf_intern(ir, copy->op, type, copy->count, copy->args);
    }
    if (constant->op != SpvOpConstant) {
        return wf_zero(ir, type);
    }
    uint64_t bits = wf_constant_bits(ir, constant->id);
    wf_id low = wf_uint(ir, (uint32_t)bits);
    return wf_part_count(ir, type) ? wf_intern(ir, SpvOpConstantComposite, type,
                                               WF_WORDS(low, wf_uint(ir, (uint32_t)(bits >> 32))))
                                   : low;
}

static wf_id retype_type(const wf_retyping *r, const wf_inst *type) {
    wf_ir *ir = r->ir;
    if (type->op >= SpvOpTypeInt && type->op <= SpvOpTypeMatrix) {
        return r->holder_of(ir, type->id);
    }
    if (type->op == WF_OP_TYPE_COOPERATIVE && wf_is_retyped(r, type->args[0])) {
        wf_ir_refuse(ir, "a cooperative matrix has a type of component that the device lacks");
    }
    if (type->op == SpvOpTypeArray) { /* whose length may be a constant of any width */
        wf_id element = wf_retyped(r, type->args[0]);
        wf_id length = wf_retyped(r, type->args[1]) == type->args[1]
                           ? type->args[1]
                           : wf_uint(ir, wf_part_count(ir, type->id));
        return wf_intern(ir, type->op, 0, WF_WORDS(element, length));
    }
    const wf_inst *copy = wf_retyped_copy(r, type);
    return wf_intern(ir, copy->op, 0, copy->count, copy->args);
}

wf_id wf_retyped(const wf_retyping *r, wf_id id) {
    return id < r->bound && r->made[id] ? r->made[id] : id;
}

bool wf_is_retyped(const wf_retyping *r, wf_id type) {
    return wf_retyped(r, type) != type;
}

static void retype_operands(const wf_retyping *r, wf_inst *inst) {
    for (uint32_t n = 0; n < inst->count; n++) {
        inst->args[n] = wf_arg_is_id(inst, n) ? wf_retyped(r, inst->args[n]) : inst->args[n];
    }
}

wf_inst *wf_retyped_copy(const wf_retyping *r, const wf_inst *inst) {
    wf_inst *copy = wf_clone(r->ir, inst);
    copy->type = wf_retyped(r, inst->type);
    copy->flags &= ~(uint32_t)WF_RELAXED;
    retype_operands(r, copy);
    return copy;
}

wf_id wf_retyped_component(const wf_retyping *r, wf_id value, uint32_t n) {
    bool vector = wf_type_of(r->ir, value)->op == SpvOpTypeVector;
    return vector ? wf_extract(r->ir, wf_retyped(r, value), n) : wf_retyped(r, value);
}

wf_id wf_retyped_vector(const wf_retyping *r, wf_id type, const wf_id *components) {
    wf_ir *ir = r->ir;
    uint32_t count = wf_part_count(ir, type);
    return count ? wf_insert(ir, wf_create(ir, SpvOpCompositeConstruct, wf_retyped(r, type), count,
                                           components))
                 : components[0];
}

/* ---- Bit casts ---- */

static void split_into_words(const wf_retyping *r, wf_id value, wf_id *words) {
    wf_ir *ir = r->ir;
    wf_id type = wf_def(ir, value)->type;
    uint32_t width = wf_scalar_width(ir, type);
    for (uint32_t n = 0; n < wf_component_count(ir, type); n++) {
        wf_id part = wf_retyped_component(r, value, n), *word = &words[n * width / 32];
        if (width == 64) {
            part = wf_build(ir, SpvOpBitcast, wf_vector_type(ir, wf_int_type(ir, 32), 2), part);
            word[0] = wf_extract(ir, part, 0);
            word[1] = wf_extract(ir, part, 1);
        } else {
            part = wf_binary_by(ir, SpvOpShiftLeftLogical, wf_to_word(ir, part), n * width % 32);
            *word = *word ? wf_binary(ir, SpvOpBitwiseOr, *word, part) : part;
        }
    }
}

static wf_id cast_bits(const wf_retyping *r, const wf_inst *inst) {
    wf_ir *ir = r->ir;
    wf_id words[8] = {0}, parts[4] = {0};
    split_into_words(r, inst->args[0], words);
    wf_id holder = wf_retyped(r, wf_scalar_type(ir, inst->type));
    uint32_t width = wf_scalar_width(ir, inst->type);
    for (uint32_t n = 0; n < wf_component_count(ir, inst->type); n++) {
        const wf_id *word = &words[n * width / 32];
        if (width == 64) {
            parts[n] = wf_build(ir, SpvOpBitcast, holder, wf_construct(ir, 2, word));
            continue;
        }
        wf_id bits = wf_binary_by(ir, SpvOpShiftRightLogical, *word, n * width % 32);
        if (width < 32) {
            bits = wf_binary_by(ir, SpvOpBitwiseAnd, bits, wf_width_mask(width));
        }
        parts[n] = wf_from_word(ir, holder, bits);
    }
    return wf_retyped_vector(r, inst->type, parts);
}

/* ---- The walk ---- */

static bool is_affected(const wf_retyping *r, const wf_inst *inst) {
    bool affected = wf_is_retyped(r, inst->type);
    for (uint32_t n = 0; !affected && n < inst->count; n++) {
        wf_id operand = wf_arg_is_id(inst, n) ? inst->args[n] : 0;
        affected = operand && wf_is_retyped(r, wf_def(r->ir, operand)->type);
    }
    return affected;
}

static wf_id rewrite(void *context, wf_inst *inst, wf_id label) {
    wf_retyping *r = context;
    wf_ir *ir = r->ir;
    if (inst->op == SpvOpPhi) {
        return label;
    }
    if (!is_affected(r, inst)) {
        retype_operands(r, inst);
        return label;
    }
    r->label = label;
    wf_set_cursor(ir, inst);
    r->made[inst->id] = inst->op == SpvOpBitcast ? cast_bits(r, inst) : r->rebuild(r, inst);
    wf_unlink(&ir->body, inst);
    return r->label;
}

static void replace_in(wf_retyping *r, wf_list *list, wf_inst *old, wf_inst *before) {
    wf_inst *copy = wf_retyped_copy(r, old);
    r->made[old->id] = copy->id;
    wf_link(list, before, copy);
    wf_unlink(list, old);
}

/* Returns whether any type changes. */
static bool retype_globals(wf_retyping *r) {
    wf_ir *ir = r->ir;
    bool any = false;
    WF_EACH(inst, ir->globals) {
        if (inst->id >= r->bound) {
            break;
        }
        if (wf_is_type(inst->op)) {
            r->made[inst->id] = retype_type(r, inst);
            any |= wf_is_retyped(r, inst->id);
        } else if (wf_is_retyped(r, inst->type) && inst->op == SpvOpVariable) {
            replace_in(r, &ir->globals, inst, NULL);
        } else if (wf_is_retyped(r, inst->type)) {
            r->made[inst->id] = retype_constant(r, inst);
        }
    }
    return any;
}

bool wf_retype(wf_retyping *r) {
    wf_ir *ir = r->ir;
    r->bound = ir->bound;
    r->made = wf_ir_alloc(ir, r->bound, sizeof *r->made);
    if (!retype_globals(r)) {
        return false;
    }
    WF_EACH(inst, ir->locals) {
        if (wf_is_retyped(r, inst->type)) {
            replace_in(r, &ir->locals, inst, inst);
        }
    }
    /* A phi's inputs may come later, so they are mapped last. */
    WF_EACH(inst, ir->body) {
        if (inst->op == SpvOpPhi && wf_is_retyped(r, inst->type)) {
            replace_in(r, &ir->body, inst, inst);
        }
    }
    wf_rewrite_blocks(ir, rewrite, r);
    WF_EACH(inst, ir->body) {
        if (inst->op == SpvOpPhi) {
            retype_operands(r, inst);
        }
    }
    return true;
}
