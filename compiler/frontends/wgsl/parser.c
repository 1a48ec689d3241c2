/* A recursive-descent parser of WGSL's grammar. */
#include "compiler/frontends/text/text.h"
#include "compiler/frontends/wgsl/syntax.h"

#define MAX_BRACE_DEPTH 127
#define KEYWORDS                                                                                   \
    "alias break case const const_assert continue continuing default diagnostic discard else "     \
    "enable false fn for if let loop override requires return struct switch true var while _"

typedef struct parser {
    wf_wgsl_text *text;
    const wf_wgsl_token *token;
    uint32_t braces;
    bool in_formula;
} parser;

static wf_wgsl_node *expression(parser *p);
static wf_wgsl_node *statement(parser *p);

/* ---- Tokens ---- */

static _Noreturn void expected(const parser *p, const char *what) {
    p->text->at = p->token;
    if (p->token->kind == WF_WGSL_END) {
        wf_wgsl_report(p->text, WEFT_ERROR_COMPILE, "expected %s, but the source ends", what);
    }
    wf_wgsl_report(p->text, WEFT_ERROR_COMPILE, "expected %s, but found '%s'", what,
                   p->token->symbol->text);
}

/* Whether the next token is one of `choices`, which have spaces between them. */
static bool sees(const parser *p, const char *choices) {
    const char *text = p->token->symbol->text;
    return (p->token->kind == WF_WGSL_WORD || p->token->kind == WF_WGSL_MARK) &&
           wf_is_among(text, strlen(text), choices);
}

static bool accept(parser *p, const char *choices) {
    bool seen = sees(p, choices);
    p->token = seen ? p->token->next : p->token;
    return seen;
}

static void expect(parser *p, const char *mark) {
    if (!accept(p, mark)) {
        expected(p, (char[]){'\'', *mark, '\'', '\0'});
    }
}

/* A node at the next token, which stays the next. */
static wf_wgsl_node *peek(const parser *p, wf_wgsl_node_kind kind) {
    wf_wgsl_node *node = wf_ir_alloc(p->text->ir, 1, sizeof *node);
    node->kind = kind;
    node->token = p->token;
    return node;
}

static wf_wgsl_node *take(parser *p, wf_wgsl_node_kind kind) {
    wf_wgsl_node *node = peek(p, kind);
    p->token = p->token->next;
    return node;
}

static wf_wgsl_node *take_name(parser *p, wf_wgsl_node_kind kind) {
    bool reserved = !p->in_formula && strncmp(p->token->symbol->text, "__", 2) == 0;
    if (p->token->kind != WF_WGSL_WORD || sees(p, KEYWORDS) || reserved) {
        expected(p, "a name");
    }
    return take(p, kind);
}

static void descend(const parser *p) {
    p->text->at = p->in_formula ? p->text->at : p->token;
    wf_wgsl_descend(p->text);
}

/* Items with commas between them, and perhaps after them, up to but not including `end`. */
static wf_wgsl_node *list_of(parser *p, wf_wgsl_node *(*item)(parser *), const char *end) {
    wf_wgsl_node *first = NULL;
    for (wf_wgsl_node **link = &first; !sees(p, end) && p->token->kind != WF_WGSL_TEMPLATE_END;) {
        *link = item(p);
        link = &(*link)->next;
        if (!accept(p, ",")) {
            break;
        }
    }
    return first;
}

static wf_wgsl_node *parenthesized_list(parser *p, wf_wgsl_node *(*item)(parser *)) {
    expect(p, "(");
    wf_wgsl_node *list = list_of(p, item, ")");
    expect(p, ")");
    return list;
}

/* ---- Expressions ---- */

static wf_wgsl_node *templates(parser *p) {
    if (p->token->kind != WF_WGSL_TEMPLATE_START) {
        return NULL;
    }
    p->token = p->token->next;
    wf_wgsl_node *list = list_of(p, expression, ";");
    if (!list || p->token->kind != WF_WGSL_TEMPLATE_END) {
        expected(p, list ? "'>'" : "a type or an expression");
    }
    p->token = p->token->next;
    return list;
}

static wf_wgsl_node *templated_name(parser *p) {
    wf_wgsl_node *node = take_name(p, WF_WGSL_NAME);
    node->templates = templates(p);
    return node;
}

static wf_wgsl_node *primary(parser *p) {
    if (p->token->kind == WF_WGSL_NUMBER || sees(p, "true false")) {
        return take(p, WF_WGSL_LITERAL);
    }
    if (accept(p, "(")) {
        wf_wgsl_node *inner = expression(p);
        expect(p, ")");
        return inner;
    }
    if (p->token->kind != WF_WGSL_WORD) {
        expected(p, "an expression");
    }
    wf_wgsl_node *call = peek(p, WF_WGSL_CALL);
    call->left = templated_name(p);
    if (!sees(p, "(")) {
        return call->left;
    }
    call->list = parenthesized_list(p, expression);
    return call;
}

static wf_wgsl_node *postfix(parser *p) {
    wf_wgsl_node *node = primary(p);
    while (sees(p, "[ .")) {
        wf_wgsl_node *outer =
            accept(p, ".") ? take_name(p, WF_WGSL_MEMBER) : take(p, WF_WGSL_INDEX);
        outer->left = node;
        if (outer->kind == WF_WGSL_INDEX) {
            outer->right = expression(p);
            expect(p, "]");
        }
        node = outer;
    }
    return node;
}

/* Within an expression, "--" is two signs. */
static void split_minuses(parser *p) {
    if (sees(p, "--")) {
        wf_wgsl_token *pair = wf_ir_alloc(p->text->ir, 2, sizeof *pair);
        pair[0] = pair[1] = *p->token;
        pair[0].symbol = pair[1].symbol = wf_wgsl_tokenize(p->text, "-")->symbol;
        pair[0].next = &pair[1];
        p->token = pair;
    }
}

static wf_wgsl_node *unary(parser *p) {
    descend(p);
    split_minuses(p);
    wf_wgsl_node *node = sees(p, "- ! ~ * &") ? take(p, WF_WGSL_UNARY) : NULL;
    if (node) {
        node->left = unary(p);
    } else {
        node = postfix(p);
    }
    p->text->depth--;
    return node;
}

static wf_wgsl_node *operation(parser *p, wf_wgsl_node *left) {
    wf_wgsl_node *node = take(p, WF_WGSL_BINARY);
    node->left = left;
    return node;
}

/* Each of these three goes on from its first operand. */
static wf_wgsl_node *product(parser *p, wf_wgsl_node *node) {
    while (sees(p, "* / %")) {
        node = operation(p, node);
        node->right = unary(p);
    }
    return node;
}

static wf_wgsl_node *shift_or_sum(parser *p, wf_wgsl_node *node) {
    if (sees(p, "<< >>")) {
        node = operation(p, node);
        node->right = unary(p);
        return node;
    }
    node = product(p, node);
    for (split_minuses(p); sees(p, "+ -"); split_minuses(p)) {
        node = operation(p, node);
        node->right = product(p, unary(p));
    }
    return node;
}

static wf_wgsl_node *relation(parser *p, wf_wgsl_node *node) {
    node = shift_or_sum(p, node);
    if (sees(p, "< > <= >= == !=")) {
        node = operation(p, node);
        node->right = shift_or_sum(p, unary(p));
    }
    return node;
}

static wf_wgsl_node *expression(parser *p) {
    wf_wgsl_node *node = unary(p);
    bool bitwise = sees(p, "& | ^");
    node = bitwise ? node : relation(p, node);
    if (bitwise || sees(p, "&& ||")) {
        for (const char *chained = p->token->symbol->text; sees(p, chained);) {
            node = operation(p, node);
            node->right = bitwise ? unary(p) : relation(p, unary(p));
        }
    }
    if (sees(p, "& | ^ && || << >> + - * / % < > <= >= == !=")) {
        p->text->at = p->token;
        wf_wgsl_report(p->text, WEFT_ERROR_COMPILE, "mixing '%s' and '%s' needs parentheses",
                       wf_wgsl_spelling(node), p->token->symbol->text);
    }
    return node;
}

/* ---- Declarations of values ---- */

static wf_wgsl_node *attributes(parser *p) {
    wf_wgsl_node *first = NULL;
    while (accept(p, "@")) {
        if (!sees(p, "align binding blend_src builtin compute diagnostic fragment group id "
                     "interpolate invariant location must_use size vertex workgroup_size")) {
            expected(p, "the name of an attribute");
        }
        bool takes_arguments = !sees(p, "compute fragment invariant must_use vertex");
        wf_wgsl_node *node = take(p, WF_WGSL_ATTRIBUTE);
        if (takes_arguments && sees(p, "(") && p->token->next->symbol->text[0] == ')') {
            p->token = p->token->next;
            expected(p, "an expression");
        }
        node->list = takes_arguments ? parenthesized_list(p, expression) : NULL;
        node->next = first;
        first = node;
    }
    return first;
}

static wf_wgsl_node *field(parser *p) {
    wf_wgsl_node *given = attributes(p);
    wf_wgsl_node *node = take_name(p, WF_WGSL_FIELD);
    node->attributes = given;
    expect(p, ":");
    node->type = templated_name(p);
    return node;
}

/* Starts at the keyword. */
static wf_wgsl_node *value_declaration(parser *p) {
    wf_wgsl_node_kind kind = sees(p, "var")     ? WF_WGSL_VAR
                             : sees(p, "let")   ? WF_WGSL_LET
                             : sees(p, "const") ? WF_WGSL_CONST
                                                : WF_WGSL_OVERRIDE;
    p->token = p->token->next;
    wf_wgsl_node *given = kind == WF_WGSL_VAR ? templates(p) : NULL;
    wf_wgsl_node *node = take_name(p, kind);
    node->templates = given;
    node->type = accept(p, ":") ? templated_name(p) : NULL;
    if (sees(p, "=") || kind == WF_WGSL_LET || kind == WF_WGSL_CONST || !node->type) {
        expect(p, "=");
        node->right = expression(p);
    }
    return node;
}

static wf_wgsl_node *keyword_and_expression(parser *p, wf_wgsl_node_kind kind) {
    wf_wgsl_node *node = take(p, kind);
    node->left = expression(p);
    return node;
}

/* ---- Statements ---- */

static wf_wgsl_node *block(parser *p, wf_wgsl_node *loop);

static wf_wgsl_node *continuing(parser *p) {
    wf_wgsl_node *node = block(p, NULL);
    if (!sees(p, "}")) {
        expected(p, "'}' after the continuing block");
    }
    return node;
}

/* The body of a `loop` may end with its continuing block. */
static wf_wgsl_node *block(parser *p, wf_wgsl_node *loop) {
    attributes(p);
    wf_wgsl_node *node = peek(p, WF_WGSL_BLOCK);
    expect(p, "{");
    if (++p->braces > MAX_BRACE_DEPTH) {
        p->text->at = node->token;
        wf_wgsl_report(p->text, WEFT_ERROR_UNSUPPORTED, "blocks are nested over %d deep",
                       MAX_BRACE_DEPTH);
    }
    for (wf_wgsl_node **link = &node->list; !accept(p, "}");) {
        if (loop && accept(p, "continuing")) {
            loop->right = continuing(p);
        } else if (!accept(p, ";")) {
            *link = statement(p);
            link = &(*link)->next;
        }
    }
    p->braces--;
    return node;
}

/* One that may stand in the head of a `for`. */
static wf_wgsl_node *simple_statement(parser *p) {
    if (sees(p, "var let const")) {
        return value_declaration(p);
    }
    if (!sees(p, "* & (") &&
        (p->token->kind != WF_WGSL_WORD || (sees(p, KEYWORDS) && !sees(p, "_")))) {
        expected(p, "a statement");
    }
    wf_wgsl_node *target = accept(p, "_") ? NULL : unary(p);
    if (target && target->kind == WF_WGSL_CALL) {
        return target;
    }
    if (!sees(p, target ? "= += -= *= /= %= &= |= ^= <<= >>= ++ --" : "=")) {
        expected(p, "an assignment");
    }
    bool steps = sees(p, "++ --");
    wf_wgsl_node *node = take(p, WF_WGSL_ASSIGNMENT);
    node->left = target;
    node->right = steps ? NULL : expression(p);
    return node;
}

static wf_wgsl_node *if_statement(parser *p) {
    descend(p);
    wf_wgsl_node *node = keyword_and_expression(p, WF_WGSL_IF);
    node->body = block(p, NULL);
    if (accept(p, "else")) {
        node->right = sees(p, "if") ? if_statement(p) : block(p, NULL);
    }
    p->text->depth--;
    return node;
}

static wf_wgsl_node *selector(parser *p) {
    return sees(p, "default") ? take(p, WF_WGSL_DEFAULT) : expression(p);
}

static wf_wgsl_node *switch_statement(parser *p) {
    wf_wgsl_node *node = keyword_and_expression(p, WF_WGSL_SWITCH);
    attributes(p);
    expect(p, "{");
    for (wf_wgsl_node **link = &node->list; !accept(p, "}"); link = &(*link)->next) {
        *link = peek(p, WF_WGSL_CASE);
        (*link)->list = accept(p, "case")    ? list_of(p, selector, ": { @")
                        : sees(p, "default") ? selector(p)
                                             : NULL;
        if (!(*link)->list) {
            expected(p, "'case' and a value, or 'default'");
        }
        accept(p, ":");
        (*link)->body = block(p, NULL);
    }
    return node;
}

/* Becomes a block of the initialiser and a loop. */
static wf_wgsl_node *for_statement(parser *p) {
    wf_wgsl_node *outer = peek(p, WF_WGSL_BLOCK), *loop = take(p, WF_WGSL_LOOP);
    expect(p, "(");
    outer->list = sees(p, ";") ? NULL : simple_statement(p);
    *(outer->list ? &outer->list->next : &outer->list) = loop;
    expect(p, ";");
    loop->left = sees(p, ";") ? NULL : expression(p);
    expect(p, ";");
    loop->right = peek(p, WF_WGSL_BLOCK);
    loop->right->list = sees(p, ")") ? NULL : simple_statement(p);
    expect(p, ")");
    loop->body = block(p, NULL);
    return outer;
}

static wf_wgsl_node *statement_before_semicolon(parser *p) {
    if (sees(p, "break")) {
        wf_wgsl_node *node = take(p, WF_WGSL_BREAK);
        return sees(p, "if") ? keyword_and_expression(p, WF_WGSL_BREAK_IF) : node;
    }
    if (sees(p, "continue discard")) {
        return take(p, sees(p, "continue") ? WF_WGSL_CONTINUE : WF_WGSL_DISCARD);
    }
    if (sees(p, "return")) {
        wf_wgsl_node *node = take(p, WF_WGSL_RETURN);
        node->left = sees(p, ";") ? NULL : expression(p);
        return node;
    }
    return sees(p, "const_assert") ? keyword_and_expression(p, WF_WGSL_ASSERT)
                                   : simple_statement(p);
}

static wf_wgsl_node *statement(parser *p) {
    attributes(p);
    if (sees(p, "{")) {
        return block(p, NULL);
    }
    if (sees(p, "if")) {
        return if_statement(p);
    }
    if (sees(p, "switch")) {
        return switch_statement(p);
    }
    if (sees(p, "for")) {
        return for_statement(p);
    }
    if (sees(p, "loop while")) {
        wf_wgsl_node *loop =
            sees(p, "loop") ? take(p, WF_WGSL_LOOP) : keyword_and_expression(p, WF_WGSL_LOOP);
        loop->body = block(p, loop->left ? NULL : loop);
        return loop;
    }
    wf_wgsl_node *node = statement_before_semicolon(p);
    expect(p, ";");
    return node;
}

/* ---- The module ---- */

static wf_wgsl_node *function(parser *p) {
    wf_wgsl_node *node = take_name(p, WF_WGSL_FUNCTION);
    node->list = parenthesized_list(p, field);
    if (accept(p, "->")) {
        attributes(p);
        node->type = templated_name(p);
    }
    node->body = block(p, NULL);
    return node;
}

static wf_wgsl_node *structure(parser *p) {
    wf_wgsl_node *node = take_name(p, WF_WGSL_STRUCT);
    expect(p, "{");
    node->list = list_of(p, field, "}");
    if (!node->list || !accept(p, "}")) {
        expected(p, node->list ? "',' or '}'" : "a member");
    }
    return node;
}

/* Returns null for a directive that changes nothing. */
static wf_wgsl_node *global(parser *p) {
    if (accept(p, "fn")) {
        return function(p);
    }
    if (accept(p, "struct")) {
        return structure(p);
    }
    wf_wgsl_node *node = NULL;
    if (sees(p, "var const override")) {
        node = value_declaration(p);
    } else if (sees(p, "const_assert")) {
        node = keyword_and_expression(p, WF_WGSL_ASSERT);
    } else if (accept(p, "alias")) {
        node = take_name(p, WF_WGSL_ALIAS);
        expect(p, "=");
        node->type = templated_name(p);
    } else if (sees(p, "enable requires")) {
        node = take(p, WF_WGSL_ENABLE);
        node->list = list_of(p, templated_name, ";");
    } else if (accept(p, "diagnostic")) {
        parenthesized_list(p, expression);
    } else if (!sees(p, ";")) {
        expected(p, "a declaration");
    }
    expect(p, ";");
    return node;
}

wf_wgsl_node *wf_wgsl_parse_module(wf_wgsl_text *text) {
    parser p = {text, wf_wgsl_tokenize(text, text->source->code.data), .in_formula = false};
    wf_wgsl_node *first = NULL;
    for (wf_wgsl_node **link = &first; p.token->kind != WF_WGSL_END;) {
        wf_wgsl_node *given = attributes(&p);
        *link = global(&p);
        if (*link) {
            (*link)->attributes = given;
            link = &(*link)->next;
        }
    }
    return first;
}

wf_wgsl_node *wf_wgsl_parse_formula(wf_wgsl_text *text, const char *formula) {
    return expression(&(parser){text, wf_wgsl_tokenize(text, formula), .in_formula = true});
}
