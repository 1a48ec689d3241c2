/* Images, which are buffers of texels in row order. Code is made for the formats and samplers of a
 * dispatch, so only the extents are arguments. */
#include "base/format.h"
#include "compiler/frontends/spirv/reader.h"

/* An image, traced back from a value. */
typedef struct image {
    wf_reader *reader;
    wf_pointer pointer; /* to one element of its declaration */
    wf_image_mode mode;
    uint32_t dimensions;
    wf_id scalar; /* the type of a channel, as the kernel sees it */
    wf_id extent[3];
} image;

/* What follows the mask of image operands. */
typedef struct operands {
    wf_id offset;
    uint32_t flags;
} operands;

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
    static const uint32_t pairs[][2] = {
        {SpvImageFormatR8, WEFT_FORMAT_R8},       {SpvImageFormatRgba8, WEFT_FORMAT_RGBA8},
        {SpvImageFormatR16f, WEFT_FORMAT_R16F},   {SpvImageFormatRgba16f, WEFT_FORMAT_RGBA16F},
        {SpvImageFormatR32f, WEFT_FORMAT_R32F},   {SpvImageFormatRgba32f, WEFT_FORMAT_RGBA32F},
        {SpvImageFormatR32ui, WEFT_FORMAT_R32UI}, {SpvImageFormatR32i, WEFT_FORMAT_R32I},
    };
    for (size_t n = 0; n < WF_COUNT(pairs); n++) {
        if (pairs[n][0] == format) {
            return (weft_format)pairs[n][1];
        }
    }
    return WEFT_FORMAT_NONE;
}

/* OpTypeImage: result, sampled type, Dim, depth, arrayed, multisampled, sampled, format. */
enum { SAMPLED_TYPE = 2, DIM, DEPTH, ARRAYED, MULTISAMPLED, SAMPLED, FORMAT };

static const uint32_t *image_type(const wf_reader *reader, uint32_t type) {
    const uint32_t *words = wf_words(reader, type);
    return wf_opcode(words) == SpvOpTypeSampledImage ? wf_words(reader, words[2]) : words;
}

void wf_declare_image(const wf_reader *reader, wf_declaration *declaration) {
    const uint32_t *type = image_type(reader, declaration->block_type);
    if (wf_opcode(type) == SpvOpTypeSampler) {
        declaration->type = WEFT_RESOURCE_SAMPLER;
        return;
    }
    declaration->type =
        type[SAMPLED] == 2 ? WEFT_RESOURCE_STORAGE_IMAGE : WEFT_RESOURCE_SAMPLED_IMAGE;
    declaration->dimensions = type[DIM] == SpvDim3D ? 3 : type[DIM] == SpvDim2D ? 2 : 1;
    declaration->format = declared_format(type[FORMAT]);
    if (!declaration->format) {
        bool real = wf_opcode(wf_words(reader, type[SAMPLED_TYPE])) == SpvOpTypeFloat;
        weft_format integer =
            wf_is_signed(reader, type[SAMPLED_TYPE]) ? WEFT_FORMAT_R32I : WEFT_FORMAT_R32UI;
        declaration->format = real ? WEFT_FORMAT_RGBA8 : integer;
    }
}

/* The declaration's mode, and where its extents are among the arguments. */
static wf_image_mode find_mode(const wf_reader *reader, uint32_t number, uint32_t *extents_at) {
    const wf_declaration *declaration = &reader->declarations[number];
    const wf_reflection *reflection = reader->reflection;
    for (uint32_t n = 0; reflection && n < reflection->image_count; n++) {
        const wf_image_resource *each = &reflection->images[n];
        if (each->info->set == declaration->set && each->info->binding == declaration->binding) {
            *extents_at = each->extents_at;
            if (reader->modes) {
                return reader->modes->of[n];
            }
        }
    }
    return (wf_image_mode){.format = (uint8_t)declaration->format};
}

static wf_id load_extent(const image *of, uint32_t offset) {
    wf_ir *ir = of->reader->ir;
    const wf_pointer *pointer = &of->pointer;
    wf_place place = {SpvStorageClassPushConstant,
                      wf_int_type(ir, 32),
                      of->reader->reflection ? 0 : WF_EXTENTS_OF(pointer->slot),
                      offset,
                      .guard = pointer->guard,
                      .term_count = pointer->base != 0};
    wf_term element = {pointer->base, WF_EXTENTS_SIZE,
                       of->reader->declarations[pointer->slot].count};
    wf_inst *inst = wf_create_place(ir, &place, &element);
    inst->flags = WF_IN_RANGE;
    return wf_load(ir, wf_insert(ir, inst));
}

/* `of->pointer` is set. */
static void open_image(image *of) {
    wf_reader *reader = of->reader;
    wf_ir *ir = reader->ir;
    const wf_declaration *declaration = &reader->declarations[of->pointer.slot];
    const uint32_t *type = image_type(reader, declaration->block_type);
    of->scalar = wf_read_type(reader, type[SAMPLED_TYPE]);
    if ((type[DIM] > SpvDim3D && type[DIM] != SpvDimBuffer) || type[ARRAYED] ||
        type[MULTISAMPLED]) {
        wf_ir_refuse(ir, "cube, arrayed and multisampled images are not supported");
    }
    if (wf_scalar_width(ir, of->scalar) != 32) {
        wf_ir_refuse(ir,
                     "images with channels of other than 32 bits in the kernel are not supported");
    }
    uint32_t extents_at = 0;
    of->mode = find_mode(reader, of->pointer.slot, &extents_at);
    if (wf_def(ir, of->scalar)->op != SpvOpTypeFloat &&
        weft_type_size(wf_format_of(of->mode.format)->type) != 4) {
        wf_ir_fail(ir, WEFT_ERROR_INVALID, "an image of integers needs r32ui or r32i");
    }
    of->dimensions = declaration->dimensions;
    for (uint32_t axis = 0; axis < of->dimensions; axis++) {
        of->extent[axis] = load_extent(of, extents_at + 4 * axis);
    }
}

static image image_of(wf_reader *reader, uint32_t id) {
    image of = {.reader = reader};
    trace(reader, id, false, &of.pointer);
    open_image(&of);
    return of;
}

static operands read_operands(const image *of, const uint32_t *words, const uint32_t *end) {
    static const uint32_t known =
        SpvImageOperandsLodMask | SpvImageOperandsGradMask | SpvImageOperandsConstOffsetMask |
        SpvImageOperandsOffsetMask | SpvImageOperandsMakeTexelAvailableMask |
        SpvImageOperandsMakeTexelVisibleMask | SpvImageOperandsNonPrivateTexelMask |
        SpvImageOperandsVolatileTexelMask | SpvImageOperandsSignExtendMask |
        SpvImageOperandsZeroExtendMask | SpvImageOperandsNontemporalMask;
    uint32_t mask = words < end ? *words : 0;
    if (mask & ~known) {
        wf_ir_refuse(of->reader->ir, "the image operands 0x%x are not supported", mask & ~known);
    }
    operands found = {.flags = of->pointer.layout.flags & (WF_COHERENT | WF_VOLATILE)};
    if (mask & (SpvImageOperandsConstOffsetMask | SpvImageOperandsOffsetMask)) {
        /* There is one level, so a Lod or a Grad has nothing to choose. */
        uint32_t skipped =
            !!(mask & SpvImageOperandsLodMask) + 2 * !!(mask & SpvImageOperandsGradMask);
        found.offset = wf_read_value(of->reader, words[1 + skipped]);
    }
    uint32_t coherent =
        SpvImageOperandsMakeTexelAvailableMask | SpvImageOperandsMakeTexelVisibleMask;
    found.flags |= mask & coherent ? WF_COHERENT : 0;
    found.flags |= mask & SpvImageOperandsNonPrivateTexelMask ? WF_NON_PRIVATE : 0;
    found.flags |= mask & SpvImageOperandsVolatileTexelMask ? WF_VOLATILE : 0;
    return found;
}

/* ---- Coordinates ---- */

/* Component `n` of a vector, or a scalar itself. */
static wf_id component(wf_ir *ir, wf_id value, uint32_t n) {
    return wf_part_count(ir, wf_def(ir, value)->type) ? wf_extract(ir, value, n) : value;
}

static wf_id construct(wf_ir *ir, uint32_t count, const wf_id *parts) {
    wf_id type = wf_vector_type(ir, wf_def(ir, parts[0])->type, count);
    return count == 1 ? parts[0]
                      : wf_insert(ir, wf_create(ir, SpvOpCompositeConstruct, type, count, parts));
}

static wf_id as_int(wf_ir *ir, wf_id value) {
    return wf_build(ir, SpvOpSConvert, wf_int_type(ir, 32), value);
}

static wf_texel locate(const image *of, const wf_id *at, uint32_t flags) {
    wf_ir *ir = of->reader->ir;
    wf_texel texel = {of->reader, of->pointer.slot, of->pointer.base, wf_uint(ir, 0),
                      0,          of->mode.format,  of->scalar,       flags};
    for (uint32_t axis = of->dimensions; axis--;) {
        wf_id rows = wf_binary(ir, SpvOpIMul, texel.index, of->extent[axis]);
        texel.index = wf_binary(ir, SpvOpIAdd, rows, at[axis]);
        texel.guard =
            wf_both(ir, texel.guard, wf_compare(ir, SpvOpULessThan, at[axis], of->extent[axis]));
    }
    return texel;
}

/* The texel at integer coordinates, which may lie outside. */
static wf_texel address(const image *of, uint32_t coordinates, operands with, uint32_t access) {
    wf_reader *reader = of->reader;
    wf_ir *ir = reader->ir;
    wf_id given = wf_read_value(reader, coordinates);
    wf_id at[3] = {0};
    for (uint32_t axis = 0; axis < of->dimensions; axis++) {
        at[axis] = as_int(ir, component(ir, given, axis));
        if (with.offset) {
            at[axis] =
                wf_binary(ir, SpvOpIAdd, at[axis], as_int(ir, component(ir, with.offset, axis)));
        }
    }
    wf_texel texel = locate(of, at, with.flags);
    wf_expect(ir, &(wf_expectation){
                      texel.guard,
                      {.access = (uint8_t)access, .kind = WF_FAULT_TEXEL, .is_signed = true},
                      wf_slot_value(reader, &of->pointer),
                      construct(ir, of->dimensions, at)});
    return texel;
}

/* ---- Sampling ---- */

static wf_id real(wf_ir *ir, float value) {
    return wf_constant(ir, wf_float_type(ir, 32), wf_float_bits(value, 32));
}

static wf_id call(wf_ir *ir, uint32_t function, wf_id a, wf_id b) {
    return wf_insert(ir, wf_create(ir, WF_OP_GLSL, wf_def(ir, a)->type, b ? 3 : 2,
                                   (uint32_t[]){function, a, b}));
}

/* Brings a coordinate into the image. Without an offset it is at most one texel outside. */
static wf_id wrap(const image *of, uint32_t axis, wf_id at, wf_id offset) {
    wf_ir *ir = of->reader->ir;
    wf_id extent = of->extent[axis];
    wf_id zero = wf_uint(ir, 0);
    wf_id last = wf_binary_by(ir, SpvOpISub, extent, 1);
    at = offset ? wf_binary(ir, SpvOpIAdd, at, as_int(ir, component(ir, offset, axis))) : at;
    if (of->mode.address == WEFT_ADDRESS_CLAMP) {
        return wf_unsigned_min(ir, call(ir, GLSLstd450SMax, at, zero), last);
    }
    wf_id negative = wf_compare(ir, SpvOpSLessThan, at, zero);
    if (!offset) {
        wf_id inside = wf_compare(ir, SpvOpULessThan, at, extent);
        return wf_select(ir, inside, at, wf_select(ir, negative, last, zero));
    }
    wf_id mirrored = wf_select(ir, negative, wf_build(ir, SpvOpNot, wf_int_type(ir, 32), at), at);
    wf_id rest =
        wf_binary(ir, SpvOpUMod, mirrored, call(ir, GLSLstd450UMax, extent, wf_uint(ir, 1)));
    return wf_select(ir, negative, wf_binary(ir, SpvOpISub, last, rest), rest);
}

/* The texels around a point: by axis, two coordinates and the weight of the second. */
typedef struct footprint {
    wf_id at[3][2], weight[3];
    uint32_t flags;
} footprint;

static footprint find_footprint(const image *of, wf_id point, operands with, bool linear) {
    wf_ir *ir = of->reader->ir;
    wf_id type = wf_float_type(ir, 32);
    footprint found = {.flags = with.flags};
    for (uint32_t axis = 0; axis < of->dimensions; axis++) {
        wf_id u = component(ir, point, axis);
        u = wf_def(ir, u)->type == type ? u : wf_build(ir, SpvOpFConvert, type, u);
        if (of->mode.address == WEFT_ADDRESS_REPEAT) {
            u = call(ir, GLSLstd450Fract, u, 0);
        }
        u = wf_binary(ir, SpvOpFMul, u, wf_build(ir, SpvOpConvertUToF, type, of->extent[axis]));
        u = linear ? wf_binary(ir, SpvOpFSub, u, real(ir, 0.5F)) : u;
        /* Within what an integer holds, with room for an offset. */
        u = call(ir, GLSLstd450NMin, call(ir, GLSLstd450NMax, u, real(ir, -0x1p30F)),
                 real(ir, 0x1.8p30F));
        wf_id below = call(ir, GLSLstd450Floor, u, 0);
        wf_id first = wf_build(ir, SpvOpConvertFToS, wf_int_type(ir, 32), below);
        found.weight[axis] = wf_binary(ir, SpvOpFSub, u, below);
        found.at[axis][0] = wrap(of, axis, first, with.offset);
        found.at[axis][1] = wrap(of, axis, wf_binary_by(ir, SpvOpIAdd, first, 1), with.offset);
    }
    return found;
}

/* Each bit of `corner` picks one of an axis's two coordinates. */
static wf_id load_corner(const image *of, const footprint *around, uint32_t corner) {
    wf_id at[3] = {0};
    for (uint32_t axis = 0; axis < of->dimensions; axis++) {
        at[axis] = around->at[axis][corner >> axis & 1];
    }
    wf_texel texel = locate(of, at, around->flags);
    return wf_load_texel(&texel);
}

static wf_id interpolate(const image *of, const footprint *around, uint32_t axes, uint32_t corner) {
    wf_ir *ir = of->reader->ir;
    if (!axes--) {
        return load_corner(of, around, corner);
    }
    wf_id low = interpolate(of, around, axes, corner);
    wf_id high = interpolate(of, around, axes, corner | 1U << axes);
    wf_id rise = wf_binary(ir, SpvOpFSub, high, low);
    return wf_binary(ir, SpvOpFAdd, low,
                     wf_binary(ir, SpvOpVectorTimesScalar, rise, around->weight[axes]));
}

static image sampled_image_of(wf_reader *reader, uint32_t id) {
    image of = image_of(reader, id);
    wf_pointer sampler;
    trace(reader, id, true, &sampler);
    uint32_t unused;
    wf_image_mode mode = find_mode(reader, sampler.slot, &unused);
    reader->declarations[sampler.slot].samples = true;
    of.mode.filter = mode.filter;
    of.mode.address = mode.address;
    return of;
}

static wf_id sample(wf_reader *reader, const uint32_t *words, const uint32_t *end) {
    wf_ir *ir = reader->ir;
    image of = sampled_image_of(reader, words[3]);
    bool linear = of.mode.filter == WEFT_FILTER_LINEAR;
    if (linear && wf_def(ir, of.scalar)->op != SpvOpTypeFloat) {
        wf_ir_fail(ir, WEFT_ERROR_INVALID, "an image of integers cannot be filtered linearly");
    }
    operands with = read_operands(&of, words + 5, end);
    footprint around = find_footprint(&of, wf_read_value(reader, words[4]), with, linear);
    return interpolate(&of, &around, linear ? of.dimensions : 0, 0);
}

static wf_id gather(wf_reader *reader, const uint32_t *words, const uint32_t *end) {
    static const uint32_t corners[] = {2, 3, 1, 0};
    wf_ir *ir = reader->ir;
    image of = sampled_image_of(reader, words[3]);
    operands with = read_operands(&of, words + 6, end);
    footprint around = find_footprint(&of, wf_read_value(reader, words[4]), with, true);
    uint32_t channel = (uint32_t)wf_read_constant(reader, words[5]) % 4;
    wf_id parts[4];
    for (uint32_t n = 0; n < 4; n++) {
        parts[n] = wf_extract(ir, load_corner(&of, &around, corners[n]), channel);
    }
    return construct(ir, 4, parts);
}

/* ---- Instructions ---- */

void wf_point_at_texel(wf_reader *reader, const uint32_t *words, wf_pointer *pointer) {
    image of = {.reader = reader};
    wf_read_pointer(reader, words[3], &of.pointer);
    open_image(&of);
    if (wf_format_of(of.mode.format)->channels != 1 || weft_format_size(of.mode.format) != 4) {
        wf_ir_fail(reader->ir, WEFT_ERROR_INVALID, "image atomics need r32ui, r32i or r32f");
    }
    operands with = read_operands(&of, NULL, NULL);
    wf_texel texel = address(&of, words[4], with, WEFT_ACCESS_READ | WEFT_ACCESS_WRITE);
    *pointer = (wf_pointer){.placed = true,
                            .in_range = true,
                            .space = SpvStorageClassStorageBuffer,
                            .layout = {.type = wf_words(reader, words[1])[3], .flags = with.flags},
                            .slot = texel.slot,
                            .base = texel.base,
                            .guard = texel.guard,
                            .term_count = 1,
                            .terms = {{texel.index, 4, 0}}};
}

static void store(wf_reader *reader, const uint32_t *words, const uint32_t *end) {
    wf_ir *ir = reader->ir;
    image of = image_of(reader, words[1]);
    wf_id value = wf_read_value(reader, words[3]);
    if (wf_scalar_type(ir, wf_def(ir, value)->type) != of.scalar) {
        wf_ir_refuse(ir, "a texel of another type than its image's is not supported");
    }
    wf_id channels[4];
    for (uint32_t n = 0; n < 4; n++) {
        bool given = n < wf_max(wf_part_count(ir, wf_def(ir, value)->type), 1);
        channels[n] = given ? component(ir, value, n) : wf_zero(ir, of.scalar);
    }
    wf_texel texel = address(&of, words[2], read_operands(&of, words + 4, end), WEFT_ACCESS_WRITE);
    wf_store_texel(&texel, construct(ir, 4, channels));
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
        parts[n] = component(ir, value, n);
    }
    return construct(ir, count, parts);
}

bool wf_read_image(wf_reader *reader, const uint32_t *words, wf_id *result) {
    const uint32_t *end = words + wf_length(words);
    uint32_t op = wf_opcode(words);
    wf_id value;
    if (op == SpvOpImageWrite) {
        store(reader, words, end);
        return true;
    }
    if (op == SpvOpImageRead || op == SpvOpImageFetch) {
        image of = image_of(reader, words[3]);
        wf_texel texel =
            address(&of, words[4], read_operands(&of, words + 5, end), WEFT_ACCESS_READ);
        value = wf_load_texel(&texel);
    } else if (op == SpvOpImageQuerySize || op == SpvOpImageQuerySizeLod) {
        image of = image_of(reader, words[3]);
        value = construct(reader->ir, of.dimensions, of.extent);
    } else if (op == SpvOpImageQueryLevels) {
        value = wf_uint(reader->ir, 1);
    } else if (op == SpvOpImageSampleExplicitLod || op == SpvOpImageGather) {
        value = op == SpvOpImageGather ? gather(reader, words, end) : sample(reader, words, end);
    } else {
        return false;
    }
    *result = fit(reader, words, value);
    return true;
}
