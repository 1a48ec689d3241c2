/* NVIDIA's compilers keep an 8- or 16-bit integer sign-extended in a register, and assume that its
 * negation is too. That is wrong for the least value. So this pass sends whatever they could turn
 * into a negation through OpBitFieldUExtract and OpUConvert before its sign is read. */
#include "compiler/passes/helpers.h"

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

/* Whether a value cannot be a negation. `plain` has the answer for earlier values. Those that come
 * round a loop's back edge count as possible negations. */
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
    wf_id width = wf_uint(ir, wf_scalar_width(ir, type));
    wf_id bits = wf_build(ir, SpvOpBitFieldUExtract, wide, extended, wf_uint(ir, 0), width);
    return wf_build(ir, SpvOpUConvert, type, bits);
}

bool wf_guard_negations(wf_ir *ir) {
    uint32_t bound = ir->bound;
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
                wf_set_cursor(ir, paired ? previous : inst);
                inst->args[n] = guard(ir, operand);
            }
        }
        previous = inst;
    }
    return ir->bound != bound;
}
