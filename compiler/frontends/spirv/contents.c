/* What buffers are declared to hold, so that a caller can tell whether an array of its own fits. */
#include "compiler/frontends/spirv/reader.h"

#define BIT(type) (1U << WEFT_TYPE_##type)
#define BYTES (BIT(I8) | BIT(U8))
#define WORDS (BIT(I32) | BIT(U32))
#define PACKED_IN_WORDS (BIT(F32) | BIT(F16) | BIT(BF16) | BIT(I16) | BIT(U16))

static uint32_t integer_types(uint32_t width) {
    return width == 8    ? BYTES
           : width == 16 ? BIT(I16) | BIT(U16) | BIT(BF16)
           : width == 32 ? WORDS | BIT(BOOL)
                         : BIT(I64) | BIT(U64);
}

static wf_contents repeat(wf_contents part, uint64_t count) {
    return (wf_contents){part.types, (uint32_t)wf_min(part.size * count, UINT32_MAX)};
}

static wf_contents describe_type(const wf_reader *reader, const uint32_t *type,
                                 const wf_contents *known) {
    wf_contents all = {0};
    switch (wf_opcode(type)) {
    case SpvOpTypeInt:
        return (wf_contents){integer_types(type[2]), type[2] / 8};
    case SpvOpTypeFloat:
        all.types = type[2] == 32 ? BIT(F32) : type[2] == 64 ? BIT(F64) : BIT(F16);
        return (wf_contents){wf_length(type) > 3 ? BIT(BF16) : all.types, type[2] / 8};
    case SpvOpTypePointer:
    case SpvOpTypeForwardPointer:
        return (wf_contents){integer_types(64), 8};
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
        return repeat(known[type[2]], type[3]);
    case SpvOpTypeArray: {
        const uint32_t *length = wf_words(reader, type[3]);
        return repeat(known[type[2]], wf_opcode(length) == SpvOpConstant ? length[3] : UINT32_MAX);
    }
    case SpvOpTypeRuntimeArray:
        return repeat(known[type[2]], UINT32_MAX);
    default:
        for (uint32_t n = 2; n < wf_length(type); n++) {
            all.types |= known[type[n]].types;
            all.size = (uint32_t)wf_min((uint64_t)all.size + known[type[n]].size, UINT32_MAX);
        }
        return all;
    }
}

const wf_contents *wf_describe_types(const wf_reader *reader) {
    wf_contents *known = wf_ir_alloc(reader->ir, reader->words[3], sizeof *known);
    WF_EACH_WORDS(words, reader->words + WF_HEADER_WORDS, reader->first_function) {
        uint32_t op = wf_opcode(words);
        if ((op >= SpvOpTypeInt && op <= SpvOpTypeMatrix) || op == SpvOpTypeForwardPointer ||
            (op >= SpvOpTypeArray && op <= SpvOpTypeStruct) || op == SpvOpTypePointer) {
            known[words[1]] = describe_type(reader, words, known);
        }
    }
    return known;
}

/* HLSL's ByteAddressBuffer, which may hold anything, is an array of words in SPIR-V. */
static bool may_have_raw_buffers(const wf_reader *reader) {
    WF_EACH_WORDS(words, reader->words + WF_HEADER_WORDS, reader->first_function) {
        if (wf_opcode(words) == SpvOpSource) {
            return words[1] != SpvSourceLanguageGLSL && words[1] != SpvSourceLanguageESSL;
        }
    }
    return true;
}

void wf_add_contents(const wf_reader *reader, const wf_contents *types, uint32_t block_type,
                     weft_resource_info *resource) {
    const uint32_t *block = wf_words(reader, block_type);
    const uint32_t *stride =
        wf_length(block) == 3 ? wf_decoration(reader, block[2], SpvDecorationArrayStride) : NULL;
    const uint32_t *array = stride ? wf_words(reader, block[2]) : NULL;
    bool is_array = array && wf_opcode(array) != SpvOpTypePointer;
    uint32_t element_stride = is_array ? *stride : 0;
    uint32_t element_size = is_array ? (uint32_t)wf_min(types[array[2]].size, *stride) : 0;

    bool agrees = !resource->scalar_types || (resource->element_stride == element_stride &&
                                              resource->element_size == element_size);
    resource->element_stride = agrees ? element_stride : 0;
    resource->element_size = agrees ? element_size : 0;
    bool raw = types[block_type].types & WORDS && element_stride == 4 &&
               !wf_is_signed(reader, array[2]) && may_have_raw_buffers(reader);
    resource->scalar_types |= types[block_type].types | BYTES | (raw ? PACKED_IN_WORDS : 0);
}
