/* Integer constant expressions, in 64 bits, as C's preprocessor has them. */
#include "compiler/frontends/text/text.h"

#include "base/util.h"

#include <stdlib.h>
#include <string.h>

typedef struct integer {
    uint64_t bits;
    bool is_unsigned;
    bool undefined; /* by a division by zero, which is no error in an operand that is skipped */
} integer;

typedef struct evaluator {
    const char *token;
    size_t length;
    wf_token_kind kind;
    int depth;
    weft_status status;
} evaluator;

static void advance(evaluator *state) {
    state->token = wf_skip_blanks_and_comments(state->token + state->length);
    state->length = wf_measure_token(state->token, &state->kind);
}

static bool take(evaluator *state, const char *mark) {
    bool found = wf_is_among(state->token, state->length, mark);
    if (found) {
        advance(state);
    }
    return found;
}

static void require(evaluator *state, bool condition) {
    if (!condition && state->status == WEFT_OK) {
        state->status = WEFT_ERROR_COMPILE;
    }
}

/* Returns 0 if the next token is no binary operator. */
static size_t precedence(const evaluator *state) {
    static const char *const levels[] = {"?",     "||",        "&&",    "|",   "^",    "&",
                                         "== !=", "< > <= >=", "<< >>", "+ -", "* / %"};
    size_t level = WF_COUNT(levels);
    while (level && !wf_is_among(state->token, state->length, levels[level - 1])) {
        level--;
    }
    return level;
}

static integer divide(integer a, integer b, bool remainder, integer result) {
    if (!b.bits) {
        result.undefined = true;
    } else if (result.is_unsigned) {
        result.bits = remainder ? a.bits % b.bits : a.bits / b.bits;
    } else if (b.bits == UINT64_MAX) { /* dividing the least integer by -1 would trap */
        result.bits = remainder ? 0 : -a.bits;
    } else {
        int64_t x = (int64_t)a.bits, y = (int64_t)b.bits;
        result.bits = (uint64_t)(remainder ? x % y : x / y);
    }
    return result;
}

static integer apply(const char *mark, size_t length, integer a, integer b) {
    integer result = {0, a.is_unsigned || b.is_unsigned, a.undefined || b.undefined};
    bool less = result.is_unsigned ? a.bits < b.bits : (int64_t)a.bits < (int64_t)b.bits;
    bool equal = a.bits == b.bits;
    if (wf_is_among(mark, length, "&& ||")) {
        integer decisive = (a.bits != 0) == (*mark == '|') ? a : b;
        return (integer){decisive.bits != 0, false, a.undefined || decisive.undefined};
    }
    if (wf_is_among(mark, length, "<< >>")) {
        unsigned count = b.bits % 64;
        uint64_t bits = *mark == '<'    ? a.bits << count
                        : a.is_unsigned ? a.bits >> count
                                        : (uint64_t)((int64_t)a.bits >> count);
        return (integer){bits, a.is_unsigned, result.undefined};
    }
    if (strchr("<>=!", *mark)) {
        bool holds =
            equal ? length == 2 && *mark != '!' : *mark == '!' || *mark == (less ? '<' : '>');
        return (integer){holds, false, result.undefined};
    }
    if (strchr("/%", *mark)) {
        return divide(a, b, *mark == '%', result);
    }
    result.bits = *mark == '+'   ? a.bits + b.bits
                  : *mark == '-' ? a.bits - b.bits
                  : *mark == '*' ? a.bits * b.bits
                  : *mark == '&' ? a.bits & b.bits
                  : *mark == '|' ? a.bits | b.bits
                                 : a.bits ^ b.bits;
    return result;
}

static integer read_expression(evaluator *state, size_t least_precedence);

static integer read_operand(evaluator *state) {
    enum { UNARY = 100 };
    integer value = {0};
    char first = *state->token;
    if (take(state, "+ - ! ~")) {
        value = read_expression(state, UNARY);
        value.is_unsigned &= first != '!';
        value.bits = first == '-'   ? -value.bits
                     : first == '!' ? !value.bits
                     : first == '~' ? ~value.bits
                                    : value.bits;
    } else if (take(state, "(")) {
        value = read_expression(state, 1);
        require(state, take(state, ")"));
    } else if (state->kind == WF_TOKEN_NUMBER) {
        char *suffix = NULL;
        value.bits = strtoull(state->token, &suffix, 0);
        size_t length = strspn(suffix, "uUlL");
        require(state, suffix + length == state->token + state->length);
        value.is_unsigned = strspn(suffix, "lL") < length || value.bits > INT64_MAX;
        advance(state);
    } else {
        require(state, state->kind == WF_TOKEN_WORD);
        value.bits = wf_is_among(state->token, state->length, "true");
        advance(state);
    }
    return value;
}

static integer read_expression(evaluator *state, size_t least_precedence) {
    if (state->depth == WF_MAX_EXPRESSION_DEPTH) {
        state->status = WEFT_ERROR_UNSUPPORTED;
        return (integer){0};
    }
    state->depth++;
    integer left = read_operand(state);
    for (size_t level;
         state->status == WEFT_OK && (level = precedence(state)) >= least_precedence;) {
        const char *mark = state->token;
        size_t length = state->length;
        advance(state);
        if (*mark == '?') {
            integer yes = read_expression(state, 1);
            require(state, take(state, ":"));
            integer no = read_expression(state, 1);
            left = left.undefined ? left : left.bits ? yes : no;
            left.is_unsigned = yes.is_unsigned || no.is_unsigned;
        } else {
            left = apply(mark, length, left, read_expression(state, level + 1));
        }
    }
    state->depth--;
    return left;
}

weft_status wf_evaluate(const char *text, int64_t *value) {
    evaluator state = {.token = text};
    advance(&state);
    integer result = read_expression(&state, 1);
    require(&state, state.kind == WF_TOKEN_END && !result.undefined);
    *value = state.status == WEFT_OK ? (int64_t)result.bits : 0;
    return state.status;
}
