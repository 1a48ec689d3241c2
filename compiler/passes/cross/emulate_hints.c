/* What SPIR-V says with a decoration or an operand, and the translators cannot pass on: the
 * order of atomics, and loops that must stay rolled. */
#include "compiler/passes/helpers.h"

#define ORDERS_EARLIER (SpvMemorySemanticsReleaseMask | ORDERS_BOTH)
#define ORDERS_LATER (SpvMemorySemanticsAcquireMask | ORDERS_BOTH)
#define ORDERS_BOTH                                                                                \
    (SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsSequentiallyConsistentMask)

/* ---- Memory ---- */

/* ESSL and WGSL have only relaxed atomics, so acquire and release become barriers. */
static void order_atomic(wf_ir *ir, wf_inst *atomic) {
    const uint32_t storage =
        SpvMemorySemanticsUniformMemoryMask | SpvMemorySemanticsWorkgroupMemoryMask;
    uint64_t semantics = wf_constant_bits(ir, atomic->args[2]);
    if (semantics & ORDERS_EARLIER) {
        wf_insert_barrier(ir, atomic, atomic->args[1], storage);
    }
    if (semantics & ORDERS_LATER) {
        wf_insert_barrier(ir, atomic->next, atomic->args[1], storage);
    }
}

/* ---- Loops ---- */

/* Most drivers take no hints, and unroll every loop whose trip count they can find. This starts the
 * loop's counters from a value that is known only at run time. */
static void keep_rolled(wf_ir *ir, const wf_inst *merge) {
    for (wf_inst *phi = merge->previous; phi->op == SpvOpPhi; phi = phi->previous) {
        for (uint32_t n = 0; wf_def(ir, phi->type)->op == SpvOpTypeInt && n < phi->count; n += 2) {
            if (wf_is_constant(ir, phi->args[n])) {
                wf_set_cursor(ir, ir->body.first->next);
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
        wf_update_operands(ir, inst);
        wf_set_cursor(ir, inst);
        if (wf_is_atomic(inst)) {
            order_atomic(ir, inst);
        } else if (inst->op == SpvOpLoopMerge && inst->args[2] & SpvLoopControlDontUnrollMask) {
            keep_rolled(ir, inst);
        }
    }
    wf_update_all_operands(ir);
    return ir->bound != bound;
}
