/* The calls that stand for the library's operations while they are tuned. */
#ifndef WEFT_KERNELS_TUNER_WORKLOADS_H
#define WEFT_KERNELS_TUNER_WORKLOADS_H

#include "kernels/common/op.h"

/* Arrays of one type and one length, a power of two from 2^20 up. The inputs are random: floats
 * from -1 to 1, or any bits. All of `out` is compared, so a call need not write all of it. */
typedef struct wf_operands {
    weft_array out, a, b;
    uint64_t shape;
} wf_operands;

/* A call whose first wf_op_tuned() has this name, type and shape. */
typedef struct wf_workload {
    const char *name;
    weft_status (*call)(weft_queue *queue, const wf_operands *operands);
    unsigned types;
    uint64_t shapes; /* a sum of powers of two; 1 stands for the shape 0 */
} wf_workload;

extern const wf_workload wf_workloads[]; /* up to one with no name */

#endif
