/* Operations on wf_bytes. A writer checks once, at the end, with wf_bytes_status(). */
#ifndef WEFT_BASE_BYTES_H
#define WEFT_BASE_BYTES_H

#include "base/error.h"

#include <stdarg.h>
#include <weft/backend.h>

/* Adds `size` zero bytes and returns them, or null. Earlier pointers into `bytes` go stale. */
void *wf_bytes_extend(wf_bytes *bytes, size_t size);
void wf_bytes_append(wf_bytes *bytes, const void *data, size_t size);
WF_PRINTF(2, 3) void wf_bytes_printf(wf_bytes *bytes, const char *format, ...);
WF_PRINTF(2, 0) void wf_bytes_vprintf(wf_bytes *bytes, const char *format, va_list arguments);
/* Drops all past the first `size` bytes. */
void wf_bytes_truncate(wf_bytes *bytes, size_t size);
/* Appends a #line directive for the start of a file. It uses no numeric escape, which clang 23
 * refuses there. */
void wf_bytes_append_line_directive(wf_bytes *bytes, const char *file);
void wf_bytes_free(wf_bytes *bytes);

static inline weft_status wf_bytes_status(const wf_bytes *bytes) {
    return bytes->failed ? wf_out_of_memory() : WEFT_OK;
}

#endif
