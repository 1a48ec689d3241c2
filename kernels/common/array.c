/* Checks of the arrays that users give, and the rules of their types. */
#include "kernels/common/op.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

weft_status wf_check_type(const char *what, weft_type type, unsigned types) {
    if (!weft_type_name(type)) {
        return wf_fail(WEFT_ERROR_INVALID, "%s has the unknown type %d", what, (int)type);
    }
    if (types & WF_TYPE_BIT(type)) {
        return WEFT_OK;
    }
    wf_set_error("%s is %s, but must be", what, weft_type_name(type));
    for (const char *before = " "; types != 0; before = types & (types - 1) ? ", " : " or ") {
        wf_set_error("%s%s%s", weft_last_error(), before,
                     weft_type_name((weft_type)__builtin_ctz(types)));
        types &= types - 1;
    }
    return WEFT_ERROR_INVALID;
}

weft_status wf_check_array(const char *what, weft_array array, unsigned types) {
    weft_view view = array.view;
    if (!view.buffer) {
        return wf_fail(WEFT_ERROR_INVALID, "%s has no buffer", what);
    }
    WF_TRY(wf_check_type(what, array.type, types));
    uint64_t available = weft_buffer_size(view.buffer);
    if (view.offset > available || view.size > available - view.offset) {
        return wf_fail(WEFT_ERROR_INVALID,
                       "%s, %" PRIu64 " bytes at offset %" PRIu64
                       ", passes the end of its buffer of %" PRIu64 " bytes",
                       what, view.size, view.offset, available);
    }
    size_t size = weft_type_size(array.type);
    if ((view.offset | view.size) & (size - 1)) {
        return wf_fail(WEFT_ERROR_INVALID,
                       "%s is %s, so its offset (%" PRIu64 ") and size (%" PRIu64
                       ") must be multiples of %zu",
                       what, weft_type_name(array.type), view.offset, view.size, size);
    }
    return WEFT_OK;
}

weft_status wf_check_length(const char *what, weft_array array, uint64_t length) {
    if (wf_length(array) != length) {
        return wf_fail(WEFT_ERROR_INVALID, "%s has %" PRIu64 " elements, but must have %" PRIu64,
                       what, wf_length(array), length);
    }
    return WEFT_OK;
}

weft_status wf_check_apart(const char *what, weft_array array, weft_array out, bool in_place) {
    weft_view a = array.view;
    weft_view b = out.view;
    bool same = a.offset == b.offset && a.size == b.size && wf_length(array) == wf_length(out);
    if (wf_overlap(array, out) && !(in_place && same)) {
        return wf_fail(WEFT_ERROR_INVALID, "%s overlaps the output%s", what,
                       in_place ? " without being the same elements" : "");
    }
    return WEFT_OK;
}

weft_status wf_count_matrices(weft_array in, uint64_t rows, uint64_t columns, uint64_t *count) {
    uint64_t length = wf_length(in);
    *count = rows && columns ? length / rows / columns : 0;
    if (*count * rows * columns != length) {
        return wf_fail(WEFT_ERROR_INVALID,
                       "the input's %" PRIu64
                       " elements are no whole number of matrices of %" PRIu64 " by %" PRIu64,
                       length, rows, columns);
    }
    return WEFT_OK;
}

weft_status wf_check_arithmetic(const wf_op *op, weft_type type) {
    if ((type == WEFT_TYPE_F64 || type == WEFT_TYPE_C128) &&
        !(op->features & WEFT_FEATURE_FLOAT64)) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED, "%s needs the feature %s, which %s lacks",
                       weft_type_name(type), weft_feature_name(WEFT_FEATURE_FLOAT64),
                       op->device->name);
    }
    return WEFT_OK;
}

uint64_t wf_piece_length(const wf_op *op, const weft_array *arrays, size_t count) {
    /* 16-bit arrays count as 32-bit: their bindings may be widened to whole words. */
    uint64_t widest = 4;
    for (size_t i = 0; i < count; i++) {
        widest = wf_max(widest, weft_type_size(arrays[i].type));
    }
    return op->max_view_size / widest;
}

weft_type wf_common_type(weft_type a, weft_type b) {
    static const weft_type by_rank[] = {WEFT_TYPE_U64, WEFT_TYPE_I64, WEFT_TYPE_U32};
    unsigned both = WF_TYPE_BIT(a) | WF_TYPE_BIT(b);
    bool doubles = both & (WF_TYPE_BIT(WEFT_TYPE_F64) | WF_TYPE_BIT(WEFT_TYPE_C128));
    if (both & WF_COMPLEX_TYPES) {
        return doubles ? WEFT_TYPE_C128 : WEFT_TYPE_C64;
    }
    if (both & WF_FLOAT_TYPES) {
        return doubles ? WEFT_TYPE_F64 : WEFT_TYPE_F32;
    }
    for (size_t i = 0; i < WF_COUNT(by_rank); i++) {
        if (both & WF_TYPE_BIT(by_rank[i])) {
            return by_rank[i];
        }
    }
    return WEFT_TYPE_I32;
}

weft_type wf_bits_type(weft_type type) {
    size_t size = weft_type_size(type);
    return size == 1   ? WEFT_TYPE_U8
           : size == 2 ? WEFT_TYPE_U16
           : size == 4 ? WEFT_TYPE_U32
                       : WEFT_TYPE_U64;
}

bool wf_has_quads(const wf_strided *strided) {
    const wf_layout *layout = &strided->layout;
    if (layout->rank == 0) {
        return wf_is_aligned(strided->array);
    }
    uint32_t last = layout->rank - 1, outer = layout->base;
    for (uint32_t axis = 0; axis < last; axis++) {
        outer |= (uint32_t)layout->strides[axis];
    }
    bool whole = (layout->first | (last ? layout->extents[last] : 0)) % 4 == 0;
    return whole && (layout->strides[last] == 0 || (layout->strides[last] == 1 && outer % 4 == 0 &&
                                                    wf_is_aligned(strided->array)));
}

weft_status wf_to_words(const char *what, double value, weft_type type, uint32_t words[2]) {
    words[1] = 0;
    if (type == WEFT_TYPE_F64) {
        memcpy(words, &value, sizeof value);
        return WEFT_OK;
    }
    if (type == WEFT_TYPE_F32) {
        float single = (float)value;
        memcpy(words, &single, sizeof single);
        return WEFT_OK;
    }
    double range = weft_type_size(type) == 8 ? 0x1p64 : 0x1p32;
    double lowest = wf_is(type, WF_SIGNED_TYPES) ? -range / 2 : 0;
    if (value != floor(value) || value < lowest || value >= lowest + range) {
        return wf_fail(WEFT_ERROR_INVALID, "%s is %.17g, which is no value of %s", what, value,
                       weft_type_name(type));
    }
    uint64_t bits = value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
    memcpy(words, &bits, weft_type_size(type));
    return WEFT_OK;
}
