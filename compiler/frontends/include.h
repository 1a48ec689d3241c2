/* Resolves #include for Weft's preprocessor and for shaderc. */
#ifndef WEFT_COMPILER_FRONTENDS_INCLUDE_H
#define WEFT_COMPILER_FRONTENDS_INCLUDE_H

#include "compiler/frontends/frontend.h"

#include <shaderc/shaderc.h>

/* The state of one run of the compiler. Set the first two members and zero the rest. */
typedef struct wf_includer {
    const weft_kernel_options *options;
    wf_bytes *consulted;
    struct wf_included *files;
    size_t total_size;
    weft_status status; /* lasting, so that a file that includes itself twice ends at once */
    shaderc_include_result failure;
} wf_includer;

/* A shaderc_include_resolve_fn. Its results live until wf_includer_free(). */
shaderc_include_result *wf_include(void *state, const char *requested, int type,
                                   const char *requester, size_t depth);
/* For a compiler that does its own searching: the header or the file at just this path, or null.
 * A header may also be named from the folder of `main_path`. */
const wf_source *wf_include_path(wf_includer *includer, const char *path, const char *main_path);
void wf_includer_free(wf_includer *includer);

#endif
