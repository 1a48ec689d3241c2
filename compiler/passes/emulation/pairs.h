/* Arithmetic on 64-bit integers that are pairs of words. */
#ifndef WEFT_COMPILER_EMULATION_PAIRS_H
#define WEFT_COMPILER_EMULATION_PAIRS_H

#include "compiler/passes/helpers.h"

typedef struct wf_word_pair {
    wf_id low, high;
} wf_word_pair;

/* To and from the vector of two words that holds a pair. */
wf_word_pair wf_open_pair(wf_ir *ir, wf_id vector);
wf_id wf_close_pair(wf_ir *ir, wf_word_pair a);
wf_word_pair wf_constant_pair(wf_ir *ir, uint64_t bits);
wf_word_pair wf_extend_to_pair(wf_ir *ir, wf_id word, bool is_signed);
wf_word_pair wf_select_pair(wf_ir *ir, wf_id condition, wf_word_pair a, wf_word_pair b);

/* `op` is a comparison of integers. */
wf_id wf_compare_pairs(wf_ir *ir, uint32_t op, wf_word_pair a, wf_word_pair b);
/* `op` is OpIAdd, OpISub, OpIMul, a bitwise operation, or a shift by the low word of `b`. */
wf_word_pair wf_combine_pairs(wf_ir *ir, uint32_t op, wf_word_pair a, wf_word_pair b);
/* The second result of OpIAddCarry, OpISubBorrow, OpUMulExtended or OpSMulExtended. */
wf_word_pair wf_carry_of_pairs(wf_ir *ir, uint32_t op, wf_word_pair a, wf_word_pair b);
wf_word_pair wf_pair_magnitude(wf_ir *ir, wf_word_pair a);
/* `op` is a division or a remainder. This may start blocks, and updates the open one's `label`. */
wf_word_pair wf_divide_pairs(wf_ir *ir, uint32_t op, wf_word_pair a, wf_word_pair b, wf_id *label);

/* These round once, as conversions of 32-bit integers do. The float is a scalar of any width. */
wf_id wf_pair_to_float(wf_ir *ir, wf_id type, wf_word_pair a, bool is_signed);
wf_word_pair wf_float_to_pair(wf_ir *ir, wf_id value, bool is_signed);

#endif
