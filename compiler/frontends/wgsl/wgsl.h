/* The front end for WGSL's compute shaders. docs/wgsl.md is its manual. */
#ifndef WEFT_COMPILER_FRONTENDS_WGSL_WGSL_H
#define WEFT_COMPILER_FRONTENDS_WGSL_WGSL_H

#include "compiler/frontends/frontend.h"

/* Makes a module of one entry point, in which overrides are still open. */
weft_status wf_wgsl_to_spirv(const wf_source *source, const weft_kernel_options *options,
                             wf_bytes *spirv);

#endif
