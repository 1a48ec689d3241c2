/* Limits on source, checked before a compiler sees it. Compilers have none of their own: on a short
 * text they can recurse until they crash, or use time and memory without bound. */
#ifndef WEFT_COMPILER_FRONTENDS_TEXT_SOURCE_LIMITS_H
#define WEFT_COMPILER_FRONTENDS_TEXT_SOURCE_LIMITS_H

#include "compiler/frontends/text/tokens.h"

/* Refuses expressions and control flow that nest too deep. Brackets need not match. */
weft_status wf_check_nesting(const wf_token *first);

/* Refuses structs and arrays that a compiler would expand too far. In HLSL, whose compilers inline
 * and unroll, it also refuses too much inlining and drops [unroll] from loops that are too long.
 * Comes after wf_match_brackets(). */
weft_status wf_check_expansion(wf_token *first, bool is_hlsl);

#endif
