#ifndef WEFT_COMPILER_FRONTENDS_GLSL_GLSL_H
#define WEFT_COMPILER_FRONTENDS_GLSL_GLSL_H

#include "compiler/frontends/frontend.h"

/* wf_source_to_spirv() for GLSL. */
weft_status wf_glsl_to_spirv(const wf_source *source, const weft_kernel_options *options,
                             uint32_t spirv_version, wf_bytes *spirv, wf_bytes *consulted);

#endif
