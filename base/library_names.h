/* Weft's code calls each library by its name on Linux. This gives its names on other systems. */
#ifndef WEFT_BASE_LIBRARY_NAMES_H
#define WEFT_BASE_LIBRARY_NAMES_H

#include <stdbool.h>

typedef enum wf_system { WF_SYSTEM_WINDOWS, WF_SYSTEM_MACOS, WF_SYSTEM_ANDROID } wf_system;

/* Best first, and ended by an empty one. On Windows a name may hold the wildcard `?`. */
typedef struct wf_library_names {
    char at[5][96];
} wf_library_names;

/* Returns false, with no names, unless `file` has the form libNAME.so or libNAME.so.VERSION. */
bool wf_name_library(const char *file, wf_system system, wf_library_names *names);

#endif
