/* Samples by texture units. They only filter within one level and repeat, mirror or clamp, which
 * all of them do alike. Offsets, borders and coordinates in texels are arithmetic around that. */
#include "base/format.h"
#include "compiler/passes/images/image.h"

#include <string.h>

/* The shape of texture that the declaration samples as it would the buffer. */
static wf_texture_shape declared_shape(const wf_resource *resource) {
    if (resource->kind == WEFT_IMAGE_PLAIN) {
        return resource->dimensions == 3 ? WF_TEXTURE_3D : WF_TEXTURE_2D;
    }
    return resource->kind == WEFT_IMAGE_ARRAY ? WF_TEXTURE_LAYERS : WF_TEXTURE_CUBE;
}

/* Returns the index of a use, which is WF_MAX_TEXTURES if the kernel has too many. */
static uint32_t find_use(wf_ir *ir, wf_texture_use use) {
    wf_calling *calling = ir->calling;
    uint32_t n = 0;
    while (n < calling->texture_count && memcmp(&calling->textures[n], &use, sizeof use) != 0) {
        n++;
    }
    if (n == calling->texture_count && n < WF_MAX_TEXTURES) {
        calling->textures[calling->texture_count++] = use;
        calling->block_size += ir->target->language == WEFT_LANGUAGE_CUDA ? sizeof(uint64_t) : 0;
    }
    return n;
}

static wf_id to_real(wf_ir *ir, wf_id integer) {
    return wf_build(ir, SpvOpConvertSToF, wf_float_type(ir, 32), integer);
}

/* Returns a coordinate from 0 to 1, and lowers `inside` to the weight of the texels that are not
 * border. A nearest sample moves to the centre of its texel, so that no rounding picks another. */
static wf_id place_on_axis(const wf_image *base, const wf_image *level,
                           const wf_texture_point *point, uint32_t axis, wf_id *inside) {
    wf_ir *ir = base->ir;
    wf_id offset = base->args[WF_IMAGE_OFFSET], half = wf_image_real(ir, 0.5);
    wf_id extent = to_real(ir, level->extent[axis]), at = point->at[axis], texels = at;
    bool nearest = base->mode.filter == WEFT_FILTER_NEAREST;
    if (!point->in_texels) {
        texels = wf_binary(ir, SpvOpFMul, at, extent);
    } else if (level->extent[axis] != base->extent[axis]) {
        texels = wf_binary(ir, SpvOpFMul, at,
                           wf_binary(ir, SpvOpFDiv, extent, to_real(ir, base->extent[axis])));
    }
    if (nearest) {
        texels = wf_binary(ir, SpvOpFAdd, wf_image_math(ir, GLSLstd450Floor, texels, 0), half);
    }
    if (offset) {
        texels = wf_binary(ir, SpvOpFAdd, texels, to_real(ir, wf_image_integer(ir, offset, axis)));
    }
    if (base->mode.address == WEFT_ADDRESS_BORDER) {
        wf_id depth =
            wf_image_math(ir, GLSLstd450FMin, texels, wf_binary(ir, SpvOpFSub, extent, texels));
        wf_id weight = wf_image_clamp(ir, wf_binary(ir, SpvOpFAdd, depth, half), 0, 1);
        *inside = *inside ? wf_binary(ir, SpvOpFMul, *inside, weight) : weight;
    }
    return point->in_texels || nearest || offset ? wf_binary(ir, SpvOpFDiv, texels, extent) : at;
}

/* APIs differ on the channels that a format lacks. */
static wf_id finish(const wf_image *base, wf_id sampled, wf_id inside) {
    wf_ir *ir = base->ir;
    wf_id zero = wf_image_real(ir, 0), channels[4];
    for (uint32_t n = 0; n < 4; n++) {
        if (!wf_format_of(base->mode.format)->bits[n]) {
            channels[n] = wf_image_real(ir, n == 3);
            continue;
        }
        channels[n] = wf_extract(ir, sampled, n);
        if (inside) {
            channels[n] = wf_select(ir, wf_compare(ir, SpvOpFOrdGreaterThan, inside, zero),
                                    wf_binary(ir, SpvOpFMul, channels[n], inside), zero);
        }
    }
    return wf_construct(ir, 4, channels);
}

wf_id wf_sample_texture(const wf_image *base, const wf_texture_point *point) {
    wf_ir *ir = base->ir;
    wf_texture_shape shape = declared_shape(base->resource);
    if (base->mode.texture != shape) {
        return 0;
    }
    bool cube = shape == WF_TEXTURE_CUBE;
    uint32_t address =
        cube || base->mode.address == WEFT_ADDRESS_BORDER ? WEFT_ADDRESS_CLAMP : base->mode.address;
    uint32_t use = find_use(ir, (wf_texture_use){(uint8_t)base->slot, (uint8_t)shape,
                                                 (uint8_t)(2 * address + base->mode.filter)});
    if (use == WF_MAX_TEXTURES) {
        return 0;
    }
    const wf_image level = wf_image_at_level(base, point->level);
    wf_id at[] = {0, wf_image_real(ir, 0.5), to_real(ir, point->layer)}, inside = 0;
    for (uint32_t axis = 0; axis < base->resource->dimensions + cube; axis++) {
        at[axis] = cube ? point->at[axis] : place_on_axis(base, &level, point, axis, &inside);
    }
    wf_id coordinates = wf_construct(ir, shape == WF_TEXTURE_2D ? 2 : 3, at);
    wf_id number =
        to_real(ir, wf_unsigned_min(ir, point->level, wf_uint(ir, base->mode.last_level)));
    wf_id sampled = wf_build(ir, WF_OP_TEXTURE_SAMPLE, wf_vector_type(ir, base->scalar, 4), use,
                             coordinates, number);
    return finish(base, sampled, inside);
}
