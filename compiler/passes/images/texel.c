#include "base/format.h"
#include "compiler/passes/images/image.h"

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

/* ---- Channels ---- */

#define HALF_BITS 15 /* without the sign. The floats of RG11B10F are halves with fewer of them. */

static bool is_signed(wf_encoding encoding) {
    return encoding == WF_ENCODING_SNORM || encoding == WF_ENCODING_SINT;
}

static uint32_t largest_value(wf_encoding encoding, uint32_t width) {
    return (uint32_t)wf_width_mask(width - is_signed(encoding));
}

static wf_id affine(wf_ir *ir, wf_id value, double factor, double term) {
    value = wf_binary(ir, SpvOpFMul, value, wf_image_real(ir, factor));
    return term == 0 ? value : wf_binary(ir, SpvOpFAdd, value, wf_image_real(ir, term));
}

static wf_id at_most(wf_ir *ir, wf_id value, double limit) {
    return wf_compare(ir, SpvOpFOrdLessThanEqual, value, wf_image_real(ir, limit));
}

static wf_id srgb_to_linear(wf_ir *ir, wf_id value) {
    wf_id base = affine(ir, value, 1 / 1.055, 0.055 / 1.055);
    wf_id curve = wf_image_math(ir, GLSLstd450Pow, base, wf_image_real(ir, 2.4));
    curve = wf_select(ir, at_most(ir, value, 0.999), curve, value); /* so that white is exact */
    return wf_select(ir, at_most(ir, value, 0.04045), affine(ir, value, 1 / 12.92, 0), curve);
}

static wf_id linear_to_srgb(wf_ir *ir, wf_id value) {
    wf_id power = wf_image_math(ir, GLSLstd450Pow, value, wf_image_real(ir, 1 / 2.4));
    return wf_select(ir, at_most(ir, value, 0.0031308), affine(ir, value, 12.92, 0),
                     affine(ir, power, 1.055, -0.055));
}

static wf_id unpack_half(wf_ir *ir, wf_id word, uint32_t n) {
    wf_id type = wf_vector_type(ir, wf_float_type(ir, 32), 2);
    return wf_extract(ir, wf_build(ir, WF_OP_GLSL, type, GLSLstd450UnpackHalf2x16, word), n);
}

static wf_id pack_halves(wf_ir *ir, wf_id low, wf_id high) {
    wf_id pair = wf_construct(ir, 2, (wf_id[]){low, high});
    return wf_build(ir, WF_OP_GLSL, wf_int_type(ir, 32), GLSLstd450PackHalf2x16, pair);
}

/* The channel of fewer than 32 bits that starts at bit `first` of a word. */
static wf_id decode(wf_ir *ir, wf_encoding encoding, wf_id word, uint32_t first, uint32_t width) {
    if (encoding == WF_ENCODING_FLOAT && width == 16) {
        return unpack_half(ir, word, first / 16);
    }
    wf_id bits;
    if (is_signed(encoding)) {
        bits = wf_binary_by(ir, SpvOpShiftLeftLogical, word, 32 - first - width);
        bits = wf_binary_by(ir, SpvOpShiftRightArithmetic, bits, 32 - width);
    } else {
        bits = wf_binary_by(ir, SpvOpShiftRightLogical, word, first);
        bits = wf_binary_by(ir, SpvOpBitwiseAnd, bits, wf_width_mask(width));
    }
    if (encoding == WF_ENCODING_UINT || encoding == WF_ENCODING_SINT) {
        return bits;
    }
    if (encoding == WF_ENCODING_FLOAT) {
        return unpack_half(ir, wf_binary_by(ir, SpvOpShiftLeftLogical, bits, HALF_BITS - width), 0);
    }
    /* Within an ulp of the quotient, and exact at 1 unless it is fused with what follows. */
    wf_id value = wf_build(ir, is_signed(encoding) ? SpvOpConvertSToF : SpvOpConvertUToF,
                           wf_float_type(ir, 32), bits);
    wf_inst *product =
        wf_create(ir, SpvOpFMul, wf_float_type(ir, 32),
                  WF_WORDS(value, wf_image_real(ir, 1.0 / largest_value(encoding, width))));
    product->flags = WF_PRECISE;
    value = wf_insert(ir, product);
    if (encoding == WF_ENCODING_SNORM) {
        return wf_image_math(ir, GLSLstd450FMax, value, wf_image_real(ir, -1));
    }
    return encoding == WF_ENCODING_SRGB ? srgb_to_linear(ir, value) : value;
}

/* Gives the nearest value that `width` bits hold. Bits above those may be set if it is signed. */
static wf_id encode(wf_ir *ir, wf_encoding encoding, wf_id value, uint32_t width) {
    uint32_t most = largest_value(encoding, width);
    if (encoding == WF_ENCODING_UINT) {
        return wf_unsigned_min(ir, value, wf_uint(ir, most));
    }
    if (encoding == WF_ENCODING_SINT) {
        value = wf_image_math(ir, GLSLstd450SMax, value, wf_uint(ir, ~most));
        return wf_image_math(ir, GLSLstd450SMin, value, wf_uint(ir, most));
    }
    if (encoding == WF_ENCODING_FLOAT) {
        uint32_t dropped = HALF_BITS - width;
        value = wf_image_clamp(ir, value, 0, 65536 - (32 << dropped));
        wf_id bits = wf_binary_by(ir, SpvOpBitwiseAnd, pack_halves(ir, value, value),
                                  wf_width_mask(HALF_BITS));
        bits = wf_binary_by(ir, SpvOpIAdd, bits, 1U << (dropped - 1));
        return wf_binary_by(ir, SpvOpShiftRightLogical, bits, dropped);
    }
    value = wf_image_clamp(ir, value, is_signed(encoding) ? -1 : 0, 1);
    value = encoding == WF_ENCODING_SRGB ? linear_to_srgb(ir, value) : value;
    value = wf_image_math(ir, GLSLstd450RoundEven, affine(ir, value, most, 0), 0);
    return wf_build(ir, SpvOpConvertFToS, wf_int_type(ir, 32), value);
}

static wf_encoding encoding_of(const wf_format *format, uint32_t channel) {
    return format->encoding == WF_ENCODING_SRGB && channel == 3 ? WF_ENCODING_UNORM
                                                                : format->encoding;
}

/* ---- Texels ---- */

wf_id wf_load_texel(const wf_texel *texel) {
    wf_ir *ir = texel->ir;
    const wf_format *format = wf_format_of(texel->format);
    wf_id words =
        with_flags(texel, wf_load(ir, place_of(texel, words_type(texel), word_index(texel))));
    if (size_of(texel) < 4) {
        words = wf_binary(ir, SpvOpShiftRightLogical, words, first_bit(texel));
    }
    wf_id zero = wf_zero(ir, texel->scalar);
    wf_id channels[] = {zero, zero, zero,
                        wf_is_integer_format(texel->format) ? wf_uint(ir, 1)
                                                            : wf_image_real(ir, 1)};
    for (uint32_t n = 0, at = 0; n < 4 && format->bits[n]; at += format->bits[n++]) {
        wf_id word = wf_component(ir, words, at / 32);
        channels[n] = format->bits[n] == 32
                          ? wf_build(ir, SpvOpBitcast, texel->scalar, word)
                          : decode(ir, encoding_of(format, n), word, at % 32, format->bits[n]);
    }
    return wf_construct(ir, 4, channels);
}

/* A texel that is smaller than a word may leave other bits set. */
static wf_id pack(const wf_texel *texel, wf_id value) {
    wf_ir *ir = texel->ir;
    const wf_format *format = wf_format_of(texel->format);
    wf_id type = wf_int_type(ir, 32), zero = wf_uint(ir, 0);
    if (format->encoding == WF_ENCODING_UNORM && format->type == WEFT_TYPE_U8) {
        return wf_build(ir, WF_OP_GLSL, type, GLSLstd450PackUnorm4x8, value);
    }
    wf_id words[] = {zero, zero, zero, zero};
    for (uint32_t n = 0, at = 0; n < 4 && format->bits[n]; at += format->bits[n++]) {
        wf_id channel = wf_extract(ir, value, n), *word = &words[at / 32];
        if (format->bits[n] == 32) {
            *word = wf_build(ir, SpvOpBitcast, type, channel);
        } else if (format->type == WEFT_TYPE_F16) {
            *word = n % 2 ? *word : pack_halves(ir, channel, wf_extract(ir, value, n + 1));
        } else {
            wf_id bits = encode(ir, encoding_of(format, n), channel, format->bits[n]);
            bits = wf_binary_by(ir, SpvOpBitwiseAnd, bits, wf_width_mask(format->bits[n]));
            *word = wf_binary(ir, SpvOpBitwiseOr, *word,
                              wf_binary_by(ir, SpvOpShiftLeftLogical, bits, at % 32));
        }
    }
    return wf_construct(ir, (uint32_t)wf_divide_up(size_of(texel), 4), words);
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
    wf_id type = words_type(texel), bits = pack(texel, value);
    if (size_of(texel) < 4) {
        store_narrow(texel, bits);
    } else {
        with_flags(texel, wf_build(ir, SpvOpStore, 0, place_of(texel, type, texel->index), bits));
    }
}
