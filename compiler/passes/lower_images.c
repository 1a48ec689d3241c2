/* Replaces image instructions by arithmetic and buffer accesses. An image is a buffer of texels in
 * row order. Code is generated for the formats and samplers of one dispatch, so only the images'
 * extents are arguments. */
#include "base/format.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/texel.h"

/* An image instruction, and what is known of its image. */
typedef struct image {
    wf_ir *ir;
    const uint32_t *args; /* the WF_IMAGE_ operands */
    uint32_t flags;
    wf_image_mode mode;
    uint32_t dimensions;
    wf_id scalar; /* the type of a channel, as the kernel sees it */
    wf_id extent[3];
} image;

/* A resource's mode, and where its extents are among the arguments. */
static wf_image_mode find_mode(const wf_ir *ir, uint32_t number, uint32_t *extents_at) {
    const wf_resource *resource = &ir->resources[number];
    for (uint32_t n = 0; ir->reflection && n < ir->reflection->image_count; n++) {
        const wf_image_resource *each = &ir->reflection->images[n];
        if (each->info->set == resource->set && each->info->binding == resource->binding) {
            *extents_at = each->extents_at;
            if (ir->modes) {
                return ir->modes->of[n];
            }
        }
    }
    return (wf_image_mode){.format = (uint8_t)resource->format};
}

static wf_id load_extent(const image *of, uint32_t offset) {
    wf_ir *ir = of->ir;
    uint32_t resource = of->args[WF_IMAGE_RESOURCE];
    wf_term element = {of->args[WF_IMAGE_ELEMENT], WF_EXTENTS_SIZE, ir->resources[resource].count};
    wf_place place = {SpvStorageClassPushConstant,
                      wf_int_type(ir, 32),
                      ir->reflection ? 0 : WF_EXTENTS_OF(resource),
                      offset,
                      .guard = of->args[WF_IMAGE_GUARD],
                      .term_count = element.index != 0};
    wf_inst *inst = wf_create_place(ir, &place, &element);
    inst->flags = WF_IN_RANGE;
    return wf_load(ir, wf_insert(ir, inst));
}

static image open_image(wf_ir *ir, const wf_inst *inst) {
    const wf_resource *resource = &ir->resources[inst->args[WF_IMAGE_RESOURCE]];
    uint32_t extents_at = 0, unused;
    image of = {.ir = ir,
                .args = inst->args,
                .flags = inst->flags,
                .mode = find_mode(ir, inst->args[WF_IMAGE_RESOURCE], &extents_at),
                .dimensions = resource->dimensions,
                .scalar = resource->integer ? wf_int_type(ir, 32) : wf_float_type(ir, 32)};
    if (resource->integer && weft_type_size(wf_format_of(of.mode.format)->type) != 4) {
        wf_ir_fail(ir, WEFT_ERROR_INVALID, "an image of integers needs r32ui or r32i");
    }
    if (inst->op == WF_OP_IMAGE_SAMPLE || inst->op == WF_OP_IMAGE_GATHER) {
        wf_image_mode sampler = find_mode(ir, inst->args[WF_IMAGE_SAMPLER], &unused);
        of.mode.filter = sampler.filter;
        of.mode.address = sampler.address;
    }
    for (uint32_t axis = 0; axis < of.dimensions; axis++) {
        of.extent[axis] = load_extent(&of, extents_at + 4 * axis);
    }
    return of;
}

/* ---- Coordinates ---- */

static wf_id as_int(wf_ir *ir, wf_id value) {
    return wf_build(ir, SpvOpSConvert, wf_int_type(ir, 32), value);
}

static wf_texel locate(const image *of, const wf_id *at) {
    wf_ir *ir = of->ir;
    wf_texel texel = {ir,
                      of->args[WF_IMAGE_RESOURCE],
                      of->args[WF_IMAGE_ELEMENT],
                      wf_uint(ir, 0),
                      0,
                      of->mode.format,
                      of->scalar,
                      of->flags};
    for (uint32_t axis = of->dimensions; axis--;) {
        wf_id rows = wf_binary(ir, SpvOpIMul, texel.index, of->extent[axis]);
        texel.index = wf_binary(ir, SpvOpIAdd, rows, at[axis]);
        texel.guard =
            wf_both(ir, texel.guard, wf_compare(ir, SpvOpULessThan, at[axis], of->extent[axis]));
    }
    return texel;
}

/* The texel at integer coordinates, which may lie outside. */
static wf_texel address(const image *of, uint32_t access) {
    wf_ir *ir = of->ir;
    wf_id given = of->args[WF_IMAGE_COORDINATE], offset = of->args[WF_IMAGE_OFFSET];
    wf_id at[3] = {0};
    for (uint32_t axis = 0; axis < of->dimensions; axis++) {
        at[axis] = as_int(ir, wf_component(ir, given, axis));
        if (offset) {
            at[axis] =
                wf_binary(ir, SpvOpIAdd, at[axis], as_int(ir, wf_component(ir, offset, axis)));
        }
    }
    wf_texel texel = locate(of, at);
    wf_report_unless(ir, &(wf_bounds_check){
                             texel.guard,
                             {.access = (uint8_t)access, .kind = WF_FAULT_TEXEL, .is_signed = true},
                             wf_reported_slot(ir, texel.slot, texel.base),
                             wf_construct(ir, of->dimensions, at)});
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
    wf_ir *ir = of->ir;
    wf_id extent = of->extent[axis];
    wf_id zero = wf_uint(ir, 0);
    wf_id last = wf_binary_by(ir, SpvOpISub, extent, 1);
    at = offset ? wf_binary(ir, SpvOpIAdd, at, as_int(ir, wf_component(ir, offset, axis))) : at;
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
} footprint;

static footprint find_footprint(const image *of, bool linear) {
    wf_ir *ir = of->ir;
    wf_id type = wf_float_type(ir, 32);
    wf_id point = of->args[WF_IMAGE_COORDINATE], offset = of->args[WF_IMAGE_OFFSET];
    footprint found = {0};
    for (uint32_t axis = 0; axis < of->dimensions; axis++) {
        wf_id u = wf_component(ir, point, axis);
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
        found.at[axis][0] = wrap(of, axis, first, offset);
        found.at[axis][1] = wrap(of, axis, wf_binary_by(ir, SpvOpIAdd, first, 1), offset);
    }
    return found;
}

/* Each bit of `corner` picks one of an axis's two coordinates. */
static wf_id load_corner(const image *of, const footprint *around, uint32_t corner) {
    wf_id at[3] = {0};
    for (uint32_t axis = 0; axis < of->dimensions; axis++) {
        at[axis] = around->at[axis][corner >> axis & 1];
    }
    wf_texel texel = locate(of, at);
    return wf_load_texel(&texel);
}

static wf_id interpolate(const image *of, const footprint *around, uint32_t axes, uint32_t corner) {
    wf_ir *ir = of->ir;
    if (!axes--) {
        return load_corner(of, around, corner);
    }
    wf_id low = interpolate(of, around, axes, corner);
    wf_id high = interpolate(of, around, axes, corner | 1U << axes);
    wf_id rise = wf_binary(ir, SpvOpFSub, high, low);
    return wf_binary(ir, SpvOpFAdd, low,
                     wf_binary(ir, SpvOpVectorTimesScalar, rise, around->weight[axes]));
}

static wf_id sample(const image *of) {
    bool linear = of->mode.filter == WEFT_FILTER_LINEAR;
    if (linear && wf_def(of->ir, of->scalar)->op != SpvOpTypeFloat) {
        wf_ir_fail(of->ir, WEFT_ERROR_INVALID, "an image of integers cannot be filtered linearly");
    }
    footprint around = find_footprint(of, linear);
    return interpolate(of, &around, linear ? of->dimensions : 0, 0);
}

static wf_id gather(const image *of) {
    static const uint32_t corners[] = {2, 3, 1, 0};
    footprint around = find_footprint(of, true);
    uint32_t channel = (uint32_t)wf_constant_bits(of->ir, of->args[WF_IMAGE_VALUE]);
    wf_id parts[4];
    for (uint32_t n = 0; n < 4; n++) {
        parts[n] = wf_extract(of->ir, load_corner(of, &around, corners[n]), channel);
    }
    return wf_construct(of->ir, 4, parts);
}

/* ---- The pass ---- */

/* Returns the instruction's result, or 0 for a store. */
static wf_id lower(wf_ir *ir, const wf_inst *inst) {
    const image of = open_image(ir, inst);
    wf_texel texel;
    switch (inst->op) {
    case WF_OP_IMAGE_SIZE:
        return wf_construct(ir, of.dimensions, of.extent);
    case WF_OP_IMAGE_LOAD:
        texel = address(&of, WEFT_ACCESS_READ);
        return wf_load_texel(&texel);
    case WF_OP_IMAGE_STORE:
        texel = address(&of, WEFT_ACCESS_WRITE);
        wf_store_texel(&texel, inst->args[WF_IMAGE_VALUE]);
        return 0;
    case WF_OP_IMAGE_LOCATE:
        if (wf_format_of(of.mode.format)->channels != 1 || weft_format_size(of.mode.format) != 4) {
            wf_ir_fail(ir, WEFT_ERROR_INVALID, "image atomics need r32ui, r32i or r32f");
        }
        texel = address(&of, WEFT_ACCESS_READ | WEFT_ACCESS_WRITE);
        return wf_build(ir, SpvOpCompositeConstruct, inst->type, texel.index, texel.guard);
    case WF_OP_IMAGE_SAMPLE:
        return sample(&of);
    default:
        return gather(&of);
    }
}

bool wf_lower_images(wf_ir *ir) {
    bool changed = false;
    WF_EACH(inst, ir->body) {
        if (changed) {
            wf_update_operands(ir, inst);
        }
        if (inst->op >= WF_OP_IMAGE_SIZE && inst->op <= WF_OP_IMAGE_GATHER) {
            wf_set_cursor(ir, inst);
            wf_replace(ir, inst, lower(ir, inst));
            changed = true;
        }
    }
    return changed;
}
