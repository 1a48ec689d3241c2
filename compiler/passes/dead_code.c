/* Removes what has no effect, and finds variables that are tables of constants. */
#include "compiler/passes/passes.h"

wf_inst *wf_root_variable(const wf_ir *ir, wf_id pointer) {
    wf_inst *inst = wf_def(ir, pointer);
    if (inst->op == SpvOpAccessChain) {
        inst = wf_def(ir, inst->args[0]);
    }
    return inst->op == SpvOpVariable ? inst : NULL;
}

void wf_find_tables(wf_ir *ir) {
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
    WF_EACH(local, ir->locals) {
        wf_id constant = held[local->id];
        if (!constant || constant == VARIES) {
            continue;
        }
        if (held[constant]) { /* by constant, it is the first variable that holds that */
            ir->defs[local->id] = wf_def(ir, held[constant]);
        } else {
            held[constant] = local->id;
            local->args[local->count++] = constant;
        }
    }
    WF_EACH(inst, ir->body) {
        wf_refresh(ir, inst);
        const wf_inst *pointer = inst->op == SpvOpStore ? wf_def(ir, inst->args[0]) : NULL;
        if (pointer && pointer->op == SpvOpVariable && pointer->count == 2) {
            wf_unlink(&ir->body, inst);
        }
    }
}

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

static void sweep(wf_list *list, const bool *live) {
    WF_EACH(inst, *list) {
        if (!live[inst->id]) {
            wf_unlink(list, inst);
        }
    }
}

void wf_remove_dead_code(wf_ir *ir) {
    marking m = {.ir = ir,
                 .live = wf_ir_alloc(ir, ir->bound, sizeof *m.live),
                 .work = wf_ir_alloc(ir, ir->bound, sizeof *m.work),
                 .stores = wf_ir_alloc(ir, ir->bound, sizeof *m.stores)};
    mark_effects(&m);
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
    sweep(&ir->body, m.live);
    sweep(&ir->locals, m.live);
    sweep(&ir->globals, m.live);
    wf_reintern(ir);
}
