/* The contents of a buffer on the host: raw bytes, or an array in NumPy's format. */
#ifndef WEFT_CLI_ARRAY_H
#define WEFT_CLI_ARRAY_H

#include "cli/report.h"

typedef struct wf_array {
    void *data;
    size_t size;
    char *header; /* NumPy's description of the type and the shape; null for raw bytes */
    bool typed;   /* the elements are scalars of `type` */
    weft_type type;
} wf_array;

/* `source` is "zeros:BYTES", "zeros:TYPE:SHAPE" or a file's path. Free `array` after a failure too.
 */
wf_exit wf_array_load(const char *source, wf_array *array);
void wf_array_free(wf_array *array);

#endif
