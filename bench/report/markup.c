#include "bench/report/markup.h"

#include <stdarg.h>
#include <string.h>

static void write_escaped(FILE *file, const char *text) {
    for (; *text; text++) {
        if (strchr("&<>\"'", *text)) {
            fprintf(file, "&#%d;", *text);
        } else {
            fputc(*text, file);
        }
    }
}

void wf_markup(FILE *file, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    while (*format) {
        char piece[8] = {0};
        size_t length = *format == '%' ? 2 + strspn(format + 1, ".0123456789") : 1;
        memcpy(piece, format, length);
        format += length;
        if (length == 1 || piece[1] == '%') {
            fputc(piece[0], file);
        } else if (piece[1] == 's') {
            write_escaped(file, va_arg(arguments, const char *));
        } else {
            fprintf(file, piece, va_arg(arguments, double));
        }
    }
    va_end(arguments);
}

/* Okabe and Ito's palette, which stays distinct for readers with any common colour blindness. */
const char *wf_colour(const wf_row *row) {
    static const char *const colours[][2] = {
        {"cuda", "#009e73"}, {"vulkan", "#d55e00"}, {"opencl", "#0072b2"},
        {"hip", "#cc79a7"},  {"gles", "#e69f00"},   {"webgpu", "#56b4e9"},
    };
    if (!wf_row_is_weft(row)) {
        return "#858b93";
    }
    for (size_t i = 0; i < sizeof colours / sizeof colours[0]; i++) {
        if (strcmp(row->backend, colours[i][0]) == 0) {
            return colours[i][1];
        }
    }
    return "#24292f";
}
