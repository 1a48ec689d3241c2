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
static inline weft_status wf_library_load(wf_library *library, weft_status (*load)(void)) {
    pthread_mutex_lock(&library->lock);
    weft_status status = library->loaded ? WEFT_OK : load();
    library->loaded = status == WEFT_OK;
    pthread_mutex_unlock(&library->lock);
    return status;
}

#endif
