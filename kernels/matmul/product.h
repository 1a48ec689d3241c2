/* A matrix product, on its way from the user's call to its dispatches. */
#ifndef WEFT_KERNELS_PRODUCT_H
#define WEFT_KERNELS_PRODUCT_H

#include "kernels/common/op.h"

typedef enum wf_axis { WF_BATCH, WF_M, WF_N, WF_K, WF_AXES } wf_axis;

/* Element 0 is the array's first. The pitch is 0 on an axis that the operand does not depend on. */
typedef struct wf_operand {
    weft_array array;
    uint64_t pitches[WF_AXES];
} wf_operand;

enum { WF_A, WF_B, WF_C, WF_BIAS, WF_OPERANDS }; /* These are also the kernels' bindings. */

typedef struct wf_product {
    uint64_t extents[WF_AXES];
    wf_operand operands[WF_OPERANDS];
    weft_type sum_type;
    weft_type type; /* in which alpha, beta, the bias and the activation are applied */
    double alpha, beta;
    const char *activation;
} wf_product;

/* weft_matmul() as a step of `op`. */
weft_status wf_matmul(const wf_op *op, const weft_matrix *c, const weft_matrix *a,
                      const weft_matrix *b, const weft_matmul_options *options);

/* The number of elements from an operand's first to its last, or 0 if it has none. Saturates. */
uint64_t wf_span(const wf_product *product, const wf_operand *operand);

/* Makes `sums` the same product with plain sums as its result: `slices` dense matrices for each of
 * the batch, in new scratch. */
weft_status wf_product_into_scratch(wf_op *op, const wf_product *product, uint64_t slices,
                                    wf_product *sums);
/* Adds up such slices, of which there may be none, and finishes the product. */
weft_status wf_product_finish(const wf_op *op, const wf_product *product, weft_array sums,
                              uint64_t slices);
/* Runs a product whose operands each fit a binding, with no empty axis. */
weft_status wf_product_run(wf_op *op, const wf_product *product);

#endif
