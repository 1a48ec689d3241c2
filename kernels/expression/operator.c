/* The operators of reductions and scans. Each is an expression of `a` and `b`. */
#include "kernels/expression/expression.h"

#include <math.h>
#include <string.h>

static weft_status write_combine(const void *context, wf_bytes *text) {
    const wf_combiner *combiner = context;
    const wf_variable variables[] = {{"a", combiner->type, 0}, {"b", combiner->type, 0}};
    wf_expression expression = {
        .text = combiner->expression,
        .variables = variables,
        .variable_count = WF_COUNT(variables),
        .real = wf_common_type(combiner->type, WEFT_TYPE_F32),
        .results = {combiner->type},
        .result_count = 1,
    };
    return wf_expression_write(&expression, "combine", text);
}

/* The bits of the highest or the lowest value of `type`, when it is combined as `as`. */
static void set_extreme(weft_type type, weft_type as, bool highest, uint32_t words[2]) {
    if (wf_is(as, WF_FLOAT_TYPES)) {
        wf_to_words("", highest ? INFINITY : -INFINITY, as, words);
        return;
    }
    bool is_signed = wf_is(type, WF_SIGNED_TYPES);
    uint64_t most =
        wf_is(type, WF_BOOL_TYPES) ? 1 : UINT64_MAX >> (64 - 8 * weft_type_size(type) + is_signed);
    uint64_t bits = highest ? most : is_signed ? ~most : 0;
    memcpy(words, &bits, sizeof bits);
}

weft_status wf_combiner_init(wf_combiner *combiner, weft_operator op, const char *expression,
                             double identity, weft_type in, weft_type out) {
    static const char *const expressions[] = {[WEFT_OPERATOR_SUM] = "a + b",
                                              [WEFT_OPERATOR_MIN] = "min(a, b)",
                                              [WEFT_OPERATOR_MAX] = "max(a, b)"};
    if (op == WEFT_OPERATOR_CUSTOM) {
        WF_TRY(wf_check_expression(expression));
    } else if (expression) {
        return wf_fail(WEFT_ERROR_INVALID, "an expression needs WEFT_OPERATOR_CUSTOM");
    } else if ((unsigned)op >= WF_COUNT(expressions)) {
        return wf_fail(WEFT_ERROR_INVALID, "operator %d is none that it takes", (int)op);
    }
    expression = op == WEFT_OPERATOR_CUSTOM ? expression : expressions[op];
    weft_type type = wf_is(out, WF_FLOAT_TYPES) ? wf_common_type(in, out) : wf_promoted(in);
    if (wf_is(out, WF_INTEGER_TYPES) && weft_type_size(out) == 8 && type != WEFT_TYPE_F32) {
        type = wf_common_type(type, WEFT_TYPE_I64);
    }
    *combiner = (wf_combiner){
        .generator = {write_combine,
                      combiner,
                      {expression, strlen(expression)},
                      strcmp(expression, "a + b") == 0},
        .expression = expression,
        .type = type,
    };
    if (op == WEFT_OPERATOR_MIN || op == WEFT_OPERATOR_MAX) {
        set_extreme(in, type, op == WEFT_OPERATOR_MIN, combiner->identity);
        return WEFT_OK;
    }
    return wf_to_words("the identity", op == WEFT_OPERATOR_SUM ? 0 : identity, type,
                       combiner->identity);
}
