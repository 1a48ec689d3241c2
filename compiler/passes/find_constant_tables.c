/* Turns each local variable that only ever holds one constant into a table: a variable with an
 * initialiser and no stores. glslang copies a constant array to a new variable each time that it is
 * indexed, and those copies become one. */
#include "compiler/passes/passes.h"

bool wf_find_constant_tables(wf_ir *ir) {
    enum { VARIES = UINT32_MAX >> 1 };
    wf_id *held = wf_ir_alloc(ir, ir->bound, sizeof *held); /* by variable */
    WF_EACH(inst, ir->body) {
        bool writes = inst->op == SpvOpStore || wf_is_atomic(inst);
        const wf_inst *variable = writes ? wf_root_variable(ir, inst->args[0]) : NULL;
        if (variable) {
            bool constant = inst->op == SpvOpStore && inst->args[0] == variable->id &&
                            wf_is_constant(ir, inst->args[1]);
            wf_id *value = &held[variable->id];
            *value = constant && (!*value || *value == inst->args[1]) ? inst->args[1] : VARIES;
        }
    }
    bool changed = false;
    WF_EACH(local, ir->locals) {
        wf_id constant = held[local->id];
        if (!constant || constant == VARIES || local->count > 1) {
            continue;
        }
        changed = true;
        if (held[constant]) { /* by constant, it is the first variable that holds that */
            wf_unlink(&ir->locals, local);
            ir->defs[local->id] = wf_def(ir, held[constant]);
        } else {
            held[constant] = local->id;
            local->args[local->count++] = constant;
        }
    }
    for (wf_inst *inst = changed ? ir->body.first : NULL; inst; inst = inst->next) {
        wf_update_operands(ir, inst);
        const wf_inst *pointer = inst->op == SpvOpStore ? wf_def(ir, inst->args[0]) : NULL;
        if (pointer && pointer->op == SpvOpVariable && pointer->count == 2) {
            wf_unlink(&ir->body, inst);
        }
    }
    return changed;
}
