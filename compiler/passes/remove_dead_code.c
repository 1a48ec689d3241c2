/* Removes the instructions, variables, constants and types that nothing with an effect depends on.
 */
#include "compiler/passes/passes.h"

typedef struct marking {
    wf_ir *ir;
    bool *live;
    wf_id *work;
    uint32_t work_count;
    wf_id *stores; /* by variable its first store, and by store the next */
} marking;

static void mark(marking *m, wf_id id) {
    if (id && !m->live[id]) {
        m->live[id] = true;
        m->work[m->work_count++] = id;
    }
}

/* A store to a variable matters once something else uses that variable. */
static void mark_effects(marking *m) {
    WF_EACH(inst, m->ir->body) {
        const wf_inst *root =
            inst->op == SpvOpStore ? wf_root_variable(m->ir, inst->args[0]) : NULL;
        if (root) {
            m->stores[inst->id] = m->stores[root->id];
            m->stores[root->id] = inst->id;
        } else if (wf_has_effect(inst)) {
            mark(m, inst->id);
        }
    }
}

static bool sweep(wf_list *list, const bool *live) {
    bool changed = false;
    WF_EACH(inst, *list) {
        if (!live[inst->id]) {
            wf_unlink(list, inst);
            changed = true;
        }
    }
    return changed;
}

bool wf_remove_dead_code(wf_ir *ir) {
    marking m = {.ir = ir,
                 .live = wf_ir_alloc(ir, ir->bound, sizeof *m.live),
                 .work = wf_ir_alloc(ir, ir->bound, sizeof *m.work),
                 .stores = wf_ir_alloc(ir, ir->bound, sizeof *m.stores)};
    mark_effects(&m);
    WF_EACH(inst, ir->annotations) {
        mark(&m, inst->id);
    }
    while (m.work_count) {
        const wf_inst *inst = wf_def(ir, m.work[--m.work_count]);
        mark(&m, inst->type);
        mark(&m, m.stores[inst->id]);
        for (uint32_t n = 0; n < inst->count; n++) {
            if (wf_arg_is_id(inst, n)) {
                mark(&m, inst->args[n]);
            }
        }
    }
    bool changed = sweep(&ir->body, m.live);
    changed |= sweep(&ir->locals, m.live);
    changed |= sweep(&ir->globals, m.live);
    wf_reintern(ir);
    return changed;
}
