/* The emitters. Each prints an IR that compiler/passes/pipeline.c has prepared for `ir->target`,
 * and appends to `code`, whose status the caller checks. */
#ifndef WEFT_COMPILER_TARGETS_H
#define WEFT_COMPILER_TARGETS_H

#include "compiler/ir/ir.h"

/* OpenCL C, CUDA or HIP. It also completes `ir->calling` with what only a launch of C code needs,
 * such as the size of dynamic shared memory. */
void wf_emit_c(wf_ir *ir, wf_bytes *code);
void wf_emit_spirv(wf_ir *ir, wf_bytes *code);
void wf_emit_wgsl(wf_ir *ir, wf_bytes *code);

#endif
