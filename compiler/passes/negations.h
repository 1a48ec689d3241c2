#ifndef WEFT_COMPILER_PASSES_NEGATIONS_H
#define WEFT_COMPILER_PASSES_NEGATIONS_H

#include "compiler/ir/build.h"

/* NVIDIA's compilers keep an 8- or 16-bit integer sign-extended in a register, and take its
 * negation to be so too, which for the least value it is not. This passes whatever they could turn
 * into a negation through OpBitFieldUExtract and OpUConvert, before anything that reads its sign.
 */
void wf_guard_negations(wf_ir *ir);
/* Intel's OpenCL compiler takes the sign bits of -x for `x > 0 ? -1 : 0`, at every width, which for
 * the least value they are not. This passes each negation through an operation that it cannot see
 * through. */
void wf_hide_negations(wf_ir *ir);

#endif
