/* Replaces the atomic operations on floats and small integers that the device lacks by ones on the
 * words that hold them, with a loop of compare-and-swap where there is no such operation. Their
 * pointers must be places: see place_shared_variables.c. */
#include "compiler/passes/emulation/words.h"

static wf_id updated(wf_ir *ir, const wf_inst *atomic, wf_id old) {
    const uint32_t *args = atomic->args;
    switch (atomic->op) {
    case SpvOpAtomicFAddEXT:
        return wf_binary(ir, SpvOpFAdd, old, args[3]);
    case SpvOpAtomicFMinEXT:
        return wf_build(ir, WF_OP_GLSL, atomic->type, GLSLstd450NMin, old, args[3]);
    case SpvOpAtomicFMaxEXT:
        return wf_build(ir, WF_OP_GLSL, atomic->type, GLSLstd450NMax, old, args[3]);
    case SpvOpAtomicCompareExchange:
        return wf_select(ir, wf_compare(ir, SpvOpIEqual, old, args[5]), args[4], old);
    case SpvOpAtomicExchange:
    case SpvOpAtomicStore:
        return args[3];
    default:
        wf_ir_refuse(ir, "Op%s on a small integer is not supported", wf_op_name(atomic->op));
    }
}

static wf_id rewrite(void *context, wf_inst *inst, wf_id label) {
    wf_ir *ir = context;
    if (inst->op != WF_OP_PLACE || !wf_lacks_atomic(ir, inst->next)) {
        return label;
    }
    wf_inst *atomic = inst->next;
    wf_update_operands(ir, inst);
    wf_update_operands(ir, atomic);
    wf_set_cursor(ir, inst);
    wf_field field = wf_find_field(ir, inst);
    wf_id type = wf_def(ir, field.place->type)->args[1], old;
    if (wf_type_size(ir, type) == 8 && !(ir->target->features & WEFT_FEATURE_ATOMIC_INT64)) {
        wf_ir_refuse(ir, "Op%s on a double needs the feature atomic-int64", wf_op_name(atomic->op));
    }
    bool replaces = atomic->op == SpvOpAtomicStore || atomic->op == SpvOpAtomicExchange;
    if (atomic->op == SpvOpAtomicLoad || (replaces && !field.shift)) {
        wf_inst *same = wf_clone(ir, atomic);
        same->type = atomic->type ? type : 0;
        if (replaces) {
            same->args[3] = wf_build(ir, SpvOpBitcast, type, atomic->args[3]);
        }
        same->args[0] = wf_point_to_word(ir, &field);
        old = wf_insert(ir, same);
    } else {
        wf_id guess = wf_load(ir, wf_point_to_word(ir, &field));
        wf_def(ir, guess)->flags = atomic->flags;
        wf_swap_loop loop = wf_open_swap_loop(ir, guess, label);
        wf_id value = updated(ir, atomic, wf_read_field(ir, &field, loop.expected->id));
        wf_id wanted = wf_write_field(ir, &field, loop.expected->id, value);
        old = wf_close_swap_loop(ir, &loop, wf_point_to_word(ir, &field), atomic->args[1],
                                 atomic->args[2], wanted);
        label = loop.merge;
    }
    wf_replace(ir, atomic, atomic->type ? wf_read_field(ir, &field, old) : 0);
    wf_unlink(&ir->body, inst);
    return label;
}

bool wf_emulate_atomics(wf_ir *ir) {
    uint32_t bound = ir->bound;
    wf_rewrite_blocks(ir, rewrite, ir);
    return ir->bound != bound;
}
