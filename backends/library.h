/* A driver library that is loaded on first use. */
#ifndef WEFT_BACKENDS_LIBRARY_H
#define WEFT_BACKENDS_LIBRARY_H

#include "base/platform.h"

#include <pthread.h>

typedef struct wf_library {
    pthread_mutex_t lock;
    bool loaded;
} wf_library;

#define WF_LIBRARY_INIT                                                                            \
    { PTHREAD_MUTEX_INITIALIZER, false }

/* Calls `load` unless it has succeeded before. A failure is tried again, and so explained again. */
weft_status wf_library_load(wf_library *library, weft_status (*load)(void));

/* Where a vendor installs libraries that the system's loader may not know of. */
typedef struct wf_toolkit {
    const char *variable; /* may name a root */
    const char *roots[2];
    const char *libraries; /* their folder in a root */
} wf_toolkit;

/* Like wf_load_library(), but then tries the toolkit. */
weft_status wf_load_from_toolkit(const char *what, const char *const *names,
                                 const wf_toolkit *toolkit, const wf_symbol *symbols,
                                 size_t symbol_count, void *table);

#endif
