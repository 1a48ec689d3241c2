/* Splits each vector load or store of a buffer into scalar ones, for the variants whose views may
 * start or end in the middle of a vector. */
#include "compiler/passes/passes.h"

static void split(wf_ir *ir, wf_inst *inst) {
    wf_place place = wf_place_of(ir, inst);
    wf_inst *user = inst->next;
    wf_id scalar = wf_scalar_type(ir, place.pointee), parts[4];
    uint32_t count = wf_part_count(ir, place.pointee);
    for (uint32_t n = 0; n < count; n++) {
        wf_inst *part = wf_clone(ir, inst), *access = wf_clone(ir, user);
        part->type = wf_pointer_type(ir, place.space, scalar);
        part->args[WF_PLACE_OFFSET] += n * (uint32_t)wf_type_size(ir, scalar);
        if (user->op == SpvOpStore) {
            access->args[1] = wf_extract(ir, user->args[1], n);
        } else {
            access->type = scalar;
        }
        access->args[0] = wf_insert(ir, part);
        parts[n] = wf_insert(ir, access);
    }
    wf_replace(ir, user, user->type ? wf_construct(ir, count, parts) : 0);
    wf_unlink(&ir->body, inst);
}

/* A cooperative matrix's stride counts elements of the pointer's type, so it grows as they shrink.
 */
static void narrow_matrix_access(wf_ir *ir, wf_inst *inst) {
    wf_place place = wf_place_of(ir, inst);
    wf_inst *user = inst->next;
    wf_id *stride = &user->args[user->count - 1];
    *stride = wf_binary_by(ir, SpvOpIMul, *stride, wf_max(wf_part_count(ir, place.pointee), 1));
    inst->type = wf_pointer_type(ir, place.space, wf_scalar_type(ir, place.pointee));
    user->flags |= WF_UNALIGNED;
}

bool wf_split_wide_accesses(wf_ir *ir) {
    bool changed = false;
    WF_EACH(inst, ir->body) {
        wf_update_operands(ir, inst);
        if (!wf_is_buffer_place(ir, inst)) {
            continue;
        }
        wf_update_operands(ir, inst->next);
        wf_set_cursor(ir, inst);
        bool matrix = wf_is_matrix_access(inst->next);
        if (matrix && ir->variant & WF_VARIANT_UNALIGNED) {
            narrow_matrix_access(ir, inst);
            changed = true;
        } else if (!matrix && wf_part_count(ir, wf_place_of(ir, inst).pointee)) {
            wf_inst *after = inst->next->next;
            split(ir, inst);
            inst = after->previous;
            changed = true;
        }
    }
    return changed;
}
