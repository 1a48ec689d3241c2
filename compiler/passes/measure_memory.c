/* Works out how much shared memory the remaining code uses, and refuses local variables that are
 * too large for any device. */
#include "compiler/passes/passes.h"

#define MAX_LOCAL_SIZE (512U << 10) /* what CUDA allows an invocation */

uint64_t wf_local_memory_size(const wf_ir *ir) {
    uint64_t size = 0;
    WF_EACH(local, ir->locals) {
        size += wf_type_size(ir, wf_def(ir, local->type)->args[1]) * (local->count == 1);
    }
    return size;
}

bool wf_measure_memory(wf_ir *ir) {
    uint32_t old_size = ir->shared_size, old_placed_size = ir->placed_shared_size;
    bool placed = false;
    WF_EACH(inst, ir->body) {
        placed |=
            inst->op == WF_OP_PLACE && wf_place_of(ir, inst).space == SpvStorageClassWorkgroup;
    }
    ir->placed_shared_size = placed ? ir->placed_shared_size : 0;
    uint64_t size = ir->placed_shared_size;
    WF_EACH(inst, ir->globals) {
        if (inst->op == SpvOpVariable) {
            const wf_inst *type = wf_def(ir, wf_def(ir, inst->type)->args[1]);
            size = wf_round_up(size, type->alignment) + type->size;
        }
    }
    ir->shared_size = (uint32_t)wf_min(size, UINT32_MAX);
    /* The core checks what the source declares, but make_barriers_uniform.c may add to that. */
    uint32_t limit = ir->needs_uniform_barriers ? ir->target->max_shared_size : 0;
    if (limit && size > limit) {
        wf_ir_refuse(ir,
                     "the kernel needs %llu bytes of shared memory, and the limit is %u; 8 of them "
                     "serve loops with barriers, as some invocations may return early",
                     (unsigned long long)size, limit);
    }

    WF_EACH(local, ir->locals) {
        size = wf_type_size(ir, wf_def(ir, local->type)->args[1]);
        if (local->count == 1 && size > MAX_LOCAL_SIZE) {
            wf_ir_refuse(ir, "a local variable has %llu bytes; the limit is %u",
                         (unsigned long long)size, MAX_LOCAL_SIZE);
        }
    }
    return ir->shared_size != old_size || ir->placed_shared_size != old_placed_size;
}
