#include "base/bytes.h"

#include "base/util.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *wf_bytes_extend(wf_bytes *bytes, size_t size) {
    if (bytes->failed || size >= SIZE_MAX / 2 - bytes->size) {
        bytes->failed = true;
        return NULL;
    }
    size_t needed = bytes->size + size + 1;
    if (!bytes->data || needed > bytes->capacity) {
        size_t capacity = wf_max(needed, wf_max(2 * bytes->capacity, 64));
        char *data = realloc(bytes->data, capacity);
        if (!data) {
            bytes->failed = true;
            return NULL;
        }
        bytes->data = data;
        bytes->capacity = capacity;
    }
    char *added = memset(bytes->data + bytes->size, 0, size + 1);
    bytes->size += size;
    return added;
}

void wf_bytes_append(wf_bytes *bytes, const void *data, size_t size) {
    void *added = wf_bytes_extend(bytes, size);
    if (added && size) {
        memcpy(added, data, size);
    }
}

void wf_bytes_vprintf(wf_bytes *bytes, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    size_t length = (size_t)vsnprintf(NULL, 0, format, arguments);
    char *added = wf_bytes_extend(bytes, length);
    if (added) {
        vsnprintf(added, length + 1, format, again);
    }
    va_end(again);
}

void wf_bytes_printf(wf_bytes *bytes, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    wf_bytes_vprintf(bytes, format, arguments);
    va_end(arguments);
}

void wf_bytes_truncate(wf_bytes *bytes, size_t size) {
    if (size < bytes->size) {
        bytes->size = size;
        bytes->data[size] = '\0';
    }
}

void wf_bytes_free(wf_bytes *bytes) {
    free(bytes->data);
    *bytes = (wf_bytes){0};
}

void wf_bytes_append_line_directive(wf_bytes *bytes, const char *file) {
    wf_bytes_printf(bytes, "#line 1 \"");
    for (const char *at = file; *at; at++) {
        int letter = *at == '\n' ? 'n' : *at == '\r' ? 'r' : *at;
        wf_bytes_printf(bytes, strchr("\"\\?\n\r", *at) ? "\\%c" : "%c", letter);
    }
    wf_bytes_printf(bytes, "\"\n");
}
