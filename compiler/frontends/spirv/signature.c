/* The parameters of a kernel that was written in CUDA, HIP or OpenCL C. */
#include "compiler/frontends/signature.h"

#include "compiler/frontends/spirv/reader.h"

#include <string.h>

enum { SET = 3, OP, NAME, TYPES, SIZE, LAST, PARAMETER_WORDS }; /* of an OpExtInst */

static bool is_signature_set(const uint32_t *words) {
    return wf_opcode(words) == SpvOpExtInstImport &&
           strcmp((const char *)(words + 2), WF_SIGNATURE_SET) == 0;
}

bool wf_has_signature(const wf_bytes *module) {
    const uint32_t *start = (const uint32_t *)module->data;
    WF_EACH_WORDS(words, start + WF_HEADER_WORDS, start + module->size / sizeof *start) {
        if (is_signature_set(words) || wf_opcode(words) == SpvOpMemoryModel) {
            return is_signature_set(words);
        }
    }
    return false;
}

static uint32_t signature_op(const wf_reader *reader, const uint32_t *words) {
    bool belongs =
        wf_opcode(words) == SpvOpExtInst && is_signature_set(wf_words(reader, words[SET]));
    return belongs ? words[OP] : 0;
}

/* The validator takes any ids for the operands of a non-semantic instruction. */
static void require(const wf_reader *reader, bool holds) {
    if (!holds) {
        wf_ir_fail(reader->ir, WEFT_ERROR_INVALID, "invalid SPIR-V: its %s is malformed",
                   WF_SIGNATURE_SET);
    }
}

static uint32_t number(const wf_reader *reader, uint32_t id) {
    require(reader, wf_opcode(wf_words(reader, id)) == SpvOpConstant);
    return wf_words(reader, id)[3];
}

void wf_read_signature(wf_reader *reader) {
    WF_EACH_WORDS(words, reader->words + WF_HEADER_WORDS, reader->first_function) {
        if (signature_op(reader, words) == WF_SIGNATURE_KERNEL) {
            require(reader, wf_length(words) > NAME);
            wf_ir *ir = reader->ir;
            ir->from_c = ir->strict_math = true;
            ir->warp_size = number(reader, words[NAME]);
            require(reader, ir->warp_size == 0 || ir->warp_size == WF_WARP_SIZE);
        }
    }
}

static const void *first_value(wf_reader *reader, const uint32_t *words, uint32_t size,
                               wf_kept **kept) {
    const uint32_t *array = wf_words(reader, words[LAST]);
    if (wf_opcode(array) != SpvOpConstantComposite) {
        return NULL;
    }
    uint32_t count = wf_length(array) - 3;
    require(reader, count == wf_divide_up(size, sizeof count));
    uint32_t *value = wf_keep(reader->ir, kept, count, sizeof *value);
    for (uint32_t n = 0; n < count; n++) {
        value[n] = number(reader, array[3 + n]);
    }
    return value;
}

static weft_resource_type resource_type(uint32_t op) {
    switch (op) {
    case WF_SIGNATURE_TEXTURE:
        return WEFT_RESOURCE_SAMPLED_IMAGE;
    case WF_SIGNATURE_IMAGE:
    case WF_SIGNATURE_SURFACE:
        return WEFT_RESOURCE_STORAGE_IMAGE;
    case WF_SIGNATURE_SAMPLER:
        return WEFT_RESOURCE_SAMPLER;
    default:
        return WEFT_RESOURCE_STORAGE_BUFFER;
    }
}

static wf_image_mode defined_sampler(uint32_t flags) {
    enum { NORMALIZED = 1, ADDRESS = 0xE, BORDER = 4, REPEAT = 6, MIRROR = 8, LINEAR = 0x20 };
    uint32_t address = flags & ADDRESS;
    return (wf_image_mode){.filter = flags & LINEAR ? WEFT_FILTER_LINEAR : WEFT_FILTER_NEAREST,
                           .address = address == BORDER   ? WEFT_ADDRESS_BORDER
                                      : address == REPEAT ? WEFT_ADDRESS_REPEAT
                                      : address == MIRROR ? WEFT_ADDRESS_MIRROR
                                                          : WEFT_ADDRESS_CLAMP,
                           .in_texels = !(flags & NORMALIZED)};
}

/* In the public parameters, a surface is the storage image that has no format. */
static void describe_images(wf_reflection *reflection) {
    for (uint32_t n = 0; n < reflection->image_count; n++) {
        wf_image_resource *image = &reflection->images[n];
        const weft_resource_info *info = image->info;
        image->mode.in_texels = info->type != WEFT_RESOURCE_STORAGE_IMAGE;
        image->fixed = info->type == WEFT_RESOURCE_SAMPLER && info->set == WF_DEFINED_SAMPLER_SET;
        if (image->fixed) {
            image->mode = defined_sampler(info->binding);
        }
        image->untyped = info->type == WEFT_RESOURCE_STORAGE_IMAGE && info->set == 0 &&
                         info->binding < reflection->info.resource_count &&
                         !reflection->info.resources[info->binding].format;
    }
}

/* Starts from what the code does with the binding, if the parameter has one. */
static weft_resource_info describe(wf_reader *reader, const weft_kernel_info *info,
                                   const uint32_t *words, weft_resource_info resource,
                                   wf_kept **kept) {
    bool is_bound = words[OP] != WF_SIGNATURE_VALUE && words[OP] != WF_SIGNATURE_LOCAL;
    for (const weft_resource_info *each = info->resources;
         each < info->resources + info->resource_count; each++) {
        if (each->set == resource.set && each->binding == resource.binding) {
            require(reader, is_bound && each->type == resource.type && each->count == 1);
            resource = *each;
        }
    }
    const uint32_t *name = wf_words(reader, words[NAME]);
    require(reader, wf_opcode(name) == SpvOpString);
    const char **names =
        wf_keep(reader->ir, kept, 1, sizeof *names + sizeof *name * wf_length(name));
    *names = memcpy(names + 1, name + 2, sizeof *name * (wf_length(name) - 2));
    resource.names = names;
    resource.name_count = **names != '\0';
    resource.scalar_types = number(reader, words[TYPES]);
    resource.element_stride = resource.element_size = 0;
    resource.value_size = number(reader, words[SIZE]);
    resource.format = words[OP] == WF_SIGNATURE_SURFACE ? WEFT_FORMAT_NONE : resource.format;
    if (words[OP] == WF_SIGNATURE_VALUE) {
        resource.type = WEFT_RESOURCE_VALUE;
        resource.access = WEFT_ACCESS_READ;
        resource.used = true;
    }
    return resource;
}

void wf_reflect_signature(wf_reader *reader, wf_reflection *reflection, wf_kept **kept) {
    enum { MAX_COUNT = 2 * WEFT_MAX_BINDINGS };
    weft_kernel_info *info = &reflection->info;
    weft_resource_info *resources = wf_keep(reader->ir, kept, MAX_COUNT, sizeof *resources);
    wf_c_parameter *parameters = wf_keep(reader->ir, kept, MAX_COUNT, sizeof *parameters);
    uint32_t count = 0, counts[2] = {0}; /* by set */
    WF_EACH_WORDS(words, reader->words + WF_HEADER_WORDS, reader->first_function) {
        uint32_t op = signature_op(reader, words), set = op == WF_SIGNATURE_VARIABLE;
        if (op < WF_SIGNATURE_BUFFER || op > WF_SIGNATURE_SAMPLER) {
            continue;
        }
        require(reader, wf_length(words) == PARAMETER_WORDS && counts[set] < WEFT_MAX_BINDINGS &&
                            (set || !counts[WEFT_VARIABLE_SET]));
        weft_resource_info blank = {.type = resource_type(op),
                                    .set = set,
                                    .binding = counts[set]++,
                                    .count = 1,
                                    .alignment = 1};
        resources[count] = describe(reader, info, words, blank, kept);
        uint32_t size = resources[count].value_size;
        if (op == WF_SIGNATURE_VALUE) {
            parameters[count].offset = number(reader, words[LAST]);
            require(reader,
                    size && (uint64_t)parameters[count].offset + size <= WEFT_MAX_PUSH_SIZE);
        } else if (op == WF_SIGNATURE_VARIABLE) {
            parameters[count].first_value = first_value(reader, words, size, kept);
        }
        count++;
    }
    reflection->parameters = parameters;
    info->resources = resources;
    info->resource_count = count;
    info->push_size = 0;
    info->push_member_count = info->constant_count = 0;
    describe_images(reflection);
}
