/* Which buffer each access goes to. */
#include "compiler/passes/passes.h"

bool wf_is_buffer_place(const wf_ir *ir, const wf_inst *inst) {
    return inst->op == WF_OP_PLACE &&
           wf_def(ir, inst->type)->args[0] == SpvStorageClassStorageBuffer;
}

uint32_t wf_place_access(const wf_inst *place) {
    switch (place->next->op) {
    case WF_OP_ARRAY_LENGTH:
        return 0;
    case SpvOpLoad:
    case SpvOpAtomicLoad:
    case WF_OP_COOPERATIVE_LOAD:
        return WEFT_ACCESS_READ;
    case SpvOpStore:
    case SpvOpAtomicStore:
    case WF_OP_COOPERATIVE_STORE:
        return WEFT_ACCESS_WRITE;
    default:
        return WEFT_ACCESS_READ | WEFT_ACCESS_WRITE;
    }
}

static wf_inst *copy(wf_ir *ir, const wf_inst *inst) {
    wf_inst *made = wf_create(ir, inst->op, inst->type, inst->count, inst->args);
    made->flags = inst->flags;
    return made;
}

void wf_split_access(wf_ir *ir, wf_inst *place, const wf_choice *choices, uint32_t count) {
    wf_inst *user = place->next;
    wf_id result = user->type ? wf_zero(ir, user->type) : 0;
    wf_seek(ir, place);
    for (uint32_t n = 0; n < count; n++) {
        const wf_choice *choice = &choices[n];
        if (wf_def(ir, choice->condition)->op == SpvOpConstantFalse) {
            continue;
        }
        wf_inst *chosen = copy(ir, place);
        wf_inst *access = copy(ir, user);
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

static void resolve_place(const wf_reader *reader, wf_inst *place, wf_choice *choices) {
    wf_ir *ir = reader->ir;
    uint32_t count = 0;
    wf_seek(ir, place);
    for (uint32_t n = 0; n < reader->declaration_count; n++) {
        const wf_declaration *buffer = &reader->declarations[n];
        if (buffer->escapes) {
            wf_id element =
                wf_binary_by(ir, SpvOpISub, place->args[WF_PLACE_BASE], WF_BUFFER_KEY(n));
            wf_id within = wf_compare(ir, SpvOpULessThan, element, wf_uint(ir, buffer->count));
            element = buffer->arrayed ? wf_select(ir, within, element, wf_uint(ir, 0)) : 0;
            choices[count++] = (wf_choice){n, element, within};
        }
    }
    place->flags |= WF_NON_UNIFORM;
    wf_split_access(ir, place, choices, count);
}

void wf_resolve_variable_pointers(const wf_reader *reader) {
    wf_ir *ir = reader->ir;
    wf_choice *choices = wf_ir_alloc(ir, reader->declaration_count, sizeof *choices);
    WF_EACH(inst, ir->body) {
        if (wf_is_buffer_place(ir, inst) && inst->args[WF_PLACE_SLOT] == WF_ANY_BUFFER) {
            resolve_place(reader, inst, choices);
        }
    }
    wf_refresh_all(ir);
}

static void add_slots(wf_ir *ir, uint32_t count, uint32_t access, bool uniform) {
    uint32_t binding = ir->slot_count ? ir->slots[ir->slot_count - 1].binding + 1 : 0;
    for (uint32_t element = 0; element < count; element++) {
        ir->slots[ir->slot_count++] = (wf_slot){binding, element, count, access, uniform, 1};
    }
}

/* Returns the first slot of each declaration, or WF_ABSENT. */
static const uint32_t *make_slots(const wf_reader *reader, const weft_kernel_info *info) {
    wf_ir *ir = reader->ir;
    uint32_t *first = wf_ir_alloc(ir, reader->declaration_count + 1, sizeof *first);
    for (uint32_t n = 0; n < reader->declaration_count; n++) {
        first[n] = WF_ABSENT;
    }
    for (size_t index = 0; index < info->resource_count; index++) {
        const weft_resource_info *resource = &info->resources[index];
        for (uint32_t n = 0; n < reader->declaration_count; n++) {
            const wf_declaration *buffer = &reader->declarations[n];
            if (buffer->set == resource->set && buffer->binding == resource->binding) {
                first[n] = ir->slot_count;
            }
        }
        add_slots(ir, resource->count, resource->access,
                  resource->type == WEFT_RESOURCE_UNIFORM_BUFFER);
    }
    first[reader->declaration_count] = ir->slot_count;
    if (reader->variant & WF_VARIANT_INDIRECT) {
        add_slots(ir, 1, WEFT_ACCESS_READ, false);
    }
    return first;
}

/* False if the access is never made: its element does not exist, or reflection found it dead. */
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

void wf_assign_slots(const wf_reader *reader, const wf_reflection *reflection) {
    wf_ir *ir = reader->ir;
    const uint32_t *first = make_slots(reader, &reflection->linkage);
    WF_EACH(inst, ir->body) {
        if (wf_is_buffer_place(ir, inst) &&
            !assign_slot(ir, inst, first[inst->args[WF_PLACE_SLOT]])) {
            wf_split_access(ir, inst, NULL, 0);
        }
    }
    wf_refresh_all(ir);
}
