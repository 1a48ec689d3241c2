/* Products of sparse matrices with dense ones. The rules of <weft/tensor.h> hold. */
#ifndef WEFT_SPARSE_H
#define WEFT_SPARSE_H

#include <weft/tensor.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A matrix in compressed sparse rows, as in SciPy and cuSPARSE. Like a view it owns nothing. Each
 * tensor has one axis, and the indices are integers of 32 or 64 bits that count from 0. */
typedef struct weft_csr {
    /* One more than there are rows: row i has the entries from row_offsets[i] up to
     * row_offsets[i + 1]. If they ever fall, the product's values are undefined. */
    weft_tensor row_offsets;
    /* For each entry, in any order within a row. Entries in one place add up, and one outside the
     * dense factor adds nothing. */
    weft_tensor columns;
    weft_tensor values;
} weft_csr;

typedef struct weft_sparse_options {
    const double *alpha; /* default 1 */
    double beta;         /* with 0, the output is not read */
    uint64_t reserved[4];
} weft_sparse_options;

/* out = alpha * matrix * dense + beta * out. `dense` and `out` are both vectors, or both matrices.
 * All are floats; sums are in f64 if any of them is, and otherwise in f32. The work is shared
 * evenly however the entries are spread over the rows, and each run gives the same bits. */
WEFT_API weft_status weft_sparse_matmul(weft_queue *queue, weft_tensor out, const weft_csr *matrix,
                                        weft_tensor dense, const weft_sparse_options *options);

#ifdef __cplusplus
}
#endif

#endif
