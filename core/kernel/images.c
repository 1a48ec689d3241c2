#include "core/kernel/images.h"

#include "base/format.h"
#include "base/util.h"
#include "core/kernel/binding.h"
#include "core/memory/buffer.h"

#include <inttypes.h>
#include <string.h>

wf_image_modes wf_default_modes(const weft_kernel *kernel) {
    wf_image_modes modes = {0};
    for (uint32_t i = 0; i < kernel->reflection->image_count; i++) {
        modes.of[i].format = (uint8_t)kernel->reflection->images[i].info->format;
    }
    return modes;
}

static const char *channel_kind(weft_format format) {
    weft_type type = wf_format_of(format)->type;
    return type == WEFT_TYPE_U32 || type == WEFT_TYPE_I32 ? "integers" : "floats";
}

static weft_status check_image(const weft_kernel *kernel, const weft_resource_info *resource,
                               weft_image image) {
    uint64_t texel = weft_format_size(image.format);
    if (!texel) {
        return wf_fail(WEFT_ERROR_INVALID, "%d is no format", (int)image.format);
    }
    if (strcmp(channel_kind(image.format), channel_kind(resource->format)) != 0) {
        return wf_fail(WEFT_ERROR_INVALID, "it takes an image of %s, which %s is not",
                       channel_kind(resource->format), weft_format_name(image.format));
    }
    if ((resource->dimensions < 3 && image.depth > 1) ||
        (resource->dimensions < 2 && image.height > 1)) {
        return wf_fail(WEFT_ERROR_INVALID,
                       "it takes a %" PRIu32 "D image, not one of %" PRIu32 " x %" PRIu32
                       " x %" PRIu32,
                       resource->dimensions, image.width, image.height, image.depth);
    }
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

static weft_status bind_sampler(weft_sampler sampler, wf_image_mode *mode, progress *done) {
    WF_TRY(wf_check_reserved(sampler.reserved, sizeof sampler.reserved, "weft_sampler"));
    if (sampler.filter > WEFT_FILTER_LINEAR || sampler.address > WEFT_ADDRESS_REPEAT) {
        return wf_fail(WEFT_ERROR_INVALID, "the sampler's filter or address mode is unknown");
    }
    if (done->sampled && (mode->filter != sampler.filter || mode->address != sampler.address)) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED, "the samplers of one binding must be equal");
    }
    mode->filter = (uint8_t)sampler.filter;
    mode->address = (uint8_t)sampler.address;
    done->sampled = true;
    return WEFT_OK;
}

static weft_status bind_image(const weft_kernel *kernel, uint32_t index,
                              const weft_binding *binding, weft_view *views,
                              wf_image_arguments *made, progress *done) {
    const wf_image_resource *resource = &kernel->reflection->images[index];
    weft_image image = binding->image;
    weft_view *view = &views[resource->slot + binding->element];
    WF_TRY(check_image(kernel, resource->info, image));
    if (view->buffer) {
        return wf_fail(WEFT_ERROR_INVALID, "it is bound twice");
    }
    if (done->formatted && made->modes.of[index].format != image.format) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED, "the images of one binding must have one format");
    }
    done->formatted = true;
    made->modes.of[index].format = (uint8_t)image.format;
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
        return bind_sampler(binding->sampler, &made->modes.of[index], done);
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
        for (size_t i = 0; i < arguments->binding_count; i++) {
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
