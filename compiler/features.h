/* Which kernels a device can take, beyond those that need only its own features. */
#ifndef WEFT_COMPILER_FEATURES_H
#define WEFT_COMPILER_FEATURES_H

#include "compiler/compiler.h"

/* What translation supplies to any device: passes/emulation/ for SPIR-V, and the preludes for C. */
#define WF_EMULATED_FEATURES                                                                       \
    (WEFT_FEATURE_INT8 | WEFT_FEATURE_INT16 | WEFT_FEATURE_INT64 | WEFT_FEATURE_FLOAT16 |          \
     WEFT_FEATURE_BFLOAT16 | WEFT_FEATURE_STORAGE8 | WEFT_FEATURE_STORAGE16 |                      \
     WEFT_FEATURE_ATOMIC_FLOAT16 | WEFT_FEATURE_ATOMIC_FLOAT32 |                                   \
     WEFT_FEATURE_ATOMIC_FLOAT_MIN_MAX | WEFT_FEATURE_SHARED_LAYOUT)

/* The features that a translated kernel may need on a device with the features `native`. */
static inline weft_features wf_usable_features(weft_features native) {
    bool swaps_doubles = native & WEFT_FEATURE_FLOAT64 && native & WEFT_FEATURE_ATOMIC_INT64;
    return native | WF_EMULATED_FEATURES | (swaps_doubles ? WEFT_FEATURE_ATOMIC_FLOAT64 : 0);
}

/* Appends a sentence that says where a module uses doubles. */
void wf_module_explain_doubles(const wf_module *module, wf_bytes *text);

#endif
