/* For SPIR-V that SPIRV-Cross turns into ESSL 3.10. */
#ifndef WEFT_COMPILER_SPIRV_ESSL_H
#define WEFT_COMPILER_SPIRV_ESSL_H

#include "compiler/passes/cross/common.h"

/* Fills in `as_words`, and keeps accesses to buffers in their order. Comes before places are
 * raised. */
void wf_essl_plan_blocks(wf_spirv *spirv);
/* Replaces what ESSL lacks, or defines more loosely than Vulkan. Comes before built-ins are loaded.
 */
void wf_essl_expand(wf_ir *ir, const wf_target *target);

#endif
