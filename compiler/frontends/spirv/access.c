/* Reads loads, stores and atomics. In memory with an explicit layout, a value is moved in the
 * widest pieces that are aligned when the buffer's start is. wf_split_wide_accesses() splits them
 * again for unaligned views. */
#include "compiler/frontends/spirv/reader.h"
#include "compiler/ir/opcodes.h"

#define MAX_PIECE_SIZE 16
#define ACCESS_FLAGS                                                                               \
    (WF_VOLATILE | WF_COHERENT | WF_GROUP_COHERENT | WF_NON_PRIVATE | WF_NON_TEMPORAL)

typedef struct access {
    wf_reader *reader;
    wf_pointer pointer;
    uint32_t flags;
    uint32_t alignment; /* of the address that `origin` stands for */
    uint64_t origin;
} access;

static uint32_t lowest_bit(uint64_t bits) {
    return (uint32_t)wf_min(bits & (0 - bits), MAX_PIECE_SIZE);
}

/* Returns how many words the operands take. */
static uint32_t read_memory_operands(access *to, const uint32_t *words, const uint32_t *end) {
    if (words >= end) {
        return 0;
    }
    uint32_t mask = words[0];
    uint32_t used = 1;
    to->flags |= mask & SpvMemoryAccessVolatileMask ? WF_VOLATILE : 0;
    to->flags |= mask & SpvMemoryAccessNontemporalMask ? WF_NON_TEMPORAL : 0;
    to->flags |= mask & SpvMemoryAccessNonPrivatePointerMask ? WF_NON_PRIVATE : 0;
    if (mask & SpvMemoryAccessAlignedMask) {
        if (to->pointer.space == SpvStorageClassPhysicalStorageBuffer) {
            to->alignment = lowest_bit(words[used] | MAX_PIECE_SIZE);
        }
        used++;
    }
    uint32_t scopes =
        mask & (SpvMemoryAccessMakePointerAvailableMask | SpvMemoryAccessMakePointerVisibleMask);
    for (; scopes; scopes &= scopes - 1) {
        uint64_t scope = wf_read_constant(to->reader, words[used++]);
        bool near = scope >= SpvScopeWorkgroup && scope <= SpvScopeInvocation;
        to->flags |= near ? WF_GROUP_COHERENT : WF_COHERENT;
    }
    return used;
}

static void begin(access *to, wf_reader *reader, uint32_t pointer) {
    *to = (access){.reader = reader, .alignment = 1};
    wf_read_pointer(reader, pointer, &to->pointer);
    if (to->pointer.at_array || to->pointer.space == SpvStorageClassUniformConstant) {
        wf_ir_refuse(reader->ir, "copying an image or a whole array of buffers is not supported");
    }
    if (to->pointer.space == SpvStorageClassPhysicalStorageBuffer) {
        to->origin = to->pointer.layout.offset;
    } else if (to->pointer.space == SpvStorageClassStorageBuffer ||
               to->pointer.space == SpvStorageClassWorkgroup) {
        uint64_t strides = MAX_PIECE_SIZE;
        for (uint32_t n = 0; n < to->pointer.term_count; n++) {
            strides |= to->pointer.terms[n].stride;
        }
        to->alignment = lowest_bit(strides);
    }
}

static wf_id insert_place(const access *to, wf_id type, uint64_t offset) {
    wf_ir *ir = to->reader->ir;
    const wf_pointer *pointer = &to->pointer;
    if (offset > INT32_MAX) {
        wf_ir_refuse(ir, "a member lies %llu bytes into its block; the limit is %d",
                     (unsigned long long)offset, INT32_MAX);
    }
    if (wf_def(ir, wf_scalar_type(ir, type))->op == SpvOpTypeBool) {
        wf_ir_refuse(ir, "a bool in memory with an explicit layout is not supported");
    }
    wf_place place = {pointer->space, type,           pointer->slot,      (uint32_t)offset,
                      pointer->base,  pointer->guard, pointer->term_count};
    wf_inst *inst = wf_create_place(ir, &place, pointer->terms);
    inst->flags =
        (to->reader->non_uniform ? WF_NON_UNIFORM : 0) | (pointer->in_range ? WF_IN_RANGE : 0);
    return wf_insert(ir, inst);
}

static uint32_t flags_of(const access *to, const wf_memory_layout *layout) {
    bool shared = to->pointer.placed || to->pointer.space == SpvStorageClassWorkgroup;
    bool constant = to->pointer.space == SpvStorageClassPushConstant;
    return shared && !constant ? (to->flags | layout->flags) & ACCESS_FLAGS : 0;
}

/* Stores `value`, or if that is 0 loads a value of `type`. */
static wf_id move(const access *to, const wf_memory_layout *layout, wf_id type, wf_id value) {
    wf_ir *ir = to->reader->ir;
    wf_id pointer = to->pointer.placed ? insert_place(to, type, layout->offset)
                                       : wf_pointer_value(to->reader, &to->pointer);
    wf_id result = value ? wf_build(ir, SpvOpStore, 0, pointer, value) : wf_load(ir, pointer);
    wf_def(ir, result)->flags = flags_of(to, layout);
    return result;
}

/* How many of a vector's components, from `part` on, one access can take. */
static uint32_t piece_length(const access *to, const wf_memory_layout *part, uint32_t size,
                             uint32_t left) {
    uint32_t aligned = lowest_bit(to->alignment | (part->offset - to->origin)) / size;
    uint32_t length = (uint32_t)wf_min(aligned, left);
    return part->row_major || length < 2 ? 1 : length & ~1U;
}

static wf_id move_vector(const access *to, const wf_memory_layout *layout, wf_id type,
                         wf_id value) {
    wf_ir *ir = to->reader->ir;
    wf_id scalar = wf_scalar_type(ir, type);
    uint32_t count = wf_part_count(ir, type);
    wf_id pieces[4];
    uint32_t piece_count = 0;
    for (uint32_t n = 0, length; n < count; n += length) {
        wf_memory_layout part = wf_part_layout(to->reader, layout, n);
        length = piece_length(to, &part, (uint32_t)wf_type_size(ir, scalar), count - n);
        if (length == count) {
            return move(to, layout, type, value);
        }
        wf_id piece_type = wf_vector_type(ir, scalar, length);
        wf_id piece = 0;
        if (value) {
            piece = length == 1
                        ? wf_extract(ir, value, n)
                        : wf_build(ir, SpvOpVectorShuffle, piece_type, value, value, n, n + 1);
        }
        pieces[piece_count++] = move(to, &part, piece_type, piece);
    }
    return value ? 0
                 : wf_insert(ir, wf_create(ir, SpvOpCompositeConstruct, type, piece_count, pieces));
}

static wf_id move_parts(const access *to, const wf_memory_layout *layout, wf_id value) {
    wf_ir *ir = to->reader->ir;
    wf_id type = wf_read_type(to->reader, layout->type);
    uint32_t op = wf_def(ir, type)->op;
    uint32_t count = wf_part_count(ir, type);
    if (!to->pointer.placed || (!count && op != SpvOpTypeStruct)) {
        return move(to, layout, type, value);
    }
    if (op == SpvOpTypeVector) {
        return move_vector(to, layout, type, value);
    }
    wf_descend(to->reader);
    wf_inst *whole = wf_create(ir, SpvOpCompositeConstruct, type, count, NULL);
    for (uint32_t n = 0; n < count; n++) {
        wf_memory_layout part = wf_part_layout(to->reader, layout, n);
        whole->args[n] = move_parts(to, &part, value ? wf_extract(ir, value, n) : 0);
    }
    wf_ascend(to->reader);
    return value || !count ? wf_zero(ir, type) : wf_insert(ir, whole);
}

static wf_id transfer(wf_reader *reader, uint32_t pointer, wf_id value, const uint32_t *operands,
                      const uint32_t *end) {
    access to;
    begin(&to, reader, pointer);
    read_memory_operands(&to, operands, end);
    return move_parts(&to, &to.pointer.layout, value);
}

void wf_write_through(wf_reader *reader, uint32_t pointer, wf_id value) {
    transfer(reader, pointer, value, NULL, NULL);
}

/* One set of memory operands is for both sides; of two, the first is the target's. */
static void read_copy(wf_reader *reader, const uint32_t *words, const uint32_t *end) {
    access skipped = {.reader = reader};
    const uint32_t *second = words + 3 + read_memory_operands(&skipped, words + 3, end);
    wf_id value = transfer(reader, words[2], 0, second < end ? second : words + 3, end);
    transfer(reader, words[1], value, words + 3, end);
}

static wf_id read_atomic(wf_reader *reader, const uint32_t *words) {
    wf_ir *ir = reader->ir;
    uint32_t op = wf_opcode(words);
    uint32_t first = op == SpvOpAtomicStore ? 1 : 3;
    uint32_t count = wf_length(words) - first;
    uint32_t operands[6] = {0};
    for (uint32_t n = 1; n < count; n++) {
        operands[n] = words[first + n];
    }
    wf_inst *inst = wf_read_operands(reader, op, first == 1 ? 0 : words[1], count, operands);
    wf_extend_semantics(ir, &inst->args[2]);
    if (op == SpvOpAtomicCompareExchange) {
        wf_extend_semantics(ir, &inst->args[3]);
    }
    access to;
    begin(&to, reader, words[first]);
    wf_id type = wf_read_type(reader, to.pointer.layout.type);
    if (wf_part_count(ir, type)) {
        wf_ir_refuse(ir, "Op%s on a vector is not supported", wf_op_name(op));
    }
    inst->flags = flags_of(&to, &to.pointer.layout);
    inst->args[0] = to.pointer.placed ? insert_place(&to, type, to.pointer.layout.offset)
                                      : wf_pointer_value(reader, &to.pointer);
    return wf_insert(ir, inst);
}

/* (pointer, the matrix of a store, layout, optional stride, optional memory operands) */
static wf_id read_matrix_access(wf_reader *reader, const uint32_t *words) {
    wf_ir *ir = reader->ir;
    const uint32_t *end = words + wf_length(words);
    bool loads = wf_opcode(words) == WF_OP_COOPERATIVE_LOAD;
    const uint32_t *given = words + (loads ? 3 : 1);
    uint32_t count = loads ? 3 : 4;
    uint32_t operands[4] = {0};
    for (uint32_t n = 1; n < count && given + n < end; n++) {
        operands[n] = given[n];
    }
    wf_inst *inst =
        wf_read_operands(reader, wf_opcode(words), loads ? words[1] : 0, count, operands);
    wf_id *stride = &inst->args[count - 1];
    *stride = *stride ? wf_resize(ir, *stride, 32) : wf_uint(ir, 0);
    if (wf_constant_bits(ir, inst->args[count - 2]) > 1) {
        wf_ir_refuse(ir, "cooperative matrices are supported in row- and column-major layout only");
    }
    access to;
    begin(&to, reader, given[0]);
    read_memory_operands(&to, given + count, end);
    inst->flags = flags_of(&to, &to.pointer.layout);
    if (!to.pointer.placed) {
        inst->args[0] = wf_pointer_value(reader, &to.pointer);
        return wf_insert(ir, inst);
    }
    wf_id type = wf_read_type(reader, to.pointer.layout.type);
    uint64_t size = wf_type_size(ir, type);
    if (wf_part_count(ir, type) && lowest_bit(size) != size) {
        *stride = wf_binary_by(ir, SpvOpIMul, *stride, wf_part_count(ir, type));
        type = wf_scalar_type(ir, type);
    }
    inst->args[0] = insert_place(&to, type, to.pointer.layout.offset);
    return wf_insert(ir, inst);
}

static wf_id read_array_length(wf_reader *reader, const uint32_t *words) {
    wf_ir *ir = reader->ir;
    access to;
    begin(&to, reader, words[3]);
    if (to.pointer.space != SpvStorageClassStorageBuffer) {
        wf_ir_refuse(ir, "an array behind a buffer address has no length");
    }
    wf_memory_layout array = wf_part_layout(reader, &to.pointer.layout, words[4]);
    wf_id type = wf_read_type(reader, words[1]);
    wf_id place = insert_place(&to, wf_int_type(ir, 32), array.offset);
    return wf_build(ir, WF_OP_ARRAY_LENGTH, type, place, wf_part_stride(reader, &array));
}

/* A pointer into a buffer is a pair of the buffer's key and an offset. A pointer into shared memory
 * stays a pointer. */
static wf_id compare_pointers(wf_reader *reader, const uint32_t *words) {
    wf_ir *ir = reader->ir;
    uint32_t op = wf_opcode(words);
    wf_id type = wf_read_type(reader, words[1]);
    wf_id a = wf_read_value(reader, words[3]);
    wf_id b = wf_read_value(reader, words[4]);
    if (wf_type_of(ir, a)->op == SpvOpTypePointer) {
        return wf_build(ir, op, type, a, b);
    }
    if (op != SpvOpPtrDiff) {
        wf_id same = wf_build(ir, SpvOpIEqual, wf_vector_type(ir, type, 2), a, b);
        same = wf_build(ir, SpvOpAll, type, same);
        return op == SpvOpPtrEqual ? same : wf_build(ir, SpvOpLogicalNot, type, same);
    }
    wf_memory_layout array = {.type = reader->entries[words[3]].type};
    wf_id bytes = wf_binary(ir, SpvOpISub, wf_extract(ir, a, 1), wf_extract(ir, b, 1));
    return wf_build(ir, SpvOpSConvert, type,
                    wf_binary_by(ir, SpvOpSDiv, bytes, wf_part_stride(reader, &array)));
}

bool wf_read_access(wf_reader *reader, const uint32_t *words, wf_id *result) {
    const uint32_t *end = words + wf_length(words);
    uint32_t op = wf_opcode(words);
    *result = 0;
    if (op == SpvOpLoad) {
        *result = transfer(reader, words[3], 0, words + 4, end);
    } else if (op == SpvOpStore) {
        transfer(reader, words[1], wf_read_value(reader, words[2]), words + 3, end);
    } else if (op == SpvOpCopyMemory) {
        read_copy(reader, words, end);
    } else if (op == WF_OP_COOPERATIVE_LOAD || op == WF_OP_COOPERATIVE_STORE) {
        *result = read_matrix_access(reader, words);
    } else if (op == SpvOpArrayLength) {
        *result = read_array_length(reader, words);
    } else if (op == SpvOpPtrEqual || op == SpvOpPtrNotEqual || op == SpvOpPtrDiff) {
        *result = compare_pointers(reader, words);
    } else if (wf_kind_of(op) == WF_KIND_ATOMIC || op == SpvOpAtomicStore) {
        *result = read_atomic(reader, words);
    } else {
        return false;
    }
    return true;
}
