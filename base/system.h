/* The system-specific functions that platform.c uses. linux.c and windows.c define them, and also
 * the rest of platform.h. */
#ifndef WEFT_BASE_SYSTEM_H
#define WEFT_BASE_SYSTEM_H

#include "base/platform.h"

#include <stdio.h>

/* `name` is the library's name on Linux. */
void *wf_system_open_library(const char *name, bool only_if_loaded);
const char *wf_system_library_error(void);
void *wf_system_open_library_apart(const char *name);
void *wf_system_symbol(void *library, const char *name);

/* These set errno. */
FILE *wf_system_open_for_reading(const char *path);
bool wf_system_rename(const char *from, const char *to);
bool wf_system_make_folder(const char *path);

/* Fails with a message made from errno. */
weft_status wf_io_error(const char *verb, const char *path);

#endif
