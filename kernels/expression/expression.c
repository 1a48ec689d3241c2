/* A precedence-climbing parser that writes a typed GLSL statement for each step. */
#include "kernels/expression/expression.h"

#include "base/platform.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_DEPTH 64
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
} parser;

/* What becomes of the operands' common type. */
typedef enum typing {
    NUMBER,  /* it is the result's too */
    INTEGER, /* the same, and must be no float */
    SHIFT,   /* the same, but only the first operand counts */
    REAL,    /* an integer becomes a float first */
    TEST,    /* the result is 0 or 1 */
    CAST,
} typing;

typedef struct operation {
    const char *name;
    const char *glsl; /* @ stands for each operand in turn */
    typing typing;
    int rank; /* of a binary operator: its precedence; of a cast: its type */
} operation;

/* An operator comes before those that it starts with. */
static const operation binary_operators[] = {
    {"||", "int(@ != 0 || @ != 0)", TEST, 1},
    {"&&", "int(@ != 0 && @ != 0)", TEST, 2},
    {"==", "int(@ == @)", TEST, 6},
    {"!=", "int(@ != @)", TEST, 6},
    {"<<", "@ << (@ & 31)", SHIFT, 8},
    {">>", "@ >> (@ & 31)", SHIFT, 8},
    {"<=", "int(@ <= @)", TEST, 7},
    {">=", "int(@ >= @)", TEST, 7},
    {"<", "int(@ < @)", TEST, 7},
    {">", "int(@ > @)", TEST, 7},
    {"|", "@ | @", INTEGER, 3},
    {"^", "@ ^ @", INTEGER, 4},
    {"&", "@ & @", INTEGER, 5},
    {"+", "@ + @", NUMBER, 9},
    {"-", "@ - @", NUMBER, 9},
    {"*", "@ * @", NUMBER, 10},
    {"/", "quotient(@, @)", NUMBER, 10},
    {"%", "remainder_of(@, @)", INTEGER, 10},
};

static const operation unary_operators[] = {
    {"-", "-@", NUMBER, 0},
    {"+", "@", NUMBER, 0},
    {"!", "int(@ == 0)", TEST, 0},
    {"~", "~@", INTEGER, 0},
};

static const operation functions[] = {
    {"f32", "@", CAST, WEFT_TYPE_F32},    {"f64", "@", CAST, WEFT_TYPE_F64},
    {"i32", "@", CAST, WEFT_TYPE_I32},    {"u32", "@", CAST, WEFT_TYPE_U32},
    {"abs", "magnitude(@)", NUMBER, 0},   {"min", "least(@, @)", NUMBER, 0},
    {"max", "greatest(@, @)", NUMBER, 0}, {"clamp", "least(greatest(@, @), @)", NUMBER, 0},
    {"relu", "relu(@)", NUMBER, 0},       {"floor", "floor(@)", REAL, 0},
    {"ceil", "ceil(@)", REAL, 0},         {"round", "roundEven(@)", REAL, 0},
    {"trunc", "trunc(@)", REAL, 0},       {"sqrt", "sqrt(@)", REAL, 0},
    {"rsqrt", "inversesqrt(@)", REAL, 0}, {"exp", "real_exp(@)", REAL, 0},
    {"log", "real_log(@)", REAL, 0},      {"pow", "real_pow(@, @)", REAL, 0},
    {"sin", "weft_sin(@)", REAL, 0},      {"cos", "weft_cos(@)", REAL, 0},
    {"tanh", "weft_tanh(@)", REAL, 0},    {"erf", "weft_erf(@)", REAL, 0},
    {"sigmoid", "sigmoid(@)", REAL, 0},   {"silu", "silu(@)", REAL, 0},
    {"gelu", "gelu(@)", REAL, 0},         {"gelu_tanh", "gelu_tanh(@)", REAL, 0},
    {"isnan", "int(is_nan(@))", TEST, 0}, {"isinf", "int(is_infinite(@))", TEST, 0},
};

static const struct {
    const char *name;
    double value;
} named_numbers[] = {{"pi", M_PI}, {"inf", INFINITY}, {"nan", NAN}};

const char *wf_glsl_type(weft_type type) {
    return type == WEFT_TYPE_F32   ? "float"
           : type == WEFT_TYPE_F64 ? "double"
           : type == WEFT_TYPE_I32 ? "int"
                                   : "uint";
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

static bool is_float(weft_type type) {
    return (WF_TYPE_BIT(type) & WF_FLOAT_TYPES) != 0;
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
    return result;
}

static void write_as(parser *p, term value, weft_type type) {
    wf_bytes_printf(p->code, "to_%s(t%u)", wf_glsl_type(type), value.id);
}

/* As bits, which no locale or decimal rounding can change. */
static weft_status write_number(parser *p, double value, weft_type type, term *result) {
    uint32_t words[2];
    WF_TRY(wf_to_words("a number", value, type, words));
    *result = declare(p, type);
    wf_bytes_printf(p->code, "words_to_%s(uvec2(%uu, %uu));\n", wf_glsl_type(type), words[0],
                    words[1]);
    return WEFT_OK;
}

static size_t arity(const operation *op) {
    size_t count = 0;
    for (const char *c = op->glsl; *c; c++) {
        count += *c == '@';
    }
    return count;
}

static weft_status apply(parser *p, const operation *op, const char *at, const term *operands,
                         size_t count, term *result) {
    weft_type type = operands[0].type;
    for (size_t i = 1; i < count; i++) {
        type = wf_common_type(type, operands[i].type);
    }
    if ((op->typing == INTEGER || op->typing == SHIFT) && is_float(type)) {
        return fault(p, at, "'%s' takes integers, not %s%s", op->name, weft_type_name(type),
                     *op->name == '^' ? " (for a power, use pow)" : "");
    }
    if (op->typing == SHIFT) {
        type = operands[0].type;
    } else if (op->typing == CAST) {
        type = (weft_type)op->rank;
    } else if (op->typing == REAL && !is_float(type)) {
        type = p->expression->real;
    }
    *result = declare(p, op->typing == TEST ? WEFT_TYPE_I32 : type);
    size_t next = 0;
    for (const char *c = op->glsl; *c; c++) {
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

static const operation *operator_at(const char *at, const operation *table, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (strncmp(at, table[i].name, strlen(table[i].name)) == 0) {
            return &table[i];
        }
    }
    return NULL;
}

static bool is_word(const char *at, size_t size, const char *word) {
    return strlen(word) == size && memcmp(at, word, size) == 0;
}

static weft_status parse_expression(parser *p, term *result);

/* A sign belongs to the number, so that a large negative one is not taken for a wrapped u32. */
static weft_status parse_number(parser *p, double sign, term *result) {
    const char *start = p->at;
    char *end = NULL;
    double value = 0;
    WF_TRY(wf_parse_double(start, &end, &value));
    value *= sign;
    bool hex = start[0] == '0' && (start[1] == 'x' || start[1] == 'X');
    bool whole = start + strcspn(start, hex ? ".pP" : ".eE") >= end;
    weft_type type = p->expression->real;
    if (whole && (*end == 'u' || *end == 'U') && fabs(value) <= UINT32_MAX) {
        type = WEFT_TYPE_U32;
        value = (uint32_t)(int64_t)value;
        end++;
    } else if (*end == 'f' || *end == 'F') {
        type = WEFT_TYPE_F32;
        end++;
    } else if (whole && value >= INT32_MIN && value <= UINT32_MAX) {
        type = value > INT32_MAX ? WEFT_TYPE_U32 : WEFT_TYPE_I32;
    }
    size_t rest = strspn(end, NAME_CHARACTERS ".");
    if (rest != 0) {
        return fault(p, start, "'%.*s' is no number", (int)(end + rest - start), start);
    }
    p->at = end;
    return write_number(p, value, type, result);
}

static weft_status parse_call(parser *p, const char *name, size_t size, term *result) {
    const operation *function = functions;
    while (!is_word(name, size, function->name)) {
        if (++function == functions + WF_COUNT(functions)) {
            return fault(p, name, "there is no function '%.*s'", (int)size, name);
        }
    }
    term operands[3] = {0};
    size_t wanted = arity(function);
    size_t count = 0;
    do {
        WF_TRY(parse_expression(p, &operands[wf_min(count++, WF_COUNT(operands) - 1)]));
    } while (accept(p, ','));
    if (!accept(p, ')')) {
        return expected(p, "')'");
    }
    if (count != wanted) {
        return fault(p, name, "%s takes %zu argument%s, not %zu", function->name, wanted,
                     wanted == 1 ? "" : "s", count);
    }
    return apply(p, function, name, operands, wf_min(count, WF_COUNT(operands)), result);
}

static weft_status parse_name(parser *p, term *result) {
    const char *name = p->at;
    size_t size = name_size(name);
    p->at += size;
    if (accept(p, '(')) {
        return parse_call(p, name, size, result);
    }
    for (unsigned i = 0; i < p->expression->variable_count; i++) {
        if (is_word(name, size, p->expression->variables[i].name)) {
            *result = (term){p->expression->variables[i].type, i};
            return WEFT_OK;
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
    const operation *unary = operator_at(at, unary_operators, WF_COUNT(unary_operators));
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
        const operation *op = operator_at(at, binary_operators, WF_COUNT(binary_operators));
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

static weft_status parse_whole(parser *p, term *result) {
    WF_TRY(parse_expression(p, result));
    return *skip_spaces(p) == 0 ? WEFT_OK : expected(p, "an operator");
}

weft_status wf_expression_type(const wf_expression *expression, weft_type *type) {
    wf_bytes unused = {0};
    parser p = {.expression = expression, .at = expression->text, .code = &unused};
    term result = {0};
    weft_status status = parse_whole(&p, &result);
    wf_bytes_free(&unused);
    *type = result.type;
    return status;
}

weft_status wf_expression_write(const wf_expression *expression, const char *function,
                                wf_bytes *code) {
    parser p = {.expression = expression, .at = expression->text, .code = code};
    wf_bytes_printf(code, "%s %s(", wf_glsl_type(expression->result), function);
    for (; p.term_count < expression->variable_count; p.term_count++) {
        wf_bytes_printf(code, "%s%s t%u", p.term_count ? ", " : "",
                        wf_glsl_type(expression->variables[p.term_count].type), p.term_count);
    }
    wf_bytes_printf(code, ") {\n");
    term result = {0};
    WF_TRY(parse_whole(&p, &result));
    wf_bytes_printf(code, "    return ");
    write_as(&p, result, expression->result);
    wf_bytes_printf(code, ";\n}\n");
    return wf_bytes_status(code);
}
