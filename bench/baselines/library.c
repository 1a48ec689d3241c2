#include "bench/baselines/library.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

bool wf_baseline_load(wf_trial *trial, const char *const *files, const char *const *functions,
                      void *table) {
    char reason[sizeof trial->fault.reason] = "";
    void *library = NULL;
    for (size_t i = 0; files[i] && !library; i++) {
        library = dlopen(files[i], RTLD_NOW | RTLD_NODELETE); /* drivers leave threads behind */
        if (!library && i == 0) {
            snprintf(reason, sizeof reason, "%s", dlerror());
        }
    }
    if (!library) {
        wf_trial_fault(trial, WF_ABSENT, "%s", reason);
        return false;
    }
    for (size_t i = 0; functions[i]; i++) {
        void *function = dlsym(library, functions[i]);
        if (!function) {
            wf_trial_fault(trial, WF_ABSENT, "%s", dlerror());
        }
        memcpy((char *)table + i * sizeof function, (const void *)&function, sizeof function);
    }
    return wf_trial_fine(trial);
}

void *wf_baseline_compile(wf_trial *trial, const char *file, const char *define, const char *target,
                          const char *architecture, size_t *size) {
    weft_kernel_options options = {
        .source = wf_bench_source(file),
        .defines = &define,
        .define_count = define != NULL,
        .unchecked = true,
    };
    if (strcmp(target, "hip") == 0) { /* CUDA's files serve both */
        options.source.language = WEFT_LANGUAGE_HIP;
    }
    void *code = NULL;
    wf_trial_call(trial, weft_compile(&options, target, architecture, &code, size));
    return code;
}
