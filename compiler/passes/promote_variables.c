/* Turns scalar, vector and pointer variables into SSA values, with phis at the iterated dominance
 * frontiers of their stores (Cytron et al.). The IR must have no phis yet, and be simplified. */
#include "compiler/passes/passes.h"

typedef struct block_list {
    struct block_list *next;
    wf_basic_block *block;
} block_list;

typedef struct variable {
    bool promoted;
    bool crosses;       /* some block reads it before writing it */
    block_list *stores; /* the latest block first */
} variable;

typedef struct promotion {
    wf_ir *ir;
    wf_cfg flow;
    variable **variables; /* by id */
    uint32_t bound;       /* of `variables`; later ids are phis and what replaces accesses */
    block_list **frontiers;
    wf_id *has_phi_of; /* by block: the latest variable that got a phi there */
    uint32_t *inputs;  /* by block: how many inputs its phis have got */
    wf_scopes current;
    bool changed;
} promotion;

static block_list *prepend(wf_ir *ir, block_list *list, wf_basic_block *block) {
    if (list && list->block == block) {
        return list;
    }
    block_list *node = wf_ir_alloc(ir, 1, sizeof *node);
    *node = (block_list){list, block};
    return node;
}

static wf_id held_type(const wf_ir *ir, wf_id pointer) {
    return wf_type_of(ir, pointer)->args[1];
}

static variable *variable_of(const promotion *p, wf_id id) {
    variable *found = id < p->bound ? p->variables[id] : NULL;
    return found && found->promoted ? found : NULL;
}

/* The promoted variable that a load or store is of, directly or through a component; or 0. */
static wf_id accessed(const promotion *p, const wf_inst *inst) {
    if (inst->op != SpvOpLoad && inst->op != SpvOpStore) {
        return 0;
    }
    const wf_inst *pointer = wf_def(p->ir, inst->args[0]);
    wf_id root = pointer->op == SpvOpAccessChain ? pointer->args[0] : pointer->id;
    return variable_of(p, root) ? root : 0;
}

static bool is_component(const wf_ir *ir, const wf_inst *chain) {
    return chain->count == 2 && wf_is_constant(ir, chain->args[1]) &&
           wf_constant_bits(ir, chain->args[1]) < wf_part_count(ir, held_type(ir, chain->args[0]));
}

static void choose_variables(promotion *p) {
    wf_ir *ir = p->ir;
    WF_EACH(local, ir->locals) {
        uint32_t op = wf_def(ir, held_type(ir, local->id))->op;
        p->variables[local->id] = wf_ir_alloc(ir, 1, sizeof(variable));
        p->variables[local->id]->promoted = op != SpvOpTypeArray && op != SpvOpTypeStruct &&
                                            op != SpvOpTypeMatrix && op != WF_OP_TYPE_COOPERATIVE;
    }
    WF_EACH(inst, ir->body) {
        variable *indexed = inst->op == SpvOpAccessChain ? variable_of(p, inst->args[0]) : NULL;
        if (indexed && !is_component(ir, inst)) {
            indexed->promoted = false;
        }
    }
}

static void find_accesses(const promotion *p) {
    for (wf_basic_block *block = p->flow.blocks; block < p->flow.blocks + p->flow.count; block++) {
        for (const wf_inst *inst = block->label; inst != block->end; inst = inst->next) {
            wf_id id = accessed(p, inst);
            variable *of = variable_of(p, id);
            if (!of) {
                continue;
            }
            bool reads = inst->op == SpvOpLoad || inst->args[0] != id;
            of->crosses |= reads && (!of->stores || of->stores->block != block);
            if (inst->op == SpvOpStore) {
                of->stores = prepend(p->ir, of->stores, block);
            }
        }
    }
}

static void find_frontiers(const promotion *p) {
    for (wf_basic_block *join = p->flow.blocks; join < p->flow.blocks + p->flow.count; join++) {
        for (uint32_t n = 0; n < join->predecessor_count; n++) {
            for (wf_basic_block *from = join->predecessors[n];
                 from->reached && from != join->dominator; from = from->dominator) {
                block_list **frontier = &p->frontiers[from - p->flow.blocks];
                if (*frontier && (*frontier)->block == join) {
                    break;
                }
                *frontier = prepend(p->ir, *frontier, join);
            }
        }
    }
}

/* Until renaming ends, a new phi keeps its variable after its last operand. */
static void place_phis(const promotion *p, wf_id id, block_list *work) {
    wf_ir *ir = p->ir;
    while (work) {
        const block_list *frontier = p->frontiers[work->block - p->flow.blocks];
        for (work = work->next; frontier; frontier = frontier->next) {
            wf_basic_block *join = frontier->block;
            if (p->has_phi_of[join - p->flow.blocks] != id) {
                p->has_phi_of[join - p->flow.blocks] = id;
                wf_inst *phi = wf_create(ir, SpvOpPhi, held_type(ir, id),
                                         2 * join->predecessor_count + 1, NULL);
                phi->args[--phi->count] = id;
                wf_link(&ir->body, join->label->next, phi);
                work = prepend(ir, work, join);
            }
        }
    }
}

static wf_id current_value(const promotion *p, wf_id id) {
    wf_id value = (wf_id)p->current.values[id];
    return value ? value : wf_zero(p->ir, held_type(p->ir, id));
}

static void rename_access(promotion *p, wf_inst *inst, wf_id id) {
    wf_ir *ir = p->ir;
    p->changed = true;
    bool whole = inst->args[0] == id;
    uint32_t component =
        whole ? 0 : (uint32_t)wf_constant_bits(ir, wf_def(ir, inst->args[0])->args[1]);
    wf_set_cursor(ir, inst);
    if (inst->op == SpvOpLoad) {
        wf_id value = current_value(p, id);
        wf_replace(ir, inst, whole ? value : wf_extract(ir, value, component));
        return;
    }
    wf_id value = inst->args[1];
    if (!whole) {
        value = wf_build(ir, SpvOpCompositeInsert, held_type(ir, id), value, current_value(p, id),
                         component);
    }
    wf_set_in_scope(ir, &p->current, id, value);
    wf_unlink(&ir->body, inst);
}

static void feed_phis(const promotion *p, const wf_basic_block *from, const wf_basic_block *to) {
    uint32_t *given = &p->inputs[to - p->flow.blocks];
    wf_inst *phi = to->label->next;
    if (phi->op != SpvOpPhi || (*given && phi->args[*given - 1] == from->label->id)) {
        return;
    }
    for (; phi->op == SpvOpPhi; phi = phi->next) {
        phi->args[*given] = from->reached ? current_value(p, phi->args[phi->count]) : phi->id;
        phi->args[*given + 1] = from->label->id;
    }
    *given += 2;
}

static void rename_block(promotion *p, const wf_basic_block *block) {
    for (wf_inst *inst = block->label; inst != block->end; inst = inst->next) {
        if (inst->op == SpvOpPhi) {
            wf_set_in_scope(p->ir, &p->current, inst->args[inst->count], inst->id);
            continue;
        }
        wf_update_operands(p->ir, inst);
        wf_id id = accessed(p, inst);
        if (id) {
            rename_access(p, inst, id);
        }
    }
    wf_update_operands(p->ir, block->end);
    for (uint32_t n = 0; n < wf_successor_count(block->end); n++) {
        feed_phis(p, block, p->flow.of_label[wf_successor(block->end, n)]);
    }
}

bool wf_promote_variables(wf_ir *ir) {
    promotion p = {.ir = ir, .flow = wf_build_cfg(ir), .bound = ir->bound};
    p.variables = wf_ir_alloc(ir, ir->bound, sizeof *p.variables);
    p.current.values = wf_ir_alloc(ir, ir->bound, sizeof *p.current.values);
    p.frontiers = wf_ir_alloc(ir, p.flow.count, sizeof *p.frontiers);
    p.has_phi_of = wf_ir_alloc(ir, p.flow.count, sizeof *p.has_phi_of);
    p.inputs = wf_ir_alloc(ir, p.flow.count, sizeof *p.inputs);
    choose_variables(&p);
    find_accesses(&p);
    find_frontiers(&p);
    WF_EACH(local, ir->locals) {
        const variable *each = variable_of(&p, local->id);
        if (each && each->crosses) {
            place_phis(&p, local->id, each->stores);
        }
    }
    for (wf_basic_block *block = p.flow.blocks; block;
         block = wf_next_dominated(block, &p.current)) {
        rename_block(&p, block);
    }
    return p.changed;
}
