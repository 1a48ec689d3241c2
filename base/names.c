/* The names and sizes behind the public enumerations. */
#include "base/util.h"

#include <weft/weft.h>

const char *weft_version(void) {
    return WEFT_VERSION;
}

const char *weft_feature_name(weft_features feature) {
    static const struct {
        weft_features bit;
        const char *name;
    } features[] = {
        {WEFT_FEATURE_INT8, "int8"},
        {WEFT_FEATURE_INT16, "int16"},
        {WEFT_FEATURE_INT64, "int64"},
        {WEFT_FEATURE_FLOAT16, "float16"},
        {WEFT_FEATURE_FLOAT64, "float64"},
        {WEFT_FEATURE_STORAGE8, "storage8"},
        {WEFT_FEATURE_STORAGE16, "storage16"},
        {WEFT_FEATURE_SCALAR_LAYOUT, "scalar-layout"},
        {WEFT_FEATURE_DOT_PRODUCT, "dot-product"},
        {WEFT_FEATURE_ATOMIC_INT64, "atomic-int64"},
        {WEFT_FEATURE_ATOMIC_FLOAT16, "atomic-float16"},
        {WEFT_FEATURE_ATOMIC_FLOAT32, "atomic-float32"},
        {WEFT_FEATURE_ATOMIC_FLOAT64, "atomic-float64"},
        {WEFT_FEATURE_ATOMIC_FLOAT_MIN_MAX, "atomic-float-min-max"},
        {WEFT_FEATURE_SUBGROUP_BASIC, "subgroup-basic"},
        {WEFT_FEATURE_SUBGROUP_VOTE, "subgroup-vote"},
        {WEFT_FEATURE_SUBGROUP_BALLOT, "subgroup-ballot"},
        {WEFT_FEATURE_SUBGROUP_ARITHMETIC, "subgroup-arithmetic"},
        {WEFT_FEATURE_SUBGROUP_SHUFFLE, "subgroup-shuffle"},
        {WEFT_FEATURE_SUBGROUP_CLUSTERED, "subgroup-clustered"},
        {WEFT_FEATURE_SUBGROUP_QUAD, "subgroup-quad"},
        {WEFT_FEATURE_SUBGROUP_ROTATE, "subgroup-rotate"},
        {WEFT_FEATURE_BUFFER_ADDRESS, "buffer-address"},
        {WEFT_FEATURE_BUFFER_ARRAYS, "buffer-arrays"},
        {WEFT_FEATURE_VARIABLE_POINTERS, "variable-pointers"},
        {WEFT_FEATURE_MEMORY_MODEL, "memory-model"},
        {WEFT_FEATURE_FLOAT_CONTROLS, "float-controls"},
        {WEFT_FEATURE_SHARED_ZERO_INIT, "shared-zero-init"},
        {WEFT_FEATURE_SHARED_LAYOUT, "shared-layout"},
        {WEFT_FEATURE_UNIFIED_MEMORY, "unified-memory"},
        {WEFT_FEATURE_HOST_BINDINGS, "host-bindings"},
        {WEFT_FEATURE_TIMESTAMPS, "timestamps"},
        {WEFT_FEATURE_BFLOAT16, "bfloat16"},
        {WEFT_FEATURE_COOPERATIVE_MATRIX, "cooperative_matrix"},
        {WEFT_FEATURE_ASYNC_COPY, "async-copy"},
        {WEFT_FEATURE_WARPGROUP_MATRIX, "warpgroup-matrix"},
        {WEFT_FEATURE_NONTEMPORAL_LOADS, "nontemporal-loads"},
        {WEFT_FEATURE_FAST_DISPATCH, "fast-dispatch"},
        {WEFT_FEATURE_HALF_ROUNDS_EVEN, "half-rounds-even"},
        {WEFT_FEATURE_SMALL_PAGES, "small-pages"},
    };
    for (size_t i = 0; i < WF_COUNT(features); i++) {
        if (features[i].bit == feature) {
            return features[i].name;
        }
    }
    return NULL;
}

static const struct {
    const char *name;
    size_t size;
} types[] = {
    [WEFT_TYPE_F32] = {"f32", 4},   [WEFT_TYPE_F16] = {"f16", 2},
    [WEFT_TYPE_BF16] = {"bf16", 2}, [WEFT_TYPE_F64] = {"f64", 8},
    [WEFT_TYPE_I8] = {"i8", 1},     [WEFT_TYPE_U8] = {"u8", 1},
    [WEFT_TYPE_I16] = {"i16", 2},   [WEFT_TYPE_U16] = {"u16", 2},
    [WEFT_TYPE_I32] = {"i32", 4},   [WEFT_TYPE_U32] = {"u32", 4},
    [WEFT_TYPE_I64] = {"i64", 8},   [WEFT_TYPE_U64] = {"u64", 8},
    [WEFT_TYPE_BOOL] = {"bool", 4}, [WEFT_TYPE_BOOL8] = {"bool8", 1},
    [WEFT_TYPE_C64] = {"c64", 8},   [WEFT_TYPE_C128] = {"c128", 16},
};

size_t weft_type_size(weft_type type) {
    return (size_t)type < WF_COUNT(types) ? types[type].size : 0;
}

const char *weft_type_name(weft_type type) {
    return (size_t)type < WF_COUNT(types) ? types[type].name : NULL;
}
