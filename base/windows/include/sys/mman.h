#ifndef WEFT_WINDOWS_SYS_MMAN_H
#define WEFT_WINDOWS_SYS_MMAN_H

#include <sys/types.h>

enum { PROT_READ = 1, MAP_PRIVATE = 2 };
#define MAP_FAILED NULL

/* Maps a file from its start, for reading only. */
void *mmap(void *address, size_t size, int protection, int flags, int file, off_t offset);

#endif
