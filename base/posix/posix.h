/* What differs between Linux, with any C library, and macOS. linux.c and macos.c define these, and
 * the parts of base/platform.h that system.c leaves out. */
#ifndef WEFT_BASE_POSIX_POSIX_H
#define WEFT_BASE_POSIX_POSIX_H

#include "base/system.h"

#include <spawn.h>
#include <sys/stat.h>

bool wf_is_main_thread(void);
struct timespec wf_modification_time(const struct stat *status);
char **wf_environment(void);
/* A file with no name, which closes on exec(). Returns -1, with errno set, on failure. */
int wf_create_nameless_file(void);
/* Keeps a file open in the child. Returns 0 or an error number. */
int wf_inherit_file(posix_spawn_file_actions_t *actions, int file);

#endif
