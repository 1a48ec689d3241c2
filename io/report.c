#include "io/report.h"

#include <stdarg.h>
#include <stdio.h>

void wf_print_error(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("weft: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
}
