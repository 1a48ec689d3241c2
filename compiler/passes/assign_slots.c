/* Lists the slots, which are the buffers that the generated code takes, and makes each place name
 * its slot instead of its resource. It needs the module's reflection. */
#include "compiler/passes/passes.h"

static void add_slots(wf_ir *ir, uint32_t count, uint32_t access, bool uniform) {
    uint32_t binding = ir->slot_count ? ir->slots[ir->slot_count - 1].binding + 1 : 0;
    for (uint32_t element = 0; element < count; element++) {
        ir->slots[ir->slot_count++] =
            (wf_slot){binding, element, count, access, uniform, .alignment = 1};
    }
}

/* Returns the first slot of each resource, or WF_ABSENT. */
static const uint32_t *make_slots(wf_ir *ir, const weft_kernel_info *info) {
    uint32_t *first = wf_ir_alloc(ir, ir->resource_count + 1, sizeof *first);
    for (uint32_t n = 0; n < ir->resource_count; n++) {
        first[n] = WF_ABSENT;
    }
    for (size_t index = 0; index < info->resource_count; index++) {
        const weft_resource_info *resource = &info->resources[index];
        for (uint32_t n = 0; n < ir->resource_count; n++) {
            const wf_resource *buffer = &ir->resources[n];
            if (buffer->set == resource->set && buffer->binding == resource->binding) {
                first[n] = ir->slot_count;
            }
        }
        add_slots(ir, resource->count, resource->access,
                  resource->type == WEFT_RESOURCE_UNIFORM_BUFFER);
    }
    first[ir->resource_count] = ir->slot_count;
    if (ir->variant & WF_VARIANT_INDIRECT) {
        add_slots(ir, 1, WEFT_ACCESS_READ, false);
    }
    return first;
}

/* Returns false if the access is never made, because its element of an array of buffers does not
 * exist or because reflection found it dead. */
static bool assign_slot(wf_ir *ir, wf_inst *place, uint32_t first) {
    wf_id base = place->args[WF_PLACE_BASE];
    if (first == WF_ABSENT ||
        wf_place_access(place) & ~ir->slots[first].access & WEFT_ACCESS_WRITE) {
        return false;
    }
    place->args[WF_PLACE_SLOT] = first;
    if (base && (wf_is_constant(ir, base) || ir->slots[first].count == 1)) {
        uint64_t element = wf_constant_bits(ir, base);
        place->args[WF_PLACE_SLOT] += (uint32_t)element;
        place->args[WF_PLACE_BASE] = 0;
        return element < ir->slots[first].count;
    }
    return true;
}

/* Records what this variant may assume about the alignment and the overlap of views. */
static void record_assumptions(wf_ir *ir) {
    const wf_reflection *reflection = ir->reflection;
    uint32_t access = reflection->address_access;
    for (uint32_t slot = 0; slot < ir->slot_count; slot++) {
        access |= ir->slots[slot].access;
        if (slot < WEFT_MAX_BINDINGS && !(ir->variant & WF_VARIANT_UNALIGNED)) {
            ir->slots[slot].alignment = reflection->shapes[slot].wide_alignment;
        }
    }
    ir->may_alias = ir->variant & WF_VARIANT_OVERLAPPING ||
                    (reflection->address_access && access & WEFT_ACCESS_WRITE);
}

bool wf_assign_slots(wf_ir *ir) {
    const uint32_t *first = make_slots(ir, &ir->reflection->linkage);
    record_assumptions(ir);
    WF_EACH(inst, ir->body) {
        if (wf_is_buffer_place(ir, inst) &&
            !assign_slot(ir, inst, first[inst->args[WF_PLACE_SLOT]])) {
            wf_split_access(ir, inst, NULL, 0);
        }
    }
    wf_update_all_operands(ir);
    return true;
}
