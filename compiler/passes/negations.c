#include "compiler/passes/negations.h"

static bool is_small_integer(const wf_ir *ir, wf_id value) {
    wf_id type = wf_def(ir, value)->type;
    const wf_inst *scalar = type ? wf_def(ir, type) : NULL;
    if (scalar && scalar->op == SpvOpTypeVector) {
        scalar = wf_def(ir, scalar->args[0]);
    }
    return scalar && scalar->op == SpvOpTypeInt && scalar->args[0] < 32;
}

/* Whether the result is a negation only if an operand is. */
static bool passes_on(uint32_t op) {
    return op == SpvOpPhi || op == SpvOpSelect || op == SpvOpBitcast || op == SpvOpUConvert ||
           op == SpvOpIAdd || op == SpvOpBitwiseAnd || op == SpvOpBitwiseOr ||
           op == SpvOpShiftLeftLogical || op == SpvOpShiftRightLogical ||
           (op >= SpvOpVectorExtractDynamic && op <= SpvOpCompositeInsert);
}

/* A store counts, since a compiler may hand its value straight to a load. */
static bool reads_sign(uint32_t op) {
    return !passes_on(op) && op != SpvOpSNegate && op != SpvOpISub && op != SpvOpIMul &&
           op != SpvOpNot && op != SpvOpBitwiseXor && op != SpvOpConvertUToF;
}

/* `plain` holds the earlier values that cannot be negations. A loop's later ones count as suspect.
 */
static bool is_plain(const wf_ir *ir, const wf_inst *inst, const bool *plain) {
    uint32_t op = inst->op;
    if (op == SpvOpLoad) { /* a local array may hold wider values, and end up in registers */
        return wf_type_of(ir, inst->args[0])->args[0] != SpvStorageClassFunction;
    }
    if (op == SpvOpShiftLeftLogical || op == SpvOpShiftRightLogical ||
        op == SpvOpShiftRightArithmetic || op == SpvOpSConvert || op == SpvOpBitFieldUExtract ||
        (op == SpvOpISub && wf_is_constant(ir, inst->args[1]))) {
        return plain[inst->args[0]];
    }
    for (uint32_t n = op == SpvOpSelect; n < inst->count; n++) {
        wf_id operand = wf_arg_is_id(inst, n) ? inst->args[n] : 0;
        if (operand && wf_def(ir, operand)->type && !plain[operand]) {
            return false;
        }
    }
    return passes_on(op);
}

static wf_id guard(wf_ir *ir, wf_id value) {
    wf_id type = wf_def(ir, value)->type;
    wf_id wide =
        wf_vector_type(ir, wf_int_type(ir, 32), (uint32_t)wf_max(wf_part_count(ir, type), 1));
    wf_id extended = wf_build(ir, SpvOpUConvert, wide, value);
    wf_id bits = wf_build(ir, SpvOpBitFieldUExtract, wide, extended, wf_uint(ir, 0),
                          wf_uint(ir, wf_scalar_width(ir, type)));
    return wf_build(ir, SpvOpUConvert, type, bits);
}

void wf_guard_negations(wf_ir *ir) {
    bool *plain = wf_ir_alloc(ir, ir->bound, sizeof *plain);
    WF_EACH(inst, ir->globals) {
        plain[inst->id] = true;
    }
    WF_EACH(inst, ir->body) {
        plain[inst->id] = is_plain(ir, inst, plain);
    }
    wf_inst *previous = NULL;
    WF_EACH(inst, ir->body) {
        /* Nothing may come between a place or a merge and its user. */
        bool paired =
            previous && (previous->op == WF_OP_PLACE || previous->op == SpvOpSelectionMerge);
        for (uint32_t n = 0; reads_sign(inst->op) && n < inst->count; n++) {
            wf_id operand = wf_arg_is_id(inst, n) ? inst->args[n] : 0;
            if (operand && !plain[operand] && is_small_integer(ir, operand)) {
                wf_seek(ir, paired ? previous : inst);
                inst->args[n] = guard(ir, operand);
            }
        }
        previous = inst;
    }
}

static bool is_minus_one(const wf_ir *ir, wf_id value) {
    const wf_inst *made = wf_def(ir, value);
    if (made->op == SpvOpConstantComposite || made->op == SpvOpCompositeConstruct) {
        bool any = false;
        for (uint32_t n = 0; n < made->count; n++) {
            any |= is_minus_one(ir, made->args[n]);
        }
        return any;
    }
    return made->op == SpvOpConstant &&
           wf_constant_bits(ir, value) == wf_width_mask(wf_width_of(ir, value));
}

static bool is_inverted(const wf_ir *ir, wf_id value) {
    const wf_inst *made = wf_def(ir, value);
    return made->op == SpvOpNot ||
           (made->op == SpvOpBitwiseXor &&
            (is_minus_one(ir, made->args[0]) || is_minus_one(ir, made->args[1])));
}

/* In any of the spellings that a compiler knows. */
static bool may_negate(const wf_ir *ir, const wf_inst *inst) {
    const uint32_t *args = inst->args;
    switch (inst->op) {
    case SpvOpSNegate:
        return true;
    case SpvOpISub:
        return wf_is_constant(ir, args[0]) || is_inverted(ir, args[0]);
    case SpvOpIMul:
    case SpvOpSDiv:
        return is_minus_one(ir, args[0]) || is_minus_one(ir, args[1]);
    case SpvOpIAdd:
        return is_inverted(ir, args[0]) || is_inverted(ir, args[1]);
    default:
        return is_inverted(ir, inst->id);
    }
}

/* A zero that depends on the grid. */
static wf_id unseen_zero(wf_ir *ir, wf_id type) {
    wf_id groups = wf_build(ir, WF_OP_BUILTIN, wf_int_type(ir, 32), SpvBuiltInNumWorkgroups, 0);
    wf_id scalar = wf_scalar_type(ir, type);
    wf_id zero = wf_select(ir, wf_compare(ir, SpvOpIEqual, groups, wf_uint(ir, 0)),
                           wf_constant(ir, scalar, UINT64_MAX), wf_zero(ir, scalar));
    uint32_t count = wf_part_count(ir, type);
    return count ? wf_insert(ir, wf_create(ir, SpvOpCompositeConstruct, type, count,
                                           (wf_id[]){zero, zero, zero, zero}))
                 : zero;
}

void wf_hide_negations(wf_ir *ir) {
    bool *negates = wf_ir_alloc(ir, ir->bound, sizeof *negates);
    uint32_t bound = ir->bound;
    WF_EACH(inst, ir->body) {
        negates[inst->id] =
            may_negate(ir, inst) && wf_def(ir, inst->type)->op != WF_OP_TYPE_COOPERATIVE;
    }
    WF_EACH(inst, ir->body) {
        if (inst->id < bound && negates[inst->id]) {
            wf_seek(ir, inst);
            wf_inst *copy = wf_create(ir, inst->op, inst->type, inst->count, inst->args);
            wf_link(&ir->body, inst, copy);
            wf_replace(ir, inst,
                       wf_binary(ir, SpvOpBitwiseXor, copy->id, unseen_zero(ir, inst->type)));
        }
    }
    wf_refresh_all(ir);
}
