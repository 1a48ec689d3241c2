/* Looks at source before its compiler does. */
#ifndef WEFT_COMPILER_FRONTEND_TEXT_H
#define WEFT_COMPILER_FRONTEND_TEXT_H

#include "compiler/frontends/frontend.h"

const char *wf_skip_blanks_and_comments(const char *text);
/* Refuses an expression so deep that glslang or naga, which recurse, would overflow the stack. */
weft_status wf_check_expressions(const wf_source *source);

#endif
