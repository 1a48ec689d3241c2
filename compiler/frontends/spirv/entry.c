/* What precedes the code of the entry point: built-in variables, which are computed from the few
 * that every target has, and the initialisers of shared variables. */
#include "compiler/frontends/spirv/reader.h"

/* ---- Built-ins ---- */

/* One word of the mask of lanes below `lane`. */
static wf_id lanes_below(wf_ir *ir, wf_id lane, uint32_t word) {
    wf_id start = wf_uint(ir, 32 * word);
    wf_id count = wf_binary(ir, SpvOpISub, lane, wf_unsigned_min(ir, lane, start));
    wf_id bit = wf_binary(ir, SpvOpShiftLeftLogical, wf_uint(ir, 1),
                          wf_binary_by(ir, SpvOpBitwiseAnd, count, 31));
    wf_id partial = wf_compare(ir, SpvOpULessThan, count, wf_uint(ir, 32));
    return wf_select(ir, partial, wf_binary_by(ir, SpvOpISub, bit, 1), wf_uint(ir, UINT32_MAX));
}

static wf_id lane_mask(wf_ir *ir, uint32_t builtin, uint32_t word) {
    wf_id lane = wf_builtin(ir, SpvBuiltInSubgroupLocalInvocationId, 0);
    wf_id less = lanes_below(ir, lane, word);
    wf_id less_or_equal = lanes_below(ir, wf_binary_by(ir, SpvOpIAdd, lane, 1), word);
    wf_id all = lanes_below(ir, wf_subgroup_size(ir), word);
    switch (builtin) {
    case SpvBuiltInSubgroupLtMask:
        return less;
    case SpvBuiltInSubgroupLeMask:
        return less_or_equal;
    case SpvBuiltInSubgroupEqMask:
        return wf_binary(ir, SpvOpBitwiseXor, less_or_equal, less);
    default:
        return wf_binary(ir, SpvOpBitwiseXor, all,
                         builtin == SpvBuiltInSubgroupGeMask ? less : less_or_equal);
    }
}

/* `decoration` is the operand of BuiltIn. */
static wf_id builtin_component(wf_reader *reader, const uint32_t *decoration, uint32_t n) {
    wf_ir *ir = reader->ir;
    switch (*decoration) {
    case SpvBuiltInLocalInvocationId:
        return wf_local_id(ir, n);
    case SpvBuiltInLocalInvocationIndex:
        return wf_local_index(ir);
    case SpvBuiltInWorkgroupId:
        return reader->group_id[n];
    case SpvBuiltInNumWorkgroups:
        return reader->group_count[n];
    case SpvBuiltInGlobalInvocationId:
        return wf_global_id(ir, reader->group_id[n], n);
    case SpvBuiltInDeviceIndex:
        return wf_uint(ir, 0);
    case SpvBuiltInSubgroupSize:
        return wf_subgroup_size(ir);
    case SpvBuiltInNumSubgroups:
    case SpvBuiltInSubgroupLocalInvocationId:
    case SpvBuiltInSubgroupId:
        return wf_builtin(ir, (SpvBuiltIn)*decoration, 0);
    case SpvBuiltInSubgroupEqMask:
    case SpvBuiltInSubgroupGeMask:
    case SpvBuiltInSubgroupGtMask:
    case SpvBuiltInSubgroupLeMask:
    case SpvBuiltInSubgroupLtMask:
        return lane_mask(ir, *decoration, n);
    default:
        wf_refuse_instruction(reader, decoration - 3);
    }
}

wf_id wf_read_builtin(wf_reader *reader, uint32_t variable, wf_id type) {
    wf_ir *ir = reader->ir;
    const uint32_t *decoration = wf_decoration(reader, variable, SpvDecorationBuiltIn);
    if (!decoration) {
        wf_ir_refuse(ir, "a compute kernel has no inputs but built-in variables");
    }
    uint32_t count = wf_part_count(ir, type);
    wf_id parts[4] = {0};
    for (uint32_t n = 0; n < wf_min(wf_max(count, 1), WF_COUNT(parts)); n++) {
        parts[n] = builtin_component(reader, decoration, n);
    }
    if (wf_vector_type(ir, wf_int_type(ir, 32), count ? count : 1) != type) {
        wf_refuse_instruction(reader, decoration - 3);
    }
    return count ? wf_insert(ir, wf_create(ir, SpvOpCompositeConstruct, type, count, parts))
                 : parts[0];
}

/* ---- Shared memory ---- */

/* Leads `pointer` to element `index` of nested arrays taken as one, and counts those elements. */
static uint32_t flatten(wf_reader *reader, wf_pointer *pointer, wf_id index) {
    wf_ir *ir = reader->ir;
    uint32_t count = 1;
    while (wf_opcode(wf_words(reader, pointer->layout.type)) == SpvOpTypeArray &&
           pointer->term_count < WF_MAX_TERMS) {
        pointer->terms[pointer->term_count++].length =
            wf_read_array_length(reader, pointer->layout.type);
        pointer->layout.type = wf_words(reader, pointer->layout.type)[2];
    }
    for (uint32_t n = pointer->term_count; n--;) {
        wf_term *term = &pointer->terms[n];
        term->index = wf_binary_by(ir, SpvOpUDiv, index, count);
        term->index = n ? wf_binary_by(ir, SpvOpUMod, term->index, term->length) : term->index;
        count *= term->length;
    }
    return count;
}

static void zero_variable(wf_reader *reader, uint32_t variable) {
    wf_ir *ir = reader->ir;
    wf_pointer pointer;
    wf_read_pointer(reader, variable, &pointer);
    wf_id counter = wf_local(ir, wf_int_type(ir, 32));
    wf_store(ir, counter, wf_local_index(ir));

    wf_loop zeroing = wf_open_loop(ir);
    wf_id index = wf_load(ir, counter);
    uint32_t count = pointer.placed
                         ? (uint32_t)wf_divide_up(wf_layout_end(reader, &pointer.layout), 4)
                         : flatten(reader, &pointer, index);
    wf_continue_while_below(ir, &zeroing, index, wf_uint(ir, count));
    wf_place word = {SpvStorageClassWorkgroup, wf_int_type(ir, 32), .term_count = 1};
    wf_id element = pointer.placed
                        ? wf_insert(ir, wf_create_place(ir, &word, &(wf_term){index, 4, count}))
                        : wf_pointer_value(reader, &pointer);
    wf_inst *store = wf_create(ir, SpvOpStore, 0,
                               WF_WORDS(element, wf_zero(ir, wf_type_of(ir, element)->args[1])));
    store->flags = ir->vulkan_memory_model ? WF_NON_PRIVATE : 0;
    wf_insert(ir, store);
    wf_store(ir, counter, wf_binary_by(ir, SpvOpIAdd, index, wf_invocation_count(ir)));
    wf_close_loop(ir, &zeroing);
}

static void zero_shared_memory(wf_reader *reader) {
    bool any = false;
    WF_EACH_WORDS(words, reader->words + WF_HEADER_WORDS, reader->first_function) {
        if (wf_opcode(words) == SpvOpVariable && words[3] == SpvStorageClassWorkgroup &&
            wf_length(words) > 4) {
            zero_variable(reader, words[2]);
            any = true;
        }
    }
    if (any) {
        wf_shared_barrier(reader->ir);
    }
}

/* ---- The entry point ---- */

void wf_read_entry_point(wf_reader *reader) {
    wf_ir *ir = reader->ir;
    wf_start_block(ir, wf_label(ir));
    for (uint32_t axis = 0; axis < 3; axis++) {
        reader->group_id[axis] = wf_builtin(ir, SpvBuiltInWorkgroupId, axis);
        reader->group_count[axis] = wf_builtin(ir, SpvBuiltInNumWorkgroups, axis);
    }
    wf_branch_into(ir, wf_label(ir));
    reader->prologue = ir->body.last->previous;
    zero_shared_memory(reader);
    wf_read_call(reader, reader->entry_point[2], NULL, !reader->options->single_return);
    if (reader->options->single_return) {
        wf_insert(ir, wf_create(ir, SpvOpReturn, 0, 0, NULL));
    }
}
