/* Translates users' expressions, such as "gelu(x + bias)", to GLSL. */
#ifndef WEFT_KERNELS_EXPRESSION_H
#define WEFT_KERNELS_EXPRESSION_H

#include "kernels/common/op.h"

typedef struct wf_variable {
    const char *name;
    weft_type type; /* a result of wf_common_type() */
    /* If not 0, variable n is a table with so many axes, which the function xn_at() reads. */
    uint32_t table_rank;
} wf_variable;

typedef struct wf_expression {
    const char *text;
    const wf_variable *variables;
    size_t variable_count;
    weft_type real; /* of numbers with a fraction, and of real functions of integers */
    weft_type results[WEFT_MAX_RESULTS]; /* to which its values are converted */
    size_t result_count;
} wf_expression;

/* Refuses null, and text that is too long. */
weft_status wf_check_expression(const char *text);
bool wf_is_identifier(const char *name);

/* Appends the GLSL function `function`, after the includes that it needs. It takes the variables
 * that are no tables, returns the first value, and has an `out` parameter for each other. None of
 * the user's text is copied into it. */
weft_status wf_expression_write(const wf_expression *expression, const char *function,
                                wf_bytes *code);

/* Sets `results` and `result_count` to the types that the values have by themselves. */
weft_status wf_expression_infer(wf_expression *expression);

/* GLSL's types for one and for four values, such as "float" and "vec4". */
const char *wf_glsl_type(weft_type type);
const char *wf_glsl_quad_type(weft_type type);

/* ---- The operators and functions (functions.c) ---- */

/* What becomes of the operands' common type. */
typedef enum wf_typing {
    WF_TYPING_NUMBER,  /* it is the result's too */
    WF_TYPING_INTEGER, /* the same, and must be no float */
    WF_TYPING_SHIFT,   /* the same, but only the first operand counts */
    WF_TYPING_REAL,    /* an integer becomes a float first */
    WF_TYPING_TEST,    /* the result is 0 or 1 */
    WF_TYPING_CAST,
    WF_TYPING_PART,    /* the result has the type of a complex number's parts */
    WF_TYPING_COMPLEX, /* the result is made of two such parts */
} wf_typing;

typedef struct wf_function {
    const char *name; /* null ends a table */
    const char *glsl; /* @ stands for each operand in turn */
    wf_typing typing;
    int rank; /* of a binary operator: its precedence; of a cast: its type */
} wf_function;

/* An operator comes before those that it starts with. */
extern const wf_function wf_binary_operators[], wf_unary_operators[], wf_functions[];
/* What takes the place of any of those if an operand is complex. */
extern const wf_function wf_complex_functions[];

#endif
