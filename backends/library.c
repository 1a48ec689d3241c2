#include "backends/library.h"

#include "base/util.h"

#include <dirent.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

weft_status wf_library_load(wf_lazy_library *library, weft_status (*load)(void)) {
    pthread_mutex_lock(&library->lock);
    weft_status status = library->loaded ? WEFT_OK : load();
    library->loaded = status == WEFT_OK;
    pthread_mutex_unlock(&library->lock);
    wf_prepare_thread_for_libraries();
    return status;
}

/* A search for a library. `found` lists names and paths, best first, with a NUL after each. */
typedef struct search {
    const char *const *names;
    const wf_toolkit *toolkit;
    wf_bytes found;
} search;

static void search_folder(search *s, const char *folder, size_t length) {
    for (const char *const *name = s->names; length > 0 && *name; name++) {
        char path[PATH_MAX];
        wf_file_facts facts;
        snprintf(path, sizeof path, "%.*s/%s", (int)length, folder, *name);
        if (wf_examine_file(path, &facts)) {
            wf_bytes_append(&s->found, path, strlen(path) + 1);
        }
    }
}

/* Orders versions such as "7.9" and "7.10". Returns 0 for any other text. */
static uint64_t version_rank(const char *version) {
    char *end = NULL;
    uint64_t major = strtoul(version, &end, 10);
    return *end == '.' ? major << 32 | strtoul(end + 1, NULL, 10) : 0;
}

static void search_newest_release(search *s, const char *root) {
    const size_t prefix = strlen(s->toolkit->release_prefix);
    char newest[PATH_MAX] = "";
    uint64_t highest = 0;
    DIR *listing = opendir(root);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        if (strncmp(entry->d_name, s->toolkit->release_prefix, prefix) == 0 &&
            version_rank(entry->d_name + prefix) > highest) {
            highest = version_rank(entry->d_name + prefix);
            snprintf(newest, sizeof newest, "%s/%s/%s", root, entry->d_name, s->toolkit->libraries);
        }
    }
    if (listing) {
        closedir(listing);
    }
    search_folder(s, newest, strlen(newest));
}

static void search_root(search *s, const char *root) {
    if (!root || !*root) {
        return;
    }
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s/%s", root, s->toolkit->libraries);
    search_folder(s, folder, strlen(folder));
    if (s->toolkit->release_prefix) {
        search_newest_release(s, root);
    }
}

static void search_everywhere(search *s) {
    /* The system's loader reads this list too, but by then the toolkit's variable would have won.
     */
    for (const char *list = wf_trusted_variable("LD_LIBRARY_PATH"); list && *list;) {
        size_t length = strcspn(list, ":");
        search_folder(s, list, length);
        list += length + (list[length] == ':');
    }
    search_root(s, wf_trusted_variable(s->toolkit->variable));
    for (const char *const *name = s->names; *name; name++) {
        wf_bytes_append(&s->found, *name, strlen(*name) + 1);
    }
    for (size_t i = 0; i < WF_COUNT(s->toolkit->roots); i++) {
        search_root(s, s->toolkit->roots[i]);
    }
}

weft_status wf_load_from_toolkit(wf_loader *load, const char *what, const char *const *names,
                                 const wf_toolkit *toolkit, const wf_symbol *symbols,
                                 size_t symbol_count, void *table) {
    enum { MAX_CANDIDATES = 64 };
    search s = {.names = names, .toolkit = toolkit};
    search_everywhere(&s);
    const char *candidates[MAX_CANDIDATES + 1] = {0};
    for (size_t i = 0, at = 0; i < MAX_CANDIDATES && at < s.found.size; i++) {
        candidates[i] = s.found.data + at;
        at += strlen(candidates[i]) + 1;
    }
    weft_status status = wf_bytes_status(&s.found);
    if (status == WEFT_OK) {
        status = load(what, candidates, symbols, symbol_count, table);
    }
    wf_bytes_free(&s.found);
    return status;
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

/* The HIP runtime may load comgr even if it finds no device, but its clang starts only with hiprtc.
 * Until then OpenCL is loaded normally, since some drivers fail in a namespace of their own. */
bool wf_has_only_comgr_clang(void) {
    return hiprtc_loaded && wf_has_library("/libamd_comgr") && !wf_has_library("/libclang-cpp") &&
           wf_comgr_shares_llvm(wf_load_library);
}
