#include_next <stdlib.h>

#ifndef WEFT_WINDOWS_STDLIB_H
#define WEFT_WINDOWS_STDLIB_H

/* A value stays valid for good. */
char *wf_getenv(const char *name);
int wf_mkstemp(char *pattern);
char *wf_mkdtemp(char *pattern);
#define getenv(name) wf_getenv(name)
#define mkstemp(pattern) wf_mkstemp(pattern)
#define mkdtemp(pattern) wf_mkdtemp(pattern)

int setenv(const char *name, const char *value, int overwrite);
int unsetenv(const char *name);
/* The result has forward slashes. */
char *realpath(const char *path, char *resolved);

#endif
