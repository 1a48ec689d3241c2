/* Supplies the 8- and 16-bit types that a device cannot compute with. A word holds the bits of each
 * scalar, zero-extended. An operation extends its operands to 32 bits and cuts or rounds its
 * result, so each step gives what the small type would.
 *
 * The places of such types that wf_access_words() has left are in buffers that can store them.
 * There a small integer remains, which is only loaded, stored and converted. */
#include "compiler/passes/emulation/retype.h"

#define FLOAT_INFINITY 0x7F800000

static wf_id holder_of(wf_ir *ir, wf_id type) {
    if (wf_scalar_width(ir, type) > 16 || !wf_lacks_type(ir, type)) {
        return type;
    }
    uint32_t count = wf_component_count(ir, type);
    if (wf_def(ir, type)->op != SpvOpTypeMatrix) {
        return wf_vector_type(ir, wf_int_type(ir, 32), count);
    }
    wf_id column = holder_of(ir, wf_part_type(ir, type, 0));
    return wf_intern(ir, SpvOpTypeArray, 0, WF_WORDS(column, wf_uint(ir, count)));
}

/* ---- Floats ---- */

static wf_id as_float(wf_ir *ir, wf_id bits) {
    return wf_build(ir, SpvOpBitcast, wf_float_type(ir, 32), bits);
}

static wf_id unpack_float(wf_ir *ir, wf_id type, wf_id bits) {
    wf_id single = wf_float_type(ir, 32);
    if (wf_is_bfloat(ir, type)) {
        return as_float(ir, wf_binary_by(ir, SpvOpShiftLeftLogical, bits, 16));
    }
    if (wf_is_constant(ir, bits)) {
        return wf_constant(ir, single,
                           wf_float_bits(wf_float_value(wf_constant_bits(ir, bits), 16), 32));
    }
    wf_id pair = wf_vector_type(ir, single, 2);
    return wf_extract(ir, wf_build(ir, WF_OP_GLSL, pair, GLSLstd450UnpackHalf2x16, bits), 0);
}

/* Shifts right, and rounds to nearest even or toward zero. */
static wf_id drop_bits(wf_ir *ir, wf_id bits, uint32_t count, bool truncates) {
    if (!truncates) {
        wf_id kept = wf_binary_by(ir, SpvOpShiftRightLogical, bits, count);
        bits = wf_binary(ir, SpvOpIAdd, bits, wf_binary_by(ir, SpvOpBitwiseAnd, kept, 1));
        bits = wf_binary_by(ir, SpvOpIAdd, bits, wf_width_mask(count - 1));
    }
    return wf_binary_by(ir, SpvOpShiftRightLogical, bits, count);
}

/* Takes and gives the bits of a number with no sign. */
static wf_id round_to_half(wf_ir *ir, wf_id size, bool truncates) {
    enum { LEAST_NORMAL = 0x38800000, BIAS = 0x38000000, ONE_HALF = 0x3F000000, INFINITE = 0x7C00 };
    wf_id word = wf_int_type(ir, 32), subnormal, limit = wf_uint(ir, INFINITE);
    if (truncates) {
        subnormal = wf_binary_by(ir, SpvOpFMul, as_float(ir, size), wf_float_bits(0x1p24, 32));
        subnormal = wf_build(ir, SpvOpConvertFToU, word, subnormal);
        limit =
            wf_binary(ir, SpvOpISub, limit, wf_one_if_less(ir, size, wf_uint(ir, FLOAT_INFINITY)));
    } else { /* The last bit of 0.5 is worth the least half, so the addition rounds. */
        subnormal = wf_binary_by(ir, SpvOpFAdd, as_float(ir, size), ONE_HALF);
        subnormal =
            wf_binary_by(ir, SpvOpISub, wf_build(ir, SpvOpBitcast, word, subnormal), ONE_HALF);
    }
    wf_id normal = drop_bits(ir, wf_binary_by(ir, SpvOpISub, size, BIAS), 13, truncates);
    normal = wf_unsigned_min(ir, normal, limit);
    return wf_select(ir, wf_compare(ir, SpvOpULessThan, size, wf_uint(ir, LEAST_NORMAL)), subnormal,
                     normal);
}

static wf_id pack_float(wf_ir *ir, wf_id type, wf_id value, bool truncates) {
    wf_id word = wf_int_type(ir, 32);
    bool bfloat = wf_is_bfloat(ir, type);
    if (!bfloat && !truncates && ir->target->features & WEFT_FEATURE_HALF_ROUNDS_EVEN) {
        const wf_id pair[] = {value, wf_zero(ir, wf_float_type(ir, 32))};
        return wf_build(ir, WF_OP_GLSL, word, GLSLstd450PackHalf2x16, wf_construct(ir, 2, pair));
    }
    wf_id bits = wf_build(ir, SpvOpBitcast, word, value);
    wf_id size = wf_binary_by(ir, SpvOpBitwiseAnd, bits, INT32_MAX);
    wf_id rounded =
        bfloat ? drop_bits(ir, size, 16, truncates) : round_to_half(ir, size, truncates);
    wf_id nan = wf_compare(ir, SpvOpUGreaterThan, size, wf_uint(ir, FLOAT_INFINITY));
    rounded = wf_select(ir, nan, wf_uint(ir, bfloat ? 0x7FC0 : 0x7E00), rounded);
    wf_id sign = wf_binary_by(ir, SpvOpShiftRightLogical, bits, 16);
    return wf_binary(ir, SpvOpBitwiseOr, rounded, wf_binary_by(ir, SpvOpBitwiseAnd, sign, 0x8000));
}

/* Converts doubles to floats with the last bit set where that is inexact, so that rounding again
 * gives what rounding once would. */
static wf_id round_to_odd(wf_ir *ir, wf_id type, wf_id value) {
    wf_id wide = wf_def(ir, value)->type;
    wf_id words = wf_type_shaped_like(ir, wf_int_type(ir, 32), value);
    wf_id near = wf_build(ir, SpvOpFConvert, type, value);
    wf_id back = wf_build(ir, SpvOpFConvert, wide, near);
    back = wf_build(ir, WF_OP_GLSL, wide, GLSLstd450FAbs, back);
    wf_id size = wf_build(ir, WF_OP_GLSL, wide, GLSLstd450FAbs, value);
    wf_id bits = wf_build(ir, SpvOpBitcast, words, near);
    wf_id above = wf_compare(ir, SpvOpFOrdGreaterThan, back, size);
    bits = wf_select(ir, above, wf_binary_by(ir, SpvOpISub, bits, 1), bits);
    wf_id inexact = wf_compare(ir, SpvOpFOrdNotEqual, back, size);
    bits = wf_select(ir, inexact, wf_binary_by(ir, SpvOpBitwiseOr, bits, 1), bits);
    return wf_build(ir, SpvOpBitcast, type, bits);
}

/* ---- Values of any type ---- */

/* The type that operations compute with in place of an old scalar, vector, matrix or struct. */
static wf_id computed_type(const wf_retyping *r, wf_id type) {
    wf_ir *ir = r->ir;
    const wf_inst *old = wf_def(ir, type);
    if (!wf_is_retyped(r, type)) {
        return type;
    }
    if (old->op == SpvOpTypeInt || old->op == SpvOpTypeFloat) {
        return old->op == SpvOpTypeInt ? wf_int_type(ir, 32) : wf_float_type(ir, 32);
    }
    wf_id first = computed_type(r, old->args[0]);
    wf_id second = old->op == SpvOpTypeStruct ? computed_type(r, old->args[1]) : old->args[1];
    return wf_intern(ir, old->op, 0, WF_WORDS(first, second));
}

static bool holds_integers(const wf_ir *ir, wf_id type) {
    const wf_inst *old = wf_def(ir, type);
    return (old->op == SpvOpTypeVector ? wf_def(ir, old->args[0]) : old)->op == SpvOpTypeInt;
}

/* From the holder of an old type to the computed type. */
static wf_id extend(const wf_retyping *r, wf_id type, wf_id held, bool is_signed) {
    wf_ir *ir = r->ir;
    if (!wf_is_retyped(r, type) || (holds_integers(ir, type) && !is_signed)) {
        return held;
    }
    if (holds_integers(ir, type)) {
        uint64_t sign = 1ULL << (wf_scalar_width(ir, type) - 1);
        return wf_binary_by(ir, SpvOpISub, wf_binary_by(ir, SpvOpBitwiseXor, held, sign), sign);
    }
    uint32_t count = wf_part_count(ir, type);
    wf_inst *whole = wf_create(ir, SpvOpCompositeConstruct, computed_type(r, type), count, NULL);
    for (uint32_t n = 0; n < count; n++) {
        whole->args[n] = extend(r, wf_part_type(ir, type, n), wf_extract(ir, held, n), is_signed);
    }
    return count ? wf_insert(ir, whole) : unpack_float(ir, type, held);
}

/* The other way. */
static wf_id cut(const wf_retyping *r, wf_id type, wf_id value, bool truncates) {
    wf_ir *ir = r->ir;
    if (!wf_is_retyped(r, type)) {
        return value;
    }
    if (holds_integers(ir, type)) {
        return wf_binary_by(ir, SpvOpBitwiseAnd, value, wf_width_mask(wf_scalar_width(ir, type)));
    }
    uint32_t count = wf_part_count(ir, type);
    wf_inst *whole = wf_create(ir, SpvOpCompositeConstruct, wf_retyped(r, type), count, NULL);
    for (uint32_t n = 0; n < count; n++) {
        whole->args[n] = cut(r, wf_part_type(ir, type, n), wf_extract(ir, value, n), truncates);
    }
    return count ? wf_insert(ir, whole) : pack_float(ir, type, value, truncates);
}

/* ---- Operations ---- */

static bool reads_sign(const wf_inst *inst, uint32_t n) {
    switch (inst->op) {
    case SpvOpShiftRightArithmetic:
    case SpvOpSUDot:
    case SpvOpSUDotAccSat:
        return n == 0;
    case SpvOpSDiv:
    case SpvOpSRem:
    case SpvOpSMod:
    case SpvOpSMulExtended:
    case SpvOpSLessThan:
    case SpvOpSLessThanEqual:
    case SpvOpSGreaterThan:
    case SpvOpSGreaterThanEqual:
    case SpvOpSConvert:
    case SpvOpConvertSToF:
    case SpvOpSDot:
    case SpvOpSDotAccSat:
        return true;
    default:
        return wf_is_glsl(inst, GLSLstd450SAbs) || wf_is_glsl(inst, GLSLstd450SSign) ||
               wf_is_glsl(inst, GLSLstd450SMin) || wf_is_glsl(inst, GLSLstd450SMax) ||
               wf_is_glsl(inst, GLSLstd450SClamp) || wf_is_glsl(inst, GLSLstd450FindSMsb) ||
               wf_is_glsl(inst, GLSLstd450Ldexp);
    }
}

/* Whether the same instruction serves on the holders. */
static bool only_moves_bits(uint32_t op) {
    return (op >= SpvOpVectorExtractDynamic && op <= SpvOpCompositeInsert) ||
           (op >= SpvOpGroupNonUniformShuffle && op <= SpvOpGroupNonUniformShuffleDown) ||
           (op >= SpvOpPtrEqual && op <= SpvOpPtrNotEqual) || op == SpvOpLoad || op == SpvOpStore ||
           op == SpvOpAccessChain || op == SpvOpSelect || op == SpvOpSwitch ||
           op == SpvOpGroupNonUniformBroadcast || op == SpvOpGroupNonUniformBroadcastFirst ||
           op == SpvOpGroupNonUniformQuadBroadcast || op == SpvOpGroupNonUniformQuadSwap ||
           op == SpvOpGroupNonUniformRotateKHR || op == SpvOpBitwiseAnd || op == SpvOpBitwiseOr ||
           op == SpvOpBitwiseXor;
}

/* The copy of an instruction that takes and gives computed types. */
static wf_inst *extend_operands(const wf_retyping *r, const wf_inst *inst) {
    wf_inst *wide = wf_retyped_copy(r, inst);
    wide->type = inst->type ? computed_type(r, inst->type) : 0;
    for (uint32_t n = 0; n < inst->count; n++) {
        if (wf_arg_is_id(inst, n)) {
            wf_id type = wf_def(r->ir, inst->args[n])->type;
            wide->args[n] = extend(r, type, wide->args[n], reads_sign(inst, n));
        }
    }
    return wide;
}

static wf_id compute(const wf_retyping *r, const wf_inst *inst) {
    wf_ir *ir = r->ir;
    bool truncates = inst->flags & WF_ROUND_ZERO ||
                     (ir->float_controls.round_zero & 16 && !(inst->flags & WF_ROUND_EVEN));
    wf_inst *wide = extend_operands(r, inst);
    wide->flags &= ~(uint32_t)(WF_ROUND_EVEN | WF_ROUND_ZERO);
    uint32_t from = inst->op == SpvOpFConvert ? wf_width_of(ir, wide->args[0]) : 0;
    wf_id value = from == wf_scalar_width(ir, wide->type) && from ? wide->args[0]
                  : from == 64 ? round_to_odd(ir, wide->type, wide->args[0])
                               : wf_insert(ir, wide);
    return cut(r, inst->type, value, truncates);
}

/* The whole sum, difference or product fits in a word. */
static wf_id compute_both_halves(const wf_retyping *r, const wf_inst *inst) {
    wf_ir *ir = r->ir;
    const wf_inst *wide = extend_operands(r, inst);
    wf_id type = wf_def(ir, inst->args[0])->type;
    uint32_t op = inst->op == SpvOpIAddCarry    ? SpvOpIAdd
                  : inst->op == SpvOpISubBorrow ? SpvOpISub
                                                : SpvOpIMul;
    wf_id whole = wf_binary(ir, op, wide->args[0], wide->args[1]);
    wf_id high = wf_binary_by(ir, SpvOpShiftRightLogical, whole,
                              op == SpvOpISub ? 31 : wf_scalar_width(ir, type));
    wf_id low = cut(r, type, whole, false);
    return wf_build(ir, SpvOpCompositeConstruct, wide->type, low, cut(r, type, high, false));
}

/* At the top of a word, the identity of an exclusive scan is right too. */
static wf_id reduce_at_top(const wf_retyping *r, const wf_inst *inst) {
    wf_ir *ir = r->ir;
    uint32_t shift = 32 - wf_scalar_width(ir, inst->type);
    wf_inst *wide = wf_retyped_copy(r, inst);
    wide->args[2] = wf_binary_by(ir, SpvOpShiftLeftLogical, wide->args[2], shift);
    return wf_binary_by(ir, SpvOpShiftRightLogical, wf_insert(ir, wide), shift);
}

/* The load or store of a small integer as which a buffer holds the value. */
static wf_id access_buffer(const wf_retyping *r, const wf_inst *inst) {
    wf_ir *ir = r->ir;
    wf_place at = wf_place_of(ir, wf_def(ir, inst->args[0]));
    wf_id stored = wf_vector_type(ir, wf_int_type(ir, wf_scalar_width(ir, at.pointee)),
                                  wf_component_count(ir, at.pointee));
    wf_inst *access = wf_retyped_copy(r, inst), *place = wf_def(ir, access->args[0]);
    place->type = wf_pointer_type(ir, at.space, stored);
    access->type = inst->type ? stored : 0;
    if (inst->op == SpvOpStore) { /* unfolded, as a small constant would need arithmetic */
        access->args[1] = wf_insert_unfolded(
            ir, wf_def(ir, inst->id), wf_create(ir, SpvOpUConvert, stored, 1, &access->args[1]));
    }
    wf_insert(ir, place);
    wf_insert(ir, access);
    return inst->type ? wf_build(ir, SpvOpUConvert, wf_retyped(r, inst->type), access->id) : 0;
}

static wf_id rebuild(wf_retyping *r, const wf_inst *inst) {
    wf_ir *ir = r->ir;
    uint32_t op = inst->op;
    bool small_result = wf_is_retyped(r, inst->type);
    if (op == WF_OP_PLACE) {
        return wf_retyped_copy(r, inst)->id; /* which its user inserts */
    }
    if ((op == SpvOpLoad || op == SpvOpStore) && wf_def(ir, inst->args[0])->op == WF_OP_PLACE) {
        return access_buffer(r, inst);
    }
    if (op == SpvOpPtrAccessChain) {
        wf_inst *chain = wf_retyped_copy(r, inst);
        chain->args[1] = extend(r, wf_def(ir, inst->args[1])->type, chain->args[1], true);
        return wf_insert(ir, chain);
    }
    if (only_moves_bits(op) || op == SpvOpPtrDiff) {
        wf_id value = wf_insert(ir, wf_retyped_copy(r, inst));
        return op == SpvOpPtrDiff ? cut(r, inst->type, value, false) : value;
    }
    if (op >= SpvOpIAddCarry && op <= SpvOpSMulExtended) {
        return compute_both_halves(r, inst);
    }
    if ((op == SpvOpGroupNonUniformSMin || op == SpvOpGroupNonUniformSMax) && small_result) {
        return reduce_at_top(r, inst);
    }
    bool saturates = op >= SpvOpSDotAccSat && op <= SpvOpSUDotAccSat;
    if (((saturates || op == SpvOpBitReverse) && small_result) || wf_is_matrix_access(inst)) {
        wf_ir_refuse(ir, "Op%s is not supported on a small type that the device lacks",
                     wf_op_name(op));
    }
    return compute(r, inst);
}

/* The modes for halves have been kept in software, or hold for the floats that compute them. */
static void drop_half_controls(wf_ir *ir) {
    wf_float_controls *controls = &ir->float_controls;
    const uint8_t others = 32 | 64;
    if (controls->flush_denormals & 16) {
        wf_ir_refuse(ir, "flushing subnormal halves needs the feature float16");
    }
    if (controls->preserve_specials & 16) {
        controls->preserve_specials |= ir->target->preserves_specials & 32;
    }
    controls->preserve_specials &= others;
    controls->preserve_denormals &= others;
    controls->round_even &= others;
    controls->round_zero &= others;
}

bool wf_widen_small_types(wf_ir *ir) {
    bool changed = wf_retype(&(wf_retyping){ir, holder_of, .rebuild = rebuild});
    if (changed && !(ir->target->features & WEFT_FEATURE_FLOAT16)) {
        drop_half_controls(ir);
    }
    return changed;
}
