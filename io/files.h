/* Whole files, in and out. */
#ifndef WEFT_IO_FILES_H
#define WEFT_IO_FILES_H

#include "io/report.h"

/* Reads a file or a pipe. Free `*data`, after a failure too. */
wf_exit wf_read_input(const char *path, void **data, size_t *size);

/* In any letter case. */
bool wf_has_ending(const char *path, const char *ending);
/* An input's format goes by its name's ending. A pipe, or a name with no ending, cannot tell that,
 * so there it goes by the bytes that the format starts with. */
bool wf_is_format(const char *path, weft_value contents, const char *ending, const char *magic);

typedef struct wf_output {
    const char *path; /* "-" is the standard output */
    weft_value header;
    weft_value body;
} wf_output;

/* Replaces no file until all have been written in full, and each in one step. Leaves no temporary
 * file behind, even if a signal ends the process. */
wf_exit wf_write_outputs(const wf_output *outputs, size_t count);

#endif
