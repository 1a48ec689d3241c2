#include "core/kernel/images.h"

#include "base/format.h"
#include "base/util.h"
#include "core/kernel/binding.h"
#include "core/memory/buffer.h"
#include "core/memory/image.h"
#include "core/memory/texture.h"

#include <inttypes.h>
#include <string.h>

wf_image_modes wf_default_modes(const weft_kernel *kernel) {
    wf_image_modes modes = {0};
    for (uint32_t i = 0; i < kernel->reflection->image_count; i++) {
        modes.of[i] = kernel->reflection->images[i].mode;
    }
    return modes;
}

static const char *channel_kind(weft_format format) {
    return wf_is_integer_format(format) ? "integers" : "floats";
}

static weft_status check_kind(const weft_resource_info *resource, weft_image image) {
    bool layers = resource->image_kind != WEFT_IMAGE_PLAIN;
    if ((resource->dimensions < 3 && !layers && image.depth > 1) ||
        (resource->dimensions < 2 && image.height > 1)) {
        return wf_fail(WEFT_ERROR_INVALID,
                       "it takes a %" PRIu32 "D image, not one of %" PRIu32 " x %" PRIu32
                       " x %" PRIu32,
                       resource->dimensions, image.width, image.height, image.depth);
    }
    /* Slices and layers lie alike in one level, but only slices get fewer in the next. */
    if (image.levels > 1 && image.depth > 1 && layers != (image.kind != WEFT_IMAGE_PLAIN)) {
        return wf_fail(WEFT_ERROR_INVALID, "it takes %s, and the mip levels of this image have %s",
                       layers ? "layers" : "slices", layers ? "slices" : "layers");
    }
    image.kind = resource->image_kind;
    return wf_check_image_shape(image);
}

static weft_status check_image(const weft_kernel *kernel, const weft_resource_info *resource,
                               weft_image image) {
    uint64_t texel = weft_format_size(image.format);
    WF_TRY(wf_check_image_shape(image));
    if (wf_is_integer_format(image.format) != wf_is_integer_format(resource->format)) {
        return wf_fail(WEFT_ERROR_INVALID, "it takes an image of %s, which %s is not",
                       channel_kind(resource->format), weft_format_name(image.format));
    }
    WF_TRY(check_kind(resource, image));
    if (weft_image_size(image) > UINT32_MAX - 3 || wf_max(image.width, image.height) > 1U << 30 ||
        image.depth > 1U << 30) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED,
                       "an image must have less than 4 GiB, and at most 2^30 texels along an axis");
    }
    if (image.offset % wf_max(texel, 4)) {
        return wf_fail(WEFT_ERROR_INVALID,
                       "the image's offset, %" PRIu64 ", is not a multiple of %" PRIu64,
                       image.offset, wf_max(texel, 4));
    }
    return wf_view_check(kernel->device, weft_image_view(image), "the image");
}

/* What has been bound to one resource so far. */
typedef struct progress {
    bool formatted, sampled;
} progress;

static weft_status bind_sampler(const wf_image_resource *resource, weft_sampler sampler,
                                wf_image_mode *mode, progress *done) {
    WF_TRY(wf_check_reserved(sampler.reserved, sizeof sampler.reserved, "weft_sampler"));
    if (sampler.filter > WEFT_FILTER_LINEAR || sampler.mip_filter > WEFT_FILTER_LINEAR ||
        sampler.address > WEFT_ADDRESS_BORDER || sampler.coordinates > WEFT_COORDINATES_TEXELS) {
        return wf_fail(WEFT_ERROR_INVALID,
                       "the sampler's filter, address mode or kind of coordinates is unknown");
    }
    wf_image_mode before = *mode;
    mode->filter = (uint8_t)sampler.filter;
    mode->address = (uint8_t)sampler.address;
    mode->mip_filter = (uint8_t)sampler.mip_filter;
    mode->in_texels = sampler.coordinates ? sampler.coordinates == WEFT_COORDINATES_TEXELS
                                          : resource->mode.in_texels;
    if (done->sampled && memcmp(&before, mode, sizeof before) != 0) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED, "the samplers of one binding must be equal");
    }
    done->sampled = true;
    return WEFT_OK;
}

/* Takes the bytes of each row as texels of another format. */
static weft_status reinterpret(weft_image *image, weft_format format) {
    WF_TRY(wf_check_image_shape(*image));
    uint64_t row = (uint64_t)image->width * weft_format_size(image->format);
    size_t texel = weft_format_size(format);
    if (row % texel) {
        return wf_fail(
            WEFT_ERROR_INVALID,
            "the kernel accesses %zu bytes at a time, which does not divide a row of %" PRIu64,
            texel, row);
    }
    image->width = (uint32_t)wf_min(row / texel, UINT32_MAX);
    image->format = format;
    return WEFT_OK;
}

static weft_status bind_image(const weft_kernel *kernel, uint32_t index,
                              const weft_binding *binding, weft_view *views,
                              wf_image_arguments *made, progress *done) {
    const wf_image_resource *resource = &kernel->reflection->images[index];
    weft_image image = binding->image;
    weft_view *view = &views[resource->slot + binding->element];
    wf_image_mode *mode = &made->modes.of[index];
    if (resource->info->type == WEFT_RESOURCE_STORAGE_IMAGE) {
        image = weft_image_level(image, 0);
    }
    WF_TRY(resource->untyped ? reinterpret(&image, resource->mode.format) : WEFT_OK);
    WF_TRY(check_image(kernel, resource->info, image));
    if (view->buffer) {
        return wf_fail(WEFT_ERROR_INVALID, "it is bound twice");
    }
    uint8_t last_level = (uint8_t)(image.levels ? image.levels - 1 : 0);
    if (done->formatted && (mode->format != image.format || mode->last_level != last_level)) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED,
                       "the images of one binding must have one format and one number of levels");
    }
    done->formatted = true;
    mode->format = (uint8_t)image.format;
    mode->last_level = last_level;
    *view = weft_image_view(image);
    /* An image with no height or no depth is empty, even to a kernel that declares fewer
     * dimensions. */
    uint32_t extents[] = {image.height && image.depth ? image.width : 0, image.height, image.depth};
    memcpy(made->block + resource->extents_at + binding->element * sizeof extents, extents,
           sizeof extents);
    return WEFT_OK;
}

static weft_status bind(const weft_kernel *kernel, uint32_t index, const weft_binding *binding,
                        weft_view *views, wf_image_arguments *made, progress *done) {
    weft_resource_type type = kernel->reflection->images[index].info->type;
    if (binding->type == WEFT_BINDING_SAMPLER && type != WEFT_RESOURCE_STORAGE_IMAGE) {
        return bind_sampler(&kernel->reflection->images[index], binding->sampler,
                            &made->modes.of[index], done);
    }
    if (binding->type == WEFT_BINDING_IMAGE && type != WEFT_RESOURCE_SAMPLER) {
        return bind_image(kernel, index, binding, views, made, done);
    }
    return wf_fail(WEFT_ERROR_INVALID, "it takes %s",
                   type == WEFT_RESOURCE_SAMPLER ? "a sampler" : "an image");
}

weft_status wf_bind_images(const weft_kernel *kernel, const weft_arguments *arguments,
                           weft_view *views, wf_image_arguments *made) {
    const wf_reflection *reflection = kernel->reflection;
    memset(made->block, 0, reflection->argument_size);
    if (kernel->info.push_size) {
        memcpy(made->block, arguments->push, kernel->info.push_size);
    }
    made->modes = wf_default_modes(kernel);
    for (uint32_t index = 0; index < reflection->image_count; index++) {
        const weft_resource_info *info = reflection->images[index].info;
        progress done = {0};
        for (size_t i = 0; !reflection->images[index].fixed && i < arguments->binding_count; i++) {
            const weft_binding *binding = &arguments->bindings[i];
            if (binding->set == info->set && binding->binding == info->binding &&
                binding->element < info->count) {
                WF_TRY(wf_blame_binding(bind(kernel, index, binding, views, made, &done), kernel,
                                        info, binding->element));
            }
        }
    }
    return WEFT_OK;
}

bool wf_choose_modes(const wf_call *call, wf_image_modes *modes) {
    const wf_image_arguments *arguments = call->push;
    const wf_reflection *reflection = call->kernel->reflection;
    bool any = false;
    *modes = arguments->modes;
    for (uint32_t index = 0; index < reflection->image_count; index++) {
        const wf_image_resource *resource = &reflection->images[index];
        if (resource->info->type == WEFT_RESOURCE_SAMPLED_IMAGE && resource->info->count == 1) {
            uint32_t extents[3];
            memcpy(extents, arguments->block + resource->extents_at, sizeof extents);
            const wf_texture_desc *texture =
                wf_view_texture(call->views[resource->slot], modes->of[index].format, extents);
            modes->of[index].texture = texture ? (uint8_t)texture->shape : WF_TEXTURE_NONE;
            any |= texture != NULL;
        }
    }
    return any;
}
