/* The order of the passes. */
#ifndef WEFT_COMPILER_PASSES_PIPELINE_H
#define WEFT_COMPILER_PASSES_PIPELINE_H

#include "compiler/ir/ir.h"

/* From the reader's IR to SSA form with only buffers and no dead code. A module is reflected from
 * the result, so these also run with no target. */
void wf_run_common_passes(wf_ir *ir);
/* From there to what an emitter prints. Returns the language to print. */
weft_language wf_run_target_passes(wf_ir *ir);

#endif
