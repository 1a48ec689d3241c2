/* NumPy's .npy format, versions 1 to 3. */
#ifndef WEFT_IO_NPY_H
#define WEFT_IO_NPY_H

#include "io/array.h"

#define WF_MAX_RANK 64

typedef struct wf_array_shape {
    size_t rank;
    uint64_t extents[WF_MAX_RANK];
} wf_array_shape;

/* Gives the bytes in an array of this shape. Fails on overflow. */
bool wf_shape_size(const wf_array_shape *shape, size_t element_size, size_t *size);

bool wf_is_npy_file(const char *path, weft_value contents);
/* Splits `array->data`, a file's contents, into the header and the elements in C order. */
wf_exit wf_npy_unpack(const char *path, wf_array *array);
/* Makes `array->header`. */
wf_exit wf_npy_describe(wf_array *array, weft_type type, const wf_array_shape *shape);

#endif
