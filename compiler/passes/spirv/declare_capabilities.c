/* Adds an OpCapability for each capability that the code needs. It reads the accesses from their
 * places, and so runs before wf_lower_places(). */
#include "compiler/passes/emulation/words.h"

static void declare(wf_ir *ir, uint32_t capability) {
    wf_annotate(ir, SpvOpCapability, WF_WORDS(capability));
}

static void declare_array_indexing(wf_ir *ir) {
    bool storage = false, uniform = false;
    WF_EACH(inst, ir->body) {
        if (wf_is_buffer_place(ir, inst) && inst->args[WF_PLACE_BASE]) {
            bool as_uniform =
                ir->slots[inst->args[WF_PLACE_SLOT]].uniform && !(ir->variant & WF_VARIANT_SHIFTED);
            uniform |= as_uniform;
            storage |= !as_uniform;
        }
    }
    if (storage) {
        declare(ir, SpvCapabilityStorageBufferArrayDynamicIndexing);
    }
    if (uniform) {
        declare(ir, SpvCapabilityUniformBufferArrayDynamicIndexing);
    }
}

bool wf_declare_capabilities(wf_ir *ir) {
    wf_capability needs[WF_MAX_CAPABILITIES];
    uint32_t count = wf_find_capabilities(ir, ir->target->features, needs);
    /* Later passes replace these by plain arithmetic and plain arrays. */
    weft_features emulated = (ir->target->cross_compiler ? WEFT_FEATURE_DOT_PRODUCT : 0) |
                             (wf_shares_words(ir) ? WEFT_FEATURE_SHARED_LAYOUT : 0);
    bool subgroups = false;
    for (uint32_t n = 0; n < count; n++) {
        if (!(needs[n].features & emulated)) {
            declare(ir, needs[n].number);
        }
        subgroups |= needs[n].number == SpvCapabilityGroupNonUniform;
    }
    declare_array_indexing(ir);
    if (subgroups && ir->target->cross_compiler == WF_CROSS_COMPILER_SPIRV_CROSS) {
        declare(ir, SpvCapabilityGroupNonUniformShuffle); /* wf_lower_for_essl() adds shuffles */
    }
    /* Without subgroup operations, nothing can tell whether invocations reconverge. */
    ir->uniform_control_flow &= subgroups;
    ir->maximal_reconvergence &= subgroups;
    return true;
}
