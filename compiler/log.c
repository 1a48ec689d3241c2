#include "compiler/log.h"

#include "compiler/frontends/spirv/reader.h"

#include <string.h>

#define DIGITS "0123456789"
#define MAX_FIELD_DIGITS 3

/* The instruction at a position, if it has this opcode and more than `least` words. */
static const uint32_t *instruction_at(const wf_bytes *spirv, uint32_t position, uint32_t op,
                                      uint32_t least) {
    if ((uint64_t)position + least >= spirv->size / sizeof position) {
        return NULL;
    }
    const uint32_t *words = (const uint32_t *)spirv->data + position;
    return wf_opcode(words) == op ? words : NULL;
}

/* The instruction before `end` that defines an id, if it has this opcode. */
static const uint32_t *definition(const wf_bytes *spirv, const uint32_t *end, uint32_t id,
                                  uint32_t op) {
    WF_EACH_WORDS(words, (const uint32_t *)spirv->data + WF_HEADER_WORDS, end) {
        if (wf_opcode(words) == op && wf_result_id(words) == id) {
            return words;
        }
    }
    return NULL;
}

void wf_log_locate(const wf_module *module, uint32_t line, wf_bytes *text) {
    const wf_bytes *spirv = wf_module_spirv(module);
    const uint32_t *plain = line ? instruction_at(spirv, line, SpvOpLine, 3) : NULL;
    const uint32_t *extended = line ? instruction_at(spirv, line, SpvOpExtInst, 6) : NULL;
    const uint32_t *file = plain ? definition(spirv, plain, plain[1], SpvOpString) : NULL;
    uint32_t number = plain ? plain[2] : 0;
    if (extended) { /* DebugLine (a DebugSource, a constant), and DebugSource (a string) */
        const uint32_t *source = definition(spirv, extended, extended[5], SpvOpExtInst);
        const uint32_t *constant = definition(spirv, extended, extended[6], SpvOpConstant);
        if (source && constant && wf_length(source) > 5) {
            file = definition(spirv, source, source[5], SpvOpString);
            number = constant[3];
        }
    }
    if (file) {
        wf_bytes_printf(text, "%s:%u: ", (const char *)(file + 2), number);
    }
}

/* One of `%[flags][width][.precision][vN][l]letter`. */
typedef struct conversion {
    const char *options; /* the flags, width and precision */
    int options_length;
    char letter; /* 0 if it is malformed */
    const char *end;
} conversion;

static conversion parse_conversion(const char *text) {
    conversion parsed = {.options = text};
    text += wf_min(strspn(text, "-+ #0"), 5);
    text += wf_min(strspn(text, DIGITS), MAX_FIELD_DIGITS);
    if (*text == '.') {
        text += 1 + wf_min(strspn(text + 1, DIGITS), MAX_FIELD_DIGITS);
    }
    parsed.options_length = (int)(text - parsed.options);
    text += *text == 'v' && strspn(text + 1, "234") ? 2 : 0;
    text += wf_min(strspn(text, "l"), 2);
    if (*text && strchr("diouxXaAeEfFgGpc", *text)) {
        parsed.letter = *text++;
    }
    parsed.end = text;
    return parsed;
}

/* Numbers look the same in every locale. */
static void use_point(wf_bytes *text, size_t from) {
    size_t at = text->failed ? 0 : from + strspn(text->data + from, " +-xX" DIGITS);
    if (at && text->data[at] == ',') {
        text->data[at] = '.';
    }
}

static void format_scalar(const conversion *how, wf_log_value type, uint64_t bits, wf_bytes *text) {
    bool as_real = strchr("aAeEfFgG", how->letter);
    bool as_signed = strchr("di", how->letter);
    char format[32] = "%";
    memcpy(format + 1, how->options, (size_t)how->options_length);
    char *end = format + 1 + how->options_length;
    end = stpcpy(end, as_real || how->letter == 'c' ? "" : "ll");
    *end = (char)(how->letter == 'p' ? 'x' : how->letter);

    size_t start = text->size;
    int64_t extended = wf_sign_extend(bits, type.width);
    if (as_real) {
        double integer = type.is_signed ? (double)extended : (double)bits;
        wf_bytes_printf(text, format, type.real ? wf_float_value(bits, type.width) : integer);
        use_point(text, start);
    } else if (how->letter == 'c') {
        wf_bytes_printf(text, format, (unsigned char)bits ? (int)(unsigned char)bits : ' ');
    } else {
        wf_bytes_printf(text, format, (unsigned long long)(as_signed ? (uint64_t)extended : bits));
    }
}

/* Returns how many words it took: none if no whole value is left. */
static size_t format_value(const conversion *how, const uint32_t *words, size_t left,
                           wf_bytes *text) {
    wf_log_value type = {.word = left ? words[0] & 0x0101ffff : 0};
    size_t step = type.width == 64 ? 2 : 1;
    if (!type.count || 1 + type.count * step > left) {
        return 0;
    }
    for (size_t n = 0; n < type.count; n++) {
        const uint32_t *component = words + 1 + n * step;
        wf_bytes_printf(text, "%s", n ? ", " : "");
        format_scalar(how, type, component[0] | (step == 2 ? (uint64_t)component[1] << 32 : 0),
                      text);
    }
    return 1 + type.count * step;
}

void wf_log_format(const wf_module *module, const uint32_t *record, size_t length, wf_bytes *text) {
    const uint32_t *string =
        length > 1 ? instruction_at(wf_module_spirv(module), record[1], SpvOpString, 2) : NULL;
    size_t used = 2;
    for (const char *format = string ? (const char *)(string + 2) : ""; *format;) {
        size_t plain = strcspn(format, "%");
        if (plain || format[1] == '%') {
            wf_bytes_append(text, format, plain ? plain : 1);
            format += plain ? plain : 2;
            continue;
        }
        conversion how = parse_conversion(format + 1);
        size_t taken = how.letter ? format_value(&how, record + used, length - used, text) : 0;
        if (!taken) {
            wf_bytes_append(text, format, (size_t)(how.end - format));
        } else if (how.letter == 'u' && *how.end == 'l' && (record[used] >> 8 & 0xff) == 64) {
            how.end++; /* "%ul" is the extension's way to write "%lu" */
        }
        used += taken;
        format = how.end;
    }
}
