/* Estimates what compilers expand source to. Names are not resolved by scope; where that leaves a
 * doubt, the estimate is the smaller one. */
#include "compiler/frontends/text/source_limits.h"

#include "base/util.h"
#include "compiler/frontends/text/symbols.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MAX_MEMBERS = 1 << 14,         /* of a struct, with those of the structs within it */
    MAX_WHOLE_ELEMENTS = 1 << 17,  /* of a value that is copied, compared or constructed */
    MAX_UNROLLED_TOKENS = 1 << 16, /* of a loop */
    /* The time of the optimiser that HLSL goes through grows with the square of these two. */
    MAX_INLINED_CALLS = 1 << 14,
    MAX_INLINED_BRANCHES = 1 << 13,
    MAX_CONSTANT_TOKENS = 64,
};

typedef struct symbol_size {
    bool is_type, is_constant;
    int64_t value;     /* of a constant */
    uint64_t members;  /* of a struct */
    uint64_t elements; /* of a struct or a variable, where an array counts each of its own */
    uint64_t tokens, calls, branches; /* of a function, with its calls inlined */
} symbol_size;

static symbol_size *find(const wf_symbol_table *table, const wf_token *name) {
    return name->kind == WF_TOKEN_WORD
               ? wf_symbol_get(table, NULL, name->text, (size_t)name->length)
               : NULL;
}

static void record(wf_symbol_table *table, const wf_token *name, symbol_size size) {
    symbol_size *kept = find(table, name);
    kept = kept ? kept : wf_symbol_allocate(table, sizeof *kept);
    if (kept) {
        *kept = size;
        wf_symbol_set(table, NULL, name->text, (size_t)name->length, kept);
    }
}

/* Gives false for anything but arithmetic on integers and on constants with known values. */
static bool evaluate(wf_symbol_table *table, const wf_token *token, const wf_token *end,
                     int64_t *value) {
    wf_bytes text = {0};
    bool known = token < end && end - token <= MAX_CONSTANT_TOKENS;
    for (; known && token < end; token++) {
        const symbol_size *named = find(table, token);
        if (named && named->is_constant) {
            wf_bytes_printf(&text, "(%" PRId64 ")", named->value);
        } else {
            known = token->kind != WF_TOKEN_WORD;
            wf_bytes_printf(&text, "%.*s ", token->length, token->text);
        }
    }
    table->blocks.failed |= text.failed;
    known = known && !text.failed && wf_evaluate(text.data, value) == WEFT_OK;
    wf_bytes_free(&text);
    return known;
}

static uint64_t saturating_product(uint64_t a, uint64_t b) {
    return wf_min(a, UINT32_MAX) * wf_min(b, INT32_MAX);
}

/* The elements of what a declaration makes of `type`, with the lengths that follow `name`. */
static uint64_t count_elements(wf_symbol_table *table, const symbol_size *type, wf_token *name) {
    uint64_t elements = type && type->is_type ? type->elements : 1;
    for (wf_token *at = name + 1; wf_token_is(at, "["); at = wf_token_after(at)) {
        int64_t length = 0;
        if (evaluate(table, at + 1, at + at->to_partner, &length) && length > 0) {
            elements = saturating_product(elements, (uint64_t)length);
        }
    }
    return wf_min(elements, UINT32_MAX);
}

static weft_status measure_struct(wf_symbol_table *table, wf_token *name) {
    symbol_size whole = {.is_type = true};
    const symbol_size *type = NULL;
    for (wf_token *at = name + 2; at->to_partner >= 0; at = wf_token_after(at)) {
        const symbol_size *named = find(table, at);
        if (wf_token_is(at, "; {")) {
            type = NULL;
        } else if (at->kind == WF_TOKEN_WORD && wf_token_is(at + 1, ", ; [ :")) {
            whole.members += type ? type->members : 1;
            whole.elements += count_elements(table, type, at);
        } else if (named && named->is_type) {
            type = named;
        }
    }
    record(table, name, whole);
    return whole.members <= MAX_MEMBERS
               ? WEFT_OK
               : wf_fail_at(WEFT_ERROR_UNSUPPORTED, name,
                            "with the structs within it, it has over the limit of %d members",
                            MAX_MEMBERS);
}

static void measure_variable(wf_symbol_table *table, wf_token *name) {
    const symbol_size *earlier = find(table, name);
    symbol_size size = {.elements = count_elements(table, find(table, name - 1), name)};
    if (earlier && (earlier->is_type || earlier->tokens)) {
        return;
    }
    size.elements = earlier ? wf_min(earlier->elements, size.elements) : size.elements;
    size.is_constant = wf_token_is(name - 2, "const") && wf_token_is(name + 1, "=") &&
                       evaluate(table, name + 2, wf_expression_end(name + 2), &size.value);
    record(table, name, size);
}

static weft_status measure_function(wf_symbol_table *table, const wf_token *name, wf_token *body) {
    const symbol_size *overload = find(table, name);
    symbol_size size = {.tokens = (uint64_t)body->to_partner};
    for (const wf_token *at = body; at < body + body->to_partner; at++) {
        const symbol_size *called = wf_token_is(at + 1, "(") ? find(table, at) : NULL;
        size.branches += wf_token_is(at, "if for while");
        if (called && called->tokens && called != overload) {
            size.tokens += called->tokens;
            size.calls += called->calls + 1;
            size.branches += called->branches;
        }
    }
    record(table, name, size);
    if (size.tokens > WF_MAX_TOKENS || size.calls > MAX_INLINED_CALLS ||
        size.branches > MAX_INLINED_BRANCHES) {
        return wf_fail_at(WEFT_ERROR_UNSUPPORTED, name,
                          "it is too large: with its calls inlined, it is over the limit of %d "
                          "tokens, %d calls or %d branches and loops",
                          WF_MAX_TOKENS, MAX_INLINED_CALLS, MAX_INLINED_BRANCHES);
    }
    return WEFT_OK;
}

/* Finds the constant that follows the first of `marks` in the clause at `*at`, and moves to the
 * next clause of a `for` statement's header. */
static bool read_clause(wf_symbol_table *table, wf_token **at, const char *marks, int64_t *value) {
    wf_token *mark = NULL;
    for (; (*at)->to_partner >= 0 && !wf_token_is(*at, ";"); *at = wf_token_after(*at)) {
        mark = !mark && wf_token_is(*at, marks) ? *at : mark;
    }
    *at += (*at)->to_partner >= 0;
    return mark && evaluate(table, mark + 1, wf_expression_end(mark + 1), value);
}

/* Estimates the rounds of "for (i = A; i < B; i += C)", which may count down. Gives UINT32_MAX for
 * any other loop, and if B is not known. */
static uint64_t count_rounds(wf_symbol_table *table, wf_token *loop) {
    if (!wf_token_is(loop, "for") || !wf_token_is(loop + 1, "(")) {
        return UINT32_MAX;
    }
    wf_token *at = loop + 2;
    int64_t start = 0, bound = 0, step = 1;
    read_clause(table, &at, "=", &start);
    if (!read_clause(table, &at, "< <= > >= !=", &bound)) {
        return UINT32_MAX;
    }
    read_clause(table, &at, "+= -= ++ --", &step);
    uint64_t distance = (uint64_t)llabs((long long)(int32_t)bound - (int32_t)start);
    return distance / (uint64_t)(step > 0 ? step : 1) + 1;
}

/* The token after the body of the loop whose header starts at `header`. */
static wf_token *loop_end(wf_token *header) {
    wf_token *at = header;
    while (at->kind && at->to_partner >= 0 && !wf_token_is(at, "; {")) {
        at = wf_token_after(at);
    }
    return at->kind && at->to_partner >= 0 ? wf_token_after(at) : at;
}

/* Drops [unroll] from each loop that is not known to be short. `copies` is how often the loops
 * around this range repeat it. */
static void bound_unrolling(wf_symbol_table *table, wf_token *at, const wf_token *end,
                            uint64_t copies) {
    for (; at < end; at++) {
        wf_token *loop = wf_token_after(at);
        if (!wf_token_is(at, "[") || !wf_token_is_in_any_case(at + 1, "unroll") ||
            !wf_token_is(loop, "for while do")) {
            continue;
        }
        wf_token *last = loop_end(loop + 1);
        uint64_t unrolled = saturating_product(copies, count_rounds(table, loop));
        if (saturating_product(unrolled, (uint64_t)(last - loop)) > MAX_UNROLLED_TOKENS) {
            wf_tokens_drop(at, loop);
            unrolled = copies;
        }
        bound_unrolling(table, loop, last, unrolled);
        at = last - 1;
    }
}

static weft_status check_name(wf_symbol_table *table, wf_token *name, bool is_hlsl) {
    bool declared = name[-1].kind == WF_TOKEN_WORD && !wf_token_is(name - 1, WF_BEFORE_VALUES);
    if (wf_token_is(name - 1, "struct") && wf_token_is(name + 1, "{")) {
        return measure_struct(table, name);
    }
    if (declared && wf_token_is(name + 1, "(")) {
        wf_token *body = wf_token_after(name + 1);
        return is_hlsl && wf_token_is(body, "{") ? measure_function(table, name, body) : WEFT_OK;
    }
    if (declared || wf_token_is(name - 1, "]")) {
        measure_variable(table, name);
        return WEFT_OK;
    }
    const symbol_size *named = find(table, name);
    /* Whole uses are "a = b", "a == b", "f(a)", "(Struct)0" and "Struct(a)". */
    bool whole =
        named &&
        (named->is_type ? wf_token_is(name + 1, "( )")
                        : wf_token_is(name + 1, "= == != )") ||
                              (wf_token_is(name - 1, "= == != (") && wf_token_is(name + 1, ", ;")));
    if (whole && named->elements > MAX_WHOLE_ELEMENTS) {
        return wf_fail_at(WEFT_ERROR_UNSUPPORTED, name,
                          "it is used as a whole, and has over the limit of %d elements; loop over "
                          "them",
                          MAX_WHOLE_ELEMENTS);
    }
    return WEFT_OK;
}

weft_status wf_check_expansion(wf_token *first, bool is_hlsl) {
    wf_symbol_table table = {0};
    weft_status status = WEFT_OK;
    wf_token *token = first;
    for (; token->kind && status == WEFT_OK; token++) {
        status = token->kind == WF_TOKEN_WORD ? check_name(&table, token, is_hlsl) : WEFT_OK;
    }
    if (is_hlsl && status == WEFT_OK) {
        bound_unrolling(&table, first, token, 1);
    }
    return wf_symbol_table_free(&table, status);
}
