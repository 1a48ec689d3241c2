#include_next <sys/stat.h>

#ifndef WEFT_WINDOWS_SYS_STAT_H
#define WEFT_WINDOWS_SYS_STAT_H

#include <io.h>

int wf_stat(const char *path, struct stat *status);
int wf_mkdir(const char *path);
#define _stat64(path, status) wf_stat(path, status) /* `stat` is a macro for this */
#define lstat(path, status) wf_stat(path, status)
/* A new file or folder takes its parent's rights. */
#define mkdir(path, mode) wf_mkdir(path)
#define fchmod(file, mode) ((void)(file), (void)(mode))

#endif
