/* Translates users' expressions, such as "gelu(x + bias)", to GLSL. */
#ifndef WEFT_KERNELS_EXPRESSION_H
#define WEFT_KERNELS_EXPRESSION_H

#include "kernels/common/op.h"

/* All types here are results of wf_common_type(). */
typedef struct wf_variable {
    const char *name;
    weft_type type;
} wf_variable;

typedef struct wf_expression {
    const char *text;
    const wf_variable *variables;
    size_t variable_count;
    weft_type real; /* of numbers with a fraction, and of real functions of integers */
    weft_type result;
} wf_expression;

/* Refuses null, and text that is too long. */
weft_status wf_check_expression(const char *text);
bool wf_is_identifier(const char *name);

/* Appends the GLSL function `function`, which takes the variables and needs math.glsl. None of the
 * user's text is copied into it. */
weft_status wf_expression_write(const wf_expression *expression, const char *function,
                                wf_bytes *code);

/* The type that the expression has before it is converted to its `result`. */
weft_status wf_expression_type(const wf_expression *expression, weft_type *type);

/* "float", "double", "int" or "uint". */
const char *wf_glsl_type(weft_type type);

#endif
