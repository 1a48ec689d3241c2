/* Loops that are simple enough to copy, for the passes that unroll. */
#ifndef WEFT_COMPILER_PASSES_PLAIN_LOOP_H
#define WEFT_COMPILER_PASSES_PLAIN_LOOP_H

#include "compiler/passes/passes.h"

enum { WF_MAX_LOOP_PHIS = 64 };
enum { WF_PHI_ENTRY = 0, WF_PHI_BACK_EDGE = 2 }; /* operands of a header's phi */

/* A loop that is left only by the branch of the block after its header. */
typedef struct wf_plain_loop {
    wf_ir *ir;
    wf_inst *header, *merge, *test; /* its label, its OpLoopMerge, and that branch */
    wf_inst *end;                   /* the label of the merge block */
    uint32_t stay;                  /* the operand of `test` that goes on with the loop */
    wf_id latch;                    /* the block of the back edge */
    uint32_t size;
    uint32_t phi_count;
    wf_inst *phis[WF_MAX_LOOP_PHIS];
} wf_plain_loop;

/* Describes the loop of this OpLoopMerge, if it is such a one and has no `continue`. */
bool wf_is_plain_loop(wf_ir *ir, wf_inst *merge, wf_plain_loop *l);

/* Puts `count` copies of the body, with no tests, between the loop and the branch that leads to it.
 * The header's phis then start from the last copy's values, but still name the old predecessor.
 * `scratch` has a zero for each id under `bound`, which the loop's ids are. */
void wf_peel_loop(const wf_plain_loop *l, uint32_t count, wf_id *scratch, uint32_t bound);

#endif
