/* The `descr` of a .npy header: a type such as '<f4', or for records a list of fields such as
 * [('place', '<f4', (3,)), ('', '|V4')]. */
#include "io/npy_type.h"

#include "io/values.h"

#include <string.h>

enum { MAX_NESTING = 32 };

static const char damaged[] = "has a damaged header";

static bool accept(const char **cursor, char wanted) {
    *cursor += strspn(*cursor, " ");
    bool found = **cursor == wanted;
    *cursor += found;
    return found;
}

bool wf_npy_scan_shape(const char **cursor, wf_array_shape *shape) {
    if (!accept(cursor, '(')) {
        return false;
    }
    for (shape->rank = 0; *(*cursor += strspn(*cursor, " ,L")) != ')'; shape->rank++) {
        if (shape->rank == WF_MAX_RANK ||
            !wf_scan_count(cursor, SIZE_MAX, &shape->extents[shape->rank])) {
            return false;
        }
    }
    return accept(cursor, ')');
}

static bool skip_string(const char **cursor) {
    const char *at = *cursor + strspn(*cursor, " u"); /* Python 2 wrote u'name'. */
    char quote = *at++;
    if (quote != '\'' && quote != '"') {
        return false;
    }
    while (*at && *at != quote) {
        at += at[0] == '\\' && at[1] ? 2 : 1;
    }
    *cursor = at + (*at == quote);
    return *at == quote;
}

/* A field has a name, or a pair of a title and a name. */
static bool skip_name(const char **cursor) {
    return accept(cursor, '(') ? skip_string(cursor) && accept(cursor, ',') &&
                                     skip_string(cursor) && accept(cursor, ')')
                               : skip_string(cursor);
}

/* Text and dates pass only as fields of records, which a kernel may ignore. */
static const char *scan_scalar(const char **cursor, bool is_field, size_t *size) {
    const char *text = *cursor + 1;
    if (!skip_string(cursor) || *cursor - text < 3) {
        return damaged;
    }
    if (text[0] == '>') {
        return "is big-endian; convert it with a.astype(a.dtype.newbyteorder('<'))";
    }
    const char *digits = text + 2;
    uint64_t count;
    if (!strchr(is_field ? "biufcVSUmM" : "biufcVS", text[1]) ||
        !wf_scan_count(&digits, SIZE_MAX / 4, &count)) {
        return "does not hold numbers";
    }
    *size = text[1] == 'U' ? 4 * count : count;
    return NULL;
}

static const char *scan_type(const char **cursor, unsigned depth, size_t *size) {
    if (!accept(cursor, '[')) {
        return scan_scalar(cursor, depth > 0, size);
    }
    for (*size = 0; !accept(cursor, ']'); accept(cursor, ',')) {
        if (depth == MAX_NESTING || !accept(cursor, '(') || !skip_name(cursor) ||
            !accept(cursor, ',')) {
            return damaged;
        }
        size_t field_size;
        const char *fault = scan_type(cursor, depth + 1, &field_size);
        if (fault) {
            return fault;
        }
        wf_array_shape shape = {0};
        if ((accept(cursor, ',') && !wf_npy_scan_shape(cursor, &shape)) || !accept(cursor, ')') ||
            !wf_shape_size(&shape, field_size, &field_size) ||
            __builtin_add_overflow(*size, field_size, size)) {
            return damaged;
        }
    }
    return NULL;
}

const char *wf_npy_measure_type(const char *description, size_t *size) {
    const char *fault = scan_type(&description, 0, size);
    return fault || *size ? fault : "does not hold numbers";
}
