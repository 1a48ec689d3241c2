#include "backends/library.h"

#include "base/util.h"

#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>

weft_status wf_library_load(wf_library *library, weft_status (*load)(void)) {
    pthread_mutex_lock(&library->lock);
    weft_status status = library->loaded ? WEFT_OK : load();
    library->loaded = status == WEFT_OK;
    pthread_mutex_unlock(&library->lock);
    wf_prepare_thread_for_libraries();
    return status;
}

weft_status wf_load_from_toolkit(wf_loader *load, const char *what, const char *const *names,
                                 const wf_toolkit *toolkit, const wf_symbol *symbols,
                                 size_t symbol_count, void *table) {
    if (load(what, names, symbols, symbol_count, table) == WEFT_OK) {
        return WEFT_OK;
    }
    const char *roots[] = {wf_trusted_variable(toolkit->variable), toolkit->roots[0],
                           toolkit->roots[1]};
    for (size_t i = 0; i < WF_COUNT(roots); i++) {
        for (const char *const *name = names; roots[i] && *roots[i] && *name; name++) {
            char path[PATH_MAX];
            snprintf(path, sizeof path, "%s/%s/%s", roots[i], toolkit->libraries, *name);
            const char *const candidate[] = {path, NULL};
            if (load(what, candidate, symbols, symbol_count, table) == WEFT_OK) {
                return WEFT_OK;
            }
        }
    }
    return load(what, names, symbols, symbol_count, table); /* for its message */
}

bool wf_comgr_shares_llvm(wf_loader *load) {
    static const char *const names[] = {"libamd_comgr.so.3", "libamd_comgr.so.2", NULL};
    static const wf_symbol symbol = {"LLVMContextCreate", 0, false};
    void *found = NULL;
    return load("comgr", names, &symbol, 1, &found) == WEFT_OK;
}

bool wf_has_only_system_clang(void) {
    return wf_has_library("/libclang-cpp") && !wf_has_library("/libamd_comgr");
}

static atomic_bool hiprtc_loaded;

void wf_note_hiprtc_loaded(void) {
    hiprtc_loaded = true;
}

/* The HIP runtime may bring comgr even where it finds no device. Its clang then never starts, and
 * other vendors' OpenCL drivers, which do not all survive being loaded apart, are left alone. */
bool wf_has_only_comgr_clang(void) {
    return hiprtc_loaded && wf_has_library("/libamd_comgr") && !wf_has_library("/libclang-cpp") &&
           wf_comgr_shares_llvm(wf_load_library);
}
