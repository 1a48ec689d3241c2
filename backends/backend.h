/* The backends that are built in. Their table is in <weft/backend.h>; they fail with wf_fail(). */
#ifndef WEFT_BACKENDS_BACKEND_H
#define WEFT_BACKENDS_BACKEND_H

#include "compiler/compiler.h"

#include <weft/backend.h>

extern const wf_backend wf_cuda_backend, wf_hip_backend, wf_vulkan_backend, wf_opencl_backend;
/* Only where the build found their headers. */
extern const wf_backend wf_gles_backend, wf_webgpu_backend;

/* What the translator makes up for under any `wf_target.cross_compiler`. */
#define WF_CROSS_COMPILED_FEATURES                                                                 \
    (WEFT_FEATURE_SCALAR_LAYOUT | WEFT_FEATURE_DOT_PRODUCT | WEFT_FEATURE_BUFFER_ARRAYS |          \
     WEFT_FEATURE_SHARED_ZERO_INIT | WEFT_FEATURE_SHARED_LAYOUT)

#endif
