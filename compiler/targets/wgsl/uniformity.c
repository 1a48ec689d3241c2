/* WGSL's uniformity analysis, by which a browser refuses a barrier that it cannot prove the whole
 * group to reach. The rules are stricter than those of find_divergence.c: all memory that can be
 * written differs between invocations, and after a `break` or a `continue` that only some take, all
 * of the loop does. This errs further on the strict side, as a variable that varies anywhere varies
 * everywhere. It takes the IR as flow.c does. */
#include "compiler/ir/cfg.h"
#include "compiler/targets/wgsl/writer.h"

typedef struct uniformity {
    wf_ir *ir;
    wf_cfg cfg;
    const wf_inst *
        *loops;   /* by label: the merge instruction of the loop that it continues or ends */
    bool *varies; /* by id */
    bool changed;
} uniformity;

static void mark(uniformity *u, wf_id id) {
    u->changed |= !u->varies[id];
    u->varies[id] = true;
}

static void mark_blocks(uniformity *u, const wf_basic_block *first, const wf_basic_block *end) {
    for (; first < end; first++) {
        mark(u, first->label->id);
    }
}

/* Marks what only some invocations run, since only some take the branch that ends `block`. */
static void spread(uniformity *u, const wf_basic_block *block) {
    const wf_inst *branch = block->end;
    wf_basic_block *const *blocks = u->cfg.of_label;
    if (branch->op == SpvOpReturn) {
        mark_blocks(u, block + 1, u->cfg.blocks + u->cfg.count);
    }
    if (branch->previous->op == SpvOpSelectionMerge) {
        mark_blocks(u, block + 1, blocks[branch->previous->args[0]]);
    }
    for (uint32_t n = 0; n < wf_successor_count(branch); n++) {
        const wf_basic_block *next = blocks[wf_successor(branch, n)];
        const wf_inst *loop = u->loops[next->label->id];
        mark_blocks(u, block + 1, next);
        if (next <= block) {
            loop = next->end->previous;
        }
        if (loop) {
            const wf_inst *header = loop;
            while (header->op != SpvOpLabel) {
                header = header->previous;
            }
            mark_blocks(u, blocks[header->id], blocks[loop->args[0]]);
        }
    }
}

static bool varies_by_itself(const wf_ir *ir, const wf_inst *inst) {
    const wf_inst *variable = inst->op == SpvOpLoad ? wf_root_variable(ir, inst->args[0]) : NULL;
    switch (variable ? variable->args[0] : SpvStorageClassFunction) {
    case SpvStorageClassInput:
        return *wf_wgsl_decoration(ir, variable->id, SpvDecorationBuiltIn) ==
               SpvBuiltInLocalInvocationId;
    case SpvStorageClassWorkgroup:
        return !(inst->flags & WF_WHOLE_GROUP);
    case SpvStorageClassStorageBuffer:
        return !wf_wgsl_decoration(ir, variable->id, SpvDecorationNonWritable);
    default:
        return wf_is_atomic(inst);
    }
}

static void visit(uniformity *u, const wf_basic_block *block, const wf_inst *inst) {
    const wf_ir *ir = u->ir;
    bool varies = u->varies[inst->id] || u->varies[block->label->id] || varies_by_itself(ir, inst);
    for (uint32_t n = 0; n < inst->count && !varies; n++) {
        wf_id arg = wf_arg_is_id(inst, n) ? inst->args[n] : 0;
        varies = arg && u->varies[arg] && wf_def(ir, arg)->op != SpvOpLabel;
    }
    if (!varies) {
        return;
    }
    mark(u, inst->id);
    const wf_inst *stored = inst->op == SpvOpStore ? wf_root_variable(ir, inst->args[0]) : NULL;
    if (stored && stored->args[0] == SpvStorageClassFunction) {
        mark(u, stored->id);
    }
}

const bool *wf_wgsl_find_varying(wf_ir *ir) {
    uniformity u = {ir, wf_build_cfg(ir), wf_ir_alloc(ir, ir->bound, sizeof(wf_inst *)),
                    wf_ir_alloc(ir, ir->bound, sizeof *u.varies), true};
    const wf_basic_block *end = u.cfg.blocks + u.cfg.count;
    for (const wf_basic_block *block = u.cfg.blocks; block < end; block++) {
        const wf_inst *merge = block->end->previous;
        if (merge->op == SpvOpLoopMerge) {
            u.loops[merge->args[0]] = u.loops[merge->args[1]] = merge;
        }
    }
    while (u.changed) {
        u.changed = false;
        for (const wf_basic_block *block = u.cfg.blocks; block < end; block++) {
            for (const wf_inst *inst = block->label; inst != block->end; inst = inst->next) {
                visit(&u, block, inst->next);
            }
            if (u.varies[block->end->id]) {
                spread(&u, block);
            }
        }
    }
    return u.varies;
}

bool wf_has_uniform_barriers(wf_ir *ir) {
    const bool *varies = wf_wgsl_find_varying(ir);
    WF_EACH(inst, ir->body) {
        if (varies[inst->id] && wf_is_group_barrier(ir, inst)) {
            return false;
        }
    }
    return true;
}
