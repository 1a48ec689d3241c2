/* From a user's source to SPIR-V. Every function may run on several threads at once. */
#ifndef WEFT_COMPILER_FRONTENDS_FRONTEND_H
#define WEFT_COMPILER_FRONTENDS_FRONTEND_H

#include "base/bytes.h"
#include "base/digest.h"

#define WF_MAX_SOURCE_SIZE ((size_t)64 << 20)

/* A weft_source in memory. Text is UTF-8 with no byte-order mark. */
typedef struct wf_source {
    weft_language language; /* never AUTO */
    const char *name;       /* the path, or a stand-in for messages */
    const char *entry;      /* may be null */
    wf_bytes code;
} wf_source;

static inline bool wf_is_c_language(weft_language language) {
    return language == WEFT_LANGUAGE_CUDA || language == WEFT_LANGUAGE_HIP ||
           language == WEFT_LANGUAGE_OPENCL;
}

/* `name` and `entry` are borrowed from `given`. Free `code`, after a failure too. */
weft_status wf_source_load(const weft_source *given, wf_source *source);

/* Adds to a cache key what tells one installed compiler of the source from another. */
weft_status wf_add_compiler_to_key(const wf_source *source, wf_digest *key);

/* Compiles any language but SPIR-V with the defines, folders and headers of `options`, and sets the
 * thread's warnings. It needs wf_call_with_large_stack() for source near the limits.
 * `spirv_version` is the highest that the consumer takes, in the form of a module's header word.
 *
 * `consulted` gets a record for every file that an #include tried, found or not: its path, a NUL,
 * and the wf_digest of the bytes that wf_read_file() gave, or a zeroed one if it failed. The result
 * holds for as long as those stay as they are. */
weft_status wf_source_to_spirv(const wf_source *source, const weft_kernel_options *options,
                               uint32_t spirv_version, wf_bytes *spirv, wf_bytes *consulted);

/* The GLSL files of include/, by their paths within it. */
extern const weft_source wf_built_in_headers[];
extern const size_t wf_built_in_headers_count;

#endif
