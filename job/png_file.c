/* libpng's simplified calls convert gamma and alpha, so these are its full ones. */
#include "job/png_file.h"

#include <png.h>
#include <stdio.h>
#include <stdlib.h>

enum { MESSAGE_SIZE = 128 };

static void keep_error(png_structp png, const char *message) {
    snprintf(png_get_error_ptr(png), MESSAGE_SIZE, "%s", message);
    png_longjmp(png, 1);
}

static void ignore_warning(png_structp png, const char *message) {
    (void)png, (void)message;
}

static size_t row_size(const wf_pixels *pixels) {
    return (size_t)pixels->width * pixels->channels * pixels->depth / 8;
}

static wf_exit read_pixels(png_structp png, png_infop info, FILE *stream, wf_pixels *pixels) {
    if (setjmp(png_jmpbuf(png))) {
        return WF_EXIT_FAILED;
    }
    png_init_io(png, stream);
    png_read_info(png, info);
    *pixels = (wf_pixels){.width = png_get_image_width(png, info),
                          .height = png_get_image_height(png, info),
                          .channels = 4,
                          .depth = png_get_bit_depth(png, info) == 16 ? 16 : 8};
    if (row_size(pixels) * pixels->height > UINT32_MAX) {
        snprintf(png_get_error_ptr(png), MESSAGE_SIZE, "it holds an image of 4 GiB or more");
        return WF_EXIT_UNSUPPORTED;
    }
    png_set_expand(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, UINT16_MAX, PNG_FILLER_AFTER);
    png_set_swap(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    if (!(pixels->samples = calloc(pixels->height, row_size(pixels)))) {
        png_error(png, "out of host memory");
    }
    for (int pass = 0; pass < passes; pass++) {
        for (size_t y = 0; y < pixels->height; y++) {
            png_read_row(png, (png_bytep)pixels->samples + y * row_size(pixels), NULL);
        }
    }
    return WF_EXIT_DONE;
}

wf_exit wf_png_read(const char *path, weft_value file, wf_pixels *pixels) {
    char message[MESSAGE_SIZE] = "out of host memory";
    *pixels = (wf_pixels){0};
    png_structp png =
        png_create_read_struct(PNG_LIBPNG_VER_STRING, message, keep_error, ignore_warning);
    png_infop info = png_create_info_struct(png);
    FILE *stream = fmemopen((void *)file.data, file.size, "rb");
    wf_exit result = info && stream ? read_pixels(png, info, stream, pixels) : WF_EXIT_FAILED;
    png_destroy_read_struct(&png, &info, NULL);
    if (stream) {
        fclose(stream);
    }
    return result == WF_EXIT_DONE ? result : wf_report(result, "cannot read %s: %s", path, message);
}

static bool write_pixels(png_structp png, png_infop info, FILE *stream, const wf_pixels *pixels) {
    if (setjmp(png_jmpbuf(png))) {
        return false;
    }
    png_init_io(png, stream);
    png_set_filter(png, 0, PNG_NO_FILTERS); /* Speed matters more here than size. */
    png_set_compression_level(png, 3);
    png_set_IHDR(png, info, pixels->width, pixels->height, (int)pixels->depth,
                 pixels->channels == 1 ? PNG_COLOR_TYPE_GRAY : PNG_COLOR_TYPE_RGBA,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png, info);
    png_set_swap(png);
    for (size_t y = 0; y < pixels->height; y++) {
        png_write_row(png, (png_bytep)pixels->samples + y * row_size(pixels));
    }
    png_write_end(png, NULL);
    return true;
}

wf_exit wf_png_write(const char *path, const wf_pixels *pixels, weft_value *file) {
    char message[MESSAGE_SIZE] = "out of host memory";
    png_structp png =
        png_create_write_struct(PNG_LIBPNG_VER_STRING, message, keep_error, ignore_warning);
    png_infop info = png_create_info_struct(png);
    char *data = NULL;
    FILE *stream = open_memstream(&data, &file->size);
    bool written = info && stream && write_pixels(png, info, stream, pixels);
    png_destroy_write_struct(&png, &info);
    written = stream && fclose(stream) == 0 && written;
    file->data = data;
    return written ? WF_EXIT_DONE : wf_report(WF_EXIT_FAILED, "cannot save %s: %s", path, message);
}
