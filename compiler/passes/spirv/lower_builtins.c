/* Replaces each WF_OP_BUILTIN by a load from an Input variable. */
#include "compiler/passes/passes.h"

static void load_builtin(wf_ir *ir, wf_inst *inst, wf_id *variables) {
    uint32_t builtin = inst->args[0];
    bool vector = builtin < SpvBuiltInSubgroupSize;
    if (!variables[builtin]) {
        wf_id type = wf_vector_type(ir, inst->type, vector ? 3 : 1);
        variables[builtin] = wf_global_variable(ir, SpvStorageClassInput, type);
        WF_DECORATE(ir, variables[builtin], SpvDecorationBuiltIn, builtin);
    }
    wf_id value = wf_load(ir, variables[builtin]);
    wf_replace(ir, inst, vector ? wf_extract(ir, value, inst->args[1]) : value);
}

bool wf_lower_builtins(wf_ir *ir) {
    wf_id variables[SpvBuiltInSubgroupLocalInvocationId + 1] = {0};
    uint32_t bound = ir->bound;
    WF_EACH(inst, ir->body) {
        if (inst->op == WF_OP_BUILTIN) {
            wf_set_cursor(ir, inst);
            load_builtin(ir, inst, variables);
        }
    }
    wf_update_all_operands(ir);
    return ir->bound != bound;
}
