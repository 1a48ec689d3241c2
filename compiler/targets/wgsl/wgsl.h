/* WebGPU's compiler, naga, cannot read the result of a compare-and-swap from SPIR-V. Kernels that
 * have one reach it as WGSL, written from the same code that was adapted for it. The others stay
 * SPIR-V, because WGSL has no memory barrier but that of a whole group. */
#ifndef WEFT_COMPILER_WGSL_WGSL_H
#define WEFT_COMPILER_WGSL_WGSL_H

#include "compiler/targets/spirv/spirv.h"

bool wf_needs_wgsl(const wf_ir *ir);
/* Comes after wf_spirv_adapt_onward(). */
void wf_write_wgsl(const wf_spirv *spirv, wf_bytes *code);

#endif
