/* The host's side of lookback.glsl, the single-pass scan that weft_scan and weft_compact use. */
#ifndef WEFT_KERNELS_LOOKBACK_H
#define WEFT_KERNELS_LOOKBACK_H

#include "kernels/common/op.h"

#define WF_LOOKBACK_SHARED_SIZE 3072 /* at most, in lookback.glsl itself with 32-bit values */

/* Sets the launch's group size and constants for `length` elements, and returns the length of a
 * tile, which is at most `max_tile`. The launch has its `value_type` already. */
uint64_t wf_lookback_plan(const wf_op *op, uint64_t length, uint64_t max_tile, wf_launch *launch);

/* Returns how many elements one dispatch takes: whole tiles, and at most `piece_length`. */
uint64_t wf_lookback_length(const wf_op *op, uint64_t tile, uint64_t piece_length);

/* Allocates a state for each tile, one for the prefix before them, and the ticket counter. */
weft_status wf_lookback_states(wf_op *op, weft_type value_type, uint64_t tiles, weft_array *states);
/* Sets the bindings of the states and the counter, for a dispatch of the tiles from `first` on. */
void wf_lookback_bind(weft_array states, weft_type value_type, uint64_t first, uint64_t tiles,
                      weft_array bindings[2]);

#endif
