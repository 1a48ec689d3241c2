/* What SPIR-V says with a decoration or an operand, and the translators cannot pass on: `precise`,
 * the order of atomics, and loops that must stay rolled. */
#include "compiler/passes/cross/helpers.h"

#define ORDERS_EARLIER (SpvMemorySemanticsReleaseMask | ORDERS_BOTH)
#define ORDERS_LATER (SpvMemorySemanticsAcquireMask | ORDERS_BOTH)
#define ORDERS_BOTH                                                                                \
    (SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsSequentiallyConsistentMask)

/* ---- Precision ---- */

/* A float scalar or vector, after an exclusive or with a zero that depends on the grid. */
static wf_id hide(wf_ir *ir, wf_id value) {
    wf_id type = wf_def(ir, value)->type;
    if (wf_is_constant(ir, value) || wf_scalar_width(ir, type) != 32) {
        return value;
    }
    wf_id bits = wf_shaped(ir, wf_int_type(ir, 32), value);
    value = wf_binary(ir, SpvOpBitwiseXor, wf_build(ir, SpvOpBitcast, bits, value),
                      wf_hidden_zero(ir, value));
    return wf_build(ir, SpvOpBitcast, type, value);
}

static bool is_hidden(const wf_ir *ir, wf_id value) {
    const wf_inst *made = wf_def(ir, value);
    return made->op == SpvOpConvertUToF ||
           (made->op == SpvOpBitcast && wf_def(ir, made->args[0])->op == SpvOpBitwiseXor);
}

static bool is_precise(const wf_inst *inst) {
    return inst->flags & WF_PRECISE &&
           (inst->op == SpvOpFAdd || inst->op == SpvOpFSub || inst->op == SpvOpFMul ||
            inst->op == SpvOpFDiv || inst->op == SpvOpVectorTimesScalar || inst->op == SpvOpDot ||
            wf_is_glsl(inst, GLSLstd450Fma));
}

/* Hiding the result alone would let a driver regroup `a - (b + c)`, of which only the difference is
 * precise. */
static void keep_precise(wf_ir *ir, wf_inst *inst) {
    wf_inst *copy = wf_create(ir, inst->op, inst->type, inst->count, inst->args);
    for (uint32_t n = inst->op == WF_OP_GLSL; n < inst->count; n++) {
        copy->args[n] = is_hidden(ir, inst->args[n]) ? inst->args[n] : hide(ir, inst->args[n]);
    }
    wf_replace(ir, inst, hide(ir, wf_put(ir, inst, copy)));
}

/* ---- Memory ---- */

/* Their atomics are all relaxed. */
static void order_atomic(wf_ir *ir, wf_inst *atomic) {
    const uint32_t storage =
        SpvMemorySemanticsUniformMemoryMask | SpvMemorySemanticsWorkgroupMemoryMask;
    uint64_t semantics = wf_constant_bits(ir, atomic->args[2]);
    if (semantics & ORDERS_EARLIER) {
        wf_put_barrier(ir, atomic, atomic->args[1], storage);
    }
    if (semantics & ORDERS_LATER) {
        wf_put_barrier(ir, atomic->next, atomic->args[1], storage);
    }
}

/* ---- Loops ---- */

/* Most drivers take no hints, and unroll every loop whose rounds they can count. This adds a zero
 * that they cannot see to where its counters start. */
static void keep_rolled(wf_ir *ir, const wf_inst *merge) {
    for (wf_inst *phi = merge->previous; phi->op == SpvOpPhi; phi = phi->previous) {
        for (uint32_t n = 0; wf_def(ir, phi->type)->op == SpvOpTypeInt && n < phi->count; n += 2) {
            if (wf_is_constant(ir, phi->args[n])) {
                wf_seek(ir, ir->body.first->next);
                wf_id none = wf_compare(ir, SpvOpIEqual, wf_builtin(ir, SpvBuiltInNumWorkgroups, 0),
                                        wf_uint(ir, 0));
                phi->args[n] =
                    wf_select(ir, none, wf_binary_by(ir, SpvOpIAdd, phi->args[n], 1), phi->args[n]);
            }
        }
    }
}

bool wf_emulate_hints(wf_ir *ir) {
    uint32_t bound = ir->bound;
    WF_EACH(inst, ir->body) {
        wf_refresh(ir, inst);
        wf_seek(ir, inst);
        if (is_precise(inst)) {
            keep_precise(ir, inst);
        } else if (wf_is_atomic(inst)) {
            order_atomic(ir, inst);
        } else if (inst->op == SpvOpLoopMerge && inst->args[2] & SpvLoopControlDontUnrollMask) {
            keep_rolled(ir, inst);
        }
    }
    wf_refresh_all(ir);
    return ir->bound != bound;
}
