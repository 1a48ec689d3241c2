/* The types and shapes in a .npy header, which are Python literals. */
#ifndef WEFT_IO_NPY_TYPE_H
#define WEFT_IO_NPY_TYPE_H

#include "io/npy.h"

/* Reads a tuple of extents, and moves past it. */
bool wf_npy_scan_shape(const char **cursor, wf_array_shape *shape);
/* Gives the bytes of one element. Returns null, or the rest of a sentence that says what is wrong
 * with the file. */
const char *wf_npy_measure_type(const char *description, size_t *size);

#endif
