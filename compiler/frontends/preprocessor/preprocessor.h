/* A C preprocessor with limits on what macros expand to, which glslang's and DXC's lack.
 *
 * HLSL's compilers are given its output, so both see the same macros and the same included files.
 * GLSL's compiler preprocesses the source itself, and this one runs first only to measure it. */
#ifndef WEFT_COMPILER_FRONTENDS_PREPROCESSOR_PREPROCESSOR_H
#define WEFT_COMPILER_FRONTENDS_PREPROCESSOR_PREPROCESSOR_H

#include "compiler/frontends/frontend.h"

/* Appends the source with its includes, conditions and macros resolved. #pragma lines stay, and
 * #line directives give each token's origin. `predefined` is #define lines, which those of
 * `options` override. `consulted` is as for wf_source_to_spirv().
 *
 * In GLSL, mistakes are skipped, for glslang to report; only what is past a limit is refused. */
weft_status wf_preprocess(const wf_source *source, const weft_kernel_options *options,
                          const char *predefined, wf_bytes *consulted, wf_bytes *text);

#endif
