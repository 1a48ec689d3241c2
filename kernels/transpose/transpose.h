#ifndef WEFT_KERNELS_TRANSPOSE_H
#define WEFT_KERNELS_TRANSPOSE_H

#include "kernels/common/op.h"

/* weft_transpose(), within another operation. */
weft_status wf_transpose(const wf_op *op, weft_array out, weft_array in, uint64_t rows,
                         uint64_t columns);

#endif
