/* Replaces each access through a variable pointer into a buffer by a guarded access to every buffer
 * that the pointer may lead to. The reader has made such a pointer a pair of a key and an offset.
 */
#include "compiler/passes/passes.h"

void wf_split_access(wf_ir *ir, wf_inst *place, const wf_buffer_choice *choices, uint32_t count) {
    wf_inst *user = place->next;
    wf_id result = user->type ? wf_zero(ir, user->type) : 0;
    wf_set_cursor(ir, place);
    for (uint32_t n = 0; n < count; n++) {
        const wf_buffer_choice *choice = &choices[n];
        if (wf_def(ir, choice->condition)->op == SpvOpConstantFalse) {
            continue;
        }
        wf_inst *chosen = wf_clone(ir, place);
        wf_inst *access = wf_clone(ir, user);
        chosen->args[WF_PLACE_SLOT] = choice->slot;
        chosen->args[WF_PLACE_BASE] = choice->base;
        chosen->args[WF_PLACE_GUARD] = wf_both(ir, place->args[WF_PLACE_GUARD], choice->condition);
        access->args[0] = wf_insert(ir, chosen);
        wf_insert(ir, access);
        result = result ? wf_select(ir, choice->condition, access->id, result) : 0;
    }
    if (result) {
        wf_replace(ir, user, result);
    } else {
        wf_unlink(&ir->body, user);
    }
    wf_unlink(&ir->body, place);
}

static void resolve_place(wf_ir *ir, wf_inst *place, wf_buffer_choice *choices) {
    uint32_t count = 0;
    wf_set_cursor(ir, place);
    for (uint32_t n = 0; n < ir->resource_count; n++) {
        const wf_resource *buffer = &ir->resources[n];
        if (buffer->escapes) {
            wf_id element =
                wf_binary_by(ir, SpvOpISub, place->args[WF_PLACE_BASE], WF_BUFFER_KEY(n));
            wf_id within = wf_compare(ir, SpvOpULessThan, element, wf_uint(ir, buffer->count));
            element = buffer->arrayed ? wf_select(ir, within, element, wf_uint(ir, 0)) : 0;
            choices[count++] = (wf_buffer_choice){n, element, within};
        }
    }
    place->flags |= WF_NON_UNIFORM;
    wf_split_access(ir, place, choices, count);
}

bool wf_lower_variable_pointers(wf_ir *ir) {
    wf_buffer_choice *choices = wf_ir_alloc(ir, ir->resource_count, sizeof *choices);
    bool changed = false;
    for (uint32_t n = 0; n < ir->resource_count; n++) {
        if (ir->resources[n].escapes && ir->variant & WF_VARIANT_LARGE) {
            wf_ir_refuse(ir, "variable pointers are not supported with views of 4 GiB or more");
        }
    }
    WF_EACH(inst, ir->body) {
        if (wf_is_buffer_place(ir, inst) && inst->args[WF_PLACE_SLOT] == WF_ANY_BUFFER) {
            resolve_place(ir, inst, choices);
            changed = true;
        }
    }
    if (changed) {
        wf_update_all_operands(ir);
    }
    return changed;
}
