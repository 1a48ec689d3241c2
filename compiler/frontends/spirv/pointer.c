/* Reads pointers. Each use follows its pointer back to a variable. In memory with an explicit
 * layout, the access chains on the way become a constant offset and a sum of index * stride. */
#include "compiler/frontends/spirv/reader.h"
#include "compiler/log.h"

/* ---- Layout ---- */

static uint32_t array_stride(wf_reader *reader, uint32_t type) {
    const uint32_t *stride = wf_decoration(reader, type, SpvDecorationArrayStride);
    if (!stride || !*stride) {
        wf_ir_fail(reader->ir, WEFT_ERROR_INVALID, "invalid SPIR-V: %%%u has no ArrayStride", type);
    }
    return *stride;
}

static uint32_t size_of(wf_reader *reader, uint32_t type) {
    return (uint32_t)wf_type_size(reader->ir, wf_read_type(reader, type));
}

uint32_t wf_part_stride(wf_reader *reader, const wf_memory_layout *layout) {
    const uint32_t *type = wf_words(reader, layout->type);
    switch (wf_opcode(type)) {
    case SpvOpTypeVector:
        return layout->row_major ? layout->matrix_stride : size_of(reader, type[2]);
    case SpvOpTypeMatrix:
        if (!layout->matrix_stride) {
            wf_ir_refuse(reader->ir, "a pointer to a matrix with no MatrixStride is not supported");
        }
        return layout->row_major ? size_of(reader, wf_words(reader, type[2])[2])
                                 : layout->matrix_stride;
    default:
        return array_stride(reader, layout->type);
    }
}

static bool holds_matrices(const wf_reader *reader, uint32_t type) {
    const uint32_t *words = wf_words(reader, type);
    while (wf_opcode(words) == SpvOpTypeArray || wf_opcode(words) == SpvOpTypeRuntimeArray) {
        words = wf_words(reader, words[2]);
    }
    return wf_opcode(words) == SpvOpTypeMatrix;
}

wf_memory_layout wf_part_layout(wf_reader *reader, const wf_memory_layout *layout, uint32_t n) {
    const uint32_t *type = wf_words(reader, layout->type);
    wf_memory_layout part = *layout;
    if (wf_opcode(type) != SpvOpTypeStruct) {
        part.type = type[2];
        part.offset += (uint64_t)n * wf_part_stride(reader, layout);
        return part;
    }
    const wf_member *member = &wf_members(reader, layout->type)[n];
    part.type = member->type;
    part.offset += member->offset;
    part.matrix_stride = member->matrix_stride;
    part.row_major = member->row_major && holds_matrices(reader, member->type);
    part.flags |= member->flags;
    return part;
}

/* How many parts an array, matrix or vector is declared with; 0 for other types. */
static uint32_t declared_length(wf_reader *reader, uint32_t type) {
    const uint32_t *words = wf_words(reader, type);
    if (wf_opcode(words) == SpvOpTypeVector || wf_opcode(words) == SpvOpTypeMatrix) {
        return words[3];
    }
    return wf_opcode(words) == SpvOpTypeArray ? wf_read_array_length(reader, type) : 0;
}

uint64_t wf_layout_end(wf_reader *reader, const wf_memory_layout *layout) {
    const uint32_t *type = wf_words(reader, layout->type);
    bool structure = wf_opcode(type) == SpvOpTypeStruct;
    uint32_t count = structure ? wf_length(type) - 2 : declared_length(reader, layout->type);
    if (!count) {
        return layout->offset + size_of(reader, layout->type);
    }
    wf_descend(reader);
    uint64_t end = 0;
    for (uint32_t n = structure ? 0 : count - 1; n < count; n++) {
        wf_memory_layout part = wf_part_layout(reader, layout, n);
        end = wf_max(end, wf_layout_end(reader, &part));
    }
    wf_ascend(reader);
    return end;
}

/* ---- Variables ---- */

/* Private and Input variables become locals that the prologue sets. */
static wf_id localise(wf_reader *reader, const uint32_t *words, wf_id type) {
    wf_ir *ir = reader->ir;
    wf_id local = wf_local(ir, type);
    wf_inst *position = wf_set_cursor(ir, reader->prologue);
    if (words[3] == SpvStorageClassInput) {
        wf_store(ir, local, wf_read_builtin(reader, words[2], type));
    } else if (words[3] == SpvStorageClassPrivate && wf_length(words) > 4) {
        wf_store(ir, local, wf_read_value(reader, words[4]));
    }
    wf_set_cursor(ir, position);
    return local;
}

static wf_id declare_variable(wf_reader *reader, const uint32_t *words, uint32_t pointee) {
    wf_ir *ir = reader->ir;
    wf_id type = wf_read_type(reader, pointee);
    if (words[3] == SpvStorageClassPrivate || words[3] == SpvStorageClassInput ||
        words[3] == SpvStorageClassFunction) {
        return localise(reader, words, type);
    }
    wf_inst *variable = wf_create(ir, SpvOpVariable, wf_read_type(reader, words[1]),
                                  WF_WORDS(SpvStorageClassWorkgroup));
    wf_link(&ir->globals, NULL, variable);
    return variable->id;
}

static void read_shared_block(wf_reader *reader, wf_entry *entry, wf_pointer *pointer) {
    wf_ir *ir = reader->ir;
    pointer->placed = true;
    if (!entry->value) {
        uint64_t end = wf_round_up(wf_layout_end(reader, &pointer->layout), 4);
        ir->placed_shared_size = (uint32_t)wf_min(wf_max(ir->placed_shared_size, end), INT32_MAX);
        entry->value = wf_uint(ir, 0); /* measured */
    }
}

static void read_variable(wf_reader *reader, uint32_t id, wf_pointer *pointer) {
    wf_entry *entry = &reader->entries[id];
    pointer->layout.flags = wf_decoration_flags(reader, id);
    if (pointer->space == SpvStorageClassUniformConstant &&
        reader->declarations[entry->resource].variable != id) {
        wf_read_type(reader, pointer->layout.type);
        wf_refuse_instruction(reader, entry->words);
    }
    if (pointer->space == SpvStorageClassStorageBuffer ||
        pointer->space == SpvStorageClassUniformConstant) {
        pointer->placed = true;
        pointer->slot = entry->resource;
        pointer->at_array = reader->ir->resources[pointer->slot].arrayed;
    } else if (pointer->space == SpvStorageClassPushConstant) {
        pointer->placed = true;
        reader->push_variable = id;
    } else if (pointer->space == SpvStorageClassWorkgroup &&
               wf_decoration(reader, pointer->layout.type, SpvDecorationBlock)) {
        read_shared_block(reader, entry, pointer);
    } else {
        if (!entry->value) {
            entry->value = declare_variable(reader, entry->words, pointer->layout.type);
        }
        pointer->base = entry->value;
    }
}

/* ---- Chains ---- */

bool wf_is_chain(uint32_t op) {
    return op == SpvOpAccessChain || op == SpvOpInBoundsAccessChain || op == SpvOpPtrAccessChain;
}

static void add_term(wf_reader *reader, wf_pointer *pointer, wf_term term) {
    /* One term is kept free for the shift that wf_apply_views() adds. */
    if (pointer->term_count == WF_MAX_TERMS - 1) {
        wf_ir_refuse(reader->ir, "an access with over %d indices is not supported",
                     WF_MAX_TERMS - 1);
    }
    pointer->terms[pointer->term_count++] = term;
}

static wf_id read_index(wf_reader *reader, uint32_t id, uint32_t least_width) {
    wf_ir *ir = reader->ir;
    wf_id index = wf_read_value(reader, id);
    if (wf_width_of(ir, index) >= least_width) {
        return index;
    }
    uint32_t op = wf_is_signed(reader, reader->entries[id].type) ? SpvOpSConvert : SpvOpUConvert;
    return wf_build(ir, op, wf_int_type(ir, least_width), index);
}

static void choose_element(wf_reader *reader, wf_pointer *pointer, uint32_t id) {
    wf_ir *ir = reader->ir;
    wf_id index = read_index(reader, id, 32);
    wf_id count = wf_constant(ir, wf_def(ir, index)->type, ir->resources[pointer->slot].count);
    pointer->at_array = false;
    pointer->layout.type = reader->declarations[pointer->slot].block_type;
    pointer->base = wf_resize(ir, index, 32);
    if (!ir->unchecked) {
        pointer->guard = wf_compare(ir, SpvOpULessThan, index, count);
        wf_fault_site site = {.kind = WF_FAULT_ELEMENT, .is_signed = true};
        if (ir->report_bounds && ir->resources[pointer->slot].type != WEFT_RESOURCE_SAMPLER) {
            wf_build(ir, WF_OP_EXPECT, 0, site.word, pointer->slot, pointer->guard, index);
        }
        pointer->base = wf_select(ir, pointer->guard, pointer->base, wf_uint(ir, 0));
    }
}

static void step_into(wf_reader *reader, wf_pointer *pointer, uint32_t id) {
    wf_memory_layout *layout = &pointer->layout;
    const uint32_t *type = wf_words(reader, layout->type);
    bool structure = wf_opcode(type) == SpvOpTypeStruct;
    uint32_t member = structure ? (uint32_t)wf_read_constant(reader, id) : 0;
    if (!pointer->placed) {
        wf_id index = structure ? wf_uint(reader->ir, member) : read_index(reader, id, 32);
        add_term(reader, pointer, (wf_term){.index = index});
        layout->type = type[2 + member];
        return;
    }
    if (!structure) {
        bool is_signed = wf_is_signed(reader, reader->entries[id].type);
        bool address = pointer->space == SpvStorageClassPhysicalStorageBuffer;
        wf_term term = {read_index(reader, id, address && is_signed ? 64 : 32),
                        wf_part_stride(reader, layout), declared_length(reader, layout->type)};
        if (!term.length && is_signed && wf_width_of(reader->ir, term.index) == 32) {
            term.length = 1U << 31;
        }
        add_term(reader, pointer, term);
    }
    *layout = wf_part_layout(reader, layout, member);
}

/* ---- Pointers as values ---- */

static wf_id address_value(wf_ir *ir, const wf_pointer *pointer) {
    wf_id address = wf_binary_by(ir, SpvOpIAdd, pointer->base, pointer->layout.offset);
    for (uint32_t n = 0; n < pointer->term_count; n++) {
        wf_id index = wf_resize(ir, pointer->terms[n].index, 64);
        address = wf_binary(ir, SpvOpIAdd, address,
                            wf_binary_by(ir, SpvOpIMul, index, pointer->terms[n].stride));
    }
    return address;
}

/* Adds `index * stride` to `*offset`, and gives whether that did not wrap. */
static wf_id advance(wf_ir *ir, wf_id *offset, wf_id index, uint32_t stride) {
    wf_id room =
        wf_binary_by(ir, SpvOpUDiv, wf_build(ir, SpvOpNot, wf_int_type(ir, 32), *offset), stride);
    wf_id bytes = wf_binary_by(ir, SpvOpIMul, wf_resize(ir, index, 32), stride);
    *offset = wf_binary(ir, SpvOpIAdd, *offset, bytes);
    return wf_compare(ir, SpvOpULessThanEqual, index, wf_resize(ir, room, wf_width_of(ir, index)));
}

/* A pointer whose offset wraps gets key 0, which is no buffer's. */
static wf_id pack(wf_ir *ir, wf_id valid, wf_id key, wf_id offset) {
    key = valid ? wf_select(ir, valid, key, wf_uint(ir, 0)) : key;
    return wf_build(ir, SpvOpCompositeConstruct, wf_vector_type(ir, wf_int_type(ir, 32), 2), key,
                    offset);
}

static wf_id buffer_value(wf_reader *reader, const wf_pointer *pointer) {
    wf_ir *ir = reader->ir;
    if (pointer->at_array || pointer->layout.offset > UINT32_MAX) {
        wf_ir_refuse(ir, "a variable pointer must lead into the first 4 GiB of one buffer");
    }
    wf_id key = pointer->base ? pointer->base : wf_uint(ir, 0);
    if (pointer->slot != WF_ANY_BUFFER) {
        ir->resources[pointer->slot].escapes = true;
        key = wf_binary_by(ir, SpvOpIAdd, key, WF_BUFFER_KEY(pointer->slot));
    }
    wf_id valid = pointer->guard;
    wf_id offset = wf_uint(ir, (uint32_t)pointer->layout.offset);
    for (uint32_t n = 0; n < pointer->term_count; n++) {
        const wf_term *term = &pointer->terms[n];
        valid = wf_both(ir, valid, advance(ir, &offset, term->index, term->stride));
    }
    return pack(ir, valid, key, offset);
}

wf_id wf_pointer_value(wf_reader *reader, const wf_pointer *pointer) {
    wf_ir *ir = reader->ir;
    if (pointer->space == SpvStorageClassPhysicalStorageBuffer) {
        return address_value(ir, pointer);
    }
    if (pointer->space == SpvStorageClassStorageBuffer) {
        return buffer_value(reader, pointer);
    }
    if (pointer->placed) {
        wf_ir_refuse(
            ir,
            "variable pointers to images or into shared blocks with a layout are not supported");
    }
    if (!pointer->term_count) {
        return pointer->base;
    }
    SpvStorageClass space = (SpvStorageClass)wf_type_of(ir, pointer->base)->args[0];
    wf_id type = wf_pointer_type(ir, space, wf_read_type(reader, pointer->layout.type));
    wf_inst *chain = wf_create(ir, SpvOpAccessChain, type, 1 + pointer->term_count, NULL);
    chain->args[0] = pointer->base;
    for (uint32_t n = 0; n < pointer->term_count; n++) {
        chain->args[1 + n] = pointer->terms[n].index;
    }
    return wf_insert(ir, chain);
}

/* Sets `pointer` from a pointer that was held as a value, keeping its type. */
static void unpack(wf_reader *reader, wf_pointer *pointer, wf_id value) {
    wf_ir *ir = reader->ir;
    *pointer = (wf_pointer){.space = pointer->space, .layout = pointer->layout, .base = value};
    pointer->layout.offset = 0;
    pointer->placed = wf_type_of(ir, value)->op != SpvOpTypePointer;
    if (pointer->space == SpvStorageClassStorageBuffer) {
        pointer->slot = WF_ANY_BUFFER;
        pointer->base = wf_extract(ir, value, 0);
        add_term(reader, pointer, (wf_term){wf_extract(ir, value, 1), 1, 0});
    }
}

static wf_id move_in_buffer(wf_ir *ir, wf_id packed, wf_id element, uint32_t stride) {
    wf_id type = wf_def(ir, element)->type;
    wf_id start = wf_extract(ir, packed, 1);
    wf_id forward = start;
    wf_id fits = advance(ir, &forward, element, stride);
    wf_id behind =
        wf_resize(ir, wf_binary_by(ir, SpvOpUDiv, start, stride), wf_scalar_width(ir, type));
    wf_id fits_behind =
        wf_compare(ir, SpvOpULessThanEqual, wf_build(ir, SpvOpSNegate, type, element), behind);
    wf_id negative = wf_compare(ir, SpvOpSLessThan, element, wf_zero(ir, type));
    return pack(ir, wf_select(ir, negative, fits_behind, fits), wf_extract(ir, packed, 0), forward);
}

/* The Element operand of OpPtrAccessChain, which is signed. */
static void step_across(wf_reader *reader, wf_pointer *pointer, const uint32_t *words) {
    wf_ir *ir = reader->ir;
    wf_id value = wf_pointer_value(reader, pointer);
    wf_id element = read_index(reader, words[4], 32);
    if (!pointer->placed) {
        unpack(reader, pointer, wf_binary(ir, SpvOpPtrAccessChain, value, element));
        return;
    }
    uint32_t stride = array_stride(reader, reader->entries[words[3]].type);
    if (pointer->space == SpvStorageClassStorageBuffer) {
        unpack(reader, pointer, move_in_buffer(ir, value, element, stride));
        return;
    }
    unpack(reader, pointer, value);
    element = wf_build(ir, SpvOpSConvert, wf_int_type(ir, 64), element);
    add_term(reader, pointer, (wf_term){element, stride, 0});
}

static void read_chain(wf_reader *reader, const uint32_t *words, wf_pointer *pointer) {
    wf_read_pointer(reader, words[3], pointer);
    uint32_t n = 4;
    if (wf_opcode(words) == SpvOpPtrAccessChain) {
        step_across(reader, pointer, words);
        n++;
    }
    for (; n < wf_length(words); n++) {
        if (pointer->at_array) {
            choose_element(reader, pointer, words[n]);
        } else {
            step_into(reader, pointer, words[n]);
        }
    }
}

void wf_read_pointer(wf_reader *reader, uint32_t id, wf_pointer *pointer) {
    const wf_entry *entry = &reader->entries[id];
    const uint32_t *type = wf_words(reader, entry->type);
    if (wf_opcode(type) != SpvOpTypePointer) {
        wf_refuse_opcode(reader, wf_opcode(type));
    }
    uint32_t op = wf_opcode(entry->words);
    wf_descend(reader);
    if (wf_is_chain(op)) {
        read_chain(reader, entry->words, pointer);
    } else if (op == SpvOpImageTexelPointer) {
        wf_point_at_texel(reader, entry->words, pointer);
    } else if (op == SpvOpCopyObject || op == SpvOpFunctionParameter) {
        wf_read_pointer(reader, op == SpvOpCopyObject ? entry->words[3] : entry->argument, pointer);
    } else {
        bool uniform = type[2] == SpvStorageClassUniform;
        *pointer = (wf_pointer){.space = uniform ? SpvStorageClassStorageBuffer : type[2],
                                .layout.type = type[3]};
        if (op == SpvOpVariable) {
            read_variable(reader, id, pointer);
        } else {
            unpack(reader, pointer, wf_read_value(reader, id));
        }
    }
    wf_ascend(reader);
}
