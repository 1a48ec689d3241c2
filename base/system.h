/* The system-specific functions that platform.c uses. The folders posix/ and windows/ define them,
 * and also the rest of platform.h. */
#ifndef WEFT_BASE_SYSTEM_H
#define WEFT_BASE_SYSTEM_H

#include "base/platform.h"

#include <stdio.h>

/* `name` is the library's name on Linux. dlerror() tells why these fail. */
void *wf_system_open_library(const char *name, bool only_if_loaded);
void *wf_system_open_library_apart(const char *name);

/* Fails with a message made from errno. */
weft_status wf_io_error(const char *verb, const char *path);

#endif
