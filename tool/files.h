/* Whole files, in and out. */
#ifndef WEFT_TOOL_FILES_H
#define WEFT_TOOL_FILES_H

#include "tool/report.h"

/* Reads a file or a pipe. Free `*data`, after a failure too. */
wf_exit wf_read_input(const char *path, void **data, size_t *size);

typedef struct wf_output {
    const char *path; /* "-" is the standard output */
    weft_value header;
    weft_value body;
} wf_output;

/* Replaces no file until all have been written in full, and each in one step. */
wf_exit wf_write_outputs(const wf_output *outputs, size_t count);

#endif
