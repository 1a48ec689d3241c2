/* Lets a kernel use more storage buffers than the device can bind, which Vulkan allows to be as few
 * as four. The block of arguments then holds each buffer's address, and none is bound. Bounds
 * checks are already in place, and stay as they are. */
#include "compiler/passes/passes.h"

static wf_id load_address(wf_ir *ir, const wf_place *buffer) {
    const wf_place entry = {SpvStorageClassPushConstant, wf_int_type(ir, 64),
                            .offset = ir->calling->addresses_at + 8 * buffer->slot,
                            .term_count = buffer->base != 0};
    const wf_term element = {buffer->base, 8, ir->slots[buffer->slot].count};
    return wf_load(ir, wf_insert(ir, wf_create_place(ir, &entry, &element)));
}

bool wf_pass_buffers_by_address(wf_ir *ir) {
    WF_EACH(inst, ir->body) {
        if (wf_is_buffer_place(ir, inst)) {
            wf_place place = wf_place_of(ir, inst);
            wf_set_cursor(ir, inst);
            inst->args[WF_PLACE_BASE] = load_address(ir, &place);
            inst->args[WF_PLACE_SLOT] = 0;
            inst->type = wf_pointer_type(ir, SpvStorageClassPhysicalStorageBuffer, place.pointee);
        }
    }
    ir->slot_count = 0;
    return true;
}
