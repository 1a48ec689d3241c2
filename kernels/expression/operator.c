/* The operators of reductions and scans. Each is an expression of `a` and `b`. */
#include "kernels/expression/expression.h"

#include <math.h>
#include <string.h>

static weft_status write_combine(const void *context, wf_bytes *text) {
    const wf_combiner *combiner = context;
    const wf_variable variables[] = {{"a", combiner->type}, {"b", combiner->type}};
    wf_expression expression = {
        .text = combiner->expression,
        .variables = variables,
        .variable_count = WF_COUNT(variables),
        .real = wf_common_type(combiner->type, WEFT_TYPE_F32),
        .result = combiner->type,
    };
    wf_bytes_printf(text, "#include \"expression/math.glsl\"\n");
    return wf_expression_write(&expression, "combine", text);
}

weft_status wf_combiner_init(wf_combiner *combiner, weft_operator op, const char *expression,
                             double identity, weft_type type) {
    if (op != WEFT_OPERATOR_CUSTOM && expression) {
        return wf_fail(WEFT_ERROR_INVALID, "an expression needs WEFT_OPERATOR_CUSTOM");
    }
    switch (op) {
    case WEFT_OPERATOR_SUM:
        expression = "a + b";
        identity = 0;
        break;
    case WEFT_OPERATOR_MIN:
        expression = "min(a, b)";
        identity = type == WEFT_TYPE_I32   ? (double)INT32_MAX
                   : type == WEFT_TYPE_U32 ? (double)UINT32_MAX
                                           : INFINITY;
        break;
    case WEFT_OPERATOR_MAX:
        expression = "max(a, b)";
        identity = type == WEFT_TYPE_I32   ? (double)INT32_MIN
                   : type == WEFT_TYPE_U32 ? 0
                                           : -INFINITY;
        break;
    case WEFT_OPERATOR_CUSTOM:
        WF_TRY(wf_check_expression(expression));
        break;
    default:
        return wf_fail(WEFT_ERROR_INVALID, "operator %d is none that it takes", (int)op);
    }
    *combiner = (wf_combiner){
        .generator = {write_combine,
                      combiner,
                      {expression, strlen(expression)},
                      strcmp(expression, "a + b") == 0},
        .expression = expression,
        .type = type,
    };
    return wf_to_words("the identity", identity, type, combiner->identity);
}
