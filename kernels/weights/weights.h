/* Packed weights: the host's side of packed.glsl. */
#ifndef WEFT_KERNELS_WEIGHTS_H
#define WEFT_KERNELS_WEIGHTS_H

#include "kernels/tensor/tensor.h"

enum { WF_STRIP_ROWS = 16, WF_STEP_DEPTH = 64 };

struct weft_weights {
    weft_buffer *buffer;
    weft_weight_format format;
    uint64_t rows, columns;
    uint32_t code_bits;
    uint32_t steps;
    uint32_t strip_size; /* in bytes */
};

/* The rows that one dispatch binds. `push` starts the push constants of each kernel. */
typedef struct wf_weight_rows {
    uint64_t first;
    weft_array packed;
    struct wf_weights_push {
        uint32_t rows, depth, steps, strip_size;
    } push;
} wf_weight_rows;

/* Moves `part`, zeroed at first, to the next rows. Returns false past the last. */
bool wf_next_weight_rows(const wf_op *op, const weft_weights *weights, wf_weight_rows *part);

/* Turns a tensor into a matrix whose rows are dense, do not run backwards and have its last axis.
 * It is staged if it cannot be one as it is; for an output, `read` tells whether its contents
 * count. */
weft_status wf_as_rows(wf_op *op, weft_tensor *tensor, bool is_output, bool read);
/* How many rows of such a matrix fit a binding. */
uint64_t wf_rows_in_binding(const wf_op *op, const weft_tensor *matrix);
/* The widest access to the rows of such a matrix. */
wf_access wf_row_access(const weft_tensor *matrix);

#endif
