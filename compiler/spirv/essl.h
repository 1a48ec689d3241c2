/* For SPIR-V that SPIRV-Cross turns into ESSL 3.10. */
#ifndef WEFT_COMPILER_SPIRV_ESSL_H
#define WEFT_COMPILER_SPIRV_ESSL_H

#include "compiler/spirv/onward.h"

/* Keeps accesses to buffers that may be the same memory in their order. NVIDIA's compiler takes two
 * blocks for different memory, even if they are volatile. Comes before places are raised. */
void wf_essl_order_buffers(wf_ir *ir);
/* Replaces what ESSL lacks, or defines more loosely than Vulkan. Comes before built-ins are loaded.
 */
void wf_essl_expand(wf_ir *ir);

#endif
