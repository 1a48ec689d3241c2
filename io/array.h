/* The contents of a buffer on the host: raw bytes, or an array in NumPy's format. */
#ifndef WEFT_IO_ARRAY_H
#define WEFT_IO_ARRAY_H

#include "io/report.h"

typedef struct wf_array {
    void *data; /* null for zeros */
    size_t size;
    char *header; /* what precedes the data in a .npy file: the type and the shape */
    size_t header_size;
    bool typed; /* the elements are scalars of `type` */
    weft_type type;
    size_t rank;
    uint64_t extents[4]; /* the first of its shape */
    bool from_deep_png;  /* it came from a 16-bit PNG file, and is saved as one */
} wf_array;

/* `source` is a path, "zeros:BYTES" or "zeros:TYPE:SHAPE". Free `array` after a failure too. */
wf_exit wf_array_load(const char *source, wf_array *array);
bool wf_is_zeros(const char *source);
/* The rest of wf_array_load(), for an array whose data are the bytes of the file `path`. */
wf_exit wf_array_decode(const char *path, wf_array *array);
void wf_array_free(wf_array *array);

#endif
