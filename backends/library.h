/* A driver library that is loaded on first use. */
#ifndef WEFT_BACKENDS_LIBRARY_H
#define WEFT_BACKENDS_LIBRARY_H

#include "base/platform.h"

#include <pthread.h>

typedef struct wf_lazy_library {
    pthread_mutex_t lock;
    bool loaded;
} wf_lazy_library;

#define WF_LAZY_LIBRARY_INIT                                                                       \
    { PTHREAD_MUTEX_INITIALIZER, false }

/* Calls `load` unless it has succeeded before. After a failure the next call tries again, and so
 * sets the error message again. */
weft_status wf_library_load(wf_lazy_library *library, weft_status (*load)(void));

/* Where a vendor installs libraries that the system's loader may not know of. */
typedef struct wf_toolkit {
    const char *variable;  /* the environment variable that may name a root folder */
    const char *roots[2];  /* the usual root folders */
    const char *libraries; /* the libraries' folder in a root */
    /* Optional. A root may hold releases side by side, as in "core-7.10", and the newest counts. */
    const char *release_prefix;
} wf_toolkit;

/* wf_load_library() or wf_load_library_apart(). */
typedef weft_status wf_loader(const char *what, const char *const *names, const wf_symbol *symbols,
                              size_t symbol_count, void *table);

/* Calls `load` for the best of `names`. A library that the process already has comes first, then
 * LD_LIBRARY_PATH, the toolkit's variable, the system's folders, and the toolkit's usual roots. */
weft_status wf_load_from_toolkit(wf_loader *load, const char *what, const char *const *names,
                                 const wf_toolkit *toolkit, const wf_symbol *symbols,
                                 size_t symbol_count, void *table);

/* Debian's comgr contains a clang that uses the system's LLVM. OpenCL drivers such as PoCL load the
 * system's clang on the same LLVM, which aborts when a second clang registers its options. So
 * whichever of hiprtc and OpenCL comes second gets a link-map namespace of its own, through
 * wf_load_library_apart(). These functions tell which has come first. */
bool wf_has_only_system_clang(void);
bool wf_has_only_comgr_clang(void);
void wf_note_hiprtc_loaded(void);
/* Loads comgr, and tells whether it uses a shared LLVM library. */
bool wf_comgr_shares_llvm(wf_loader *load);

#endif
