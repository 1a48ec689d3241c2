#include "compiler/frontends/text/source_limits.h"

#include "base/util.h"

#include <string.h>

enum { MAX_FLOW_DEPTH = 256, MAX_DEPTH = WF_MAX_EXPRESSION_DEPTH };

/* An upper bound on the height of an expression's tree: each operator is taken to stand over all
 * that came before it. */
typedef struct expression_height {
    uint32_t height, open;
    uint16_t outer[MAX_DEPTH + 1]; /* for each open bracket, the least height once it closes */
} expression_height;

static void measure_expression(expression_height *state, char mark) {
    if (strchr(";{}", mark)) {
        state->height = state->open = 0;
    } else if (strchr("([", mark)) {
        state->outer[state->open++] = (uint16_t)state->height;
        state->height = 0;
    } else if (state->open && strchr(",)]", mark)) {
        uint16_t *outer = &state->outer[state->open - 1];
        *outer = (uint16_t)wf_max(*outer, state->height);
        state->open -= mark != ',';
        state->height = mark == ',' ? 0 : wf_max(*outer, state->height + 1);
    } else if (mark == ',') {
        state->height = 0;
    } else {
        state->height += strchr("+-*/%&|^<>=?!~.", mark) != NULL;
    }
}

/* How many branches and loops surround the current token. Each `else if` is a level. */
typedef struct flow_depth {
    uint32_t depth, braces, parentheses;
    uint16_t at_brace[MAX_DEPTH + 2]; /* the depth at each open brace */
} flow_depth;

static void measure_flow(flow_depth *state, const wf_token *token) {
    state->parentheses += wf_token_is(token, "(") - (state->parentheses && wf_token_is(token, ")"));
    if (wf_token_is(token, "if for while do switch")) {
        state->depth++;
    } else if (wf_token_is(token, "{")) {
        state->at_brace[++state->braces] = (uint16_t)state->depth;
    } else if (!state->parentheses && wf_token_is(token, "; }")) {
        if (state->braces && *token->text == '}') {
            state->depth = state->at_brace[state->braces--];
        }
        if (!wf_token_is(token + 1, "else")) {
            state->depth = state->at_brace[state->braces];
        }
    }
}

weft_status wf_check_nesting(const wf_token *first) {
    expression_height expression = {0};
    flow_depth flow = {0};
    for (const wf_token *token = first; token->kind; token++) {
        if (token->kind == WF_TOKEN_MARK) {
            measure_expression(&expression, *token->text);
        }
        measure_flow(&flow, token);
        if (expression.height + expression.open > MAX_DEPTH) {
            return wf_fail_at(WEFT_ERROR_UNSUPPORTED, token, WF_TOO_DEEP);
        }
        if (flow.depth > MAX_FLOW_DEPTH || flow.braces > MAX_DEPTH) {
            return wf_fail_at(WEFT_ERROR_UNSUPPORTED, token,
                              "control flow is nested more than %d deep", MAX_FLOW_DEPTH);
        }
    }
    return WEFT_OK;
}
