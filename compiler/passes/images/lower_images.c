/* Replaces image instructions by arithmetic and buffer accesses. An image is a buffer of texels in
 * row order. Code is generated for the formats, levels and samplers of one dispatch, so only the
 * images' extents are arguments. */
#include "base/format.h"
#include "compiler/passes/images/image.h"
#include "compiler/passes/passes.h"

/* A resource's mode. Leaves `reflected` alone unless the module's reflection has the resource. */
static wf_image_mode find_mode(const wf_ir *ir, uint32_t number, wf_image_resource *reflected) {
    const wf_resource *resource = &ir->resources[number];
    for (uint32_t n = 0; ir->reflection && n < ir->reflection->image_count; n++) {
        const wf_image_resource *each = &ir->reflection->images[n];
        if (each->info->set == resource->set && each->info->binding == resource->binding) {
            *reflected = *each;
            return ir->modes ? ir->modes->of[n] : each->mode;
        }
    }
    return (wf_image_mode){.format = (uint8_t)resource->format};
}

/* While a module is analysed, no channel and no level may look unused or constant. */
static wf_image_mode most_general_mode(const wf_resource *resource) {
    return (wf_image_mode){.format = resource->integer ? WEFT_FORMAT_RGBA32UI : WEFT_FORMAT_RGBA32F,
                           .last_level = 1};
}

static wf_id load_extent(const wf_image *of, uint32_t offset) {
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

static wf_image open_image(wf_ir *ir, const wf_inst *inst) {
    const wf_resource *resource = &ir->resources[inst->args[WF_IMAGE_RESOURCE]];
    wf_image_resource reflected = {0}, unused;
    wf_image of = {.ir = ir,
                   .args = inst->args,
                   .flags = inst->flags,
                   .resource = resource,
                   .mode = find_mode(ir, inst->args[WF_IMAGE_RESOURCE], &reflected),
                   .scalar = resource->integer ? wf_int_type(ir, 32) : wf_float_type(ir, 32),
                   .axes = resource->dimensions + (resource->kind != WEFT_IMAGE_PLAIN),
                   .first = wf_uint(ir, 0)};
    if (resource->integer != wf_is_integer_format(of.mode.format)) {
        wf_ir_fail(ir, WEFT_ERROR_INVALID, "an image of %s cannot have the format %s",
                   resource->integer ? "integers" : "floats", weft_format_name(of.mode.format));
    }
    if (!ir->reflection && inst->op != WF_OP_IMAGE_LOCATE) {
        of.mode = most_general_mode(resource);
    } else if (inst->op == WF_OP_IMAGE_SAMPLE || inst->op == WF_OP_IMAGE_GATHER) {
        wf_image_mode sampler = find_mode(ir, inst->args[WF_IMAGE_SAMPLER], &unused);
        sampler.format = of.mode.format;
        sampler.last_level = of.mode.last_level;
        sampler.texture = of.mode.texture;
        of.mode = sampler;
        of.slot = reflected.slot;
    }
    for (uint32_t axis = 0; axis < of.axes; axis++) {
        of.extent[axis] =
            load_extent(&of, reflected.extents_at + 4 * (axis < resource->dimensions ? axis : 2));
    }
    return of;
}

/* ---- Levels and coordinates ---- */

/* An empty image stays empty. */
static wf_id shrink(wf_ir *ir, wf_id extent, wf_id level) {
    return wf_image_math(ir, GLSLstd450UMax, wf_binary(ir, SpvOpShiftRightLogical, extent, level),
                         wf_unsigned_min(ir, extent, wf_uint(ir, 1)));
}

wf_image wf_image_at_level(const wf_image *base, wf_id level) {
    wf_ir *ir = base->ir;
    wf_image of = *base;
    if (!base->mode.last_level) {
        return of;
    }
    uint32_t dimensions = base->resource->dimensions;
    uint32_t padding = (uint32_t)wf_divide_up(4, weft_format_size(base->mode.format)) - 1;
    wf_id end = base->first;
    for (uint32_t n = 0; n < base->mode.last_level; n++) {
        wf_id count = base->axes > dimensions ? base->extent[dimensions] : wf_uint(ir, 1);
        for (uint32_t axis = 0; axis < dimensions; axis++) {
            count = wf_binary(ir, SpvOpIMul, count, shrink(ir, base->extent[axis], wf_uint(ir, n)));
        }
        count = wf_binary_by(ir, SpvOpBitwiseAnd, wf_binary_by(ir, SpvOpIAdd, count, padding),
                             ~padding);
        end = wf_binary(ir, SpvOpIAdd, end, count);
        of.first =
            wf_select(ir, wf_compare(ir, SpvOpULessThan, wf_uint(ir, n), level), end, of.first);
    }
    level = wf_unsigned_min(ir, level, wf_uint(ir, base->mode.last_level));
    for (uint32_t axis = 0; axis < dimensions; axis++) {
        of.extent[axis] = shrink(ir, base->extent[axis], level);
    }
    return of;
}

static wf_image named_level(const wf_image *base) {
    wf_id level = base->args[WF_IMAGE_LEVEL];
    return level ? wf_image_at_level(base, wf_image_integer(base->ir, level, 0)) : *base;
}

wf_texel wf_locate_texel(const wf_image *of, const wf_id *at) {
    wf_ir *ir = of->ir;
    wf_texel texel = {ir,
                      of->args[WF_IMAGE_RESOURCE],
                      of->args[WF_IMAGE_ELEMENT],
                      wf_uint(ir, 0),
                      0,
                      of->mode.format,
                      of->scalar,
                      of->flags};
    for (uint32_t axis = of->axes; axis--;) {
        wf_id rows = wf_binary(ir, SpvOpIMul, texel.index, of->extent[axis]);
        texel.index = wf_binary(ir, SpvOpIAdd, rows, at[axis]);
        texel.guard =
            wf_both(ir, texel.guard, wf_compare(ir, SpvOpULessThan, at[axis], of->extent[axis]));
    }
    texel.index = wf_binary(ir, SpvOpIAdd, texel.index, of->first);
    return texel;
}

/* The texel that an instruction names by integers. */
static wf_texel address(const wf_image *base, uint32_t access) {
    wf_ir *ir = base->ir;
    const wf_image of = named_level(base);
    wf_id given = of.args[WF_IMAGE_COORDINATE], offset = of.args[WF_IMAGE_OFFSET];
    wf_id at[3] = {0};
    for (uint32_t axis = 0; axis < of.axes; axis++) {
        at[axis] = wf_image_integer(ir, given, axis);
        if (offset && axis < of.resource->dimensions) {
            at[axis] = wf_binary(ir, SpvOpIAdd, at[axis], wf_image_integer(ir, offset, axis));
        }
    }
    wf_texel texel = wf_locate_texel(&of, at);
    wf_report_unless(ir, &(wf_bounds_check){
                             texel.guard,
                             {.access = (uint8_t)access, .kind = WF_FAULT_TEXEL, .is_signed = true},
                             wf_reported_slot(ir, texel.slot, texel.base),
                             wf_construct(ir, of.axes, at)});
    return texel;
}

static wf_id size_of(const wf_image *base) {
    wf_image of = named_level(base);
    if (of.resource->kind == WEFT_IMAGE_CUBE) {
        of.extent[2] = wf_binary_by(of.ir, SpvOpUDiv, of.extent[2], 6);
    }
    return wf_construct(of.ir, of.resource->dimensions + of.resource->layered, of.extent);
}

/* ---- The pass ---- */

/* Returns the instruction's result, or 0 for a store. */
static wf_id lower(wf_ir *ir, const wf_inst *inst) {
    const wf_image of = open_image(ir, inst);
    wf_texel texel;
    switch (inst->op) {
    case WF_OP_IMAGE_SIZE:
        return size_of(&of);
    case WF_OP_IMAGE_LEVELS: /* While a module is analysed, any value that is not constant serves.
                              */
        return ir->reflection ? wf_uint(ir, of.mode.last_level + 1U) : of.extent[0];
    case WF_OP_IMAGE_LOAD:
        texel = address(&of, WEFT_ACCESS_READ);
        return wf_load_texel(&texel);
    case WF_OP_IMAGE_STORE:
        texel = address(&of, WEFT_ACCESS_WRITE);
        wf_store_texel(&texel, inst->args[WF_IMAGE_VALUE]);
        return 0;
    case WF_OP_IMAGE_LOCATE:
        if (wf_format_of(of.mode.format)->channels != 1 ||
            wf_format_of(of.mode.format)->bits[0] != 32) {
            wf_ir_fail(ir, WEFT_ERROR_INVALID, "image atomics need r32ui, r32i or r32f");
        }
        texel = address(&of, WEFT_ACCESS_READ | WEFT_ACCESS_WRITE);
        return wf_build(ir, SpvOpCompositeConstruct, inst->type, texel.index, texel.guard);
    case WF_OP_IMAGE_SAMPLE:
        return wf_sample_image(&of);
    default:
        return wf_gather_image(&of);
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
