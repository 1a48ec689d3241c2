/* What passes from the checks of an attention (attention.c) to its dispatches (schedule.c). */
#ifndef WEFT_KERNELS_ATTENTION_H
#define WEFT_KERNELS_ATTENTION_H

#include "kernels/tensor/tensor.h"

/* The operands, in the order of their bindings. */
enum { WF_QUERIES, WF_KEYS, WF_VALUES, WF_RESULTS, WF_COUNTS, WF_PAGES, WF_BIAS, WF_OPERAND_COUNT };
/* Their axes. The counts have only the first, and the pages two. */
enum { WF_BATCH, WF_HEAD, WF_POSITION, WF_COLUMN };

/* No stride is negative. The rows of queries, keys, values and results are dense, and start on
 * multiples of 16 bytes. There is at least one query and one key. */
typedef struct wf_attention {
    weft_tensor operands[WF_OPERAND_COUNT];
    uint32_t key_count;    /* that a sequence has room for */
    uint32_t queries_left; /* from the first of these queries to the end of the sequence */
    uint32_t window;       /* or 0 */
    bool causal;
    double scale;
} wf_attention;

/* Every operand must fit a binding. */
weft_status wf_run_attention(wf_op *op, const wf_attention *a);

#endif
