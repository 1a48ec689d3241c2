/* The built-in functions on textures. */
#include "compiler/frontends/text/text.h"
#include "compiler/frontends/wgsl/unit.h"

/* A call whose arguments are taken one by one. */
typedef struct reading {
    wf_wgsl_unit *u;
    const wf_wgsl_call *call;
    uint32_t taken;
    wf_wgsl_type *type;
    const wf_wgsl_texture *texture;
    uint32_t axes; /* of a coordinate */
    wf_id image;
} reading;

static void require(const reading *r, bool condition) {
    if (!condition) {
        wf_wgsl_mismatch(r->u, r->call);
    }
}

static bool has_more(const reading *r) {
    return r->taken < r->call->count;
}

/* Takes a scalar or a vector of `count`, and converts it to `leaf`. Integers may have either sign.
 */
static wf_wgsl_value take(reading *r, wf_wgsl_kind leaf, uint32_t count) {
    require(r, has_more(r));
    wf_wgsl_value value = r->call->arguments[r->taken++];
    uint32_t kinds = 1 << WF_WGSL_ABSTRACT_INT |
                     (leaf == WF_WGSL_F32 ? 1 << WF_WGSL_ABSTRACT_FLOAT | 1 << WF_WGSL_F32
                                          : 1 << WF_WGSL_I32 | 1 << WF_WGSL_U32);
    require(r, wf_wgsl_made_of(value.type, kinds) && wf_max(value.type->count, 1) == count);
    return wf_wgsl_cast(r->u, value, leaf);
}

static wf_wgsl_value take_handle(reading *r, wf_wgsl_kind kind) {
    require(r, has_more(r) && r->call->arguments[r->taken].type->kind == kind);
    wf_wgsl_value variable = r->call->arguments[r->taken++];
    return WF_WGSL_EMIT(r->u, SpvOpLoad, variable.type, variable.id);
}

static void take_texture(reading *r) {
    wf_wgsl_value texture = take_handle(r, WF_WGSL_TEXTURE);
    r->type = texture.type;
    r->texture = texture.type->texture;
    r->axes = r->texture->dim == SpvDim1D ? 1 : r->texture->dim == SpvDim2D ? 2 : 3;
    r->image = texture.id;
    if (r->texture->multisampled) {
        wf_wgsl_refuse(r->u, "multisampled textures are not supported");
    }
    if (r->type->format == SpvImageFormatRgb10a2ui) {
        wf_wgsl_refuse(r->u, "the format rgb10a2uint is not supported");
    }
}

/* With the layer as its last component. */
static wf_wgsl_value take_coordinate(reading *r, wf_wgsl_kind leaf) {
    wf_wgsl_value point = take(r, leaf, r->axes), parts[4];
    if (!r->texture->layered) {
        return point;
    }
    for (uint32_t n = 0; n < r->axes; n++) {
        parts[n] = wf_wgsl_extract(r->u, point, n);
    }
    parts[r->axes] = wf_wgsl_cast(r->u, take(r, WF_WGSL_I32, 1), leaf);
    return wf_wgsl_compose(r->u, wf_wgsl_vector(r->u, wf_wgsl_scalar(r->u, leaf), r->axes + 1),
                           parts);
}

static wf_wgsl_type *texel_type(const reading *r) {
    return wf_wgsl_vector(r->u, r->type->element, 4);
}

static wf_wgsl_value depth_or_texel(const reading *r, wf_wgsl_value texel) {
    return r->texture->depth ? wf_wgsl_extract(r->u, texel, 0) : texel;
}

/* ---- Queries ---- */

static uint32_t extent_count(const reading *r) {
    return r->texture->dim == SpvDimCube ? 2 : r->axes;
}

/* The extents, and then the number of layers. */
static wf_wgsl_value query_size(const reading *r, wf_id level) {
    wf_wgsl_unit *u = r->u;
    wf_wgsl_require(u, SpvCapabilityImageQuery);
    wf_wgsl_type *type =
        wf_wgsl_vector(u, wf_wgsl_scalar(u, WF_WGSL_U32), extent_count(r) + r->texture->layered);
    return r->texture->storage ? WF_WGSL_EMIT(u, SpvOpImageQuerySize, type, r->image)
                               : WF_WGSL_EMIT(u, SpvOpImageQuerySizeLod, type, r->image, level);
}

static wf_id take_level_or_zero(reading *r) {
    return has_more(r) && !r->texture->storage ? wf_wgsl_id(r->u, take(r, WF_WGSL_I32, 1))
                                               : wf_uint(r->u->ir, 0);
}

static wf_wgsl_value dimensions(reading *r) {
    wf_wgsl_value size = query_size(r, take_level_or_zero(r)), parts[3];
    for (uint32_t n = 0; n < extent_count(r); n++) {
        parts[n] = wf_wgsl_extract(r->u, size, n);
    }
    return wf_wgsl_compose(r->u, wf_wgsl_vector(r->u, size.type->leaf, extent_count(r)), parts);
}

static wf_wgsl_value layer_count(reading *r) {
    require(r, r->texture->layered);
    return wf_wgsl_extract(r->u, query_size(r, wf_uint(r->u->ir, 0)), extent_count(r));
}

static wf_wgsl_value level_count(reading *r) {
    require(r, !r->texture->storage);
    wf_wgsl_require(r->u, SpvCapabilityImageQuery);
    return WF_WGSL_EMIT(r->u, SpvOpImageQueryLevels, wf_wgsl_scalar(r->u, WF_WGSL_U32), r->image);
}

/* ---- Texels ---- */

static wf_wgsl_value load(reading *r) {
    require(r, r->type->access & WEFT_ACCESS_READ && r->texture->dim != SpvDimCube);
    wf_id point = wf_wgsl_id(r->u, take_coordinate(r, WF_WGSL_I32));
    if (r->texture->storage) {
        return WF_WGSL_EMIT(r->u, SpvOpImageRead, texel_type(r), r->image, point);
    }
    require(r, has_more(r) != (strcmp(r->texture->name, "texture_external") == 0));
    wf_id level = take_level_or_zero(r);
    return depth_or_texel(r, WF_WGSL_EMIT(r->u, SpvOpImageFetch, texel_type(r), r->image, point,
                                          SpvImageOperandsLodMask, level));
}

static wf_wgsl_value store(reading *r) {
    require(r, r->type->access & WEFT_ACCESS_WRITE);
    wf_id point = wf_wgsl_id(r->u, take_coordinate(r, WF_WGSL_I32));
    require(r, has_more(r));
    wf_wgsl_value texel = wf_wgsl_convert(r->u, r->call->arguments[r->taken++], texel_type(r));
    WF_WGSL_DO(r->u, SpvOpImageWrite, r->image, point, wf_wgsl_id(r->u, texel));
    return (wf_wgsl_value){0};
}

/* ---- Samples ---- */

static wf_id take_sampler(reading *r) {
    wf_wgsl_unit *u = r->u;
    wf_wgsl_value sampler = take_handle(r, WF_WGSL_SAMPLER);
    require(r, !r->texture->storage && sampler.type == u->samplers);
    wf_id type =
        wf_intern(u->ir, SpvOpTypeSampledImage, 0, WF_WORDS(wf_wgsl_type_id(u, r->type, false)));
    return wf_wgsl_insert(u, SpvOpSampledImage, type, WF_WORDS(r->image, sampler.id));
}

/* Adds the optional offset to an instruction whose image operands start at `words[mask]`. */
static wf_wgsl_value finish(reading *r, SpvOp op, uint32_t mask, uint32_t count,
                            const uint32_t *given) {
    uint32_t words[6] = {0};
    memcpy(words, given, count * sizeof *words);
    if (has_more(r) && r->texture->dim != SpvDimCube) {
        wf_wgsl_value offset = take(r, WF_WGSL_I32, r->axes);
        if (!offset.constant) {
            wf_wgsl_fail(r->u, "the offset must be a constant expression");
        }
        words[mask] |= SpvImageOperandsConstOffsetMask;
        words[count++] = wf_wgsl_id(r->u, offset);
    }
    return wf_wgsl_emit(r->u, op, texel_type(r), words[mask] ? count : mask, words);
}

static wf_wgsl_value sample_level(reading *r) {
    wf_wgsl_unit *u = r->u;
    require(r, r->type->element->kind == WF_WGSL_F32);
    wf_id sampled = take_sampler(r), point = wf_wgsl_id(u, take_coordinate(r, WF_WGSL_F32));
    wf_id level = wf_wgsl_id(
        u, wf_wgsl_cast(u, take(r, r->texture->depth ? WF_WGSL_I32 : WF_WGSL_F32, 1), WF_WGSL_F32));
    return depth_or_texel(r, finish(r, SpvOpImageSampleExplicitLod, 2,
                                    WF_WORDS(sampled, point, SpvImageOperandsLodMask, level)));
}

static wf_wgsl_value sample_gradient(reading *r) {
    wf_wgsl_unit *u = r->u;
    require(r, r->type->element->kind == WF_WGSL_F32 && !r->texture->depth);
    wf_id sampled = take_sampler(r), point = wf_wgsl_id(u, take_coordinate(r, WF_WGSL_F32));
    wf_id dx = wf_wgsl_id(u, take(r, WF_WGSL_F32, r->axes)),
          dy = wf_wgsl_id(u, take(r, WF_WGSL_F32, r->axes));
    return finish(r, SpvOpImageSampleExplicitLod, 2,
                  WF_WORDS(sampled, point, SpvImageOperandsGradMask, dx, dy));
}

static wf_wgsl_value sample_within_edges(reading *r) {
    wf_wgsl_unit *u = r->u;
    wf_wgsl_type *real = r->type->element;
    require(r, real->kind == WF_WGSL_F32 && r->axes == 2 && !r->texture->layered &&
                   !r->texture->depth);
    wf_id sampled = take_sampler(r);
    wf_wgsl_value point = take(r, WF_WGSL_F32, 2);
    wf_wgsl_value least =
        wf_wgsl_binary(u, "/", wf_wgsl_real(u, real, 0.5),
                       wf_wgsl_cast(u, query_size(r, wf_uint(u->ir, 0)), WF_WGSL_F32));
    wf_wgsl_value most = wf_wgsl_binary(u, "-", wf_wgsl_real(u, real, 1), least);
    point = WF_WGSL_EMIT(u, WF_OP_GLSL, point.type, GLSLstd450FClamp, wf_wgsl_id(u, point),
                         least.id, most.id);
    return WF_WGSL_EMIT(u, SpvOpImageSampleExplicitLod, texel_type(r), sampled, point.id,
                        SpvImageOperandsLodMask, wf_wgsl_id(u, wf_wgsl_zero(real)));
}

static wf_wgsl_value gather(reading *r) {
    wf_wgsl_unit *u = r->u;
    bool has_channel = has_more(r) && r->call->arguments->type->kind != WF_WGSL_TEXTURE;
    wf_wgsl_value channel =
        has_channel ? take(r, WF_WGSL_U32, 1) : wf_wgsl_zero(wf_wgsl_scalar(u, WF_WGSL_U32));
    if (!channel.constant || channel.integer > 3) {
        wf_wgsl_fail(u, "the component must be a constant from 0 to 3");
    }
    take_texture(r);
    require(r, has_channel != r->texture->depth && extent_count(r) == 2);
    wf_id sampled = take_sampler(r), point = wf_wgsl_id(u, take_coordinate(r, WF_WGSL_F32));
    return finish(r, SpvOpImageGather, 3, WF_WORDS(sampled, point, wf_wgsl_id(u, channel), 0));
}

bool wf_wgsl_call_texture(wf_wgsl_unit *u, const wf_wgsl_call *call, wf_wgsl_value *result) {
    static const struct {
        const char *name;
        wf_wgsl_value (*build)(reading *r);
    } functions[] = {
        {"textureDimensions", dimensions},
        {"textureNumLayers", layer_count},
        {"textureNumLevels", level_count},
        {"textureLoad", load},
        {"textureStore", store},
        {"textureSampleLevel", sample_level},
        {"textureSampleGrad", sample_gradient},
        {"textureSampleBaseClampToEdge", sample_within_edges},
        {"textureGather", gather},
    };
    if (wf_is_among(call->name, strlen(call->name),
                    "textureSampleCompareLevel textureGatherCompare textureNumSamples")) {
        wf_wgsl_refuse(u, "depth comparison and multisampled textures are not supported");
    }
    for (size_t n = 0; n < WF_COUNT(functions); n++) {
        if (strcmp(call->name, functions[n].name) == 0) {
            reading r = {.u = u, .call = call};
            if (functions[n].build != gather) {
                take_texture(&r);
            }
            *result = functions[n].build(&r);
            require(&r, !has_more(&r));
            return true;
        }
    }
    return false;
}
