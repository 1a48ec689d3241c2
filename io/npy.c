#include "io/npy.h"

#include "io/files.h"
#include "io/npy_type.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char magic[] = "\x93NUMPY";
enum { MAGIC_SIZE = sizeof magic - 1, LENGTH_OFFSET = MAGIC_SIZE + 2, HEADER_ALIGNMENT = 64 };

/* NumPy has no bf16 and no four-byte bool; those are saved as their bits. */
static const char *const descriptions[] = {
    [WEFT_TYPE_F32] = "<f4",  [WEFT_TYPE_F16] = "<f2", [WEFT_TYPE_BF16] = "<V2",
    [WEFT_TYPE_F64] = "<f8",  [WEFT_TYPE_I8] = "|i1",  [WEFT_TYPE_U8] = "|u1",
    [WEFT_TYPE_I16] = "<i2",  [WEFT_TYPE_U16] = "<u2", [WEFT_TYPE_I32] = "<i4",
    [WEFT_TYPE_U32] = "<u4",  [WEFT_TYPE_I64] = "<i8", [WEFT_TYPE_U64] = "<u8",
    [WEFT_TYPE_BOOL] = "<u4",
};

typedef struct layout {
    char description[16]; /* such as "<f4"; empty for records */
    size_t element_size;
    bool fortran_order;
    wf_array_shape shape;
} layout;

bool wf_shape_size(const wf_array_shape *shape, size_t element_size, size_t *size) {
    *size = element_size;
    for (size_t i = 0; i < shape->rank; i++) {
        if (__builtin_mul_overflow(*size, shape->extents[i], size)) {
            return false;
        }
    }
    return true;
}

bool wf_is_npy_file(const char *path, weft_value contents) {
    return wf_is_format(path, contents, ".npy", magic);
}

static wf_exit make_header(wf_array *array, const char *description, const wf_array_shape *shape) {
    enum { CAPACITY = 256 + WF_MAX_RANK * sizeof "18446744073709551615, " };
    free(array->header);
    char *header = array->header = malloc(CAPACITY);
    if (!header) {
        return wf_report_no_memory();
    }
    char *text = header + LENGTH_OFFSET + 2;
    char *end =
        text + sprintf(text, "{'descr': '%s', 'fortran_order': False, 'shape': (", description);
    for (size_t i = 0; i < shape->rank; i++) {
        end += sprintf(end, "%s%" PRIu64, i ? ", " : "", shape->extents[i]);
    }
    end = stpcpy(end, shape->rank == 1 ? ",), }" : "), }");
    while ((end + 1 - header) % HEADER_ALIGNMENT) {
        *end++ = ' ';
    }
    *end++ = '\n';
    uint8_t version_and_length[] = {1, 0, (uint8_t)(end - text), (uint8_t)((end - text) >> 8)};
    memcpy(header, magic, MAGIC_SIZE);
    memcpy(header + MAGIC_SIZE, version_and_length, sizeof version_and_length);
    array->header_size = (size_t)(end - header);
    return WF_EXIT_DONE;
}

static void keep_shape(wf_array *array, const wf_array_shape *shape) {
    array->rank = shape->rank;
    for (size_t i = 0; i < shape->rank && i < sizeof array->extents / sizeof *array->extents; i++) {
        array->extents[i] = shape->extents[i];
    }
}

wf_exit wf_npy_describe(wf_array *array, weft_type type, const wf_array_shape *shape) {
    keep_shape(array, shape);
    return make_header(array, descriptions[type], shape);
}

/* Finds the value of a key in the header's Python dictionary; "" if it has none. */
static const char *find_value(const char *text, const char *key) {
    size_t length = strlen(key);
    for (const char *at = strstr(text, key); at; at = strstr(at + 1, key)) {
        const char *after = at + length;
        if (*after == '\'' || *after == '"') {
            after += 1 + strspn(after + 1, " ");
            if (*after == ':') {
                return after + 1 + strspn(after + 1, " ");
            }
        }
    }
    return "";
}

/* These return what is wrong, or null. */
static const char *parse_layout(const char *text, layout *parsed) {
    char order = *find_value(text, "fortran_order");
    const char *shape = find_value(text, "shape");
    const char *description = find_value(text, "descr");
    parsed->fortran_order = order == 'T';
    if ((order != 'T' && order != 'F') || !wf_npy_scan_shape(&shape, &parsed->shape)) {
        return "has a damaged header";
    }
    bool records = sscanf(description, "%*1['\"]%15[^'\"]", parsed->description) != 1;
    const char *fault = wf_npy_measure_type(description, &parsed->element_size);
    return !fault && records && parsed->fortran_order
               ? "holds records in Fortran order; use np.ascontiguousarray"
               : fault;
}

static const char *measure_header(const wf_array *file, size_t *text_offset, size_t *size) {
    const unsigned char *bytes = file->data;
    if (file->size < LENGTH_OFFSET + 4 || memcmp(bytes, magic, MAGIC_SIZE) != 0) {
        return "is not in NumPy's format; give raw bytes another ending than .npy";
    }
    unsigned version = bytes[MAGIC_SIZE];
    if (version < 1 || version > 3) {
        return "has an unknown version of NumPy's format";
    }
    uint32_t length = 0;
    *text_offset = LENGTH_OFFSET + (version == 1 ? 2 : 4);
    memcpy(&length, bytes + LENGTH_OFFSET, *text_offset - LENGTH_OFFSET);
    *size = *text_offset + length;
    return *size > file->size ? "ends within its header" : NULL;
}

static wf_exit reorder_from_fortran(wf_array *array, const layout *parsed) {
    const wf_array_shape *shape = &parsed->shape;
    size_t size = parsed->element_size;
    char *ordered = malloc(array->size + 1);
    if (!ordered) {
        return wf_report_no_memory();
    }
    for (size_t from = 0; from < array->size / size; from++) {
        size_t to = 0;
        for (size_t axis = 0, rest = from; axis < shape->rank; rest /= shape->extents[axis++]) {
            to = to * shape->extents[axis] + rest % shape->extents[axis];
        }
        memcpy(ordered + to * size, (char *)array->data + from * size, size);
    }
    free(array->data);
    array->data = ordered;
    return make_header(array, parsed->description, shape);
}

static void recognise_type(wf_array *array, const layout *parsed) {
    for (size_t i = 0; i < sizeof descriptions / sizeof descriptions[0] && !array->typed; i++) {
        array->typed = !strcmp(descriptions[i] + 1, parsed->description + 1);
        array->type = (weft_type)i;
    }
}

wf_exit wf_npy_unpack(const char *path, wf_array *array) {
    size_t text_offset;
    const char *fault = measure_header(array, &text_offset, &array->header_size);
    if (fault) {
        return wf_report(WF_EXIT_FAILED, "%s %s", path, fault);
    }
    array->header = calloc(array->header_size + 1, 1);
    if (!array->header) {
        return wf_report_no_memory();
    }
    memcpy(array->header, array->data, array->header_size);
    array->size -= array->header_size;
    memmove(array->data, (char *)array->data + array->header_size, array->size);

    layout parsed = {0};
    fault = parse_layout(array->header + text_offset, &parsed);
    if (fault) {
        return wf_report(WF_EXIT_FAILED, "%s %s", path, fault);
    }
    size_t size;
    if (!wf_shape_size(&parsed.shape, parsed.element_size, &size) || size != array->size) {
        return wf_report(WF_EXIT_FAILED, "%s holds %zu bytes of data, which does not fit its shape",
                         path, array->size);
    }
    recognise_type(array, &parsed);
    keep_shape(array, &parsed.shape);
    return parsed.fortran_order ? reorder_from_fortran(array, &parsed) : WF_EXIT_DONE;
}
