#include "io/values.h"

#include <ctype.h>
#include <errno.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#if __has_include(<xlocale.h>)
#include <xlocale.h>
#endif

typedef enum kind { REAL, SIGNED, UNSIGNED, TRUTH } kind;

static const struct {
    kind kind;
    const char *c_name;
    const char *numpy_name;
    int fraction_bits;
} types[] = {
    [WEFT_TYPE_F32] = {REAL, "float", "float32", 23},
    [WEFT_TYPE_F16] = {REAL, "half", "float16", 10},
    [WEFT_TYPE_BF16] = {REAL, "bfloat", "bfloat16", 7},
    [WEFT_TYPE_F64] = {REAL, "double", "float64", 52},
    [WEFT_TYPE_I8] = {SIGNED, "char", "int8", 0},
    [WEFT_TYPE_U8] = {UNSIGNED, "uchar", "uint8", 0},
    [WEFT_TYPE_I16] = {SIGNED, "short", "int16", 0},
    [WEFT_TYPE_U16] = {UNSIGNED, "ushort", "uint16", 0},
    [WEFT_TYPE_I32] = {SIGNED, "int", "int32", 0},
    [WEFT_TYPE_U32] = {UNSIGNED, "uint", "uint32", 0},
    [WEFT_TYPE_I64] = {SIGNED, "long", "int64", 0},
    [WEFT_TYPE_U64] = {UNSIGNED, "ulong", "uint64", 0},
    [WEFT_TYPE_BOOL] = {TRUTH, "bool", "bool", 0},
};

static bool skip_word(const char **cursor, const char *word) {
    size_t length = strlen(word);
    bool found = strncasecmp(*cursor, word, length) == 0;
    *cursor += found ? length : 0;
    return found;
}

static bool is_hexadecimal(const char *text) {
    return skip_word(&text, "0x");
}

bool wf_scan_count(const char **cursor, uint64_t limit, uint64_t *count) {
    if (!isdigit((unsigned char)**cursor)) {
        return false;
    }
    char *end;
    errno = 0;
    *count = strtoull(*cursor, &end, is_hexadecimal(*cursor) ? 16 : 10);
    *cursor = end;
    return errno == 0 && *count <= limit;
}

bool wf_parse_count(const char *text, uint64_t limit, uint64_t *count) {
    return wf_scan_count(&text, limit, count) && *text == '\0';
}

size_t wf_parse_counts(const char *text, uint64_t limit, uint64_t *counts, size_t capacity) {
    for (size_t i = 0; i < capacity && wf_scan_count(&text, limit, &counts[i]); i++) {
        if (*text == '\0') {
            return i + 1;
        }
        if (*text++ != ',') {
            break;
        }
    }
    return 0;
}

static bool parse_type(const char *text, size_t length, weft_type *type) {
    for (size_t i = 0; i < sizeof types / sizeof types[0]; i++) {
        const char *names[] = {weft_type_name((weft_type)i), types[i].c_name, types[i].numpy_name};
        for (size_t j = 0; j < sizeof names / sizeof names[0]; j++) {
            if (strlen(names[j]) == length && strncasecmp(text, names[j], length) == 0) {
                *type = (weft_type)i;
                return true;
            }
        }
    }
    return false;
}

bool wf_scan_type(const char **cursor, weft_type *type) {
    const char *colon = strchr(*cursor, ':');
    bool found = colon && parse_type(*cursor, (size_t)(colon - *cursor), type);
    *cursor = found ? colon + 1 : *cursor;
    return found;
}

/* Hexadecimal gives the bits, so it may fill a signed type's sign bit. */
static bool scan_integer(const char **cursor, bool is_signed, size_t size, uint64_t *bits) {
    uint64_t all = UINT64_MAX >> (64 - 8 * size);
    bool negative = skip_word(cursor, "-");
    uint64_t limit = is_signed && !is_hexadecimal(*cursor) ? all / 2 : all;
    if (negative) {
        limit = is_signed ? all / 2 + 1 : 0;
    } else {
        skip_word(cursor, "+");
    }
    if (!wf_scan_count(cursor, limit, bits)) {
        return false;
    }
    *bits = negative ? -*bits : *bits;
    return true;
}

/* A driver may set the process's locale, so plain strtod() will not do. */
static bool scan_double(const char **cursor, bool as_float, double *value) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain) {
        return false;
    }
    const char *start = *cursor;
    char *end;
    errno = 0;
    *value = as_float ? strtof_l(start, &end, plain) : strtod_l(start, &end, plain);
    bool overflowed = errno == ERANGE && isinf(*value);
    freelocale(plain);
    *cursor = end;
    return end != start && !overflowed;
}

/* Rounds to the nearest value of a binary format narrower than double. Fails on overflow. */
static bool narrow(double value, int total_bits, int fraction_bits, uint64_t *bits) {
    int exponent_bits = total_bits - 1 - fraction_bits;
    uint64_t infinity = ((1ULL << exponent_bits) - 1) << fraction_bits;
    uint64_t magnitude = isnan(value) ? infinity | 1ULL << (fraction_bits - 1) : infinity;
    if (isfinite(value)) {
        int lowest = 2 - (1 << (exponent_bits - 1));
        int exponent = value != 0 && ilogb(value) > lowest ? ilogb(value) : lowest;
        magnitude = ((uint64_t)(exponent - lowest) << fraction_bits) +
                    (uint64_t)nearbyint(ldexp(fabs(value), fraction_bits - exponent));
    }
    *bits = magnitude | (signbit(value) ? 1ULL << (total_bits - 1) : 0);
    return !isfinite(value) || magnitude < infinity;
}

static bool scan_real(const char **cursor, weft_type type, uint64_t *bits) {
    double value;
    if (!scan_double(cursor, type == WEFT_TYPE_F32, &value)) {
        return false;
    }
    if (type == WEFT_TYPE_F64) {
        memcpy(bits, &value, sizeof value);
        return true;
    }
    return narrow(value, 8 * (int)weft_type_size(type), types[type].fraction_bits, bits);
}

static bool scan_truth(const char **cursor, uint64_t *bits) {
    *bits = skip_word(cursor, "true");
    return *bits || skip_word(cursor, "false") || wf_scan_count(cursor, 1, bits);
}

static bool scan_value(const char **cursor, weft_type type, uint64_t *bits) {
    if (type == WEFT_TYPE_U32 && isalpha((unsigned char)**cursor)) {
        return scan_truth(cursor, bits); /* SPIR-V makes a block's bool a u32 */
    }
    switch (types[type].kind) {
    case REAL:
        return scan_real(cursor, type, bits);
    case TRUTH:
        return scan_truth(cursor, bits);
    default:
        return scan_integer(cursor, types[type].kind == SIGNED, weft_type_size(type), bits);
    }
}

size_t wf_list_length(const char *list) {
    size_t length = 1;
    for (; *list; list++) {
        length += *list == ',';
    }
    return length;
}

wf_exit wf_parse_values(const char *name, const char *list, weft_type type, size_t stride,
                        void *values) {
    for (char *to = values;; to += stride) {
        const char *start = list += strspn(list, " ");
        size_t length = strcspn(start, ",");
        uint64_t bits;
        if (!scan_value(&list, type, &bits) || list != start + length) {
            return wf_report(WF_EXIT_USAGE, "%s: '%.*s' is not a value of type %s", name,
                             (int)length, start, weft_type_name(type));
        }
        memcpy(to, &bits, weft_type_size(type)); /* hosts of GPUs are little-endian */
        if (*list++ == '\0') {
            return WF_EXIT_DONE;
        }
    }
}

bool wf_parse_constant(const char *text, weft_constant *constant) {
    static const weft_type whole_types[] = {WEFT_TYPE_BOOL, WEFT_TYPE_I64, WEFT_TYPE_U64};
    for (size_t i = 0; i < sizeof whole_types / sizeof whole_types[0]; i++) {
        const char *cursor = text;
        uint64_t bits;
        if (scan_value(&cursor, whole_types[i], &bits) && *cursor == '\0') {
            constant->integer = (int64_t)bits;
            return true;
        }
    }
    return scan_double(&text, false, &constant->real) && *text == '\0';
}
