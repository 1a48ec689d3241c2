#include "compiler/passes/emulation/words.h"

bool wf_lacks_type(const wf_ir *ir, wf_id type) {
    const wf_inst *scalar = wf_def(ir, wf_scalar_type(ir, type));
    bool wide = scalar->op == SpvOpTypeInt && scalar->args[0] == 64;
    weft_features needed = wf_is_bfloat(ir, scalar->id) ? WEFT_FEATURE_BFLOAT16
                           : wide                       ? WEFT_FEATURE_INT64
                                                        : wf_small_type_feature(ir, scalar->id);
    return needed & ~ir->target->features;
}

bool wf_shares_words(const wf_ir *ir) {
    return ir->target->cross_compiler || !(ir->target->features & WEFT_FEATURE_SHARED_LAYOUT);
}

bool wf_lacks_atomic(const wf_ir *ir, const wf_inst *inst) {
    if (!wf_is_atomic(inst)) {
        return false;
    }
    const wf_inst *pointer = wf_type_of(ir, inst->args[0]), *type = wf_def(ir, pointer->args[1]);
    if (type->op != SpvOpTypeFloat) {
        return type->args[0] < 32;
    }
    weft_features needed = type->args[0] == 64   ? WEFT_FEATURE_ATOMIC_FLOAT64
                           : type->args[0] == 32 ? WEFT_FEATURE_ATOMIC_FLOAT32
                                                 : WEFT_FEATURE_ATOMIC_FLOAT16;
    needed |= type->args[0] == 16 ? WEFT_FEATURE_FLOAT16 | WEFT_FEATURE_STORAGE16 : 0;
    if (inst->op == SpvOpAtomicFMinEXT || inst->op == SpvOpAtomicFMaxEXT) {
        needed |= WEFT_FEATURE_ATOMIC_FLOAT_MIN_MAX;
    }
    bool in_words = pointer->args[0] == SpvStorageClassWorkgroup &&
                    wf_def(ir, inst->args[0])->op == WF_OP_PLACE && wf_shares_words(ir);
    return needed & ~ir->target->features || in_words;
}

/* ---- Values ---- */

/* Floats and vectors go through the vector that fills a word, which needs no other narrow type. */

wf_id wf_to_word(wf_ir *ir, wf_id value) {
    const wf_inst *type = wf_type_of(ir, value);
    if (type->op == SpvOpTypeInt) {
        return wf_resize(ir, value, 32);
    }
    if (type->size < 4) {
        wf_id whole = wf_vector_type(ir, wf_scalar_type(ir, type->id), 32 / wf_width_of(ir, value));
        value = wf_build(ir, SpvOpCompositeConstruct, whole, value, wf_zero(ir, type->id));
    }
    return wf_build(ir, SpvOpBitcast, wf_int_type(ir, 32), value);
}

wf_id wf_from_word(wf_ir *ir, wf_id type, wf_id word) {
    uint32_t width = wf_scalar_width(ir, type);
    if (wf_def(ir, type)->op == SpvOpTypeInt) {
        return wf_resize(ir, word, width);
    }
    wf_id whole = wf_vector_type(ir, wf_scalar_type(ir, type), 32 / width);
    wf_id value = wf_build(ir, SpvOpBitcast, whole, word);
    return whole == type             ? value
           : wf_part_count(ir, type) ? wf_build(ir, SpvOpVectorShuffle, type, value, value, 0, 1)
                                     : wf_extract(ir, value, 0);
}

/* ---- Fields ---- */

/* Rounds a place down to a multiple of 4 bytes, and returns by how many. Terms whose strides are
 * not whole words become one that counts words. */
static wf_id round_down(wf_ir *ir, const wf_inst *inst, wf_place *place, wf_term *terms) {
    bool addressed = place->space == SpvStorageClassPhysicalStorageBuffer;
    uint32_t width = addressed ? 64 : 32, kept = 0;
    wf_id bytes = wf_constant(ir, wf_int_type(ir, width), place->offset % 4);
    uint64_t last = place->offset % 4; /* the most that `bytes` can be */
    for (uint32_t n = 0; n < place->term_count; n++) {
        wf_term term = wf_place_term(inst, n);
        if (term.stride % 4 == 0) {
            terms[kept++] = term;
            continue;
        }
        wf_id added = wf_binary_by(ir, SpvOpIMul, wf_resize(ir, term.index, width), term.stride);
        bytes = wf_binary(ir, SpvOpIAdd, bytes, added);
        last = wf_min(last + (uint64_t)(term.length - 1) * term.stride, UINT32_MAX);
    }
    if (addressed) {
        bytes = wf_binary(ir, SpvOpIAdd, place->base, bytes);
        place->base = wf_binary_by(ir, SpvOpBitwiseAnd, bytes, ~3ULL);
    } else if (kept < place->term_count) {
        terms[kept++] = (wf_term){wf_binary_by(ir, SpvOpShiftRightLogical, bytes, 2), 4,
                                  last < UINT32_MAX ? (uint32_t)(last / 4 + 1) : 0};
    }
    place->offset -= place->offset % 4;
    place->term_count = kept;
    return wf_binary_by(ir, SpvOpBitwiseAnd, wf_resize(ir, bytes, 32), 3);
}

static bool fills_word(const wf_ir *ir, const wf_field *field) {
    return wf_type_size(ir, field->type) >= 4;
}

wf_field wf_find_field(wf_ir *ir, const wf_inst *place) {
    wf_place at = wf_place_of(ir, place);
    wf_field field = {.type = at.pointee};
    at.pointee = wf_int_type(ir, wf_scalar_width(ir, field.type) == 64 ? 64 : 32);
    wf_inst *word;
    if (fills_word(ir, &field)) {
        word = wf_clone(ir, place);
        word->type = wf_pointer_type(ir, at.space, at.pointee);
    } else {
        wf_term terms[WF_MAX_TERMS];
        field.shift = wf_binary_by(ir, SpvOpIMul, round_down(ir, place, &at, terms), 8);
        word = wf_create_place(ir, &at, terms);
    }
    field.place = word;
    return field;
}

wf_id wf_point_to_word(wf_ir *ir, const wf_field *field) {
    return wf_insert(ir, wf_clone(ir, field->place));
}

wf_id wf_read_field(wf_ir *ir, const wf_field *field, wf_id word) {
    if (fills_word(ir, field)) {
        return wf_build(ir, SpvOpBitcast, field->type, word);
    }
    return wf_from_word(ir, field->type, wf_binary(ir, SpvOpShiftRightLogical, word, field->shift));
}

wf_id wf_write_field(wf_ir *ir, const wf_field *field, wf_id word, wf_id value) {
    wf_id type = wf_def(ir, word)->type;
    if (fills_word(ir, field)) {
        return wf_build(ir, SpvOpBitcast, type, value);
    }
    wf_id mask = wf_constant(ir, type, wf_width_mask(8 * (uint32_t)wf_type_size(ir, field->type)));
    mask = wf_build(ir, SpvOpNot, type, wf_binary(ir, SpvOpShiftLeftLogical, mask, field->shift));
    wf_id rest = wf_binary(ir, SpvOpBitwiseAnd, word, mask);
    wf_id bits = wf_binary(ir, SpvOpShiftLeftLogical, wf_to_word(ir, value), field->shift);
    return wf_binary(ir, SpvOpBitwiseOr, rest, bits);
}
