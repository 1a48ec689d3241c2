/* A compiled module while it is being finished. Its editor's context is the wf_hlsl. */
#ifndef WEFT_COMPILER_FRONTENDS_HLSL_MODULE_H
#define WEFT_COMPILER_FRONTENDS_HLSL_MODULE_H

#include "compiler/frontends/editor.h"
#include "compiler/frontends/hlsl/hlsl.h"

/* Appends the module with its bindings, names and operations put right. `compiled` is valid SPIR-V,
 * and is changed on the way. */
weft_status wf_hlsl_finish_module(wf_hlsl *hlsl, wf_bytes *compiled, wf_bytes *spirv);

/* Gives every resource its binding and names, and brings back the buffers that were unused. */
weft_status wf_hlsl_bind(wf_hlsl *hlsl, wf_editor *module);

/* The rest is for glslang's modules alone. */

/* Makes the prelude's opaque factors plain constants. */
void wf_hlsl_reveal_factors(wf_editor *module);
/* Corrects an instruction, after appending to `code` what must come before it. */
void wf_hlsl_patch_operation(wf_editor *module, uint32_t *at, wf_bytes *code);
/* Makes the intrinsics of doubles call the maths library. Comes after wf_hlsl_bind(). */
weft_status wf_hlsl_link_double_functions(wf_editor *module);
/* Lays buffers and push constants out as DXC does. Comes after wf_hlsl_bind(). */
weft_status wf_hlsl_lay_out(const wf_hlsl *hlsl, wf_editor *module);

#endif
