/* The helpers that generated code calls. A kernel gets only those that it needs.
 *
 * The files in prelude/ are made of parts. A part runs from its heading to the next empty line:
 *
 *     //: wf_min_$T T=u*,i*
 *     WF_FN $T wf_min_$T($T a, $T b) { return b < a ? b : a; }
 *
 * In the heading's name, `$` and a capital stand for a word of letters and digits, and each `X=`
 * limits one of them to a list of shell patterns. $T and $U are always types, such as u8 or f32,
 * and $B is the width of $T. Any name that starts with `wf_` is taken from the first part that fits
 * it, in the first of the target's files that has one, so special files override general ones. */
#ifndef WEFT_COMPILER_C_PRELUDE_H
#define WEFT_COMPILER_C_PRELUDE_H

#include "compiler/ir/ir.h"

/* Appends every part that `text` needs, each after those that it needs itself. `files` is a
 * null-ended list of names, such as "ptx". */
void wf_write_prelude(wf_ir *ir, const char *const *files, const char *text, wf_bytes *code);

#endif
