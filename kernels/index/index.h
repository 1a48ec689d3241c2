/* Gathering, for other operations. */
#ifndef WEFT_KERNELS_INDEX_H
#define WEFT_KERNELS_INDEX_H

#include "kernels/tensor/tensor.h"

/* weft_tensor_gather() as a step of `op`. */
weft_status wf_gather(wf_op *op, weft_tensor out, weft_tensor in, weft_tensor indices, int axis);

#endif
