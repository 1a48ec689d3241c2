/* Steps that build code never share one expression, since C leaves their order open. */
#include "compiler/passes/emulation/pairs.h"

#define OP(name, a, b) wf_binary(ir, SpvOp##name, a, b)
#define BY(name, a, constant) wf_binary_by(ir, SpvOp##name, a, constant)
#define IS(name, a, b) wf_compare(ir, SpvOp##name, a, b)
#define PAIRS(name, a, b) wf_combine_pairs(ir, SpvOp##name, a, b)

wf_word_pair wf_open_pair(wf_ir *ir, wf_id vector) {
    wf_id low = wf_extract(ir, vector, 0);
    return (wf_word_pair){low, wf_extract(ir, vector, 1)};
}

wf_id wf_close_pair(wf_ir *ir, wf_word_pair a) {
    return wf_construct(ir, WF_WORDS(a.low, a.high));
}

wf_word_pair wf_constant_pair(wf_ir *ir, uint64_t bits) {
    return (wf_word_pair){wf_uint(ir, (uint32_t)bits), wf_uint(ir, (uint32_t)(bits >> 32))};
}

wf_word_pair wf_extend_to_pair(wf_ir *ir, wf_id word, bool is_signed) {
    return (wf_word_pair){word, is_signed ? BY(ShiftRightArithmetic, word, 31) : wf_uint(ir, 0)};
}

wf_word_pair wf_select_pair(wf_ir *ir, wf_id condition, wf_word_pair a, wf_word_pair b) {
    wf_id low = wf_select(ir, condition, a.low, b.low);
    return (wf_word_pair){low, wf_select(ir, condition, a.high, b.high)};
}

wf_id wf_compare_pairs(wf_ir *ir, uint32_t op, wf_word_pair a, wf_word_pair b) {
    /* Each signed comparison's opcode follows the unsigned one's. */
    bool is_signed = op >= SpvOpUGreaterThan && (op - SpvOpUGreaterThan) % 2;
    wf_id lows = wf_compare(ir, op - is_signed, a.low, b.low);
    wf_id highs = wf_compare(ir, op, a.high, b.high);
    if (op == SpvOpIEqual || op == SpvOpINotEqual) {
        return wf_binary(ir, op == SpvOpIEqual ? SpvOpLogicalAnd : SpvOpLogicalOr, lows, highs);
    }
    return wf_select(ir, IS(IEqual, a.high, b.high), lows, highs);
}

/* ---- Sums, products and shifts ---- */

static wf_word_pair multiply_words(wf_ir *ir, wf_id a, wf_id b) {
    wf_id word = wf_int_type(ir, 32), low = OP(IMul, a, b);
    wf_id both = wf_intern(ir, SpvOpTypeStruct, 0, WF_WORDS(word, word));
    return (wf_word_pair){low, wf_extract(ir, wf_build(ir, SpvOpUMulExtended, both, a, b), 1)};
}

/* No word is shifted by 32 or more, which would be undefined. */
static wf_word_pair shift(wf_ir *ir, uint32_t op, wf_word_pair a, wf_id count) {
    bool left = op == SpvOpShiftLeftLogical;
    uint32_t along = left ? op : SpvOpShiftRightLogical;
    uint32_t against = left ? SpvOpShiftRightLogical : SpvOpShiftLeftLogical;
    wf_id giver = left ? a.low : a.high, taker = left ? a.high : a.low;
    wf_id within = BY(BitwiseAnd, count, 31);
    wf_id passed = wf_binary_by(ir, against, giver, 1);
    passed = wf_binary(ir, against, passed, BY(BitwiseXor, within, 31));
    taker = OP(BitwiseOr, wf_binary(ir, along, taker, within), passed);
    wf_id fill = wf_extend_to_pair(ir, giver, op == SpvOpShiftRightArithmetic).high;
    giver = wf_binary(ir, op, giver, within);
    wf_id far = IS(INotEqual, BY(BitwiseAnd, count, 32), wf_uint(ir, 0));
    return left
               ? wf_select_pair(ir, far, (wf_word_pair){fill, giver}, (wf_word_pair){giver, taker})
               : wf_select_pair(ir, far, (wf_word_pair){giver, fill}, (wf_word_pair){taker, giver});
}

wf_word_pair wf_combine_pairs(wf_ir *ir, uint32_t op, wf_word_pair a, wf_word_pair b) {
    if (op >= SpvOpShiftRightLogical && op <= SpvOpShiftLeftLogical) {
        return shift(ir, op, a, b.low);
    }
    if (op == SpvOpIMul) {
        wf_word_pair product = multiply_words(ir, a.low, b.low);
        product.high = OP(IAdd, product.high, OP(IMul, a.low, b.high));
        product.high = OP(IAdd, product.high, OP(IMul, a.high, b.low));
        return product;
    }
    wf_id low = wf_binary(ir, op, a.low, b.low), high = wf_binary(ir, op, a.high, b.high);
    if (op == SpvOpIAdd || op == SpvOpISub) {
        high = wf_binary(ir, op, high, wf_one_if_less(ir, op == SpvOpIAdd ? low : a.low, b.low));
    }
    return (wf_word_pair){low, high};
}

static wf_id is_negative(wf_ir *ir, wf_word_pair a) {
    return IS(UGreaterThan, a.high, wf_uint(ir, INT32_MAX));
}

static wf_word_pair negate_if(wf_ir *ir, wf_id condition, wf_word_pair a) {
    return wf_select_pair(ir, condition, PAIRS(ISub, wf_constant_pair(ir, 0), a), a);
}

wf_word_pair wf_pair_magnitude(wf_ir *ir, wf_word_pair a) {
    return negate_if(ir, is_negative(ir, a), a);
}

static wf_word_pair plus_word(wf_ir *ir, wf_word_pair a, wf_id word) {
    return PAIRS(IAdd, a, wf_extend_to_pair(ir, word, false));
}

wf_word_pair wf_carry_of_pairs(wf_ir *ir, uint32_t op, wf_word_pair a, wf_word_pair b) {
    wf_word_pair zero = wf_constant_pair(ir, 0);
    if (op == SpvOpIAddCarry || op == SpvOpISubBorrow) {
        wf_id carries =
            wf_compare_pairs(ir, SpvOpULessThan, op == SpvOpIAddCarry ? PAIRS(IAdd, a, b) : a, b);
        return wf_select_pair(ir, carries, wf_constant_pair(ir, 1), zero);
    }
    wf_id carried = multiply_words(ir, a.low, b.low).high;
    wf_word_pair first = plus_word(ir, multiply_words(ir, a.high, b.low), carried);
    wf_word_pair second = plus_word(ir, multiply_words(ir, a.low, b.high), first.low);
    wf_word_pair high = plus_word(ir, multiply_words(ir, a.high, b.high), first.high);
    high = plus_word(ir, high, second.high);
    if (op == SpvOpSMulExtended) {
        high = PAIRS(ISub, high, wf_select_pair(ir, is_negative(ir, a), b, zero));
        high = PAIRS(ISub, high, wf_select_pair(ir, is_negative(ir, b), a, zero));
    }
    return high;
}

/* ---- Division ---- */

static wf_id highest_bit(wf_ir *ir, wf_id word) {
    return wf_build(ir, WF_OP_GLSL, wf_int_type(ir, 32), GLSLstd450FindUMsb, word);
}

/* One step of long division in digits of 16 bits. The divisor has its top bit set and is above
 * `*rest`, so the estimate from its first digit is at most 2 too large. */
static wf_id next_digit(wf_ir *ir, wf_id *rest, wf_id digit, wf_id divisor) {
    wf_id first = BY(ShiftRightLogical, divisor, 16), estimate = OP(UDiv, *rest, first);
    wf_id left = OP(ISub, *rest, OP(IMul, estimate, first));
    left = OP(BitwiseOr, BY(ShiftLeftLogical, left, 16), digit);
    wf_id taken = OP(IMul, estimate, BY(BitwiseAnd, divisor, UINT16_MAX));
    wf_id excess = BY(IAdd, wf_one_if_less(ir, divisor, OP(ISub, taken, left)), 1);
    excess = wf_select(ir, IS(UGreaterThan, taken, left), excess, wf_uint(ir, 0));
    *rest = OP(ISub, left, taken);
    *rest = OP(IAdd, *rest, OP(IMul, excess, divisor));
    return OP(ISub, estimate, excess);
}

/* A divisor of one word divides the high word, and then what that leaves. With one of two words,
 * half the dividend is divided by its first 32 bits, which gives a quotient at most 1 too large. */
static wf_word_pair divide_long(wf_ir *ir, wf_word_pair a, wf_word_pair b, bool remainder) {
    wf_id zero = wf_uint(ir, 0), one_word = IS(IEqual, b.high, zero);
    wf_word_pair leading = wf_select_pair(ir, one_word, (wf_word_pair){zero, b.low}, b);
    wf_id top = highest_bit(ir, leading.high), gap = BY(BitwiseXor, BY(BitwiseAnd, top, 31), 31);
    wf_id divisor = shift(ir, SpvOpShiftLeftLogical, leading, gap).high;

    wf_id high = wf_select(ir, one_word, OP(UDiv, a.high, leading.high), zero);
    wf_word_pair left = {a.low, OP(ISub, a.high, OP(IMul, high, b.low))};
    left = shift(ir, SpvOpShiftLeftLogical, left, gap);
    left = wf_select_pair(ir, one_word, left, shift(ir, SpvOpShiftRightLogical, a, wf_uint(ir, 1)));
    wf_id low = next_digit(ir, &left.high, BY(ShiftRightLogical, left.low, 16), divisor);
    low = BY(ShiftLeftLogical, low, 16);
    low = OP(BitwiseOr, low, next_digit(ir, &left.high, BY(BitwiseAnd, left.low, 0xFFFF), divisor));

    wf_id lesser = OP(ShiftRightLogical, low, BY(BitwiseXor, gap, 31));
    lesser = OP(ISub, lesser, wf_one_if_less(ir, zero, lesser));
    wf_word_pair quotient = {wf_select(ir, one_word, low, lesser), high};
    wf_word_pair rest = PAIRS(ISub, a, PAIRS(IMul, quotient, b));
    wf_id short_by_one = wf_compare_pairs(ir, SpvOpUGreaterThanEqual, rest, b);
    if (remainder) {
        return wf_select_pair(ir, short_by_one, PAIRS(ISub, rest, b), rest);
    }
    quotient.low = OP(IAdd, quotient.low, wf_select(ir, short_by_one, wf_uint(ir, 1), zero));
    return quotient;
}

/* Sizes and indices seldom need their high words, and then one division of words serves. */
static wf_word_pair divide(wf_ir *ir, wf_word_pair a, wf_word_pair b, bool remainder,
                           wf_id *label) {
    wf_id zero = wf_uint(ir, 0), word = wf_int_type(ir, 32);
    wf_id low = wf_binary(ir, remainder ? SpvOpUMod : SpvOpUDiv, a.low, b.low);
    wf_id large = IS(INotEqual, OP(BitwiseOr, a.high, b.high), zero);
    if (wf_is_constant(ir, large)) {
        return wf_constant_bits(ir, large) ? divide_long(ir, a, b, remainder)
                                           : (wf_word_pair){low, zero};
    }
    wf_id before = *label, taken = wf_label(ir);
    *label = wf_label(ir);
    wf_build(ir, SpvOpSelectionMerge, 0, *label, SpvSelectionControlMaskNone);
    wf_build(ir, SpvOpBranchConditional, 0, large, taken, *label);
    wf_start_block(ir, taken);
    wf_word_pair result = divide_long(ir, a, b, remainder);
    wf_branch_into(ir, *label);
    low = wf_build(ir, SpvOpPhi, word, result.low, taken, low, before);
    return (wf_word_pair){low, wf_build(ir, SpvOpPhi, word, result.high, taken, zero, before)};
}

wf_word_pair wf_divide_pairs(wf_ir *ir, uint32_t op, wf_word_pair a, wf_word_pair b, wf_id *label) {
    if (op == SpvOpUDiv || op == SpvOpUMod) {
        return divide(ir, a, b, op == SpvOpUMod, label);
    }
    wf_id negative = is_negative(ir, a);
    wf_id signs_differ = OP(LogicalNotEqual, negative, is_negative(ir, b));
    a = negate_if(ir, negative, a);
    wf_word_pair result = divide(ir, a, wf_pair_magnitude(ir, b), op != SpvOpSDiv, label);
    result = negate_if(ir, op == SpvOpSDiv ? signs_differ : negative, result);
    if (op != SpvOpSMod) {
        return result;
    }
    wf_id inexact = wf_compare_pairs(ir, SpvOpINotEqual, result, wf_constant_pair(ir, 0));
    wf_id moves = wf_both(ir, signs_differ, inexact);
    return wf_select_pair(ir, moves, PAIRS(IAdd, result, b), result);
}

/* ---- Floats ---- */

static wf_id scale(wf_ir *ir, wf_id value, double factor) {
    return BY(FMul, value, wf_float_bits(factor, wf_width_of(ir, value)));
}

/* Converts the first 32 bits, with the last of them set if any later one is. */
static wf_id round_to_single(wf_ir *ir, wf_word_pair a) {
    wf_id type = wf_float_type(ir, 32), dropped = BY(IAdd, highest_bit(ir, a.high), 1);
    wf_word_pair kept = shift(ir, SpvOpShiftRightLogical, a, dropped);
    wf_id inexact = wf_one_if_less(ir, shift(ir, SpvOpShiftLeftLogical, kept, dropped).low, a.low);
    wf_id value = wf_build(ir, SpvOpConvertUToF, type, OP(BitwiseOr, kept.low, inexact));
    wf_id power = BY(ShiftLeftLogical, BY(IAdd, dropped, 127), 23);
    return OP(FMul, value, wf_build(ir, SpvOpBitcast, type, power));
}

wf_id wf_pair_to_float(wf_ir *ir, wf_id type, wf_word_pair a, bool is_signed) {
    if (is_signed) {
        wf_id negative = is_negative(ir, a);
        wf_id size = wf_pair_to_float(ir, type, negate_if(ir, negative, a), false);
        return wf_select(ir, negative, wf_build(ir, SpvOpFNegate, type, size), size);
    }
    if (wf_scalar_width(ir, type) == 64) {
        wf_id high = scale(ir, wf_build(ir, SpvOpConvertUToF, type, a.high), 0x1p32);
        return OP(FAdd, high, wf_build(ir, SpvOpConvertUToF, type, a.low));
    }
    wf_id value = round_to_single(ir, a);
    return wf_scalar_width(ir, type) == 32 ? value : wf_build(ir, SpvOpFConvert, type, value);
}

wf_word_pair wf_float_to_pair(wf_ir *ir, wf_id value, bool is_signed) {
    if (wf_width_of(ir, value) < 32) {
        value = wf_build(ir, SpvOpFConvert, wf_float_type(ir, 32), value);
    }
    wf_id type = wf_def(ir, value)->type, word = wf_int_type(ir, 32);
    if (is_signed) {
        wf_id size = wf_build(ir, WF_OP_GLSL, type, GLSLstd450FAbs, value);
        wf_id negative = IS(FOrdLessThan, value, wf_zero(ir, type));
        return negate_if(ir, negative, wf_float_to_pair(ir, size, false));
    }
    wf_id high = wf_build(ir, WF_OP_GLSL, type, GLSLstd450Trunc, scale(ir, value, 0x1p-32));
    wf_id low = wf_build(ir, SpvOpConvertFToU, word, OP(FSub, value, scale(ir, high, 0x1p32)));
    return (wf_word_pair){low, wf_build(ir, SpvOpConvertFToU, word, high)};
}
