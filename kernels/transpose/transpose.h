#ifndef WEFT_KERNELS_TRANSPOSE_H
#define WEFT_KERNELS_TRANSPOSE_H

#include "kernels/tensor/tensor.h"

/* weft_transpose(), within another operation. */
weft_status wf_transpose(const wf_op *op, weft_array out, weft_array in, uint64_t rows,
                         uint64_t columns);
/* Copies between tensors that each fit a binding, of 2, 4 or 8 bytes an element. `out` is dense
 * along the last axis and `in` along the one before, and neither runs backwards on those. */
weft_status wf_transpose_strided(const wf_op *op, const weft_tensor *out, const weft_tensor *in);

#endif
