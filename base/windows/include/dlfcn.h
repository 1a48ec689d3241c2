#ifndef WEFT_WINDOWS_DLFCN_H
#define WEFT_WINDOWS_DLFCN_H

enum { RTLD_NOW = 0, RTLD_LOCAL = 0, RTLD_NODELETE = 0, RTLD_NOLOAD = 1 };

/* Takes a library's name on Linux too: see base/library_names.h. */
void *dlopen(const char *name, int flags);
void *dlsym(void *library, const char *name);
char *dlerror(void);

#endif
