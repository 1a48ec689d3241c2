/* Parses what print.c writes. An id may be any word, as in `%sum`, and `;` starts a comment. */
#include "compiler/ir/build.h"
#include "compiler/ir/text.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#define DIGITS "0123456789"
#define WORD "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_" DIGITS

typedef struct symbol {
    const char *name;
    size_t length;
    wf_inst *inst; /* an OpNop until its line is parsed */
} symbol;

typedef struct parser {
    wf_ir *ir;
    const char *at;
    uint32_t line;
    symbol *symbols; /* open addressing, under half full */
    size_t capacity;
} parser;

/* ---- Tokens ---- */

static _Noreturn void fail(const parser *p, const char *wanted) {
    wf_ir_fail(p->ir, WEFT_ERROR_INVALID, "line %u of the IR: expected %s at '%.*s'", p->line,
               wanted, (int)strcspn(p->at, "\n"), p->at);
}

static char peek(parser *p) {
    while (*p->at == ' ') {
        p->at++;
    }
    return *p->at;
}

static bool at_line_end(parser *p) {
    return strchr("\n;", peek(p));
}

static bool at_digit(parser *p) {
    return peek(p) >= '0' && *p->at <= '9';
}

static bool accept(parser *p, const char *token) {
    bool found = peek(p) == *token && strncmp(p->at, token, strlen(token)) == 0;
    p->at += found ? strlen(token) : 0;
    return found;
}

static bool accept_word(parser *p, const char *word) {
    return peek(p) == *word && strspn(p->at, WORD) == strlen(word) && accept(p, word);
}

static void expect(parser *p, const char *token) {
    if (!accept(p, token)) {
        fail(p, token);
    }
}

static uint64_t parse_number(parser *p) {
    if (!at_digit(p)) {
        fail(p, "a number");
    }
    char *end;
    uint64_t value = strtoull(p->at, &end, 0);
    p->at = end;
    return value;
}

static uint32_t parse_literal(parser *p, const wf_enumerant *names, const char *wanted) {
    if (at_digit(p)) {
        return (uint32_t)parse_number(p);
    }
    size_t length = strspn(p->at, WORD);
    for (; names->name; names++) {
        if (*names->name == *p->at && strncmp(names->name, p->at, length) == 0 &&
            !names->name[length]) {
            p->at += length;
            return names->value;
        }
    }
    fail(p, wanted);
}

/* ---- Operands ---- */

/* The `%` has been taken. */
static wf_inst *parse_symbol(parser *p) {
    const char *name = p->at;
    size_t length = strspn(name, WORD);
    p->at += length;
    for (size_t n = XXH3_64bits(name, length);; n++) {
        symbol *entry = &p->symbols[n % p->capacity];
        if (!entry->inst) {
            *entry = (symbol){name, length, wf_create(p->ir, SpvOpNop, 0, 0, NULL)};
        }
        if (entry->length == length && memcmp(entry->name, name, length) == 0) {
            return entry->inst;
        }
    }
}

static wf_id parse_type(parser *p) {
    wf_ir *ir = p->ir;
    wf_id type;
    if (accept(p, "%")) {
        const wf_inst *declared = parse_symbol(p);
        if (!wf_is_type(declared->op)) {
            fail(p, "a type that is declared above");
        }
        type = declared->id;
    } else if (accept(p, "ptr<")) {
        uint32_t space = parse_literal(p, wf_storage_class_names, "a storage class");
        expect(p, ",");
        type = wf_pointer_type(ir, space, parse_type(p));
        expect(p, ">");
    } else if (accept(p, "vec")) {
        uint32_t count = (uint32_t)parse_number(p);
        expect(p, "<");
        type = wf_vector_type(ir, parse_type(p), count);
        expect(p, ">");
    } else if (accept(p, "bool")) {
        type = wf_bool_type(ir);
    } else if (accept(p, "bf16")) {
        type = wf_intern(ir, SpvOpTypeFloat, 0, WF_WORDS(16, 0));
    } else if (accept(p, "f")) {
        type = wf_float_type(ir, (uint32_t)parse_number(p));
    } else if (accept(p, "u") || accept(p, "i")) {
        uint32_t is_signed = p->at[-1] == 'i';
        type = wf_intern(ir, SpvOpTypeInt, 0, WF_WORDS((uint32_t)parse_number(p), is_signed));
    } else {
        fail(p, "a type or a value");
    }
    return type;
}

static wf_id parse_id(parser *p) {
    if (accept(p, "%")) {
        return parse_symbol(p)->id;
    }
    if (accept(p, "_")) {
        return 0;
    }
    bool truth = accept(p, "true");
    if (truth || accept(p, "false")) {
        return wf_constant(p->ir, wf_bool_type(p->ir), truth);
    }
    wf_id id = parse_type(p);
    if (accept(p, "(")) {
        id = wf_constant(p->ir, id, parse_number(p));
        expect(p, ")");
    }
    return id;
}

static bool at_operand(parser *p) {
    return !at_line_end(p) && !strchr("!@", *p->at);
}

static void parse_place_operands(parser *p, wf_inst *inst) {
    uint32_t *args = inst->args;
    args[WF_PLACE_SLOT] = accept(p, "slot=") ? (uint32_t)parse_number(p) : 0;
    args[WF_PLACE_OFFSET] = accept(p, "offset=") ? (uint32_t)parse_number(p) : 0;
    args[WF_PLACE_BASE] = accept(p, "base=") ? parse_id(p) : 0;
    args[WF_PLACE_GUARD] = accept(p, "guard=") ? parse_id(p) : 0;
    for (inst->count = WF_PLACE_TERMS; at_operand(p); inst->count += WF_TERM_WORDS) {
        args[inst->count] = parse_id(p);
        expect(p, "*");
        args[inst->count + 1] = (uint32_t)parse_number(p);
        args[inst->count + 2] = accept(p, "<") ? (uint32_t)parse_number(p) : 0;
    }
}

static void parse_operands(parser *p, wf_inst *inst) {
    for (uint32_t n = 0; at_operand(p); inst->count = ++n) {
        inst->args[n] = !wf_arg_is_id(inst, n)
                            ? parse_literal(p, wf_literal_names(inst->op, n), "a literal")
                        : wf_is_type(inst->op) && peek(p) == '%' ? parse_type(p)
                                                                 : parse_id(p);
    }
}

/* ---- Lines ---- */

static wf_list *list_for(wf_ir *ir, const wf_inst *inst) {
    if (ir->body.first || inst->op == SpvOpLabel) {
        return &ir->body;
    }
    if (inst->op == SpvOpVariable && inst->args[0] == SpvStorageClassFunction) {
        return &ir->locals;
    }
    return inst->type || wf_is_type(inst->op) ? &ir->globals : &ir->annotations;
}

static void parse_instruction(parser *p) {
    wf_ir *ir = p->ir;
    bool named = accept(p, "%");
    wf_inst *inst = named ? parse_symbol(p) : wf_create(ir, SpvOpNop, 0, 0, NULL);
    if (inst->op != SpvOpNop) {
        fail(p, "an id that is not defined yet");
    }
    if (named && accept(p, ":")) {
        inst->op = SpvOpLabel;
    } else {
        if (named) {
            expect(p, "=");
        }
        inst->op = parse_literal(p, wf_opcode_names, "an opcode");
        inst->type = named && !wf_is_type(inst->op) ? parse_type(p) : 0;
        /* Each operand takes at least one character. */
        inst->args = wf_ir_alloc(ir, strcspn(p->at, "\n") + WF_PLACE_TERMS, sizeof *inst->args);
        (inst->op == WF_OP_PLACE ? parse_place_operands : parse_operands)(p, inst);
    }
    while (accept(p, "!")) {
        inst->flags |= parse_literal(p, wf_flag_names, "a flag");
    }
    inst->line = accept(p, "@") ? (uint32_t)parse_number(p) : 0;
    if (wf_is_type(inst->op)) {
        wf_measure_type(ir, inst);
    }
    wf_link(list_for(ir, inst), NULL, inst);
}

static void parse_fields(parser *p, const wf_text_field *fields, void *object) {
    while (!at_line_end(p)) {
        const wf_text_field *field = fields;
        while (field->name && !accept_word(p, field->name)) {
            field++;
        }
        if (!field->name) {
            fail(p, "the name of a field");
        }
        for (size_t n = 0; n < field->count; n++) {
            expect(p, n ? "," : "=");
            uint64_t value = parse_number(p);
            memcpy((char *)object + field->offset + n * field->size, &value, field->size);
        }
    }
}

static void parse_line(parser *p) {
    wf_ir *ir = p->ir;
    if (accept_word(p, "kernel")) {
        parse_fields(p, wf_kernel_fields, ir);
    } else if (accept_word(p, "resource")) {
        parse_fields(p, wf_resource_fields, &ir->resources[ir->resource_count++]);
    } else if (ir->slot_count < WF_MAX_SLOTS && accept_word(p, "slot")) {
        parse_fields(p, wf_slot_fields, &ir->slots[ir->slot_count++]);
    } else if (accept_word(p, "fault")) {
        ir->fault = parse_id(p);
    } else if (!at_line_end(p)) {
        parse_instruction(p);
    }
    if (!at_line_end(p)) {
        fail(p, "the end of the line");
    }
}

static size_t count_of(const char *text, const char *part) {
    size_t count = 0;
    for (; (text = strstr(text, part)); text++) {
        count++;
    }
    return count;
}

wf_id_names wf_parse_ir(wf_ir *ir, const char *text) {
    parser p = {ir, text, .capacity = 2 * count_of(text, "%") + 1};
    p.symbols = wf_ir_alloc(ir, p.capacity, sizeof *p.symbols);
    ir->resources = wf_ir_alloc(ir, count_of(text, "resource"), sizeof *ir->resources);
    for (p.line = 1; *p.at; p.line++) {
        parse_line(&p);
        p.at += strcspn(p.at, "\n");
        p.at += *p.at == '\n';
    }
    const wf_id_names names = {wf_ir_alloc(ir, ir->bound, sizeof *names.of), ir->bound};
    for (const symbol *each = p.symbols; each < p.symbols + p.capacity; each++) {
        if (each->inst && each->inst->op == SpvOpNop) {
            wf_ir_fail(ir, WEFT_ERROR_INVALID, "the IR does not define %%%.*s", (int)each->length,
                       each->name);
        }
        if (each->inst && strspn(each->name, DIGITS) < each->length) {
            char *name = wf_ir_alloc(ir, each->length + 1, 1);
            names.of[each->inst->id] = memcpy(name, each->name, each->length);
        }
    }
    wf_reintern(ir);
    return names;
}
