/* Image instructions. A handle is traced back to its variable at each use, so that the IR's image
 * instructions name a resource. */
#include "compiler/frontends/spirv/reader.h"

/* ---- Handles ---- */

bool wf_is_opaque(const wf_reader *reader, uint32_t type) {
    uint32_t op = wf_opcode(wf_words(reader, type));
    return op == SpvOpTypeImage || op == SpvOpTypeSampler || op == SpvOpTypeSampledImage;
}

/* Steps back through copies and calls. */
static uint32_t origin(const wf_reader *reader, uint32_t id) {
    for (;;) {
        const wf_entry *entry = &reader->entries[id];
        uint32_t op = wf_opcode(entry->words);
        if (op != SpvOpCopyObject && op != SpvOpFunctionParameter) {
            return id;
        }
        id = op == SpvOpCopyObject ? entry->words[3] : entry->argument;
    }
}

/* Finds the variable behind a handle, or behind the sampler that it is combined with. */
static void trace(wf_reader *reader, uint32_t id, bool sampler, wf_pointer *pointer) {
    const uint32_t *words = wf_words(reader, origin(reader, id));
    wf_descend(reader);
    if (wf_opcode(words) == SpvOpSampledImage || wf_opcode(words) == SpvOpImage) {
        trace(reader, words[3 + (sampler && wf_opcode(words) == SpvOpSampledImage)], sampler,
              pointer);
    } else if (wf_opcode(words) == SpvOpLoad) {
        wf_read_pointer(reader, words[3], pointer);
    } else {
        wf_ir_refuse(reader->ir, "an image or sampler from Op%s is not supported",
                     wf_op_name(wf_opcode(words)));
    }
    wf_ascend(reader);
}

static weft_format declared_format(uint32_t format) {
#define FAMILY(spirv, own)                                                                         \
    [SpvImageFormatR##spirv] = WEFT_FORMAT_R##own,                                                 \
    [SpvImageFormatRg##spirv] = WEFT_FORMAT_RG##own,                                               \
    [SpvImageFormatRgba##spirv] = WEFT_FORMAT_RGBA##own
    static const uint8_t formats[] = {
        FAMILY(8, 8),
        FAMILY(8Snorm, 8_SNORM),
        FAMILY(8ui, 8UI),
        FAMILY(8i, 8I),
        FAMILY(16, 16),
        FAMILY(16Snorm, 16_SNORM),
        FAMILY(16ui, 16UI),
        FAMILY(16i, 16I),
        FAMILY(16f, 16F),
        FAMILY(32f, 32F),
        FAMILY(32ui, 32UI),
        FAMILY(32i, 32I),
        [SpvImageFormatRgb10A2] = WEFT_FORMAT_RGB10A2,
        [SpvImageFormatR11fG11fB10f] = WEFT_FORMAT_RG11B10F,
    };
#undef FAMILY
    return format < WF_COUNT(formats) ? formats[format] : WEFT_FORMAT_NONE;
}

/* OpTypeImage: result, sampled type, Dim, depth, arrayed, multisampled, sampled, format. */
enum { SAMPLED_TYPE = 2, DIM, DEPTH, ARRAYED, MULTISAMPLED, SAMPLED, FORMAT };

static const uint32_t *image_type(const wf_reader *reader, uint32_t type) {
    const uint32_t *words = wf_words(reader, type);
    return wf_opcode(words) == SpvOpTypeSampledImage ? wf_words(reader, words[2]) : words;
}

void wf_declare_image(const wf_reader *reader, uint32_t declared, wf_resource *resource) {
    const uint32_t *type = image_type(reader, declared);
    if (wf_opcode(type) == SpvOpTypeSampler) {
        resource->type = WEFT_RESOURCE_SAMPLER;
        return;
    }
    resource->type = type[SAMPLED] == 2 ? WEFT_RESOURCE_STORAGE_IMAGE : WEFT_RESOURCE_SAMPLED_IMAGE;
    bool cube = type[DIM] == SpvDimCube;
    resource->dimensions = type[DIM] == SpvDim3D ? 3 : type[DIM] == SpvDim2D || cube ? 2 : 1;
    resource->layered = type[ARRAYED];
    resource->kind = cube ? WEFT_IMAGE_CUBE : type[ARRAYED] ? WEFT_IMAGE_ARRAY : WEFT_IMAGE_PLAIN;
    resource->format = declared_format(type[FORMAT]);
    resource->integer = wf_opcode(wf_words(reader, type[SAMPLED_TYPE])) != SpvOpTypeFloat;
    if (!resource->format) {
        weft_format integer =
            wf_is_signed(reader, type[SAMPLED_TYPE]) ? WEFT_FORMAT_R32I : WEFT_FORMAT_R32UI;
        resource->format = resource->integer ? integer : WEFT_FORMAT_RGBA8;
    }
}

/* ---- Instructions ---- */

/* An instruction on the image that `image` points to, with no other operands yet. Its type is that
 * of a texel. */
static wf_inst *create_for(wf_reader *reader, uint32_t op, const wf_pointer *image) {
    wf_ir *ir = reader->ir;
    const uint32_t *type = image_type(reader, reader->declarations[image->slot].block_type);
    wf_id scalar = wf_read_type(reader, type[SAMPLED_TYPE]);
    if (type[MULTISAMPLED]) {
        wf_ir_refuse(ir, "multisampled images are not supported");
    }
    if ((type[DIM] > SpvDimCube && type[DIM] != SpvDimBuffer) ||
        (type[DIM] == SpvDim3D && type[ARRAYED])) {
        wf_ir_refuse(ir, "rectangle images, subpass inputs and 3D layers are not supported");
    }
    if (wf_scalar_width(ir, scalar) != 32) {
        wf_ir_refuse(ir,
                     "images with channels of other than 32 bits in the kernel are not supported");
    }
    wf_inst *inst = wf_create(ir, op, wf_vector_type(ir, scalar, 4), WF_IMAGE_OPERANDS, NULL);
    inst->args[WF_IMAGE_RESOURCE] = image->slot;
    inst->args[WF_IMAGE_ELEMENT] = image->base;
    inst->args[WF_IMAGE_GUARD] = image->guard;
    inst->flags = (image->layout.flags & (WF_COHERENT | WF_VOLATILE)) |
                  (reader->non_uniform ? WF_NON_UNIFORM : 0);
    return inst;
}

static wf_inst *create(wf_reader *reader, uint32_t op, uint32_t handle) {
    wf_pointer image;
    trace(reader, handle, false, &image);
    return create_for(reader, op, &image);
}

/* `words` is the optional mask of image operands. */
static void read_operands(wf_reader *reader, wf_inst *inst, const uint32_t *words,
                          const uint32_t *end) {
    static const uint32_t known =
        SpvImageOperandsLodMask | SpvImageOperandsGradMask | SpvImageOperandsConstOffsetMask |
        SpvImageOperandsOffsetMask | SpvImageOperandsMakeTexelAvailableMask |
        SpvImageOperandsMakeTexelVisibleMask | SpvImageOperandsNonPrivateTexelMask |
        SpvImageOperandsVolatileTexelMask | SpvImageOperandsSignExtendMask |
        SpvImageOperandsZeroExtendMask | SpvImageOperandsNontemporalMask;
    uint32_t mask = words < end ? *words : 0;
    if (mask & ~known) {
        wf_ir_refuse(reader->ir, "the image operands 0x%x are not supported", mask & ~known);
    }
    if (mask & SpvImageOperandsLodMask) {
        inst->args[WF_IMAGE_LEVEL] = wf_read_value(reader, *++words);
    }
    if (mask & SpvImageOperandsGradMask) {
        inst->args[WF_IMAGE_DX] = wf_read_value(reader, *++words);
        inst->args[WF_IMAGE_DY] = wf_read_value(reader, *++words);
    }
    if (mask & (SpvImageOperandsConstOffsetMask | SpvImageOperandsOffsetMask)) {
        inst->args[WF_IMAGE_OFFSET] = wf_read_value(reader, *++words);
    }
    uint32_t coherent =
        SpvImageOperandsMakeTexelAvailableMask | SpvImageOperandsMakeTexelVisibleMask;
    inst->flags |= mask & coherent ? WF_COHERENT : 0;
    inst->flags |= mask & SpvImageOperandsNonPrivateTexelMask ? WF_NON_PRIVATE : 0;
    inst->flags |= mask & SpvImageOperandsVolatileTexelMask ? WF_VOLATILE : 0;
}

void wf_point_at_texel(wf_reader *reader, const uint32_t *words, wf_pointer *pointer) {
    wf_ir *ir = reader->ir;
    wf_pointer image;
    wf_read_pointer(reader, words[3], &image);
    wf_inst *inst = create_for(reader, WF_OP_IMAGE_LOCATE, &image);
    inst->type = wf_intern(ir, SpvOpTypeStruct, 0, WF_WORDS(wf_int_type(ir, 32), wf_bool_type(ir)));
    inst->args[WF_IMAGE_COORDINATE] = wf_read_value(reader, words[4]);
    wf_id texel = wf_insert(ir, inst);
    *pointer = (wf_pointer){.placed = true,
                            .in_range = true,
                            .space = SpvStorageClassStorageBuffer,
                            .layout = {.type = wf_words(reader, words[1])[3], .flags = inst->flags},
                            .slot = image.slot,
                            .base = image.base,
                            .guard = wf_extract(ir, texel, 1),
                            .term_count = 1};
    pointer->terms[0] = (wf_term){wf_extract(ir, texel, 0), 4, 0};
}

static void read_store(wf_reader *reader, const uint32_t *words, const uint32_t *end) {
    wf_ir *ir = reader->ir;
    wf_inst *inst = create(reader, WF_OP_IMAGE_STORE, words[1]);
    wf_id scalar = wf_scalar_type(ir, inst->type);
    wf_id value = wf_read_value(reader, words[3]);
    if (wf_scalar_type(ir, wf_def(ir, value)->type) != scalar) {
        wf_ir_refuse(ir, "a texel of another type than its image's is not supported");
    }
    wf_id channels[4];
    for (uint32_t n = 0; n < 4; n++) {
        bool given = n < wf_max(wf_part_count(ir, wf_def(ir, value)->type), 1);
        channels[n] = given ? wf_component(ir, value, n) : wf_zero(ir, scalar);
    }
    inst->type = 0;
    inst->args[WF_IMAGE_VALUE] = wf_construct(ir, 4, channels);
    inst->args[WF_IMAGE_COORDINATE] = wf_read_value(reader, words[2]);
    read_operands(reader, inst, words + 4, end);
    wf_insert(ir, inst);
}

/* Divides a coordinate by the component that follows those of the image's axes. */
static wf_id project(wf_ir *ir, wf_id point, uint32_t dimensions) {
    wf_id parts[3];
    for (uint32_t axis = 0; axis < dimensions; axis++) {
        parts[axis] = wf_binary(ir, SpvOpFDiv, wf_component(ir, point, axis),
                                wf_component(ir, point, dimensions));
    }
    return wf_construct(ir, dimensions, parts);
}

static wf_id read_load(wf_reader *reader, uint32_t op, const uint32_t *words, const uint32_t *end) {
    wf_ir *ir = reader->ir;
    wf_inst *inst = create(reader, op, words[3]);
    bool gathers = op == WF_OP_IMAGE_GATHER;
    if (op != WF_OP_IMAGE_LOAD) {
        wf_pointer sampler;
        trace(reader, words[3], true, &sampler);
        inst->args[WF_IMAGE_SAMPLER] = sampler.slot;
        ir->resources[sampler.slot].samples = true;
    }
    inst->args[WF_IMAGE_COORDINATE] = wf_read_value(reader, words[4]);
    if (wf_opcode(words) == SpvOpImageSampleProjExplicitLod) {
        inst->args[WF_IMAGE_COORDINATE] =
            project(ir, inst->args[WF_IMAGE_COORDINATE],
                    ir->resources[inst->args[WF_IMAGE_RESOURCE]].dimensions);
    }
    inst->args[WF_IMAGE_VALUE] = gathers ? wf_uint(ir, wf_read_constant(reader, words[5]) % 4) : 0;
    read_operands(reader, inst, words + 5 + gathers, end);
    return wf_insert(ir, inst);
}

/* Gives as many of `value`'s components as the instruction's result has. */
static wf_id fit(wf_reader *reader, const uint32_t *words, wf_id value) {
    wf_ir *ir = reader->ir;
    wf_id type = wf_read_type(reader, words[1]);
    uint32_t count = (uint32_t)wf_max(wf_part_count(ir, type), 1);
    if (wf_scalar_type(ir, type) != wf_scalar_type(ir, wf_def(ir, value)->type)) {
        wf_ir_refuse(ir, "Op%s with a result of other than 32 bits is not supported",
                     wf_op_name(wf_opcode(words)));
    }
    wf_id parts[4];
    for (uint32_t n = 0; n < count; n++) {
        parts[n] = wf_component(ir, value, n);
    }
    return wf_construct(ir, count, parts);
}

bool wf_read_image(wf_reader *reader, const uint32_t *words, wf_id *result) {
    wf_ir *ir = reader->ir;
    const uint32_t *end = words + wf_length(words);
    uint32_t op = wf_opcode(words);
    wf_id value;
    if (op == SpvOpImageWrite) {
        read_store(reader, words, end);
        return true;
    }
    if (op == SpvOpImageRead || op == SpvOpImageFetch) {
        value = read_load(reader, WF_OP_IMAGE_LOAD, words, end);
    } else if (op == SpvOpImageQuerySize || op == SpvOpImageQuerySizeLod) {
        wf_inst *inst = create(reader, WF_OP_IMAGE_SIZE, words[3]);
        const wf_resource *image = &ir->resources[inst->args[WF_IMAGE_RESOURCE]];
        inst->type = wf_vector_type(ir, wf_int_type(ir, 32), image->dimensions + image->layered);
        inst->args[WF_IMAGE_LEVEL] =
            op == SpvOpImageQuerySize ? 0 : wf_read_value(reader, words[4]);
        value = wf_insert(ir, inst);
    } else if (op == SpvOpImageQueryLevels) {
        wf_inst *inst = create(reader, WF_OP_IMAGE_LEVELS, words[3]);
        inst->type = wf_int_type(ir, 32);
        value = wf_insert(ir, inst);
    } else if (op == SpvOpImageSampleExplicitLod || op == SpvOpImageSampleProjExplicitLod ||
               op == SpvOpImageGather) {
        value = read_load(reader, op == SpvOpImageGather ? WF_OP_IMAGE_GATHER : WF_OP_IMAGE_SAMPLE,
                          words, end);
    } else {
        return false;
    }
    *result = fit(reader, words, value);
    return true;
}
