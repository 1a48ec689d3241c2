#include "job/image.h"

#include "io/files.h"
#include "io/npy.h"
#include "io/values.h"
#include "job/png_file.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define EACH_FORMAT(format)                                                                        \
    for (weft_format format = WEFT_FORMAT_R8; weft_format_size(format); (format)++)

/* The format of such values: the declared one if it fits, or else the first that has the declared
 * kind of number, or else the first. */
static weft_format find_format(weft_type type, uint64_t channels, weft_format declared) {
    weft_format_layout wanted = weft_format_get_layout(declared);
    if (declared && wanted.type == type && wanted.channels == channels) {
        return declared;
    }
    weft_format found = WEFT_FORMAT_NONE;
    EACH_FORMAT(format) {
        weft_format_layout layout = weft_format_get_layout(format);
        bool packed = type == WEFT_TYPE_U32 && !layout.integer;
        if (layout.type == type && layout.channels == channels && !packed) {
            if (layout.integer == wanted.integer) {
                return format;
            }
            found = found ? found : format;
        }
    }
    return found;
}

/* The format in "zeros:FORMAT:", and what follows that. */
static weft_format named_format(const char *source, const char **rest) {
    EACH_FORMAT(format) {
        char prefix[32];
        int length = snprintf(prefix, sizeof prefix, "zeros:%s:", weft_format_name(format));
        if (strncasecmp(source, prefix, (size_t)length) == 0) {
            *rest = source + length;
            return format;
        }
    }
    return WEFT_FORMAT_NONE;
}

/* `extents` start with the width. */
static wf_exit shape_array(wf_array *array, weft_format format, const uint64_t *extents,
                           size_t count) {
    wf_array_shape shape = {0};
    while (count > 0) {
        shape.extents[shape.rank++] = extents[--count];
    }
    weft_format_layout layout = weft_format_get_layout(format);
    shape.extents[shape.rank] = layout.channels;
    shape.rank += layout.channels > 1;
    array->typed = true;
    array->type = layout.type;
    if (!wf_shape_size(&shape, weft_type_size(array->type), &array->size)) {
        return wf_report(WF_EXIT_USAGE, "the image is too large");
    }
    return wf_npy_describe(array, array->type, &shape);
}

/* The format that holds every bit of the file, as the kind of number that the kernel declares. */
static weft_format format_for(const weft_resource_info *resource, uint32_t depth) {
    weft_format declared = resource ? resource->format : WEFT_FORMAT_NONE;
    weft_format_layout layout = weft_format_get_layout(declared);
    bool packed = layout.type == WEFT_TYPE_U32 && !layout.integer;
    weft_type type = depth == 8 ? WEFT_TYPE_U8 : layout.integer ? WEFT_TYPE_U16 : WEFT_TYPE_F32;
    type = layout.integer && weft_type_size(layout.type) == 4 ? layout.type : type;
    return find_format(type, layout.channels == 1 && !packed ? 1 : 4, declared);
}

static uint32_t sample_at(const wf_pixels *pixels, size_t index) {
    return pixels->depth == 8 ? ((const uint8_t *)pixels->samples)[index]
                              : ((const uint16_t *)pixels->samples)[index];
}

/* With the weights of BT.709, which sum to one, so that grey stays as it is. */
static uint32_t luma_at(const wf_pixels *pixels, size_t pixel) {
    return (2126 * sample_at(pixels, 4 * pixel) + 7152 * sample_at(pixels, 4 * pixel + 1) +
            722 * sample_at(pixels, 4 * pixel + 2) + 5000) /
           10000;
}

static wf_exit convert_pixels(const wf_pixels *pixels, weft_format format, wf_array *array) {
    WF_STEP(shape_array(array, format, (uint64_t[]){pixels->width, pixels->height}, 2));
    if (!(array->data = malloc(array->size))) {
        return wf_report_no_memory();
    }
    array->from_deep_png = pixels->depth == 16;
    bool grey = weft_format_get_layout(format).channels == 1;
    size_t size = weft_type_size(array->type);
    for (size_t i = 0; i < array->size / size; i++) {
        uint32_t value = grey ? luma_at(pixels, i) : sample_at(pixels, i);
        if (array->type == WEFT_TYPE_F32) {
            ((float *)array->data)[i] = (float)value / UINT16_MAX;
        } else { /* Hosts of GPUs are little-endian. */
            memcpy((char *)array->data + i * size, &value, size);
        }
    }
    return WF_EXIT_DONE;
}

/* Replaces the bytes of a PNG file in `array` by its texels. */
static wf_exit decode_png(const char *path, const weft_resource_info *resource, wf_array *array) {
    wf_pixels pixels;
    wf_exit result = wf_png_read(path, (weft_value){array->data, array->size}, &pixels);
    free(array->data);
    array->data = NULL;
    if (result == WF_EXIT_DONE) {
        result = convert_pixels(&pixels, format_for(resource, pixels.depth), array);
    }
    free(pixels.samples);
    return result;
}

wf_exit wf_image_load(const char *source, const weft_resource_info *resource, wf_array *array) {
    *array = (wf_array){0};
    const char *rest;
    weft_format format = named_format(source, &rest);
    if (format) {
        uint64_t extents[3];
        size_t count = wf_parse_counts(rest, UINT32_MAX, extents, 3);
        return count ? shape_array(array, format, extents, count)
                     : wf_report(WF_EXIT_USAGE, "'%s' is not zeros:FORMAT:WIDTH,HEIGHT[,DEPTH]",
                                 source);
    }
    if (wf_is_zeros(source)) {
        return wf_array_load(source, array);
    }
    WF_STEP(wf_read_input(source, &array->data, &array->size));
    /* A buffer may be meant to get the bytes of a PNG file, as for a decoder. */
    bool is_image = resource && resource->dimensions;
    weft_value start = {array->data, is_image ? array->size : 0};
    return wf_is_format(source, start, ".png", "\x89PNG") ? decode_png(source, resource, array)
                                                          : wf_array_decode(source, array);
}

static bool describe(const wf_array *array, uint32_t dimensions, weft_format declared,
                     weft_image *image) {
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
    image->format = find_format(array->type, channels, declared);
    return image->format != WEFT_FORMAT_NONE;
}

/* Plain bytes are a row of texels in the declared format. */
static bool describe_bytes(const wf_array *array, weft_format declared, weft_image *image) {
    size_t texel = weft_format_size(declared);
    if (array->typed || !texel || array->size % texel || array->size / texel > UINT32_MAX) {
        return false;
    }
    *image = (weft_image){
        .width = (uint32_t)(array->size / texel), .height = 1, .depth = 1, .format = declared};
    return true;
}

wf_exit wf_image_describe(const char *source, const wf_array *array,
                          const weft_resource_info *resource, weft_image *image) {
    bool layers = resource->image_kind != WEFT_IMAGE_PLAIN;
    uint32_t axes = resource->dimensions + layers;
    const char *rest;
    weft_format named = named_format(source, &rest);
    if (!describe(array, axes, named ? named : resource->format, image) &&
        !(axes == 1 && describe_bytes(array, resource->format, image))) {
        return wf_report(WF_EXIT_FAILED,
                         "%s is not a %uD image%s; give a .png file, "
                         "zeros:FORMAT:WIDTH,HEIGHT[,DEPTH], or a .npy array "
                         "with 1, 2 or 4 channels of at most 32 bits",
                         source, resource->dimensions, layers ? " with layers" : "");
    }
    if (layers && axes == 2) {
        image->depth = image->height;
        image->height = 1;
    }
    image->kind = resource->image_kind;
    return WF_EXIT_DONE;
}

static uint32_t to_sample(weft_type type, const void *values, size_t index, uint32_t most) {
    if (type == WEFT_TYPE_U8) {
        return ((const uint8_t *)values)[index];
    }
    float value = type == WEFT_TYPE_F32 ? ((const float *)values)[index] : 0;
    if (type == WEFT_TYPE_F16) {
        /* Denormals come out as 0 either way, and so does what is negative or not a number. */
        uint16_t bits = ((const uint16_t *)values)[index];
        value = bits > 0x7c00 ? 0 : ldexpf((float)(1024 + (bits & 1023)), (bits >> 10) - 25);
    }
    return (uint32_t)lrintf(fminf(fmaxf(value, 0), 1) * (float)most);
}

wf_exit wf_png_encode(const char *path, const wf_array *array, weft_value *contents) {
    weft_image image = {0};
    bool fits =
        array->type == WEFT_TYPE_U8 || array->type == WEFT_TYPE_F16 || array->type == WEFT_TYPE_F32;
    uint32_t channels = fits && describe(array, 2, WEFT_FORMAT_NONE, &image)
                            ? weft_format_get_layout(image.format).channels
                            : 0;
    if ((channels != 1 && channels != 4) || !array->size) {
        return wf_report(WF_EXIT_FAILED,
                         "cannot save %s: PNG holds a 2D image of u8, f16 or f32, "
                         "with 1 or 4 channels, that is not empty",
                         path);
    }
    if (!contents) {
        return WF_EXIT_DONE;
    }
    wf_pixels pixels = {(void *)contents->data, image.width, image.height, channels,
                        array->from_deep_png ? 16 : 8};
    /* A sample is no wider than the value that it replaces. Hosts of GPUs are little-endian. */
    for (size_t i = 0, size = pixels.depth / 8; i < array->size / weft_type_size(array->type);
         i++) {
        uint32_t sample = to_sample(array->type, pixels.samples, i, (1U << pixels.depth) - 1);
        memcpy((char *)pixels.samples + i * size, &sample, size);
    }
    wf_exit result = wf_png_write(path, &pixels, contents);
    free(pixels.samples);
    return result;
}

wf_exit wf_parse_sampler(const char *text, weft_sampler *sampler) {
    static const char *const words[] = {"nearest", "linear", "clamp",      "repeat",
                                        "mirror",  "border", "normalized", "texels"};
    enum { ADDRESSES = 2, COORDINATES = 6, COUNT = 8 };
    for (const char *word = text; *word;) {
        size_t length = strcspn(word, ",");
        size_t n = 0;
        while (n < COUNT &&
               (strlen(words[n]) != length || strncasecmp(word, words[n], length) != 0)) {
            n++;
        }
        if (n < ADDRESSES) {
            sampler->filter = sampler->mip_filter = (weft_filter)n;
        } else if (n < COORDINATES) {
            sampler->address = (weft_address)(n - ADDRESSES);
        } else if (n < COUNT) {
            sampler->coordinates =
                (weft_coordinates)(WEFT_COORDINATES_NORMALIZED + n - COORDINATES);
        } else {
            return wf_report(WF_EXIT_USAGE,
                             "--sampler: '%s' is not nearest or linear; clamp, repeat, mirror or "
                             "border; and normalized or texels",
                             text);
        }
        word += length + (word[length] != '\0');
    }
    return WF_EXIT_DONE;
}
