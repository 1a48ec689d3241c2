/* An image is a buffer with extents and a format. kernel/images.c binds it. */
#include "base/error.h"

uint64_t weft_image_size(weft_image image) {
    uint64_t size = weft_format_size(image.format);
    bool overflows = __builtin_mul_overflow(size, (uint64_t)image.width * image.height, &size) ||
                     __builtin_mul_overflow(size, image.depth, &size);
    return overflows ? UINT64_MAX : size;
}

weft_status weft_image_create(weft_queue *queue, weft_format format, uint32_t width,
                              uint32_t height, uint32_t depth, const weft_buffer_options *options,
                              weft_image *image) {
    WF_REQUIRE(image);
    *image = (weft_image){0};
    if (!weft_format_size(format)) {
        return wf_fail(WEFT_ERROR_INVALID, "%d is no format", (int)format);
    }
    weft_image made = {.width = width, .height = height, .depth = depth, .format = format};
    WF_TRY(weft_buffer_create(queue, weft_image_size(made), options, &made.buffer));
    *image = made;
    return WEFT_OK;
}
