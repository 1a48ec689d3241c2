#include "tool/image.h"

#include "tool/files.h"
#include "tool/npy.h"
#include "tool/values.h"

#include <math.h>
#include <png.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define MAX_PNG_BYTES UINT32_MAX

static const struct {
    weft_type type;
    uint32_t channels;
} layouts[] = {
    [WEFT_FORMAT_R8] = {WEFT_TYPE_U8, 1},     [WEFT_FORMAT_RGBA8] = {WEFT_TYPE_U8, 4},
    [WEFT_FORMAT_R16F] = {WEFT_TYPE_F16, 1},  [WEFT_FORMAT_RGBA16F] = {WEFT_TYPE_F16, 4},
    [WEFT_FORMAT_R32F] = {WEFT_TYPE_F32, 1},  [WEFT_FORMAT_RGBA32F] = {WEFT_TYPE_F32, 4},
    [WEFT_FORMAT_R32UI] = {WEFT_TYPE_U32, 1}, [WEFT_FORMAT_R32I] = {WEFT_TYPE_I32, 1},
};

#define EACH_FORMAT(format)                                                                        \
    for (weft_format format = WEFT_FORMAT_R8; (format) <= WEFT_FORMAT_R32I; (format)++)

bool wf_is_png_path(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, ".png") == 0;
}

/* `extents` start with the width. */
static wf_exit shape_array(wf_array *array, weft_format format, const uint64_t *extents,
                           size_t count) {
    wf_shape shape = {0};
    while (count > 0) {
        shape.extents[shape.rank++] = extents[--count];
    }
    shape.extents[shape.rank] = layouts[format].channels;
    shape.rank += layouts[format].channels > 1;
    array->typed = true;
    array->type = layouts[format].type;
    if (!wf_shape_size(&shape, weft_type_size(array->type), &array->size)) {
        return wf_report(WF_EXIT_USAGE, "the image is too large");
    }
    return wf_npy_describe(array, array->type, &shape);
}

static wf_exit decode_png(const char *path, weft_value file, weft_format format, wf_array *array) {
    png_image png = {.version = PNG_IMAGE_VERSION};
    if (!png_image_begin_read_from_memory(&png, file.data, file.size)) {
        return wf_report(WF_EXIT_FAILED, "cannot read %s: %s", path, png.message);
    }
    png.format = format == WEFT_FORMAT_R8 ? PNG_FORMAT_GRAY : PNG_FORMAT_RGBA;
    png.flags |= PNG_IMAGE_FLAG_16BIT_sRGB; /* or deep files would come out brighter */
    wf_exit result = shape_array(array, format, (uint64_t[]){png.width, png.height}, 2);
    if (result == WF_EXIT_DONE && array->size > MAX_PNG_BYTES) {
        result = wf_report(WF_EXIT_UNSUPPORTED, "%s holds an image of 4 GiB or more", path);
    }
    if (result == WF_EXIT_DONE && !(array->data = calloc(array->size + 1, 1))) {
        result = wf_report_no_memory();
    }
    if (result == WF_EXIT_DONE && !png_image_finish_read(&png, NULL, array->data, 0, NULL)) {
        result = wf_report(WF_EXIT_FAILED, "cannot read %s: %s", path, png.message);
    }
    png_image_free(&png);
    return result;
}

wf_exit wf_image_load(const char *source, const weft_resource_info *resource, wf_array *array) {
    *array = (wf_array){0};
    EACH_FORMAT(format) {
        char prefix[32];
        int length = snprintf(prefix, sizeof prefix, "zeros:%s:", weft_format_name(format));
        if (strncasecmp(source, prefix, (size_t)length) == 0) {
            uint64_t extents[3];
            size_t count = wf_parse_counts(source + length, UINT32_MAX, extents, 3);
            return count ? shape_array(array, format, extents, count)
                         : wf_report(WF_EXIT_USAGE, "'%s' is not zeros:FORMAT:WIDTH,HEIGHT[,DEPTH]",
                                     source);
        }
    }
    if (!wf_is_png_path(source)) {
        return wf_array_load(source, array);
    }
    bool grey = resource && layouts[resource->format].channels == 1;
    void *file;
    size_t size;
    wf_exit result = wf_read_input(source, &file, &size);
    if (result == WF_EXIT_DONE) {
        result = decode_png(source, (weft_value){file, size},
                            grey ? WEFT_FORMAT_R8 : WEFT_FORMAT_RGBA8, array);
    }
    free(file);
    return result;
}

static bool describe(const wf_array *array, uint32_t dimensions, weft_image *image) {
    if (!array->typed || array->rank < dimensions || array->rank > dimensions + 1) {
        return false;
    }
    uint32_t extents[3] = {1, 1, 1};
    for (uint32_t axis = 0; axis < dimensions; axis++) {
        uint64_t extent = array->extents[dimensions - 1 - axis];
        extents[axis] = extent > UINT32_MAX ? UINT32_MAX : (uint32_t)extent;
    }
    *image = (weft_image){.width = extents[0], .height = extents[1], .depth = extents[2]};
    uint64_t channels = array->rank > dimensions ? array->extents[dimensions] : 1;
    EACH_FORMAT(format) {
        if (layouts[format].type == array->type && layouts[format].channels == channels) {
            image->format = format;
        }
    }
    return image->format != WEFT_FORMAT_NONE;
}

wf_exit wf_image_describe(const char *source, const wf_array *array, uint32_t dimensions,
                          weft_image *image) {
    return describe(array, dimensions, image)
               ? WF_EXIT_DONE
               : wf_report(WF_EXIT_FAILED,
                           "%s is not a %uD image; give a .png file, "
                           "zeros:FORMAT:WIDTH,HEIGHT[,DEPTH], or a .npy array "
                           "with 1 or 4 channels of u8, f16 or f32, or one of u32 or i32",
                           source, dimensions);
}

static uint8_t to_byte(weft_type type, const void *values, size_t index) {
    if (type == WEFT_TYPE_U8) {
        return ((const uint8_t *)values)[index];
    }
    float value = type == WEFT_TYPE_F32 ? ((const float *)values)[index] : 0;
    if (type == WEFT_TYPE_F16) {
        /* Denormals come out as 0 either way, and so does what is negative or not a number. */
        uint16_t bits = ((const uint16_t *)values)[index];
        value = bits > 0x7c00 ? 0 : ldexpf((float)(1024 + (bits & 1023)), (bits >> 10) - 25);
    }
    return (uint8_t)lrintf(fminf(fmaxf(value, 0), 1) * 255);
}

wf_exit wf_png_encode(const char *path, const wf_array *array, weft_value *contents) {
    weft_image image;
    if (!describe(array, 2, &image) || image.format >= WEFT_FORMAT_R32UI || !array->size) {
        return wf_report(WF_EXIT_FAILED,
                         "cannot save %s: PNG holds a 2D image of u8, f16 or f32 that is not empty",
                         path);
    }
    if (!contents) {
        return WF_EXIT_DONE;
    }
    uint8_t *bytes = (uint8_t *)contents->data;
    for (size_t i = 0; i < array->size / weft_type_size(array->type); i++) {
        bytes[i] = to_byte(array->type, bytes, i);
    }
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = image.width,
                     .height = image.height,
                     .format =
                         layouts[image.format].channels == 1 ? PNG_FORMAT_GRAY : PNG_FORMAT_RGBA,
                     .flags = PNG_IMAGE_FLAG_FAST};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
    void *file = malloc(size);
    if (!file) {
        return wf_report_no_memory();
    }
    bool written = png_image_write_to_memory(&png, file, &size, 0, bytes, 0, NULL);
    free(bytes);
    *contents = (weft_value){file, size};
    return written ? WF_EXIT_DONE
                   : wf_report(WF_EXIT_FAILED, "cannot save %s: %s", path, png.message);
}

wf_exit wf_parse_sampler(const char *text, weft_sampler *sampler) {
    static const char *const words[] = {"nearest", "linear", "clamp", "repeat"};
    for (const char *word = text; *word;) {
        size_t length = strcspn(word, ",");
        size_t n = 0;
        while (n < 4 && (strlen(words[n]) != length || strncasecmp(word, words[n], length) != 0)) {
            n++;
        }
        if (n == 4) {
            return wf_report(WF_EXIT_USAGE,
                             "--sampler: '%s' is not nearest or linear, and clamp or repeat", text);
        }
        sampler->filter = n < 2 ? (weft_filter)n : sampler->filter;
        sampler->address = n < 2 ? sampler->address : (weft_address)(n - 2);
        word += length + (word[length] != '\0');
    }
    return WF_EXIT_DONE;
}
