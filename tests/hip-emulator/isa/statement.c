/* Reads LLVM's assembly syntax for AMD GPUs. */
#include "isa/decode.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define SGPR(first, registers)                                                                     \
    { .kind = OPERAND_SGPR, .index = (first), .count = (registers) }
#define CONSTANT(number)                                                                           \
    { .value = (number), .index = DISCARDED }

static const struct {
    const char *name;
    operand meaning;
} named_operands[] = {
    {"vcc", SGPR(VCC, 2)},
    {"vcc_lo", SGPR(VCC, 1)},
    {"vcc_hi", SGPR(VCC + 1, 1)},
    {"exec", SGPR(EXEC, 2)},
    {"exec_lo", SGPR(EXEC, 1)},
    {"exec_hi", SGPR(EXEC + 1, 1)},
    {"m0", SGPR(M0, 1)},
    {"src_scc", SGPR(SCC, 1)},
    {"null", CONSTANT(0)},
    {"off", CONSTANT(0)},
    {"flat_scratch_lo", CONSTANT(0)}, /* a wave knows where its scratch memory is */
    {"flat_scratch_hi", CONSTANT(0)},
    {"src_shared_base", CONSTANT((u64)SHARED_APERTURE << 32)},
    {"src_private_base", CONSTANT((u64)PRIVATE_APERTURE << 32)},
};

static const struct {
    const char *prefix;
    operand_kind kind;
    unsigned first;
} register_files[] = {
    {"v", OPERAND_VGPR, 0},
    {"a", OPERAND_VGPR, AGPR0},
    {"s", OPERAND_SGPR, 0},
    {"ttmp", OPERAND_SGPR, TTMP0},
};

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* v7, s[4:7], or v7.h for a high half. */
static bool parse_register(const char *text, operand *result) {
    for (size_t i = 0; i < COUNT_OF(register_files); i++) {
        if (!starts_with(text, register_files[i].prefix)) {
            continue;
        }
        const char *digits = text + strlen(register_files[i].prefix);
        digits += *digits == '[';
        if (isdigit(*digits)) {
            char *end;
            unsigned long first = strtoul(digits, &end, 10);
            result->kind = register_files[i].kind;
            result->index = (u16)(register_files[i].first + first);
            result->count = *end == ':' ? (uint8_t)(strtoul(end + 1, NULL, 10) - first + 1) : 1;
            result->shift = starts_with(end, ".h") ? 16 : 0;
            return true;
        }
    }
    return false;
}

static bool parse_plain_operand(const char *text, operand *result) {
    size_t length = strcspn(text, "|)");
    if (isdigit(text[*text == '-'])) {
        bool real = memchr(text, '.', length);
        *result =
            (operand)CONSTANT(real ? double_bits(strtod(text, NULL)) : strtoull(text, NULL, 0));
        result->kind = real ? OPERAND_REAL : OPERAND_CONSTANT;
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(named_operands); i++) {
        const char *name = named_operands[i].name;
        if (starts_with(text, name) && strlen(name) == length) {
            *result = named_operands[i].meaning;
            return true;
        }
    }
    return parse_register(text, result);
}

static bool skip(const char **text, const char *prefix) {
    bool present = starts_with(*text, prefix);
    *text += present ? strlen(prefix) : 0;
    return present;
}

static bool parse_operand(const char *text, operand *result) {
    bool negate = skip(&text, "neg(") || (!isdigit(text[1]) && skip(&text, "-"));
    bool absolute = skip(&text, "|");
    bool extend = skip(&text, "sext(");
    if (!parse_plain_operand(text, result)) {
        return false;
    }
    result->negate = negate;
    result->absolute = absolute;
    result->padding = extend ? PAD_SIGN : PAD_ZEROS;
    return true;
}

/* Copies up to the next space or comma outside brackets, and returns the start of the next token.
 */
static const char *next_token(const char *text, char token[MAX_NAME]) {
    size_t length = 0;
    for (int depth = 0; *text && (depth > 0 || (*text != ' ' && *text != ',')); text++) {
        depth += (*text == '(' || *text == '[') - (*text == ')' || *text == ']');
        if (length < MAX_NAME - 1) {
            token[length++] = *text;
        }
    }
    token[length] = '\0';
    return text + strspn(text, " ,");
}

const char *parse_statement(const char *text, statement *s) {
    text = next_token(text, s->name);
    respell(s->name);
    while (*text && s->operand_count < MAX_OPERANDS && s->modifier_count < MAX_MODIFIERS) {
        char *token = s->modifiers[s->modifier_count];
        text = next_token(text, token);
        if (strcmp(token, "::") == 0) {
            return text;
        }
        if (parse_operand(token, &s->operands[s->operand_count])) {
            s->operand_count++;
        } else {
            s->modifier_count++;
        }
    }
    return NULL;
}

bool is_named(const statement *s, const char *name) {
    return strcmp(s->name, name) == 0;
}

bool name_starts_with(const statement *s, const char *prefix) {
    return starts_with(s->name, prefix);
}

void rename_statement(statement *s, const char *format, ...) {
    char name[MAX_NAME];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name, sizeof name, format, arguments);
    va_end(arguments);
    memcpy(s->name, name, sizeof name);
}

/* Returns what follows the name and the separator. */
static const char *take(statement *s, const char *name, char separator) {
    for (unsigned i = 0; i < s->modifier_count; i++) {
        char *modifier = s->modifiers[i];
        if (starts_with(modifier, name) && modifier[strlen(name)] == separator) {
            modifier[0] = '\0';
            return modifier + strlen(name) + 1;
        }
    }
    return NULL;
}

bool take_flag(statement *s, const char *name) {
    return take(s, name, '\0');
}

const char *take_text(statement *s, const char *name) {
    return take(s, name, ':');
}

long take_number(statement *s, const char *name, long otherwise) {
    const char *text = take_text(s, name);
    return text ? strtol(text, NULL, 0) : otherwise;
}

unsigned take_bits(statement *s, const char *name, unsigned otherwise) {
    const char *text = take_text(s, name);
    if (!text) {
        return otherwise;
    }
    unsigned bits = 0;
    for (size_t i = 0; text[2 * i] == '[' || text[2 * i] == ','; i++) {
        bits |= (unsigned)(text[2 * i + 1] == '1') << i;
    }
    return bits;
}

bool took_all_modifiers(const statement *s) {
    static const char *const cache_hints[] = {"glc", "slc", "dlc", "scc",   "sc0",
                                              "sc1", "nt",  "th:", "scope:"};
    for (unsigned i = 0; i < s->modifier_count; i++) {
        bool harmless = !s->modifiers[i][0];
        for (size_t hint = 0; hint < COUNT_OF(cache_hints); hint++) {
            harmless = harmless || starts_with(s->modifiers[i], cache_hints[hint]);
        }
        if (!harmless) {
            return false;
        }
    }
    return true;
}

operand with_type(operand source, value_type type) {
    enum { LARGEST_INLINE = 64 };
    source.type = type;
    if (source.kind == OPERAND_REAL) {
        double value = double_from_bits(source.value);
        source.kind = OPERAND_CONSTANT;
        source.value = type == type_f16           ? half_bits(value)
                       : bits_of_type(type) == 64 ? source.value
                                                  : float_bits((float)value);
    } else if (type == type_f64 && source.value > LARGEST_INLINE && source.value <= UINT32_MAX) {
        source.value <<= 32; /* a literal is the high word of a double */
    }
    return source;
}

operand mask_register(const chip *target, unsigned index) {
    return (operand)SGPR((u16)index, (uint8_t)(target->wave_size / 32));
}
