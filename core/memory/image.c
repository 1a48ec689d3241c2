#include "core/memory/image.h"

#include "base/error.h"
#include "base/format.h"
#include "base/util.h"
#include "core/memory/texture.h"

#include <inttypes.h>

static uint32_t level_count(weft_image image) {
    return image.levels ? image.levels : 1;
}

static uint32_t halve(uint32_t extent) {
    return extent > 1 ? extent / 2 : extent;
}

static uint64_t first_level_size(weft_image image) {
    uint64_t size = weft_format_size(image.format);
    bool overflows = __builtin_mul_overflow(size, (uint64_t)image.width * image.height, &size) ||
                     __builtin_mul_overflow(size, image.depth, &size);
    return overflows ? UINT64_MAX : size;
}

static uint64_t saturating_sum(uint64_t a, uint64_t b) {
    return a > UINT64_MAX - b ? UINT64_MAX : a + b;
}

weft_image weft_image_level(weft_image image, uint32_t level) {
    if (level >= level_count(image)) {
        image.width = image.height = image.depth = level = 0;
    }
    for (; level; level--) {
        uint64_t size = first_level_size(image);
        image.offset = saturating_sum(image.offset, saturating_sum(size, -size % 4));
        image.width = halve(image.width);
        image.height = halve(image.height);
        image.depth = image.kind == WEFT_IMAGE_PLAIN ? halve(image.depth) : image.depth;
    }
    image.levels = 1;
    return image;
}

uint64_t weft_image_size(weft_image image) {
    image.offset = 0;
    weft_image last = weft_image_level(image, level_count(image) - 1);
    return saturating_sum(last.offset, first_level_size(last));
}

weft_status wf_check_image_shape(weft_image shape) {
    if (!weft_format_size(shape.format)) {
        return wf_fail(WEFT_ERROR_INVALID, "%d is no format", (int)shape.format);
    }
    if ((uint32_t)shape.kind > WEFT_IMAGE_CUBE) {
        return wf_fail(WEFT_ERROR_INVALID, "%d is no kind of image", (int)shape.kind);
    }
    if (shape.kind == WEFT_IMAGE_CUBE && (shape.width != shape.height || shape.depth % 6)) {
        return wf_fail(WEFT_ERROR_INVALID,
                       "a cube has six square faces, which %" PRIu32 " x %" PRIu32 " x %" PRIu32
                       " texels are not",
                       shape.width, shape.height, shape.depth);
    }
    uint64_t longest =
        wf_max(wf_max(shape.width, shape.height), shape.kind == WEFT_IMAGE_PLAIN ? shape.depth : 0);
    uint32_t most = 64 - (uint32_t)__builtin_clzll(longest | 1);
    if (level_count(shape) > most) {
        return wf_fail(WEFT_ERROR_INVALID,
                       "an image of %" PRIu64 " texels along its longest axis has at most %" PRIu32
                       " mip levels, not %" PRIu32,
                       longest, most, level_count(shape));
    }
    return WEFT_OK;
}

/* Returns false for an image that no device has a texture for. Integers are not filtered, so
 * texture units would gain nothing. */
static bool describe_texture(weft_image image, wf_texture_desc *desc) {
    uint64_t size = weft_image_size(image);
    *desc = (wf_texture_desc){.shape = image.kind == WEFT_IMAGE_CUBE    ? WF_TEXTURE_CUBE
                                       : image.kind == WEFT_IMAGE_ARRAY ? WF_TEXTURE_LAYERS
                                       : image.depth > 1                ? WF_TEXTURE_3D
                                                                        : WF_TEXTURE_2D,
                              .format = image.format,
                              .level_count = level_count(image)};
    if (!size || size > UINT32_MAX || wf_is_integer_format(image.format) ||
        desc->level_count > WF_MAX_TEXTURE_LEVELS ||
        (image.kind == WEFT_IMAGE_CUBE && image.depth > 6)) {
        return false;
    }
    for (uint32_t i = 0; i < desc->level_count; i++) {
        weft_image level = weft_image_level(image, i);
        desc->levels[i] = (wf_texture_level){level.width, level.height, level.depth, level.offset};
    }
    return true;
}

bool weft_image_has_texture(weft_image image) {
    const uint32_t extents[] = {image.width, image.height, image.depth};
    return wf_view_texture(weft_image_view(image), image.format, extents);
}

weft_status weft_image_create_like(weft_queue *queue, weft_image shape,
                                   const weft_buffer_options *options, weft_image *image) {
    WF_REQUIRE(image);
    *image = (weft_image){0};
    WF_TRY(wf_check_image_shape(shape));
    weft_buffer_options chosen = options ? *options : (weft_buffer_options){0};
    bool textured = chosen.memory == WEFT_MEMORY_TEXTURE;
    if (textured && chosen.scratch) {
        return wf_fail(WEFT_ERROR_INVALID, "a scratch image cannot be in texture memory");
    }
    chosen.memory = textured ? WEFT_MEMORY_DEVICE : chosen.memory;
    shape.offset = 0;
    WF_TRY(weft_buffer_create(queue, weft_image_size(shape), &chosen, &shape.buffer));
    wf_texture_desc desc;
    if (textured && describe_texture(shape, &desc)) {
        wf_texture_attach(shape.buffer, &desc);
    }
    *image = shape;
    return WEFT_OK;
}

weft_status weft_image_create(weft_queue *queue, weft_format format, uint32_t width,
                              uint32_t height, uint32_t depth, const weft_buffer_options *options,
                              weft_image *image) {
    weft_image shape = {.width = width, .height = height, .depth = depth};
    shape.format = weft_format_size(format) ? format : WEFT_FORMAT_NONE;
    return weft_image_create_like(queue, shape, options, image);
}
