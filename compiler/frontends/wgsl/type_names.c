/* From the names of types, with their template lists, to types. */
#include "compiler/frontends/wgsl/unit.h"

enum { READ_WRITE = WEFT_ACCESS_READ | WEFT_ACCESS_WRITE };

static const struct {
    const char *name;
    SpvStorageClass space;
} spaces[] = {
    {"function", SpvStorageClassFunction},          {"private", SpvStorageClassPrivate},
    {"workgroup", SpvStorageClassWorkgroup},        {"uniform", SpvStorageClassUniform},
    {"storage", SpvStorageClassStorageBuffer},      {"immediate", SpvStorageClassPushConstant},
    {"push_constant", SpvStorageClassPushConstant},
};

static const wf_wgsl_texture textures[] = {
    {"texture_1d", .dim = SpvDim1D},
    {"texture_2d", .dim = SpvDim2D},
    {"texture_2d_array", SpvDim2D, .layered = true},
    {"texture_3d", .dim = SpvDim3D},
    {"texture_cube", .dim = SpvDimCube},
    {"texture_cube_array", SpvDimCube, .layered = true},
    {"texture_multisampled_2d", SpvDim2D, .multisampled = true},
    {"texture_external", .dim = SpvDim2D},
    {"texture_depth_2d", SpvDim2D, .depth = true},
    {"texture_depth_2d_array", SpvDim2D, .layered = true, .depth = true},
    {"texture_depth_cube", SpvDimCube, .depth = true},
    {"texture_depth_cube_array", SpvDimCube, .layered = true, .depth = true},
    {"texture_depth_multisampled_2d", SpvDim2D, .depth = true, .multisampled = true},
    {"texture_storage_1d", SpvDim1D, .storage = true},
    {"texture_storage_2d", SpvDim2D, .storage = true},
    {"texture_storage_2d_array", SpvDim2D, .layered = true, .storage = true},
    {"texture_storage_3d", SpvDim3D, .storage = true},
};

#define FORMATS(name, spirv)                                                                       \
    {"r" name, SpvImageFormatR##spirv}, {"rg" name, SpvImageFormatRg##spirv}, {                    \
        "rgba" name, SpvImageFormatRgba##spirv                                                     \
    }

static const struct {
    const char *name;
    SpvImageFormat format;
} formats[] = {
    FORMATS("8unorm", 8),
    FORMATS("8snorm", 8Snorm),
    FORMATS("8uint", 8ui),
    FORMATS("8sint", 8i),
    FORMATS("16unorm", 16),
    FORMATS("16snorm", 16Snorm),
    FORMATS("16uint", 16ui),
    FORMATS("16sint", 16i),
    FORMATS("16float", 16f),
    FORMATS("32uint", 32ui),
    FORMATS("32sint", 32i),
    FORMATS("32float", 32f),
    {"bgra8unorm", SpvImageFormatRgba8},
    {"rgb10a2unorm", SpvImageFormatRgb10A2},
    {"rgb10a2uint", SpvImageFormatRgb10a2ui},
    {"rg11b10ufloat", SpvImageFormatR11fG11fB10f},
};

const char *wf_wgsl_space_name(SpvStorageClass space) {
    size_t n = 0;
    while (n + 1 < WF_COUNT(spaces) && spaces[n].space != space) {
        n++;
    }
    return spaces[n].name;
}

static uint32_t access_mode(wf_wgsl_unit *u, const wf_wgsl_node *node) {
    wf_wgsl_point_at(u, node);
    uint32_t access = wf_wgsl_is(node, "read")         ? WEFT_ACCESS_READ
                      : wf_wgsl_is(node, "write")      ? WEFT_ACCESS_WRITE
                      : wf_wgsl_is(node, "read_write") ? READ_WRITE
                                                       : 0;
    if (!access) {
        wf_wgsl_fail(u, "expected read, write or read_write");
    }
    return access;
}

static const char *what_space_refuses(const wf_wgsl_type *type, SpvStorageClass space,
                                      uint32_t access) {
    bool storage = space == SpvStorageClassStorageBuffer,
         shared = space == SpvStorageClassWorkgroup;
    return type->kind >= WF_WGSL_POINTER ? "a pointer, a texture or a sampler"
           : type->unsized && !storage   ? "an array with no length"
           : type->length && !shared     ? "an array that an override sizes"
           : type->kinds & WF_WGSL_BOOLS && wf_wgsl_has_layout(space) ? "a bool"
           : type->kinds >> WF_WGSL_ATOMIC & 1 && !shared && !(storage && access == READ_WRITE)
               ? "an atomic"
               : NULL;
}

wf_wgsl_type *wf_wgsl_pointer_from(wf_wgsl_unit *u, wf_wgsl_type *target, const wf_wgsl_node *space,
                                   const wf_wgsl_node *access) {
    size_t n = 0;
    wf_wgsl_point_at(u, space);
    while (!wf_wgsl_is(space, spaces[n].name)) {
        if (++n == WF_COUNT(spaces)) {
            wf_wgsl_fail(u, "'%s' is no address space", wf_wgsl_spelling(space));
        }
    }
    uint32_t mode = access                                ? access_mode(u, access)
                    : wf_wgsl_has_layout(spaces[n].space) ? WEFT_ACCESS_READ
                                                          : READ_WRITE;
    if (access && (spaces[n].space != SpvStorageClassStorageBuffer || mode == WEFT_ACCESS_WRITE ||
                   access->next)) {
        wf_wgsl_fail(u, "only 'storage' takes an access mode, which is read or read_write");
    }
    const char *refused = what_space_refuses(target, spaces[n].space, mode);
    if (refused) {
        wf_wgsl_fail(u, "%s'%s' memory cannot hold %s", mode == READ_WRITE ? "" : "read-only ",
                     spaces[n].name, refused);
    }
    return wf_wgsl_pointer(u, target, spaces[n].space, mode);
}

static void expect_templates(wf_wgsl_unit *u, const wf_wgsl_node *name, uint32_t least,
                             uint32_t most) {
    uint32_t count = wf_wgsl_count(name->templates);
    wf_wgsl_point_at(u, name);
    const wf_wgsl_node *first = name->templates;
    bool few = (least > 0 && !first) || (least > 1 && !first->next); /* none needs three */
    if (few || count > most) {
        wf_wgsl_fail(u, "'%s' takes %s%u template arguments, but has %u", wf_wgsl_spelling(name),
                     least == most ? ""
                     : few         ? "at least "
                                   : "at most ",
                     few ? least : most, count);
    }
}

/* The one argument of a template. */
static wf_wgsl_type *scalar_argument(wf_wgsl_unit *u, const wf_wgsl_node *name, uint32_t kinds) {
    expect_templates(u, name, 1, 1);
    wf_wgsl_type *type = wf_wgsl_resolve_type(u, name->templates);
    if (!wf_wgsl_among(type, kinds)) {
        wf_wgsl_fail(u, "'%s' cannot hold %s", wf_wgsl_spelling(name), wf_wgsl_type_name(u, type));
    }
    return type;
}

static wf_wgsl_type *texture_type(wf_wgsl_unit *u, const wf_wgsl_node *name,
                                  const wf_wgsl_texture *texture) {
    wf_wgsl_type shape = {WF_WGSL_TEXTURE, wf_wgsl_scalar(u, WF_WGSL_F32), .texture = texture,
                          .access = WEFT_ACCESS_READ};
    if (texture->depth || wf_wgsl_is(name, "texture_external")) {
        expect_templates(u, name, 0, 0);
    } else if (!texture->storage) {
        shape.element =
            scalar_argument(u, name, 1 << WF_WGSL_F32 | 1 << WF_WGSL_I32 | 1 << WF_WGSL_U32);
    } else {
        expect_templates(u, name, 2, 2);
        const char *format = wf_wgsl_spelling(name->templates);
        for (size_t n = 0; n < WF_COUNT(formats); n++) {
            shape.format = strcmp(format, formats[n].name) == 0 ? formats[n].format : shape.format;
        }
        if (!shape.format) {
            wf_wgsl_point_at(u, name->templates);
            wf_wgsl_fail(u, "'%s' is no format of storage textures", format);
        }
        shape.element = wf_wgsl_scalar(u, strstr(format, "uint")   ? WF_WGSL_U32
                                          : strstr(format, "sint") ? WF_WGSL_I32
                                                                   : WF_WGSL_F32);
        shape.access = access_mode(u, name->templates->next);
    }
    return wf_wgsl_derive(u, shape);
}

static wf_wgsl_type *array_type(wf_wgsl_unit *u, const wf_wgsl_node *name) {
    expect_templates(u, name, 1, 2);
    wf_wgsl_type shape = {WF_WGSL_ARRAY, .element = wf_wgsl_resolve_type(u, name->templates)};
    if (shape.element->kind >= WF_WGSL_POINTER || shape.element->unsized || shape.element->length) {
        wf_wgsl_fail(u, "an array cannot hold %s", wf_wgsl_type_name(u, shape.element));
    }
    if (name->templates->next) {
        wf_wgsl_value length = wf_wgsl_size_of(u, name->templates->next);
        shape.count = length.constant ? (uint32_t)length.integer : 0;
        shape.length = length.constant ? 0 : length.id;
    }
    return wf_wgsl_derive(u, shape);
}

static bool is_extent(char c) {
    return c >= '2' && c <= '4';
}

/* Such as vec3, vec3f, mat2x4 and mat2x4h. */
static wf_wgsl_type *vector_or_matrix(wf_wgsl_unit *u, const wf_wgsl_node *name, bool *inferred) {
    static const wf_wgsl_kind kinds[] = {WF_WGSL_F32, WF_WGSL_F16, WF_WGSL_I32, WF_WGSL_U32};
    const char *text = wf_wgsl_spelling(name);
    bool matrix =
        strncmp(text, "mat", 3) == 0 && is_extent(text[3]) && text[4] == 'x' && is_extent(text[5]);
    if (!matrix && (strncmp(text, "vec", 3) != 0 || !is_extent(text[3]))) {
        return NULL;
    }
    const char *suffix = text + (matrix ? 6 : 4), *suffixes = matrix ? "fh" : "fhiu";
    wf_wgsl_type *scalar = wf_wgsl_scalar(u, WF_WGSL_ABSTRACT_INT);
    if (*suffix) {
        if (suffix[1] || !strchr(suffixes, *suffix)) {
            return NULL;
        }
        expect_templates(u, name, 0, 0);
        scalar = wf_wgsl_scalar(u, kinds[strchr(suffixes, *suffix) - suffixes]);
    } else if (name->templates || !inferred) {
        scalar = scalar_argument(u, name, matrix ? WF_WGSL_FLOATS : WF_WGSL_SCALARS);
    } else {
        *inferred = true;
    }
    wf_wgsl_type *column = wf_wgsl_vector(u, scalar, (uint32_t)(suffix[-1] - '0'));
    return matrix ? wf_wgsl_matrix(u, column, (uint32_t)(text[3] - '0')) : column;
}

/* The names that library.c describes. */
static wf_wgsl_type *formula_type(wf_wgsl_unit *u, const wf_wgsl_node *name) {
    wf_wgsl_type *generic = u->now.generic;
    switch (wf_wgsl_spelling(name)[1] ? 0 : *wf_wgsl_spelling(name)) {
    case 'T':
        return generic;
    case 'I':
        return wf_wgsl_with_leaf(u, generic, WF_WGSL_I32);
    case 'U':
        return wf_wgsl_with_leaf(u, generic, WF_WGSL_U32);
    case 'H':
        return wf_wgsl_with_leaf(u, generic, WF_WGSL_F16);
    case 'F':
        return wf_wgsl_result_type(u, WF_WGSL_FREXP, generic);
    case 'M':
        return wf_wgsl_result_type(u, WF_WGSL_MODF, generic);
    default:
        return NULL;
    }
}

static wf_wgsl_type *plain_type(wf_wgsl_unit *u, const wf_wgsl_node *name) {
    const wf_wgsl_global *global = wf_wgsl_find_global(u, name);
    if (global) {
        return global->type;
    }
    for (size_t n = 0; n < WF_COUNT(u->scalars) + WF_COUNT(u->samplers); n++) {
        wf_wgsl_type *type =
            n < WF_COUNT(u->scalars) ? &u->scalars[n] : &u->samplers[n - WF_COUNT(u->scalars)];
        if (wf_wgsl_is(name, type->name)) {
            return type;
        }
    }
    return u->now.arguments ? formula_type(u, name) : NULL;
}

static wf_wgsl_type *find(wf_wgsl_unit *u, const wf_wgsl_node *name, bool *inferred) {
    wf_wgsl_global *global = wf_wgsl_find_global(u, name);
    if (wf_wgsl_find_local(u, name) ||
        (global && global->node->kind != WF_WGSL_ALIAS && global->node->kind != WF_WGSL_STRUCT)) {
        return NULL;
    }
    if (global) {
        wf_wgsl_resolve(u, global);
    }
    wf_wgsl_type *type = plain_type(u, name);
    if (type) {
        expect_templates(u, name, 0, 0);
        return type;
    }
    if (wf_wgsl_is(name, "array") && inferred && !name->templates) {
        *inferred = true;
        return wf_wgsl_array(u, wf_wgsl_scalar(u, WF_WGSL_ABSTRACT_INT), 0);
    }
    if (wf_wgsl_is(name, "array")) {
        return array_type(u, name);
    }
    if (wf_wgsl_is(name, "atomic")) {
        return wf_wgsl_derive(u, (wf_wgsl_type){WF_WGSL_ATOMIC, .element = scalar_argument(
                                                                    u, name, WF_WGSL_INTEGERS)});
    }
    if (wf_wgsl_is(name, "ptr")) {
        expect_templates(u, name, 2, 3);
        const wf_wgsl_node *target = name->templates->next;
        return wf_wgsl_pointer_from(u, wf_wgsl_resolve_type(u, target), name->templates,
                                    target->next);
    }
    for (size_t n = 0; n < WF_COUNT(textures); n++) {
        if (wf_wgsl_is(name, textures[n].name)) {
            return texture_type(u, name, &textures[n]);
        }
    }
    return vector_or_matrix(u, name, inferred);
}

wf_wgsl_type *wf_wgsl_find_type(wf_wgsl_unit *u, const wf_wgsl_node *name, bool *inferred) {
    wf_wgsl_point_at(u, name);
    wf_wgsl_descend(&u->text);
    wf_wgsl_type *type = find(u, name, inferred);
    u->text.depth--;
    wf_wgsl_point_at(u, name);
    if (type && type->kinds >> WF_WGSL_F16 & 1 && !u->has_f16 && !u->now.arguments) {
        wf_wgsl_fail(u, "f16 needs 'enable f16;' at the start of the source");
    }
    return type;
}

wf_wgsl_type *wf_wgsl_resolve_type(wf_wgsl_unit *u, const wf_wgsl_node *node) {
    wf_wgsl_point_at(u, node);
    wf_wgsl_type *type = node->kind == WF_WGSL_NAME ? wf_wgsl_find_type(u, node, NULL) : NULL;
    if (!type) {
        wf_wgsl_fail(u, "'%s' is not a type", wf_wgsl_spelling(node));
    }
    return type;
}
