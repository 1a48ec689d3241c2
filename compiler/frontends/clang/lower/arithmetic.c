/* Instructions that only compute. */
#include "compiler/frontends/clang/lower/lower.h"

#include <string.h>

/* ---- Bits ---- */

wf_id wf_zero_upper(wf_ir *ir, wf_id value, uint32_t bits) {
    return bits == wf_width_of(ir, value)
               ? value
               : wf_binary_by(ir, SpvOpBitwiseAnd, value, wf_width_mask(bits));
}

wf_id wf_sign_upper(wf_ir *ir, wf_id value, uint32_t bits) {
    uint32_t spare = wf_width_of(ir, value) - bits;
    return spare ? wf_binary_by(ir, SpvOpShiftRightArithmetic,
                                wf_binary_by(ir, SpvOpShiftLeftLogical, value, spare), spare)
                 : value;
}

static wf_id half_pair_type(wf_ir *ir) {
    return wf_vector_type(ir, wf_float_type(ir, 16), 2);
}

static wf_id word_from_halves(wf_ir *ir, wf_id low, wf_id high) {
    return wf_build(ir, SpvOpBitcast, wf_int_type(ir, 32),
                    wf_construct(ir, 2, (wf_id[]){low, high}));
}

wf_id wf_to_bits(wf_ir *ir, wf_id value, wf_scalar scalar) {
    if (scalar.bits == 1) {
        return wf_select(ir, value, wf_uint(ir, 1), wf_uint(ir, 0));
    }
    if (scalar.real && scalar.bits == 16) {
        return word_from_halves(ir, value, wf_zero(ir, wf_float_type(ir, 16)));
    }
    return scalar.real ? wf_build(ir, SpvOpBitcast, wf_int_type(ir, scalar.bits), value) : value;
}

wf_id wf_from_bits(wf_ir *ir, wf_id bits, wf_scalar scalar) {
    if (scalar.bits == 1) {
        return wf_compare(ir, SpvOpINotEqual, bits, wf_uint(ir, 0));
    }
    if (scalar.real && scalar.bits == 16) {
        return wf_extract(ir, wf_build(ir, SpvOpBitcast, half_pair_type(ir), bits), 0);
    }
    return wf_build(ir, SpvOpBitcast, wf_holder(ir, scalar), bits);
}

/* The `to` bits from bit `start` on of a row of scalars. */
static wf_id gather_bits(wf_ir *ir, const wf_id *values, wf_scalar from, uint32_t start,
                         uint32_t to) {
    wf_id result = 0;
    for (uint32_t n = start / from.bits; n * from.bits < start + to; n++) {
        uint32_t own = n * from.bits;
        wf_id piece = wf_to_bits(ir, values[n], from);
        piece = wf_binary_by(ir, SpvOpShiftRightLogical, piece, start - wf_min(start, own));
        piece = wf_resize(ir, piece, to > 32 ? 64 : 32);
        piece = wf_binary_by(ir, SpvOpShiftLeftLogical, piece, own - wf_min(start, own));
        result = result ? wf_binary(ir, SpvOpBitwiseOr, result, piece) : piece;
    }
    return (start + to) % from.bits ? wf_zero_upper(ir, result, to) : result;
}

wf_id *wf_recast(wf_ir *ir, const wf_id *values, uint32_t count, wf_scalar from, wf_scalar to) {
    uint32_t length = count * from.bits / to.bits;
    wf_id *result = wf_ir_alloc(ir, length, sizeof *result);
    for (uint32_t n = 0; n < length; n++) {
        if (from.bits == to.bits && from.real == to.real) {
            result[n] = values[n];
        } else if (from.real && from.bits == 16 && to.bits == 32) {
            result[n] =
                wf_from_bits(ir, word_from_halves(ir, values[2 * n], values[2 * n + 1]), to);
        } else if (to.real && to.bits == 16 && from.bits == 32) {
            wf_id word = wf_to_bits(ir, values[n / 2], from);
            result[n] = wf_extract(ir, wf_build(ir, SpvOpBitcast, half_pair_type(ir), word), n % 2);
        } else {
            result[n] = wf_from_bits(ir, gather_bits(ir, values, from, n * to.bits, to.bits), to);
        }
    }
    return result;
}

/* ---- Integers ---- */

/* LLVM leaves a shift by the width or more undefined, but CUDA code relies on its hardware, which
 * shifts every bit out. OpenCL C masks the count itself. */
static wf_id shift(wf_ir *ir, uint32_t op, wf_id value, wf_id count, bool bounded) {
    wf_id last = wf_constant(ir, wf_def(ir, count)->type, wf_width_of(ir, value) - 1);
    if (bounded || op == SpvOpShiftRightArithmetic) {
        return wf_binary(ir, op, value, bounded ? count : wf_unsigned_min(ir, count, last));
    }
    return wf_select(ir, wf_compare(ir, SpvOpULessThanEqual, count, last),
                     wf_binary(ir, op, value, count), wf_zero(ir, wf_def(ir, value)->type));
}

static bool is_bounded_count(const wf_ir *ir, wf_id count) {
    const wf_inst *inst = wf_def(ir, count);
    wf_id limit = inst->op == SpvOpBitwiseAnd ? inst->args[1] : count;
    return wf_is_constant(ir, limit) && wf_constant_bits(ir, limit) < wf_width_of(ir, count);
}

static void store_quotient(wf_ir *ir, wf_id variable, uint32_t op, wf_id a, wf_id b, wf_id next) {
    wf_store(ir, variable, wf_resize(ir, wf_binary(ir, op, a, b), 64));
    wf_build(ir, SpvOpBranch, 0, next);
}

/* No GPU divides 64-bit integers in under a hundred instructions. Most are sizes and indices that
 * fit in 32 bits, which CUDA's compilers test for and Vulkan's drivers need not. */
static wf_id divide_integers(wf_ir *ir, uint32_t op, wf_id a, wf_id b) {
    if (wf_width_of(ir, a) < 64 || wf_is_constant(ir, b)) {
        return wf_binary(ir, op, a, b);
    }
    wf_id either = wf_binary(ir, SpvOpBitwiseOr, a, b);
    wf_id upper = wf_resize(ir, wf_binary_by(ir, SpvOpShiftRightLogical, either, 32), 32);
    wf_id fits = wf_compare(ir, SpvOpIEqual, upper, wf_uint(ir, 0));
    wf_id result = wf_local(ir, wf_int_type(ir, 64));
    wf_id narrow = wf_label(ir), wide = wf_label(ir), merge = wf_label(ir);
    wf_build(ir, SpvOpSelectionMerge, 0, merge, SpvSelectionControlMaskNone);
    wf_build(ir, SpvOpBranchConditional, 0, fits, narrow, wide);
    wf_start_block(ir, narrow);
    store_quotient(ir, result, op == SpvOpSDiv ? SpvOpUDiv : op, wf_resize(ir, a, 32),
                   wf_resize(ir, b, 32), merge);
    wf_start_block(ir, wide);
    store_quotient(ir, result, op, a, b, merge);
    wf_start_block(ir, merge);
    return wf_load(ir, result);
}

static wf_id integer_binary(wf_ir *ir, unsigned opcode, wf_id a, wf_id b, wf_scalar scalar) {
    static const struct {
        uint32_t op, logical;
        bool is_signed, may_overflow;
    } ops[] = {
        [WF_LLVM_Add] = {SpvOpIAdd, .may_overflow = true},
        [WF_LLVM_Sub] = {SpvOpISub, .may_overflow = true},
        [WF_LLVM_Mul] = {SpvOpIMul, .may_overflow = true},
        [WF_LLVM_UDiv] = {.op = SpvOpUDiv},
        [WF_LLVM_SDiv] = {SpvOpSDiv, .is_signed = true, .may_overflow = true},
        [WF_LLVM_URem] = {.op = SpvOpUMod},
        [WF_LLVM_SRem] = {SpvOpSRem, .is_signed = true, .may_overflow = true},
        [WF_LLVM_Shl] = {SpvOpShiftLeftLogical, .may_overflow = true},
        [WF_LLVM_LShr] = {.op = SpvOpShiftRightLogical},
        [WF_LLVM_AShr] = {SpvOpShiftRightArithmetic, .is_signed = true, .may_overflow = true},
        [WF_LLVM_And] = {SpvOpBitwiseAnd, .logical = SpvOpLogicalAnd},
        [WF_LLVM_Or] = {SpvOpBitwiseOr, .logical = SpvOpLogicalOr},
        [WF_LLVM_Xor] = {SpvOpBitwiseXor, .logical = SpvOpLogicalNotEqual},
    };
    uint32_t op = ops[opcode].op;
    if (scalar.bits == 1 && ops[opcode].logical) {
        return wf_binary(ir, ops[opcode].logical, a, b);
    }
    bool shifts = opcode >= WF_LLVM_Shl && opcode <= WF_LLVM_AShr;
    a = wf_to_bits(ir, a, scalar);
    b = wf_to_bits(ir, b, scalar);
    if (ops[opcode].is_signed) {
        a = wf_sign_upper(ir, a, scalar.bits);
        b = shifts ? b : wf_sign_upper(ir, b, scalar.bits);
    }
    wf_id result;
    if (shifts) {
        result = shift(ir, op, a, b, is_bounded_count(ir, b));
    } else if (op == SpvOpSRem) { /* which Vulkan leaves undefined for negative operands */
        wf_id whole = wf_binary(ir, SpvOpIMul, divide_integers(ir, SpvOpSDiv, a, b), b);
        result = wf_binary(ir, SpvOpISub, a, whole);
    } else if (op == SpvOpUDiv || op == SpvOpSDiv || op == SpvOpUMod) {
        result = divide_integers(ir, op, a, b);
    } else {
        result = wf_binary(ir, op, a, b);
    }
    return wf_from_bits(
        ir, ops[opcode].may_overflow ? wf_zero_upper(ir, result, scalar.bits) : result, scalar);
}

/* The same operation as a sum, a difference or a product of `int`s that does not overflow, or 0.
 * Knowing that, a compiler can move constants out of an index and step pointers through a loop. */
static wf_id without_overflow(wf_ir *ir, LLVMValueRef inst, wf_id a, wf_id b) {
    unsigned opcode = wf_llvm_opcode(inst);
    if (opcode == WF_LLVM_Shl && wf_is_constant(ir, b) && wf_constant_bits(ir, b) < 31) {
        b = wf_uint(ir, 1U << wf_constant_bits(ir, b));
        opcode = WF_LLVM_Mul;
    }
    uint32_t op = opcode == WF_LLVM_Add || opcode == WF_LLVM_Or ? SpvOpIAdd
                  : opcode == WF_LLVM_Sub                       ? SpvOpISub
                  : opcode == WF_LLVM_Mul                       ? SpvOpIMul
                                                                : 0;
    if (!op || !wf_llvm.IsAInstruction(inst) ||
        !(opcode == WF_LLVM_Or ? wf_llvm.GetIsDisjoint(inst) : wf_llvm.GetNSW(inst))) {
        return 0;
    }
    wf_inst *made = wf_create(ir, op, wf_int_type(ir, 32), WF_WORDS(a, b));
    made->flags = WF_NO_SIGNED_WRAP;
    return wf_insert(ir, made);
}

static wf_id compare_integers(wf_ir *ir, unsigned predicate, wf_id a, wf_id b, wf_scalar scalar) {
    static const uint32_t ops[] = {
        SpvOpIEqual,    SpvOpINotEqual,      SpvOpUGreaterThan, SpvOpUGreaterThanEqual,
        SpvOpULessThan, SpvOpULessThanEqual, SpvOpSGreaterThan, SpvOpSGreaterThanEqual,
        SpvOpSLessThan, SpvOpSLessThanEqual};
    a = wf_to_bits(ir, a, scalar);
    b = wf_to_bits(ir, b, scalar);
    if (predicate >= WF_LLVM_IntSGT) {
        a = wf_sign_upper(ir, a, scalar.bits);
        b = wf_sign_upper(ir, b, scalar.bits);
    }
    return wf_compare(ir, ops[predicate - WF_LLVM_IntEQ], a, b);
}

static wf_id negate(wf_ir *ir, wf_id condition) {
    return wf_build(ir, SpvOpLogicalNot, wf_bool_type(ir), condition);
}

static wf_id compare_pointers(wf_lowering *l, LLVMValueRef inst, wf_leaf a, wf_leaf b) {
    enum { UNSIGNED_TO_SIGNED = 4 };
    wf_ir *ir = l->ir;
    unsigned predicate = wf_llvm.GetICmpPredicate(inst);
    const wf_scalar wide = {.bits = 64};
    if (predicate <= WF_LLVM_IntNE && wf_llvm.IsNull(wf_operand(inst, 1))) {
        wf_id null = wf_is_null(l, a, &wf_traced(l, wf_operand(inst, 0))->roots);
        return predicate == WF_LLVM_IntEQ ? null : negate(ir, null);
    }
    /* Only pointers into one object have an order. An offset may be negative on its way. */
    uint32_t unit = wf_alignment_of((uint64_t)(a.offset | b.offset) | a.unit | b.unit);
    wf_id x = wf_offset_in(ir, a, unit), y = wf_offset_in(ir, b, unit);
    if (predicate > WF_LLVM_IntNE) {
        predicate += predicate < WF_LLVM_IntSGT ? UNSIGNED_TO_SIGNED : 0;
        return compare_integers(ir, predicate, x, y, wide);
    }
    wf_id same =
        wf_both(ir, wf_compare(ir, SpvOpIEqual, a.root, b.root), wf_compare(ir, SpvOpIEqual, x, y));
    return predicate == WF_LLVM_IntEQ ? same : negate(ir, same);
}

/* ---- Floats ---- */

/* A predicate's bits stand for equal, greater, less and unordered. */
static wf_id compare_floats(wf_ir *ir, unsigned predicate, wf_id a, wf_id b) {
    static const uint32_t ordered[] = {0,
                                       SpvOpFOrdEqual,
                                       SpvOpFOrdGreaterThan,
                                       SpvOpFOrdGreaterThanEqual,
                                       SpvOpFOrdLessThan,
                                       SpvOpFOrdLessThanEqual};
    wf_id boolean = wf_bool_type(ir);
    if (predicate == WF_LLVM_RealUNO) {
        return wf_binary(ir, SpvOpLogicalOr, wf_build(ir, SpvOpIsNan, boolean, a),
                         wf_build(ir, SpvOpIsNan, boolean, b));
    }
    if (predicate >= WF_LLVM_RealORD) {
        return negate(ir, compare_floats(ir, WF_LLVM_RealPredicateTrue - predicate, a, b));
    }
    if (predicate == WF_LLVM_RealONE) {
        return wf_binary(ir, SpvOpLogicalOr, wf_compare(ir, SpvOpFOrdLessThan, a, b),
                         wf_compare(ir, SpvOpFOrdGreaterThan, a, b));
    }
    return predicate ? wf_compare(ir, ordered[predicate], a, b) : wf_zero(ir, boolean);
}

/* clang marks a division that need not be correctly rounded, as OpenCL C's. */
static wf_id divide(const wf_lowering *l, LLVMValueRef inst, wf_id a, wf_id b) {
    wf_id quotient = wf_binary(l->ir, SpvOpFDiv, a, b);
    return wf_has_metadata(l, inst, "fpmath") ? quotient : wf_precise(l->ir, quotient);
}

/* ---- Conversions ---- */

static wf_id convert(wf_ir *ir, unsigned opcode, wf_id value, wf_scalar from, wf_scalar to) {
    wf_id type = to.real ? wf_holder(ir, to) : wf_int_type(ir, to.bits > 32 ? 64 : 32);
    bool is_signed = opcode == WF_LLVM_SExt || opcode == WF_LLVM_SIToFP || opcode == WF_LLVM_FPToSI;
    if (!from.real) {
        value = wf_to_bits(ir, value, from);
        value = is_signed ? wf_sign_upper(ir, value, from.bits) : value;
    }
    uint32_t op = from.real && to.real ? SpvOpFConvert
                  : from.real          ? (is_signed ? SpvOpConvertFToS : SpvOpConvertFToU)
                  : to.real            ? (is_signed ? SpvOpConvertSToF : SpvOpConvertUToF)
                                       : (is_signed ? SpvOpSConvert : SpvOpUConvert);
    wf_id converted = wf_build(ir, op, type, value);
    if (to.real) { /* Unless it is precise, Mesa cancels it against a conversion back. */
        return opcode == WF_LLVM_FPExt ? converted : wf_precise(ir, converted);
    }
    value = converted;
    return wf_from_bits(ir, opcode == WF_LLVM_ZExt ? value : wf_zero_upper(ir, value, to.bits), to);
}

/* ---- Any instruction ---- */

static wf_leaf choose(wf_ir *ir, wf_id condition, wf_leaf a, wf_leaf b, uint32_t unit) {
    if (!a.root) {
        return (wf_leaf){.id = wf_select(ir, condition, a.id, b.id)};
    }
    wf_id x = wf_offset_in(ir, a, unit), y = wf_offset_in(ir, b, unit);
    return (wf_leaf){wf_select(ir, condition, x, y), wf_select(ir, condition, a.root, b.root), 0,
                     unit};
}

/* One component of an instruction that treats all components alike. */
static wf_leaf lower_component(wf_lowering *l, LLVMValueRef inst, wf_leaf a, wf_leaf b) {
    wf_ir *ir = l->ir;
    unsigned opcode = wf_llvm_opcode(inst);
    wf_scalar from = wf_scalar_of(l, wf_llvm.TypeOf(wf_operand(inst, 0)));
    wf_scalar to = wf_scalar_of(l, wf_llvm.TypeOf(inst));
    wf_id result;
    if (opcode == WF_LLVM_FAdd || opcode == WF_LLVM_FSub || opcode == WF_LLVM_FMul) {
        uint32_t op = opcode == WF_LLVM_FAdd   ? SpvOpFAdd
                      : opcode == WF_LLVM_FSub ? SpvOpFSub
                                               : SpvOpFMul;
        result = wf_binary(ir, op, a.id, b.id);
    } else if (opcode == WF_LLVM_FDiv) {
        result = divide(l, inst, a.id, b.id);
    } else if (opcode == WF_LLVM_FNeg) {
        result = wf_build(ir, SpvOpFNegate, wf_holder(ir, to), a.id);
    } else if (opcode >= WF_LLVM_Add && opcode <= WF_LLVM_Xor && !from.real) {
        result = from.bits == 32 ? without_overflow(ir, inst, a.id, b.id) : 0;
        result = result ? result : integer_binary(ir, opcode, a.id, b.id, from);
    } else if (opcode == WF_LLVM_ZExt && from.bits == 32 && wf_llvm.GetNNeg(inst)) {
        result = convert(ir, WF_LLVM_SExt, a.id, from, to); /* as the source had it */
    } else if (opcode >= WF_LLVM_Trunc && opcode <= WF_LLVM_FPExt) {
        result = convert(ir, opcode, a.id, from, to);
    } else if (opcode == WF_LLVM_PtrToInt || opcode == WF_LLVM_PtrToAddr) {
        result = convert(ir, WF_LLVM_Trunc, wf_encode_pointer(ir, a), from, to);
    } else if (opcode == WF_LLVM_IntToPtr) {
        return wf_decode_pointer(ir, convert(ir, WF_LLVM_ZExt, a.id, from, to),
                                 &wf_traced(l, inst)->roots);
    } else if (opcode == WF_LLVM_ICmp) {
        result = from.pointer
                     ? compare_pointers(l, inst, a, b)
                     : compare_integers(ir, wf_llvm.GetICmpPredicate(inst), a.id, b.id, from);
    } else if (opcode == WF_LLVM_FCmp) {
        result = compare_floats(ir, wf_llvm.GetFCmpPredicate(inst), a.id, b.id);
    } else {
        wf_refuse_current(l);
    }
    return (wf_leaf){.id = result};
}

/* The position among an aggregate's leaves that extractvalue or insertvalue names. */
static uint32_t first_leaf(wf_lowering *l, LLVMValueRef inst) {
    LLVMTypeRef type = wf_llvm.TypeOf(wf_operand(inst, 0));
    uint32_t first = 0;
    for (unsigned depth = 0; depth < wf_llvm.GetNumIndices(inst); depth++) {
        unsigned index = wf_llvm.GetIndices(inst)[depth];
        for (unsigned n = 0; n < index; n++) {
            first += wf_leaf_count(l, wf_llvm_part(type, n));
        }
        type = wf_llvm_part(type, index);
    }
    return first;
}

static wf_id is_index(wf_ir *ir, wf_id index, uint32_t n) {
    return wf_compare(ir, SpvOpIEqual, index, wf_constant(ir, wf_def(ir, index)->type, n));
}

/* The index operand of extractelement or insertelement. */
static wf_id element_index(wf_lowering *l, LLVMValueRef inst, const wf_leaf *index) {
    LLVMValueRef last = wf_operand(inst, (unsigned)wf_llvm.GetNumOperands(inst) - 1);
    return wf_to_bits(l->ir, index->id, wf_scalar_of(l, wf_llvm.TypeOf(last)));
}

static void lower_bitcast(wf_lowering *l, LLVMValueRef inst, const wf_leaf *from, wf_leaf *result) {
    LLVMTypeRef source = wf_llvm.TypeOf(wf_operand(inst, 0)), type = wf_llvm.TypeOf(inst);
    uint32_t count = wf_leaf_count(l, source);
    wf_id *values = wf_ir_alloc(l->ir, count, sizeof *values);
    for (uint32_t n = 0; n < count; n++) {
        values[n] = from[n].id;
    }
    values = wf_recast(l->ir, values, count, wf_scalar_of(l, source), wf_scalar_of(l, type));
    for (uint32_t n = 0; n < wf_leaf_count(l, type); n++) {
        result[n].id = values[n];
    }
}

static wf_leaf lower_leaf(wf_lowering *l, LLVMValueRef inst, const wf_leaf *const *in, uint32_t n) {
    wf_ir *ir = l->ir;
    uint32_t width = wf_llvm_part_count(wf_llvm.TypeOf(wf_operand(inst, 0)));
    switch (wf_llvm_opcode(inst)) {
    case WF_LLVM_Freeze:
    case WF_LLVM_AddrSpaceCast:
        return in[0][n];
    case WF_LLVM_Select:
        return choose(ir, in[0][width ? n : 0].id, in[1][n], in[2][n], wf_common_unit(l, inst));
    case WF_LLVM_ExtractValue:
        return in[0][first_leaf(l, inst) + n];
    case WF_LLVM_InsertValue: {
        uint32_t within = n - first_leaf(l, inst);
        return within < wf_leaf_count(l, wf_llvm.TypeOf(wf_operand(inst, 1))) ? in[1][within]
                                                                              : in[0][n];
    }
    case WF_LLVM_ExtractElement: {
        wf_leaf chosen = in[0][0];
        for (uint32_t other = 1; other < width; other++) {
            wf_id matches = is_index(ir, element_index(l, inst, in[1]), other);
            chosen = choose(ir, matches, in[0][other], chosen, 1);
        }
        return chosen;
    }
    case WF_LLVM_InsertElement:
        return choose(ir, is_index(ir, element_index(l, inst, in[2]), n), in[1][0], in[0][n], 1);
    case WF_LLVM_ShuffleVector: {
        int index = wf_llvm.GetMaskValue(inst, n);
        return index < 0 ? in[0][0] : index < (int)width ? in[0][index] : in[1][index - (int)width];
    }
    default:
        return lower_component(l, inst, in[0][n], in[1][n]);
    }
}

wf_leaf *wf_lower_operation(wf_lowering *l, LLVMValueRef inst) {
    LLVMTypeRef type = wf_llvm.TypeOf(inst);
    wf_leaf *result = wf_new_leaves(l, type);
    int count = wf_llvm.GetNumOperands(inst);
    if (wf_llvm_opcode(inst) == WF_LLVM_GetElementPtr) {
        *result = wf_lower_gep(l, inst);
        return result;
    }
    if (count < 1 || count > 3) {
        wf_refuse_current(l);
    }
    const wf_leaf *operands[3];
    for (int n = 0; n < 3; n++) {
        operands[n] = n < count ? wf_leaves_of(l, wf_operand(inst, (unsigned)n)) : operands[0];
    }
    if (wf_llvm_opcode(inst) == WF_LLVM_BitCast) {
        lower_bitcast(l, inst, operands[0], result);
        return result;
    }
    for (uint32_t n = 0, length = wf_leaf_count(l, type); n < length; n++) {
        result[n] = lower_leaf(l, inst, operands, n);
    }
    return result;
}
