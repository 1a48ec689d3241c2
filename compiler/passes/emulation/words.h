/* What a SPIR-V target lacks in types and in memory, and the 32-bit words that stand in for it. */
#ifndef WEFT_COMPILER_EMULATION_WORDS_H
#define WEFT_COMPILER_EMULATION_WORDS_H

#include "compiler/passes/helpers.h"

/* Whether the device cannot compute with a scalar, vector or matrix type. */
bool wf_lacks_type(const wf_ir *ir, wf_id type);
/* Whether the shared memory that places reach is declared as one array of words. */
bool wf_shares_words(const wf_ir *ir);
/* Whether an instruction is an atomic operation, on a float or a small integer, that the device
 * cannot do there. */
bool wf_lacks_atomic(const wf_ir *ir, const wf_inst *inst);

/* Gives the bits of a value of up to 32 bits, zero-extended to a word. */
wf_id wf_to_word(wf_ir *ir, wf_id value);
/* Gives the value of a type of up to 32 bits that the low bits of a word hold. */
wf_id wf_from_word(wf_ir *ir, wf_id type, wf_id word);

/* Where a value lies in the word, or the 64-bit integer, that holds it. */
typedef struct wf_field {
    const wf_inst *place; /* of the whole word; in no list */
    wf_id type;           /* of the value */
    wf_id shift;          /* its first bit */
} wf_field;

/* Finds the field that a place points to. Its type has at most 32 bits, or is a 64-bit scalar. */
wf_field wf_find_field(wf_ir *ir, const wf_inst *place);
/* Inserts a place for the field's word. Its user must be built next. */
wf_id wf_point_to_word(wf_ir *ir, const wf_field *field);
wf_id wf_read_field(wf_ir *ir, const wf_field *field, wf_id word);
/* Gives `word` with the field replaced by `value`. */
wf_id wf_write_field(wf_ir *ir, const wf_field *field, wf_id word, wf_id value);

#endif
