/* Slang, through its own library. docs/slang.md tells what users see. */
#ifndef WEFT_COMPILER_FRONTENDS_SLANG_SLANG_H
#define WEFT_COMPILER_FRONTENDS_SLANG_SLANG_H

#include "compiler/frontends/frontend.h"

weft_status wf_slang_add_to_key(wf_digest *key);
weft_status wf_slang_to_spirv(const wf_source *source, const weft_kernel_options *options,
                              wf_bytes *spirv, wf_bytes *consulted);

/* Appends the module with the source's names, and `entry` for that of its entry point. `collides`
 * says whether resources share a binding. */
weft_status wf_slang_finish_module(wf_bytes *compiled, const char *entry, wf_bytes *spirv,
                                   bool *collides);

#endif
