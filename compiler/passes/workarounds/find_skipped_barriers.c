/* PoCL cuts a kernel into regions between barriers. Where a region can end at either of two
 * barriers, or at a barrier or a return, it lets the first work-item choose for all, even in
 * branches that only happen to lie on the way. Kernels with such regions are found here, and go
 * through make_barriers_uniform.c. */
#include "compiler/passes/passes.h"

/* By block, with one more at the end: the barriers that come before it. */
static const uint32_t *count_barriers(wf_ir *ir, const wf_cfg *cfg) {
    uint32_t *before = wf_ir_alloc(ir, cfg->count + 1, sizeof *before), n = 0, barriers = 0;
    WF_EACH(inst, ir->body) {
        barriers += wf_is_group_barrier(ir, inst);
        if (wf_is_terminator(inst)) {
            before[++n] = barriers;
        }
    }
    return before;
}

bool wf_may_skip_barrier(wf_ir *analysed) {
    if (wf_invocation_count(analysed) == 1) {
        return false;
    }
    const wf_cfg cfg = wf_build_cfg(analysed);
    const uint32_t *before = count_barriers(analysed, &cfg);
    bool *is_only_exit = wf_ir_alloc(analysed, cfg.count, sizeof *is_only_exit);
    uint32_t loops_end = 0; /* of the loops with barriers so far */
    for (uint32_t n = 0; n < cfg.count; n++) {
        const wf_inst *end = cfg.blocks[n].end, *merge = end->previous;
        if (merge->op == SpvOpLoopMerge && cfg.of_label[merge->args[1]]->reached) {
            const uint32_t after = (uint32_t)(cfg.of_label[merge->args[0]] - cfg.blocks);
            is_only_exit[after] = cfg.blocks[after].predecessor_count == 1;
            loops_end = before[after] > before[n] ? (uint32_t)wf_max(loops_end, after) : loops_end;
            if (before[after] > before[n] && cfg.blocks[after].predecessor_count > 1) {
                return true;
            }
        }
        if (end->op == SpvOpReturn && (n < loops_end || before[cfg.count] > before[n + 1])) {
            return true;
        }
        for (uint32_t k = 0; k < wf_successor_count(end); k++) {
            const uint32_t to = (uint32_t)(cfg.of_label[wf_successor(end, k)] - cfg.blocks);
            if (to > n && !is_only_exit[to] && before[to] > before[n + 1]) {
                return true;
            }
        }
    }
    return false;
}
