/* Building blocks for the passes that replace one operation by others, for a cross compiler or
 * around a driver's fault. Values may be scalars or vectors. */
#ifndef WEFT_COMPILER_PASSES_HELPERS_H
#define WEFT_COMPILER_PASSES_HELPERS_H

#include "compiler/passes/passes.h"

/* Replaces each instruction for which `expand` builds a value; it returns 0 for the others. Returns
 * whether there was any. */
bool wf_expand_each(wf_ir *ir, wf_id (*expand)(wf_ir *ir, wf_inst *inst));

/* Unlike wf_insert(), this never folds the instruction back into what it is meant to replace. */
wf_id wf_insert_unfolded(wf_ir *ir, wf_inst *before, wf_inst *made);
/* Inserts an acquire-release barrier for the kinds of memory in `storage`. */
void wf_insert_barrier(wf_ir *ir, wf_inst *before, wf_id scope, uint32_t storage);

/* Gives 1 where a < b as unsigned integers, and otherwise 0. */
wf_id wf_one_if_less(wf_ir *ir, wf_id a, wf_id b);
/* Gives the bits of a 32-bit float without its sign. */
wf_id wf_magnitude_bits(wf_ir *ir, wf_id value);
/* Compares those bits with infinity's by the integer comparison `op`. */
wf_id wf_compare_to_infinity(wf_ir *ir, uint32_t op, wf_id value);
/* Rebuilds a test, comparison, minimum or maximum whose result depends on NaN, with integer tests
 * that a driver cannot assume away. Returns 0 for any other instruction. */
wf_id wf_expand_for_nan(wf_ir *ir, const wf_inst *inst);

/* Gives a 32-bit zero that a driver cannot fold, because it comes from the number of groups. It has
 * as many components as the value `like`, or is a scalar if that is 0. */
wf_id wf_opaque_zero(wf_ir *ir, wf_id like);
/* Gives the same floats, through an exclusive or with that zero. The device must have integers of
 * their width. */
wf_id wf_opaque_float(wf_ir *ir, wf_id value);

/* A loop that repeats a compare-and-swap until it succeeds. */
typedef struct wf_swap_loop {
    wf_inst *expected; /* a phi: what the memory held when it was last seen */
    wf_id header, again, merge;
} wf_swap_loop;

/* Ends the open block, `label`. Code built between these two computes the `wanted` value from the
 * expected one. Closing gives the value that was replaced, and leaves the block `merge` open. */
wf_swap_loop wf_open_swap_loop(wf_ir *ir, wf_id first_guess, wf_id label);
wf_id wf_close_swap_loop(wf_ir *ir, const wf_swap_loop *loop, wf_id pointer, wf_id scope,
                         wf_id semantics, wf_id wanted);

#endif
