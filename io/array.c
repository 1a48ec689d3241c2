#include "io/array.h"

#include "io/files.h"
#include "io/npy.h"
#include "io/values.h"

#include <stdlib.h>
#include <string.h>

static const char zeros_prefix[] = "zeros:";

static wf_exit describe_zeros(const char *source, wf_array *array) {
    const char *cursor = source + strlen(zeros_prefix);
    weft_type type = WEFT_TYPE_U8;
    array->typed = wf_scan_type(&cursor, &type);
    array->type = type;
    wf_array_shape shape;
    shape.rank = wf_parse_counts(cursor, SIZE_MAX, shape.extents, array->typed ? WF_MAX_RANK : 1);
    if (shape.rank == 0 || !wf_shape_size(&shape, weft_type_size(type), &array->size)) {
        return wf_report(WF_EXIT_USAGE,
                         "'%s' is neither zeros:BYTES nor zeros:TYPE:SHAPE, such as zeros:f32:64,8",
                         source);
    }
    return wf_npy_describe(array, type, &shape);
}

wf_exit wf_array_decode(const char *path, wf_array *array) {
    if (wf_is_npy_file(path, (weft_value){array->data, array->size})) {
        return wf_npy_unpack(path, array);
    }
    return wf_npy_describe(array, WEFT_TYPE_U8,
                           &(wf_array_shape){.rank = 1, .extents = {array->size}});
}

bool wf_is_zeros(const char *source) {
    return strncmp(source, zeros_prefix, strlen(zeros_prefix)) == 0;
}

wf_exit wf_array_load(const char *source, wf_array *array) {
    *array = (wf_array){0};
    if (wf_is_zeros(source)) {
        return describe_zeros(source, array);
    }
    WF_STEP(wf_read_input(source, &array->data, &array->size));
    return wf_array_decode(source, array);
}

void wf_array_free(wf_array *array) {
    free(array->data);
    free(array->header);
}
