/* A precedence-climbing parser that writes a typed GLSL statement for each step. */
#include "kernels/expression/expression.h"

#include "base/platform.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_DEPTH 64
#define MAX_NAMES 64 /* that an expression gives to values */
#define DIGITS "0123456789"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_" DIGITS

/* The GLSL variable t<id>. */
typedef struct term {
    weft_type type;
    unsigned id;
} term;

typedef struct parser {
    const wf_expression *expression;
    const char *at;
    wf_bytes *code;
    unsigned term_count;
    unsigned depth;
    bool needs_full_math;
    term results[WEFT_MAX_RESULTS];
    size_t result_count, name_count;
    struct {
        const char *start;
        term value;
    } names[MAX_NAMES];
} parser;

static const struct {
    const char *name;
    double value;
} named_numbers[] = {{"pi", M_PI}, {"inf", INFINITY}, {"nan", NAN}};

static const char *const glsl_types[][2] = {
    [WEFT_TYPE_F32] = {"float", "vec4"},      [WEFT_TYPE_F64] = {"double", "dvec4"},
    [WEFT_TYPE_I32] = {"int", "ivec4"},       [WEFT_TYPE_U32] = {"uint", "uvec4"},
    [WEFT_TYPE_I64] = {"int64_t", "i64vec4"}, [WEFT_TYPE_U64] = {"uint64_t", "u64vec4"},
    [WEFT_TYPE_C64] = {"vec2", "mat4x2"},     [WEFT_TYPE_C128] = {"dvec2", "dmat4x2"},
};

const char *wf_glsl_type(weft_type type) {
    return glsl_types[wf_promoted(type)][0];
}

const char *wf_glsl_quad_type(weft_type type) {
    return glsl_types[wf_promoted(type)][1];
}

weft_status wf_check_expression(const char *text) {
    if (!text) {
        return wf_fail(WEFT_ERROR_INVALID, "the expression is null");
    }
    if (strnlen(text, WEFT_MAX_EXPRESSION_SIZE + 1) > WEFT_MAX_EXPRESSION_SIZE) {
        return wf_fail(WEFT_ERROR_INVALID, "the expression is longer than %d bytes",
                       WEFT_MAX_EXPRESSION_SIZE);
    }
    return WEFT_OK;
}

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static size_t name_size(const char *text) {
    return is_digit(*text) ? 0 : strspn(text, NAME_CHARACTERS);
}

bool wf_is_identifier(const char *name) {
    return name && *name && name[name_size(name)] == 0;
}

/* ---- Writing ---- */

static bool is_complex(weft_type type) {
    return wf_is(type, WF_COMPLEX_TYPES);
}

static bool is_integer(weft_type type) {
    return wf_is(type, WF_INTEGER_TYPES);
}

static WF_PRINTF(3, 4) weft_status fault(const parser *p, const char *at, const char *format, ...) {
    char cause[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    const char *text = p->expression->text;
    return wf_fail(WEFT_ERROR_COMPILE, "%s, at character %td of \"%.200s%s\"", cause, at - text + 1,
                   text, strlen(text) > 200 ? "..." : "");
}

static term declare(parser *p, weft_type type) {
    term result = {type, p->term_count++};
    wf_bytes_printf(p->code, "    %s t%u = ", wf_glsl_type(type), result.id);
    p->needs_full_math |= type == WEFT_TYPE_F64 || is_complex(type);
    return result;
}

/* The value may be complex only if the type is. */
static void write_as(parser *p, term value, weft_type type) {
    const char *name = wf_is(type, WF_BOOL_TYPES)                     ? "bool"
                       : is_integer(type) && weft_type_size(type) < 4 ? weft_type_name(type)
                                                                      : wf_glsl_type(type);
    wf_bytes_printf(p->code, "%s%s(t%u)", is_complex(value.type) ? "" : "to_", name, value.id);
    p->needs_full_math |= type == WEFT_TYPE_F64 || is_complex(type);
}

/* As bits, which no locale or decimal rounding can change. */
static term write_bits(parser *p, uint64_t bits, weft_type type) {
    term result = declare(p, type);
    wf_bytes_printf(p->code, "words_to_%s(uvec2(%uu, %uu));\n", wf_glsl_type(type), (uint32_t)bits,
                    (uint32_t)(bits >> 32));
    return result;
}

static weft_status write_number(parser *p, double value, weft_type type, term *result) {
    uint32_t words[2];
    WF_TRY(wf_to_words("a number", value, type, words));
    *result = write_bits(p, (uint64_t)words[1] << 32 | words[0], type);
    return WEFT_OK;
}

static size_t arity(const wf_function *function) {
    size_t count = 0;
    for (const char *c = function->glsl; *c; c++) {
        count += *c == '@';
    }
    return count;
}

static bool is_word(const char *at, size_t size, const char *word) {
    return strlen(word) == size && memcmp(at, word, size) == 0;
}

/* With a `count` of 0, any number of operands will do. */
static const wf_function *find_function(const wf_function *table, const char *name, size_t size,
                                        size_t count) {
    while (table->name &&
           !(is_word(name, size, table->name) && (!count || arity(table) == count))) {
        table++;
    }
    return table->name ? table : NULL;
}

/* Turns the operands' common type into the one that they are converted to; returns the result's. */
static weft_type settle(const parser *p, const wf_function *function, weft_type first,
                        weft_type *type) {
    switch (function->typing) {
    case WF_TYPING_SHIFT:
        return *type = first;
    case WF_TYPING_CAST:
        *type = (weft_type)function->rank;
        return wf_promoted(*type);
    case WF_TYPING_REAL:
    case WF_TYPING_COMPLEX:
        *type = is_integer(*type) ? p->expression->real : *type;
        return function->typing == WF_TYPING_REAL ? *type : wf_common_type(*type, WEFT_TYPE_C64);
    case WF_TYPING_PART:
        return *type == WEFT_TYPE_C64 ? WEFT_TYPE_F32 : WEFT_TYPE_F64;
    case WF_TYPING_TEST:
        return WEFT_TYPE_I32;
    default:
        return *type;
    }
}

static weft_status apply(parser *p, const wf_function *function, const char *at,
                         const term *operands, size_t count, term *result) {
    const char *name = function->name;
    weft_type type = operands[0].type;
    for (size_t i = 1; i < count; i++) {
        type = wf_common_type(type, operands[i].type);
    }
    if (is_complex(type) &&
        !(function = find_function(wf_complex_functions, name, strlen(name), count))) {
        return fault(p, at, "'%s' takes no complex numbers; use real(), imag() or abs()", name);
    }
    if ((function->typing == WF_TYPING_INTEGER || function->typing == WF_TYPING_SHIFT) &&
        !is_integer(type)) {
        return fault(p, at, "'%s' takes integers, not %s%s", name, weft_type_name(type),
                     *name == '^' ? " (for a power, use pow)" : "");
    }
    *result = declare(p, settle(p, function, operands[0].type, &type));
    p->needs_full_math |= strncmp(function->glsl, "weft_", strlen("weft_")) == 0;
    size_t next = 0;
    for (const char *c = function->glsl; *c; c++) {
        if (*c == '@' && next < count) {
            write_as(p, operands[next++], type);
        } else {
            wf_bytes_append(p->code, c, 1);
        }
    }
    wf_bytes_printf(p->code, ";\n");
    return WEFT_OK;
}

/* ---- Reading ---- */

static const char *skip_spaces(parser *p) {
    p->at += strspn(p->at, " \t\r\n");
    return p->at;
}

static bool accept(parser *p, char c) {
    bool found = *skip_spaces(p) == c;
    p->at += found;
    return found;
}

static weft_status expected(parser *p, const char *what) {
    const char *at = skip_spaces(p);
    if (*at == 0) {
        return fault(p, at, "expected %s, but the expression ends", what);
    }
    if (*at < ' ' || *at > '~') {
        return fault(p, at, "expected %s, but found a character that is not plain ASCII", what);
    }
    return fault(p, at, "expected %s, but found '%.*s'", what, (int)wf_max(name_size(at), 1), at);
}

static const wf_function *operator_at(const char *at, const wf_function *table) {
    while (table->name && strncmp(at, table->name, strlen(table->name)) != 0) {
        table++;
    }
    return table->name ? table : NULL;
}

static weft_status parse_expression(parser *p, term *result);

static bool has_wide_integers(const wf_expression *e) {
    const unsigned wide = WF_TYPE_BIT(WEFT_TYPE_I64) | WF_TYPE_BIT(WEFT_TYPE_U64);
    bool found = false;
    for (size_t i = 0; i < e->variable_count + e->result_count; i++) {
        found |= wf_is(
            i < e->variable_count ? e->variables[i].type : e->results[i - e->variable_count], wide);
    }
    return found;
}

/* Returns the type of a whole number with that suffix, or the real type if it is too large. */
static weft_type type_of_whole(const parser *p, double value, const char *suffix, size_t size) {
    bool is_unsigned = memchr(suffix, 'u', size) || memchr(suffix, 'U', size);
    bool is_long = size > (size_t)is_unsigned;
    if (!is_long && is_unsigned && fabs(value) <= UINT32_MAX) {
        return WEFT_TYPE_U32;
    }
    if (!is_long && !is_unsigned && value >= INT32_MIN && value <= UINT32_MAX) {
        return value > INT32_MAX ? WEFT_TYPE_U32 : WEFT_TYPE_I32;
    }
    if ((size || has_wide_integers(p->expression)) && value >= -0x1p63 && value <= 0x1p64) {
        return is_unsigned ? WEFT_TYPE_U64 : WEFT_TYPE_I64;
    }
    return p->expression->real;
}

/* A sign belongs to the number, so that a large negative one is not taken for a wrapped u32. */
static weft_status parse_number(parser *p, double sign, term *result) {
    const char *start = p->at;
    char *end = NULL;
    double value = 0;
    WF_TRY(wf_parse_double(start, &end, &value));
    value *= sign;
    bool hex = start[0] == '0' && (start[1] == 'x' || start[1] == 'X');
    bool imaginary = *end == 'i' || *end == 'j';
    bool whole = start + strcspn(start, hex ? ".pP" : ".eE") >= end && !imaginary;
    size_t suffix = whole ? wf_min(strspn(end, "uUlL"), 3) : 0;
    weft_type type = whole ? type_of_whole(p, value, end, suffix) : p->expression->real;
    if (*end == 'f' || *end == 'F') {
        type = WEFT_TYPE_F32;
        end++;
    }
    end += is_integer(type) ? suffix : imaginary;
    size_t rest = strspn(end, NAME_CHARACTERS ".");
    if (rest != 0) {
        return fault(p, start, "'%.*s' is no number", (int)(end + rest - start), start);
    }
    p->at = end;
    if (is_integer(type)) {
        uint64_t size = strtoull(start, NULL, hex ? 16 : 10);
        type = type == WEFT_TYPE_I64 && sign > 0 && size > INT64_MAX ? WEFT_TYPE_U64 : type;
        *result = write_bits(p, sign < 0 ? -size : size, type);
        return WEFT_OK;
    }
    WF_TRY(write_number(p, value, type, result));
    if (imaginary) {
        const term parts[] = {write_bits(p, 0, type), *result};
        return apply(p, find_function(wf_functions, "complex", strlen("complex"), 2), start, parts,
                     2, result);
    }
    return WEFT_OK;
}

/* Reads values with commas between, and keeps the first `most`. */
static weft_status parse_list(parser *p, term *values, size_t most, size_t *count) {
    *count = 0;
    do {
        WF_TRY(parse_expression(p, &values[wf_min((*count)++, most - 1)]));
    } while (accept(p, ','));
    return WEFT_OK;
}

static weft_status parse_call(parser *p, const char *name, size_t size, term *result) {
    const wf_function *function = find_function(wf_functions, name, size, 0);
    if (!function) {
        return fault(p, name, "there is no function '%.*s'", (int)size, name);
    }
    term operands[3] = {0};
    size_t wanted = arity(function), count = 0;
    WF_TRY(parse_list(p, operands, WF_COUNT(operands), &count));
    if (!accept(p, ')')) {
        return expected(p, "')'");
    }
    if (count != wanted) {
        return fault(p, name, "%s takes %zu argument%s, not %zu", function->name, wanted,
                     wanted == 1 ? "" : "s", count);
    }
    return apply(p, function, name, operands, wf_min(count, WF_COUNT(operands)), result);
}

static weft_status parse_variable(parser *p, const char *at, unsigned number, term *result) {
    const wf_variable *variable = &p->expression->variables[number];
    *result = (term){variable->type, number};
    p->needs_full_math |= variable->type == WEFT_TYPE_F64 || is_complex(variable->type);
    if (!accept(p, '[')) {
        return variable->table_rank ? fault(p, at, "the table '%s' needs indices", variable->name)
                                    : WEFT_OK;
    }
    term indices[WEFT_MAX_AXES] = {0};
    size_t count = 0;
    WF_TRY(parse_list(p, indices, WF_COUNT(indices), &count));
    if (!accept(p, ']')) {
        return expected(p, "']'");
    }
    if (count != variable->table_rank) {
        return variable->table_rank ? fault(p, at, "'%s' takes %u indices, not %zu", variable->name,
                                            variable->table_rank, count)
                                    : fault(p, at, "'%s' is no table", variable->name);
    }
    *result = declare(p, variable->type);
    wf_bytes_printf(p->code, "x%u_at(", number);
    for (size_t i = 0; i < count; i++) {
        if (!is_integer(indices[i].type)) {
            return fault(p, at, "the indices of '%s' must be integers", variable->name);
        }
        wf_bytes_printf(p->code, "to_index(t%u)%s", indices[i].id, i + 1 < count ? ", " : ");\n");
    }
    return WEFT_OK;
}

static weft_status parse_name(parser *p, term *result) {
    const char *name = p->at;
    size_t size = name_size(name);
    p->at += size;
    if (accept(p, '(')) {
        return parse_call(p, name, size, result);
    }
    for (size_t i = p->name_count; i-- > 0;) {
        if (name_size(p->names[i].start) == size && memcmp(p->names[i].start, name, size) == 0) {
            *result = p->names[i].value;
            return WEFT_OK;
        }
    }
    for (unsigned i = 0; i < p->expression->variable_count; i++) {
        if (is_word(name, size, p->expression->variables[i].name)) {
            return parse_variable(p, name, i, result);
        }
    }
    for (size_t i = 0; i < WF_COUNT(named_numbers); i++) {
        if (is_word(name, size, named_numbers[i].name)) {
            return write_number(p, named_numbers[i].value, p->expression->real, result);
        }
    }
    return fault(p, name, "there is no operand '%.*s'", (int)size, name);
}

/* Runs `parse` one level deeper. */
static weft_status descend(parser *p, weft_status (*parse)(parser *, term *), term *result) {
    if (p->depth == MAX_DEPTH) {
        return fault(p, p->at, "the expression is nested more than %d deep", MAX_DEPTH);
    }
    p->depth++;
    weft_status status = parse(p, result);
    p->depth--;
    return status;
}

static bool starts_number(const char *at) {
    return is_digit(at[0]) || (at[0] == '.' && is_digit(at[1]));
}

static weft_status parse_operand(parser *p, term *result) {
    const char *at = skip_spaces(p);
    const wf_function *unary = operator_at(at, wf_unary_operators);
    if (unary) {
        p->at++;
        if (*at == '-' && starts_number(skip_spaces(p))) {
            return parse_number(p, -1, result);
        }
        term operand = {0};
        WF_TRY(descend(p, parse_operand, &operand));
        return apply(p, unary, at, &operand, 1, result);
    }
    if (accept(p, '(')) {
        WF_TRY(parse_expression(p, result));
        return accept(p, ')') ? WEFT_OK : expected(p, "')'");
    }
    if (starts_number(at)) {
        return parse_number(p, 1, result);
    }
    return name_size(at) != 0 ? parse_name(p, result) : expected(p, "a value");
}

static weft_status parse_binary(parser *p, int lowest_rank, term *result) {
    WF_TRY(parse_operand(p, result));
    for (;;) {
        const char *at = skip_spaces(p);
        const wf_function *op = operator_at(at, wf_binary_operators);
        if (!op || op->rank < lowest_rank) {
            return WEFT_OK;
        }
        p->at += strlen(op->name);
        term operands[2] = {*result};
        WF_TRY(parse_binary(p, op->rank + 1, &operands[1]));
        WF_TRY(apply(p, op, at, operands, 2, result));
    }
}

static weft_status parse_conditional(parser *p, term *result) {
    WF_TRY(parse_binary(p, 1, result));
    if (!accept(p, '?')) {
        return WEFT_OK;
    }
    term condition = *result;
    if (is_complex(condition.type)) {
        return fault(p, p->at - 1, "a condition cannot be complex");
    }
    term yes = {0};
    term no = {0};
    WF_TRY(parse_expression(p, &yes));
    if (!accept(p, ':')) {
        return expected(p, "':'");
    }
    WF_TRY(parse_expression(p, &no));
    *result = declare(p, wf_common_type(yes.type, no.type));
    wf_bytes_printf(p->code, "t%u != 0 ? ", condition.id);
    write_as(p, yes, result->type);
    wf_bytes_printf(p->code, " : ");
    write_as(p, no, result->type);
    wf_bytes_printf(p->code, ";\n");
    return WEFT_OK;
}

static weft_status parse_expression(parser *p, term *result) {
    return descend(p, parse_conditional, result);
}

static bool starts_assignment(parser *p) {
    const char *name = skip_spaces(p), *sign = name + name_size(name);
    sign += strspn(sign, " \t\r\n");
    return name_size(name) != 0 && sign[0] == '=' && sign[1] != '=';
}

static weft_status parse_whole(parser *p) {
    p->term_count = (unsigned)p->expression->variable_count;
    for (; starts_assignment(p); p->name_count++) {
        if (p->name_count == MAX_NAMES) {
            return fault(p, p->at, "an expression can name at most %d values", MAX_NAMES);
        }
        p->names[p->name_count].start = p->at;
        p->at = strchr(p->at, '=') + 1;
        WF_TRY(parse_expression(p, &p->names[p->name_count].value));
        if (!accept(p, ';')) {
            return expected(p, "';' and a value after the assignment");
        }
    }
    WF_TRY(parse_list(p, p->results, WEFT_MAX_RESULTS, &p->result_count));
    if (*skip_spaces(p) != 0) {
        return expected(p, "an operator");
    }
    size_t wanted = p->expression->result_count;
    if (wanted ? p->result_count != wanted : p->result_count > WEFT_MAX_RESULTS) {
        return fault(p, p->at, "expected %s%zu, but found %zu values", wanted ? "" : "at most ",
                     wanted ? wanted : WEFT_MAX_RESULTS, p->result_count);
    }
    return WEFT_OK;
}

weft_status wf_expression_infer(wf_expression *expression) {
    wf_bytes unused = {0};
    expression->result_count = 0;
    parser p = {.expression = expression, .at = expression->text, .code = &unused};
    weft_status status = parse_whole(&p);
    wf_bytes_free(&unused);
    for (size_t i = 0; status == WEFT_OK && i < p.result_count; i++) {
        expression->results[expression->result_count++] = p.results[i].type;
    }
    return status;
}

static weft_status write_function(parser *p, const char *function) {
    const wf_expression *e = p->expression;
    const char *comma = "";
    wf_bytes_printf(p->code, "%s %s(", wf_glsl_type(e->results[0]), function);
    for (size_t i = 0; i < e->variable_count; i++) {
        if (!e->variables[i].table_rank) {
            wf_bytes_printf(p->code, "%s%s t%zu", comma, wf_glsl_type(e->variables[i].type), i);
            comma = ", ";
        }
    }
    for (size_t i = 1; i < e->result_count; i++, comma = ", ") {
        wf_bytes_printf(p->code, "%sout %s r%zu", comma, wf_glsl_type(e->results[i]), i);
    }
    wf_bytes_printf(p->code, ") {\n");
    WF_TRY(parse_whole(p));
    for (size_t i = e->result_count; i-- > 0;) {
        if (is_complex(p->results[i].type) && !is_complex(e->results[i])) {
            return fault(p, p->at, "a complex value cannot become %s; use real() or abs()",
                         weft_type_name(e->results[i]));
        }
        wf_bytes_printf(p->code, i ? "    r%zu = " : "    return ", i);
        write_as(p, p->results[i], e->results[i]);
        wf_bytes_printf(p->code, ";\n");
    }
    return wf_bytes_status(p->code);
}

weft_status wf_expression_write(const wf_expression *expression, const char *function,
                                wf_bytes *code) {
    wf_bytes body = {0};
    parser p = {.expression = expression, .at = expression->text, .code = &body};
    weft_status status = write_function(&p, function);
    if (status == WEFT_OK) {
        wf_bytes_printf(code, "#include \"expression/math%s.glsl\"\n%s}\n",
                        p.needs_full_math ? "_full" : "", body.data);
    }
    wf_bytes_free(&body);
    return status == WEFT_OK ? wf_bytes_status(code) : status;
}
