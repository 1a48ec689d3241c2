/* The emitters. Each prints an IR that compiler/passes/pipeline.c has prepared for `ir->target`,
 * and appends to `code`, whose status the caller checks. */
#ifndef WEFT_COMPILER_TARGETS_H
#define WEFT_COMPILER_TARGETS_H

#include "compiler/ir/ir.h"

/* OpenCL C, CUDA or HIP. Having declared the shared memory, it also sets
 * `ir->calling->dynamic_shared_size`. */
void wf_emit_c(wf_ir *ir, wf_bytes *code);
void wf_emit_spirv(wf_ir *ir, wf_bytes *code);
void wf_emit_wgsl(wf_ir *ir, wf_bytes *code);
/* The same under `ir->for_browser`, with the JSON that describes the code. */
void wf_emit_reflected_wgsl(wf_ir *ir, wf_bytes *code, wf_bytes *reflection);
/* Whether WGSL's uniformity analysis is sure to allow every barrier of a group where it is. */
bool wf_has_uniform_barriers(wf_ir *ir);

#endif
