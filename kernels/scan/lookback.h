/* The host's side of chain.glsl. */
#ifndef WEFT_KERNELS_CHAIN_H
#define WEFT_KERNELS_CHAIN_H

#include "kernels/common/op.h"

#define WF_CHAIN_SHARED_SIZE 3072 /* at most, in chain.glsl itself with 32-bit values */

/* Sets the launch's group size and constants for `length` elements, and returns the length of a
 * tile, which is at most `max_tile`. The launch has its `value_type` already. */
uint64_t wf_chain_plan(const wf_op *op, uint64_t length, uint64_t max_tile, wf_launch *launch);

/* The elements of one dispatch: whole tiles, and at most `piece_length`. */
uint64_t wf_chain_length(const wf_op *op, uint64_t tile, uint64_t piece_length);

/* States for `tiles` tiles and the one before them, and the ticket counter. */
weft_status wf_chain_states(wf_op *op, weft_type value_type, uint64_t tiles, weft_array *states);
/* The two bindings for a dispatch of the tiles from `first` on. */
void wf_chain_bind(weft_array states, weft_type value_type, uint64_t first, uint64_t tiles,
                   weft_array bindings[2]);

#endif
