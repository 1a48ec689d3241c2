/* Types, constants with their specialisation, and operations on values. */
#include "compiler/frontends/overrides.h"
#include "compiler/frontends/spirv/reader.h"
#include "compiler/ir/opcodes.h"
#include "compiler/log.h"

#include <math.h>
#include <string.h>

/* Enumerants that older headers lack. */
enum { OP_CONSTANT_REPLICATE = 4461, OP_SPEC_REPLICATE = 4462, OP_CONSTRUCT_REPLICATE = 4463 };
enum { ENCODING_BFLOAT16 };
enum { DEBUG_LINE = 103, DEBUG_NO_LINE = 104 };

/* ---- Types ---- */

bool wf_is_signed(const wf_reader *reader, uint32_t type) {
    const uint32_t *words = wf_words(reader, type);
    return wf_opcode(words) == SpvOpTypeInt && words[3];
}

uint32_t wf_read_array_length(wf_reader *reader, uint32_t type) {
    uint32_t constant = wf_words(reader, type)[3];
    uint64_t length = wf_read_constant(reader, constant);
    if (wf_is_signed(reader, reader->entries[constant].type)) {
        length =
            (uint64_t)wf_sign_extend(length, wf_words(reader, reader->entries[constant].type)[2]);
    }
    if (length == 0 || length > UINT32_MAX) {
        wf_ir_fail(reader->ir, WEFT_ERROR_INVALID,
                   "an array has the length %lld with these specialization constants",
                   (long long)length);
    }
    return (uint32_t)length;
}

static wf_id read_pointer_type(wf_reader *reader, const uint32_t *words) {
    wf_ir *ir = reader->ir;
    switch (words[2]) {
    case SpvStorageClassPhysicalStorageBuffer:
        return wf_int_type(ir, 64);
    case SpvStorageClassStorageBuffer: /* a buffer's key and an offset */
        return wf_vector_type(ir, wf_int_type(ir, 32), 2);
    case SpvStorageClassWorkgroup:
        return wf_pointer_type(ir, SpvStorageClassWorkgroup, wf_read_type(reader, words[3]));
    default:
        wf_read_type(reader, words[3]);
        wf_refuse_instruction(reader, words);
    }
}

static wf_id translate_type(wf_reader *reader, const uint32_t *words) {
    wf_ir *ir = reader->ir;
    uint32_t op = wf_opcode(words);
    uint32_t count = wf_length(words) - 2;
    uint32_t *args = wf_ir_alloc(ir, count, sizeof *args);
    switch (op) {
    case SpvOpTypeVoid:
    case SpvOpTypeBool:
        break;
    case SpvOpTypeInt:
        return wf_int_type(ir, words[2]);
    case SpvOpTypeFloat:
        if (count > 1 && words[3] != ENCODING_BFLOAT16) {
            wf_refuse_instruction(reader, words);
        }
        return wf_intern(ir, op, 0, count, words + 2);
    case WF_OP_TYPE_COOPERATIVE:
        args[0] = wf_read_type(reader, words[2]);
        for (uint32_t n = 1; n < count; n++) {
            args[n] = wf_uint(ir, (uint32_t)wf_read_constant(reader, words[2 + n]));
        }
        if (wf_constant_bits(ir, args[1]) != SpvScopeSubgroup) {
            wf_ir_refuse(ir, "cooperative matrices of workgroup scope are not supported");
        }
        break;
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
        if (words[3] > 4) {
            wf_ir_refuse(ir, "vectors of %u components are not supported", words[3]);
        }
        return wf_intern(ir, op, 0, WF_WORDS(wf_read_type(reader, words[2]), words[3]));
    case SpvOpTypeArray:
        args[0] = wf_read_type(reader, words[2]);
        args[1] = wf_uint(ir, wf_read_array_length(reader, words[1]));
        break;
    case SpvOpTypeStruct:
        for (uint32_t n = 0; n < count; n++) {
            args[n] = wf_read_type(reader, words[2 + n]);
        }
        break;
    case SpvOpTypePointer:
        return read_pointer_type(reader, words);
    default:
        wf_refuse_opcode(reader, op);
    }
    return wf_intern(ir, op, 0, count, args);
}

wf_id wf_read_type(wf_reader *reader, uint32_t id) {
    wf_entry *entry = &reader->entries[id];
    if (!entry->value) {
        wf_descend(reader);
        entry->value = translate_type(reader, entry->words);
        wf_ascend(reader);
    }
    return entry->value;
}

/* ---- Constants ---- */

static uint64_t specialise_float(wf_ir *ir, const weft_constant *given, uint32_t width) {
    bool real = given->real != 0 || signbit(given->real);
    double value = real ? given->real : (double)given->integer;
    uint64_t bits = wf_float_bits(value, width);
    if (isfinite(value) && !isfinite(wf_float_value(bits, width))) {
        wf_ir_fail(ir, WEFT_ERROR_INVALID,
                   "specialization constant %u is an f%u, and the value is too large for that",
                   given->id, width);
    }
    return bits;
}

static uint64_t specialise_integer(wf_ir *ir, const weft_constant *given, const uint32_t *type) {
    bool boolean = wf_opcode(type) == SpvOpTypeBool;
    uint32_t width = boolean ? 1 : type[2];
    int64_t lowest = !boolean && type[3] ? wf_sign_extend(1ULL << (width - 1), width) : 0;
    int64_t highest = (int64_t)(wf_width_mask(width) + (uint64_t)lowest);
    if (given->real != 0 && given->real != (double)given->integer) {
        wf_ir_fail(ir, WEFT_ERROR_INVALID,
                   "specialization constant %u is %s, but it is given a real number", given->id,
                   boolean ? "a bool" : "an integer");
    }
    if (width < 64 && (given->integer < lowest || given->integer > highest)) {
        wf_ir_fail(ir, WEFT_ERROR_INVALID,
                   "specialization constant %u takes %lld to %lld, but it is given %lld", given->id,
                   (long long)lowest, (long long)highest, (long long)given->integer);
    }
    return (uint64_t)given->integer;
}

static wf_id read_scalar(wf_reader *reader, const uint32_t *words) {
    uint32_t op = wf_opcode(words);
    uint64_t bits = op == SpvOpConstantTrue || op == SpvOpSpecConstantTrue;
    if (wf_length(words) > 3) {
        bits = words[3] | (wf_length(words) > 4 ? (uint64_t)words[4] << 32 : 0);
    }
    wf_id result_type = wf_read_type(reader, words[1]);
    const uint32_t *type = wf_words(reader, words[1]);
    const uint32_t *id = wf_decoration(reader, words[2], SpvDecorationSpecId);
    for (size_t n = 0; id && n < reader->options->constant_count; n++) {
        const weft_constant *given = &reader->options->constants[n];
        if (given->id == *id && wf_is_bfloat(reader->ir, result_type)) {
            wf_ir_refuse(reader->ir, "specializing a bfloat16 constant is not supported");
        }
        if (given->id == *id && wf_is_marked(reader, words[2], WF_CONSTANT_IS_GIVEN)) {
            bits = true;
        } else if (given->id == *id) {
            bits = wf_opcode(type) == SpvOpTypeFloat ? specialise_float(reader->ir, given, type[2])
                                                     : specialise_integer(reader->ir, given, type);
        }
    }
    return wf_constant(reader->ir, result_type, bits);
}

static wf_inst *replicate(wf_ir *ir, wf_id type, wf_id part) {
    uint32_t count = (uint32_t)wf_max(wf_part_count(ir, type), 1);
    wf_inst *inst = wf_create(ir, SpvOpCompositeConstruct, type, count, NULL);
    for (uint32_t n = 0; n < count; n++) {
        inst->args[n] = part;
    }
    return inst;
}

static wf_id evaluate(wf_reader *reader, wf_inst *inst) {
    wf_ir *ir = reader->ir;
    wf_id value = inst->op != SpvOpCompositeConstruct ? wf_fold_specialised(ir, inst)
                  : inst->count                       ? wf_fold(ir, inst)
                                                      : wf_zero(ir, inst->type);
    if (!value) {
        wf_ir_refuse(ir, "Op%s is not supported in a specialization constant",
                     wf_op_name(inst->op));
    }
    return value;
}

static wf_inst *read_constant_operation(wf_reader *reader, const uint32_t *words) {
    wf_inst probe = {.op = words[3]};
    if (probe.op == WF_OP_COOPERATIVE_LENGTH) {
        wf_ir_refuse(reader->ir, "a cooperative matrix's length is not supported in a constant");
    }
    for (uint32_t n = 4; n < wf_length(words); n++) {
        const uint32_t *operand = wf_arg_is_id(&probe, n - 4) ? wf_words(reader, words[n]) : NULL;
        if (operand && (!reader->entries[words[n]].type || wf_opcode(operand) == SpvOpVariable)) {
            wf_ir_fail(reader->ir, WEFT_ERROR_INVALID,
                       "invalid SPIR-V: %%%u is in a specialization constant, and is no constant",
                       words[n]);
        }
    }
    return wf_read_operands(reader, words[3], words[1], wf_length(words) - 4, words + 4);
}

/* 0 for a value that no reached code defines. */
static wf_id translate_constant(wf_reader *reader, const uint32_t *words) {
    uint32_t length = wf_length(words);
    switch (wf_opcode(words)) {
    case SpvOpConstant:
    case SpvOpConstantTrue:
    case SpvOpConstantFalse:
    case SpvOpSpecConstant:
    case SpvOpSpecConstantTrue:
    case SpvOpSpecConstantFalse:
        return read_scalar(reader, words);
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite:
        return evaluate(reader, wf_read_operands(reader, SpvOpCompositeConstruct, words[1],
                                                 length - 3, words + 3));
    case OP_CONSTANT_REPLICATE:
    case OP_SPEC_REPLICATE:
        return evaluate(reader, replicate(reader->ir, wf_read_type(reader, words[1]),
                                          wf_read_value(reader, words[3])));
    case SpvOpSpecConstantOp:
        return evaluate(reader, read_constant_operation(reader, words));
    default:
        if (words < reader->first_function && wf_opcode(words) != SpvOpConstantNull &&
            wf_opcode(words) != SpvOpUndef) {
            wf_refuse_opcode(reader, wf_opcode(words));
        }
        return wf_zero(reader->ir, wf_read_type(reader, words[1]));
    }
}

static bool is_traced_pointer(const wf_reader *reader, const wf_entry *entry) {
    uint32_t op = wf_opcode(entry->words);
    return op == SpvOpVariable || wf_is_chain(op) ||
           ((op == SpvOpCopyObject || op == SpvOpFunctionParameter) &&
            wf_opcode(wf_words(reader, entry->type)) == SpvOpTypePointer);
}

wf_id wf_read_value(wf_reader *reader, uint32_t id) {
    wf_entry *entry = &reader->entries[id];
    if (is_traced_pointer(reader, entry)) {
        wf_pointer *pointer = wf_ir_alloc(reader->ir, 1, sizeof *pointer);
        wf_read_pointer(reader, id, pointer);
        return wf_pointer_value(reader, pointer);
    }
    if (entry->in_variable) {
        return wf_load(reader->ir, entry->value);
    }
    if (!entry->value) {
        wf_descend(reader);
        entry->value = translate_constant(reader, entry->words);
        wf_ascend(reader);
    }
    return entry->value;
}

uint64_t wf_read_constant(wf_reader *reader, uint32_t id) {
    return wf_constant_bits(reader->ir, wf_read_value(reader, id));
}

/* ---- Operations ---- */

wf_inst *wf_read_operands(wf_reader *reader, uint32_t op, uint32_t type, uint32_t count,
                          const uint32_t *operands) {
    if (wf_kind_of(op) == WF_KIND_UNKNOWN || wf_kind_of(op) == WF_KIND_DECLARATION) {
        wf_refuse_opcode(reader, op);
    }
    wf_id result_type = type ? wf_read_type(reader, type) : 0;
    wf_inst *inst = wf_create(reader->ir, op, result_type, count, operands);
    for (uint32_t n = 0; n < count; n++) {
        if (operands[n] && wf_arg_is_id(inst, n)) {
            inst->args[n] = wf_read_value(reader, operands[n]);
        }
    }
    wf_check_shapes(reader->ir, inst);
    return inst;
}

void wf_extend_semantics(wf_ir *ir, wf_id *semantics) {
    uint32_t bits = (uint32_t)wf_constant_bits(ir, *semantics);
    if (bits & SpvMemorySemanticsImageMemoryMask) {
        *semantics = wf_uint(ir, bits | SpvMemorySemanticsUniformMemoryMask);
    }
}

/* Modf and Frexp, whose second result goes through a pointer. */
static wf_id read_two_results(wf_reader *reader, const uint32_t *words, uint32_t operation) {
    wf_ir *ir = reader->ir;
    wf_id x = wf_read_value(reader, words[5]);
    wf_id second = wf_read_type(reader, wf_words(reader, reader->entries[words[6]].type)[3]);
    wf_id pair = wf_intern(ir, SpvOpTypeStruct, 0, WF_WORDS(wf_def(ir, x)->type, second));
    wf_id both = wf_build(ir, WF_OP_GLSL, pair, operation, x);
    wf_write_through(reader, words[6], wf_extract(ir, both, 1));
    return wf_extract(ir, both, 0);
}

static wf_id insert_decorated(wf_reader *reader, wf_inst *inst, uint32_t id) {
    /* A bounds check must see an index that has overflowed. */
    bool trusted = reader->ir->from_c && reader->ir->unchecked;
    inst->flags = wf_decoration_flags(reader, id) & ~(trusted ? 0U : WF_NO_SIGNED_WRAP);
    return wf_insert(reader->ir, inst);
}

/* How the log is to format an argument of debugPrintfEXT. */
static wf_log_value describe_printed(wf_reader *reader, uint32_t id, wf_id value) {
    wf_ir *ir = reader->ir;
    const wf_inst *type = wf_type_of(ir, value);
    bool vector = type->op == SpvOpTypeVector;
    uint32_t op = vector ? wf_def(ir, type->args[0])->op : type->op;
    if (op != SpvOpTypeInt && op != SpvOpTypeFloat && op != SpvOpTypeBool) {
        wf_ir_refuse(ir, "debugPrintfEXT takes only scalars and vectors");
    }
    const uint32_t *declared = wf_words(reader, reader->entries[id].type);
    uint32_t scalar = declared[wf_opcode(declared) == SpvOpTypeVector ? 2 : 1];
    uint32_t width = wf_scalar_width(ir, type->id);
    return (wf_log_value){.count = (uint8_t)(vector ? type->args[1] : 1),
                          .width = (uint8_t)(op == SpvOpTypeFloat ? wf_max(width, 32) : width),
                          .real = op == SpvOpTypeFloat,
                          .is_signed = wf_is_signed(reader, scalar)};
}

static void read_print(wf_reader *reader, const uint32_t *words) {
    enum { FORMAT = 5 };
    wf_ir *ir = reader->ir;
    /* The validator takes any ids for the operands of a non-semantic instruction. */
    for (uint32_t n = FORMAT; n < wf_max(wf_length(words), FORMAT + 1); n++) {
        const wf_entry *entry = n < wf_length(words) ? &reader->entries[words[n]] : NULL;
        if (!entry || (n == FORMAT ? wf_opcode(entry->words) != SpvOpString : !entry->type)) {
            wf_ir_fail(ir, WEFT_ERROR_INVALID, "debugPrintfEXT takes a string and then values");
        }
    }
    wf_inst *print = wf_create(ir, WF_OP_PRINT, 0, 2 * (wf_length(words) - FORMAT) - 1, NULL);
    print->args[0] = wf_uint(ir, (uint32_t)(wf_words(reader, words[FORMAT]) - reader->words));
    for (uint32_t n = FORMAT + 1, arg = 1; n < wf_length(words); n++, arg += 2) {
        print->args[arg + 1] = wf_read_value(reader, words[n]);
        print->args[arg] =
            wf_uint(ir, describe_printed(reader, words[n], print->args[arg + 1]).word);
    }
    wf_insert(ir, print);
}

static wf_id read_extended(wf_reader *reader, const uint32_t *words) {
    const char *set = (const char *)(wf_words(reader, words[3]) + 2);
    if (strcmp(set, "NonSemantic.DebugPrintf") == 0) {
        read_print(reader, words);
    }
    if (strstr(set, "NonSemantic.Shader.DebugInfo.") == set &&
        (words[4] == DEBUG_LINE || words[4] == DEBUG_NO_LINE)) {
        wf_set_line(reader->ir, words[4] == DEBUG_LINE ? (uint32_t)(words - reader->words) : 0);
    }
    if (strncmp(set, "NonSemantic.", strlen("NonSemantic.")) == 0 || strstr(set, "DebugInfo")) {
        return 0;
    }
    if (strcmp(set, "GLSL.std.450") != 0) {
        wf_ir_refuse(reader->ir, "the instruction set %s is not supported", set);
    }
    if (words[4] == GLSLstd450Modf || words[4] == GLSLstd450Frexp) {
        return read_two_results(reader, words,
                                words[4] == GLSLstd450Modf ? GLSLstd450ModfStruct
                                                           : GLSLstd450FrexpStruct);
    }
    wf_inst *inst = wf_read_operands(reader, WF_OP_GLSL, words[1], wf_length(words) - 4, words + 4);
    return insert_decorated(reader, inst, words[2]);
}

/* What has replaced an instruction of SPV_KHR_shader_ballot or SPV_KHR_subgroup_vote, or 0. */
static uint32_t core_subgroup_op(uint32_t op) {
    static const uint32_t pairs[][2] = {
        {SpvOpSubgroupBallotKHR, SpvOpGroupNonUniformBallot},
        {SpvOpSubgroupFirstInvocationKHR, SpvOpGroupNonUniformBroadcastFirst},
        {SpvOpSubgroupReadInvocationKHR, SpvOpGroupNonUniformShuffle},
        {SpvOpSubgroupAllKHR, SpvOpGroupNonUniformAll},
        {SpvOpSubgroupAnyKHR, SpvOpGroupNonUniformAny},
        {SpvOpSubgroupAllEqualKHR, SpvOpGroupNonUniformAllEqual},
    };
    for (size_t n = 0; n < WF_COUNT(pairs); n++) {
        if (pairs[n][0] == op) {
            return pairs[n][1];
        }
    }
    return 0;
}

static wf_id read_older_subgroup(wf_reader *reader, const uint32_t *words) {
    uint32_t operands[] = {0, words[3], words[wf_length(words) - 1]};
    wf_inst *inst = wf_read_operands(reader, core_subgroup_op(wf_opcode(words)), words[1],
                                     wf_length(words) - 2, operands);
    inst->args[0] = wf_uint(reader->ir, SpvScopeSubgroup);
    return wf_insert(reader->ir, inst);
}

wf_id wf_read_operation(wf_reader *reader, const uint32_t *words) {
    wf_ir *ir = reader->ir;
    uint32_t op = wf_opcode(words);
    switch (op) {
    case SpvOpNop:
    case SpvOpAssumeTrueKHR:
        return 0;
    case SpvOpUndef:
        return wf_zero(ir, wf_read_type(reader, words[1]));
    case SpvOpCopyObject:
    case SpvOpCopyLogical:
    case SpvOpExpectKHR:
        return wf_read_value(reader, words[3]);
    case SpvOpConvertUToPtr:
    case SpvOpConvertPtrToU:
        return wf_resize(ir, wf_read_value(reader, words[3]),
                         wf_scalar_width(ir, wf_read_type(reader, words[1])));
    case OP_CONSTRUCT_REPLICATE:
        return wf_insert(
            ir, replicate(ir, wf_read_type(reader, words[1]), wf_read_value(reader, words[3])));
    case WF_OP_COOPERATIVE_LENGTH:
        return wf_build(ir, op, wf_int_type(ir, 32), wf_read_type(reader, words[3]));
    case SpvOpExtInst:
        return read_extended(reader, words);
    default:
        break;
    }
    if (core_subgroup_op(op)) {
        return read_older_subgroup(reader, words);
    }
    uint32_t id = wf_result_id(words);
    uint32_t skipped = id ? 3 : 1;
    wf_inst *inst = wf_read_operands(reader, op, id ? words[1] : 0, wf_length(words) - skipped,
                                     words + skipped);
    if (op == SpvOpControlBarrier || op == SpvOpMemoryBarrier) {
        wf_extend_semantics(ir, &inst->args[inst->count - 1]);
    }
    return insert_decorated(reader, inst, id);
}
