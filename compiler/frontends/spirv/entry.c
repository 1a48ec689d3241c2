/* What surrounds the entry point: built-in variables, the zeroing of shared memory, and the grid,
 * which a launch may cover in part or loop over. */
#include "compiler/frontends/spirv/reader.h"

/* ---- Built-ins ---- */

static wf_id launched(wf_ir *ir, SpvBuiltIn builtin, uint32_t component) {
    return wf_build(ir, WF_OP_BUILTIN, wf_int_type(ir, 32), builtin, component);
}

static uint32_t thread_count(const wf_ir *ir) {
    return ir->group_size[0] * ir->group_size[1] * ir->group_size[2];
}

static wf_id local_id(wf_ir *ir, uint32_t axis) {
    return ir->group_size[axis] == 1 ? wf_uint(ir, 0)
                                     : launched(ir, SpvBuiltInLocalInvocationId, axis);
}

static wf_id multiply_add(wf_ir *ir, wf_id a, uint32_t b, wf_id c) {
    return wf_binary(ir, SpvOpIAdd, wf_binary_by(ir, SpvOpIMul, a, b), c);
}

static wf_id local_index(wf_ir *ir) {
    wf_id index = local_id(ir, 2);
    index = multiply_add(ir, index, ir->group_size[1], local_id(ir, 1));
    return multiply_add(ir, index, ir->group_size[0], local_id(ir, 0));
}

static wf_id subgroup_size(wf_reader *reader) {
    uint32_t required = reader->options->subgroup_size;
    return required ? wf_uint(reader->ir, required)
                    : launched(reader->ir, SpvBuiltInSubgroupSize, 0);
}

/* Lavapipe 22.3 rounds the count down. */
static wf_id subgroup_count(wf_reader *reader) {
    wf_ir *ir = reader->ir;
    wf_id count = launched(ir, SpvBuiltInNumSubgroups, 0);
    if (!reader->target || !(reader->target->quirks & WF_QUIRK_ROUNDS_SUBGROUP_COUNT_DOWN)) {
        return count;
    }
    wf_id last = wf_binary(ir, SpvOpUDiv, wf_uint(ir, thread_count(ir) - 1), subgroup_size(reader));
    return wf_build(ir, WF_OP_GLSL, wf_int_type(ir, 32), GLSLstd450UMax, count,
                    wf_binary_by(ir, SpvOpIAdd, last, 1));
}

/* One word of the mask of lanes below `lane`. */
static wf_id lanes_below(wf_ir *ir, wf_id lane, uint32_t word) {
    wf_id start = wf_uint(ir, 32 * word);
    wf_id count = wf_binary(ir, SpvOpISub, lane, wf_unsigned_min(ir, lane, start));
    wf_id bit = wf_binary(ir, SpvOpShiftLeftLogical, wf_uint(ir, 1),
                          wf_binary_by(ir, SpvOpBitwiseAnd, count, 31));
    wf_id partial = wf_compare(ir, SpvOpULessThan, count, wf_uint(ir, 32));
    return wf_select(ir, partial, wf_binary_by(ir, SpvOpISub, bit, 1), wf_uint(ir, UINT32_MAX));
}

static wf_id lane_mask(wf_reader *reader, uint32_t builtin, uint32_t word) {
    wf_ir *ir = reader->ir;
    wf_id lane = launched(ir, SpvBuiltInSubgroupLocalInvocationId, 0);
    wf_id less = lanes_below(ir, lane, word);
    wf_id less_or_equal = lanes_below(ir, wf_binary_by(ir, SpvOpIAdd, lane, 1), word);
    wf_id all = lanes_below(ir, subgroup_size(reader), word);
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

static wf_id global_id(const wf_reader *reader, uint32_t axis) {
    wf_ir *ir = reader->ir;
    return multiply_add(ir, reader->group_id[axis], ir->group_size[axis], local_id(ir, axis));
}

/* `decoration` is the operand of BuiltIn. */
static wf_id builtin_component(wf_reader *reader, const uint32_t *decoration, uint32_t n) {
    wf_ir *ir = reader->ir;
    switch (*decoration) {
    case SpvBuiltInLocalInvocationId:
        return local_id(ir, n);
    case SpvBuiltInLocalInvocationIndex:
        return local_index(ir);
    case SpvBuiltInWorkgroupId:
        return reader->group_id[n];
    case SpvBuiltInNumWorkgroups:
        return reader->group_count[n];
    case SpvBuiltInGlobalInvocationId:
        return global_id(reader, n);
    case SpvBuiltInDeviceIndex:
        return wf_uint(ir, 0);
    case SpvBuiltInSubgroupSize:
        return subgroup_size(reader);
    case SpvBuiltInNumSubgroups:
        return subgroup_count(reader);
    case SpvBuiltInSubgroupLocalInvocationId:
    case SpvBuiltInSubgroupId:
        return launched(ir, (SpvBuiltIn)*decoration, 0);
    case SpvBuiltInSubgroupEqMask:
    case SpvBuiltInSubgroupGeMask:
    case SpvBuiltInSubgroupGtMask:
    case SpvBuiltInSubgroupLeMask:
    case SpvBuiltInSubgroupLtMask:
        return lane_mask(reader, *decoration, n);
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

/* ---- Loops ---- */

typedef struct loop {
    wf_id header, continuing, merge;
} loop;

static void flow_into(wf_ir *ir, wf_id label) {
    wf_build(ir, SpvOpBranch, 0, label);
    wf_start_block(ir, label);
}

static loop open_loop(wf_ir *ir) {
    loop opened = {wf_label(ir), wf_label(ir), wf_label(ir)};
    flow_into(ir, opened.header);
    wf_build(ir, SpvOpLoopMerge, 0, opened.merge, opened.continuing, SpvLoopControlMaskNone);
    flow_into(ir, wf_label(ir));
    return opened;
}

static void go_on_below(wf_ir *ir, const loop *in, wf_id value, wf_id limit) {
    wf_id body = wf_label(ir);
    wf_id below = wf_compare(ir, SpvOpULessThan, value, limit);
    wf_build(ir, SpvOpBranchConditional, 0, below, body, in->merge);
    wf_start_block(ir, body);
}

static void close_loop(wf_ir *ir, const loop *opened) {
    flow_into(ir, opened->continuing);
    wf_build(ir, SpvOpBranch, 0, opened->header);
    wf_start_block(ir, opened->merge);
}

static void shared_barrier(wf_ir *ir) {
    wf_id scope = wf_uint(ir, SpvScopeWorkgroup);
    uint32_t semantics =
        SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsWorkgroupMemoryMask;
    if (ir->vulkan_memory_model) {
        semantics |= SpvMemorySemanticsMakeAvailableMask | SpvMemorySemanticsMakeVisibleMask;
    }
    wf_build(ir, SpvOpControlBarrier, 0, scope, scope, wf_uint(ir, semantics));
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
    wf_store(ir, counter, local_index(ir));

    loop zeroing = open_loop(ir);
    wf_id index = wf_load(ir, counter);
    uint32_t count = pointer.placed
                         ? (uint32_t)wf_divide_up(wf_layout_end(reader, &pointer.layout), 4)
                         : flatten(reader, &pointer, index);
    go_on_below(ir, &zeroing, index, wf_uint(ir, count));
    wf_place word = {SpvStorageClassWorkgroup, wf_int_type(ir, 32), .term_count = 1};
    wf_id element = pointer.placed
                        ? wf_insert(ir, wf_create_place(ir, &word, &(wf_term){index, 4, count}))
                        : wf_pointer_value(reader, &pointer);
    wf_inst *store = wf_create(ir, SpvOpStore, 0,
                               WF_WORDS(element, wf_zero(ir, wf_type_of(ir, element)->args[1])));
    store->flags = ir->vulkan_memory_model ? WF_NON_PRIVATE : 0;
    wf_insert(ir, store);
    wf_store(ir, counter, wf_binary_by(ir, SpvOpIAdd, index, thread_count(ir)));
    close_loop(ir, &zeroing);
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
        shared_barrier(reader->ir);
    }
}

/* ---- The grid ---- */

static void read_group(wf_reader *reader, bool may_exit) {
    wf_ir *ir = reader->ir;
    flow_into(ir, wf_label(ir));
    reader->prologue = ir->body.last->previous;
    zero_shared_memory(reader);
    if (!reader->options->report_bounds) {
        wf_read_call(reader, reader->entry_point[2], NULL, may_exit);
        return;
    }
    wf_start_faults(ir);
    wf_read_call(reader, reader->entry_point[2], NULL, false);
    wf_id invocation[3];
    for (uint32_t axis = 0; axis < 3; axis++) {
        invocation[axis] = global_id(reader, axis);
    }
    wf_report_fault(reader, invocation);
    if (may_exit) {
        wf_insert(ir, wf_create(ir, SpvOpReturn, 0, 0, NULL));
    }
}

static void read_direct(wf_reader *reader) {
    wf_ir *ir = reader->ir;
    for (uint32_t axis = 0; axis < 3; axis++) {
        reader->group_id[axis] = launched(ir, SpvBuiltInWorkgroupId, axis);
        reader->group_count[axis] = launched(ir, SpvBuiltInNumWorkgroups, axis);
        if (reader->variant & WF_VARIANT_SPLIT) {
            uint32_t at = reader->calling->grid_at + 4 * axis;
            reader->group_id[axis] =
                wf_binary(ir, SpvOpIAdd, reader->group_id[axis], wf_load_argument(ir, at, 32));
            reader->group_count[axis] = wf_load_argument(ir, at + 12, 32);
        }
    }
    read_group(reader, true);
}

/* Each launched group takes every nth group of the grid. The position is kept by axis, because the
 * grid's size may need more than 32 bits. */
static void read_indirect(wf_reader *reader) {
    wf_ir *ir = reader->ir;
    wf_id type = wf_int_type(ir, 32);
    wf_id *counts = reader->group_count;
    wf_id position[3];
    for (uint32_t axis = 0; axis < 3; axis++) {
        wf_place place = {SpvStorageClassStorageBuffer, type, reader->declaration_count,
                          .offset = 4 * axis};
        wf_inst *count = wf_create_place(ir, &place, NULL);
        count->flags = WF_IN_RANGE;
        counts[axis] = wf_load(ir, wf_insert(ir, count));
        position[axis] = wf_local(ir, type);
        wf_store(ir, position[axis],
                 axis ? wf_uint(ir, 0) : launched(ir, SpvBuiltInWorkgroupId, 0));
    }
    wf_id empty =
        wf_compare(ir, SpvOpIEqual, wf_unsigned_min(ir, counts[0], counts[1]), wf_uint(ir, 0));
    wf_id depth = wf_select(ir, empty, wf_uint(ir, 0), counts[2]);

    loop grid = open_loop(ir);
    wf_id carry = wf_uint(ir, 0);
    for (uint32_t axis = 0; axis < 3; axis++) {
        wf_id id = wf_binary(ir, SpvOpIAdd, wf_load(ir, position[axis]), carry);
        if (axis < 2) {
            wf_id count = wf_select(ir, empty, wf_uint(ir, 1), counts[axis]);
            carry = wf_binary(ir, SpvOpUDiv, id, count);
            id = wf_binary(ir, SpvOpUMod, id, count);
        }
        reader->group_id[axis] = id;
        wf_id step = axis ? wf_uint(ir, 0) : launched(ir, SpvBuiltInNumWorkgroups, 0);
        wf_store(ir, position[axis], wf_binary(ir, SpvOpIAdd, id, step));
    }
    go_on_below(ir, &grid, reader->group_id[2], depth);
    read_group(reader, false);
    if (reader->shares) {
        shared_barrier(ir);
    }
    close_loop(ir, &grid);
    wf_insert(ir, wf_create(ir, SpvOpReturn, 0, 0, NULL));
}

void wf_read_entry_point(wf_reader *reader) {
    wf_start_block(reader->ir, wf_label(reader->ir));
    if (reader->variant & WF_VARIANT_INDIRECT) {
        read_indirect(reader);
    } else {
        read_direct(reader);
    }
}
