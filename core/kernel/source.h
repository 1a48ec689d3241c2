/* From a user's options to valid SPIR-V, through the cache. */
#ifndef WEFT_CORE_SOURCE_H
#define WEFT_CORE_SOURCE_H

#include "backends/backend.h"
#include "compiler/frontends/frontend.h"

typedef weft_status wf_source_user(const wf_source *source, const weft_kernel_options *options,
                                   void *context);
/* Checks the options, loads their source, and calls `use` through wf_try_own_stack(). */
weft_status wf_with_source(const weft_kernel_options *options, wf_source_user *use, void *context);

/* The backend whose own language this is; null for GLSL, HLSL and SPIR-V. */
const char *wf_native_backend(weft_language language);

/* Whether the source bypasses Weft's compiler on a backend whose own language is `native`. A kernel
 * with images does not, as only that compiler knows how they are bound. */
bool wf_stays_native(const wf_source *source, const weft_kernel_options *options,
                     weft_language native);

/* Digests the source and the options that its preprocessor sees. */
wf_digest wf_source_digest(const wf_source *source, const weft_kernel_options *options);

/* Loads the module that is cached under `key`, unless a file that it was made from has changed.
 * `consulted` is as for wf_source_to_spirv(). */
bool wf_cached_spirv(wf_digest key, wf_bytes *spirv, wf_bytes *consulted);
/* These two take a valid module from the cache, or compile it. */
weft_status wf_spirv_and_includes(const wf_source *source, const weft_kernel_options *options,
                                  uint32_t spirv_version, wf_bytes *spirv, wf_bytes *consulted);
weft_status wf_portable_spirv(const wf_source *source, const weft_kernel_options *options,
                              uint32_t spirv_version, wf_bytes *spirv);
/* Creates the module of portable source, and gives a digest of all that shapes its code. */
weft_status wf_portable_module(const wf_source *source, const weft_kernel_options *options,
                               wf_module **module, wf_digest *digest);

static inline wf_code wf_native_code(const wf_source *source, const weft_kernel_options *options) {
    return (wf_code){.language = source->language,
                     .text = &source->code,
                     .name = source->name,
                     .entry = source->entry,
                     .native = options};
}

/* Puts `name` in front of this thread's last error, unless the error already holds it. */
weft_status wf_blame_source(weft_status status, const char *name);

#endif
