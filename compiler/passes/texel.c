#include "compiler/passes/texel.h"

#include "base/format.h"

static wf_id place_of(const wf_texel *texel, wf_id type, wf_id index) {
    wf_ir *ir = texel->ir;
    wf_place place = {
        SpvStorageClassStorageBuffer, type, texel->slot, 0, texel->base, texel->guard, 1};
    wf_inst *inst =
        wf_create_place(ir, &place, &(wf_term){index, (uint32_t)wf_type_size(ir, type), 0});
    inst->flags = WF_IN_RANGE | (texel->flags & WF_NON_UNIFORM);
    return wf_insert(ir, inst);
}

static wf_id with_flags(const wf_texel *texel, wf_id access) {
    wf_def(texel->ir, access)->flags = texel->flags & ~WF_NON_UNIFORM;
    return access;
}

static uint32_t size_of(const wf_texel *texel) {
    return (uint32_t)weft_format_size(texel->format);
}

static wf_id words_type(const wf_texel *texel) {
    wf_ir *ir = texel->ir;
    return wf_vector_type(ir, wf_int_type(ir, 32), (uint32_t)wf_divide_up(size_of(texel), 4));
}

/* For a texel smaller than a word: which word holds it, and from which bit. */
static wf_id word_index(const wf_texel *texel) {
    uint32_t per_word = (uint32_t)wf_divide_up(4, size_of(texel));
    return wf_binary_by(texel->ir, SpvOpUDiv, texel->index, per_word);
}

static wf_id first_bit(const wf_texel *texel) {
    wf_ir *ir = texel->ir;
    wf_id position = wf_binary_by(ir, SpvOpBitwiseAnd, texel->index, 4 / size_of(texel) - 1);
    return wf_binary_by(ir, SpvOpIMul, position, 8ULL * size_of(texel));
}

static wf_id unpack_halves(wf_ir *ir, wf_id word) {
    return wf_build(ir, WF_OP_GLSL, wf_vector_type(ir, wf_float_type(ir, 32), 2),
                    GLSLstd450UnpackHalf2x16, word);
}

/* Within an ulp of UnpackUnorm4x8, which divides, and exact at 0 and 1. */
static wf_id unpack_bytes(wf_ir *ir, wf_id word) {
    wf_id real = wf_float_type(ir, 32);
    wf_inst *all = wf_create(ir, SpvOpCompositeConstruct, wf_vector_type(ir, real, 4), 4, NULL);
    for (uint32_t n = 0; n < 4; n++) {
        wf_id byte = wf_binary_by(ir, SpvOpShiftRightLogical, word, 8ULL * n);
        byte = wf_build(ir, SpvOpConvertUToF, real, wf_binary_by(ir, SpvOpBitwiseAnd, byte, 255));
        wf_inst *product =
            wf_create(ir, SpvOpFMul, real,
                      WF_WORDS(byte, wf_constant(ir, real, wf_float_bits(1.0 / 255, 32))));
        product->flags = WF_PRECISE; /* fused with what follows, 255 would be a little over 1 */
        all->args[n] = wf_insert(ir, product);
    }
    return wf_insert(ir, all);
}

wf_id wf_load_texel(const wf_texel *texel) {
    wf_ir *ir = texel->ir;
    const wf_format *format = wf_format_of(texel->format);
    wf_id type = wf_vector_type(ir, texel->scalar, 4);
    wf_id bits =
        with_flags(texel, wf_load(ir, place_of(texel, words_type(texel), word_index(texel))));
    if (size_of(texel) < 4) {
        bits = wf_binary(ir, SpvOpShiftRightLogical, bits, first_bit(texel));
    }
    wf_id value;
    if (format->type == WEFT_TYPE_U8) {
        value = unpack_bytes(ir, bits);
    } else if (format->type == WEFT_TYPE_F16 && format->channels == 4) {
        wf_id low = unpack_halves(ir, wf_extract(ir, bits, 0));
        wf_id high = unpack_halves(ir, wf_extract(ir, bits, 1));
        value = wf_build(ir, SpvOpCompositeConstruct, type, low, high);
    } else if (format->type == WEFT_TYPE_F16) {
        value = unpack_halves(ir, bits);
    } else {
        value =
            wf_build(ir, SpvOpBitcast, wf_vector_type(ir, texel->scalar, format->channels), bits);
    }
    if (format->channels == 4) {
        return value;
    }
    bool real = wf_def(ir, texel->scalar)->op == SpvOpTypeFloat;
    wf_id red = size_of(texel) < 4 ? wf_extract(ir, value, 0) : value;
    wf_id zero = wf_zero(ir, texel->scalar);
    wf_id one = wf_constant(ir, texel->scalar, real ? wf_float_bits(1, 32) : 1);
    return wf_build(ir, SpvOpCompositeConstruct, type, red, zero, zero, one);
}

static wf_id pack_halves(wf_ir *ir, wf_id value, uint32_t first) {
    wf_id type = wf_vector_type(ir, wf_float_type(ir, 32), 2);
    wf_id pair = wf_build(ir, SpvOpVectorShuffle, type, value, value, first, first + 1);
    return wf_build(ir, WF_OP_GLSL, wf_int_type(ir, 32), GLSLstd450PackHalf2x16, pair);
}

static void change_word(const wf_texel *texel, uint32_t op, wf_id index, wf_id operand) {
    wf_ir *ir = texel->ir;
    wf_id type = wf_int_type(ir, 32);
    wf_id scope = wf_uint(ir, ir->vulkan_memory_model ? SpvScopeQueueFamily : SpvScopeDevice);
    wf_id word = place_of(texel, type, index);
    wf_build(ir, op, type, word, scope, wf_uint(ir, 0), operand);
}

/* A device with no narrow stores changes the word in place, leaving the other texels in it. */
static void store_narrow(const wf_texel *texel, wf_id bits) {
    wf_ir *ir = texel->ir;
    uint32_t width = 8 * size_of(texel);
    const wf_target *target = ir->target;
    if (target &&
        target->features & (width == 8 ? WEFT_FEATURE_STORAGE8 : WEFT_FEATURE_STORAGE16)) {
        bits = wf_resize(ir, bits, width);
        wf_id place = place_of(texel, wf_int_type(ir, width), texel->index);
        with_flags(texel, wf_build(ir, SpvOpStore, 0, place, bits));
        return;
    }
    wf_id index = word_index(texel);
    wf_id shift = first_bit(texel);
    wf_id mask = wf_binary(ir, SpvOpShiftLeftLogical, wf_uint(ir, (1U << width) - 1), shift);
    bits = wf_binary(ir, SpvOpBitwiseAnd, wf_binary(ir, SpvOpShiftLeftLogical, bits, shift), mask);
    change_word(texel, SpvOpAtomicAnd, index, wf_build(ir, SpvOpNot, wf_int_type(ir, 32), mask));
    change_word(texel, SpvOpAtomicOr, index, bits);
}

void wf_store_texel(const wf_texel *texel, wf_id value) {
    wf_ir *ir = texel->ir;
    const wf_format *format = wf_format_of(texel->format);
    wf_id type = words_type(texel);
    wf_id bits;
    if (format->type == WEFT_TYPE_U8) {
        bits = wf_build(ir, WF_OP_GLSL, type, GLSLstd450PackUnorm4x8, value);
    } else if (format->type == WEFT_TYPE_F16) {
        bits = pack_halves(ir, value, 0);
        if (format->channels == 4) {
            bits = wf_build(ir, SpvOpCompositeConstruct, type, bits, pack_halves(ir, value, 2));
        }
    } else {
        bits = wf_build(ir, SpvOpBitcast, type,
                        format->channels == 4 ? value : wf_extract(ir, value, 0));
    }
    if (size_of(texel) < 4) {
        store_narrow(texel, bits);
    } else {
        with_flags(texel, wf_build(ir, SpvOpStore, 0, place_of(texel, type, texel->index), bits));
    }
}
