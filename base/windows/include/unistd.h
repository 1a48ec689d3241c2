#include_next <unistd.h>

#ifndef WEFT_WINDOWS_UNISTD_H
#define WEFT_WINDOWS_UNISTD_H

int wf_access(const char *path, int mode);
int wf_isatty(int file);
#define access(path, mode) wf_access(path, mode)
#define isatty(file) wf_isatty(file)
#define unlink(path) wf_remove(path)
int wf_remove(const char *path);

#endif
