/* WGSL's types, with their layouts and their forms in SPIR-V. */
#include "compiler/frontends/wgsl/unit.h"

#include <stdio.h>

#define MAX_TYPE_DEPTH 32

void wf_wgsl_start_types(wf_wgsl_unit *u) {
    static const struct {
        const char *name;
        uint32_t size;
    } scalars[] = {{"bool", 4}, {"abstract-int", 8},   {"i32", 4}, {"i64", 8}, {"u32", 4},
                   {"u64", 8},  {"abstract-float", 8}, {"f16", 2}, {"f32", 4}, {"f64", 8}};
    for (uint32_t n = 0; n < WF_COUNT(scalars); n++) {
        u->scalars[n] = (wf_wgsl_type){.kind = (wf_wgsl_kind)n,
                                       .name = scalars[n].name,
                                       .leaf = &u->scalars[n],
                                       .size = scalars[n].size,
                                       .alignment = scalars[n].size,
                                       .kinds = 1U << n};
    }
    for (uint32_t n = 0; n < WF_COUNT(u->samplers); n++) {
        u->samplers[n] = (wf_wgsl_type){.kind = WF_WGSL_SAMPLER,
                                        .name = n ? "sampler_comparison" : "sampler",
                                        .leaf = &u->samplers[n],
                                        .alignment = 1,
                                        .kinds = 1U << WF_WGSL_SAMPLER};
    }
}

wf_wgsl_type *wf_wgsl_scalar(wf_wgsl_unit *u, wf_wgsl_kind kind) {
    return &u->scalars[kind];
}

static uint32_t stride_of(const wf_wgsl_type *element) {
    return (uint32_t)wf_round_up(element->size, element->alignment);
}

static void set_size(wf_wgsl_unit *u, wf_wgsl_type *type, uint64_t size) {
    if (size > WF_MAX_TYPE_SIZE) {
        wf_wgsl_refuse(u, "a type has %llu bytes; the limit is %u", (unsigned long long)size,
                       WF_MAX_TYPE_SIZE);
    }
    if (type->depth > MAX_TYPE_DEPTH) {
        wf_wgsl_refuse(u, "types are nested over %d deep", MAX_TYPE_DEPTH);
    }
    type->size = (uint32_t)size;
}

wf_wgsl_type *wf_wgsl_derive(wf_wgsl_unit *u, wf_wgsl_type shape) {
    wf_wgsl_type *element = shape.element;
    for (wf_wgsl_type *old = element->derived; old; old = old->sibling) {
        wf_wgsl_spend(u, 1);
        if (old->kind == shape.kind && old->count == shape.count && old->length == shape.length &&
            old->space == shape.space && old->access == shape.access &&
            old->texture == shape.texture && old->format == shape.format) {
            return old;
        }
    }
    wf_wgsl_type *type = wf_ir_alloc(u->ir, 1, sizeof *type);
    *type = shape;
    type->sibling = element->derived;
    element->derived = type;
    type->leaf = type->kind <= WF_WGSL_ARRAY ? element->leaf : type;
    type->depth = element->depth + (type->kind != WF_WGSL_POINTER);
    type->kinds = element->kinds | 1U << type->kind;
    type->unsized = type->kind == WF_WGSL_ARRAY && !type->count && !type->length;
    type->alignment = element->alignment * (type->kind != WF_WGSL_VECTOR ? 1
                                            : type->count == 2           ? 2
                                                                         : 4);
    set_size(u, type, stride_of(element) * wf_max(type->count, 1));
    return type;
}

wf_wgsl_type *wf_wgsl_vector(wf_wgsl_unit *u, wf_wgsl_type *scalar, uint32_t count) {
    return count < 2 ? scalar
                     : wf_wgsl_derive(u, (wf_wgsl_type){WF_WGSL_VECTOR, scalar, .count = count});
}

wf_wgsl_type *wf_wgsl_matrix(wf_wgsl_unit *u, wf_wgsl_type *column, uint32_t count) {
    return wf_wgsl_derive(u, (wf_wgsl_type){WF_WGSL_MATRIX, column, .count = count});
}

wf_wgsl_type *wf_wgsl_array(wf_wgsl_unit *u, wf_wgsl_type *element, uint32_t count) {
    return wf_wgsl_derive(u, (wf_wgsl_type){WF_WGSL_ARRAY, element, .count = count});
}

wf_wgsl_type *wf_wgsl_pointer(wf_wgsl_unit *u, wf_wgsl_type *target, SpvStorageClass space,
                              uint32_t access) {
    return wf_wgsl_derive(
        u, (wf_wgsl_type){WF_WGSL_POINTER, target, .space = space, .access = access});
}

wf_wgsl_type *wf_wgsl_structure(wf_wgsl_unit *u, const char *name, wf_wgsl_member *members,
                                uint32_t count, const wf_wgsl_node *fields) {
    wf_wgsl_type *type = wf_ir_alloc(u->ir, 1, sizeof *type);
    *type = (wf_wgsl_type){.kind = WF_WGSL_STRUCTURE,
                           .count = count,
                           .name = name,
                           .members = members,
                           .fields = fields,
                           .leaf = type,
                           .alignment = 1,
                           .kinds = 1U << WF_WGSL_STRUCTURE};
    uint64_t end = 0;
    for (uint32_t n = 0; n < count; n++, fields = fields ? fields->next : NULL) {
        const wf_wgsl_type *part = members[n].type;
        const wf_wgsl_node *aligned = fields ? wf_wgsl_attribute(fields, "align") : NULL;
        const wf_wgsl_node *sized = fields ? wf_wgsl_attribute(fields, "size") : NULL;
        uint32_t alignment = aligned ? wf_wgsl_number_of(u, aligned->list, 1) : part->alignment;
        if (!wf_is_power_of_two(alignment) || alignment < part->alignment) {
            wf_wgsl_fail(u, "the alignment must be a power of two, and at least %u",
                         part->alignment);
        }
        end = wf_round_up(end, alignment);
        members[n].offset = (uint32_t)end;
        end += sized ? wf_wgsl_number_of(u, sized->list, part->size) : part->size;
        type->alignment = (uint32_t)wf_max(type->alignment, alignment);
        type->depth = (uint32_t)wf_max(type->depth, part->depth + 1);
        type->kinds |= part->kinds;
        type->unsized = part->unsized;
    }
    set_size(u, type, wf_round_up(end, type->alignment));
    return type;
}

wf_wgsl_type *wf_wgsl_with_leaf(wf_wgsl_unit *u, wf_wgsl_type *type, wf_wgsl_kind leaf) {
    if (type->leaf == type) {
        return wf_wgsl_among(type, WF_WGSL_SCALARS) ? wf_wgsl_scalar(u, leaf) : type;
    }
    return wf_wgsl_derive(u, (wf_wgsl_type){type->kind, wf_wgsl_with_leaf(u, type->element, leaf),
                                            .count = type->count, .length = type->length});
}

wf_wgsl_type *wf_wgsl_part_type(const wf_wgsl_type *type, uint32_t n) {
    return type->members ? type->members[n].type : type->element;
}

bool wf_wgsl_is_constructible(const wf_wgsl_type *type) {
    return type->kinds < 1U << WF_WGSL_ATOMIC && !type->unsized && !type->length;
}

const char *wf_wgsl_type_name(wf_wgsl_unit *u, const wf_wgsl_type *type) {
    enum { SIZE = 128 };
    if (type->name) {
        return type->name;
    }
    char *name = wf_ir_alloc(u->ir, SIZE, 1);
    const char *inner =
        wf_wgsl_type_name(u, type->kind == WF_WGSL_MATRIX ? type->leaf : type->element);
    if (type->kind == WF_WGSL_VECTOR) {
        (void)snprintf(name, SIZE, "vec%u<%s>", type->count, inner);
    } else if (type->kind == WF_WGSL_MATRIX) {
        (void)snprintf(name, SIZE, "mat%ux%u<%s>", type->count, type->element->count, inner);
    } else if (type->count) {
        (void)snprintf(name, SIZE, "array<%s, %u>", inner, type->count);
    } else if (type->kind == WF_WGSL_POINTER) {
        (void)snprintf(name, SIZE, "ptr<%s, %s, %s>", wf_wgsl_space_name(type->space), inner,
                       type->access & WEFT_ACCESS_WRITE ? "read_write" : "read");
    } else {
        const char *outer = type->kind == WF_WGSL_ARRAY ? "array" : "atomic";
        (void)snprintf(name, SIZE, "%s<%s%s>", type->texture ? type->texture->name : outer, inner,
                       type->length ? ", an override" : "");
    }
    return name;
}

/* ---- In SPIR-V ---- */

wf_id wf_wgsl_declare_struct(wf_wgsl_unit *u, const wf_wgsl_type *type) {
    wf_id *parts = wf_ir_alloc(u->ir, type->count, sizeof *parts);
    for (uint32_t n = 0; n < type->count; n++) {
        parts[n] = wf_wgsl_type_id(u, type->members[n].type, true);
    }
    wf_id id = wf_wgsl_declare(u, SpvOpTypeStruct, 0, type->count, parts);
    for (uint32_t n = 0; n < type->count; n++) {
        const wf_wgsl_member *member = &type->members[n];
        wf_add_text(u->ir, &u->names, SpvOpMemberName, member->name, WF_WORDS(id, n));
        wf_annotate(u->ir, SpvOpMemberDecorate,
                    WF_WORDS(id, n, SpvDecorationOffset, member->offset));
        const wf_wgsl_type *inner = member->type;
        while (inner->kind == WF_WGSL_ARRAY) {
            inner = inner->element;
        }
        if (inner->kind == WF_WGSL_MATRIX) {
            wf_annotate(u->ir, SpvOpMemberDecorate, WF_WORDS(id, n, SpvDecorationColMajor));
            wf_annotate(u->ir, SpvOpMemberDecorate,
                        WF_WORDS(id, n, SpvDecorationMatrixStride, stride_of(inner->element)));
        }
    }
    return id;
}

static wf_id plain_struct(wf_wgsl_unit *u, const wf_wgsl_type *type) {
    wf_id *parts = wf_ir_alloc(u->ir, type->count, sizeof *parts);
    for (uint32_t n = 0; n < type->count; n++) {
        parts[n] = wf_wgsl_type_id(u, type->members[n].type, false);
    }
    return wf_intern(u->ir, SpvOpTypeStruct, 0, type->count, parts);
}

static wf_id array_id(wf_wgsl_unit *u, const wf_wgsl_type *type, bool laid_out) {
    wf_id element = wf_wgsl_type_id(u, type->element, laid_out);
    if (type->length) {
        return wf_wgsl_declare(u, SpvOpTypeArray, 0, WF_WORDS(element, type->length));
    }
    wf_id length = wf_uint(u->ir, type->count);
    if (!laid_out) {
        return wf_intern(u->ir, SpvOpTypeArray, 0, WF_WORDS(element, length));
    }
    wf_id id = type->unsized ? wf_wgsl_declare(u, SpvOpTypeRuntimeArray, 0, WF_WORDS(element))
                             : wf_wgsl_declare(u, SpvOpTypeArray, 0, WF_WORDS(element, length));
    WF_DECORATE(u->ir, id, SpvDecorationArrayStride, stride_of(type->element));
    return id;
}

static wf_id texture_id(wf_wgsl_unit *u, const wf_wgsl_type *type) {
    const wf_wgsl_texture *texture = type->texture;
    if (texture->dim == SpvDim1D) {
        wf_wgsl_require(u, SpvCapabilityImage1D);
    }
    if (texture->dim == SpvDimCube && texture->layered) {
        wf_wgsl_require(u, SpvCapabilitySampledCubeArray);
    }
    if (texture->storage) {
        wf_wgsl_require(u, SpvCapabilityStorageImageExtendedFormats);
    }
    return wf_intern(u->ir, SpvOpTypeImage, 0,
                     WF_WORDS(wf_wgsl_type_id(u, type->element, false), texture->dim, 0,
                              texture->layered, texture->multisampled, texture->storage ? 2 : 1,
                              type->format));
}

static wf_id scalar_id(wf_wgsl_unit *u, const wf_wgsl_type *type, bool laid_out) {
    bool real = wf_wgsl_among(type, WF_WGSL_FLOATS);
    if (type->size != 4) {
        wf_wgsl_require(u, !real             ? SpvCapabilityInt64
                           : type->size == 2 ? SpvCapabilityFloat16
                                             : SpvCapabilityFloat64);
    }
    if (type->size == 2 && laid_out) {
        wf_wgsl_require(u, SpvCapabilityUniformAndStorageBuffer16BitAccess);
    }
    return real ? wf_float_type(u->ir, 8 * type->size)
                : wf_intern(u->ir, SpvOpTypeInt, 0,
                            WF_WORDS(8 * type->size, wf_wgsl_among(type, WF_WGSL_SIGNED)));
}

static wf_id make_id(wf_wgsl_unit *u, const wf_wgsl_type *type, bool laid_out) {
    switch (type->kind) {
    case WF_WGSL_BOOL:
        return wf_bool_type(u->ir);
    case WF_WGSL_VECTOR:
    case WF_WGSL_MATRIX:
        return wf_intern(u->ir, type->kind == WF_WGSL_VECTOR ? SpvOpTypeVector : SpvOpTypeMatrix, 0,
                         WF_WORDS(wf_wgsl_type_id(u, type->element, laid_out), type->count));
    case WF_WGSL_ARRAY:
        return array_id(u, type, laid_out);
    case WF_WGSL_STRUCTURE:
        return laid_out ? wf_wgsl_declare_struct(u, type) : plain_struct(u, type);
    case WF_WGSL_ATOMIC:
        return wf_wgsl_type_id(u, type->element, laid_out);
    case WF_WGSL_POINTER:
        return wf_pointer_type(u->ir, type->space,
                               wf_wgsl_type_id(u, type->element, wf_wgsl_has_layout(type->space)));
    case WF_WGSL_SAMPLER:
        return wf_intern(u->ir, SpvOpTypeSampler, 0, 0, NULL);
    case WF_WGSL_TEXTURE:
        return texture_id(u, type);
    default:
        return scalar_id(u, type, laid_out);
    }
}

wf_id wf_wgsl_type_id(wf_wgsl_unit *u, wf_wgsl_type *type, bool laid_out) {
    if (!type->ids[laid_out]) {
        type->ids[laid_out] = make_id(u, type, laid_out);
    }
    return type->ids[laid_out];
}
