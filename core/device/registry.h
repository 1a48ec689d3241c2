/* The backends in this build, and the choice of a device among theirs. */
#ifndef WEFT_CORE_REGISTRY_H
#define WEFT_CORE_REGISTRY_H

#include "backends/backend.h"

#define WF_MAX_BACKENDS 32

/* Loads the backends that WEFT_BACKENDS names, once. After a failure, every later call fails
 * too. */
weft_status wf_load_outside_backends(void);
/* Returns null past the last backend. */
const wf_backend *wf_backend_at(size_t index);
/* The backend called by the first `length` characters of `name`, in any case, or null. */
const wf_backend *wf_find_backend(const char *name, size_t length);

/* Finds the best device that fits the selector. If there is none, the message says why. */
weft_status wf_select_device(const char *selector, weft_device_info *info);

/* Fills in the parts of a device's description that its backend leaves to the core. */
void wf_complete_device_info(const wf_backend *backend, weft_device_info *info);

#endif
