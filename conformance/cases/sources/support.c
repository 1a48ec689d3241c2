#include "conformance/cases/sources/support.h"

#include "conformance/kernel_files.h"

#include <string.h>

static weft_language language_of(const char *name) {
    const char *ending = strrchr(name, '.');
    return strcmp(ending, ".cu") == 0   ? WEFT_LANGUAGE_CUDA
           : strcmp(ending, ".cl") == 0 ? WEFT_LANGUAGE_OPENCL
                                        : WEFT_LANGUAGE_HIP;
}

/* The folder's headers, by the names that its kernels include. */
static const weft_source *headers(wf_test *t, size_t *count) {
    weft_source *found = wf_scratch(t, wf_suite_c_sources_count * sizeof *found);
    for (size_t i = 0; i < wf_suite_c_sources_count; i++) {
        found[*count] = wf_suite_c_sources[i];
        found[*count].path += strlen("sources/");
        *count += strcmp(strrchr(found[*count].path, '.'), ".h") == 0;
    }
    return found;
}

weft_kernel *wf_c_kernel(wf_test *t, const char *name, int build, weft_kernel_options options) {
    if (build && language_of(name) != t->info->native_language) {
        return NULL;
    }
    wf_context(t, "%s, %s", name, build ? "by the vendor's compiler" : "from its module");
    const char *path = wf_text(t, "sources/%s%s", name, build ? "" : ".spv");
    const weft_source *files = build ? wf_suite_c_sources : wf_suite_c_modules;
    size_t count = build ? wf_suite_c_sources_count : wf_suite_c_modules_count;
    for (size_t i = 0; i < count; i++) {
        if (strcmp(files[i].path, path) == 0) {
            options.source = files[i];
            options.headers = headers(t, &options.header_count);
            return wf_kernel_from(t, &options);
        }
    }
    if (!wf_suite_c_modules_count) {
        wf_test_skip(t, "needs a build with clang");
    }
    if (strncmp(name, "matrices", strlen("matrices")) == 0 && !build) {
        wf_test_skip(t, "needs a build with current SPIRV-Tools");
    }
    wf_test_fail(t, "the suite has no kernel %s", path);
}

void wf_call_c(wf_test *t, weft_kernel *kernel, weft_grid groups, weft_binding *arguments,
               size_t count) {
    for (uint32_t i = 0; i < count; i++) {
        arguments[i].binding = i;
    }
    WF_OK(t, weft_dispatch(t->queue, kernel, groups,
                           &(weft_arguments){.bindings = arguments, .binding_count = count}));
}
