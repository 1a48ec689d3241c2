/* Builds a kernel's programs on its device, or takes them from the cache. */
#ifndef WEFT_CORE_PROGRAM_H
#define WEFT_CORE_PROGRAM_H

#include "compiler/frontends/frontend.h"
#include "core/kernel/kernel.h"

weft_status wf_program_from_module(const weft_kernel *kernel, unsigned variant, wf_variant *built);
weft_status wf_program_from_native(const weft_kernel *kernel, const wf_source *source,
                                   const weft_kernel_options *options, wf_signature *signature,
                                   wf_variant *built);

#endif
