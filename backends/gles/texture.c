/* Textures, which are loaded by a kernel or else from a pixel buffer. */
#include "backends/gles/gles.h"

#include "base/util.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct gl_format {
    GLenum internal, channels, type;
    const char *extension; /* that linear filtering needs, or null */
} gl_format;

/* The formats of one, two and four channels of a type. */
#define FAMILY(ours, theirs, type, extension)                                                      \
    [WEFT_FORMAT_R##ours] = {GL_R##theirs, GL_RED, type, extension},                               \
    [WEFT_FORMAT_RG##ours] = {GL_RG##theirs, GL_RG, type, extension},                              \
    [WEFT_FORMAT_RGBA##ours] = {GL_RGBA##theirs, GL_RGBA, type, extension}

static const gl_format formats[] = {
    FAMILY(8, 8, GL_UNSIGNED_BYTE, NULL),
    FAMILY(16, 16_EXT, GL_UNSIGNED_SHORT, "GL_EXT_texture_norm16"),
    FAMILY(8_SNORM, 8_SNORM, GL_BYTE, NULL),
    FAMILY(16_SNORM, 16_SNORM_EXT, GL_SHORT, "GL_EXT_texture_norm16"),
    FAMILY(16F, 16F, GL_HALF_FLOAT, NULL),
    FAMILY(32F, 32F, GL_FLOAT, "GL_OES_texture_float_linear"),
    [WEFT_FORMAT_RGBA8_SRGB] = {GL_SRGB8_ALPHA8, GL_RGBA, GL_UNSIGNED_BYTE, NULL},
    [WEFT_FORMAT_RGB10A2] = {GL_RGB10_A2, GL_RGBA, GL_UNSIGNED_INT_2_10_10_10_REV, NULL},
    [WEFT_FORMAT_RG11B10F] = {GL_R11F_G11F_B10F, GL_RGB, GL_UNSIGNED_INT_10F_11F_11F_REV, NULL},
};

typedef struct creation {
    const wf_texture_desc *desc;
    wf_gl_texture *texture;
} creation;

static void create_samplers(wf_gl_device *device) {
    static const GLint addresses[] = {[WEFT_ADDRESS_CLAMP] = GL_CLAMP_TO_EDGE,
                                      [WEFT_ADDRESS_REPEAT] = GL_REPEAT,
                                      [WEFT_ADDRESS_MIRROR] = GL_MIRRORED_REPEAT};
    const wf_gl_context *gl = &device->gl;
    gl->GenSamplers(WF_SAMPLER_COUNT, device->samplers);
    for (uint32_t i = 0; i < WF_SAMPLER_COUNT; i++) {
        GLuint sampler = device->samplers[i];
        bool linear = WF_SAMPLER_FILTER(i) == WEFT_FILTER_LINEAR;
        gl->SamplerParameteri(sampler, GL_TEXTURE_MAG_FILTER, linear ? GL_LINEAR : GL_NEAREST);
        gl->SamplerParameteri(sampler, GL_TEXTURE_MIN_FILTER,
                              linear ? GL_LINEAR_MIPMAP_NEAREST : GL_NEAREST_MIPMAP_NEAREST);
        gl->SamplerParameteri(sampler, GL_TEXTURE_WRAP_S, addresses[WF_SAMPLER_ADDRESS(i)]);
        gl->SamplerParameteri(sampler, GL_TEXTURE_WRAP_T, addresses[WF_SAMPLER_ADDRESS(i)]);
        gl->SamplerParameteri(sampler, GL_TEXTURE_WRAP_R, addresses[WF_SAMPLER_ADDRESS(i)]);
    }
}

/* Returns null for a format that kernels cannot store, or if the kernel cannot be built. */
static const wf_gl_program *find_loader(wf_gl_device *device, weft_format format) {
    static const struct {
        weft_format format;
        const char *type, *value;
    } loaders[WF_GL_LOADERS] = {
        {WEFT_FORMAT_RGBA8, "uint", "unpackUnorm4x8(texel)"},
        {WEFT_FORMAT_RGBA16F, "uvec2", "vec4(unpackHalf2x16(texel.x), unpackHalf2x16(texel.y))"},
        {WEFT_FORMAT_R32F, "float", "vec4(texel)"},
        {WEFT_FORMAT_RGBA32F, "vec4", "texel"},
    };
    size_t i = 0;
    while (i < WF_GL_LOADERS && loaders[i].format != format) {
        i++;
    }
    if (i == WF_GL_LOADERS) {
        return NULL;
    }
    char text[1024];
    snprintf(text, sizeof text,
             "#version 310 es\n"
             "layout(local_size_x = %d, local_size_y = %d) in;\n"
             "layout(std430, binding = 0) readonly buffer Image { %s texels[]; };\n"
             "layout(%s, binding = 0) writeonly uniform highp image2D target;\n"
             "uniform uvec4 extent;\n"
             "#define texel texels[at.y * extent.x + at.x]\n"
             "void main() {\n"
             "    uvec2 at = gl_GlobalInvocationID.xy;\n"
             "    if (all(lessThan(at, extent.xy))) imageStore(target, ivec2(at), %s);\n"
             "}\n",
             WF_LOADER_WIDTH, WF_LOADER_HEIGHT, loaders[i].type, weft_format_name(format),
             loaders[i].value);
    wf_gl_program *loader = &device->loaders[i];
    if (!loader->name && wf_gl_compile(device, text, loader) != WEFT_OK) {
        loader->name = 0;
    }
    return loader->name ? loader : NULL;
}

static weft_status destroy(wf_gl_device *device, void *argument) {
    const wf_gl_texture *texture = argument;
    device->gl.DeleteTextures(1, &texture->name);
    device->allocated -= texture->size;
    return WEFT_OK;
}

static weft_status create(wf_gl_device *device, void *argument) {
    static const GLenum targets[] = {[WF_TEXTURE_2D] = GL_TEXTURE_2D,
                                     [WF_TEXTURE_LAYERS] = GL_TEXTURE_2D_ARRAY,
                                     [WF_TEXTURE_3D] = GL_TEXTURE_3D,
                                     [WF_TEXTURE_CUBE] = GL_TEXTURE_CUBE_MAP};
    const wf_gl_context *gl = &device->gl;
    const wf_texture_desc *desc = ((const creation *)argument)->desc;
    wf_gl_texture *texture = ((const creation *)argument)->texture;
    const gl_format *format = &formats[desc->format];
    const wf_texture_level *first = desc->levels, *last = first + desc->level_count - 1;
    texture->size =
        last->offset + weft_format_size(desc->format) * last->width * last->height * last->depth;
    if ((format->extension && !wf_gl_has(gl, format->extension)) ||
        texture->size > device->info.memory_size - device->allocated) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED, "the device has no such texture");
    }
    if (!device->samplers[0]) {
        create_samplers(device);
    }
    device->allocated += texture->size;
    texture->loader = wf_suits_loader(desc) ? find_loader(device, desc->format) : NULL;
    texture->format = format->internal;
    texture->target = targets[desc->shape];
    gl->GenTextures(1, &texture->name);
    gl->BindTexture(texture->target, texture->name);
    if (desc->shape == WF_TEXTURE_2D || desc->shape == WF_TEXTURE_CUBE) {
        gl->TexStorage2D(texture->target, (GLsizei)desc->level_count, format->internal,
                         (GLsizei)first->width, (GLsizei)first->height);
    } else {
        gl->TexStorage3D(texture->target, (GLsizei)desc->level_count, format->internal,
                         (GLsizei)first->width, (GLsizei)first->height, (GLsizei)first->depth);
    }
    weft_status status = wf_gl_check(gl, "create a texture");
    if (status != WEFT_OK) {
        destroy(device, texture);
    }
    return status;
}

weft_status wf_gl_texture_create(wf_device *handle, const wf_texture_desc *desc,
                                 wf_texture **created) {
    creation job = {desc, calloc(1, sizeof(wf_gl_texture))};
    weft_status status =
        job.texture ? wf_gl_call((wf_gl_device *)handle, create, &job) : wf_out_of_memory();
    if (status != WEFT_OK) {
        free(job.texture);
        return status;
    }
    *created = (wf_texture *)job.texture;
    return WEFT_OK;
}

void wf_gl_texture_destroy(wf_device *handle, wf_texture *destroyed) {
    wf_gl_call((wf_gl_device *)handle, destroy, destroyed);
    free(destroyed);
}

/* GL takes an offset into a pixel buffer as a pointer. */
static const void *as_pointer(uint64_t offset) {
    return (const void *)(uintptr_t)offset; // NOLINT(performance-no-int-to-ptr)
}

void wf_gl_texture_copy(const wf_gl_context *gl, const wf_gl_texture *to,
                        const wf_texture_desc *desc, wf_gl_range from) {
    const gl_format *format = &formats[desc->format];
    gl->BindTexture(to->target, to->name);
    gl->BindBuffer(GL_PIXEL_UNPACK_BUFFER, from.buffer);
    gl->PixelStorei(GL_UNPACK_ALIGNMENT, 1);
    for (GLint i = 0; i < (GLint)desc->level_count; i++) {
        const wf_texture_level *level = &desc->levels[i];
        uint64_t offset = (uint64_t)from.offset + level->offset;
        GLsizei width = (GLsizei)level->width, height = (GLsizei)level->height;
        if (desc->shape == WF_TEXTURE_LAYERS || desc->shape == WF_TEXTURE_3D) {
            gl->TexSubImage3D(to->target, i, 0, 0, 0, width, height, (GLsizei)level->depth,
                              format->channels, format->type, as_pointer(offset));
            continue;
        }
        GLenum first = desc->shape == WF_TEXTURE_CUBE ? GL_TEXTURE_CUBE_MAP_POSITIVE_X : to->target;
        for (uint32_t face = 0; face < level->depth; face++) {
            gl->TexSubImage2D(first + face, i, 0, 0, width, height, format->channels, format->type,
                              as_pointer(offset));
            offset += weft_format_size(desc->format) * level->width * level->height;
        }
    }
    gl->BindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
}
