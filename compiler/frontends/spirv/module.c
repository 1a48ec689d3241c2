/* The index of a module: its ids, decorations, buffers and entry point. */
#define SPV_ENABLE_UTILITY_CODE
#include "compiler/frontends/spirv/reader.h"

#include <spirv-tools/libspirv.h>
#include <stdio.h>
#include <string.h>

#define DEFAULT_UNSIZED_LENGTH 8

/* Older headers lack this. */
enum { FAST_MATH_CONTRACT = 0x10000 };

// NOLINTNEXTLINE(readability-redundant-declaration): gives the header's inline function a body
extern inline void SpvHasResultAndType(SpvOp opcode, bool *hasResult, bool *hasResultType);

uint32_t wf_result_id(const uint32_t *words) {
    bool result;
    bool typed;
    SpvHasResultAndType((SpvOp)wf_opcode(words), &result, &typed);
    return result ? words[1 + typed] : 0;
}

void wf_descend(wf_reader *reader) {
    if (++reader->depth > WF_MAX_NESTING) {
        wf_ir_refuse(reader->ir, "calls, types or constants are nested over %d deep",
                     WF_MAX_NESTING);
    }
    if (++reader->work > 4ULL * WF_MAX_INSTRUCTIONS) {
        wf_ir_refuse(reader->ir, "the kernel is too large once its functions are inlined");
    }
}

void wf_ascend(wf_reader *reader) {
    reader->depth--;
}

void wf_refuse_opcode(wf_reader *reader, uint32_t op) {
    if (op == SpvOpTypeImage || op == SpvOpTypeSampler || op == SpvOpTypeSampledImage) {
        wf_ir_refuse(reader->ir, "an image or sampler in a variable, a struct or a choice between "
                                 "values is not supported");
    }
    wf_ir_refuse(reader->ir, "the SPIR-V instruction Op%s is not supported", wf_op_name(op));
}

void wf_refuse_instruction(wf_reader *reader, const uint32_t *words) {
    uint32_t count = WF_HEADER_WORDS + wf_length(words);
    uint32_t *module = wf_ir_alloc(reader->ir, count, sizeof *module);
    memcpy(module, reader->words, WF_HEADER_WORDS * sizeof *module);
    memcpy(module + WF_HEADER_WORDS, words, wf_length(words) * sizeof *module);

    char line[256];
    spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
    spv_text text = NULL;
    spvBinaryToText(context, module, count, SPV_BINARY_TO_TEXT_OPTION_NO_HEADER, &text, NULL);
    (void)snprintf(line, sizeof line, "%s", text ? text->str : wf_op_name(wf_opcode(words)));
    spvTextDestroy(text);
    spvContextDestroy(context);
    wf_ir_refuse(reader->ir, "'%.*s' is not supported", (int)strcspn(line, "\n"), line);
}

/* ---- Decorations ---- */

const uint32_t *wf_decoration(const wf_reader *reader, uint32_t id, SpvDecoration decoration) {
    for (const wf_source_annotation *note = reader->entries[id].notes; note; note = note->next) {
        if (wf_opcode(note->words) == SpvOpDecorate && note->words[2] == (uint32_t)decoration) {
            return note->words + 3;
        }
    }
    return NULL;
}

bool wf_is_marked(const wf_reader *reader, uint32_t id, const char *text) {
    for (const wf_source_annotation *note = reader->entries[id].notes; note; note = note->next) {
        if (wf_opcode(note->words) == SpvOpDecorateString &&
            note->words[2] == SpvDecorationUserSemantic &&
            strcmp((const char *)(note->words + 3), text) == 0) {
            return true;
        }
    }
    return false;
}

/* `words` is a decoration and its operands. */
static uint32_t flag_of(const uint32_t *words) {
    switch (words[0]) {
    case SpvDecorationNoContraction:
        return WF_PRECISE;
    case SpvDecorationFPFastMathMode:
        return words[1] & (FAST_MATH_CONTRACT | SpvFPFastMathModeFastMask) ? 0 : WF_PRECISE;
    case SpvDecorationVolatile:
        return WF_VOLATILE | WF_COHERENT;
    case SpvDecorationCoherent:
        return WF_COHERENT;
    case SpvDecorationUserSemantic: /* The GLSL front end makes this of `nontemporal`. */
        return strcmp((const char *)(words + 1), "nontemporal") == 0 ? WF_NON_TEMPORAL : 0;
    case SpvDecorationNoSignedWrap:
        return WF_NO_SIGNED_WRAP;
    case SpvDecorationRelaxedPrecision:
        return WF_RELAXED;
    case SpvDecorationFPRoundingMode:
        return words[1] == SpvFPRoundingModeRTZ ? WF_ROUND_ZERO : WF_ROUND_EVEN;
    default:
        return 0;
    }
}

uint32_t wf_decoration_flags(const wf_reader *reader, uint32_t id) {
    uint32_t flags = 0;
    for (const wf_source_annotation *note = reader->entries[id].notes; note; note = note->next) {
        if (wf_opcode(note->words) == SpvOpDecorate ||
            wf_opcode(note->words) == SpvOpDecorateString) {
            flags |= flag_of(note->words + 2);
        }
    }
    return flags;
}

static void decorate_member(wf_member *member, const uint32_t *words) {
    member->flags |= flag_of(words);
    if (words[0] == SpvDecorationOffset) {
        member->offset = words[1];
    } else if (words[0] == SpvDecorationMatrixStride) {
        member->matrix_stride = words[1];
    } else if (words[0] == SpvDecorationRowMajor) {
        member->row_major = true;
    }
}

const wf_member *wf_members(wf_reader *reader, uint32_t type) {
    wf_entry *entry = &reader->entries[type];
    if (entry->members) {
        return entry->members;
    }
    uint32_t count = wf_length(entry->words) - 2;
    wf_member *members = wf_ir_alloc(reader->ir, count, sizeof *members);
    for (uint32_t n = 0; n < count; n++) {
        members[n] = (wf_member){.name = "", .type = entry->words[2 + n]};
    }
    for (const wf_source_annotation *note = entry->notes; note; note = note->next) {
        const uint32_t *words = note->words;
        const uint32_t op = wf_opcode(words);
        if (op != SpvOpMemberName && op != SpvOpMemberDecorate && op != SpvOpMemberDecorateString) {
            continue;
        }
        if (words[2] >= count) { /* the validator does not check that of a string */
            wf_ir_fail(reader->ir, WEFT_ERROR_INVALID,
                       "member %u of a struct is decorated, but it has %u", words[2], count);
        }
        if (op == SpvOpMemberName) {
            members[words[2]].name = (const char *)(words + 3);
        } else {
            decorate_member(&members[words[2]], words + 3);
        }
    }
    return entry->members = members;
}

static void add_note(wf_reader *reader, uint32_t id, const uint32_t *words) {
    wf_descend(reader);
    wf_source_annotation *note = wf_ir_alloc(reader->ir, 1, sizeof *note);
    *note = (wf_source_annotation){reader->entries[id].notes, words};
    reader->entries[id].notes = note;
    wf_ascend(reader);
}

static void decorate_group(wf_reader *reader, const uint32_t *words) {
    for (uint32_t n = 2; n < wf_length(words); n++) {
        for (const wf_source_annotation *note = reader->entries[words[1]].notes; note;
             note = note->next) {
            if (wf_opcode(note->words) == SpvOpDecorate) {
                add_note(reader, words[n], note->words);
            }
        }
    }
}

/* ---- The index ---- */

static void note_capability(wf_reader *reader, uint32_t capability) {
    reader->ir->small_types |= capability == SpvCapabilityInt8 ? WEFT_FEATURE_INT8 : 0;
    reader->ir->small_types |= capability == SpvCapabilityInt16 ? WEFT_FEATURE_INT16 : 0;
    reader->ir->small_types |= capability == SpvCapabilityFloat16 ? WEFT_FEATURE_FLOAT16 : 0;
    reader->non_uniform |= capability == SpvCapabilityShaderNonUniform;
}

static bool is_resource(const wf_reader *reader, const uint32_t *words) {
    if (wf_opcode(words) != SpvOpVariable) {
        return false;
    }
    if (words[3] != SpvStorageClassUniformConstant) {
        return words[3] == SpvStorageClassStorageBuffer || words[3] == SpvStorageClassUniform;
    }
    const uint32_t *type = wf_words(reader, wf_words(reader, words[1])[3]);
    bool array = wf_opcode(type) == SpvOpTypeArray || wf_opcode(type) == SpvOpTypeRuntimeArray;
    return wf_is_opaque(reader, type[1 + array]);
}

static void index_instruction(wf_reader *reader, const uint32_t *words) {
    bool result;
    bool typed;
    SpvHasResultAndType((SpvOp)wf_opcode(words), &result, &typed);
    if (result) {
        reader->entries[words[1 + typed]].words = words;
        reader->entries[words[1 + typed]].type = typed ? words[1] : 0;
    }
    reader->ir->resource_count += is_resource(reader, words);
    switch (wf_opcode(words)) {
    case SpvOpCapability:
        note_capability(reader, words[1]);
        break;
    case SpvOpMemoryModel:
        reader->ir->vulkan_memory_model = words[2] == SpvMemoryModelVulkan;
        break;
    case SpvOpName:
    case SpvOpMemberName:
    case SpvOpDecorate:
    case SpvOpMemberDecorate:
    case SpvOpDecorateString:
    case SpvOpMemberDecorateString:
        add_note(reader, words[1], words);
        break;
    case SpvOpGroupDecorate:
        decorate_group(reader, words);
        break;
    case SpvOpGroupMemberDecorate:
        wf_refuse_opcode(reader, wf_opcode(words));
    case SpvOpFunction:
        reader->first_function = reader->first_function ? reader->first_function : words;
        break;
    default:
        break;
    }
}

static void declare_resource(wf_reader *reader, const uint32_t *words, uint32_t number) {
    const uint32_t *set = wf_decoration(reader, words[2], SpvDecorationDescriptorSet);
    const uint32_t *binding = wf_decoration(reader, words[2], SpvDecorationBinding);
    uint32_t block_type = wf_words(reader, words[1])[3];
    wf_resource buffer = {.set = set ? *set : 0, .binding = binding ? *binding : 0, .count = 1};
    if (buffer.set == UINT32_MAX) {
        wf_ir_refuse(reader->ir, "descriptor set %u is not supported", buffer.set);
    }
    const uint32_t *type = wf_words(reader, block_type);
    buffer.unsized = wf_opcode(type) == SpvOpTypeRuntimeArray;
    buffer.arrayed = buffer.unsized || wf_opcode(type) == SpvOpTypeArray;
    if (buffer.arrayed) {
        uint32_t given = reader->options->unsized_array_length;
        buffer.count = given ? given : DEFAULT_UNSIZED_LENGTH;
        buffer.count = buffer.unsized ? buffer.count : wf_read_array_length(reader, type[1]);
        block_type = type[2];
    }
    if (words[3] == SpvStorageClassUniformConstant) {
        wf_declare_image(reader, block_type, &buffer);
    } else if (words[3] == SpvStorageClassUniform &&
               !wf_decoration(reader, block_type, SpvDecorationBufferBlock)) {
        buffer.type = WEFT_RESOURCE_UNIFORM_BUFFER;
    }
    reader->ir->resources[number] = buffer;
    reader->declarations[number] = (wf_declaration){words[2], block_type};
    reader->entries[words[2]].resource = number;
}

/* ---- The entry point ---- */

static _Noreturn void refuse_entry(wf_reader *reader, const char *entry) {
    char names[256] = "";
    WF_EACH_WORDS(words, reader->words + WF_HEADER_WORDS, reader->end) {
        if (wf_opcode(words) == SpvOpEntryPoint && words[1] == SpvExecutionModelGLCompute) {
            size_t used = strlen(names);
            (void)snprintf(names + used, sizeof names - used, "%s'%s'", used ? ", " : "",
                           (const char *)(words + 3));
        }
    }
    if (!*names) {
        wf_ir_refuse(reader->ir, "the module has no compute entry point");
    }
    wf_ir_fail(reader->ir, WEFT_ERROR_INVALID, "the module has no entry point '%s'; it has %s",
               entry, names);
}

static void find_entry_point(wf_reader *reader, const char *entry) {
    const uint32_t *last = NULL;
    uint32_t count = 0;
    WF_EACH_WORDS(words, reader->words + WF_HEADER_WORDS, reader->first_function) {
        if (wf_opcode(words) == SpvOpEntryPoint && words[1] == SpvExecutionModelGLCompute) {
            if (strcmp((const char *)(words + 3), entry ? entry : "main") == 0) {
                reader->entry_point = words;
                return;
            }
            last = words;
            count++;
        }
    }
    if (entry || count != 1) {
        refuse_entry(reader, entry ? entry : "main");
    }
    reader->entry_point = last;
}

static void read_mode(wf_reader *reader, const uint32_t *words) {
    wf_ir *ir = reader->ir;
    switch (words[2]) {
    case SpvExecutionModeLocalSize:
        memcpy(ir->group_size, words + 3, sizeof ir->group_size);
        break;
    case SpvExecutionModeLocalSizeId:
        for (uint32_t axis = 0; axis < 3; axis++) {
            ir->group_size[axis] = (uint32_t)wf_read_constant(reader, words[3 + axis]);
        }
        break;
    case SpvExecutionModeDenormPreserve:
        ir->float_controls.preserve_denormals |= words[3];
        break;
    case SpvExecutionModeDenormFlushToZero:
        ir->float_controls.flush_denormals |= words[3];
        break;
    case SpvExecutionModeSignedZeroInfNanPreserve:
        ir->float_controls.preserve_specials |= words[3];
        break;
    case SpvExecutionModeRoundingModeRTE:
        ir->float_controls.round_even |= words[3];
        break;
    case SpvExecutionModeRoundingModeRTZ:
        ir->float_controls.round_zero |= words[3];
        break;
    case SpvExecutionModeSubgroupUniformControlFlowKHR:
        ir->uniform_control_flow = true;
        break;
    case WF_MODE_MAXIMALLY_RECONVERGES:
        ir->maximal_reconvergence = true;
        break;
    default:
        wf_refuse_instruction(reader, words);
    }
}

/* A constant decorated WorkgroupSize overrides the execution mode. */
static void read_size_constant(wf_reader *reader, uint32_t id) {
    wf_id size = wf_read_value(reader, id);
    for (uint32_t axis = 0; axis < 3; axis++) {
        wf_id extent = wf_extract(reader->ir, size, axis);
        reader->ir->group_size[axis] = (uint32_t)wf_constant_bits(reader->ir, extent);
    }
}

static void check_group_size(wf_ir *ir) {
    const uint32_t *size = ir->group_size;
    if (!size[0] || !size[1] || !size[2]) {
        wf_ir_fail(ir, WEFT_ERROR_INVALID, "the group size is %u x %u x %u; no extent may be 0",
                   size[0], size[1], size[2]);
    }
    if ((double)size[0] * size[1] * size[2] > INT32_MAX) {
        wf_ir_refuse(ir, "the group size, %u x %u x %u, is too large for any device", size[0],
                     size[1], size[2]);
    }
}

static void read_declarations(wf_reader *reader) {
    wf_ir *ir = reader->ir;
    const uint32_t *start = reader->words + WF_HEADER_WORDS;
    reader->entries = wf_ir_alloc(reader->ir, reader->words[3], sizeof *reader->entries);
    WF_EACH_WORDS(words, start, reader->end) {
        index_instruction(reader, words);
    }
    reader->first_function = reader->first_function ? reader->first_function : reader->end;
    find_entry_point(reader, reader->options->entry);

    uint32_t log = ir->resource_count++;
    reader->declarations = wf_ir_alloc(ir, ir->resource_count, sizeof *reader->declarations);
    ir->resources = wf_ir_alloc(ir, ir->resource_count, sizeof *ir->resources);
    ir->resources[log] = (wf_resource){.set = UINT32_MAX, .binding = UINT32_MAX, .count = 1};
    uint32_t buffers = 0;
    uint32_t size_constant = 0;
    WF_EACH_WORDS(words, start, reader->first_function) {
        uint32_t op = wf_opcode(words);
        if ((op == SpvOpExecutionMode || op == SpvOpExecutionModeId) &&
            words[1] == reader->entry_point[2]) {
            read_mode(reader, words);
        } else if (op == SpvOpDecorate && words[2] == SpvDecorationBuiltIn &&
                   words[3] == SpvBuiltInWorkgroupSize) {
            size_constant = words[1];
        } else if (is_resource(reader, words)) {
            declare_resource(reader, words, buffers++);
        }
    }
    if (size_constant) {
        read_size_constant(reader, size_constant);
    }
    check_group_size(reader->ir);
}

wf_reader *wf_read_spirv(wf_ir *ir, const wf_bytes *words, const wf_read_options *options) {
    const uint32_t *start = (const uint32_t *)words->data;
    wf_reader *reader = wf_ir_alloc(ir, 1, sizeof *reader);
    *reader = (wf_reader){
        .ir = ir, .words = start, .end = start + words->size / sizeof *start, .options = options};
    read_declarations(reader);
    wf_read_signature(reader);
    wf_read_entry_point(reader);
    return reader;
}
