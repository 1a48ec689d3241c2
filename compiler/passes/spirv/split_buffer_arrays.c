/* Where the device cannot index an array of buffers, or the index may differ within a subgroup,
 * this replaces the access by a guarded one to each buffer of the array. */
#include "compiler/passes/passes.h"

bool wf_split_buffer_arrays(wf_ir *ir) {
    uint32_t bound = ir->bound;
    bool indexes = ir->target->features & WEFT_FEATURE_BUFFER_ARRAYS && !ir->target->cross_compiler;
    WF_EACH(inst, ir->body) {
        wf_id base = wf_is_buffer_place(ir, inst) ? inst->args[WF_PLACE_BASE] : 0;
        if (base && (!indexes || inst->flags & WF_NON_UNIFORM)) {
            wf_buffer_choice choices[WF_MAX_SLOTS];
            uint32_t first = inst->args[WF_PLACE_SLOT];
            wf_set_cursor(ir, inst);
            for (uint32_t n = 0; n < ir->slots[first].count; n++) {
                choices[n] = (wf_buffer_choice){first + n, 0,
                                                wf_compare(ir, SpvOpIEqual, base, wf_uint(ir, n))};
            }
            wf_split_access(ir, inst, choices, ir->slots[first].count);
        }
    }
    wf_update_all_operands(ir);
    return ir->bound != bound;
}
